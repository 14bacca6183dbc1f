/* What every answer's structured form needs to be read without the text. */
#include "tools/answer.h"

#include <string.h>

#include "base/text.h"
#include "tools/print.h"

void mp_answer_note_since(mp_answer *answer, size_t size)
{
    const char *added = mp_buf_text(&answer->text) + size;
    size_t added_size = answer->text.size - size;
    added = mp_text_trim(added, &added_size);
    if (!added_size)
        return;
    mp_buf_add(&answer->note, added, added_size);
    mp_buf_puts(&answer->note, "\n");
}

void mp_answer_say(mp_answer *answer, const char *line)
{
    mp_buf_printf(&answer->text, "%s\n", line);
    mp_buf_printf(&answer->note, "%s\n", line);
}

static json_t *shortened(json_t *string)
{
    const char *text = json_string_value(string);
    size_t size = json_string_length(string);
    size_t kept = mp_text_prefix(text, size, MP_CONTENT_LENGTH);
    if (kept == size)
        return json_incref(string);
    mp_buf cut = {0};
    mp_buf_add(&cut, text, kept);
    mp_print_cut(&cut, text + kept, size - kept);
    json_t *result = mp_json_from_buf(&cut);
    mp_buf_free(&cut);
    return result;
}

static json_t *bounded(json_t *value, bool *is_cut);

/* The items that start within `*room`, which counts down the characters of their JSON. */
static json_t *bounded_list(const json_t *list, int64_t *room, bool *is_cut)
{
    json_t *copy = json_array();
    for (size_t i = 0; copy && i < json_array_size(list) && *room > 0; i++) {
        json_t *item = bounded(json_array_get(list, i), is_cut);
        *room -= (int64_t)mp_json_length(item);
        if (!mp_json_push(copy, item)) {
            json_decref(copy);
            return NULL;
        }
    }
    return copy;
}

/* A list within an item, such as a hit's sources, gets as much room as the item's text. */
static json_t *bounded(json_t *value, bool *is_cut)
{
    if (json_is_string(value))
        return shortened(value);
    if (json_is_array(value)) {
        int64_t room = MP_CONTENT_LENGTH;
        json_t *list = bounded_list(value, &room, is_cut);
        *is_cut |= json_array_size(list) < json_array_size(value);
        return list;
    }
    if (!json_is_object(value))
        return json_incref(value);
    json_t *copy = json_object();
    for (void *it = json_object_iter(value); it; it = json_object_iter_next(value, it)) {
        if (!mp_json_put(copy, json_object_iter_key(it),
                         bounded(json_object_iter_value(it), is_cut))) {
            json_decref(copy);
            return NULL;
        }
    }
    return copy;
}

/* The lists share the room, in their order. */
static bool bound_members(mp_answer *answer, json_t *into)
{
    /* A page is short already, and cutting it would make its cursor skip entries. */
    int64_t room = json_object_get(answer->result, "next_cursor") ? INT64_MAX : MP_ANSWER_LENGTH;
    bool is_cut = false;
    bool has_more = false;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (answer->structured, key, value) {
        json_t *kept =
            json_is_array(value) ? bounded_list(value, &room, &is_cut) : bounded(value, &is_cut);
        size_t left_out = json_array_size(value) - json_array_size(kept);
        if (!mp_json_put(into, key, kept))
            return false;
        if (left_out)
            mp_buf_printf(&answer->note, "`%s` ends early: %zu more are not shown.\n", key,
                          left_out);
        has_more |= left_out && strcmp(key, "newest") != 0;
    }
    if (is_cut)
        mp_buf_puts(&answer->note, "A long list within an entry ends early.\n");
    return !has_more || mp_json_put(into, "more", json_true());
}

bool mp_answer_finish(mp_answer *answer)
{
    /* The note's place is first, since it may warn of what follows. */
    json_t *whole = json_pack("{s:n}", "note");
    bool ok = whole && bound_members(answer, whole) && !answer->note.failed;
    if (ok && answer->note.size)
        ok = mp_json_put(whole, "note", json_stringn(answer->note.data, answer->note.size - 1));
    else
        json_object_del(whole, "note");
    json_decref(answer->structured);
    answer->structured = whole;
    return ok;
}

void mp_answer_free(mp_answer *answer)
{
    json_decref(answer->structured);
    mp_buf_free(&answer->text);
    mp_buf_free(&answer->note);
}
