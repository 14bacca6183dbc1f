/* The search box. A person expects every memory that has the words, which is `find`. The ranked
 * `search` also gives what only comes close, so its hits are never counted as matches. */
#include "server/page/handlers.h"
#include "server/page/list.h"
#include "server/page/words.h"

enum { CLOSEST = 5, SERVICE_HITS = 50 };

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

void page_search(srv_exchange *x)
{
    const char *words = place_part(x, "q");
    view_set(x, "query", json_string(words));
    if (view_is(x, "can_find"))
        view_operate(x, "find",
                     list_page_arguments(x, json_pack("{ss}", "words", words), LIST_PAGE),
                     on_found);
    else
        rank(x, SERVICE_HITS);
}
