/* From memories to the lines that a model reads. */
#include "base/text.h"
#include "base/zone/local_times.h"
#include "call/recall.h"
#include "chat/given.h"
#include "chat/secrets.h"
#include "tools/block.h"
#include "tools/excerpt.h"

/* A copy, in the user's time. */
static json_t *as_shown(const mp_call *call, const json_t *memories)
{
    json_t *shown = mp_with_local_times(call->config->zone, memories);
    bool ok = shown != NULL;
    for (size_t i = 0; ok && i < json_array_size(shown); i++) {
        json_t *memory = json_array_get(shown, i);
        if (json_object_get(memory, "shown"))
            json_object_del(memory, "passage");
        ok = mp_json_carry(memory, "content", memory, "shown");
    }
    return mp_json_keep_if(ok && (!call->config->target.redacts || mp_redact_memory(shown, NULL)),
                           shown);
}

/* Takes over `texts`. */
static json_t *join(json_t *texts, const json_t *memories)
{
    json_t *lines = texts ? json_array() : NULL;
    bool ok = lines != NULL;
    for (size_t i = 0; ok && i < json_array_size(texts); i++) {
        json_t *memory = json_array_get(memories, i);
        json_t *text = json_array_get(texts, i);
        json_object_del(memory, "shown");
        ok = json_is_null(text) ||
             mp_json_push(lines,
                          json_pack("{s:O*,s:s,s:O,s:O*,s:O}", "id", json_object_get(memory, "id"),
                                    "digest", mp_given_digest(memory).text, "text", text, "why",
                                    json_object_get(memory, "why"), "item", memory));
        json_object_del(memory, "why");
    }
    json_decref(texts);
    return mp_json_keep_if(ok, lines);
}

/* past.dev has counted the tokens itself. */
static mp_block_budget budget_of(const mp_call *call)
{
    uint64_t cost = (uint64_t)mp_json_int(call->first.args, "max_tokens") * MP_COST_OF_A_TOKEN;
    bool is_counted = call->config->offer.features & MP_FEATURE_PAST;
    return (mp_block_budget){(size_t)mp_json_int(call->first.args, "max_chars"),
                             is_counted || cost > INT32_MAX ? INT32_MAX : (size_t)cost};
}

json_t *mp_recall_block_lines(const mp_call *call, const json_t *hits)
{
    json_t *shown = as_shown(call, hits);
    json_t *texts =
        shown ? mp_block_lines(shown, mp_json_text(call->dialogue, "query"), budget_of(call))
              : NULL;
    json_decref(shown);
    return join(texts, hits);
}

json_t *mp_recall_profile_lines(const mp_call *call, const json_t *facts)
{
    json_t *shown = as_shown(call, facts);
    json_t *texts =
        shown ? mp_profile_lines(shown, (size_t)call->config->target.profile_chars) : NULL;
    json_decref(shown);
    return join(texts, facts);
}

json_t *mp_recall_items(const mp_call *call, const json_t *lines)
{
    json_t *items = json_array();
    bool ok = items != NULL;
    for (size_t i = 0; ok && i < json_array_size(lines); i++) {
        const json_t *item = json_object_get(json_array_get(lines, i), "item");
        ok = !item || mp_json_push(items, json_deep_copy(item));
    }
    return mp_json_keep_if(ok && (!call->config->target.redacts || mp_redact_memory(items, NULL)),
                           items);
}

static const char *reason_for(const mp_call *call, const json_t *line, bool is_profile)
{
    if (is_profile)
        return mp_json_flag(json_object_get(line, "item"), "standing")
                   ? "is a standing fact"
                   : "is among the newest facts";
    if (mp_json_text(line, "why"))
        return mp_json_text(line, "why");
    return call->config->target.backend->service ? "is among the service's best hits"
                                                 : "was given for this message before";
}

json_t *mp_recall_explained(const mp_call *call, const json_t *lines, bool is_profile)
{
    json_t *explained = json_array();
    bool ok = explained != NULL;
    for (size_t i = 0; ok && i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        const json_t *item = json_object_get(line, "item");
        mp_span text = mp_span_trim(mp_json_span(line, "text"));
        ok = mp_json_push(explained, json_pack("{s:O*,s:s%,s:O*,s:s}", "id",
                                               json_object_get(item, "id"), "text", text.start,
                                               text.size, "score", json_object_get(item, "score"),
                                               "why", reason_for(call, line, is_profile)));
    }
    return mp_json_keep_if(ok, explained);
}
