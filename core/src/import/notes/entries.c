#include "import/notes/entries.h"

#include <string.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/text.h"

enum { LEVELS = 7, LONGEST_HEADING = 200, WRAPPED_LINE = 60, SHORT_LINE = 300 };

mp_span mp_take_line(mp_span *rest)
{
    const char *stop = memchr(rest->start, '\n', rest->size);
    mp_span line = {rest->start, stop ? (size_t)(stop - rest->start) : rest->size};
    size_t taken = line.size + (stop != NULL);
    *rest = (mp_span){rest->start + taken, rest->size - taken};
    return line;
}

static size_t run_of(mp_span text, const char *set)
{
    size_t size = 0;
    while (size < text.size && text.start[size] && strchr(set, text.start[size]))
        size++;
    return size;
}

static mp_span after(mp_span text, size_t size)
{
    return mp_span_trim((mp_span){text.start + size, text.size - size});
}

static bool opens_with(mp_span text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.start, start, strlen(start)) == 0;
}

static bool ends_with_any(mp_span text, const char *set)
{
    return text.size && strchr(set, text.start[text.size - 1]);
}

/* These take a line that is trimmed. */

static size_t bullet_size(mp_span line)
{
    size_t digits = run_of(line, MP_DIGITS);
    size_t size = opens_with(line, "•")   ? strlen("•")
                  : digits && digits <= 3 ? (run_of(after(line, digits), ".)") == 1) * (digits + 1)
                                          : run_of(line, "-*+") == 1;
    return size && (size == line.size || strchr(" \t", line.start[size])) ? size : 0;
}

static int heading_level(mp_span line)
{
    size_t marks = run_of(line, "#");
    if (marks && marks < LEVELS && (marks == line.size || line.start[marks] == ' '))
        return (int)marks;
    const char *inner = line.size > 4 ? memchr(line.start + 2, '*', line.size - 2) : NULL;
    bool is_bold = opens_with(line, "**") && inner == line.start + line.size - 2;
    return is_bold && !ends_with_any((mp_span){line.start, line.size - 2}, ".!") ? LEVELS : 0;
}

static bool is_rule(mp_span line)
{
    return line.size >= 3 && run_of(line, "-=*_ ") == line.size;
}

static bool is_section_sign(mp_span line)
{
    return line.size == strlen("§") && opens_with(line, "§");
}

static bool is_fence(mp_span line)
{
    return opens_with(line, "```") || opens_with(line, "~~~");
}

/* A line that was wrapped at a margin does not end its entry. */
static bool is_wrapped(mp_span line)
{
    return line.size >= WRAPPED_LINE && !ends_with_any(line, ".!?");
}

static bool has_section_signs(mp_span text)
{
    while (text.size) {
        if (is_section_sign(mp_span_trim(mp_take_line(&text))))
            return true;
    }
    return false;
}

bool mp_looks_like_entries(mp_span text, bool is_markdown)
{
    size_t listed = 0;
    size_t all = 0;
    size_t lines = 0;
    if (has_section_signs(text))
        return true;
    while (text.size) {
        mp_span line = mp_span_trim(mp_take_line(&text));
        if (!line.size || heading_level(line) || is_rule(line))
            continue;
        bool is_listed =
            bullet_size(line) || (!is_markdown && line.size <= SHORT_LINE && !is_wrapped(line));
        listed += is_listed ? line.size : 0;
        all += line.size;
        lines++;
    }
    return lines > 1 && 3 * listed >= 2 * all;
}

typedef struct {
    json_t *entries;
    mp_span title;
    bool is_markdown;
    bool failed;

    mp_span outline[LEVELS + 1]; /* The last is a line that leads into a list. */
    mp_span entry;               /* So far, or with no start. */
    int64_t entry_line;
    size_t indent; /* Of its bullet, or SIZE_MAX if it is a paragraph. */
    mp_span last_line;
    bool after_blank;
    bool in_fence;
} splitter;

static bool is_named(mp_span title, mp_span name)
{
    return title.size == name.size && strncasecmp(title.start, name.start, name.size) == 0;
}

/* A heading that only repeats the title, or calls the file a memory, says nothing. */
static void add_label(const splitter *p, mp_buf *label)
{
    enum { LONGEST = 100 };
    mp_buf_add(label, p->title.start, mp_text_prefix(p->title.start, p->title.size, LONGEST));
    for (size_t i = 0; i <= LEVELS; i++) {
        mp_span heading = p->outline[i];
        if (!heading.size || is_named(heading, p->title) ||
            is_named(heading, (mp_span){"memory", 6}) ||
            is_named(heading, (mp_span){"memory.md", 9}))
            continue;
        mp_buf_puts(label, label->size ? " > " : "");
        mp_buf_add(label, heading.start, mp_text_prefix(heading.start, heading.size, LONGEST));
    }
}

