/* The first page, with the profile, the facts and the latest chats and documents. Also the list of
 * documents, and one memory with its versions. */
#include "server/page/handlers.h"
#include "server/page/list.h"
#include "server/page/words.h"

static void on_profile(srv_exchange *x, json_t *profile)
{
    list_set_memories(x, "profile", profile);
    view_set(x, "has_profile", json_boolean(list_length(profile)));
    view_of(x)->then(x);
}

void page_gather_profile(srv_exchange *x, page_step *then)
{
    view_of(x)->then = then;
    if (view_is(x, "can_profile"))
        view_operate(x, "profile", json_object(), on_profile);
    else
        then(x);
}

static json_t *of_kind(srv_exchange *x, const char *kind)
{
    if (!view_is(x, "can_filter"))
        return json_object();
    return json_pack("{sssbsb}", "kind", kind, "hidden", false, "include_superseded",
                     list_shows(x, "outdated"));
}

static void show_overview(srv_exchange *x, json_t *documents)
{
    list_set_memories(x, "documents", documents);
    view_set(x, "has_documents", json_boolean(list_length(documents)));
    view_show(x, 200, "memories");
}

static void fetch_latest_documents(srv_exchange *x)
{
    view_operate(x, "recent", list_page_arguments(x, of_kind(x, "document"), LIST_PREVIEW),
                 show_overview);
}

static void on_facts(srv_exchange *x, json_t *facts)
{
    list_set_memories(x, "items", facts);
    list_set_pages(x, facts, text_of(facts, "next_cursor") != NULL, LIST_PAGE);
    if (list_is_at_start(x) && view_is(x, "can_threads"))
        page_gather_chats(x, LIST_PREVIEW, fetch_latest_documents);
    else
        view_show(x, 200, "memories");
}

static void fetch_facts(srv_exchange *x)
{
    view_operate(x, "recent", list_page_arguments(x, of_kind(x, "fact"), LIST_PAGE), on_facts);
}

static void fetch_overview(srv_exchange *x)
{
    if (place_part(x, "q"))
        page_search(x);
    else if (!view_is(x, "can_recent"))
        view_show(x, 200, "memories");
    else if (list_is_at_start(x))
        page_gather_profile(x, fetch_facts);
    else
        fetch_facts(x);
}

/* What is outdated is still held, so its owner can see it too. */
static void on_counted(srv_exchange *x, json_t *stats)
{
    long long count = count_of(stats, "memories"), cap = count_of(x->key, "max_memories");
    view_set(x, "count", cap ? words_for_number(count) : words_for_memories(count));
    view_set(x, "cap", cap ? words_for_memories(cap) : json_null());
    view_set(x, "has_outdated", json_boolean(count_of(stats, "superseded")));
    view_set(x, "shows_outdated", json_boolean(list_shows(x, "outdated")));
    view_set(x, "outdated_link", place_link(x, "show", "outdated"));
    fetch_overview(x);
}

static void count_memories(srv_exchange *x)
{
    if (view_is(x, "is_archived")) /* It cannot be read, and its owner can still erase it. */
        view_redirect(x, "/data", NULL);
    else if (view_is(x, "can_stats"))
        view_operate(x, "stats", json_object(), on_counted);
    else
        fetch_overview(x);
}

void page_memories(srv_exchange *x)
{
    view_enter(x, count_memories);
}

static void show_documents(srv_exchange *x, json_t *hidden)
{
    if (list_length(hidden))
        view_set(x, "hidden_link", place_link(x, "show", "hidden"));
    view_set(x, "shows_hidden", json_boolean(list_shows(x, "hidden")));
    view_show(x, 200, "documents");
}

static void on_documents(srv_exchange *x, json_t *documents)
{
    list_set_memories(x, "items", documents);
    list_set_pages(x, documents, text_of(documents, "next_cursor") != NULL, LIST_PAGE);
    view_operate(x, "recent", json_pack("{sbsi}", "hidden", true, "limit", 1), show_documents);
}

static void fetch_documents(srv_exchange *x)
{
    json_t *args = list_shows(x, "hidden")
                       ? json_pack("{sb}", "hidden", true)
                       : json_pack("{sssb}", "kind", "document", "hidden", false);
    view_operate(x, "recent", list_page_arguments(x, args, LIST_PAGE), on_documents);
}

void page_documents(srv_exchange *x)
{
    view_enter(x, fetch_documents);
}

static void show_versions(srv_exchange *x, json_t *versions)
{
    const json_t *items = json_object_get(versions, "items");
    list_set_memories(x, "items", versions);
    view_set(x, "is_of_document",
             json_boolean(same_text(text_of(json_array_get(items, 0), "kind"), "document")));
    view_set(x, "has_earlier", json_boolean(json_array_size(items) > 1));
    view_set(x, "has_more", json_boolean(is_set(versions, "more")));
    view_show(x, 200, "versions");
}

static void fetch_versions(srv_exchange *x)
{
    view_operate(x, "history", json_pack("{ss*}", "id", place_part(x, "id")), show_versions);
}

void page_versions(srv_exchange *x)
{
    view_enter(x, fetch_versions);
}
