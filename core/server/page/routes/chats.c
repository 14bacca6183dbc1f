/* The list of threads, and one thread's turns. */
#include "server/page/handlers.h"
#include "server/page/list.h"
#include "server/page/words.h"

enum { CHAT_PAGE = 50, TITLE = 90, SCAN = 20 * CHAT_PAGE };

/* A thread's id means nothing to a person. An imported chat has a title, and any other is known by
 * its first words. */
static json_t *first_turn_of(const char *thread)
{
    return json_pack("{sssssi}", "thread", thread, "kind", "turn", "limit", 1);
}

static json_t *title_from(const json_t *page)
{
    const json_t *turn = json_array_get(json_object_get(page, "items"), 0);
    const char *title = text_of(json_object_get(turn, "metadata"), "title");
    const char *text = title && *title ? title : text_of(turn, "content");
    return words_cut(text ? text : "A chat with no messages", TITLE);
}

static json_t *chat_in_hand(srv_exchange *x)
{
    return json_array_get(json_object_get(view_of(x)->data, "chats"), view_of(x)->at);
}

static void on_any_turn(srv_exchange *x, json_t *page)
{
    view_set(x, "has_messages", json_boolean(list_length(page)));
    view_of(x)->then(x);
}

static void on_first_turn(srv_exchange *x, json_t *page);

/* Last, it looks for any turn at all, since one may have no thread. */
static void describe_next_chat(srv_exchange *x)
{
    const json_t *chat = chat_in_hand(x);
    if (chat)
        view_operate(x, "export", first_turn_of(text_of(chat, "thread")), on_first_turn);
    else
        view_operate(x, "recent", json_pack("{sssi}", "kind", "turn", "limit", 1), on_any_turn);
}

static void on_first_turn(srv_exchange *x, json_t *page)
{
    page_view *view = view_of(x);
    json_t *chat = chat_in_hand(x);
    json_t *about = json_pack("{sisosososo}", "index", (int)view->at++, "title", title_from(page),
                              "link", place_link(x, "thread", text_of(chat, "thread")), "date",
                              words_for_date(text_of(chat, "last_at")), "length",
                              words_for_count(count_of(chat, "turns"), "message", "messages"));
    view->is_whole &= json_object_update_new(chat, about) == 0;
    describe_next_chat(x);
}

static void on_threads(srv_exchange *x, json_t *threads)
{
    json_t *items = json_object_get(threads, "items");
    view_set(x, "chats", json_incref(items));
    if (same_text(place_part(x, "in"), "chats")) {
        view_set(x, "end", json_integer((json_int_t)json_array_size(items)));
        list_set_pages(x, threads, is_set(threads, "more"), LIST_PAGE);
    }
    view_of(x)->at = 0;
    describe_next_chat(x);
}

void page_gather_chats(srv_exchange *x, int count, page_step *then)
{
    view_of(x)->then = then;
    view_operate(x, "threads", list_page_arguments(x, json_object(), count), on_threads);
}

static void show_chats(srv_exchange *x)
{
    view_show(x, 200, "chats");
}

static void fetch_chats(srv_exchange *x)
{
    page_gather_chats(x, LIST_PAGE, show_chats);
}

void page_chats(srv_exchange *x)
{
    view_enter(x, fetch_chats);
}

/* Of the place's thread, or with none of all. */
static json_t *turns_of_place(srv_exchange *x)
{
    return json_pack("{ss*sssb}", "thread", place_part(x, "thread"), "kind", "turn",
                     "include_superseded", list_shows(x, "outdated"));
}

static void show_chat(srv_exchange *x, json_t *first)
{
    const char *thread = place_part(x, "thread");
    if (thread)
        view_set(x, "chat",
                 json_pack("{sssosi}", "thread", thread, "title", title_from(first), "index", 0));
    view_show(x, 200, "chat");
}

static bool is_cited(srv_exchange *x, const json_t *turn)
{
    return same_text(text_of(turn, "id"), exchange_query(x, "id"));
}

/* They come newest first, and a chat is read the other way. */
static void on_turns(srv_exchange *x, json_t *page)
{
    const json_t *newest_first = json_object_get(page, "items");
    json_t *reversed = json_pack("{s[]}", "items");
    for (size_t i = json_array_size(newest_first); i--;) {
        json_t *turn = json_array_get(newest_first, i);
        view_of(x)->is_whole &=
            json_object_set_new(turn, "is_cited", json_boolean(is_cited(x, turn))) == 0 &&
            json_array_append(json_object_get(reversed, "items"), turn) == 0;
    }
    list_set_memories(x, "items", reversed);
    list_set_pages(x, page, text_of(page, "next_cursor") != NULL, CHAT_PAGE);
    json_decref(reversed);
    if (place_part(x, "thread"))
        view_operate(x, "export", first_turn_of(place_part(x, "thread")), show_chat);
    else
        show_chat(x, NULL);
}

static void fetch_turns(srv_exchange *x)
{
    view_operate(x, "recent", list_page_arguments(x, turns_of_place(x), CHAT_PAGE), on_turns);
}

static void scan_turns(srv_exchange *x, const char *cursor);

static void on_scanned(srv_exchange *x, json_t *page)
{
    const json_t *turns = json_object_get(page, "items");
    size_t i = 0;
    while (i < json_array_size(turns) && !is_cited(x, json_array_get(turns, i)))
        i++;
    size_t newer = view_of(x)->at += i;
    if (i < json_array_size(turns)) {
        place_set(x, "from", json_sprintf("%zu", newer - newer % CHAT_PAGE));
        fetch_turns(x);
    } else if (text_of(page, "next_cursor") && !exchange_is_hung_up(x)) {
        scan_turns(x, text_of(page, "next_cursor"));
    } else {
        fetch_turns(x);
    }
}

/* Counts the turns that are newer than the cited one, to find its page. */
static void scan_turns(srv_exchange *x, const char *cursor)
{
    json_t *args = turns_of_place(x);
    view_of(x)->is_whole &=
        json_object_update_new(args, json_pack("{siss*}", "limit", SCAN, "cursor", cursor)) == 0;
    view_operate(x, "recent", args, on_scanned);
}

static void on_cited_turn(srv_exchange *x, json_t *turn)
{
    if (text_of(turn, "thread"))
        place_set(x, "thread", json_incref(json_object_get(turn, "thread")));
    if (text_of(turn, "superseded_by"))
        place_set(x, "show", json_string("outdated"));
    scan_turns(x, NULL);
}

static void fetch_chat(srv_exchange *x)
{
    const char *id = exchange_query(x, "id");
    if (id && view_is(x, "can_threads"))
        view_operate(x, "get", json_pack("{ss}", "id", id), on_cited_turn);
    else
        fetch_turns(x);
}

void page_chat(srv_exchange *x)
{
    view_enter(x, fetch_chat);
}

static void on_chat_deleted(srv_exchange *x, json_t *result)
{
    const char *done = count_of(result, "erased") ? "chat-deleted" : "gone";
    if (same_text(place_part(x, "in"), "chats"))
        view_return(x, done);
    else
        view_redirect(x, "/chats", done);
}

void page_delete_chat(srv_exchange *x)
{
    if (view_open_in_domain(x))
        view_operate(x, "forget", json_pack("{ss?}", "thread", view_field(x, "thread")),
                     on_chat_deleted);
}
