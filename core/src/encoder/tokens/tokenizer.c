/* tokenizer.json is walked in place, since as JSON values a large vocabulary takes ten times its
 * size. */
#include "encoder/tokens/tokenizer.h"

#include <sodium.h>

#include "base/array.h"
#include "encoder/files/model_file.h"

#define NAME "tokenizer.json"

typedef struct {
    const char *at;
    const char *end;
    size_t budget; /* Of bytes that may yet become lasting values. */
    bool has_no_memory;
    mp_model_tokenizer *tokenizer;
} walk;

static bool take(walk *w, char mark)
{
    while (*w->at == ' ' || *w->at == '\n' || *w->at == '\r' || *w->at == '\t')
        w->at++;
    bool is_there = w->at < w->end && *w->at == mark;
    w->at += is_there;
    return is_there;
}

static json_t *take_value(walk *w, size_t most)
{
    mp_json_reading reading = {.max_depth = MP_JSON_MAX_DEPTH, .allows_more = true};
    size_t left = (size_t)(w->end - w->at);
    json_t *value = mp_json_read(w->at, left < most ? left : most, &reading);
    w->at += value ? reading.position : 0;
    w->has_no_memory |= reading.fault == MP_JSON_NO_MEMORY;
    return value;
}

/* A piece's text, `separator`, and its id or its score. */
static bool take_piece(walk *w, char separator, uint32_t place)
{
    enum { LONGEST = 4096 };
    json_t *text = take_value(w, LONGEST);
    json_t *number = text && take(w, separator) ? take_value(w, LONGEST) : NULL;
    bool is_scored = separator == ',';
    double score = is_scored ? json_number_value(number) : 0;
    bool ok = json_is_string(text) && json_is_number(number) && score > -1e9 && score < 1e9;
    /* A score of 0 marks Unigram's special tokens. */
    if (ok && (!is_scored || score != 0))
        mp_pieces_add(&w->tokenizer->pieces, json_string_value(text), json_string_length(text),
                      is_scored ? place : (uint32_t)json_integer_value(number), (float)score);
    if (ok && score < w->tokenizer->lowest_score)
        w->tokenizer->lowest_score = (float)score;
    json_decref(text);
    json_decref(number);
    return ok;
}

static bool take_vocabulary(walk *w)
{
    bool is_list = take(w, '[');
    bool ok = is_list || take(w, '{');
    for (uint32_t place = 0; ok && (!place || take(w, ',')); place++)
        ok = is_list ? take(w, '[') && take_piece(w, ',', place) && take(w, ']')
                     : take_piece(w, ':', place);
    return ok && take(w, is_list ? ']' : '}');
}

/* Puts the members of the top object and of its `model` into `settings`, but for the vocabulary. */
static bool take_members(walk *w, json_t *settings, bool is_top)
{
    bool ok = take(w, '{');
    for (bool is_first = true; ok && (is_first || take(w, ',')); is_first = false) {
        const char *start = w->at;
        json_t *key = take_value(w, w->budget);
        w->budget -= (size_t)(w->at - start);
        ok = json_is_string(key) && take(w, ':');
        if (ok && mp_json_is(key, is_top ? "model" : "vocab")) {
            ok = is_top ? take_members(w, settings, false) : take_vocabulary(w);
        } else if (ok) {
            start = w->at;
            ok = mp_json_put(settings, json_string_value(key), take_value(w, w->budget));
            w->budget -= (size_t)(w->at - start);
        }
        json_decref(key);
    }
    return ok && take(w, '}');
}

static bool is_of_type(const json_t *part, const char *type)
{
    return mp_json_is(json_object_get(part, "type"), type);
}

/* The part itself, or the step of its Sequence that has this type. */
static const json_t *step_of(const json_t *part, const char *list, const char *type)
{
    const json_t *steps = json_object_get(part, list);
    for (size_t i = 0; i < json_array_size(steps) && !is_of_type(part, type); i++)
        part = json_array_get(steps, i);
    return is_of_type(part, type) ? part : NULL;
}

