#include <string.h>

#include "base/text.h"
#include "encoder/model/bert.h"

/* Nothing is allocated for a model beyond these, whatever its files claim. */
enum { WIDEST = 4096, MOST_WEIGHTS = 512 << 20, MOST_TOKENS = 512 };

/* 0 unless it is from 1 to `most`. */
static size_t size_in(const json_t *settings, const char *key, int64_t most)
{
    int64_t size = mp_json_int(settings, key);
    return size > 0 && size <= most ? (size_t)size : 0;
}

static bool is_absent_or(const json_t *settings, const char *key, const char *usual)
{
    return !json_object_get(settings, key) || mp_json_is(json_object_get(settings, key), usual);
}

static void limit_tokens(mp_bert *model, size_t most)
{
    if (most >= 3 && (!model->most_tokens || most < model->most_tokens))
        model->most_tokens = most;
}

static bool read_architecture(mp_bert *model, const json_t *config, const char *name, mp_error *err)
{
    if (!mp_json_is(json_object_get(config, "model_type"), "bert") ||
        !is_absent_or(config, "hidden_act", "gelu") ||
        !is_absent_or(config, "position_embedding_type", "absolute"))
        return mp_fail_as_foreign(name, "the `model_type` bert, with GELU and absolute positions",
                                  err);
    double epsilon = json_number_value(json_object_get(config, "layer_norm_eps"));
    model->epsilon = epsilon > 0 && epsilon < 1 ? (float)epsilon : 1e-12F;
    model->width = size_in(config, "hidden_size", WIDEST);
    model->inner_width = size_in(config, "intermediate_size", WIDEST);
    model->heads = size_in(config, "num_attention_heads", WIDEST);
    model->depth = size_in(config, "num_hidden_layers", MP_MOST_LAYERS);
    limit_tokens(model, MOST_TOKENS);
    limit_tokens(model, size_in(config, "max_position_embeddings", MOST_TOKENS));
    uint64_t weights =
        (uint64_t)model->depth * model->width * (4 * model->width + 2 * model->inner_width);
    if (!weights || weights > MOST_WEIGHTS || !model->inner_width)
        return mp_fail_as_foreign(name, "from 1 to 48 layers, with at most 512 million weights",
                                  err);
    return (model->heads && model->width % (model->heads * MP_ALIGNMENT) == 0 &&
            model->inner_width % MP_ALIGNMENT == 0) ||
           mp_fail_as_foreign(name, "heads and layers whose sizes are multiples of 32", err);
}

static bool read_modules(mp_bert *model, const json_t *modules, const char *name, mp_error *err)
{
    (void)model;
    for (size_t i = 0; i < json_array_size(modules); i++) {
        const char *type = mp_json_text(json_array_get(modules, i), "type");
        const char *kind = type ? strrchr(type, '.') : NULL;
        if (!kind || (strcmp(kind, ".Transformer") != 0 && strcmp(kind, ".Pooling") != 0 &&
                      strcmp(kind, ".Normalize") != 0))
            return mp_fail_as_foreign(name, "nothing after the pooling but a normalisation", err);
    }
    return true;
}

static bool read_pooling(mp_bert *model, const json_t *pooling, const char *name, mp_error *err)
{
    const json_t *named = json_object_get(pooling, "pooling_mode");
    size_t modes = named != NULL;
    for (void *it = json_object_iter((json_t *)pooling); it;
         it = json_object_iter_next((json_t *)pooling, it))
        modes += mp_text_starts_with(json_object_iter_key(it), "pooling_mode_") &&
                 json_is_true(json_object_iter_value(it));
    model->pools_first_token =
        mp_json_flag(pooling, "pooling_mode_cls_token") || mp_json_is(named, "cls");
    bool takes_mean =
        mp_json_flag(pooling, "pooling_mode_mean_tokens") || mp_json_is(named, "mean");
    return json_is_null(pooling) || (modes == 1 && (model->pools_first_token || takes_mean)) ||
           mp_fail_as_foreign(name, "pooling by the mean or by the first token", err);
}

static bool read_length(mp_bert *model, const json_t *settings, const char *name, mp_error *err)
{
    (void)name;
    (void)err;
    limit_tokens(model, size_in(settings, "max_seq_length", MOST_TOKENS));
    return true;
}

static void take_prompt(mp_buf *prefix, const json_t *prompts, const char *key)
{
    enum { LONGEST = 1000 };
    const json_t *prompt = json_object_get(prompts, key);
    if (!prefix->size && json_is_string(prompt) && json_string_length(prompt) <= LONGEST)
        mp_buf_puts(prefix, json_string_value(prompt));
}

static bool read_prompts(mp_bert *model, const json_t *settings, const char *name, mp_error *err)
{
    const json_t *prompts = json_object_get(settings, "prompts");
    (void)name;
    take_prompt(&model->query_prefix, prompts, "query");
    take_prompt(&model->document_prefix, prompts, "document");
    take_prompt(&model->document_prefix, prompts, "passage");
    return (!model->query_prefix.failed && !model->document_prefix.failed) || mp_no_memory(err);
}

bool mp_bert_read_settings(mp_bert *model, const char *folder, mp_error *err)
{
    static const struct {
        const char *name;
        bool (*read)(mp_bert *model, const json_t *settings, const char *name, mp_error *err);
    } files[] = {
        {"config.json", read_architecture},
        {"modules.json", read_modules},
        {"1_Pooling/config.json", read_pooling},
        {"sentence_bert_config.json", read_length},
        {"config_sentence_transformers.json", read_prompts},
    };
    bool ok = true;
    for (size_t i = 0; ok && i < MP_COUNT(files); i++) {
        json_t *settings = mp_model_file_json(folder, files[i].name, i > 0, err);
        ok = settings && files[i].read(model, settings, files[i].name, err);
        json_decref(settings);
    }
    return ok;
}
