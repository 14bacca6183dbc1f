/* An own store pages by offset, `from`. A service has only cursors that lead on, so `cursor` holds
 * those of the pages so far, one to a line, and the way back is to drop the last. */
#include "server/page/list.h"

#include "server/page/words.h"

enum {
    LONG_TEXT = 600, /* In bytes. It then gets a box that scrolls. */
    LONG_LINES = 10,
    EXCERPT = 140,
    PASSAGE = 240,
    LONGEST_TRAIL = 2000, /* Past this the earliest cursors go, and the way back ends in a jump. */
};

json_t *list_page_arguments(srv_exchange *x, json_t *args, int size)
{
    const char *trail = place_part(x, "cursor");
    const char *last = trail ? strrchr(trail, '\n') : NULL;
    json_t *paging = json_pack("{siss*}", "limit", size, "cursor", last ? last + 1 : trail);
    if (json_object_update_new(args, paging) == 0 &&
        (!place_offset(x) ||
         json_object_set_new(args, "offset", json_integer(place_offset(x))) == 0))
        return args;
    json_decref(args);
    return NULL;
}

static json_t *at_offset(srv_exchange *x, long long from)
{
    return place_address(
        x,
        json_pack("{sosn}", "from", from > 0 ? json_sprintf("%lld", from) : json_null(), "cursor"));
}

/* Takes `trail`. */
static json_t *at_cursor(srv_exchange *x, json_t *trail)
{
    return place_address(x, json_pack("{so}", "cursor", trail));
}

static void set_pages_by_cursor(srv_exchange *x, const char *next)
{
    const char *trail = place_part(x, "cursor");
    const char *last = trail ? strrchr(trail, '\n') : NULL;
    if (trail)
        view_set(x, "newer",
                 at_cursor(x, last ? json_stringn(trail, (size_t)(last - trail)) : json_null()));
    while (trail && strlen(trail) > LONGEST_TRAIL && strchr(trail, '\n'))
        trail = strchr(trail, '\n') + 1;
    if (next)
        view_set(x, "older",
                 at_cursor(x, trail ? json_sprintf("%s\n%s", trail, next) : json_string(next)));
}

void list_set_pages(srv_exchange *x, const json_t *result, bool has_more, int size)
{
    long long from = place_offset(x);
    long long shown = (long long)list_length(result);
    if (!view_is(x, "can_filter")) {
        set_pages_by_cursor(x, text_of(result, "next_cursor"));
        return;
    }
    if (from)
        view_set(x, "newer", at_offset(x, from - size));
    if (from > size)
        view_set(x, "newest", at_offset(x, 0));
    if (has_more)
        view_set(x, "older", at_offset(x, from + shown));
}

static bool is_long(const char *text)
{
    size_t size = 0, lines = 1;
    for (; text[size] && size <= LONG_TEXT; size++)
        lines += text[size] == '\n';
    return size > LONG_TEXT || lines > LONG_LINES;
}

static const char *name_of_speaker(srv_exchange *x, const char *speaker)
{
    if (same_text(speaker, "user"))
        return view_is(x, "is_room") ? "User" : "You";
    return same_text(speaker, "assistant") ? "Assistant" : speaker;
}

static json_t *link_to_chat(srv_exchange *x, const json_t *memory, bool is_turn)
{
    const json_t *turn = is_turn ? memory : json_object_get(memory, "source");
    const char *thread = text_of(memory, "thread");
    if (!view_is(x, "can_threads") || (!turn && !thread))
        return json_null();
    return turn ? place_link(x, "id", text_of(turn, "id")) : place_link(x, "thread", thread);
}

static bool may_change(srv_exchange *x, const json_t *memory)
{
    bool is_own = same_text(text_of(memory, "writer"), text_of(x->key, "account"));
    return text_of(memory, "id") && !view_is(x, "is_read_only") &&
           (is_own || !view_is(x, "is_guest"));
}

static json_t *describe_actions(srv_exchange *x, const json_t *memory, bool is_outdated)
{
    const char *kind = text_of(memory, "kind");
    bool is_changeable = may_change(x, memory), is_hidden = is_set(memory, "hidden");
    bool has_history = view_is(x, "can_history") && !same_text(kind, "turn");
    bool may_edit = is_changeable && view_is(x, "can_update") && !is_outdated && !is_hidden;
    return json_pack("{sbsbsbsbsb}", "may_delete", is_changeable, "may_edit", may_edit, "may_star",
                     may_edit && same_text(kind, "fact") && !view_is(x, "is_room"), "may_restore",
                     is_changeable && has_history && is_outdated, "has_history", has_history);
}

static json_t *describe_dates(const json_t *memory)
{
    const char *said = text_of(memory, "timestamp"), *updated = text_of(memory, "updated_at");
    bool is_later_day = said && updated && strncmp(said, updated, strlen("2026-03-02")) != 0;
    return json_pack("{sososo}", "date", words_for_date(said), "updated",
                     words_for_date(is_later_day ? updated : NULL), "until",
                     words_for_date(text_of(memory, "expires_at")));
}

static bool describe(srv_exchange *x, json_t *memory, size_t index)
{
    const char *content = text_of(memory, "content"), *passage = text_of(memory, "passage");
    const char *speaker = text_of(memory, "speaker"), *kind = text_of(memory, "kind");
    const char *text = content ? content : "";
    bool is_outdated = text_of(memory, "superseded_by") || text_of(memory, "superseded_at");
    bool is_turn = same_text(kind, "turn"), is_document = same_text(kind, "document");
    json_t *texts = json_pack("{sososb}", "excerpt", words_cut(text, EXCERPT), "gist",
                              words_cut(passage ? passage : text, PASSAGE), "is_long",
                              !is_document && is_long(text));
    json_t *about = json_pack(
        "{sisbsbsbsbss*soso}", "index", (int)index, "is_outdated", is_outdated, "is_turn", is_turn,
        "is_document", is_document, "is_by_user", same_text(speaker, "user"), "who",
        name_of_speaker(x, speaker), "link", place_link(x, "id", text_of(memory, "id")),
        "chat_link", link_to_chat(x, memory, is_turn));
    json_t *parts[] = {texts, about, describe_dates(memory),
                       describe_actions(x, memory, is_outdated)};
    bool is_whole = true;
    for (size_t i = 0; i < COUNT(parts); i++)
        is_whole &= json_object_update_new(memory, parts[i]) == 0;
    return is_whole;
}

void list_set_memories(srv_exchange *x, const char *name, const json_t *result)
{
    json_t *items = json_object_get(result, "items");
    for (size_t i = 0; i < json_array_size(items); i++)
        view_of(x)->is_whole &= describe(x, json_array_get(items, i), i);
    view_set(x, name, json_incref(items));
    if (same_text(name, "items")) /* Where a visitor who has deleted the last row comes back to. */
        view_set(x, "end", json_integer((json_int_t)json_array_size(items)));
}
