/* A backend is a table of the operations it supports. It knows nothing of tools or threads, and
 * sees only tasks that the policy has checked and pinned. */
#ifndef MP_BACKEND_H
#define MP_BACKEND_H

#include "backends/memory.h"
#include "backends/steps.gen.h"
#include "base/zone.h"
#include "encoder/hub/hub.h"
#include "net/exchange.h"
#include "store/link.h"
#include "store/migration.h"

_Static_assert(MP_OP_COUNT <= 64, "a set of operations has 64 bits");

#define MP_OP_BIT(op) (UINT64_C(1) << (op))
#define MP_BIT(index) (1U << (index))

/* What a backend can do beyond an operation's basics. Fields that need one say so. */
enum {
    MP_FEATURE_DIVERSITY = MP_BIT(0),
    MP_FEATURE_PERIOD = MP_BIT(1),        /* `since` and `until`. */
    MP_FEATURE_AUTHOR_FILTER = MP_BIT(2), /* `exclude_author`. */
    MP_FEATURE_COUNTING = MP_BIT(3),      /* A domain's true count, and so `max_memories`. */
    MP_FEATURE_PAST = MP_BIT(4),          /* Arguments that only past.dev has. */
    MP_FEATURE_HISTORY = MP_BIT(5),       /* `supersedes`, and listing what was superseded. */
    MP_FEATURE_IDEMPOTENCY = MP_BIT(6),   /* `idempotency_key`. */
    /* A model with no pin may have domains of its own: the store knows who made each, or the
     * service's key is one person's. */
    MP_FEATURE_OPEN_DOMAINS = MP_BIT(7),
    MP_FEATURE_OWN = MP_BIT(8), /* Arguments that only the own stores have. */
};

/* The most memories that feedback joins one to. */
enum { MP_MAX_PARTNERS = 32 };

/* How a step ends. No step waits: it says what it would wait for, and is run again. */
typedef enum {
    MP_STEP_DONE,
    MP_STEP_FAILED,
    MP_STEP_MORE,    /* A batch is done. Other calls may run, and the deadline starts anew. */
    MP_STEP_LOCKED,  /* The write lock is taken. The call queues for it. */
    MP_STEP_GROUPED, /* It is in a group commit, and is run again once that has ended. */
    MP_STEP_RETRY,   /* Something else is in the way for a moment. */
    MP_STEP_HTTP,    /* A request is ready to be sent. */
    MP_STEP_ENCODE,  /* Texts are ready for the encoder. */
    MP_STEP_SLEEP,   /* For the task's `wait_ms`. */

    /* Never from a backend. */
    MP_STEP_STOPPED, /* Told to stop, it undid its work, and may be run again. */
    MP_STEP_NEXT,    /* Inside a call: its next task is ready to run. */
    MP_STEP_CLOSE,   /* The call is `close`, which its driver carries out. */
} mp_step;

typedef struct mp_backend mp_backend;
typedef struct mp_embedder mp_embedder;
typedef struct mp_embedder_notes mp_embedder_notes;
typedef struct mp_extractor mp_extractor;
typedef struct mp_service mp_service;
typedef struct mp_service_error mp_service_error;
typedef struct mp_task mp_task;
typedef struct mp_txn mp_txn;

/* The part of a client's options that backends read. Fixed once the client exists. */
typedef struct {
    const mp_backend *backend;
    const char *location;  /* Clients with the same one share a pool of connections. */
    const json_t *options; /* Checked. For those that one backend alone reads. */
    size_t pool_size;      /* How many of their steps may run at once, or 0 for one. */
    const char *account;
    const mp_zone *zone;
    bool is_pinned;
    const json_t *also_read;     /* The further domains that a search covers, or NULL. */
    bool all_domains;            /* A model with no pin reaches the private domains too. */
    bool is_programs_own;        /* The store is the one in the program's data folder. */
    int64_t max_memories;        /* Per domain, or 0. */
    int64_t max_bytes;           /* The same. */
    mp_time retention;           /* How long turns last, or 0. */
    const char *vault_key;       /* Of an own store, or NULL. */
    const mp_embedder *embedder; /* The same. */
    bool adopts_model; /* With no `embedder`, it takes the local model that the store last used. */
    mp_hub hub;
    const mp_extractor *extractor; /* Of an own store. It is the host unless the option says. */
    bool redacts;
    int64_t profile_chars;

    /* Of a hosted service. */
    const char *base_url; /* With no slash at its end. */
    const char *api_key;
    json_t *headers; /* All that a request carries, the key's too. */
    mp_route route;
    int64_t timeout_ms;
} mp_target;

