/* The export, streamed a page at a time. An account's has no rooms, so each of those follows it. */
#include "server/page/handlers.h"
#include "server/parse.h"

enum { PAGE_SIZE = 100, PAGE_CHARS = 500000 };

static bool send_lines(srv_exchange *x, const json_t *items)
{
    srv_buffer lines = {0};
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < json_array_size(items); i++)
        is_whole = buffer_add_json(&lines, json_array_get(items, i)) && buffer_add(&lines, "\n", 1);
    if (is_whole)
        exchange_send(x, buffer_data(&lines), lines.size);
    buffer_free(&lines);
    return is_whole;
}

/* Once the stream has begun, this breaks it, so no browser keeps half a file. */
static void fail_download(srv_exchange *x, json_t *error)
{
    view_close(x);
    exchange_refuse(x, 0, json_incref(error));
}

/* False if there is none left. Nobody can read one that is archived. */
static bool turn_to_next_room(page_view *view)
{
    const json_t *room;
    do
        room = json_array_get(json_object_get(view->data, "rooms"), view->at++);
    while (is_set(room, "archived"));
    view->domain = text_of(room, "address");
    return room != NULL;
}

static void export_next(srv_exchange *x);

static void on_exported(void *exchange, json_t *page, json_t *error)
{
    srv_exchange *x = exchange;
    if (!page) {
        fail_download(x, error);
        return;
    }
    if (!json_object_get(view_of(x)->data, "next_cursor")) {
        exchange_add_header(x, "Content-Disposition", "attachment; filename=\"memories.jsonl\"");
        exchange_stream(x, "application/x-ndjson");
    }
    view_set(x, "next_cursor", json_incref(json_object_get(page, "next_cursor")));
    if (!view_of(x)->is_whole || !send_lines(x, json_object_get(page, "items"))) {
        fail_download(x, NULL);
    } else if (text_of(page, "next_cursor") || turn_to_next_room(view_of(x))) {
        exchange_when_drained(x, export_next);
    } else {
        view_close(x);
        exchange_end(x, true);
    }
}

static void export_next(srv_exchange *x)
{
    const page_view *view = view_of(x);
    if (exchange_is_hung_up(x)) {
        view_close(x);
        exchange_end(x, false);
        return;
    }
    json_t *request =
        json_pack("{sss{ss*ss*sisi}}", "op", "export", "args", "domain", view->domain, "cursor",
                  text_of(view->data, "next_cursor"), "limit", PAGE_SIZE, "max_chars", PAGE_CHARS);
    if (!calls_start(x->server->calls, x->client, request, on_exported, x))
        fail_download(x, NULL);
}

static void on_rooms(srv_exchange *x, json_t *list)
{
    view_set(x, "rooms", json_incref(json_object_get(list, "rooms")));
    export_next(x);
}

void page_download(srv_exchange *x)
{
    if (!view_open(x))
        return;
    if (view_is(x, "has_domain"))
        export_next(x);
    else
        exchange_operate(x, "list_rooms", json_object(), on_rooms);
}
