#include "chat/secrets.h"

#include <string.h>

#include "chat/secret_values.h"

enum { MOST_SEEN = 16, SHORTEST_SEEN = 6 };

static mp_span find_seen(const json_t *seen, const char *at)
{
    for (size_t i = 0; i < json_array_size(seen); i++) {
        const json_t *secret = json_array_get(seen, i);
        if (strncmp(at, json_string_value(secret), json_string_length(secret)) == 0)
            return (mp_span){at, json_string_length(secret)};
    }
    return (mp_span){0};
}

/* A plain word may well come up again as a word. */
static bool note_seen(json_t *seen, mp_span secret)
{
    if (secret.size < SHORTEST_SEEN || mp_span_count(secret, MP_LOWER) == secret.size)
        return true;
    if (json_array_size(seen) == MOST_SEEN)
        json_array_remove(seen, 0);
    return mp_json_push(seen, json_stringn_nocheck(secret.start, secret.size));
}

json_t *mp_redacted_after(json_t *text, mp_span question, json_t *seen)
{
    const char *start = json_string_value(text);
    if (!start)
        return json_incref(text);
    const char *end = start + json_string_length(text);
    const char *rest = start; /* What has been neither copied nor replaced. */
    mp_buf out = {0};
    mp_plain_word word;
    mp_span reply = question.size ? mp_secret_in_reply(question, start) : (mp_span){0};
    for (const char *at = start; mp_plain_word_next(&at, end, &word);) {
        mp_span secret = find_seen(seen, word.span.start);
        bool is_new = !secret.size;
        secret = secret.size ? secret : reply;
        secret = secret.size ? secret : mp_secret_by_form(start, &word);
        secret = secret.size ? secret : mp_secret_by_name(start, &word);
        if (!secret.size || secret.start < rest)
            continue;
        out.failed |= is_new && !note_seen(seen, secret);
        mp_buf_add(&out, rest, (size_t)(secret.start - rest));
        mp_buf_puts(&out, MP_SECRET_MARK);
        rest = secret.start + secret.size;
        at = rest > at ? rest : at;
    }
    if (rest == start)
        return json_incref(text);
    mp_buf_add(&out, rest, (size_t)(end - rest));
    json_t *redacted = mp_json_from_buf(&out);
    mp_buf_free(&out);
    return redacted;
}

json_t *mp_redacted(json_t *text)
{
    json_t *seen = json_is_string(text) ? json_array() : NULL;
    json_t *redacted =
        seen || !json_is_string(text) ? mp_redacted_after(text, (mp_span){0}, seen) : NULL;
    json_decref(seen);
    return redacted;
}

json_t *mp_redacted_blindly(json_t *text)
{
    mp_buf out = {0};
    for (const char *at = json_string_value(text); *at;) {
        size_t gap = strspn(at, " \t\r\n\"'`*([{<");
        size_t size = strcspn(at + gap, " \t\r\n\"'`)]}>");
        while (size && strchr(".,;:?*", at[gap + size - 1]))
            size--;
        mp_span word = {at + gap, size};
        bool is_secret =
            size && !mp_is_number(word) && !mp_span_count(word, "/") && mp_looks_made_up(word);
        size += !size && at[gap];
        mp_buf_add(&out, at, gap + (is_secret ? 0 : size));
        mp_buf_puts(&out, is_secret ? MP_SECRET_MARK : "");
        at += gap + size;
    }
    json_t *redacted = mp_json_from_buf(&out);
    mp_buf_free(&out);
    return redacted;
}

bool mp_redact_list(json_t *list, bool *was_changed)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *redacted = mp_redacted(json_array_get(list, i));
        *was_changed |= redacted != json_array_get(list, i);
        if (json_array_set_new(list, i, redacted) != 0)
            return false;
    }
    return true;
}

static bool redact_field(json_t *memory, const char *key, bool *was_changed)
{
    json_t *text = json_object_get(memory, key);
    if (!text)
        return true;
    json_t *redacted = mp_redacted(text);
    *was_changed |= redacted != text;
    return mp_json_put(memory, key, redacted);
}

static bool redact_all_but_content(json_t *memory, bool *was_changed)
{
    static const char *const keys[] = {"passage", "label", "heading", "shown", "query"};
    bool ok = true;
    for (size_t i = 0; ok && i < MP_COUNT(keys); i++)
        ok = redact_field(memory, keys[i], was_changed);
    return ok && mp_redact_list(json_object_get(memory, "concepts"), was_changed) &&
           mp_redact_list(json_object_get(memory, "excerpts"), was_changed);
}

bool mp_redact_memory(json_t *memory, bool *was_changed)
{
    bool ignored = false;
    bool ok = true;
    was_changed = was_changed ? was_changed : &ignored;
    for (size_t i = 0; ok && i < json_array_size(memory); i++)
        ok = mp_redact_memory(json_array_get(memory, i), was_changed);
    return ok && redact_field(memory, "content", was_changed) &&
           redact_all_but_content(memory, was_changed);
}

/* Taking one secret out may show another, so a text that had one is read again. */
bool mp_redact_turn(json_t *turn, mp_span question, json_t *seen)
{
    json_t *text = json_object_get(turn, "content");
    json_t *redacted = mp_redacted_after(text, question, seen);
    bool was_changed = redacted != text;
    return mp_json_put(turn, "content", redacted) &&
           (was_changed ? mp_redact_memory : redact_all_but_content)(turn, &was_changed);
}
