/* A long memory's content is indexed sentence by sentence. Such a posting has a place where others
 * have a seq. Places come after every seq, in order of memory and then of reading, and in blocks of
 * their own. From the highest bits down, one holds the seq and then a spot: the passage, the
 * sentence, and that sentence's length. */
#ifndef MP_PLACES_H
#define MP_PLACES_H

#include <stdint.h>

#include "search/text/passages.h"

enum {
    MP_LENGTH_BITS = 4,
    MP_SENTENCE_BITS = 5,
    MP_PASSAGE_BITS = 14,
    MP_SPOT_BITS = MP_PASSAGE_BITS + MP_SENTENCE_BITS + MP_LENGTH_BITS,
    MP_HEADING_SENTENCE = 0, /* A passage's headings count as that one. Its own start from 1. */
};
_Static_assert(MP_PASSAGES_MAX <= 1 << MP_PASSAGE_BITS, "each passage has a number");
_Static_assert(MP_PASSAGE_SENTENCES < 1 << MP_SENTENCE_BITS, "and so has each sentence");

#define MP_FIRST_PLACE (INT64_C(1) << 61)
#define MP_LAST_PLACE (MP_FIRST_PLACE + (MP_FIRST_PLACE - 1))
#define MP_PLACED_SEQ_MAX ((MP_FIRST_PLACE - 1) >> MP_SPOT_BITS)

/* Lengths are kept in steps, which widen as they matter less. */
static inline unsigned mp_length_at_step(unsigned step)
{
    static const uint8_t lengths[1 << MP_LENGTH_BITS] = {1,  2,  3,  4,  5,  6,  8,  10,
                                                         13, 16, 20, 26, 34, 48, 72, 110};
    return lengths[step % sizeof lengths];
}

static inline uint32_t mp_spot(size_t passage, size_t sentence, size_t length)
{
    unsigned step = 0;
    while (step + 1 < 1 << MP_LENGTH_BITS && mp_length_at_step(step) < length)
        step++;
    return (uint32_t)((passage << MP_SENTENCE_BITS | sentence) << MP_LENGTH_BITS | step);
}

static inline int64_t mp_place(int64_t seq, uint32_t spot)
{
    return MP_FIRST_PLACE + (seq << MP_SPOT_BITS) + spot;
}

static inline bool mp_is_place(int64_t key)
{
    return key >= MP_FIRST_PLACE;
}

/* The seq of a place, or of a seq itself. */
static inline int64_t mp_place_seq(int64_t key)
{
    return mp_is_place(key) ? (key - MP_FIRST_PLACE) >> MP_SPOT_BITS : key;
}

/* The same for all places in one passage of one memory, and rises with them. */
static inline int64_t mp_place_group(int64_t place)
{
    return place >> (MP_SENTENCE_BITS + MP_LENGTH_BITS);
}

static inline size_t mp_place_passage(int64_t place)
{
    return (size_t)(mp_place_group(place) % (1 << MP_PASSAGE_BITS));
}

static inline unsigned mp_place_sentence(int64_t place)
{
    return (unsigned)((place >> MP_LENGTH_BITS) % (1 << MP_SENTENCE_BITS));
}

static inline unsigned mp_place_length(int64_t place)
{
    return mp_length_at_step((unsigned)(place % (1 << MP_LENGTH_BITS)));
}

#endif
