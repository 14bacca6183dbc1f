/* What a visitor is offered. The core refuses the rest in any case. */
#include <sodium.h>

#include "server/page/view.h"

#define ROOM_PREFIX "xroom:"

static bool admits(srv_exchange *x, const char *operation, json_t *args)
{
    json_t *error = NULL;
    json_t *question = json_pack("{ssssso}", "ask", "admit", "op", operation, "args", args);
    json_decref(client_answer(x->client, question, &error));
    bool is_supported = !same_text(error_code(error), "unsupported");
    json_decref(error);
    return is_supported;
}

static void describe_backend(srv_exchange *x)
{
    static const char *const operations[] = {"recent",  "stats",  "update",    "export",
                                             "erase",   "find",   "history",   "profile",
                                             "threads", "upload", "list_rooms"};
    for (size_t i = 0; i < COUNT(operations); i++) {
        json_t *name = json_sprintf("can_%s", operations[i]);
        view_set(x, json_string_value(name), json_boolean(admits(x, operations[i], json_object())));
        json_decref(name);
    }
    view_set(x, "can_filter", json_boolean(admits(x, "recent", json_pack("{ss}", "kind", "fact"))));
    view_set(x, "is_hosted", json_boolean(x->server->settings.is_hosted));
}

/* Only the key's holder can know it. It also fails a form left open under another key. */
static json_t *form_token(const char *secret)
{
    static const unsigned char purpose[] = "mempin page form token";
    unsigned char hash[crypto_generichash_BYTES_MIN];
    char hex[2 * sizeof hash + 1];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)secret, strlen(secret), purpose,
                       sizeof purpose);
    return json_string(sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
}

void view_describe_key(srv_exchange *x)
{
    page_view *view = view_of(x);
    const char *pin = text_of(x->key, "domain");
    if (pin)
        json_object_del(view->place, "domain");
    view->domain = place_part(x, "domain");
    const char *domain = pin ? pin : view->domain;
    bool is_room = domain && strncmp(domain, ROOM_PREFIX, strlen(ROOM_PREFIX)) == 0;
    view_set(x, "token", form_token(x->secret));
    view_set(x, "has_signed_up", json_boolean(is_signup(x->key)));
    view_set(x, "is_confined", json_boolean(pin));
    view_set(x, "has_domain", json_boolean(domain));
    view_set(x, "is_room", json_boolean(is_room));
    view_set(x, "chosen", json_string(view->domain ? view->domain : ""));
    view_set(x, "space", json_string(is_room ? "Shared room" : view->domain ? view->domain : ""));
    view_set(x, "scope", place_link(x, NULL, NULL));
    describe_backend(x);
}

static void describe_room(srv_exchange *x, json_t *list)
{
    const json_t *rooms = json_object_get(list, "rooms");
    for (size_t i = 0; i < json_array_size(rooms); i++) {
        const json_t *room = json_array_get(rooms, i);
        if (!same_text(text_of(room, "address"), view_of(x)->domain))
            continue;
        view_set(x, "space", json_incref(json_object_get(room, "name")));
        view_set(x, "is_guest", json_boolean(!same_text(text_of(room, "role"), "owner")));
        view_set(x, "is_read_only", json_boolean(same_text(text_of(room, "scope"), "read")));
        view_set(x, "is_archived", json_boolean(is_set(room, "archived")));
    }
    view_of(x)->then(x);
}

void view_enter(srv_exchange *x, page_step *then)
{
    page_view *view = view_open_in_domain(x);
    if (!view)
        return;
    view->then = then;
    if (view_is(x, "is_room") && view_is(x, "can_list_rooms"))
        exchange_operate(x, "list_rooms", json_object(), describe_room);
    else
        then(x);
}
