/* A backend is a table of the operations it supports. It knows nothing of tools or threads, and
 * sees only tasks that the policy has checked and pinned. */
#ifndef MP_BACKEND_H
#define MP_BACKEND_H

#include "base/json.h"
#include "store/link.h"

typedef enum {
    MP_OP_WRITE, /* Always a list of `items`, each with its domain. */
    MP_OP_SEARCH,
    MP_OP_RECENT,
    MP_OP_GET,
    MP_OP_FORGET,
    MP_OP_ERASE,
    MP_OP_STATS,
    MP_OP_EXPORT,
    MP_OP_IMPORT, /* One batch, as for a write but with ids. With `rehearse`, stores nothing. */
    MP_OP_CHECK,
    MP_OP_FEEDBACK,
    MP_OP_GRAPH,
    MP_OP_CREATE_ROOM,
    MP_OP_INVITE,
    MP_OP_JOIN_ROOM,
    MP_OP_LIST_ROOMS,
    MP_OP_LIST_SECRETS,
    MP_OP_COUNT,
} mp_op;

#define MP_BIT(index) (1U << (index))

/* What a backend can do beyond an operation's basics. Fields that need one say so. */
enum {
    MP_FEATURE_DIVERSITY = MP_BIT(0),
};

/* How a step ends. No step waits: it says what it would wait for, and is run again. */
typedef enum {
    MP_STEP_DONE,
    MP_STEP_FAILED,
    MP_STEP_MORE,   /* A batch is done. Other calls get a turn, and the deadline starts anew. */
    MP_STEP_LOCKED, /* The write lock is taken. The call joins the line for it. */
    MP_STEP_RETRY,  /* Something else is in the way for a moment. */

    /* Never from a backend. */
    MP_STEP_NEXT,  /* Inside a call: its next task is ready to run. */
    MP_STEP_CLOSE, /* The call is `close`, which its driver carries out. */
} mp_step;

typedef struct mp_backend mp_backend;

/* The part of a client's options that backends read. Fixed once the client exists. */
typedef struct {
    const mp_backend *backend;
    const char *location; /* Of an own store. */
    const char *account;
    int64_t max_memories; /* Per domain, or 0. */
} mp_target;

typedef struct {
    const mp_target *target;
    mp_op op;
    json_t *args;       /* Checked, and canonical. */
    const char *domain; /* Nothing outside it may be touched. NULL for the whole account. */
    mp_link *link;      /* Lent for the length of one step. */
    mp_error *err;

    int phase; /* The backend's own, 0 at first. */
    json_t *result;
    size_t failed_item;  /* Which of `items` a failure is about, from 1. */
    bool matched_little; /* Set by a search that knows it may have missed what was meant. */
} mp_task;

struct mp_backend {
    const char *name;
    const mp_driver *driver; /* Of an own store. */
    mp_step (*steps[MP_OP_COUNT])(mp_task *task);
    unsigned confines; /* MP_BIT() of each operation that it can keep inside any pin. */
    unsigned features;
};

extern const mp_backend mp_local_backend;

#define MP_DEFAULT_DOMAIN "general"
#define MP_ROOM_PREFIX "xroom:"

#endif
