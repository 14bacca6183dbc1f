/* The search box. A person expects every memory that has the words, which is `find`. The ranked
 * `search` also gives what only comes close, so its hits are never counted as matches. */
#include "server/page/handlers.h"
#include "server/page/list.h"
#include "server/page/words.h"

enum { CLOSEST = 5, SERVICE_HITS = 50, MOST_AT_ONCE = 4 };

/* `find` reads a whole domain, and each that runs slows everyone a little. False if it has ended
 * the exchange. */
static bool begin_search(srv_exchange *x)
{
    json_t *searches = ((page_state *)x->service)->searches;
    const char *id = text_of(x->key, "id");
    long long running = count_of(searches, id);
    if (running < MOST_AT_ONCE && json_object_set_new(searches, id, json_integer(running + 1)) == 0)
        return true;
    exchange_refuse(x, 0,
                    running < MOST_AT_ONCE
                        ? NULL
                        : error_new("rate_limited",
                                    "your other searches are still running; try again shortly"));
    return false;
}

static void end_search(srv_exchange *x)
{
    json_t *searches = ((page_state *)x->service)->searches;
    const char *id = text_of(x->key, "id");
    json_integer_set(json_object_get(searches, id), count_of(searches, id) - 1);
    if (!count_of(searches, id))
        json_object_del(searches, id);
}

static void show_closest(srv_exchange *x, json_t *hits)
{
    list_set_memories(x, "items", hits);
    view_set(x, "is_degraded", json_boolean(is_set(hits, "degraded")));
    view_show(x, 200, "results");
}

static void rank(srv_exchange *x, int limit)
{
    view_operate(x, "search", json_pack("{sssi}", "query", place_part(x, "q"), "limit", limit),
                 show_closest);
}

static void on_found(srv_exchange *x, json_t *found)
{
    end_search(x);
    long long total = count_of(found, "total");
    long long shown = (long long)list_length(found);
    if (!total) {
        rank(x, CLOSEST);
        return;
    }
    view_set(x, "matches", words_for_count(total, "match", "matches"));
    list_set_memories(x, "items", found);
    list_set_pages(x, found, place_offset(x) + shown < total, LIST_PAGE);
    view_show(x, 200, "results");
}

static void on_failed(srv_exchange *x, json_t *error)
{
    end_search(x);
    exchange_refuse(x, 0, json_incref(error));
}

void page_search(srv_exchange *x)
{
    const char *words = place_part(x, "q");
    view_set(x, "query", json_string(words));
    if (!view_is(x, "can_find"))
        rank(x, SERVICE_HITS);
    else if (begin_search(x))
        view_try(x, "find", list_page_arguments(x, json_pack("{ss}", "words", words), LIST_PAGE),
                 on_found, on_failed);
}
