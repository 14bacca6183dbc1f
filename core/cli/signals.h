/* A signal that would end the program is put off until the store has been closed. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/* Call first, before the library registers its own work for exit(). */
void signals_init(void);

/* While on, the first Ctrl-C, SIGTERM or SIGHUP is only noted, for the caller to cancel its call.
 * While off, no call is in flight, and they end the program at once. */
void signals_defer(bool on);

/* For a command that runs until it is told to stop, which is then no failure. A second signal
 * ends it at once, and a reader that has gone does not. */
void signals_serve(void);

/* From now on the program ends at once with status 0 if it crashes or this time passes, and a
 * reader that has gone does not end it. The store is left as after `kill -9`, which loses nothing.
 */
void signals_exit_zero_within(unsigned seconds);

/* The signal that the program has been sent, or 0. */
int signals_pending(void);

#endif
