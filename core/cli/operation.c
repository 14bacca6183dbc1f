/* A command that runs one operation, and prints its result. */
#include "cli/operation.h"

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/store.h"

/* On one line, so that no text can pass for another item. */
static void print_item(json_t *item)
{
    const char *name = NULL;
    json_t *value = NULL;
    const char *separator = "  - ";
    json_object_foreach (item, name, value) {
        printf("%s%s: ", separator, name);
        print_value(value);
        separator = ", ";
    }
    putchar('\n');
}

static void print_fields(const json_t *result)
{
    const char *name = NULL;
    json_t *value = NULL;
    if (!json_object_size(result))
        puts("Done.");
    json_object_foreach ((json_t *)result, name, value) {
        bool is_list = json_is_object(json_array_get(value, 0));
        printf("%s:%s", name, is_list ? "" : " ");
        if (!is_list)
            print_value(value);
        putchar('\n');
        for (size_t i = 0; is_list && i < json_array_size(value); i++)
            print_item(json_array_get(value, i));
    }
}

bool report_operation(cli_run *run, void (*print)(const json_t *result))
{
    if (run->command->shows_progress)
        progress_enable();
    json_t *result = client_request(run, json_pack("{sssOsb}", "op", run->command->operation,
                                                   "args", run->args, "local_times", !run->json));
    progress_wipe();
    if (!result)
        return false;
    /* What only qualifies a list is printed when it has something to say. */
    const char *notes[] = {"more", "degraded", "next_cursor"};
    for (size_t i = 0; i < COUNT(notes); i++) {
        if (!is_set(result, notes[i]) && !text_of(result, notes[i]))
            json_object_del(result, notes[i]);
    }
    if (!run->json)
        (print ? print : print_fields)(result);
    bool ok = !run->needs_certainty || set_member(run, result, "store", store_name(run->options));
    if (ok && run->json)
        print_json_line(result);
    else if (ok && run->needs_certainty)
        print_field("Store: ", text_of(result, "store"), "\n");
    json_decref(result);
    return ok;
}

bool command_operation(cli_run *run)
{
    return store_operands(run) && report_operation(run, run->command->print);
}
