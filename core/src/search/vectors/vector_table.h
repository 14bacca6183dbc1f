/* Memories' vectors, packed by `seq` into the rows of the table `vector`. A domain has a space for
 * each model that has been used on it, so that no model's vectors replace another's.
 * Everything here runs inside the caller's transaction. */
#ifndef MP_VECTOR_TABLE_H
#define MP_VECTOR_TABLE_H

#include "search/vectors/vector.h"
#include "store/db.h"

/* Whether a model made a space that has no probe. */
typedef struct {
    int64_t domain_id;
    int64_t space_id;
    bool is_same;
} mp_verdict;

/* Vectors can be compared only if all of this is the same. */
typedef struct {
    const char *name;
    int64_t recipe;    /* A hash of the settings that change a memory's vector. */
    size_t dimensions; /* 0 if not yet known, which finds the newest space of any size. */
    const int8_t
        *probe; /* Its vector for a fixed text. NULL if not yet known, which any matches. */
    const mp_verdict *verdicts;
    size_t verdict_count;
} mp_model;

/* Which model made a space, of those that have had its name. The column `probe` holds that model's
 * probe. Or it is unknown: NULL, or one more byte after the probe of a model that it was not. */
typedef enum { MP_SAME_MODEL, MP_OTHER_MODEL, MP_UNVERIFIED } mp_maker;

typedef struct {
    int64_t domain_id;
    int64_t id; /* 0 if the domain has no such space. */
    size_t dimensions;
    int64_t covered;   /* Memories that have a vector, or whose text the model has refused. */
    int64_t first_gap; /* Every memory before this seq is covered. */
    mp_state state;    /* Its domain's. */
    mp_maker maker;
} mp_space;

/* A record is a mark of four bytes, little-endian, and then the vector. The mark is the vector's
 * squared length, or one of the two below. A block ends with its last record that is in use. */
enum {
    MP_VECTORS_PER_BLOCK = 32,
    MP_MARK_SIZE = 4,
    MP_MARK_ABSENT = 0,
    MP_MARK_REFUSED = INT32_MAX
};

static inline uint32_t mp_vector_mark(const void *record)
{
    const uint8_t *at = record;
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

/* Of the columns `block` and `data`. A damaged row holds none, and so is filled in again. */
size_t mp_vector_count(const mp_space *space, const mp_value row[2]);

void mp_space_expect(mp_db *db, int64_t domain_id, const mp_model *model);

/* The space under the model's name, whatever its maker. */
bool mp_space_look_up(mp_db *db, int64_t domain_id, const mp_model *model, mp_space *space,
                      mp_error *err);

/* The same, but none unless this model made it. */
bool mp_space_find(mp_db *db, int64_t domain_id, const mp_model *model, mp_space *space,
                   mp_error *err);

/* The first and the last memory that have a vector: two, one or none. */
bool mp_space_find_ends(mp_db *db, const mp_space *space, int64_t seqs[2], size_t *count,
                        mp_error *err);

bool mp_spaces_save_verdicts(mp_db *db, const mp_model *model, mp_error *err);

bool mp_space_covers(mp_db *db, const mp_space *space, int64_t seq, bool *covers, mp_error *err);

/* Fills `vectors` with one for each of `seqs`, leaving alone the place of any that has none. */
bool mp_space_read(mp_db *db, const mp_space *space, const int64_t *seqs, size_t count,
                   int8_t *vectors, mp_error *err);

/* Appends up to `most` seqs, as int64_t, of the earliest memories that are not covered. */
bool mp_space_find_gaps(mp_db *db, const mp_space *space, size_t most, mp_buf *seqs, mp_error *err);

/* Counts afresh, and uncovers the refused and the damaged so that they are tried again. */
bool mp_space_review(mp_db *db, mp_space *space, mp_error *err);

/* Keeps a vector of `model->dimensions` bytes, or with NULL, that the model refuses this memory.
 * Keeps nothing in a space that another model may have made. */
bool mp_vectors_put(mp_db *db, int64_t domain_id, const mp_model *model, int64_t seq,
                    const int8_t *vector, mp_error *err);

/* Removes a memory's vectors from one space, or from every one. */
bool mp_space_uncover(mp_db *db, mp_space *space, int64_t seq, mp_error *err);
bool mp_vectors_remove(mp_db *db, int64_t domain_id, int64_t seq, mp_error *err);

/* Deletes a few milliseconds' worth of it, and at last the space itself. */
bool mp_space_purge(mp_db *db, const mp_space *space, mp_error *err);

/* The same for every space but `kept`. Sets `*done` at the end. */
bool mp_vectors_purge(mp_db *db, int64_t domain_id, int64_t kept, bool *done, mp_error *err);

#endif
