#include "options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "input.h"
#include "paths.h"
#include "server/parse.h"

/* clang-format off */
const cli_option cli_options[OPTION_COUNT] = {
    [OPTION_DOMAIN] = {"--domain", "NAME", AS_TEXT, FOR_CLIENT, "domain",
        "Work on this domain alone, usually one user's"},
    [OPTION_ALL_DOMAINS] = {"--all-domains", NULL, AS_FLAG, FOR_CLIENT, "all_domains",
        "With no --domain, let a model reach every user's domain"},
    [OPTION_PATH] = {"--path", "FILE", AS_FILE, FOR_CLIENT, "path",
        "The store; default $MEMPIN_PATH, or the nearest one"},
    [OPTION_BACKEND] = {"--backend", "NAME", AS_TEXT, FOR_CLIENT, "backend",
        "Where memories live; default local"},
    [OPTION_URL] = {"--url", "URL", AS_TEXT, FOR_CLIENT, "url",
        "The database, for postgres; default $MEMPIN_URL"},
    [OPTION_POOL_SIZE] = {"--pool-size", "N", AS_INTEGER, FOR_CLIENT, "pool_size",
        "The most connections to it; default 8"},
    [OPTION_BASE_URL] = {"--base-url", "URL", AS_TEXT, FOR_CLIENT, "base_url",
        "The service's address, for a backend that has one"},
    [OPTION_ACCOUNT] = {"--account", "NAME", AS_TEXT, FOR_CLIENT, "account",
        "Who owns the domains"},
    [OPTION_EMBEDDER_URL] = {"--embedder-url", "URL", AS_TEXT, FOR_EMBEDDER, "url",
        "An embeddings endpoint, to search by meaning"},
    [OPTION_EMBEDDER_MODEL] = {"--embedder-model", "NAME", AS_TEXT, FOR_EMBEDDER, "model",
        "The model that it is asked for"},
    [OPTION_EMBEDDER_ALLOW_HTTP] = {"--embedder-allow-http", NULL, AS_FLAG, FOR_EMBEDDER,
        "allow_http", "Let its URL be plain http to another host"},
    [OPTION_TOOLSET] = {"--toolset", "NAME", AS_TEXT, FOR_CLIENT, "toolset",
        "memory (the default), past or supermemory"},
    [OPTION_TOOLS] = {"--tools", "A,B", AS_NAMES, FOR_CLIENT, "tools",
        "Offer only these tools"},
    [OPTION_JSON] = {"--json", NULL, AS_FLAG, FOR_PROGRAM, "json",
        "Print results and errors as JSON"},
    [OPTION_HELP] = {"--help", NULL, AS_FLAG, FOR_PROGRAM, "help",
        "Explain the program, or a command"},
    [OPTION_VERSION] = {"--version", NULL, AS_FLAG, FOR_PROGRAM, "version",
        "Print the version"},

    [OPTION_SPEAKER] = {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker",
        "Store it as a conversation turn, not a fact"},
    [OPTION_REF] = {"--ref", "ID", AS_TEXT, FOR_OPERATION, "ref",
        "Your own id for it, which makes a retry safe"},
    [OPTION_LABEL] = {"--label", "TEXT", AS_TEXT, FOR_OPERATION, "label",
        "A title"},
    [OPTION_CONCEPT] = {"--concept", "WORD", AS_REPEATED, FOR_OPERATION, "concepts",
        "A keyword to find it by; repeat for more"},
    [OPTION_TIMESTAMP] = {"--timestamp", "TIME", AS_TEXT, FOR_OPERATION, "timestamp",
        "When it happened, in ISO 8601; default now"},
    [OPTION_AUTHOR] = {"--author", "NAME", AS_TEXT, FOR_OPERATION, "author",
        "Who wrote it"},
    [OPTION_METADATA] = {"--metadata", "JSON", AS_JSON, FOR_OPERATION, "metadata",
        "An object to keep with it, never shown to a model"},
    [OPTION_SUPERSEDES] = {"--supersedes", "ID", AS_REPEATED, FOR_OPERATION, "supersedes",
        "A memory that this one replaces; repeat for more"},
    [OPTION_LIMIT] = {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit",
        "Show at most N"},
    [OPTION_SINCE] = {"--since", "TIME", AS_TEXT, FOR_OPERATION, "since",
        "Nothing before this ISO 8601 date or time"},
    [OPTION_UNTIL] = {"--until", "TIME", AS_TEXT, FOR_OPERATION, "until",
        "Nothing after it; a date includes its whole day"},
    [OPTION_EXCLUDE_AUTHOR] = {"--exclude-author", "NAME", AS_TEXT, FOR_OPERATION, "exclude_author",
        "Leave out what this author or account wrote"},
    [OPTION_INCLUDE_SUPERSEDED] = {"--include-superseded", NULL, AS_FLAG, FOR_OPERATION,
        "include_superseded", "Also show memories that were replaced"},
    [OPTION_ORDER_BY] = {"--order-by", "ORDER", AS_TEXT, FOR_OPERATION, "order_by",
        "relevance (the default) or recency"},
    [OPTION_DIVERSITY] = {"--diversity", "N", AS_NUMBER, FOR_OPERATION, "diversity",
        "From 0 to 1: how far to favour unlike matches"},
    [OPTION_CURSOR] = {"--cursor", "CURSOR", AS_TEXT, FOR_OPERATION, "cursor",
        "Go on from the end of an earlier page"},
    [OPTION_OUTCOME] = {"--outcome", "N", AS_NUMBER, FOR_OPERATION, "outcome",
        "From -1 (misled) to 1 (helped); required"},
    [OPTION_DEPTH] = {"--depth", "N", AS_INTEGER, FOR_OPERATION, "depth",
        "How many steps to walk; default 1"},
    [OPTION_MIN_WEIGHT] = {"--min-weight", "N", AS_NUMBER, FOR_OPERATION, "min_weight",
        "Leave out lighter edges"},
    [OPTION_DESCRIPTION] = {"--description", "TEXT", AS_TEXT, FOR_OPERATION, "description",
        "What the room is for"},
    [OPTION_SCOPE] = {"--scope", "SCOPE", AS_TEXT, FOR_OPERATION, "scope",
        "read_write (the default) or read"},
    [OPTION_EXPIRES_IN_DAYS] = {"--expires-in-days", "N", AS_INTEGER, FOR_OPERATION,
        "expires_in_days", "How long the code works; default 7"},
    [OPTION_MAX_USES] = {"--max-uses", "N", AS_INTEGER, FOR_OPERATION, "max_uses",
        "How many may join with it; default 1"},
    [OPTION_MAX_MEMORIES] = {"--max-memories", "N", AS_INTEGER, FOR_OPERATION, "max_memories",
        "How many memories a domain may hold"},
    [OPTION_CONTEXT] = {"--context", "TEXT", AS_TEXT, FOR_OPERATION, "context",
        "What the secret is for, which a model may read"},
    [OPTION_YES] = {"--yes", NULL, AS_FLAG, FOR_PROGRAM, "yes",
        "Confirm; required"},
    [OPTION_APPROVE] = {"--approve", NULL, AS_FLAG, FOR_PROGRAM, "approve",
        "Approve a call that needs a person's approval"},
    [OPTION_NO_ROOM_APPROVAL] = {"--no-room-approval", NULL, AS_NEGATION, FOR_CLIENT,
        "room_approval", "Let a model write to rooms without approval"},

    [OPTION_TO_BACKEND] = {"--to-backend", "NAME", AS_TEXT, FOR_PROGRAM, "to_backend",
        "The target's backend"},
    [OPTION_TO_PATH] = {"--to-path", "FILE", AS_FILE, FOR_PROGRAM, "to_path",
        "Copy to this embedded store"},
    [OPTION_TO_URL] = {"--to-url", "URL", AS_TEXT, FOR_PROGRAM, "to_url",
        "Copy to this PostgreSQL; default $MEMPIN_TO_URL"},
    [OPTION_TO_BASE_URL] = {"--to-base-url", "URL", AS_TEXT, FOR_PROGRAM, "to_base_url",
        "The target service's address"},
    [OPTION_TO_ACCOUNT] = {"--to-account", "NAME", AS_TEXT, FOR_PROGRAM, "to_account",
        "The account's name in the target"},
    [OPTION_TO_DOMAIN] = {"--to-domain", "NAME", AS_TEXT, FOR_PROGRAM, "to_domain",
        "The name of --domain in the target"},
    [OPTION_ALL_ACCOUNTS] = {"--all-accounts", NULL, AS_FLAG, FOR_PROGRAM, "all_accounts",
        "Copy the whole store"},
    [OPTION_PRUNE] = {"--prune", NULL, AS_FLAG, FOR_PROGRAM, "prune",
        "Remove from the target what the source lacks"},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, AS_FLAG, FOR_PROGRAM, "dry_run",
        "Count what would be copied, and write nothing"},

    [OPTION_HOST] = {"--host", "ADDRESS", AS_TEXT, FOR_PROGRAM, "host",
        "Where to listen; default 127.0.0.1"},
    [OPTION_PORT] = {"--port", "N", AS_INTEGER, FOR_PROGRAM, "port",
        "Default 8642; 0 picks a free one"},
    [OPTION_PUBLIC_URL] = {"--public-url", "URL", AS_TEXT, FOR_PROGRAM, "public_url",
        "The address that clients use, if it is a name"},
    [OPTION_ALLOW_ORIGIN] = {"--allow-origin", "URL", AS_REPEATED, FOR_PROGRAM, "origins",
        "A site whose pages may call it; repeat for more"},
    [OPTION_TLS_CERT] = {"--tls-cert", "FILE", AS_FILE, FOR_PROGRAM, "tls_cert",
        "Serve HTTPS with this certificate chain, in PEM"},
    [OPTION_TLS_KEY] = {"--tls-key", "FILE", AS_FILE, FOR_PROGRAM, "tls_key",
        "The certificate's private key, in PEM"},
    [OPTION_BEHIND_PROXY] = {"--behind-proxy", NULL, AS_FLAG, FOR_PROGRAM, "behind_proxy",
        "A proxy ends TLS and adds X-Forwarded-For"},
    [OPTION_SIGNUP] = {"--signup", NULL, AS_FLAG, FOR_PROGRAM, "signup",
        "Let any visitor make a private memory"},
    [OPTION_SIGNUPS_PER_HOUR] = {"--signups-per-hour", "N", AS_INTEGER, FOR_PROGRAM,
        "signups_per_hour", "From one address; default 5"},
    [OPTION_MAX_BODY] = {"--max-body", "BYTES", AS_INTEGER, FOR_PROGRAM, "max_body",
        "Of one request; default 8 MiB"},
    [OPTION_MAX_CONNECTIONS] = {"--max-connections", "N", AS_INTEGER, FOR_PROGRAM,
        "max_connections", "Default 4096"},
    [OPTION_MAX_SESSIONS] = {"--max-sessions", "N", AS_INTEGER, FOR_PROGRAM, "max_sessions",
        "MCP sessions; default 10000"},
    [OPTION_IDLE_SECONDS] = {"--idle-seconds", "N", AS_INTEGER, FOR_PROGRAM, "idle_seconds",
        "When an unused session ends; default 1800"},
    [OPTION_RATE_LIMIT] = {"--rate-limit", "N", AS_INTEGER, FOR_PROGRAM, "rate_limit",
        "Requests a minute per key; default 6000, 0 for any"},
};
/* clang-format on */

