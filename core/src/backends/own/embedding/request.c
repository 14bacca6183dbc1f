/* One request to the embedder, and whether its answer can be believed. Each request ends with the
 * same word, whose vector, the probe, tells which model has made the others. */
#include "backends/hosted/http.h"
#include "backends/own/embedding/embed.h"
#include "backends/own/model_services.h"
#include "base/array.h"
#include "base/text.h"
#include "chat/secrets.h"

mp_embedder_health *mp_embed_health(const mp_task *task)
{
    mp_embedder_notes *notes = task->embedder_notes;
    uint64_t identity = task->embedding->embedder->identity;
    for (size_t i = 0; i < MP_COUNT(notes->recent); i++) {
        if (notes->recent[i].identity == identity)
            return &notes->recent[i];
    }
    mp_embedder_health *oldest = &notes->recent[notes->arrivals++ % MP_COUNT(notes->recent)];
    oldest->dimensions = 0;
    oldest->is_failing = false;
    oldest->is_downloading = false;
    oldest->rests_until = 0;
    oldest->backlog_rests_until = 0;
    oldest->backlog_halvings = 0;
    oldest->identity = identity;
    return oldest;
}

mp_model mp_embed_model(const mp_task *task)
{
    const mp_embedder *embedder = task->embedding->embedder;
    const mp_embedding *embedding = task->embedding;
    size_t seen = embedding->probe.size;
    return (mp_model){
        .name = embedder->model,
        .recipe = embedder->recipe,
        .dimensions = seen ? seen : mp_embed_health(task)->dimensions,
        .probe = seen ? MP_ITEMS(int8_t, embedding->probe) : NULL,
        .verdicts = MP_ITEMS(mp_verdict, embedding->verdicts),
        .verdict_count = MP_LENGTH(mp_verdict, embedding->verdicts),
    };
}

