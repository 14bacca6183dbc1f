#include "tools/print.h"

#include "backends/backend.h"
#include "base/ascii.h"
#include "base/text.h"
#include "json/text.h"

enum { NAME_LENGTH = 256, EXCERPTS_SHOWN = 2 };

/* Unicode's tag characters spell ASCII that a model reads and a person reviewing it cannot see. */
static bool is_tag(int32_t c)
{
    return c >= 0xE0000 && c <= 0xE007F;
}

static void print_clean(mp_buf *out, const char *text, size_t size, const char *line_break)
{
    for (const char *at = text, *end = text + size; at < end;) {
        const char *start = at;
        int32_t c = mp_text_next(&at, end);
        if (c == '\n')
            mp_buf_puts(out, line_break);
        else if (c < 0 || mp_is_control(c))
            mp_buf_puts(out, c == '\r' && at < end && *at == '\n' ? "" : " ");
        else if (!is_tag(c))
            mp_buf_add(out, start, (size_t)(at - start));
    }
}

void mp_print_cut(mp_buf *out, const char *rest, size_t size)
{
    mp_buf_printf(out, " [cut: %zu more characters are stored]", mp_text_length(rest, size));
}

void mp_print_text(mp_buf *out, const char *text, size_t max_length)
{
    size_t size = strlen(text);
    text = mp_text_trim(text, &size);
    size_t kept = mp_text_prefix(text, size, max_length);
    print_clean(out, text, kept, "\\n");
    if (kept < size)
        mp_print_cut(out, text + kept, size - kept);
}

static void print_escape(mp_buf *out, uint32_t c)
{
    if (c > 0xFFFF)
        mp_buf_printf(out, "\\u%04x\\u%04x", 0xD7C0 + (c >> 10), 0xDC00 + (c & 0x3FF));
    else
        mp_buf_printf(out, "\\u%04x", c);
}

void mp_print_quoted(mp_buf *out, const char *text, size_t size)
{
    mp_buf_puts(out, "\"");
    for (const char *at = text, *end = text + size; at < end;) {
        const char *start = at;
        int32_t c = mp_text_next(&at, end);
        if (c == '"' || c == '\\')
            mp_buf_printf(out, "\\%c", c);
        else if (c < 0 || mp_is_control(c) || mp_is_format(c) || (c != ' ' && mp_is_space(c)))
            print_escape(out, c < 0 ? 0xFFFD : (uint32_t)c);
        else
            mp_buf_add(out, start, (size_t)(at - start));
    }
    mp_buf_puts(out, "\"");
}

void mp_print_name(mp_buf *out, const char *name)
{
    size_t kept = mp_text_prefix(name, strlen(name), NAME_LENGTH);
    mp_print_quoted(out, name, kept);
    mp_buf_puts(out, name[kept] ? " (cut)" : "");
}

void mp_print_id(mp_buf *out, const char *id)
{
    enum { ID_LENGTH = 512 };
    static const char alphabet[] = MP_ALPHANUMERIC "_.@:+/=-";
    size_t size = strspn(id, alphabet);
    if (size && size <= ID_LENGTH && !id[size])
        mp_buf_puts(out, id);
    else
        mp_print_name(out, id);
}

/* In integers, since %f would follow the host's locale. */
void mp_print_figure(mp_buf *out, const char *label, const json_t *number)
{
    double value = json_number_value(number);
    double size = value < 0 ? -value : value;
    if (!json_is_number(number) || size > 1e15)
        return;
    long long hundredths = ((long long)(size * 200) + 1) / 2;
    mp_buf_printf(out, "%s%s%lld.%02lld", label, value < 0 && hundredths ? "-" : "",
                  hundredths / 100, hundredths % 100);
}

/* One of the library's own ISO 8601 texts, to the minute and with its offset, or a bare date. */
static void print_time(mp_buf *out, const char *time)
{
    const char *offset = strlen(time) > MP_DATE_SIZE ? strpbrk(time + MP_DATE_SIZE, "Z+-") : NULL;
    mp_buf_printf(out, "%.10s", time);
    if (offset)
        mp_buf_printf(out, " %.5s %s", time + MP_DATE_SIZE + 1, *offset == 'Z' ? "UTC" : offset);
}

void mp_print_room(mp_buf *out, const json_t *room)
{
    if (mp_json_text(room, "name")) {
        mp_print_name(out, mp_json_text(room, "name"));
        mp_buf_puts(out, " ");
    }
    mp_buf_puts(out, "at ");
    mp_print_id(out, mp_json_text(room, "address"));
}

