/* Search by meaning in the own stores. An operation asks the embedder between its transactions,
 * never inside one. */
#ifndef MP_OWN_EMBED_H
#define MP_OWN_EMBED_H

#include "backends/own/embedding/health.h"
#include "backends/own/rows/row.h"
#include "encoder/runner/encoder.h"
#include "search/ranking/rank.h"

typedef mp_step mp_embed_then(mp_task *task, bool succeeded);

/* Which memories a fill gives vectors to. */
typedef enum {
    MP_FILL_WRITTEN, /* Those in the task's result. */
    MP_FILL_BACKLOG, /* One batch from the task's scope. */
    MP_FILL_ALL,     /* All of the scope, with progress. */
    MP_FILL_NONE, /* It only verifies the scope's spaces, as every fill does those that it meets. */
} mp_fill;

/* Memories that are embedded again, to learn whether this model made a space that has no probe. */
typedef struct {
    mp_space space;
    size_t count;
} mp_sample;

/* A memory or a passage in a batch. */
typedef struct {
    mp_row_key key;
    mp_id digest;     /* Of what was read, which may be updated while the embedder works. */
    int64_t passage;  /* Its number, or MP_WHOLE_MEMORY. */
    bool has_next;    /* A passage follows it. */
    size_t sentences; /* How many of the texts after its own are those of its sentences. */
} mp_batch_member;

enum { MP_WHOLE_MEMORY = -1 };

/* What a task keeps between steps while it works with an embedder. */
typedef struct mp_embedding {
    const mp_embedder *embedder; /* The client's, `stored`, or NULL. */

    /* A local model. */
    mp_embedder stored;
    json_t *stored_settings;
    mp_buf folder;
    struct mp_download *download;
    mp_embed_then *after_download;
    mp_encoding encoding;
    bool is_loading; /* The task has gone on without it, or without its vectors. */

    /* The request in flight, and its answer. */
    mp_embed_then *after_request;
    json_t *texts; /* The probe's is the last. */
    size_t asked;  /* In each request: all, or one. */
    size_t answered;
    int64_t asked_at;
    int64_t limit_ms;
    mp_buf vectors; /* One after another. */
    mp_buf probe;   /* From the task's first answer, or empty. */

    mp_fill fill;
    mp_embed_then *after_fill;
    int64_t until;
    mp_scope scope;
    size_t position; /* In the result's items, or in the scope. */
    mp_buf batch;
    size_t width; /* The most texts in a request. */
    int failures; /* Failures of the batch's one text. */
    int64_t embedded;
    int64_t refused;
    int64_t missing;

    mp_buf samples;         /* Of mp_sample. A batch holds either these or memories. */
    mp_buf sampled_vectors; /* As they are stored. */
    mp_buf verdicts;        /* Of mp_verdict: those that the store has not taken. */

    mp_buf query; /* Its vector, or empty. */
    int64_t rebuilt;
    int64_t reviewed; /* The last seq of the domain at hand. */
} mp_embedding;

/* Whether the task is upkeep, which takes as long as it needs, in steps. */
static inline bool mp_embed_is_thorough(const mp_task *task)
{
    return task->op == MP_OP_REINDEX || task->op == MP_OP_CATCH_UP;
}

/* choice.c */

/* Gives the task its `embedding`. */
bool mp_embed_begin(mp_task *task);

/* Sets `embedder`, which may take a transaction. With none, the task may have no `embedding`. */
mp_step mp_embed_choose(mp_task *task);

static inline const mp_embedder *mp_embedder_of(const mp_task *task)
{
    return task->embedding ? task->embedding->embedder : NULL;
}

/* Notes in the store which local model it last used, if any. */
bool mp_embed_remember(mp_txn *txn);

/* local.c */

/* Whether the local model is on this machine. Sets `folder`. */
bool mp_embed_find_model(const mp_task *task);

/* Downloads a local model that is missing, for as long as the task can wait. */
mp_step mp_embed_prepare(mp_task *task, mp_embed_then *then);

/* Gives `texts` to the encoder. In `then`, mp_embed_take_encoded() sets `vectors` or the error. */
mp_step mp_embed_encode(mp_task *task, mp_step (*then)(mp_task *task));
bool mp_embed_take_encoded(mp_task *task);

