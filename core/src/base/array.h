/* An mp_buf as a growing array of one type. */
#ifndef MP_ARRAY_H
#define MP_ARRAY_H

#include <stdint.h>

#include "base/buf.h"

#define MP_ITEMS(type, buf) ((type *)(void *)(buf).data)
#define MP_LENGTH(type, buf) ((buf).size / sizeof(type))

/* Adds `count` items for the caller to fill, or gives NULL. */
#define MP_EXTEND(type, buf, count) ((type *)mp_buf_grow(&(buf), (count) * sizeof(type)))

/* For qsort() and bsearch() over int64_t, in ascending order. */
static inline int mp_compare_int64(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

#endif
