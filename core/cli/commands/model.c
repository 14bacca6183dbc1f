/* `mempin model pull`. */
#include <stdio.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"

static json_t *choose_model(cli_run *run)
{
    json_t *named = json_object();
    const char *name = run->operand_count ? run->operands[0] : text_of(run->embedder, "local");
    bool ok = named ? name || set_from_variable(run, named, "local", "MEMPIN_EMBEDDER")
                    : fail_no_memory(run);
    name = name ? name : text_of(named, "local");
    json_t *options = ok ? json_pack("{sssssis{sssb}}", "backend", "local", "path",
                                     ":memory:", "deadline_ms", run->command->deadline_ms,
                                     "embedder", "local", name ? name : "local", "verify", true)
                         : NULL;
    json_decref(named);
    if (ok && !options)
        fail_usage(run, "the model's name is not UTF-8");
    return options;
}

bool command_model_pull(cli_run *run)
{
    json_t *options = choose_model(run);
    json_t *result =
        options && client_open_with(run, options) ? client_operate(run, "catch_up") : NULL;
    json_decref(options);
    if (!result)
        return false;
    json_object_del(result, "embedded");
    if (run->json) {
        print_json_line(result);
    } else {
        print_field("", text_of(result, "model"), " is ready");
        print_field(" in ", text_of(result, "folder"), "");
        putchar('\n');
    }
    json_decref(result);
    return true;
}
