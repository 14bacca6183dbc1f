#include <stdarg.h>
#include <stdio.h>

#include "cli/cli.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "server/errors.h"

bool fail_with(cli_run *run, json_t *error)
{
    /* The first failure is the cause of any that follow. */
    if (run->status != STATUS_OK) {
        json_decref(error);
        return false;
    }
    run->status = STATUS_FAILED;
    run->error = error ? error : json_null();
    return false;
}

bool fail(cli_run *run, const char *code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fail_with(run, error_vnew(code, format, values));
    va_end(values);
    return false;
}

bool fail_usage(cli_run *run, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fail_with(run, error_vnew("usage", format, values));
    va_end(values);
    run->status = STATUS_USAGE;
    return false;
}

bool fail_no_memory(cli_run *run)
{
    return fail_with(run, NULL);
}

bool fail_quietly(cli_run *run)
{
    run->status = STATUS_FAILED;
    return false;
}

bool has_failed_with(const cli_run *run, const char *code)
{
    return run->error && same_text(error_code(run->error), code);
}

void print_failure(const cli_run *run)
{
    if (!run->error)
        return;
    const char *message = text_of(run->error, "message");
    if (run->json) {
        fputs("{\"error\":", stderr);
        if (message)
            print_json(stderr, run->error);
        else
            fputs("{\"code\":\"out_of_memory\",\"message\":\"out of memory\"}", stderr);
        fputs("}\n", stderr);
        return;
    }
    fputs("mempin: ", stderr);
    print_inline(stderr, message ? message : "out of memory");
    fputc('\n', stderr);
    const char *topic = run->command ? run->command->name : run->group;
    if (run->status == STATUS_USAGE && topic)
        fprintf(stderr, "See 'mempin %s --help'.\n", topic);
    else if (run->status == STATUS_USAGE)
        fputs("See 'mempin --help'.\n", stderr);
}
