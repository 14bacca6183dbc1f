/* A sentence encoder of BERT's kind, as it is held in memory. Once loaded it never changes. */
#ifndef MP_BERT_H
#define MP_BERT_H

#include "encoder/files/safetensors.h"
#include "encoder/kernels/kernels.h"
#include "encoder/tokens/tokenizer.h"

enum { MP_MOST_LAYERS = 48 };

typedef struct {
    int8_t *panels;         /* Of all four. */
    mp_linear attention_in; /* Queries, keys and values, side by side. */
    mp_linear attention_out;
    float *attention_norm;
    mp_linear expand;
    mp_linear contract;
    float *output_norm;
} mp_bert_layer;

/* Starts as zero, but for `kernels` and perhaps `most_tokens`. */
typedef struct {
    const mp_kernels *kernels;
    size_t most_tokens;
    size_t width;
    size_t inner_width;
    size_t heads;
    size_t depth;
    float epsilon;
    bool pools_first_token; /* Or else takes the mean of all. */
    mp_buf query_prefix;
    mp_buf document_prefix;

    mp_model_tokenizer tokenizer;
    mp_safetensors tensors;
    mp_tensor words; /* These two stay in the file, of which they are half or more. */
    mp_tensor positions;
    float *segment;
    float *input_norm;
    mp_bert_layer layers[MP_MOST_LAYERS];
} mp_bert;

/* settings.c. From config.json, and from the files that sentence-transformers adds. */
bool mp_bert_read_settings(mp_bert *model, const char *folder, mp_error *err);

/* load.c. Loading is in short steps: this one, and then each part. After a failure the model can
 * only be freed. */
bool mp_bert_open(mp_bert *model, const char *folder, mp_error *err);

/* The tokenizer, and each layer. Threads may load them at once, each with its own `room`. */
static inline size_t mp_bert_part_count(const mp_bert *model)
{
    return 1 + model->depth;
}

bool mp_bert_load_part(mp_bert *model, const char *folder, size_t part, mp_buf *room,
                       mp_error *err);
void mp_bert_free(mp_bert *model);

/* forward.c. One text on its way through the layers. Starts as {0}, and may be used again. */
typedef struct {
    const mp_bert *model;
    mp_buf ids;
    mp_buf room; /* For all of the following. */
    size_t tokens;
    size_t depth; /* How many layers it has passed. */
    float *hidden;
    float *projected;
    float *attended;
    float *keys;
    float *values;
    float *scratch;
    int16_t *quantized;
} mp_forward;

bool mp_forward_begin(mp_forward *pass, const mp_bert *model, const char *text, size_t size,
                      mp_error *err);
void mp_forward_layer(mp_forward *pass);

/* After the last layer. Gives `width` numbers, which last until the next text, or NULL if the
 * weights make nonsense of them. */
const float *mp_forward_pool(mp_forward *pass, mp_error *err);
void mp_forward_free(mp_forward *pass);

#endif
