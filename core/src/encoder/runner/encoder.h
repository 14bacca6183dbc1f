/* Runs sentence encoders for all of a process's clients, on threads of its own. A model is loaded
 * when it is first needed. Between any two layers a thread can stop, or drop its text. */
#ifndef MP_ENCODER_H
#define MP_ENCODER_H

#include <sys/queue.h>

#include "base/json.h"

/* The caller owns it, sets the first group of fields and zeroes the rest. */
typedef struct mp_encoding {
    const char *folder;
    size_t most_tokens;  /* Or 0 for as many as the model's files say. */
    bool has_prefixes;   /* The texts do, in place of the model's own. */
    bool has_query;      /* The first text is one, and the job goes ahead of the batches. */
    const json_t *texts; /* The last is the same in most jobs, so its vector is kept. */
    int64_t until;       /* By the monotonic clock. */
    /* Runs once, on one of the threads and with no lock held. After that none touches the job. */
    void (*done)(struct mp_encoding *job);
    void *context;

    /* The outcome. */
    mp_error err;
    size_t width;
    mp_buf vectors; /* Of floats, one after another. */

    /* The encoder's own. */
    TAILQ_ENTRY(mp_encoding) in_queue;
    struct mp_shared_model *model;
    size_t begun;  /* Of its texts. */
    size_t active; /* Those of them that are on their way through the layers. */
    bool is_cancelled;
} mp_encoding;

/* Neither blocks, and the caller may hold a lock that `done` takes. False, and no `done`, if memory
 * has run out or no thread can be started. */
bool mp_encoder_start(mp_encoding *job);
void mp_encoder_cancel(mp_encoding *job);

/* Whether that folder's model is in memory, and so needs no more of its files than are open. */
bool mp_encoder_holds(const char *folder);

/* Joins the threads, so the caller must hold no lock that `done` takes. Jobs stand still, and new
 * ones only queue, until mp_encoder_resume(). */
void mp_encoder_pause(void);
void mp_encoder_resume(void);

/* While paused, in a fork's child or at exit: drops every job without calling `done`. Loaded models
 * stay, so a server's children share their parent's. */
void mp_encoder_forget(void);

#endif
