/* Finds out why a model's read came back empty. tools/diagnostics.h lists what can be found. */
#include <utf8proc.h>

#include "backends/mnemoverse/atom.h"
#include "backends/mnemoverse/mnemoverse.h"
#include "base/text.h"

enum { PROBE_PATIENCE_MS = 4000 };

static mp_step note(mp_task *task, const char *key, json_t *value)
{
    if (!task->diagnostics)
        task->diagnostics = json_object();
    return mp_json_put(task->diagnostics, key, value) ? MP_STEP_DONE : mp_task_finish(task, NULL);
}

static mp_step note_unchecked(mp_task *task)
{
    return task->err->code == MP_OUT_OF_MEMORY ? MP_STEP_FAILED
                                               : note(task, "is_unchecked", json_true());
}

/* The answer is in hand already, so a probe must not run the call past its deadline. */
static mp_step probe(mp_task *task, const char *path, json_t *body,
                     mp_step (*then)(mp_task *, json_t *))
{
    int64_t spare = task->time_left_ms / 2 + 1;
    mp_http http = {json_is_null(body) ? "GET" : "POST",
                    body,
                    MP_READ,
                    then,
                    note_unchecked,
                    .patience_ms = spare < PROBE_PATIENCE_MS ? spare : PROBE_PATIENCE_MS};
    return mp_http_send(task, http, path, NULL);
}

static bool is_plain_search(const mp_task *task)
{
    return task->op == MP_OP_SEARCH && !mp_args_are_filtered(task->args);
}

static mp_step take_newest(mp_task *task, json_t *answer)
{
    json_t *memories = mp_atom_list(task, answer);
    if (!memories)
        return note_unchecked(task);
    bool is_empty = !json_array_size(memories) && !mp_json_text(answer, "next_cursor");
    json_decref(memories);
    return note(task, "is_empty", json_boolean(is_empty));
}

static mp_step take_total(mp_task *task, json_t *stats)
{
    const json_t *total = json_object_get(stats, "total_atoms");
    if (!json_is_integer(total))
        return note_unchecked(task);
    return note(task, "is_empty", json_boolean(json_integer_value(total) == 0));
}

static bool differs_only_in_case(const char *a, const char *b)
{
    const char *a_end = a + strlen(a);
    const char *b_end = b + strlen(b);
    while (a < a_end && b < b_end) {
        if (utf8proc_tolower(mp_text_next(&a, a_end)) != utf8proc_tolower(mp_text_next(&b, b_end)))
            return false;
    }
    return a == a_end && b == b_end;
}

static mp_step take_domains(mp_task *task, json_t *stats)
{
    mp_alias alias;
    const char *wanted = mp_atom_domain(task->domain, &alias);
    const json_t *domains = json_object_get(stats, "domains");
    json_t *similar = NULL;
    if (!json_is_array(domains))
        return note_unchecked(task);
    for (size_t i = 0; i < json_array_size(domains); i++) {
        json_t *name = json_array_get(domains, i);
        if (mp_json_is(name, wanted))
            return note(task, "domain_exists", json_true());
        if (json_is_string(name) && differs_only_in_case(json_string_value(name), wanted))
            similar = name;
    }
    if (similar && note(task, "similar_domain", json_incref(similar)) != MP_STEP_DONE)
        return MP_STEP_FAILED;
    return note(task, "domain_exists", json_false());
}

static mp_step take_rooms(mp_task *task, json_t *answer)
{
    json_t *result = mp_mnemoverse_rooms(task, answer);
    mp_step noted = result ? note(task, "rooms", json_incref(json_object_get(result, "rooms")))
                           : note_unchecked(task);
    json_decref(result);
    bool goes_on = noted == MP_STEP_DONE && !task->domain && is_plain_search(task);
    return goes_on ? probe(task, "/memory/stats", MP_NO_BODY, take_total) : noted;
}

mp_step mp_mnemoverse_explain(mp_task *task)
{
    if (!task->is_for_model || json_array_size(json_object_get(task->result, "items")))
        return MP_STEP_DONE;
    /* Under a pin, nothing about the rest of the account is even asked for. */
    if (task->target->is_pinned)
        return is_plain_search(task)
                   ? probe(task, "/memory/recent",
                           mp_atom_filtered(task, json_pack("{s:i}", "limit", 1)), take_newest)
                   : MP_STEP_DONE;
    if (task->domain && !mp_domain_is_room(task->domain))
        return probe(task, "/memory/stats", MP_NO_BODY, take_domains);
    return probe(task, "/memory/rooms", MP_NO_BODY, take_rooms);
}
