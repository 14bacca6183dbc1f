/* A term's postings, as blocks: the rows of the table `posting`. */
#ifndef MP_POSTINGS_H
#define MP_POSTINGS_H

#include "base/buf.h"
#include "search/index/places.h"
#include "store/db.h"

/* Small enough that a row, with the longest term, needs no overflow page in SQLite. It is part of
 * the format: a longer row reads as damage. */
enum { MP_POSTING_BLOCK_SIZE = 880 };
_Static_assert(MP_POSTING_BLOCK_SIZE >= 880, "stores of format 1 have rows of 880 bytes");

#define MP_SEQ_MAX (INT64_C(1) << 56)

/* One memory that holds a term, or one place in a long memory. */
typedef struct {
    int64_t seq;
    uint32_t count;
    bool in_speaker; /* The term is part of the speaker's name. */

    /* Not stored. A search sets them for a long memory: see search/ranking/best_passage.h. */
    bool is_elsewhere;     /* The term is in none of its best passage. */
    uint16_t from_passage; /* What its content adds to the frequency, in MP_FREQUENCY_STEPS. */
} mp_posting;

enum { MP_FREQUENCY_STEPS = 1024 };

typedef struct {
    /* No posting in the block is before it, and none in an earlier block reaches it. */
    int64_t key;
    int64_t last; /* The last posting's seq; `key` while there is none. */
    size_t size;
    uint8_t data[MP_POSTING_BLOCK_SIZE];
} mp_posting_block;

void mp_posting_block_start(mp_posting_block *block, int64_t key);

/* Appends as many of the postings as fit, and returns how many that was. */
size_t mp_posting_block_fill(mp_posting_block *block, const mp_posting *postings, size_t count);

/* Appends a row's postings to an array of mp_posting. `row` is the columns `block` and `data`. */
bool mp_postings_decode(const mp_value row[2], mp_buf *postings, mp_error *err);

/* The first of the postings at or after `seq`, or `count`. */
size_t mp_postings_seek(const mp_posting *postings, size_t count, int64_t seq);

#define mp_index_damaged(err)                                                                      \
    mp_fail(err, MP_STORE_CORRUPT, "the search index is damaged; restore the store from a backup")

#endif
