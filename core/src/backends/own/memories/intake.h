/* The one way into a domain for new memories, whether they are written, imported or copied. It
 * knows what counts as a repeat, holds the quota, and keeps the index and the links in step. */
#ifndef MP_OWN_INTAKE_H
#define MP_OWN_INTAKE_H

#include "backends/own/rows/row.h"

typedef struct {
    mp_txn *txn;
    mp_domain domain;
    mp_indexer *indexer; /* NULL in a dry run. */
    int64_t first_seq;   /* Of what it adds. */
} mp_intake;

/* Starts with the first three set, and the rest zero. */
typedef struct {
    const json_t *memory;
    const char *writer; /* The domain's, unless a room's owner speaks for another member. */
    mp_id id;

    mp_id fingerprint; /* Of a fact, once its repeat has been looked for. */
    mp_row_key key;    /* Of its row, once it is added. */
} mp_incoming;

/* The stored memory with the same `ref` and writer, or the live fact with the same text. */
typedef struct {
    mp_row_key key; /* Zero if there is none. */
    mp_id id;
    bool has_other_content; /* Only under a `ref`. */
} mp_repeat;

/* Creates and locks the domain, and sweeps a little of it, unless it is a dry run. Close it even
 * after a failure. */
bool mp_intake_open(mp_intake *intake, mp_txn *txn, const char *domain, bool is_dry_run);

/* Writes the index and the domain's counts if `ok`, and returns whether all went well. */
bool mp_intake_close(mp_intake *intake, bool ok);

/* Erases any expired row that has this memory's id, `ref` or text, and would pass for its repeat.
 * It comes before anything is expected. */
bool mp_intake_make_way(mp_intake *intake, const json_t *memory, const char *writer);

bool mp_intake_find_repeat(const mp_intake *intake, mp_incoming *incoming, mp_repeat *repeat);
void mp_intake_expect_repeat(const mp_intake *intake, const json_t *memory, const char *writer);

/* For a fact whose text is stored: dates it `when`, if that is later, and lets it last as long
 * and stand as high as `memory` would. */
bool mp_intake_say_again(const mp_intake *intake, mp_row_key key, const json_t *memory,
                         mp_time when);

/* Whether `max_memories` and `max_bytes` allow the domain this one more. `check` sets an error.
 */
bool mp_intake_has_room(const mp_intake *intake, const json_t *memory);
bool mp_intake_check_room(const mp_intake *intake, const json_t *memory);

/* Adds a memory whose repeat was not found, as the domain's `next_seq`. A dry run only counts it.
 */
bool mp_intake_add(mp_intake *intake, mp_incoming *incoming);

/* A shortcut for one with a `ref`, which an insert looks for anyway. It leaves `key` zero if the
 * `ref` is taken, the domain is full, or the engine cannot tell at once. Not for a dry run. */
bool mp_intake_try_add(mp_intake *intake, mp_incoming *incoming);

#endif