typedef struct {
    cli_run *run;
    char **next; /* The words not yet read, ending in NULL. */
    option_set given;
} parser;

static json_t *split_names(const char *text)
{
    if (strcmp(text, "all") == 0)
        return json_string(text);
    json_t *names = json_array();
    while (names && *(text += strspn(text, ", "))) {
        size_t size = strcspn(text, ", ");
        if (json_array_append_new(names, json_stringn(text, size)) != 0) {
            json_decref(names);
            return NULL;
        }
        text += size;
    }
    return names;
}

static bool store_option(cli_run *run, const cli_option *option, const char *text)
{
    json_t *targets[] = {[FOR_CLIENT] = run->options,
                         [FOR_EMBEDDER] = run->embedder,
                         [FOR_OPERATION] = run->args,
                         [FOR_PROGRAM] = run->flags};
    json_t *target = targets[option->target];
    json_t *value = NULL;
    switch (option->type) {
    case AS_FLAG:
    case AS_NEGATION:
        value = json_boolean(option->type == AS_FLAG);
        break;
    case AS_TEXT:
        value = json_string(text);
        break;
    case AS_FILE:
        value = read_path(run, text, option->name);
        break;
    case AS_NAMES:
        value = split_names(text);
        break;
    case AS_INTEGER: {
        char *end = NULL;
        errno = 0;
        long long number = strtoll(text, &end, 10);
        if (errno || end == text || *end)
            return fail_usage(run, "%s needs a whole number", option->name);
        value = json_integer(number);
        break;
    }
    case AS_NUMBER: {
        char *end = NULL;
        double number = strtod(text, &end);
        if (end == text || *end || !isfinite(number))
            return fail_usage(run, "%s needs a number, such as 0.5", option->name);
        value = json_real(number);
        break;
    }
    case AS_JSON:
        value = parse_text(text, strlen(text));
        if (!json_is_object(value)) {
            json_decref(value);
            return fail_usage(run, "%s needs a JSON object, such as '{\"source\":\"crm\"}'",
                              option->name);
        }
        break;
    case AS_REPEATED:
        value = json_object_get(target, option->key);
        value = value ? json_incref(value) : json_array();
        if (json_array_append_new(value, json_string(text)) != 0) {
            json_decref(value);
            return fail_no_memory(run);
        }
        break;
    }
    return set_member(run, target, option->key, value);
}

