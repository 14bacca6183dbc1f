#include "encoder/runner/shared_model.h"

#include <stdlib.h>
#include <string.h>

/* The most recently used first. */
static TAILQ_HEAD(, mp_shared_model) models = TAILQ_HEAD_INITIALIZER(models);

mp_shared_model *mp_shared_model_find(const char *folder)
{
    mp_shared_model *model = TAILQ_FIRST(&models);
    while (model && (model->fault.code || strcmp(model->folder, folder) != 0))
        model = TAILQ_NEXT(model, in_process);
    return model;
}

static void drop_unused(void)
{
    enum { MOST_KEPT = 4 };
    size_t place = 0;
    for (mp_shared_model *model = TAILQ_FIRST(&models), *next = NULL; model; model = next) {
        next = TAILQ_NEXT(model, in_process);
        if (model->users || (!model->fault.code && ++place <= MOST_KEPT))
            continue;
        TAILQ_REMOVE(&models, model, in_process);
        mp_bert_free(&model->bert);
        mp_buf_free(&model->kept_text);
        mp_buf_free(&model->kept_vector);
        free(model->folder);
        free(model);
    }
}

static mp_shared_model *new_model(const char *folder, size_t most_tokens)
{
    mp_shared_model *model = calloc(1, sizeof *model);
    if (model && (model->folder = strdup(folder))) {
        model->bert.kernels = mp_kernels_here(0);
        model->bert.most_tokens = most_tokens;
        return model;
    }
    free(model);
    return NULL;
}

mp_shared_model *mp_shared_model_take(const char *folder, size_t most_tokens)
{
    mp_shared_model *model = mp_shared_model_find(folder);
    if (model)
        TAILQ_REMOVE(&models, model, in_process);
    else if (!(model = new_model(folder, most_tokens)))
        return NULL;
    TAILQ_INSERT_HEAD(&models, model, in_process);
    model->users++;
    return model;
}

void mp_shared_model_release(mp_shared_model *model)
{
    if (!--model->users)
        drop_unused();
}

bool mp_shared_model_is_loaded(const mp_shared_model *model)
{
    return model->steps_done && model->steps_done > mp_bert_part_count(&model->bert);
}

mp_shared_model *mp_shared_model_to_load(void)
{
    for (mp_shared_model *model = TAILQ_FIRST(&models); model;
         model = TAILQ_NEXT(model, in_process)) {
        size_t steps = model->steps_done ? 1 + mp_bert_part_count(&model->bert) : 1;
        if (!model->fault.code && model->steps_begun < steps)
            return model;
    }
    return NULL;
}
