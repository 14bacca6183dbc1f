/* The lists: of a domain's memories, newest first or by a search, and of an account's domains. */
#include "server/page/form.h"
#include "server/page/handlers.h"
#include "server/page/words.h"

enum {
    PAGE_SIZE = 25,
    PAGE_CHARS = 200000,
    HITS = 50,
    DOMAINS = 200,
    LONG_TEXT = 600, /* In bytes. It then gets a box that scrolls. */
    LONG_LINES = 10,
};

static bool is_long(const char *text)
{
    size_t size = 0, lines = 1;
    for (; text && text[size] && size <= LONG_TEXT; size++)
        lines += text[size] == '\n';
    return size > LONG_TEXT || lines > LONG_LINES;
}

static bool describe_memory(const page_view *view, json_t *memory, size_t index)
{
    json_t *edit = query_from(json_pack("{ss*ss*ss*ss*}", "id", text_of(memory, "id"), "domain",
                                        view->domain, "q", view->query, "cursor", view->cursor));
    bool is_replaced = text_of(memory, "superseded_by") || text_of(memory, "superseded_at");
    return json_object_update_new(memory, json_pack("{sososisbsb}", "edit", edit, "date",
                                                    words_for_date(text_of(memory, "timestamp")),
                                                    "index", (int)index, "is_long",
                                                    is_long(text_of(memory, "content")),
                                                    "is_replaced", is_replaced)) == 0;
}

static void show_memories(srv_exchange *x, json_t *result)
{
    page_view *view = view_of(x);
    json_t *items = json_object_get(result, "items");
    for (size_t i = 0; i < json_array_size(items); i++)
        view->is_whole &= describe_memory(view, json_array_get(items, i), i);
    view_set(x, "items", json_incref(items));
    view_set(x, "shown", words_for_memories((long long)json_array_size(items)));
    view_set(x, "has_more", json_boolean(is_set(result, "more")));
    view_set(x, "is_degraded", json_boolean(is_set(result, "degraded")));
    view_set(x, "is_older", json_boolean(view->cursor && !view->query));
    const char *next = text_of(result, "next_cursor");
    if (next)
        view_set(x, "older",
                 query_from(json_pack("{ss*ss}", "domain", view->domain, "cursor", next)));
    view_show(x, 200, "memories");
}

/* A memory that was replaced is still held, so its owner sees it too. */
static void fetch_memories(srv_exchange *x)
{
    const page_view *view = view_of(x);
    json_t *history = is_set(view->data, "has_history") ? json_true() : NULL;
    if (view->query)
        view_operate(x, "search",
                     json_pack("{sssiso*}", "query", view->query, "limit", HITS,
                               "include_superseded", history),
                     show_memories);
    else if (is_set(view->data, "can_recent"))
        view_operate(x, "recent",
                     json_pack("{ss*sisiso*}", "cursor", view->cursor, "limit", PAGE_SIZE,
                               "max_chars", PAGE_CHARS, "include_superseded", history),
                     show_memories);
    else
        view_show(x, 200, "memories");
}

static void on_counted(srv_exchange *x, json_t *stats)
{
    long long count = count_of(stats, "memories"), cap = count_of(x->key, "max_memories");
    view_set(x, "count", cap ? words_for_number(count) : words_for_memories(count));
    if (cap)
        view_set(x, "cap", words_for_memories(cap));
    fetch_memories(x);
}

void page_memories(srv_exchange *x)
{
    page_view *view = view_open_in_domain(x);
    if (view && is_set(view->data, "can_stats"))
        view_operate(x, "stats", json_object(), on_counted);
    else if (view)
        fetch_memories(x);
}

static void show_domains(srv_exchange *x, json_t *stats)
{
    const json_t *all = json_object_get(stats, "domains");
    json_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(all) && i < DOMAINS; i++) {
        const json_t *domain = json_array_get(all, i);
        const char *name = text_of(domain, "name");
        json_t *row = json_pack("{sssoso}", "name", name, "link",
                                query_from(json_pack("{ss}", "domain", name)), "count",
                                words_for_memories(count_of(domain, "memories")));
        view_of(x)->is_whole &= json_array_append_new(shown, row) == 0;
    }
    view_set(x, "domains", shown);
    view_set(x, "has_domains", json_boolean(json_array_size(all)));
    if (json_array_size(all) > DOMAINS)
        view_set(x, "unlisted", words_for_number((long long)json_array_size(all) - DOMAINS));
    view_show(x, 200, "domains");
}

void page_domains(srv_exchange *x)
{
    page_view *view = view_open(x);
    if (view && is_set(view->data, "is_confined"))
        view_redirect(x, "/memories", NULL);
    else if (view)
        exchange_operate(x, "stats", json_object(), show_domains);
}
