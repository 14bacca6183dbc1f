/* What ranking needs to know of each memory, packed by `seq` into the rows of the table `trait`. */
#ifndef MP_TRAITS_H
#define MP_TRAITS_H

#include "base/bytes.h"
#include "base/time.h"
#include "store/db.h"

enum {
    MP_IS_PRESENT = 1, /* A forgotten memory's record is all zeros. */
    MP_IS_TURN = 2,
    MP_IS_BY_USER = 4,
    MP_HOLDS_QUESTION = 8,
    MP_ENDS_IN_QUESTION = 16,
    MP_TELLS_TIME = 32,
    MP_IS_DATE = 64, /* Its timestamp is a wall time. */
};

typedef struct {
    mp_time timestamp;
    uint32_t terms;   /* How many postings it has. Kept to 24 bits. */
    uint32_t thread;  /* A hash, or 0 for a turn that has none. */
    uint16_t length;  /* In words, without stop words. */
    uint16_t speaker; /* A hash, only to tell whether two turns have the same one. */
    uint8_t flags;
} mp_traits;

/* Records have one size, so none is decoded to reach another. A block fills one SQLite page. */
enum { MP_TRAITS_SIZE = 20, MP_TRAITS_PER_BLOCK = 200 };

static inline mp_traits mp_traits_unpack(const uint8_t *record)
{
    uint64_t rest = mp_little_endian(record + 8);
    /* Halved in range, so that subtracting two cannot overflow whatever the file holds. */
    mp_time timestamp = (mp_time)(mp_little_endian(record) & (UINT64_MAX >> 2)) + MP_TIME_MIN;
    uint32_t thread = (uint32_t)(mp_little_endian(record + 12) >> 32);
    return (mp_traits){
        timestamp,    (uint32_t)(rest >> 40), thread, (uint16_t)(rest >> 8), (uint16_t)(rest >> 24),
        (uint8_t)rest};
}

void mp_traits_pack(const mp_traits *traits, uint8_t *record);

/* Whether the columns `block` and `data` can be a row of the table. */
bool mp_traits_row_is_sound(const mp_value row[2]);

/* Selects `block`, `data`, `earliest` and `latest`, in order. */
extern const char mp_traits_between[];
#define MP_TRAITS_BETWEEN(domain_id, first, last)                                                  \
    MP_SQL(mp_traits_between, mp_int(domain_id), mp_int(first), mp_int(last))

/* One block, open for changes. */
typedef struct {
    int64_t number;
    uint8_t records[MP_TRAITS_PER_BLOCK][MP_TRAITS_SIZE];
} mp_traits_block;

void mp_traits_expect(mp_db *db, int64_t domain_id, int64_t number);
bool mp_traits_load(mp_db *db, int64_t domain_id, int64_t number, mp_traits_block *block,
                    mp_error *err);
bool mp_traits_save(mp_db *db, int64_t domain_id, const mp_traits_block *block, mp_error *err);

/* The totals over a domain's traits, kept in the table `collection`. */
typedef struct {
    int64_t memories;
    int64_t length;
    mp_state state; /* The domain's, as is the next. Loaded, and not saved. */
    int64_t next_seq;
    int64_t further_passages; /* Those of long memories, after the first of each. */
} mp_totals;

void mp_totals_expect(mp_db *db, int64_t domain_id);

/* The row also has the domain's pending postings: see pending.h. Loading appends them. */
bool mp_totals_load(mp_db *db, int64_t domain_id, mp_totals *totals, mp_buf *pending,
                    mp_error *err);
bool mp_totals_save(mp_db *db, int64_t domain_id, mp_totals totals, const mp_buf *pending,
                    mp_error *err);

#endif
