/* Quick, the same on every platform, and not cryptographic. Stores hold its values. */
#ifndef MP_HASH_H
#define MP_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t mp_hash(uint64_t seed, const void *bytes, size_t size)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = (seed + 1) * odd;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (hash >> 32) ^ ((const uint8_t *)bytes)[i]) * odd;
    return hash ^ (hash >> 32);
}

#endif