static const cli_option *find_option(const char *name, size_t size)
{
    for (const cli_option *option = cli_options; option < cli_options + OPTION_COUNT; option++) {
        if (strlen(option->name) == size && memcmp(option->name, name, size) == 0)
            return option;
    }
    return NULL;
}

/* No message repeats a value, which may be a key or a connection string. */
static bool read_option(parser *p, const char *word)
{
    if (strcmp(word, "-h") == 0)
        word = "--help";
    size_t size = strcspn(word, "=");
    const cli_option *option = find_option(word, size);
    if (!option && strspn(word, "-abcdefghijklmnopqrstuvwxyz_") == size)
        return fail_usage(p->run, "unknown option %.*s", (int)size, word);
    if (!option)
        return fail_usage(p->run, "unknown option; put -- before text that starts with a dash");

    bool *is_given = &p->given[option - cli_options];
    if (*is_given && option->type != AS_REPEATED && option->placeholder)
        return fail_usage(p->run, "%s is given twice", option->name);
    *is_given = true;

    if (!option->placeholder) {
        if (word[size])
            return fail_usage(p->run, "%s takes no value", option->name);
        return store_option(p->run, option, "");
    }
    /* With an unset $USER_ID, `--domain $USER_ID --json` must not pin the domain "--json". */
    if (!word[size] && (!*p->next || strncmp(*p->next, "--", 2) == 0))
        return fail_usage(p->run, "%s needs a value: %s=%s", option->name, option->name,
                          option->placeholder);
    return store_option(p->run, option, word[size] ? word + size + 1 : *p->next++);
}

