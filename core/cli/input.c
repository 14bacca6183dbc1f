#include "cli/input.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <utf8proc.h>

#include "cli/paths.h"
#include "cli/signals.h"

/* No request may be larger, so there is no point in reading on. */
enum { MAX_TEXT_MIB = 32, MAX_TEXT = MAX_TEXT_MIB << 20 };

bool is_utf8(const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        int32_t c = 0;
        utf8proc_ssize_t step = utf8proc_iterate((const uint8_t *)text, end - text, &c);
        if (step < 0)
            return false;
        text += step;
    }
    return true;
}

/* As read(), but waits even if the parent left the descriptor non-blocking. */
static ssize_t read_some(cli_run *run, int source, char *bytes, size_t size)
{
    for (;;) {
        ssize_t got = read(source, bytes, size);
        if (got >= 0)
            return got;
        if (errno != EAGAIN && errno != EINTR) {
            fail(run, "input_failed", "cannot read the input: %s", strerror(errno));
            return -1;
        }
        poll(&(struct pollfd){.fd = source, .events = POLLIN}, 1, -1);
    }
}

static bool read_stdin(cli_run *run, char *text, size_t *size)
{
    ssize_t got = 0;
    while ((got = read_some(run, STDIN_FILENO, text + *size, MAX_TEXT + 1 - *size)) > 0) {
        *size += (size_t)got;
        if (*size > MAX_TEXT)
            return fail(run, "too_large", "standard input is over %d MiB", MAX_TEXT_MIB);
    }
    return got == 0;
}

/* How long the rest of a paste may lag, and how late a signal is noticed. */
enum { PAUSE_MS = 100 };

static bool has_input(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, PAUSE_MS) > 0;
}

/* A terminal silently drops what does not fit its line, and a part of a secret is no use. */
static bool read_line(cli_run *run, char *text, size_t *size)
{
#ifdef __linux__
    enum { LINE_LIMIT = 4096 };
#else
    enum { LINE_LIMIT = MAX_CANON };
#endif
    while (!has_input()) {
        if (signals_pending())
            return fail_quietly(run);
    }
    ssize_t got = read_some(run, STDIN_FILENO, text, LINE_LIMIT);
    if (got < 0)
        return false;
    *size = (size_t)got;
    if (got == LINE_LIMIT || has_input())
        return fail(run, "input_failed",
                    "a terminal takes one short line; give this value from a file or a pipe");
    return !signals_pending() || fail_quietly(run);
}

static bool read_unechoed(cli_run *run, char *text, size_t *size)
{
    struct termios before;
    if (tcgetattr(STDIN_FILENO, &before) != 0)
        return read_stdin(run, text, size);
    struct termios quiet = before;
    quiet.c_lflag = (quiet.c_lflag | ICANON) & ~(tcflag_t)(ECHO | ECHONL);
    /* These two would leave the terminal without echo, or come back to it with echo. */
    quiet.c_cc[VQUIT] = quiet.c_cc[VSUSP] = _POSIX_VDISABLE;
    signals_defer(true);
    bool ok = tcsetattr(STDIN_FILENO, TCSAFLUSH, &quiet) == 0 ||
              fail(run, "input_failed", "cannot turn off the terminal's echo: %s", strerror(errno));
    if (ok) {
        fputs("Value (not shown): ", stderr);
        ok = read_line(run, text, size);
        fputc('\n', stderr);
    }
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &before); /* The rest of a paste must not reach the shell. */
    signals_defer(false);
    return ok;
}

static json_t *read_value(cli_run *run, bool is_secret)
{
    char *text = malloc(MAX_TEXT + 1); /* Pages that are never touched cost nothing. */
    size_t size = 0;
    json_t *value = NULL;
    if (text && (is_secret ? read_unechoed : read_stdin)(run, text, &size)) {
        if (size > 0 && text[size - 1] == '\n' && !(is_secret && memchr(text, '\n', size - 1)))
            size -= size > 1 && text[size - 2] == '\r' ? 2 : 1;
        if (is_utf8(text, size))
            value = json_stringn(text, size);
        else
            fail(run, "invalid_argument", "standard input is not UTF-8; convert it, as with %s",
                 is_secret ? "base64" : "iconv");
    }
    free(text);
    if (!value)
        fail_no_memory(run);
    return value;
}

json_t *read_text(cli_run *run, const char *operand)
{
    if (strcmp(operand, "-") == 0)
        return read_value(run, false);
    json_t *value = json_string(operand);
    if (!value)
        fail_no_memory(run);
    return value;
}

json_t *read_secret(cli_run *run)
{
    return read_value(run, true);
}

static bool fail_to_spool(cli_run *run)
{
    return fail(run, "input_failed",
                "cannot copy the input to a temporary file: %s; set TMPDIR to a folder with room",
                strerror(errno));
}

static int make_unnamed_file(void)
{
    const char *folder = variable("TMPDIR");
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/mempin-XXXXXX", folder ? folder : "/tmp") >=
        (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int file = mkstemp(path);
    if (file >= 0)
        unlink(path);
    return file;
}

static bool copy_all(cli_run *run, int source, int target)
{
    char chunk[1 << 16];
    ssize_t got = 0;
    while ((got = read_some(run, source, chunk, sizeof chunk)) > 0) {
        for (ssize_t done = 0; done < got;) {
            ssize_t put = write(target, chunk + done, (size_t)(got - done));
            if (put < 0)
                return fail_to_spool(run);
            done += put;
        }
    }
    /* On some systems, opening /dev/fd/N shares the offset of N. */
    return got == 0 && (lseek(target, 0, SEEK_SET) == 0 || fail_to_spool(run));
}

int spool(cli_run *run, int source)
{
    int file = make_unnamed_file();
    if (file < 0) {
        fail_to_spool(run);
    } else if (!copy_all(run, source, file)) {
        close(file);
        file = -1;
    }
    return file;
}
