/* `mempin recover`: saves a damaged store's records, and indexes them anew. */
#include <stdio.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store.h"

static void print_loss(const json_t *loss)
{
    print_field("  ", text_of(loss, "domain"), "");
    print_field(" of the account ", text_of(loss, "account"), "");
    if (json_is_null(json_object_get(loss, "lost")))
        printf(": %lld saved, of an unknown number\n", count_of(loss, "saved"));
    else
        printf(": %lld saved, %lld lost\n", count_of(loss, "saved"), count_of(loss, "lost"));
}

static void describe(const json_t *result)
{
    const json_t *domains = json_object_get(result, "domains");
    const json_t *tables = json_object_get(result, "tables");
    fputs("Saved ", stdout);
    print_count(count_of(result, "saved"), "memory", "memories");
    print_field(" in ", text_of(result, "path"), ". ");
    print_count(count_of(result, "damaged_pages"), "page was", "pages were");
    printf(" damaged, and %s",
           json_array_size(domains) && !count_of(result, "lost") ? "perhaps " : "");
    print_count(count_of(result, "lost"), "memory is", "memories are");
    puts(" lost.");
    for (size_t i = 0; i < json_array_size(domains); i++)
        print_loss(json_array_get(domains, i));
    for (size_t i = 0; i < json_array_size(tables); i++)
        print_field(
            i ? ", " : "These tables may lack rows: ", json_string_value(json_array_get(tables, i)),
            i + 1 == json_array_size(tables) ? ".\n" : "");
    puts("Put it in the store's place. If you search by meaning, run 'mempin reindex' then.");
}

/* By words alone, since vectors take long and may cost money. */
static bool index_anew(cli_run *run, const char *path)
{
    json_t *options = json_pack("{sssssssO}", "backend", "local", "path", path, "embedder", "none",
                                "deadline_ms", json_object_get(run->options, "deadline_ms"));
    client_close(run);
    progress_enable();
    json_t *done = client_open_with(run, options)
                       ? client_request(run, json_pack("{ss}", "op", "reindex"))
                       : NULL;
    progress_wipe();
    json_decref(options);
    json_decref(done);
    return done != NULL;
}

bool command_recover(cli_run *run)
{
    if (!store_path(run))
        return fail(run, "unsupported",
                    "only the embedded store can be recovered; restore a backup");
    json_t *result = store_operands(run) ? client_operate(run, "recover") : NULL;
    bool ok = result && index_anew(run, text_of(result, "path")) &&
              set_member(run, result, "store", store_name(run->options));
    if (ok && run->json)
        print_json_line(result);
    else if (ok)
        describe(result);
    json_decref(result);
    return ok;
}
