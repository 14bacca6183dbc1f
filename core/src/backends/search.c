/* What a search is on every backend, around the step that does it. */
#include "backends/search.h"

bool mp_search_lists_all(const mp_task *task)
{
    const mp_backend *backend = task->target->backend;
    /* In a chat, an asterisk corrects a typo. */
    return mp_json_flag(task->args, "is_wildcard") && !task->dialogue &&
           backend->steps[MP_OP_RECENT] &&
           (backend->features & MP_FEATURE_HISTORY ||
            !mp_json_flag(task->args, "include_superseded"));
}

/* A page that a service gave no cursor for has more after it too. */
static bool turn_page_into_hits(mp_task *task)
{
    json_t *items = json_object_get(task->result, "items");
    bool more = !json_is_null(json_object_get(task->result, "next_cursor"));
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!mp_json_put(json_array_get(items, i), "score", json_real(1)))
            return false;
    }
    return mp_task_finish(task, mp_hits_result(items, more)) == MP_STEP_DONE;
}

static bool mark_origins(const mp_task *task)
{
    const json_t *hits = json_object_get(task->result, "items");
    for (size_t i = 0; i < json_array_size(hits); i++) {
        json_t *hit = json_array_get(hits, i);
        bool is_own = mp_json_is(json_object_get(hit, "domain"), task->domain);
        if (!mp_json_put(hit, "shared", json_boolean(!is_own)))
            return false;
    }
    return true;
}

mp_step mp_search_finish(mp_task *task)
{
    bool ok = (!mp_search_lists_all(task) || turn_page_into_hits(task)) &&
              (!task->target->also_read || mark_origins(task));
    return ok ? MP_STEP_DONE : mp_task_finish(task, NULL);
}
