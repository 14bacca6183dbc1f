#include "server/stderr.h"

#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool stderr_write(const char *line, size_t size)
{
    struct pollfd out = {.fd = STDERR_FILENO, .events = POLLOUT};
    return poll(&out, 1, 0) == 1 && out.revents == POLLOUT &&
           write(STDERR_FILENO, line, size) == (ssize_t)size;
}

void stderr_warn(const char *format, ...)
{
    char line[PIPE_BUF] = "mempin: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size, format, arguments);
    va_end(arguments);
    size = strlen(line);
    line[size] = '\n';
    stderr_write(line, size + 1);
}
