#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/signals.h"

/* If one was left closed, the next file opened would take its number and our output with it.
 * Each stand-in is opened the wrong way round, so that using it still fails. */
static bool reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
            return false;
    }
    return true;
}

static void print_version(const cli_run *run)
{
    if (run->json)
        printf("{\"version\":\"%s\",\"surface_version\":\"%s\"}\n", mempin_version(),
               SURFACE_VERSION);
    else
        printf("mempin %s\n", mempin_version());
}

static bool dispatch(cli_run *run)
{
    if (!run->json)
        progress_allow();
    if (is_set(run->flags, "help"))
        print_help(run);
    else if (is_set(run->flags, "version"))
        print_version(run);
    else
        return (run->command->opens_own_client || client_open(run)) && run->command->perform(run);
    return true;
}

/* Its host takes status 2 as an order to erase the prompt, and shows any other as an error. The
 * command is unknown if an option before it was wrong. */
static bool is_hook(const cli_run *run, char **argv)
{
    if (run->command)
        return run->command->perform == command_hook;
    while (*argv && strcmp(*argv, "hook") != 0)
        argv++;
    return *argv && (same_text(argv[1], "claude-code") || same_text(argv[1], "codex"));
}

int main(int argc, char **argv)
{
    if (!reserve_standard_streams())
        return STATUS_FAILED;
    signals_init();

    cli_run run = {.options = json_object(),
                   .args = json_object(),
                   .flags = json_object(),
                   .embedder = json_object(),
                   .extractor = json_object()};
    if (!run.embedder || !run.extractor || !run.options || !run.args || !run.flags)
        fail_no_memory(&run);
    else if (parse_command_line(&run, argc, argv) && dispatch(&run))
        flush_output(&run);
    progress_wipe();
    print_failure(&run);

    client_close(&run);
    json_decref(run.options);
    json_decref(run.embedder);
    json_decref(run.extractor);
    json_decref(run.args);
    json_decref(run.flags);
    json_decref(run.error);
    return is_hook(&run, argv) ? STATUS_OK : run.status;
}
