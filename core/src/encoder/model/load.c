/* Loads a model a layer at a time, and turns its weights into bytes on the way. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/array.h"
#include "encoder/model/bert.h"

typedef struct {
    mp_bert *model;
    char place[48]; /* How the names of the tensors at hand start. */
    mp_buf *room;
    mp_error *err;
    int8_t *panels; /* What is left of the layer's. */
} loader;

/* Older files call a norm's weight gamma and its bias beta, and some put "bert." before all. */
static bool find(const loader *l, const char *part, const char *kind, size_t columns,
                 mp_tensor *tensor)
{
    const mp_safetensors *tensors = &l->model->tensors;
    const char *prefix =
        mp_safetensors_has(tensors, "bert.embeddings.word_embeddings.weight") ? "bert." : "";
    char name[128];
    (void)snprintf(name, sizeof name, "%s%s%s.%s", prefix, l->place, part,
                   *kind == 'w' ? "gamma" : "beta");
    if (!mp_safetensors_has(tensors, name))
        (void)snprintf(name, sizeof name, "%s%s%s.%s", prefix, l->place, part, kind);
    return mp_tensor_find(tensors, name, columns, tensor, l->err);
}

static bool read_vector(const loader *l, const char *part, const char *kind, size_t size,
                        float *out)
{
    mp_tensor tensor;
    return find(l, part, kind, size, &tensor) &&
           mp_tensor_read(&l->model->tensors, &tensor, 0, 1, out, l->err);
}

static bool read_norm(const loader *l, const char *part, float **norm)
{
    size_t width = l->model->width;
    *norm = malloc(2 * width * sizeof **norm);
    return (*norm || mp_no_memory(l->err)) && read_vector(l, part, "weight", width, *norm) &&
           read_vector(l, part, "bias", width, *norm + width);
}

/* Each output has a scale of its own. `room` has space for a row in 16 bits and one in 8. */
static void pack_output(const mp_kernels *kernels, mp_linear *layer, size_t output,
                        const float *row, const float *factors, int16_t *room)
{
    size_t inputs = layer->inputs;
    int8_t *restrict bytes = (int8_t *)(room + inputs);
    int8_t *restrict place =
        layer->panels + (output - output % MP_PANEL) * inputs + output % MP_PANEL * 2;
    layer->scales[output] = kernels->quantize(row, factors, inputs, INT8_MAX, room);
    layer->crosses[output] = mp_cross(room, inputs);
    for (size_t k = 0; k < inputs; k++)
        bytes[k] = (int8_t)room[k];
#pragma GCC unroll 8
    for (size_t k = 0; k < inputs; k += 2)
        memcpy(place + k * MP_PANEL, bytes + k, 2);
}

/* A few inputs have far larger weights than the rest, which would leave the rest few of the 255
 * levels. So half of the difference is moved to the activations, which have bits to spare. Two more
 * rows follow `weights`, to work in. */
static void pack(const mp_kernels *kernels, mp_linear *layer, float *weights)
{
    size_t inputs = layer->inputs;
    float *factors = weights + layer->outputs * inputs;
    for (size_t k = 0; k < inputs; k++) {
        layer->balance[k] = sqrtf(layer->balance[k]);
        factors[k] = 1 / layer->balance[k];
    }
    for (size_t output = 0; output < layer->outputs; output++)
        pack_output(kernels, layer, output, weights + output * inputs, factors,
                    (void *)(factors + inputs));
}

/* A few rows at a time, so that their peaks are noted while they are in the cache. */
static bool read_weights(const loader *l, const mp_tensor *tensor, size_t rows, mp_linear *layer,
                         float *weights)
{
    size_t inputs = layer->inputs;
    for (size_t row = 0; row < rows; row++) {
        float *place = weights + row * inputs;
        if (row % MP_ALIGNMENT == 0 &&
            !mp_tensor_read(&l->model->tensors, tensor, row, MP_ALIGNMENT, place, l->err))
            return false;
        l->model->kernels->note_peaks(place, inputs, layer->balance);
    }
    return true;
}

