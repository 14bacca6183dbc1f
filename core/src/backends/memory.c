#include "backends/memory.h"

bool mp_memory_is_among(const json_t *memory, const json_t *memories)
{
    for (size_t i = 0; i < json_array_size(memories); i++) {
        if (json_equal(json_object_get(memory, "id"),
                       json_object_get(json_array_get(memories, i), "id")))
            return true;
    }
    return false;
}

bool mp_memory_is_superseded(const json_t *memory)
{
    return json_object_get(memory, "superseded_by") || json_object_get(memory, "superseded_at");
}

bool mp_memory_is_document(const json_t *memory)
{
    return mp_json_is(json_object_get(memory, "kind"), "document");
}

bool mp_memory_is_hidden(const json_t *memory)
{
    return mp_json_flag(memory, "hidden");
}

bool mp_memory_is_turn(const json_t *memory)
{
    return json_object_get(memory, "speaker") && !mp_memory_is_document(memory);
}

bool mp_memory_is_fact(const json_t *memory)
{
    return !json_object_get(memory, "speaker") && !mp_memory_is_document(memory);
}

bool mp_memory_is_assistants(const json_t *memory)
{
    return mp_memory_is_turn(memory) && mp_json_is(json_object_get(memory, "speaker"), "assistant");
}

bool mp_memory_has_date_only(const json_t *memory)
{
    return mp_json_flag(memory, "date_only") ||
           json_string_length(json_object_get(memory, "timestamp")) == MP_DATE_SIZE;
}

bool mp_memory_check_kind(const json_t *memory, mp_error *err)
{
    const json_t *kind = json_object_get(memory, "kind");
    if (mp_json_flag(memory, "standing") && !mp_memory_is_fact(memory))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "only a fact can be `standing`; leave out that, or `speaker` and `kind`");
    if (json_object_get(memory, "speaker"))
        return !mp_json_is(kind, "fact") ||
               mp_fail(err, MP_INVALID_ARGUMENT, "a fact has no `speaker`; leave out `kind`");
    return !mp_json_is(kind, "turn") ||
           mp_fail(err, MP_INVALID_ARGUMENT, "a turn needs its `speaker`; give one");
}

const char *mp_memory_date_key(const json_t *memory)
{
    return json_object_get(memory, "updated_at") && !mp_memory_is_turn(memory) ? "updated_at"
                                                                               : "timestamp";
}

mp_time mp_memory_date(const json_t *memory)
{
    return mp_json_time(memory, mp_memory_date_key(memory), MP_TIME_MIN);
}