/* Tells the caller why the task has gone on without a local model, which is in its error. */
void mp_embed_warn(mp_task *task);

/* request.c */

/* Good for the length of one step. */
mp_embedder_health *mp_embed_health(const mp_task *task);

mp_model mp_embed_model(const mp_task *task);

/* False while the embedder rests after a slow failure. */
bool mp_embed_is_worth_asking(const mp_task *task);

/* When to ask again an embedder that has just failed: the slower the failure, the later. 0 if there
 * is no need to wait. */
int64_t mp_embed_rest_until(const mp_task *task);

/* The start of a text, as much as models read, after the parts that may be NULL. */
json_t *mp_embed_text(const char *prefix, const char *speaker, const char *text, bool is_short);

/* Takes over `texts`. `then` finds checked `vectors`, or else the task's error. */
mp_step mp_embed_ask(mp_task *task, json_t *texts, int64_t limit_ms, mp_embed_then *then);

/* Asks for the probe alone, to learn whether the embedder works at all, and which model it is. */
mp_step mp_embed_probe(mp_task *task, int64_t limit_ms, mp_embed_then *then);

/* verify.c */

/* Adds the space to `samples`, and its first and last memory that have vectors to `texts`. */
bool mp_embed_sample(mp_txn *txn, const mp_space *space, json_t *texts);

/* Adds to `verdicts`, by the answer in `vectors`. Texts that the model refuses are not its own. */
bool mp_embed_judge_samples(mp_task *task, bool were_refused);

/* A transaction that stores `verdicts`. */
json_t *mp_embed_save_verdicts(mp_txn *txn);

/* fill.c */

mp_step mp_embed_fill(mp_task *task, mp_fill fill, int64_t limit_ms, mp_embed_then *then);

/* The text that stands for a memory in the batch being gathered. */
json_t *mp_embed_memory_text(const mp_task *task, const json_t *memory);

/* How many of a domain's memories its `space` lacks: all, unless this model is known to have made
 * it. None once the domain is erased. */
bool mp_embed_count_missing(mp_txn *txn, int64_t domain_id, mp_space *space, int64_t *missing);

/* What a transaction's body returns so as to leave the task's result as it is. */
json_t *mp_embed_keep_result(const mp_txn *txn);

/* passages.c */

mp_id mp_embed_digest(const json_t *memory);
bool mp_memory_is_long(const json_t *memory);

/* Adds to the batch, while it has room, the passages that the memories from `first` to `last` lack.
 */
bool mp_embed_gather_passages(mp_txn *txn, const mp_space *space, int64_t first, int64_t last,
                              json_t *texts);

/* `vector` is NULL if the model refuses the text. Those of its sentences follow it. */
bool mp_embed_store(mp_txn *txn, const mp_model *model, const mp_batch_member *member,
                    const int8_t *vector);

/* Queues the passages of long memories that have a vector and none for them, as an earlier format
 * or a copy leaves them. */
bool mp_embed_enqueue_passages(mp_txn *txn, const mp_space *space);

/* sentences.c */

/* Adds the texts of a short memory's sentences, if they are to have vectors, and counts them. */
bool mp_embed_add_sentences(const mp_task *task, const json_t *memory, json_t *texts,
                            size_t *count);

/* Drops the vectors of some memories after `*seq` that have none for their sentences, as after a
 * copy, so that they are embedded again. Moves `*seq` on, and to INT64_MAX at the end. */
bool mp_embed_review_sentences(mp_txn *txn, mp_space *space, int64_t *seq);

/* query.c */

/* A transaction that leaves the text to embed for a search as the task's `state`. */
json_t *mp_embed_phrase_query(mp_txn *txn);

/* report.c */

/* Gives a query the vector that its task has, if any. */
void mp_embed_describe_query(const mp_task *task, mp_query *query);

/* Says in a search's result, which it takes over and gives back, how the search went. */
json_t *mp_embed_describe_search(mp_txn *txn, const mp_ranking *ranking, size_t domains,
                                 json_t *result);

/* Adds the problems that `check` finds with vectors. */
bool mp_embed_audit(mp_txn *txn, json_t *problems);

#endif
