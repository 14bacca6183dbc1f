/* One line on stderr that is redrawn during long work, and wiped afterwards. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

/* Nothing is drawn unless this was called, and stderr is a terminal. */
void progress_allow(void);
bool progress_is_possible(void);

/* For a command whose own work is long. */
void progress_enable(void);

/* Draws a bar, or a plain count when `total` is 0. */
void progress_show(const char *phase, long long done, long long total);
void progress_wipe(void);

/* For a migration or a download, which can hold up any command. It needs no progress_enable(). */
void progress_interject(const char *phase, long long done, long long total);
void progress_end_interjection(void);

#endif
