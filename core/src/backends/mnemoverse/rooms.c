#include "backends/mnemoverse/mnemoverse.h"
#include "backends/mnemoverse/shape.h"

/* clang-format off */
#define ROOM \
    {"room_id", MP_NAME, .required = true}, {"address", MP_NAME, .required = true}, \
    {"name", .type = MP_NAME}
/* clang-format on */

static mp_step take_created(mp_task *task, json_t *answer)
{
    static const mp_field shape[] = {ROOM, {0}};
    return mp_shape_finish(task, shape, answer);
}

mp_step mp_mnemoverse_create_room(mp_task *task)
{
    return mp_http_send(task,
                        (mp_http){"POST", json_incref(task->args), MP_CHANGE, .then = take_created},
                        "/memory/rooms");
}

static mp_step take_invitation(mp_task *task, json_t *answer)
{
    const json_t *message = json_object_get(answer, "share_message");
    const char *to_share = message && !json_is_null(message) ? "share_message" : "join_url";
    const mp_field shape[] = {
        {to_share, MP_NAME, .required = true, .as = "share_message"},
        {"join_url", .type = MP_NAME},
        {"code", .type = MP_NAME},
        {"scope", .type = MP_NAME},
        {"room_address", .type = MP_NAME},
        {"expires_at", MP_STRING, .nullable = true},
        {0},
    };
    return mp_shape_finish(task, shape, answer);
}

mp_step mp_mnemoverse_invite(mp_task *task)
{
    const json_t *args = task->args;
    json_t *body = json_pack("{s:O*,s:O*,s:O*}", "scope", json_object_get(args, "scope"),
                             "expires_in_days", json_object_get(args, "expires_in_days"),
                             "max_uses", json_object_get(args, "max_uses"));
    return mp_http_send(task, (mp_http){"POST", body, MP_CHANGE, .then = take_invitation},
                        "/memory/rooms/%s/invites", mp_json_text(args, "room_id"));
}

static mp_step take_joined(mp_task *task, json_t *answer)
{
    static const mp_field shape[] = {
        ROOM,
        {"scope", .type = MP_NAME},
        {"already_member", .type = MP_BOOLEAN},
        {0},
    };
    return mp_shape_finish(task, shape, answer);
}

mp_step mp_mnemoverse_join_room(mp_task *task)
{
    mp_http http = {"POST", json_incref(task->args), MP_REPEATABLE_CHANGE, .then = take_joined};
    return mp_http_send(task, http, "/memory/rooms/join");
}

static bool is_room_list(const json_t *answer)
{
    for (size_t i = 0; i < json_array_size(answer); i++) {
        const json_t *row = json_array_get(answer, i);
        const json_t *archived = json_object_get(row, "archived");
        if (!json_is_object(row) ||
            (archived && !json_is_boolean(archived) && !json_is_null(archived)))
            return false;
    }
    return json_is_array(answer);
}

static bool add_room(json_t *rooms, const json_t *row)
{
    static const mp_field shape[] = {
        {"room_id", MP_NAME, .required = true},
        {"name", .type = MP_NAME},
        {"address", .type = MP_NAME},
        {"role", MP_NAME, .required = true},
        {"scope", .type = MP_NAME},
        {0},
    };
    if (!mp_shape_fits(shape, row))
        return true;
    json_t *room = mp_shape_pick(shape, row);
    return mp_json_push(rooms, room) &&
           (json_object_get(room, "address") ||
            mp_json_put(room, "address",
                        json_pack("s+", MP_ROOM_PREFIX, mp_json_text(room, "room_id")))) &&
           mp_json_put(room, "archived", json_boolean(mp_json_flag(row, "archived")));
}

json_t *mp_mnemoverse_rooms(mp_task *task, const json_t *answer)
{
    if (!is_room_list(answer)) {
        mp_http_unreadable(task, "a list of rooms");
        return NULL;
    }
    json_t *result = json_pack("{s:[]}", "rooms");
    bool ok = result != NULL;
    for (size_t i = 0; ok && i < json_array_size(answer); i++)
        ok = add_room(json_object_get(result, "rooms"), json_array_get(answer, i));
    if (ok)
        return result;
    json_decref(result);
    mp_no_memory(task->err);
    return NULL;
}

static mp_step take_rooms(mp_task *task, json_t *answer)
{
    json_t *result = mp_mnemoverse_rooms(task, answer);
    return result ? mp_task_finish(task, result) : MP_STEP_FAILED;
}

mp_step mp_mnemoverse_list_rooms(mp_task *task)
{
    return mp_http_send(task, (mp_http){"GET", MP_NO_BODY, MP_READ, .then = take_rooms},
                        "/memory/rooms");
}
