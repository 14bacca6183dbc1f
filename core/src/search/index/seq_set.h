/* Some of one domain's memories, as a bit for each seq. */
#ifndef MP_SEQ_SET_H
#define MP_SEQ_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t *words;
    size_t size; /* In words. No seq beyond them is in the set. */
} mp_seq_set;

static inline bool mp_seq_set_has(const mp_seq_set *set, int64_t seq)
{
    uint64_t at = (uint64_t)seq;
    return at / 64 < set->size && (set->words[at / 64] >> at % 64 & 1);
}

/* Ignores one for which it has no room, which only damage can give. */
static inline void mp_seq_set_add(mp_seq_set *set, int64_t seq)
{
    uint64_t at = (uint64_t)seq;
    if (at / 64 < set->size)
        set->words[at / 64] |= UINT64_C(1) << at % 64;
}

/* The least from `first` to `last`, or -1. Neither is negative. */
static inline int64_t mp_seq_set_first(const mp_seq_set *set, int64_t first, int64_t last)
{
    for (uint64_t at = (uint64_t)first; at <= (uint64_t)last && at / 64 < set->size;
         at = (at | 63) + 1) {
        uint64_t rest = set->words[at / 64] >> at % 64;
        if (rest) {
            at += (uint64_t)__builtin_ctzll(rest);
            return at <= (uint64_t)last ? (int64_t)at : -1;
        }
    }
    return -1;
}

static inline size_t mp_seq_set_count(const mp_seq_set *set)
{
    size_t count = 0;
    for (size_t i = 0; i < set->size; i++)
        count += (size_t)__builtin_popcountll(set->words[i]);
    return count;
}

#endif