static void end_entry(splitter *p)
{
    mp_span text = p->entry.start ? mp_span_trim(p->entry) : (mp_span){"", 0};
    p->entry = (mp_span){0};
    if (!text.size || (opens_with(text, "<!--") && ends_with_any(text, ">")))
        return;
    mp_buf label = {0};
    add_label(p, &label);
    json_t *entry = json_pack("{s:s%,s:I}", "content", text.start, text.size, "line",
                              (json_int_t)p->entry_line);
    p->failed |= !mp_json_push(p->entries, entry) || label.failed ||
                 (label.size && !mp_json_put(entry, "label", mp_json_from_buf(&label)));
    mp_buf_free(&label);
}

static void extend_entry(splitter *p, mp_span text, int64_t number)
{
    if (!p->entry.start) {
        p->entry.start = text.start;
        p->entry_line = number;
        p->indent = SIZE_MAX;
    }
    p->entry.size = (size_t)(text.start + text.size - p->entry.start);
}

static void set_heading(splitter *p, int level, mp_span title)
{
    title = after(title, run_of(title, "#*"));
    while (ends_with_any(title, "#*: "))
        title.size--;
    for (int i = level - 1; i <= LEVELS; i++)
        p->outline[i] = i == level - 1 ? title : (mp_span){0};
}

/* Whether the entry so far is one short line of a paragraph. */
static bool may_be_heading(const splitter *p)
{
    return p->entry.start && p->indent == SIZE_MAX && p->entry.size <= LONGEST_HEADING &&
           !memchr(p->entry.start, '\n', p->entry.size);
}

static void begin_bullet(splitter *p, mp_span line, size_t indent, int64_t number)
{
    if (may_be_heading(p) && ends_with_any(p->entry, ":")) {
        set_heading(p, LEVELS + 1, p->entry);
        p->entry = (mp_span){0};
    }
    end_entry(p);
    extend_entry(p, after(line, bullet_size(line)), number);
    p->indent = indent;
}

static bool goes_on(const splitter *p, mp_span line, size_t indent)
{
    bool is_inside = p->indent != SIZE_MAX && indent > p->indent;
    if (!p->entry.start || is_inside || is_fence(line))
        return p->entry.start != NULL;
    return !bullet_size(line) && !p->after_blank &&
           (p->is_markdown || indent || is_wrapped(p->last_line));
}

static void take_line(splitter *p, mp_span raw, int64_t number)
{
    mp_span line = mp_span_trim(raw);
    size_t indent = run_of(raw, " \t");
    if (p->in_fence || !line.size) {
        if (line.size)
            extend_entry(p, line, number);
    } else if (is_rule(line)) {
        bool underlines = may_be_heading(p) && !p->after_blank && !ends_with_any(p->entry, ".!?");
        if (underlines) {
            set_heading(p, *line.start == '=' ? 1 : 2, p->entry);
            p->entry = (mp_span){0};
        }
        end_entry(p);
    } else if (!indent && heading_level(line)) {
        end_entry(p);
        set_heading(p, heading_level(line), line);
    } else if (goes_on(p, line, indent)) {
        extend_entry(p, line, number);
    } else if (bullet_size(line)) {
        begin_bullet(p, line, indent, number);
    } else {
        end_entry(p);
        p->outline[LEVELS] = (mp_span){0};
        extend_entry(p, line, number);
    }
    p->in_fence ^= is_fence(line);
    p->after_blank = !line.size;
    p->last_line = line;
}

json_t *mp_entries_of(mp_span text, int64_t first_line, mp_span title, bool is_markdown)
{
    splitter p = {json_array(), title, .is_markdown = is_markdown};
    bool by_signs = has_section_signs(text);
    for (int64_t number = first_line; text.size; number++) {
        mp_span line = mp_take_line(&text);
        if (!by_signs)
            take_line(&p, line, number);
        else if (is_section_sign(mp_span_trim(line)))
            end_entry(&p);
        else
            extend_entry(&p, line, number);
    }
    end_entry(&p);
    if (!p.failed)
        return p.entries;
    json_decref(p.entries);
    return NULL;
}