void mp_print_list(mp_buf *out, const json_t *items, void (*print)(mp_buf *, const json_t *))
{
    size_t shown = 0;
    for (; shown < json_array_size(items) && out->size < MP_ANSWER_LENGTH; shown++) {
        mp_buf_puts(out, "- ");
        print(out, json_array_get(items, shown));
        mp_buf_puts(out, "\n");
    }
    if (shown < json_array_size(items))
        mp_buf_printf(out, "%zu more are not shown.\n", json_array_size(items) - shown);
}

static void print_named(mp_buf *out, const char *what, const char *name)
{
    if (!name)
        return;
    mp_buf_printf(out, ", %s ", what);
    mp_print_name(out, name);
}

static void print_excerpts(mp_buf *out, const json_t *memory)
{
    const json_t *excerpts = json_object_get(memory, "excerpts");
    const json_t *last = NULL;
    for (size_t i = 0, shown = 0; i < json_array_size(excerpts) && shown < EXCERPTS_SHOWN; i++) {
        const json_t *excerpt = json_array_get(excerpts, i);
        if (json_equal(excerpt, last) || json_equal(excerpt, json_object_get(memory, "content")))
            continue;
        mp_buf_puts(out, shown++ ? " and " : " Quoted: ");
        mp_print_name(out, json_string_value(excerpt));
        last = excerpt;
    }
}

void mp_print_memory(mp_buf *out, const json_t *memory, unsigned showing)
{
    const char *time = mp_json_text(memory, mp_memory_date_key(memory));
    const char *domain = mp_json_text(memory, "domain");
    const json_t *concepts = json_object_get(memory, "concepts");
    mp_buf_puts(out, "[");
    if (time)
        print_time(out, time);
    else
        mp_buf_puts(out, "undated");
    if (mp_memory_is_superseded(memory))
        mp_buf_puts(out, ", superseded");
    if (mp_json_text(memory, "via"))
        mp_buf_puts(out, ", not a match but related");
    if ((showing & MP_SHOW_ID) && mp_json_text(memory, "id")) {
        mp_buf_puts(out, ", id ");
        mp_print_id(out, mp_json_text(memory, "id"));
    }
    if ((showing & MP_SHOW_DOMAIN) && domain && strcmp(domain, MP_DEFAULT_DOMAIN) != 0)
        print_named(out, "domain", domain);
    if (json_is_false(json_object_get(memory, "shared")))
        mp_buf_puts(out, ", own memory");
    print_named(out, "shared from", mp_json_flag(memory, "shared") ? domain : NULL);
    print_named(out, "said by", mp_json_text(memory, "speaker"));
    print_named(out, "saved by", mp_json_text(memory, "author"));
    print_named(out, "from the account", mp_json_text(memory, "writer"));
    if (mp_domain_is_room(domain) && !mp_json_text(memory, "author") &&
        !mp_json_text(memory, "writer"))
        mp_buf_puts(out, ", saved by someone in the room");
    print_named(out, "titled", mp_json_text(memory, "label"));
    print_named(out, "under", mp_json_text(memory, "heading"));
    for (size_t i = 0; i < json_array_size(concepts) && i < MP_CONCEPTS_SHOWN; i++) {
        const char *concept = json_string_value(json_array_get(concepts, i));
        mp_buf_puts(out, i ? " " : ", about ");
        mp_print_name(out, concept ? concept : "");
    }
    mp_buf_puts(out, "] ");
    mp_print_text(out, mp_json_text(memory, "content"), MP_CONTENT_LENGTH);
    if (showing & MP_SHOW_EXCERPTS)
        print_excerpts(out, memory);
    mp_buf_puts(out, "\n");
}

static json_t *cleaned(json_t *value)
{
    if (json_is_string(value)) {
        mp_buf text = {0};
        print_clean(&text, json_string_value(value), json_string_length(value), "\n");
        json_t *string = mp_json_from_buf(&text);
        mp_buf_free(&text);
        return string;
    }
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    bool ok = copy != NULL;
    for (size_t i = 0; ok && i < json_array_size(value); i++)
        ok = mp_json_push(copy, cleaned(json_array_get(value, i)));
    for (void *it = json_object_iter(value); ok && it; it = json_object_iter_next(value, it))
        ok = mp_json_put(copy, json_object_iter_key(it), cleaned(json_object_iter_value(it)));
    return mp_json_keep_if(ok, copy);
}

void mp_print_json(mp_buf *out, json_t *structured)
{
    json_t *copy = cleaned(structured);
    mp_json_dump(out, copy);
    json_decref(copy);
}

static bool count_characters(void *total, const char *bytes, size_t size)
{
    *(size_t *)total += mp_text_length(bytes, size);
    return true;
}

size_t mp_json_length(const json_t *value)
{
    size_t total = 0;
    mp_json_write(value, count_characters, &total);
    return total;
}
