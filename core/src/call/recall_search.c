/* The search behind a block. An own store chooses by itself: see backends/own/recall. A service
 * gives its best hits, of which those that tell nothing are left out here. */
#include "base/text.h"
#include "call/recall.h"
#include "chat/dialogue.h"
#include "chat/given.h"
#include "chat/secrets.h"
#include "chat/utterance.h"

#define REUSE_TIME MP_MINUTE
enum { MAX_REUSABLE = 32, QUERY_EDGE = 1000, WIDER_SEARCH = 100 };

static bool name_question(const mp_call *call, mp_id_text *key)
{
    mp_buf text = {0};
    mp_json_dump(&text, call->task.args);
    *key = mp_id_format(mp_id_derive((mp_id){{0}}, text.data, text.size));
    bool ok = !text.failed;
    mp_buf_free(&text);
    return ok;
}

/* A tool loop may ask again on each step, and a service charges for each. An own store is simply
 * asked again, so it never serves what another process has forgotten. */
static const json_t *earlier_answer(const mp_call *call)
{
    mp_id_text key;
    if (!call->config->target.backend->service || !name_question(call, &key))
        return NULL;
    const json_t *entry = json_object_get(*call->context->recalls, key.text);
    bool is_fresh = mp_json_int(entry, "removals") == *call->context->removals &&
                    mp_time_monotonic() - mp_json_int(entry, "time") < REUSE_TIME;
    return is_fresh ? json_object_get(entry, "result") : NULL;
}

/* Filed under the count of removals from before the search, so that one meanwhile voids it. */
static void keep_answer(const mp_call *call)
{
    json_t **recalls = call->context->recalls;
    mp_id_text key;
    if (!name_question(call, &key))
        return;
    if (!*recalls)
        *recalls = json_object();
    json_object_del(*recalls, key.text);
    if (json_object_size(*recalls) >= MAX_REUSABLE)
        json_object_del(*recalls, json_object_iter_key(json_object_iter(*recalls)));
    mp_json_put(*recalls, key.text,
                json_pack("{s:I,s:I,s:o}", "removals", (json_int_t)call->removals_at_start, "time",
                          (json_int_t)mp_time_monotonic(), "result",
                          json_deep_copy(call->task.result)));
}

static bool is_captured(const json_t *hit)
{
    return mp_text_starts_with(mp_json_span(hit, "ref").start, MP_CAPTURED_PREFIX);
}

static bool tells_nothing(const json_t *turn)
{
    enum { MOST_WORDS_OF_A_BARE_QUESTION = 12 };
    mp_utterance said = mp_utterance_of(mp_json_span(turn, "content"));
    return said.is_small_talk || (mp_memory_is_assistants(turn) && said.cues & MP_CUE_IGNORANCE) ||
           (said.only_asks && !mp_memory_is_assistants(turn) &&
            (!mp_is_personal(&said) || said.words <= MOST_WORDS_OF_A_BARE_QUESTION));
}

static bool is_needless(const mp_call *call, const json_t *hits, size_t at)
{
    const json_t *hit = json_array_get(hits, at);
    const json_t *content = json_object_get(hit, "content");
    const json_t *held = json_object_get(call->dialogue, "held");
    for (size_t i = 0; i < json_array_size(held); i++) {
        if (mp_json_is(json_object_get(json_array_get(held, i), "digest"),
                       mp_given_digest(hit).text))
            return true;
    }
    for (size_t i = 0; is_captured(hit) && i < at; i++) {
        if (mp_texts_say_the_same(content, json_object_get(json_array_get(hits, i), "content")))
            return true;
    }
    return is_captured(hit) && (mp_dialogue_holds(call->dialogue, content) || tells_nothing(hit));
}

/* The assistant's words go after the user's. */
static bool sift(const mp_call *call, json_t *hits)
{
    for (size_t i = 0; i < json_array_size(hits);) {
        if (is_needless(call, hits, i))
            json_array_remove(hits, i);
        else
            i++;
    }
    for (size_t i = 0, left = json_array_size(hits); left; left--) {
        json_t *hit = json_array_get(hits, i);
        if (!mp_memory_is_assistants(hit))
            i++;
        else if (json_array_append(hits, hit) != 0 || json_array_remove(hits, i) != 0)
            return false;
    }
    return true;
}

static mp_step search(mp_call *call, int64_t limit);

static mp_step take_hits(mp_call *call)
{
    json_t *hits = json_object_get(call->task.result, "items");
    size_t wanted = (size_t)mp_json_int(call->first.args, "limit");
    size_t asked = (size_t)mp_json_int(call->task.args, "limit");
    bool was_full = json_array_size(hits) == asked;
    if (!sift(call, hits))
        return mp_call_finish(call, NULL);
    /* A service cannot filter first, so it is asked once more, for many. */
    if (was_full && json_array_size(hits) < wanted && asked < WIDER_SEARCH)
        return search(call, WIDER_SEARCH);
    while (json_array_size(hits) > wanted)
        json_array_remove(hits, json_array_size(hits) - 1);
    return call->after_recall(call, true);
}

static mp_step after_search(mp_call *call, bool succeeded)
{
    if (!succeeded || !call->config->target.backend->service)
        return call->after_recall(call, succeeded);
    keep_answer(call);
    return take_hits(call);
}

/* A long message is mostly something pasted, with the question at one end of it. */
static json_t *shortened(json_t *query)
{
    const char *text = json_string_value(query);
    size_t size = json_string_length(query);
    size_t length = mp_text_length(text, size);
    if (length <= 2 * (size_t)QUERY_EDGE)
        return json_incref(query);
    size_t spare = size;
    const char *start = mp_text_trim(text, &spare);
    return json_sprintf("%.*s %s", (int)mp_text_prefix(start, spare, QUERY_EDGE), start,
                        text + mp_text_prefix(text, size, length - QUERY_EDGE));
}

static mp_step search(mp_call *call, int64_t limit)
{
    const json_t *given = call->first.args;
    bool counts_tokens = call->config->offer.features & MP_FEATURE_PAST;
    json_t *args =
        json_pack("{s:O,s:s,s:I,s:b,s:O*}", "query", json_object_get(call->dialogue, "query"),
                  "domain", mp_recall_domain(call), "limit", (json_int_t)limit,
                  "include_superseded", json_is_false(json_object_get(given, "skip_superseded")),
                  "max_tokens", counts_tokens ? json_object_get(given, "max_tokens") : NULL);
    mp_step step = mp_call_perform_named(call, "search", args, after_search);
    call->task.dialogue = call->dialogue;
    const json_t *earlier = step == MP_STEP_NEXT ? earlier_answer(call) : NULL;
    if (!earlier)
        return step;
    call->task_is_running = false;
    return mp_task_finish(&call->task, json_deep_copy(earlier)) == MP_STEP_DONE ? take_hits(call)
                                                                                : MP_STEP_FAILED;
}

mp_step mp_recall_search(mp_call *call, mp_continuation *then)
{
    call->after_recall = then;
    if ((call->config->target.redacts && !mp_redact_memory(call->dialogue, NULL)) ||
        !mp_json_put(call->dialogue, "query", shortened(json_object_get(call->dialogue, "query"))))
        return mp_call_finish(call, NULL);
    return search(call, mp_json_int(call->first.args, "limit"));
}
