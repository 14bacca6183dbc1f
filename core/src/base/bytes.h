#ifndef MP_BYTES_H
#define MP_BYTES_H

#include <stddef.h>
#include <stdint.h>

/* Spelled out so that compilers make it one load. */
static inline uint64_t mp_little_endian(const uint8_t *at)
{
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
           (uint64_t)at[7] << 56;
}

/* Of at most eight bytes. */
static inline int64_t mp_big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

#endif
