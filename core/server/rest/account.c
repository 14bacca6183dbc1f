/* What belongs to a whole account: its rooms, and the names of its secrets. */
#include "server/rest/endpoints.h"

static json_t *bare_rooms(const rest_request *request, json_t *result)
{
    (void)request;
    return json_incref(json_object_get(result, "rooms"));
}

void rest_list_rooms(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"list_rooms", .reply = bare_rooms};
    rest_serve(x, &endpoint);
}

static json_t *with_next_steps(const rest_request *request, json_t *room)
{
    (void)request;
    json_t *steps = json_sprintf("Give %s as `domain` to use this room.", text_of(room, "address"));
    return json_object_set_new(room, "next_steps", steps) == 0 ? json_incref(room) : NULL;
}

void rest_create_room(srv_exchange *x)
{
    static const rest_field fields[] = {{"name", "name"}, {"description", "description"}, {0}};
    static const rest_endpoint endpoint = {"create_room", fields, .reply = with_next_steps};
    rest_serve(x, &endpoint);
}

static json_t *with_join_url(const rest_request *request, json_t *invitation)
{
    json_t *url = json_sprintf("%s" REST_JOIN_PATH "/%s", request->exchange->origin,
                               text_of(invitation, "code"));
    return json_object_set_new(invitation, "join_url", url) == 0 ? json_incref(invitation) : NULL;
}

void rest_invite(srv_exchange *x)
{
    static const rest_field fields[] = {
        {"scope", "scope"}, {"expires_in_days", "expires_in_days"}, {"max_uses", "max_uses"}, {0}};
    static const rest_endpoint endpoint = {"invite_to_room", fields, .segment = "room_id",
                                           .reply = with_join_url};
    rest_serve(x, &endpoint);
}

void rest_join_room(srv_exchange *x)
{
    static const rest_field fields[] = {{"code", "code"}, {0}};
    static const rest_endpoint endpoint = {"join_room", fields, .reply = with_next_steps};
    rest_serve(x, &endpoint);
}

void rest_join_room_by_url(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"join_room", .segment = "code",
                                           .reply = with_next_steps};
    rest_serve(x, &endpoint);
}

void rest_list_secrets(srv_exchange *x)
{
    static const rest_endpoint endpoint = {.operation = "list_secrets"};
    rest_serve(x, &endpoint);
}
