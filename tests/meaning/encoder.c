/* The encoder's insides, for the Python tests and benchmarks beside this file. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "encoder/model/bert.h"

#define EXPORT __attribute__((visibility("default")))

static _Thread_local mp_error err;
static _Thread_local mp_forward pass;

EXPORT const char *encoder_error(void);
EXPORT mp_bert *encoder_load(const char *folder, int slower);
EXPORT const char *encoder_kernels(const mp_bert *model);
EXPORT size_t encoder_tokenize(const mp_bert *model, const char *text, size_t size, uint32_t *ids);
EXPORT size_t encoder_embed(const mp_bert *model, const char *text, size_t size, float *vector);

const char *encoder_error(void)
{
    return err.message;
}

/* With the kernels that are `slower` places after the fastest. */
mp_bert *encoder_load(const char *folder, int slower)
{
    mp_bert *model = calloc(1, sizeof *model);
    mp_buf room = {0};
    model->kernels = mp_kernels_here((size_t)slower);
    bool ok = (model->kernels || mp_fail(&err, MP_UNSUPPORTED, "no more kernels")) &&
              mp_bert_open(model, folder, &err);
    for (size_t part = 0; ok && part < mp_bert_part_count(model); part++)
        ok = mp_bert_load_part(model, folder, part, &room, &err);
    mp_buf_free(&room);
    if (ok)
        return model;
    mp_bert_free(model);
    free(model);
    return NULL;
}

const char *encoder_kernels(const mp_bert *model)
{
    return model->kernels->name;
}

size_t encoder_tokenize(const mp_bert *model, const char *text, size_t size, uint32_t *ids)
{
    mp_model_tokenize(&model->tokenizer, text, size, model->most_tokens, &pass.ids);
    memcpy(ids, pass.ids.data, pass.ids.size);
    return MP_LENGTH(uint32_t, pass.ids);
}

size_t encoder_embed(const mp_bert *model, const char *text, size_t size, float *vector)
{
    if (!mp_forward_begin(&pass, model, text, size, &err))
        return 0;
    while (pass.depth < model->depth)
        mp_forward_layer(&pass);
    const float *pooled = mp_forward_pool(&pass, &err);
    if (pooled)
        memcpy(vector, pooled, model->width * sizeof *vector);
    return pooled ? model->width : 0;
}
