/* One line on stderr that is redrawn during long work, and wiped afterwards. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

/* Turns it on, provided that stderr is a terminal. */
void progress_enable(void);
bool progress_is_visible(void);

/* Draws a bar, or a plain count when `total` is 0. */
void progress_show(const char *phase, long long done, long long total);
void progress_wipe(void);

#endif
