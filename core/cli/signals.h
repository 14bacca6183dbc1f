/* A signal that would end the program is put off until the store has been closed. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* Call first, before the library registers its own work for exit(). */
void signals_init(void);

/* While on, the first Ctrl-C, SIGTERM or SIGHUP is only noted, for the caller to cancel its call.
 * While off, no call is in flight, and they end the program at once. */
void signals_defer(bool on);

/* The signal that the program will die of when it exits, or 0. */
int signals_pending(void);

#endif
