/* `mempin backup`. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/operation.h"
#include "cli/output.h"
#include "cli/store.h"

static void describe_backup(const json_t *result)
{
    fputs("Wrote ", stdout);
    print_count(count_of(result, "bytes"), "byte", "bytes");
    print_field(" to ", text_of(result, "path"), ".\n");
}

bool command_backup(cli_run *run)
{
    if (!store_path(run))
        return fail(run, "unsupported",
                    "only the embedded store can be backed up; use 'mempin copy', or pg_dump for "
                    "PostgreSQL");
    if (text_of(run->options, "account"))
        return fail_usage(run, "a backup holds every account; for one, use 'mempin copy'");
    return store_operands(run) && report_operation(run, describe_backup);
}