/* The `embedder` option. */
struct mp_embedder {
    mp_target target; /* With no `base_url` for a host's function. */
    const char *model;
    const char *api_version; /* Of Azure's URL, or NULL. */
    const char *query_prefix;
    const char *document_prefix;
    int64_t dimensions; /* To ask for, or 0. */
    int64_t recipe;     /* See mp_model. */
    uint64_t identity;  /* Embedders with the same one share their health. */

    /* Of a local model. */
    const char *local;      /* Its repository, or its folder, which starts with a slash. */
    const json_t *settings; /* What the store remembers of it. */
};

/* The `extractor` option. */
struct mp_extractor {
    mp_target target; /* With no `base_url` for a host's function. */
    const char *model;
    const char *api_version;  /* Of Azure's URL, or NULL. */
    const char *instructions; /* Or NULL. */
};

/* One operation, as a backend runs it. Its `args` are as core/spec describes them, except for
 * these:
 *
 *   MP_OP_WRITE    always a list of `items`, each with its domain
 *   MP_OP_CAPTURE  as a write of the turns that end its `conversation`: see chat/conversation.h
 *   MP_OP_GIVEN    loads a `thread`'s record, or stores the one `to_keep`: see chat/given.h. It
 *                  checks one that is `cached` in its place, if that is later.
 *   MP_OP_UPDATE   an `id` or a `ref`, and its `changes`, where a null is to be removed
 *   MP_OP_FORGET   `ids`, a `ref`, or else filters
 *   MP_OP_IMPORT   one batch with ids, to be counted as `stored`, `updated` and `duplicates`.
 *                  Where an item's `ref` is taken, `if_taken` may say "keep" or "replace". One
 *                  that `gave_way_to` another ref is not stored, and is superseded if it is there.
 */
struct mp_task {
    const mp_target *target;
    mp_op op;
    json_t *args;           /* Checked, and canonical. */
    const char *domain;     /* Nothing outside it may be touched. NULL for the whole account. */
    mp_time now;            /* Fixed before the first try: the time of a memory that gives none. */
    bool is_for_model;      /* A tool will word the result, and has a use for `diagnostics`. */
    bool is_for_user;       /* Code has said whose words these are: by the pin, or to `capture`. */
    bool is_patient;        /* Its caller set no deadline, and so waits for a model's download. */
    bool is_dry_run;        /* It stores nothing. The argument for this is called `rehearse`. */
    const json_t *dialogue; /* Borrowed. A search that has one is for its block: chat/dialogue.h. */
    mp_error *err;

    /* Good for the length of one step. */
    mp_link *link;
    mp_embedder_notes *embedder_notes;
    int64_t time_left_ms;

    /* The backend's own, between steps. All start as zero. */
    int phase;
    json_t *state;
    mp_step (*resume)(mp_task *task);       /* The next step, in place of the operation's first. */
    mp_step (*after_detour)(mp_task *task); /* For steps that several operations share. */
    struct mp_http_state *http;
    struct mp_embedding *embedding;
    struct mp_extraction *extraction;
    struct mp_encoding *encoding; /* These two are its `embedding`'s, while it waits for one. */
    struct mp_fetch *download;
    int64_t wait_ms;
    struct {
        json_t *result; /* NULL unless the answer to a commit was lost. */
        mp_receipt receipt;
        json_t *(*body)(mp_txn *txn);
    } doubt;
    json_t *grouped; /* The result of its write, if its group is committed. */
    mp_lock_history lock_history;
    mp_scrub_tries scrub_tries;

    json_t *result;
    json_t *settled; /* The result even if the rest fails, which is then optional work. */
    json_t *progress;
    json_t *diagnostics;   /* What else a model should be told, such as why nothing was found. */
    json_t *warning;       /* For the developer, about something that the result goes without. */
    bool wants_catch_up;   /* A local model, or its vectors, are still to come. */
    bool has_overwritten;  /* Set by a write whose old text must leave the files. */
    size_t failed_item;    /* Which of `items` a failure is about, from 1. */
    bool matched_little;   /* Set by a search that knows it may have missed what was meant. */
    bool left_out_private; /* Set by a model's read, if the account has domains beyond its reach. */
};

/* What sets one hosted service apart from another, short of its operations. */
struct mp_service {
    const char *title; /* As people write it. */
    const char *base_url;
    const char *url_option; /* How advice names it, if not as `base_url`. */
    const char *url_variable;
    const char *key_variable;
    const char *key_header;
    const char *key_prefix;
    bool keeps_colons;                       /* Its own clients leave them unencoded in a path. */
    bool (*is_placeholder)(const char *key); /* May be NULL. */
    bool lists_briefly; /* Only `get` gives a memory's metadata, and the fields that ride in it. */
    /* What a copy from it and to it loses, for people. Each list ends with NULL. */
    const char *const *lost_when_read;
    const char *const *lost_when_written;
    /* `body` is NULL when it is empty or not JSON. */
    void (*read_error)(int status, const json_t *body, mp_service_error *reported);
};

