#ifndef TORTURE_LONG_H
#define TORTURE_LONG_H

#include <stdbool.h>
#include <stdlib.h>

/* Whether this is `scripts/test --long torture`. */
static inline bool is_long(void)
{
    const char *value = getenv("TORTURE_LONG");
    return value && *value == '1';
}

#endif
