#include <stdio.h>
#include <string.h>

#include "tools/files/files.h"

static const char *find(mp_span text, const char *from, mp_span part)
{
    return memmem(from, text.size - (size_t)(from - text.start), part.start, part.size);
}

static bool refuse_repeats(mp_span text, mp_span old, mp_error *err)
{
    enum { MOST_NAMED = 10 };
    char lines[MOST_NAMED * 12] = "";
    size_t size = 0;
    const char *at = find(text, text.start, old);
    for (int named = 0; at && named < MOST_NAMED; named++, at = find(text, at + 1, old)) {
        size_t line = mp_file_line_count((mp_span){text.start, (size_t)(at - text.start) + 1});
        size += (size_t)snprintf(lines + size, sizeof lines - size, named ? ", %zu" : "%zu", line);
    }
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "No replacement was performed. Multiple occurrences of old_str are in lines: "
                   "%s%s. Give more of the text around it, so that it is unique",
                   lines, at ? " and later ones" : "");
}

bool mp_file_replace(mp_span text, const json_t *input, mp_buf *edited, size_t *changed_at,
                     mp_error *err)
{
    const json_t *given = json_object_get(input, "new_str");
    if (!mp_file_text(input, "old_str", err) ||
        (given && !json_is_null(given) && !mp_file_text(input, "new_str", err)))
        return false;
    mp_span old = mp_json_span(input, "old_str");
    mp_span new = mp_json_span(input, "new_str");
    if (!old.size)
        return mp_fail(err, MP_INVALID_ARGUMENT, "`old_str` is empty. To add text, use insert");
    const char *at = find(text, text.start, old);
    if (!at)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "No replacement was performed, since old_str did not appear verbatim in the "
                       "file");
    if (find(text, at + 1, old))
        return refuse_repeats(text, old, err);
    *changed_at = (size_t)(at - text.start);
    mp_buf_add(edited, text.start, *changed_at);
    mp_buf_add(edited, new.start, new.size);
    mp_buf_add(edited, at + old.size, text.size - *changed_at - old.size);
    return true;
}

static void add_lines(mp_buf *out, mp_span text)
{
    mp_buf_add(out, text.start, text.size);
    mp_buf_puts(out, text.size && text.start[text.size - 1] != '\n' ? "\n" : "");
}

bool mp_file_insert(mp_span text, const json_t *input, mp_buf *edited, size_t *changed_at,
                    mp_error *err)
{
    size_t count = mp_file_line_count(text);
    int64_t line = mp_json_int(input, "insert_line");
    if (!mp_file_text(input, "insert_text", err))
        return false;
    if (!json_is_integer(json_object_get(input, "insert_line")) || line < 0 ||
        line > (int64_t)count)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "`insert_line` must be within the range of lines of the file: [0, %zu]",
                       count);
    mp_span added = mp_json_span(input, "insert_text");
    *changed_at = mp_file_skip_lines(text, (size_t)line);
    add_lines(edited, (mp_span){text.start, *changed_at});
    add_lines(edited, added.size ? added : (mp_span){"\n", 1});
    mp_buf_add(edited, text.start + *changed_at, text.size - *changed_at);
    return true;
}
