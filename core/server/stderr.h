/* A reader of stderr that has stopped must not stop a server, so a line that would wait is lost. */
#ifndef SRV_STDERR_H
#define SRV_STDERR_H

#include "server/members.h"

/* `size` is at most PIPE_BUF. False if the line was lost. */
bool stderr_write(const char *line, size_t size);

/* One line after the program's name, cut to fit. */
void stderr_warn(const char *format, ...) PRINTF_LIKE(1);

#endif
