/* The project's audiences and identities, as the service describes them. */
#include "backends/past/past.h"

static mp_step take_audiences(mp_task *task, json_t *answer)
{
    json_t *audiences = json_object_get(answer, "audiences");
    if (!json_is_array(audiences))
        return mp_http_unreadable(task, "a list of `audiences`");
    return mp_task_finish(task, json_pack("{s:O}", "audiences", audiences));
}

mp_step mp_past_list_audiences(mp_task *task)
{
    return mp_http_send(task, (mp_http){"GET", MP_NO_BODY, MP_READ, .then = take_audiences},
                        "/api/v1/audiences");
}

static mp_step take_identities(mp_task *task, json_t *answer)
{
    json_t *identities = json_object_get(answer, "identities");
    const char *cursor = mp_json_flag(answer, "hasMore") ? mp_json_text(answer, "endCursor") : NULL;
    if (!json_is_array(identities))
        return mp_http_unreadable(task, "a list of `identities`");
    return mp_task_finish(task, json_pack("{s:O,s:o}", "identities", identities, "next_cursor",
                                          mp_json_text_or_null(cursor)));
}

mp_step mp_past_list_identities(mp_task *task)
{
    mp_http http = {"GET", MP_NO_BODY, MP_READ, .then = take_identities};
    const char *cursor = mp_json_text(task->args, "cursor");
    if (!json_object_get(task->args, "limit"))
        return cursor ? mp_http_send(task, http, "/api/v1/identities?after=%s", cursor)
                      : mp_http_send(task, http, "/api/v1/identities");
    mp_number limit = mp_number_of(mp_json_int(task->args, "limit"));
    return cursor ? mp_http_send(task, http, "/api/v1/identities?limit=%s&after=%s", limit.text,
                                 cursor)
                  : mp_http_send(task, http, "/api/v1/identities?limit=%s", limit.text);
}
