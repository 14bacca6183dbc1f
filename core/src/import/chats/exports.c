/* Both keep every edit and regeneration, as a tree. The live branch is the path to one leaf. */
#include "import/chats/exports.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "import/records/keys.h"

enum { NONE = -1 };

typedef struct {
    const char *id;
    const char *parent_id;
    const json_t *message;
    const json_t *time;
    ptrdiff_t parent;
    bool is_live;
    size_t after; /* Of a live one: the first entry that comes after it. */
} node;

typedef struct {
    mp_chat *chat;
    bool is_chatgpt;
    int64_t line;
    mp_date_style *dates;
    mp_error *err;
    mp_buf nodes;
    json_t *places; /* By id. */
} tree;

static node *node_at(const tree *t, ptrdiff_t at)
{
    return MP_ITEMS(node, t->nodes) + at;
}

static ptrdiff_t node_count(const tree *t)
{
    return (ptrdiff_t)MP_LENGTH(node, t->nodes);
}

static ptrdiff_t place_of(const tree *t, const char *id)
{
    const json_t *place = id ? json_object_get(t->places, id) : NULL;
    return place ? (ptrdiff_t)json_integer_value(place) : NONE;
}

bool mp_is_exported_chat(const json_t *object)
{
    if (json_object_get(object, "content"))
        return false;
    json_t *mapping = mp_key_get(object, "mapping");
    const json_t *first = json_object_iter_value(json_object_iter(mapping));
    return json_is_array(mp_key_get(object, "chat_messages")) ||
           (json_is_object(mapping) &&
            (mp_key_get(object, "current_node") || mp_key_get(first, "message")));
}

static bool add_node(tree *t, node added)
{
    mp_buf_add(&t->nodes, &added, sizeof added);
    return !t->nodes.failed &&
           (!added.id || mp_json_put(t->places, added.id, json_integer(node_count(t) - 1)));
}

/* Claude's older exports have no parents, and only the live branch. */
static bool list_nodes(tree *t, const json_t *object)
{
    json_t *mapping = mp_key_get(object, "mapping");
    const json_t *messages = mp_key_get(object, "chat_messages");
    bool ok = t->places != NULL;
    for (void *it = json_object_iter(mapping); ok && it; it = json_object_iter_next(mapping, it)) {
        const json_t *given = json_object_iter_value(it);
        const json_t *message = mp_key_get(given, "message");
        ok = add_node(t, (node){json_object_iter_key(it), mp_key_text(given, "parent"), message,
                                .time = mp_key_get(message, "create_time")});
    }
    for (size_t i = 0; ok && i < json_array_size(messages); i++) {
        const json_t *message = json_array_get(messages, i);
        ok = add_node(t, (node){mp_key_text(message, "uuid"),
                                mp_key_text(message, "parent_message_uuid"), message,
                                .time = mp_key_get(message, "created_at")});
    }
    for (ptrdiff_t at = 0; ok && at < node_count(t); at++) {
        node *each = node_at(t, at);
        each->parent = each->parent_id || t->is_chatgpt ? place_of(t, each->parent_id) : at - 1;
    }
    return ok || mp_no_memory(t->err);
}

static mp_time time_of(const tree *t, ptrdiff_t at)
{
    mp_given_date date;
    mp_error ignored;
    const json_t *time = node_at(t, at)->time;
    return !mp_key_is_unset(time) && mp_date_read("", time, t->dates, &date, &ignored)
               ? date.time
               : MP_TIME_MIN;
}

/* The one that the file names, or else the latest. `is_live` marks the parents meanwhile. */
static ptrdiff_t find_leaf(const tree *t, const json_t *object)
{
    ptrdiff_t leaf = place_of(
        t, mp_key_text(object, t->is_chatgpt ? "current_node" : "current_leaf_message_uuid"));
    if (leaf != NONE)
        return leaf;
    for (ptrdiff_t at = 0; at < node_count(t); at++) {
        if (node_at(t, at)->parent != NONE)
            node_at(t, node_at(t, at)->parent)->is_live = true;
    }
    for (ptrdiff_t at = 0; at < node_count(t); at++) {
        if (!node_at(t, at)->is_live && (leaf == NONE || time_of(t, at) >= time_of(t, leaf)))
            leaf = at;
        node_at(t, at)->is_live = false;
    }
    return leaf;
}

/* ChatGPT marks its citations with characters for private use, which its page turns into links. */
static void drop_citations(mp_buf *text)
{
    static const char opening[] = "\xEE\x88\x80";
    static const char closing[] = "\xEE\x88\x81";
    char *out = text->data ? strstr(text->data, opening) : NULL;
    if (!out)
        return;
    const char *end = text->data + text->size;
    const char *at = out;
    for (const char *stop; at < end && (stop = strstr(at, closing));) {
        const char *rest = stop + strlen(closing);
        at = strstr(rest, opening);
        at = at ? at : end;
        memmove(out, rest, (size_t)(at - rest));
        out += at - rest;
    }
    memmove(out, at, (size_t)(end - at));
    mp_buf_truncate(text, (size_t)(out - text->data + (end - at)));
}