static bool read_operand(parser *p, const char *word)
{
    cli_run *run = p->run;
    if (run->command) {
        if (run->operand_count < MAX_OPERANDS)
            run->operands[run->operand_count] = word;
        run->operand_count++;
        return true;
    }
    if (strcmp(word, "help") == 0)
        return read_option(p, "--help");
    if (!run->group && is_group(word)) {
        run->group = word;
        return true;
    }
    run->command = find_command(run->group, word);
    run->needs_store = run->command && run->command->needs_store;
    run->needs_certainty = run->command && run->command->needs_certainty;
    if (!run->command && run->group) /* The word may be a secret or a code. */
        return fail_usage(run, "%s has no such command", run->group);
    return run->command || fail_usage(run, "unknown command '%s'", word);
}

static bool check_against_command(const parser *p)
{
    cli_run *run = p->run;
    const cli_command *command = run->command;
    if (!command && run->group)
        return fail_usage(run, "%s needs a command, such as list", run->group);
    if (!command)
        return fail_usage(run, "name a command, such as write or search");
    for (size_t i = GENERAL_OPTION_COUNT; i < OPTION_COUNT; i++) {
        if (p->given[i] && !command->options[i])
            return fail_usage(run, "%s does not take %s", command->name, cli_options[i].name);
    }
    if (run->operand_count < command->min_operands)
        return fail_usage(run, "%s needs %s", command->name, command->operands);
    if (run->operand_count && command->perform == command_export)
        return fail_usage(run, "export prints the memories; save them with > FILE");
    if (run->operand_count > command->max_operands && !command->operands)
        return fail_usage(run, "%s takes options only", command->name);
    if (run->operand_count > MAX_OPERANDS)
        return fail_usage(run, "give at most %d arguments", MAX_OPERANDS);
    if (run->operand_count > command->max_operands && command->perform == command_vault_put)
        return fail_usage(run,
                          "give the value on standard input, since other users can see arguments");
    if (run->operand_count > command->max_operands)
        return fail_usage(run, "%s takes only %s; put quotes around text with spaces",
                          command->name, command->operands);
    if (command->options[OPTION_YES] && !p->given[OPTION_YES])
        return fail_usage(run, "%s cannot be undone; add --yes to confirm", command->name);
    return true;
}

bool parse_command_line(cli_run *run, int argc, char **argv)
{
    /* Look ahead, since --json also governs an error in the words before it. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        run->json |= strcmp(argv[i], "--json") == 0;
    for (int i = 1; i < argc; i++) {
        if (!is_utf8(argv[i], strlen(argv[i])))
            return fail_usage(run, "argument %d is not UTF-8; convert it, as with iconv", i);
    }

    parser p = {.run = run, .next = argv + (argc > 0)};
    bool options_ended = false;
    while (*p.next) {
        const char *word = *p.next++;
        bool is_option = !options_ended && word[0] == '-' && word[1];
        if (is_option && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!(is_option ? read_option(&p, word) : read_operand(&p, word)))
            return false;
    }
    return p.given[OPTION_HELP] || p.given[OPTION_VERSION] || check_against_command(&p);
}
