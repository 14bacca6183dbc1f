/* A thread's trail: a mark for each message that capture has seen, which outlasts its text.
 *
 * The marks form a tree, since an edit or a regeneration starts a branch. One path through it is
 * live. A mark holds hashes under a secret of its domain's, so they go with the domain. */
#ifndef MP_OWN_TRAIL_H
#define MP_OWN_TRAIL_H

#include "backends/own/rows/row.h"

enum {
    MP_MARK_IS_USERS = 1,
    MP_MARK_IS_LIVE = 2,
    MP_MARK_HAD_HISTORY = 4, /* It came with earlier messages that the trail knew. */
    MP_MARK_WAS_STORED = 8,  /* Its memory may have been forgotten since. */
};

/* What a message is known by. */
typedef struct {
    bool is_users;
    int64_t text_hash;
    int64_t id_hash; /* 0 if it has no id. */
} mp_message_key;

typedef struct {
    int64_t number;
    int64_t parent_number;
    ptrdiff_t parent; /* Its place among the marks, or MP_NO_MARK. */
    unsigned flags;
    mp_message_key key;
    mp_id memory;
    mp_time said_at;
    bool is_changed;
} mp_mark;

enum { MP_NO_MARK = -1 };

typedef struct {
    mp_txn *txn;
    int64_t domain_id;
    mp_id secret;
    mp_id name;
    mp_time expires_at;
    mp_buf marks; /* Of mp_mark, each after its parent. */
} mp_trail;

/* Loads the latest marks under `name`, in a locked domain. Free the trail even after a failure. */
bool mp_trail_load(mp_trail *trail, mp_txn *txn, const mp_domain *domain, const char *name);

/* Deletes its marks, to start anew. */
bool mp_trail_clear(mp_trail *trail);

/* `id` may be NULL. */
mp_message_key mp_trail_key(const mp_trail *trail, bool is_users, const char *text, const char *id);

/* Gives the new mark's place, or MP_NO_MARK if memory has run out. */
ptrdiff_t mp_trail_add(mp_trail *trail, ptrdiff_t parent, mp_message_key key);

/* The last mark of the live path. */
ptrdiff_t mp_trail_head(const mp_trail *trail);

/* Writes the marks that have changed. */
bool mp_trail_save(const mp_trail *trail);
void mp_trail_free(mp_trail *trail);

static inline mp_mark *mp_mark_at(const mp_trail *trail, ptrdiff_t at)
{
    return (mp_mark *)(void *)trail->marks.data + at;
}

static inline ptrdiff_t mp_mark_count(const mp_trail *trail)
{
    return (ptrdiff_t)(trail->marks.size / sizeof(mp_mark));
}

#endif
