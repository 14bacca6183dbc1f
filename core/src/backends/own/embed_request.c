/* One request to the embedder, and whether its answer can be believed. */
#include <stdlib.h>

#include "backends/hosted/http.h"
#include "backends/own/embed.h"
#include "base/text.h"

static void read_complaint(int status, const json_t *body, mp_complaint *complaint)
{
    const json_t *error = json_object_get(body, "error");
    complaint->code = mp_json_text(error, "code");
    complaint->message =
        json_is_string(error) ? json_string_value(error) : mp_json_text(error, "message");
    complaint->is_quota = mp_json_is(json_object_get(error, "code"), "insufficient_quota");
    complaint->is_unserved = status == 404;
    if (status < 500 && status != 402 && status != 408 && status != 429)
        complaint->advice = "check the `url`, `model` and `api_key` of `embedder`";
}

static const mp_service service = {
    .title = "the embedder",
    .url_option = "its `url`",
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .read_complaint = read_complaint,
};

const mp_backend mp_embedder_backend = {.name = "embedder", .service = &service};

bool mp_embed_begin(mp_task *task)
{
    if (!task->embedding)
        task->embedding = calloc(1, sizeof *task->embedding);
    return task->embedding || mp_no_memory(task->err);
}

void mp_embedding_free(mp_embedding *embedding)
{
    if (!embedding)
        return;
    mp_buf_free(&embedding->vectors);
    mp_buf_free(&embedding->batch);
    mp_buf_free(&embedding->query);
    free(embedding->scope.ids);
    free(embedding);
}

mp_embedder_health *mp_embed_health(const mp_task *task)
{
    mp_embedder_notes *notes = task->embedder_notes;
    uint64_t identity = task->target->embedder->identity;
    for (size_t i = 0; i < MP_COUNT(notes->recent); i++) {
        if (notes->recent[i].identity == identity)
            return &notes->recent[i];
    }
    mp_embedder_health *oldest = &notes->recent[notes->arrivals++ % MP_COUNT(notes->recent)];
    oldest->dimensions = 0;
    oldest->is_failing = false;
    oldest->rests_until = 0;
    oldest->backlog_rests_until = 0;
    oldest->backlog_halvings = 0;
    oldest->identity = identity;
    return oldest;
}

mp_model mp_embed_model(const mp_task *task)
{
    const mp_embedder *embedder = task->target->embedder;
    size_t seen = task->embedding->dimensions;
    return (mp_model){embedder->model, embedder->recipe,
                      seen ? seen : mp_embed_health(task)->dimensions};
}

bool mp_embed_is_worth_asking(const mp_task *task)
{
    mp_embedder_health *health = mp_embed_health(task);
    int64_t now = mp_time_monotonic();
    if (now < health->rests_until)
        return false;
    /* After a rest, one call finds out for all. */
    if (health->rests_until)
        health->rests_until = now + task->target->embedder->target.timeout_ms * MP_MILLISECOND;
    return true;
}

int64_t mp_embed_rest_until(const mp_task *task)
{
    enum { REST_PER_LOSS = 5 };
    int64_t now = mp_time_monotonic();
    int64_t lost = now - task->embedding->asked_at;
    mp_code code = task->err->code;
    if (code != MP_TIMEOUT && code != MP_RATE_LIMITED && lost < 2 * MP_SECOND)
        return 0;
    int64_t rest = MP_SECOND + REST_PER_LOSS * lost;
    return now + (rest < MP_MINUTE ? rest : MP_MINUTE);
}

json_t *mp_embed_text(const char *prefix, const char *speaker, const char *text, bool is_short)
{
    /* About 500 tokens of English. The short form fits that many in any script. */
    enum { LENGTH = 2000, SHORT_LENGTH = 250 };
    size_t size = strlen(text);
    text = mp_text_trim(text, &size);
    size = mp_text_prefix(text, size, is_short ? SHORT_LENGTH : LENGTH);
    return json_sprintf("%s%s%s%.*s", prefix ? prefix : "", speaker ? speaker : "",
                        speaker ? ": " : "", (int)size, text);
}

