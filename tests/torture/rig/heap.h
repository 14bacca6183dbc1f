/* The process's allocator, replaced, so that it reaches mempin and every library under it. */
#ifndef TORTURE_HEAP_H
#define TORTURE_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Each starts counting allocations. One fails the `nth`, and the other all from there on. With 0,
 * none fails. */
void heap_fail_once(long nth);
void heap_run_out(long nth);

/* Stops failing, and gives the count. */
long heap_relieve(void);

/* Around a test's own work on this thread, which then neither counts nor fails. */
void heap_look_away(bool is_away);

/* How many blocks are allocated now. */
long heap_in_use(void);

#endif
