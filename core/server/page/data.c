/* All of the memories at once: downloading them, and erasing them. */
#include <strings.h>

#include "server/page/handlers.h"
#include "server/parse.h"

enum { PAGE_SIZE = 100, PAGE_CHARS = 500000 };

void page_data(srv_exchange *x)
{
    if (view_open_in_domain(x))
        view_show(x, 200, "data");
}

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

/* Takes `error`. Once the stream has begun, this breaks it, so no browser keeps half a file. */
static void fail_download(srv_exchange *x, json_t *error)
{
    view_close(x);
    exchange_refuse(x, 0, error);
}

static void export_next(srv_exchange *x);

static void on_exported(void *exchange, json_t *page, json_t *error)
{
    srv_exchange *x = exchange;
    if (!page) {
        fail_download(x, json_incref(error));
        return;
    }
    if (!text_of(view_of(x)->data, "next_cursor")) {
        exchange_add_header(x, "Content-Disposition", "attachment; filename=\"memories.jsonl\"");
        exchange_stream(x, "application/x-ndjson");
    }
    view_set(x, "next_cursor", json_incref(json_object_get(page, "next_cursor")));
    if (!view_of(x)->is_whole || !send_lines(x, json_object_get(page, "items"))) {
        fail_download(x, NULL);
    } else if (text_of(page, "next_cursor")) {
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

void page_download(srv_exchange *x)
{
    if (view_open(x))
        export_next(x);
}

static void on_erased(srv_exchange *x, json_t *result)
{
    (void)result;
    view_redirect(x, "/memories", "erased");
}

void page_erase(srv_exchange *x)
{
    page_view *view = view_open_in_domain(x);
    if (!view)
        return;
    view->retry = "data";
    const char *typed = text_of(view->form, "confirm");
    if (typed && strcasecmp(typed, "erase") == 0)
        view_operate(x, "erase", json_object(), on_erased);
    else
        exchange_refuse(
            x, 0, error_new("invalid_argument", "nothing was erased; type “erase” to confirm"));
}