static bool read_template(mp_model_tokenizer *tokenizer, const json_t *processor)
{
    const json_t *single = json_object_get(processor, "single");
    const json_t *ids[2];
    for (size_t i = 0; i < 2; i++) {
        const char *name =
            mp_json_text(json_object_get(json_array_get(single, 2 * i), "SpecialToken"), "id");
        const json_t *special = json_object_get(json_object_get(processor, "special_tokens"), name);
        ids[i] = single ? json_array_get(json_object_get(special, "ids"), 0)
                        : json_array_get(json_object_get(processor, i ? "sep" : "cls"), 1);
    }
    tokenizer->opening = (uint32_t)json_integer_value(ids[0]);
    tokenizer->closing = (uint32_t)json_integer_value(ids[1]);
    return json_is_integer(ids[0]) && json_is_integer(ids[1]) &&
           (!single || json_array_size(single) == 3);
}

static bool set_up_wordpiece(mp_model_tokenizer *tokenizer, const json_t *settings)
{
    const json_t *normalizer = json_object_get(settings, "normalizer");
    const json_t *strips = json_object_get(normalizer, "strip_accents");
    const json_t *name = json_object_get(settings, "unk_token");
    const mp_piece *unknown =
        json_is_string(name)
            ? mp_pieces_find(&tokenizer->pieces, json_string_value(name), json_string_length(name))
            : NULL;
    tokenizer->split = mp_wordpiece_split;
    tokenizer->unknown = unknown ? unknown->id : 0;
    tokenizer->lowers = mp_json_flag(normalizer, "lowercase");
    tokenizer->strips_accents = json_is_boolean(strips) ? json_is_true(strips) : tokenizer->lowers;
    tokenizer->parts_ideographs = mp_json_flag(normalizer, "handle_chinese_chars");
    return unknown && is_of_type(normalizer, "BertNormalizer") &&
           is_of_type(json_object_get(settings, "pre_tokenizer"), "BertPreTokenizer") &&
           mp_json_is(json_object_get(settings, "continuing_subword_prefix"), "##");
}

static bool set_up_unigram(mp_model_tokenizer *tokenizer, const json_t *settings)
{
    const json_t *map = json_object_get(
        step_of(json_object_get(settings, "normalizer"), "normalizers", "Precompiled"),
        "precompiled_charsmap");
    size_t size = json_string_length(map);
    void *bytes = size ? mp_buf_grow(&tokenizer->character_map, size) : NULL;
    tokenizer->split = mp_unigram_split;
    tokenizer->unknown = (uint32_t)mp_json_int(settings, "unk_id");
    if (!bytes || sodium_base642bin(bytes, size, json_string_value(map), size, NULL, &size, NULL,
                                    sodium_base64_VARIANT_ORIGINAL) != 0)
        return false;
    mp_buf_truncate(&tokenizer->character_map, size);
    return step_of(json_object_get(settings, "pre_tokenizer"), "pretokenizers", "Metaspace") !=
           NULL;
}

bool mp_model_tokenizer_read(mp_model_tokenizer *tokenizer, const char *text, size_t size,
                             mp_error *err)
{
    enum { BUDGET = 1 << 20 };
    walk w = {text, text + size, BUDGET, .tokenizer = tokenizer};
    json_t *settings = json_object();
    bool is_whole = settings && take_members(&w, settings, true);
    w.has_no_memory |= !settings || (is_whole && !mp_pieces_index(&tokenizer->pieces));
    bool is_known = is_whole && !w.has_no_memory &&
                    read_template(tokenizer, json_object_get(settings, "post_processor")) &&
                    (json_object_get(settings, "unk_id") ? set_up_unigram
                                                         : set_up_wordpiece)(tokenizer, settings);
    json_decref(settings);
    if (w.has_no_memory || tokenizer->character_map.failed)
        return mp_no_memory(err);
    if (!is_whole)
        return mp_fail_as_damaged(NAME, "is not the whole JSON of a tokenizer", err);
    return is_known || mp_fail_as_foreign(NAME, "BERT's WordPiece or SentencePiece's Unigram", err);
}

bool mp_model_tokenize(const mp_model_tokenizer *tokenizer, const char *text, size_t size,
                       size_t most, mp_buf *ids)
{
    mp_buf_truncate(ids, 0);
    mp_buf_add(ids, &tokenizer->opening, sizeof(uint32_t));
    tokenizer->split(tokenizer, text, size, most, ids);
    if (MP_LENGTH(uint32_t, *ids) >= most)
        mp_buf_truncate(ids, (most - 1) * sizeof(uint32_t));
    mp_buf_add(ids, &tokenizer->closing, sizeof(uint32_t));
    return !ids->failed;
}

void mp_model_tokenizer_free(mp_model_tokenizer *tokenizer)
{
    mp_pieces_free(&tokenizer->pieces);
    mp_buf_free(&tokenizer->character_map);
}