static mp_step take_failure(mp_task *task)
{
    mp_embed_health(task)->is_failing = true;
    return task->embedding->after_request(task, false);
}

/* A host gives bare `vectors`. An endpoint gives `data`, in any order, each with its `index`. */
static const json_t *find_vector(const json_t *list, size_t index)
{
    const json_t *in_place = json_array_get(list, index);
    if (!json_object_get(in_place, "index"))
        return json_is_array(in_place) ? in_place : json_object_get(in_place, "embedding");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *given = json_object_get(json_array_get(list, i), "index");
        if (json_is_integer(given) && json_integer_value(given) == (json_int_t)index)
            return json_object_get(json_array_get(list, i), "embedding");
    }
    return NULL;
}

/* Gives what is wrong with the list, or NULL. */
static const char *read_vectors(mp_task *task, const json_t *list)
{
    mp_embedding *embedding = task->embedding;
    size_t wanted = (size_t)task->target->embedder->dimensions;
    size_t dimensions = json_array_size(find_vector(list, 0));
    if (json_array_size(list) != embedding->asked || !dimensions)
        return "one vector for each text";
    if (dimensions > MP_MAX_DIMENSIONS || (wanted && dimensions != wanted))
        return wanted ? "vectors of the size in `dimensions`" : "vectors of at most 16,384 numbers";
    mp_buf_truncate(&embedding->vectors, 0);
    int8_t *out = mp_buf_grow(&embedding->vectors, embedding->asked * dimensions);
    for (size_t i = 0; out && i < embedding->asked; i++) {
        const json_t *numbers = find_vector(list, i);
        if (json_array_size(numbers) != dimensions)
            return "one vector for each text, all of one size";
        if (!mp_vector_quantize(numbers, out + i * dimensions))
            return "vectors of finite numbers that are not all zero";
    }
    embedding->dimensions = dimensions;
    return NULL;
}

static mp_step take_answer(mp_task *task, json_t *answer)
{
    bool is_host = !task->target->embedder->target.base_url;
    const char *fault = read_vectors(task, is_host ? answer : json_object_get(answer, "data"));
    if (task->embedding->vectors.failed)
        return mp_task_finish(task, NULL);
    if (fault) {
        mp_error_set(task->err, MP_UNREADABLE_ANSWER, "the embedder did not answer with %s", fault);
        return take_failure(task);
    }
    mp_embedder_health *health = mp_embed_health(task);
    health->dimensions = task->embedding->dimensions;
    health->is_failing = false;
    health->rests_until = 0;
    return task->embedding->after_request(task, true);
}

static json_t *make_body(const mp_embedder *embedder, json_t *texts)
{
    if (!texts || !embedder->target.base_url)
        return texts;
    json_t *body = json_pack("{s:s,s:o}", "model", embedder->model, "input", texts);
    if (!embedder->dimensions ||
        mp_json_put(body, "dimensions", json_integer(embedder->dimensions)))
        return body;
    json_decref(body);
    return NULL;
}

mp_step mp_embed_ask(mp_task *task, json_t *texts, int64_t limit_ms, mp_embed_then *then)
{
    const mp_embedder *embedder = task->target->embedder;
    /* A host's function does its own retrying. */
    bool tries_once = !embedder->target.base_url || mp_embed_health(task)->is_failing;
    limit_ms = limit_ms > 0 ? limit_ms : 1;
    task->embedding->after_request = then;
    task->embedding->asked = json_array_size(texts);
    task->embedding->asked_at = mp_time_monotonic();
    mp_http http = {
        .method = "POST",
        .body = make_body(embedder, texts),
        .safety = MP_READ,
        .then = take_answer,
        .otherwise = take_failure,
        .patience_ms = tries_once ? limit_ms : 0,
        .limit_ms = limit_ms,
        .target = &embedder->target,
    };
    return mp_http_send(task, http, "/embeddings");
}

mp_step mp_embed_probe(mp_task *task, int64_t limit_ms, mp_embed_then *then)
{
    json_t *text = mp_embed_text(task->target->embedder->document_prefix, NULL, "memory", false);
    return mp_embed_ask(task, json_pack("[o]", text), limit_ms, then);
}