/* `parts` ends with NULL, and each of them gives `outputs` of the layer's outputs. */
static bool read_linear(loader *l, const char *const *parts, mp_linear *layer, size_t inputs,
                        size_t outputs)
{
    mp_buf *room = l->room;
    size_t total = 0;
    for (size_t i = 0; parts[i]; i++)
        total += outputs;
    mp_buf_truncate(room, 0);
    float *weights = MP_EXTEND(float, *room, (total + 2) * inputs);
    *layer = (mp_linear){inputs,
                         total,
                         l->panels,
                         malloc(inputs * sizeof(float)),
                         calloc(total + 1, sizeof(float)),
                         calloc(total + 1, sizeof(float)),
                         calloc(total + 1, sizeof(int32_t))};
    if (!weights || !layer->balance || !layer->scales || !layer->biases || !layer->crosses)
        return mp_no_memory(l->err);
    l->panels += inputs * total;
    for (size_t k = 0; k < inputs; k++)
        layer->balance[k] = 1e-6F;
    for (size_t first = 0; *parts; parts++, first += outputs) {
        mp_tensor tensor;
        if (!find(l, *parts, "weight", inputs, &tensor) ||
            !read_weights(l, &tensor, outputs, layer, weights + first * inputs) ||
            !read_vector(l, *parts, "bias", outputs, layer->biases + first))
            return false;
    }
    pack(l->model->kernels, layer, weights);
    return true;
}

#define PARTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Asks for huge pages: page faults are otherwise a fifth of the time to a process's first vector.
 */
static int8_t *allocate_panels(size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    size_t unit = size > HUGE_PAGE / 2 ? HUGE_PAGE : 64;
    size = (size + unit - 1) / unit * unit;
    int8_t *panels = aligned_alloc(unit, size);
#ifdef MADV_HUGEPAGE
    if (panels && unit == HUGE_PAGE)
        madvise(panels, size, MADV_HUGEPAGE);
#endif
    return panels;
}

static bool read_layer(loader *l, size_t number)
{
    mp_bert_layer *layer = &l->model->layers[number];
    size_t width = l->model->width;
    size_t inner = l->model->inner_width;
    (void)snprintf(l->place, sizeof l->place, "encoder.layer.%zu.", number);
    l->panels = layer->panels = allocate_panels(width * (4 * width + 2 * inner));
    return (layer->panels || mp_no_memory(l->err)) &&
           read_linear(l,
                       PARTS("attention.self.query", "attention.self.key", "attention.self.value"),
                       &layer->attention_in, width, width) &&
           read_linear(l, PARTS("attention.output.dense"), &layer->attention_out, width, width) &&
           read_norm(l, "attention.output.LayerNorm", &layer->attention_norm) &&
           read_linear(l, PARTS("intermediate.dense"), &layer->expand, width, inner) &&
           read_linear(l, PARTS("output.dense"), &layer->contract, inner, width) &&
           read_norm(l, "output.LayerNorm", &layer->output_norm);
}

static bool read_embeddings(const loader *l, const char *folder)
{
    mp_bert *model = l->model;
    model->segment = malloc(model->width * sizeof *model->segment);
    return (model->segment || mp_no_memory(l->err)) &&
           mp_safetensors_open(&model->tensors, folder, l->err) &&
           find(l, "word_embeddings", "weight", model->width, &model->words) &&
           find(l, "position_embeddings", "weight", model->width, &model->positions) &&
           read_vector(l, "token_type_embeddings", "weight", model->width, model->segment) &&
           read_norm(l, "LayerNorm", &model->input_norm);
}

static bool read_tokenizer(mp_bert *model, const char *folder, mp_error *err)
{
    mp_buf text = {0};
    bool ok = mp_model_file_load(folder, "tokenizer.json", false, MP_JSON_MAX_SIZE, &text, err) &&
              mp_model_tokenizer_read(&model->tokenizer, mp_buf_text(&text), text.size, err);
    mp_buf_free(&text);
    return ok;
}

bool mp_bert_open(mp_bert *model, const char *folder, mp_error *err)
{
    return mp_bert_read_settings(model, folder, err) &&
           read_embeddings(&(loader){model, "embeddings.", .err = err}, folder);
}

bool mp_bert_load_part(mp_bert *model, const char *folder, size_t part, mp_buf *room, mp_error *err)
{
    return part ? read_layer(&(loader){model, .room = room, .err = err}, part - 1)
                : read_tokenizer(model, folder, err);
}

static void free_linear(const mp_linear *layer)
{
    free(layer->balance);
    free(layer->scales);
    free(layer->biases);
    free(layer->crosses);
}

void mp_bert_free(mp_bert *model)
{
    for (mp_bert_layer *layer = model->layers; layer < model->layers + MP_MOST_LAYERS; layer++) {
        free(layer->panels);
        free_linear(&layer->attention_in);
        free_linear(&layer->attention_out);
        free_linear(&layer->expand);
        free_linear(&layer->contract);
        free(layer->attention_norm);
        free(layer->output_norm);
    }
    free(model->segment);
    free(model->input_norm);
    mp_buf_free(&model->query_prefix);
    mp_buf_free(&model->document_prefix);
    mp_model_tokenizer_free(&model->tokenizer);
    mp_safetensors_close(&model->tensors);
}
