/* `context`: the recall block for one user message. */
#include "base/id.h"
#include "base/text.h"
#include "base/zone/local_times.h"
#include "call/flow.h"
#include "tools/block.h"
#include "tools/excerpt.h"

#define REUSE_TIME MP_MINUTE
enum { MAX_REUSABLE = 32, QUERY_EDGE = 1000, WIDER_SEARCH = 100 };

/* Middleware asks again on each step of a tool loop, and a service charges for each. An own store
 * is simply asked again, so it never serves what another process has forgotten. */
static bool is_worth_reusing(const mp_call *call)
{
    return call->config->target.backend->service != NULL;
}

static bool name_question(const mp_call *call, mp_id_text *key)
{
    mp_buf text = {0};
    mp_json_dump(&text, call->first.args);
    *key = mp_id_format(mp_id_derive((mp_id){{0}}, text.data, text.size));
    bool ok = !text.failed;
    mp_buf_free(&text);
    return ok;
}

static json_t *earlier_answer(const mp_call *call)
{
    mp_id_text key;
    if (!is_worth_reusing(call) || !name_question(call, &key))
        return NULL;
    const json_t *entry = json_object_get(*call->context->recalls, key.text);
    bool is_fresh = mp_json_int(entry, "removals") == *call->context->removals &&
                    mp_time_monotonic() - mp_json_int(entry, "time") < REUSE_TIME;
    return is_fresh ? json_object_get(entry, "result") : NULL;
}

/* Filed under the count of removals from before the search, so that one meanwhile voids it. */
static void keep_answer(const mp_call *call, json_t *result)
{
    json_t **recalls = call->context->recalls;
    mp_id_text key;
    if (!result || !is_worth_reusing(call) || !name_question(call, &key))
        return;
    if (!*recalls)
        *recalls = json_object();
    json_object_del(*recalls, key.text);
    if (json_object_size(*recalls) >= MAX_REUSABLE)
        json_object_del(*recalls, json_object_iter_key(json_object_iter(*recalls)));
    mp_json_put(*recalls, key.text,
                json_pack("{s:I,s:I,s:O}", "removals", (json_int_t)call->removals_at_start, "time",
                          (json_int_t)mp_time_monotonic(), "result", result));
}

static bool has_token_budget(const mp_call *call)
{
    return call->config->offer.features & MP_FEATURE_PAST;
}

/* Capture stores the message itself after a loop's first step, and whenever it was asked before.
 * An own store has left such turns out already. */
static void drop_redundant(const mp_call *call, json_t *hits)
{
    const json_t *message = json_object_get(call->first.args, "query");
    for (size_t i = 0; i < json_array_size(hits);) {
        if (mp_hit_is_redundant(json_array_get(hits, i), message, hits, i))
            json_array_remove(hits, i);
        else
            i++;
    }
}

static void keep_first(json_t *hits, size_t count)
{
    while (json_array_size(hits) > count)
        json_array_remove(hits, json_array_size(hits) - 1);
}

/* past.dev has counted the tokens itself. */
static mp_block_budget budget_of(const mp_call *call)
{
    uint64_t cost = (uint64_t)mp_json_int(call->first.args, "max_tokens") * MP_COST_OF_A_TOKEN;
    return (mp_block_budget){(size_t)mp_json_int(call->first.args, "max_chars"),
                             has_token_budget(call) || cost > INT32_MAX ? INT32_MAX : (size_t)cost};
}

static mp_step search(mp_call *call, int64_t limit);

static mp_step after_search(mp_call *call, bool succeeded)
{
    if (!succeeded)
        return MP_STEP_FAILED;
    json_t *hits = json_object_get(call->task.result, "items");
    int64_t wanted = mp_json_int(call->first.args, "limit");
    int64_t asked = mp_json_int(call->task.args, "limit");
    bool was_full = (int64_t)json_array_size(hits) == asked;
    drop_redundant(call, hits);
    /* A service cannot filter first, so it is asked once more, for many. */
    if (was_full && (int64_t)json_array_size(hits) < wanted && asked < WIDER_SEARCH)
        return search(call, WIDER_SEARCH);
    keep_first(hits, (size_t)wanted);
    mp_buf text = {0};
    json_t *local = mp_with_local_times(call->config->zone, hits);
    size_t shown =
        mp_block_write(&text, local, mp_json_text(call->task.args, "query"), budget_of(call));
    text.failed |= !local;
    json_decref(local);
    keep_first(hits, shown);
    bool is_degraded = mp_json_flag(call->task.result, "degraded");
    json_t *result = json_pack("{s:o,s:O,s:b}", "text", mp_json_from_buf(&text), "items", hits,
                               "degraded", is_degraded);
    mp_buf_free(&text);
    if (result && !mp_json_carry(result, "loading", call->task.result, "loading")) {
        json_decref(result);
        result = NULL;
    }
    keep_answer(call, result);
    return mp_call_finish(call, result);
}

/* A long message is mostly something pasted, with the question at one end of it. */
static json_t *shortened(const json_t *query)
{
    const char *text = json_string_value(query);
    size_t size = json_string_length(query);
    size_t length = mp_text_length(text, size);
    if (length <= 2 * (size_t)QUERY_EDGE)
        return json_stringn(text, size);
    size_t spare = size;
    const char *start = mp_text_trim(text, &spare);
    return json_sprintf("%.*s %s", (int)mp_text_prefix(start, spare, QUERY_EDGE), start,
                        text + mp_text_prefix(text, size, length - QUERY_EDGE));
}

static json_t *search_arguments(const mp_call *call, int64_t limit)
{
    const json_t *args = call->first.args;
    const char *domain = call->first.domain ? call->first.domain : MP_DEFAULT_DOMAIN;
    return json_pack("{s:o,s:s,s:I,s:b,s:O*}", "query", shortened(json_object_get(args, "query")),
                     "domain", domain, "limit", (json_int_t)limit, "include_superseded",
                     json_is_false(json_object_get(args, "skip_superseded")), "max_tokens",
                     has_token_budget(call) ? json_object_get(args, "max_tokens") : NULL);
}

static mp_step search(mp_call *call, int64_t limit)
{
    mp_step step =
        mp_call_perform_named(call, "search", search_arguments(call, limit), after_search);
    call->task.message = json_object_get(call->first.args, "query");
    return step;
}

mp_step mp_context_start(mp_call *call)
{
    mp_call_set_task_aside(call);
    if (!json_object_get(call->first.args, "query"))
        return mp_call_finish(call,
                              json_pack("{s:s,s:[],s:b}", "text", "", "items", "degraded", false));
    json_t *earlier = earlier_answer(call);
    if (earlier)
        return mp_call_finish(call, json_incref(earlier));
    call->removals_at_start = *call->context->removals;
    return search(call, mp_json_int(call->first.args, "limit"));
}
