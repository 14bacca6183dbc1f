/* The models that a process holds. The encoder's lock guards all of this. */
#ifndef MP_SHARED_MODEL_H
#define MP_SHARED_MODEL_H

#include <sys/queue.h>

#include "encoder/model/bert.h"

typedef struct mp_shared_model {
    TAILQ_ENTRY(mp_shared_model) in_process;
    char *folder;
    size_t users; /* Its jobs, and the threads that are loading it. */
    mp_bert bert;

    /* Step 0 opens it, and each later one loads a part. */
    size_t steps_begun;
    size_t steps_done;
    mp_error fault; /* With one, it gets no more jobs, and the next reads the files again. */

    mp_buf kept_text;
    mp_buf kept_vector;
} mp_shared_model;

/* NULL unless the process holds a sound one. */
mp_shared_model *mp_shared_model_find(const char *folder);

/* Finds or adds it, and counts a user. NULL when memory has run out. */
mp_shared_model *mp_shared_model_take(const char *folder, size_t most_tokens);
void mp_shared_model_release(mp_shared_model *model);

bool mp_shared_model_is_loaded(const mp_shared_model *model);

/* One that has a step for a thread to begin now, or NULL. Loading goes on though its job has gone,
 * or calls with a short deadline would never get to the end of it. */
mp_shared_model *mp_shared_model_to_load(void);

#endif
