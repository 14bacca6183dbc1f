/* Goes through the memories in a task's scope that may match its filters, a batch at a time. */
#ifndef MP_OWN_WALK_H
#define MP_OWN_WALK_H

#include "backends/own/filtering/candidates.h"
#include "backends/own/rows/row.h"

/* A memory's place in either order. */
typedef struct {
    mp_time time;
    mp_row_key key;
} mp_position;

/* Starts with the first two set, perhaps the next two, and the rest zero. */
typedef struct {
    mp_txn *txn;
    bool is_newest_first; /* Otherwise in order of writing. */
    bool has_begun;
    mp_position after;

    mp_buf places; /* The batch, of mp_position. */
    bool is_rated; /* In order of writing: a domain so far has had feedback. */

    size_t width;
    mp_buf domains; /* Of mp_dated_domain, if newest first over all of them. */
    mp_scope scope;
    mp_candidates candidates;
} mp_walk;

/* Moves on to the next `width` memories. Fewer are the last. */
bool mp_walk_on(mp_walk *walk, size_t width);

/* Before loading the batch's row `at`: expects it and the next few, once in a stride. Gives the end
 * of those that it expected. */
size_t mp_walk_expect_rows(const mp_walk *walk, size_t at);

void mp_walk_free(mp_walk *walk);

/* Whether the task lists only what a search could find. */
static inline bool mp_task_skips_hidden(const mp_task *task)
{
    return task->is_for_model || task->op == MP_OP_SEARCH;
}

#endif