struct mp_backend {
    const char *name;
    const mp_driver *driver;   /* Of an own store. */
    const mp_service *service; /* Of a hosted one. */
    bool is_database_server;   /* An own store that has a `url`, and no `path`. */
    mp_step (*steps[MP_OP_COUNT])(mp_task *task);
    mp_migration_indexer *index_for_migration; /* Of an own store. */
    /* MP_OP_BIT() of each step on a domain that it can keep inside any pin, and inside a room. */
    uint64_t confines;
    uint64_t confines_to_rooms;
    unsigned features;
};

extern const mp_backend mp_local_backend;
extern const mp_backend mp_postgres_backend;
extern const mp_backend mp_mnemoverse_backend;
extern const mp_backend mp_past_backend;
extern const mp_backend mp_supermemory_backend;

/* Not among `mp_backends`. Each describes a model's endpoint as a service: how its errors read, and
 * which header takes its key. */
extern const mp_backend mp_embedder_backend;
extern const mp_backend mp_azure_embedder_backend;
extern const mp_backend mp_extractor_backend;
extern const mp_backend mp_azure_extractor_backend;

/* Fills in `embedder` from checked settings that have `local`, which it borrows. False unless that
 * names a repository, or a folder from the root. */
bool mp_embedder_make_local(mp_embedder *embedder, const json_t *settings);

void mp_embedding_free(struct mp_embedding *embedding);
void mp_extraction_free(struct mp_extraction *x);

/* Sets its `recipe` and `identity`. Each of the two texts may be NULL. */
void mp_embedder_identify(mp_embedder *embedder, const char *place, const char *key);

/* The default first, and NULL at the end. */
extern const mp_backend *const mp_backends[];

#define MP_DEFAULT_ACCOUNT "default"
#define MP_DEFAULT_DOMAIN "general"
#define MP_ROOM_PREFIX "xroom:"
#define MP_CAPTURED_PREFIX "turn-" /* Of a captured turn's `ref`. */

mp_step mp_task_step(mp_task *task);

/* Ends the task with `result`, which it takes over. NULL means that memory ran out. */
mp_step mp_task_finish(mp_task *task, json_t *result);

/* Sets `progress`, which is lost if memory has run out. */
void mp_task_report(mp_task *task, const char *phase, int64_t done, int64_t total);

/* Makes the settled result the result, if there is one. */
bool mp_task_settle(mp_task *task);

void mp_task_clear(mp_task *task);

/* For the driver of a call, after MP_STEP_HTTP: what to send, and where its outcome goes. */
const mp_request *mp_task_request(const mp_task *task);
mp_response *mp_task_response(const mp_task *task);

/* The last answer as a service gave it, or NULL. */
json_t *mp_task_answer(const mp_task *task);

/* Whether a change has been sent and has had no answer. */
bool mp_task_awaits_change(const mp_task *task);

/* Fails if the store is a file that is not there yet, which opening it would create. */
bool mp_target_require(const mp_target *target, mp_error *err);

/* A new reference to `text`, with its secrets taken out unless the option `redact` is off. */
json_t *mp_target_redact(const mp_target *target, json_t *text);

/* A member of the task's `state`, or NULL. */
static inline json_t *mp_task_state(const mp_task *task, const char *key)
{
    return json_object_get(task->state, key);
}

/* Whether it stores text that its caller gives, as a copy does not. */
bool mp_task_adds_text(const mp_task *task);

/* The option `also_read` for a search, a replayed block or a profile, and otherwise NULL. */
const json_t *mp_task_also_reads(const mp_task *task);

/* `domain` may be NULL. */
bool mp_domain_is_room(const char *domain);

/* Whether a read leaves out some of its domain, by time or by author. */
bool mp_args_are_filtered(const json_t *args);

/* The one answer for an id that is unknown, malformed or another domain's. Returns false. */
bool mp_fail_as_unknown_id(mp_error *err);

/* The same for a part of a copy that `copy_out` cannot have given. */
bool mp_fail_as_altered_part(mp_error *err);

/* Shares `hit`, the best not yet added, in the place that the task's `order_by` gives it. */
bool mp_hits_add(const mp_task *task, json_t *hits, json_t *hit);
json_t *mp_hits_result(json_t *hits, bool more);

#endif
