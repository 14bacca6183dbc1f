/* Pending postings: those of a domain's last few writes, which wait in its row of `collection`.
 * A write then changes that one row, and not one of `posting` for each of its terms.
 *
 * They are sorted by term and then by seq. Each is a byte for its term's size, the term, a byte for
 * the size of the rest, and a block of that one posting with the key 0. None is a place, and each
 * is later than all of its term's seqs in `posting`. */
#ifndef MP_PENDING_H
#define MP_PENDING_H

#include "search/index/posting_table.h"

/* So that the row fits one SQLite page. That is some twenty turns. */
enum { MP_PENDING_SIZE = 3900 };

/* At one posting, or past the last. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
} mp_pending;

/* Whether the column `pending` can be read by the functions below. */
bool mp_pending_is_sound(mp_value column);

static inline mp_pending mp_pending_of(const mp_buf *all)
{
    const uint8_t *first = (const uint8_t *)mp_buf_text(all);
    return (mp_pending){first, first + all->size};
}

static inline mp_value mp_pending_term(mp_pending pending)
{
    return mp_blob(pending.at + 1, *pending.at);
}

/* Whether there is one left, and it is of this term. */
bool mp_pending_is_at(mp_pending pending, mp_value term);

/* Moves on to the first whose term is not before this one. */
void mp_pending_seek(mp_pending *pending, mp_value term);

/* Moves on to the next term's first. */
void mp_pending_skip_term(mp_pending *pending);

/* Appends it to an array of mp_posting, and moves on. */
bool mp_pending_take(mp_pending *pending, mp_buf *postings, mp_error *err);

/* Moves from `rest` to `merged` all up to and including this term's, and then adds `postings`. */
void mp_pending_merge(mp_buf *merged, mp_pending *rest, mp_value term, const mp_posting *postings,
                      size_t count);

/* Moves them all into the table `posting`. */
bool mp_pending_drain(mp_buf *all, mp_posting_table *table, mp_error *err);

#endif
