/* How keys share anything that the server has only so much of. */
#ifndef SRV_SHARE_H
#define SRV_SHARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A key may take more only while it has less than is left. So the first gets half, the next half
 * of the rest, and a newcomer finds some free for as long as any is. `taken` includes `own`. */
static inline bool is_within_share(size_t own, size_t taken, int64_t limit)
{
    return own + taken < (size_t)limit;
}

#endif