bool mp_embed_is_worth_asking(const mp_task *task)
{
    mp_embedder_health *health = mp_embed_health(task);
    int64_t now = mp_time_monotonic();
    if (now < health->rests_until)
        return false;
    /* After a rest, one call finds out for all. */
    if (health->rests_until)
        health->rests_until = now + task->embedding->embedder->target.timeout_ms * MP_MILLISECOND;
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

static mp_step send_next(mp_task *task);

static size_t text_count(const mp_embedding *embedding)
{
    return json_array_size(embedding->texts);
}

static mp_step fail_request(mp_task *task)
{
    mp_embed_health(task)->is_failing = true;
    mp_model_hide_texts(task->err, "embedder", task->embedding->texts,
                        text_count(task->embedding) - 1);
    return task->embedding->after_request(task, false);
}

/* Some endpoints take one text at a time. Halving brings a batch down to what is split here. */
static mp_step take_failure(mp_task *task)
{
    enum { MOST_TO_SPLIT = 3 };
    mp_embedding *embedding = task->embedding;
    int status = task->err->http.status;
    if ((status != 400 && status != 413 && status != 422) || embedding->asked == 1 ||
        embedding->asked > MOST_TO_SPLIT)
        return fail_request(task);
    embedding->asked = 1;
    return send_next(task);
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

static bool is_all_zeros(const json_t *numbers)
{
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        const json_t *number = json_array_get(numbers, i);
        if (!json_is_number(number) || json_number_value(number) != 0)
            return false;
    }
    return true;
}

/* Appends to `vectors`. Gives what is wrong with the list, or NULL. */
static const char *read_vectors(mp_task *task, const json_t *list)
{
    mp_embedding *embedding = task->embedding;
    size_t wanted = (size_t)task->embedding->embedder->dimensions;
    size_t dimensions = json_array_size(find_vector(list, 0));
    if (json_array_size(list) != embedding->asked || !dimensions)
        return "one vector for each text";
    if (dimensions > MP_MAX_DIMENSIONS || (wanted && dimensions != wanted))
        return wanted ? "vectors of the size in `dimensions`" : "vectors of at most 16,384 numbers";
    for (size_t i = 0; i < embedding->asked; i++) {
        const json_t *numbers = find_vector(list, i);
        if (json_array_size(numbers) != dimensions ||
            embedding->vectors.size != embedding->answered * dimensions)
            return "one vector for each text, all of one size";
        int8_t *out = mp_buf_grow(&embedding->vectors, dimensions);
        if (!out)
            return NULL;
        memset(out, 0, dimensions);
        /* A model that counts the words that it knows may not know the probe's. */
        bool is_probe = ++embedding->answered == text_count(embedding);
        if (!mp_vector_quantize(numbers, out) && !(is_probe && is_all_zeros(numbers)))
            return "vectors of finite numbers that are not all zero";
    }
    return NULL;
}

/* A task works with one model: the one that gave its first answer. */
static mp_step take_probe(mp_task *task)
{
    mp_embedding *embedding = task->embedding;
    mp_embedder_health *health = mp_embed_health(task);
    size_t dimensions = embedding->vectors.size / text_count(embedding);
    size_t others = embedding->vectors.size - dimensions;
    const int8_t *probe = MP_ITEMS(int8_t, embedding->vectors) + others;
    if (!embedding->probe.size)
        mp_buf_add(&embedding->probe, probe, dimensions);
    if (embedding->probe.failed)
        return mp_task_finish(task, NULL);
    health->dimensions = dimensions;
    if (dimensions != embedding->probe.size ||
        !mp_vectors_agree(probe, MP_ITEMS(int8_t, embedding->probe), dimensions)) {
        mp_error_set(task->err, MP_CONFLICT,
                     "the embedder's model changed during this call; see that one model answers to "
                     "its name, and try again");
        return fail_request(task);
    }
    mp_buf_truncate(&embedding->vectors, others);
    health->is_failing = false;
    health->rests_until = 0;
    return embedding->after_request(task, true);
}

static mp_step take_answer(mp_task *task, json_t *answer)
{
    mp_embedding *embedding = task->embedding;
    bool is_host = !task->embedding->embedder->target.base_url;
    const char *fault = read_vectors(task, is_host ? answer : json_object_get(answer, "data"));
    if (embedding->vectors.failed)
        return mp_task_finish(task, NULL);
    if (fault) {
        mp_error_set(task->err, MP_UNREADABLE_ANSWER, "the embedder did not answer with %s", fault);
        return fail_request(task);
    }
    return embedding->answered < text_count(embedding) ? send_next(task) : take_probe(task);
}

static mp_step take_encoded(mp_task *task)
{
    return mp_embed_take_encoded(task) ? take_probe(task) : fail_request(task);
}

static json_t *make_body(const mp_embedder *embedder, json_t *texts)
{
    if (!texts || !embedder->target.base_url)
        return texts;
    const char *key =
        mp_text_starts_with(embedder->model, "voyage-") ? "output_dimension" : "dimensions";
    json_t *body = json_pack("{s:s,s:o}", "model", embedder->model, "input", texts);
    return mp_json_keep_if(
        !embedder->dimensions || mp_json_put(body, key, json_integer(embedder->dimensions)), body);
}

static mp_step send_next(mp_task *task)
{
    const mp_embedder *embedder = task->embedding->embedder;
    const mp_embedding *embedding = task->embedding;
    /* A host's function does its own retrying. */
    bool tries_once = !embedder->target.base_url || mp_embed_health(task)->is_failing;
    int64_t limit_ms =
        embedding->limit_ms - (mp_time_monotonic() - embedding->asked_at) / MP_MILLISECOND;
    limit_ms = limit_ms > 0 ? limit_ms : 1;
    json_t *texts = embedding->asked == 1
                        ? json_pack("[O]", json_array_get(embedding->texts, embedding->answered))
                        : json_incref(embedding->texts);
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
    return embedder->api_version
               ? mp_http_send(task, http, "/embeddings?api-version=%s", embedder->api_version)
               : mp_http_send(task, http, "/embeddings");
}

mp_step mp_embed_ask(mp_task *task, json_t *texts, int64_t limit_ms, mp_embed_then *then)
{
    /* Stores keep its vector, so it can never change. */
    static const char probe[] = "memory";
    mp_embedding *embedding = task->embedding;
    json_decref(embedding->texts);
    embedding->texts = texts;
    if (!mp_json_push(
            texts, mp_embed_text(task->embedding->embedder->document_prefix, NULL, probe, false)))
        return mp_task_finish(task, NULL);
    if (task->target->redacts && !embedding->embedder->local &&
        !mp_redact_list(texts, &(bool){false}))
        return mp_task_finish(task, NULL);
    mp_buf_truncate(&embedding->vectors, 0);
    embedding->after_request = then;
    embedding->asked = text_count(embedding);
    embedding->answered = 0;
    embedding->asked_at = mp_time_monotonic();
    embedding->limit_ms = limit_ms;
    return embedding->embedder->local ? mp_embed_encode(task, take_encoded) : send_next(task);
}

mp_step mp_embed_probe(mp_task *task, int64_t limit_ms, mp_embed_then *then)
{
    return mp_embed_ask(task, json_array(), limit_ms, then);
}