static void read_chatgpt(const json_t *message, mp_buf *text, bool *is_users)
{
    const json_t *author = mp_key_get(message, "author");
    const json_t *hidden =
        mp_key_get(mp_key_get(message, "metadata"), "is_visually_hidden_from_conversation");
    bool is_for_tool =
        mp_key_text(message, "recipient") && !mp_key_says(message, "recipient", "all");
    *is_users = mp_key_says(author, "role", "user");
    if ((*is_users || mp_key_says(author, "role", "assistant")) && !json_is_true(hidden) &&
        !is_for_tool)
        mp_chat_add_blocks(text, mp_key_get(mp_key_get(message, "content"), "parts"));
    drop_citations(text);
}

/* Where there are blocks, `text` may also hold the thinking, or a note that a block is missing. */
static void read_claude(const json_t *message, mp_buf *text, bool *is_users)
{
    const json_t *blocks = mp_key_get(message, "content");
    bool has_other_blocks = false;
    *is_users = mp_key_says(message, "sender", "human") || mp_key_says(message, "sender", "user");
    for (size_t i = 0; i < json_array_size(blocks); i++)
        has_other_blocks |= !mp_key_says(json_array_get(blocks, i), "type", "text");
    mp_chat_add_blocks(text, blocks);
    if (!text->size && (*is_users || !has_other_blocks))
        mp_chat_add_blocks(text, mp_key_get(message, "text"));
}

static bool add_turn(const tree *t, ptrdiff_t at)
{
    const node *given = node_at(t, at);
    char place[24];
    mp_buf text = {0};
    mp_chat_turn turn = {.id = given->id ? given->id : place, .text = &text, .line = t->line};
    (void)snprintf(place, sizeof place, "%td", at);
    (t->is_chatgpt ? read_chatgpt : read_claude)(given->message, &text, &turn.is_users);
    turn.time = text.size ? given->time : NULL;
    bool ok = mp_chat_add(t->chat, turn, t->dates, t->err);
    mp_buf_free(&text);
    return ok;
}

static bool add_live_turns(const tree *t, ptrdiff_t leaf)
{
    mp_buf path = {0};
    for (ptrdiff_t at = leaf; at != NONE && !node_at(t, at)->is_live; at = node_at(t, at)->parent) {
        node_at(t, at)->is_live = true;
        mp_buf_add(&path, &at, sizeof at);
    }
    bool ok = !path.failed || mp_no_memory(t->err);
    for (size_t i = MP_LENGTH(ptrdiff_t, path); ok && i-- > 0;) {
        ptrdiff_t at = MP_ITEMS(ptrdiff_t, path)[i];
        ok = add_turn(t, at);
        node_at(t, at)->after = mp_chat_length(t->chat);
    }
    mp_buf_free(&path);
    return ok;
}

/* They are not stored, but an earlier export may have had them live. */
static bool add_abandoned_turns(const tree *t)
{
    enum { DEEPEST = 1000 };
    size_t live = mp_chat_length(t->chat);
    for (ptrdiff_t at = 0; at < node_count(t); at++) {
        if (node_at(t, at)->is_live)
            continue;
        ptrdiff_t fork = at;
        for (int steps = 0; fork != NONE && !node_at(t, fork)->is_live && steps < DEEPEST; steps++)
            fork = node_at(t, fork)->parent;
        size_t successor = fork == NONE ? 0 : node_at(t, fork)->after;
        size_t first = mp_chat_length(t->chat);
        if (successor < live &&
            !(add_turn(t, at) &&
              mp_chat_abandon(t->chat, first, mp_chat_length(t->chat), successor, t->err)))
            return false;
    }
    return true;
}

static const char *first_text(const json_t *object, const char *first, const char *second)
{
    return mp_key_text(object, first) ? mp_key_text(object, first) : mp_key_text(object, second);
}

/* With no id, its text stands for one. A team's export holds several accounts' chats. */
static bool begin(const tree *t, const json_t *object)
{
    const char *id = first_text(object, t->is_chatgpt ? "conversation_id" : "uuid", "id");
    json_t *account = mp_key_get(mp_key_get(object, "account"), "uuid");
    mp_buf stand_in = {0};
    if (!id)
        mp_json_dump(&stand_in, object);
    bool ok =
        (!stand_in.failed || mp_no_memory(t->err)) &&
        mp_chat_begin(t->chat, id ? id : mp_buf_text(&stand_in),
                      mp_key_get(object, t->is_chatgpt ? "title" : "name"),
                      mp_key_get(object, t->is_chatgpt ? "create_time" : "created_at"), t->dates,
                      t->err) &&
        (!account || mp_json_put(t->chat->owner, "account", json_pack("{s:O}", "uuid", account)) ||
         mp_no_memory(t->err));
    mp_buf_free(&stand_in);
    return ok;
}

bool mp_read_exported_chat(mp_chat *chat, json_t *object, int64_t line, mp_date_style *dates,
                           mp_error *err)
{
    tree t = {chat, json_is_object(mp_key_get(object, "mapping")),
              line, dates,
              err,  .places = json_object()};
    bool ok = begin(&t, object) && list_nodes(&t, object) &&
              add_live_turns(&t, find_leaf(&t, object)) && add_abandoned_turns(&t);
    chat->is_ready = ok;
    json_decref(t.places);
    mp_buf_free(&t.nodes);
    return ok;
}
