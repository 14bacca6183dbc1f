/* How keys share anything that the server has only so much of. */
#ifndef SRV_SHARE_H
#define SRV_SHARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One key can use at most half of what the others leave, so it cannot lock them out. `taken`
 * includes `own`. */
static inline bool is_within_share(size_t own, size_t taken, int64_t limit)
{
    return own + taken < (size_t)limit;
}

#endif
