/* The commands that manage the keys of `mempin serve`. */
#include <stdio.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/operation.h"
#include "cli/output.h"

/* Only the core knows which services there are, and which can count, as a capped key needs. So it
 * is asked for a client, which sends nothing and needs no real credential. */
static bool check_service(cli_run *run)
{
    static const char *const service[] = {"backend", "base_url", NULL};
    if (!client_is_hosted(run->options))
        return true;
    json_t *options =
        json_pack("{sO*sO*ss}", "max_memories", json_object_get(run->args, "max_memories"),
                  "max_bytes", json_object_get(run->args, "max_bytes"), "api_key", "unused");
    bool ok = (copy_members(options, run->options, service) || fail_no_memory(run)) &&
              client_open_with(run, options);
    json_decref(options);
    client_close(run);
    return ok;
}

static bool open_key_store(cli_run *run)
{
    static const char *const owner[] = {"account", "domain", NULL};
    if (!check_service(run) || !client_complete_options(run))
        return false;
    json_t *options = client_key_options(run->options);
    bool ok = (copy_members(options, run->options, owner) || fail_no_memory(run)) &&
              client_open_with(run, options);
    json_decref(options);
    return ok;
}

static bool set_reach(cli_run *run)
{
    bool is_narrowed = text_of(run->options, "account") || text_of(run->options, "domain");
    return set_member(run, run->args, "all_accounts", json_boolean(!is_narrowed));
}

/* A pipe gets the key alone, for KEY=$(mempin keys create). */
static void describe_created(const json_t *result)
{
    print_field("", text_of(result, "key"), "\n");
    if (isatty(STDOUT_FILENO))
        print_field("It is shown only this once. To withdraw it: mempin keys revoke ",
                    text_of(result, "id"), "\n");
}

/* Each name has a line of its own, so that none can pass for another field. */
static void print_key(const json_t *key)
{
    print_field("", text_of(key, "id"), "");
    printf("  %.10s", text_of(key, "created_at"));
    if (count_of(key, "max_memories")) {
        fputs("  at most ", stdout);
        print_count(count_of(key, "max_memories"), "memory", "memories");
    }
    if (count_of(key, "max_bytes")) {
        fputs("  at most ", stdout);
        print_count(count_of(key, "max_bytes"), "byte", "bytes");
    }
    puts(is_set(key, "revoked") ? "  revoked" : "");
    print_field("    account: ", text_of(key, "account"), "\n");
    print_field("    domain: ", text_of(key, "domain"), "\n");
    print_field("    label: ", text_of(key, "label"), "\n");
}

static void describe_keys(const json_t *result)
{
    print_each(result, "keys", print_key, "No keys.");
}

static void describe_revoked(const json_t *result)
{
    (void)result;
    puts("Revoked.");
}

bool command_keys_create(cli_run *run)
{
    return set_member(run, run->args, "exclusive", json_boolean(client_is_hosted(run->options))) &&
           open_key_store(run) && report_operation(run, describe_created);
}

bool command_keys_list(cli_run *run)
{
    return set_reach(run) && open_key_store(run) && report_operation(run, describe_keys);
}

bool command_keys_revoke(cli_run *run)
{
    return store_operands(run) && set_reach(run) && open_key_store(run) &&
           report_operation(run, describe_revoked);
}
