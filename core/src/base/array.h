/* An mp_buf as a growing array of one type. */
#ifndef MP_ARRAY_H
#define MP_ARRAY_H

#include "base/buf.h"

#define MP_ITEMS(type, buf) ((type *)(void *)(buf).data)
#define MP_LENGTH(type, buf) ((buf).size / sizeof(type))

/* Adds `count` items for the caller to fill, or gives NULL. */
#define MP_EXTEND(type, buf, count) ((type *)mp_buf_grow(&(buf), (count) * sizeof(type)))

#endif
