/* Where the visitor is. Each form and each link to the editor carries it in its query, so that the
 * visitor comes back to the same row.
 *
 *   in              the list's path, without its slash
 *   domain          the chosen one
 *   q, show         a search's words; `outdated` or `hidden`
 *   thread, id      the chat that is open, or the memory whose versions are
 *   from, cursor    the page: see list.c
 *   at              the row's index on that page */
#include <stdlib.h>

#include "server/page/view.h"

/* Only these can come to stand in a redirect. */
static const char *list_named(const char *name)
{
    static const char *const lists[] = {"memories", "memory", "chats", "chat", "documents"};
    for (size_t i = 0; i < COUNT(lists); i++) {
        if (same_text(lists[i], name))
            return lists[i];
    }
    return NULL;
}

static bool is_number(const char *text)
{
    enum { MOST_DIGITS = 9 };
    size_t digits = text ? strspn(text, "0123456789") : 0;
    return digits && digits <= MOST_DIGITS && !text[digits];
}

static const char *parameter(srv_exchange *x, const char *name)
{
    const char *value = exchange_query(x, name);
    return value && value[strspn(value, " \t")] ? value : NULL;
}

static const char *number(srv_exchange *x, const char *name)
{
    return is_number(exchange_query(x, name)) ? exchange_query(x, name) : NULL;
}

json_t *place_read(srv_exchange *x)
{
    const char *own = x->route ? list_named(x->route->path + 1) : NULL;
    const char *named = own ? own : list_named(exchange_query(x, "in"));
    const char *list = named ? named : "memories";
    return json_pack(
        "{ssss*ss*ss*ss*ss*ss*ss*ss*}", "in", list, "domain", parameter(x, "domain"), "q",
        parameter(x, "q"), "show", parameter(x, "show"), "thread", parameter(x, "thread"), "id",
        same_text(list, "memory") ? parameter(x, "id") : NULL, "from", number(x, "from"), "cursor",
        parameter(x, "cursor"), "at", own ? NULL : number(x, "at"));
}

void place_set(srv_exchange *x, const char *name, json_t *value)
{
    page_view *view = view_of(x);
    view->is_whole &= json_object_set_new(view->place, name, value) == 0;
}

long long place_offset(srv_exchange *x)
{
    const char *from = place_part(x, "from");
    return from ? strtoll(from, NULL, 10) : 0;
}

json_t *place_address(srv_exchange *x, json_t *changes)
{
    json_t *parts = json_copy(view_of(x)->place), *value, *address = NULL;
    const char *name;
    bool is_whole = json_object_update(parts, changes) == 0;
    json_object_foreach (changes, name, value) {
        if (json_is_null(value))
            json_object_del(parts, name);
    }
    json_object_del(parts, "in");
    json_object_del(parts, "at");
    json_t *query = query_from(parts);
    const char *row = place_part(x, "at");
    if (is_whole && query)
        address = json_sprintf("/%s%s%s%s", place_part(x, "in"), json_string_value(query),
                               row ? "#row-" : "", row ? row : "");
    json_decref(query);
    json_decref(changes);
    return address;
}

json_t *place_link(srv_exchange *x, const char *name, const char *value)
{
    return query_from(json_pack("{ss*ss*}", "domain", view_of(x)->domain, name ? name : "", value));
}
