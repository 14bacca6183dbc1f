/* The forward pass: embeddings, then in each layer attention and a feed-forward network, and at
 * last the pooling. A matrix has a row for each token. */
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "encoder/model/bert.h"

static size_t strip_at(const mp_forward *pass, size_t first)
{
    return pass->tokens - first < MP_STRIP ? pass->tokens - first : MP_STRIP;
}

static size_t padded(size_t size)
{
    return (size + MP_ALIGNMENT - 1) / MP_ALIGNMENT * MP_ALIGNMENT;
}

static bool make_room(mp_forward *pass)
{
    const mp_bert *model = pass->model;
    size_t matrix = pass->tokens * model->width;
    size_t head = padded(pass->tokens) * (model->width / model->heads);
    size_t widest = model->inner_width > model->width ? model->inner_width : model->width;
    size_t strip = MP_STRIP * (widest > pass->tokens ? widest : padded(pass->tokens));
    mp_buf_truncate(&pass->room, 0);
    float *room = MP_EXTEND(float, pass->room, MP_ALIGNMENT + 5 * matrix + 2 * head + 2 * strip);
    if (!room)
        return false;
    pass->hidden = room + -(uintptr_t)room % 64 / sizeof *room; /* At the start of a cache line. */
    pass->projected = pass->hidden + matrix;
    pass->attended = pass->projected + 3 * matrix;
    pass->keys = pass->attended + matrix;
    pass->values = pass->keys + head;
    pass->scratch = pass->values + head;
    pass->quantized = (void *)(pass->scratch + strip);
    return true;
}

/* Each token starts as the sum of its word's, its position's and its segment's vectors. */
bool mp_forward_begin(mp_forward *pass, const mp_bert *model, const char *text, size_t size,
                      mp_error *err)
{
    pass->model = model;
    pass->depth = 0;
    bool ok = mp_model_tokenize(&model->tokenizer, text, size, model->most_tokens, &pass->ids);
    pass->tokens = MP_LENGTH(uint32_t, pass->ids);
    if (!ok || !make_room(pass)) {
        mp_forward_free(pass);
        return mp_no_memory(err);
    }
    if (!mp_model_file_check(&model->tensors.file, err) ||
        !mp_tensor_read(&model->tensors, &model->positions, 0, pass->tokens, pass->hidden, err))
        return false;
    for (size_t token = 0; token < pass->tokens; token++) {
        float *word = pass->scratch;
        if (!mp_tensor_read(&model->tensors, &model->words, MP_ITEMS(uint32_t, pass->ids)[token], 1,
                            word, err))
            return false;
        for (size_t i = 0; i < model->width; i++)
            word[i] += model->segment[i];
        model->kernels->add_and_normalize(pass->hidden + token * model->width, word, model->width,
                                          model->input_norm, model->epsilon);
    }
    return true;
}

/* `out` may be `in`. */
static void project(mp_forward *pass, const mp_linear *layer, const float *in, size_t rows,
                    float *out)
{
    const mp_kernels *kernels = pass->model->kernels;
    size_t size = layer->inputs;
    float scales[MP_STRIP];
    for (size_t row = 0; row < rows; row++)
        scales[row] = kernels->quantize(in + row * size, layer->balance, size,
                                        mp_activation_range(size), pass->quantized + row * size);
    kernels->project(layer, (mp_activations){pass->quantized, scales, rows}, out);
}

/* softmax(Q Kᵀ / √d) V */
static void attend(mp_forward *pass, size_t head)
{
    const mp_bert *model = pass->model;
    size_t size = model->width / model->heads;
    size_t stride = 3 * model->width;
    size_t columns = padded(pass->tokens);
    const float *queries = pass->projected + head * size;
    memset(pass->keys, 0, size * columns * sizeof(float));
    for (size_t token = 0; token < pass->tokens; token++) {
        const float *key = queries + token * stride + model->width;
        for (size_t i = 0; i < size; i++)
            pass->keys[i * columns + token] = key[i];
        memcpy(pass->values + token * size, key + model->width, size * sizeof(float));
    }
    for (size_t first = 0; first < pass->tokens; first += MP_STRIP) {
        size_t rows = strip_at(pass, first);
        float *weights = pass->scratch;
        model->kernels->multiply((mp_matrix){queries + first * stride, stride},
                                 (mp_matrix){pass->keys, columns}, rows, size, columns, weights,
                                 columns);
        for (size_t row = 0; row < rows; row++)
            model->kernels->softmax(weights + row * columns, pass->tokens, columns,
                                    1 / sqrtf((float)size));
        model->kernels->multiply((mp_matrix){weights, columns}, (mp_matrix){pass->values, size},
                                 rows, pass->tokens, size,
                                 pass->attended + first * model->width + head * size, model->width);
    }
}

/* The residual connection. */
static void add_back(const mp_forward *pass, float *hidden, size_t rows, const float *norm)
{
    const mp_bert *model = pass->model;
    for (size_t at = 0; at < rows * model->width; at += model->width)
        model->kernels->add_and_normalize(hidden + at, pass->scratch + at, model->width, norm,
                                          model->epsilon);
}

void mp_forward_layer(mp_forward *pass)
{
    const mp_bert *model = pass->model;
    const mp_bert_layer *layer = &model->layers[pass->depth++];
    size_t width = model->width;
    for (size_t first = 0; first < pass->tokens; first += MP_STRIP)
        project(pass, &layer->attention_in, pass->hidden + first * width, strip_at(pass, first),
                pass->projected + first * 3 * width);
    for (size_t head = 0; head < model->heads; head++)
        attend(pass, head);
    for (size_t first = 0; first < pass->tokens; first += MP_STRIP) {
        size_t rows = strip_at(pass, first);
        float *hidden = pass->hidden + first * width;
        project(pass, &layer->attention_out, pass->attended + first * width, rows, pass->scratch);
        add_back(pass, hidden, rows, layer->attention_norm);
        project(pass, &layer->expand, hidden, rows, pass->scratch);
        model->kernels->gelu(pass->scratch, rows * model->inner_width);
        project(pass, &layer->contract, pass->scratch, rows, pass->scratch);
        add_back(pass, hidden, rows, layer->output_norm);
    }
}

/* Only its direction counts, so a sum serves for the mean. */
const float *mp_forward_pool(mp_forward *pass, mp_error *err)
{
    size_t width = pass->model->width;
    for (size_t token = 1; token < pass->tokens && !pass->model->pools_first_token; token++) {
        for (size_t i = 0; i < width; i++)
            pass->hidden[i] += pass->hidden[token * width + i];
    }
    float size = 0;
    for (size_t i = 0; i < width; i++)
        size += fabsf(pass->hidden[i]);
    return isnormal(size) ||
                   mp_fail_as_damaged("model.safetensors", "has weights that are no numbers", err)
               ? pass->hidden
               : NULL;
}

void mp_forward_free(mp_forward *pass)
{
    mp_buf_free(&pass->ids);
    mp_buf_free(&pass->room);
    *pass = (mp_forward){0};
}
