#ifndef MP_BYTES_H
#define MP_BYTES_H

#include <stdint.h>

/* Spelled out so that compilers make it one load. */
static inline uint64_t mp_little_endian(const uint8_t *at)
{
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
           (uint64_t)at[7] << 56;
}

#endif
