/* An account's domains and rooms, for a key that is not confined to one. */
#include "server/page/handlers.h"
#include "server/page/words.h"

enum { DOMAINS = 200 };

static json_t *link_to(const char *domain)
{
    return query_from(json_pack("{ss}", "domain", domain));
}

static const char *standing_in(const json_t *room)
{
    if (is_set(room, "archived"))
        return "Closed";
    if (same_text(text_of(room, "role"), "owner"))
        return "Yours";
    return same_text(text_of(room, "scope"), "read") ? "You can read" : "You can read and write";
}

static void show_domains(srv_exchange *x, json_t *list)
{
    json_t *rooms = json_object_get(list, "rooms");
    for (size_t i = 0; i < json_array_size(rooms); i++) {
        json_t *room = json_array_get(rooms, i);
        json_t *about = json_pack("{soss}", "link", link_to(text_of(room, "address")), "rights",
                                  standing_in(room));
        view_of(x)->is_whole &= json_object_update_new(room, about) == 0;
    }
    view_set(x, "rooms", json_incref(rooms));
    view_set(x, "has_rooms", json_boolean(json_array_size(rooms)));
    view_set(x, "has_any", json_boolean(json_array_size(rooms) || view_is(x, "has_domains")));
    view_show(x, 200, "domains");
}

static void on_domains(srv_exchange *x, json_t *stats)
{
    const json_t *all = json_object_get(stats, "domains");
    json_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(all) && i < DOMAINS; i++) {
        const json_t *domain = json_array_get(all, i);
        const char *name = text_of(domain, "name");
        json_t *row = json_pack("{sssoso}", "name", name, "link", link_to(name), "count",
                                words_for_memories(count_of(domain, "memories")));
        view_of(x)->is_whole &= json_array_append_new(shown, row) == 0;
    }
    view_set(x, "domains", shown);
    view_set(x, "has_domains", json_boolean(json_array_size(all)));
    if (json_array_size(all) > DOMAINS)
        view_set(x, "unlisted", words_for_number((long long)json_array_size(all) - DOMAINS));
    exchange_operate(x, "list_rooms", json_object(), show_domains);
}

/* In front of a hosted backend every key is confined, so this is an own store. */
void page_domains(srv_exchange *x)
{
    if (!view_open(x))
        return;
    if (view_is(x, "is_confined"))
        view_redirect(x, "/memories", NULL);
    else
        exchange_operate(x, "stats", json_object(), on_domains);
}
