#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "tools/files/files.h"

enum { VIEW_LENGTH = 16000, NUMBER_LENGTH = 8, LINES_AROUND = 3, LEVELS = 2 };

size_t mp_file_line_count(mp_span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.start[i] == '\n' || i + 1 == text.size;
    return count;
}

size_t mp_file_skip_lines(mp_span text, size_t lines)
{
    size_t at = 0;
    for (; lines && at < text.size; at++)
        lines -= text.start[at] == '\n';
    return at;
}

/* Lines count from 1. Only a line that is too long for a whole view is cut inside. */
static void add_numbered(mp_buf *out, mp_span text, size_t first, size_t last)
{
    size_t room = VIEW_LENGTH;
    size_t at = mp_file_skip_lines(text, first - 1);
    for (size_t number = first; number <= last && at < text.size; number++) {
        const char *line = text.start + at;
        size_t whole = mp_file_skip_lines((mp_span){line, text.size - at}, 1);
        size_t size = whole - (line[whole - 1] == '\n');
        size_t length = mp_text_length(line, size) + NUMBER_LENGTH;
        if (length > room && number > first) {
            mp_buf_printf(out, "\n[The file goes on. Use view_range from line %zu.]", number);
            return;
        }
        size_t shown = length > room ? mp_text_prefix(line, size, room - NUMBER_LENGTH) : size;
        mp_buf_printf(out, "\n%6zu\t%.*s%s", number, (int)shown, line,
                      shown < size ? " [The line goes on.]" : "");
        room -= length < room ? length : room;
        at += whole;
    }
}

bool mp_file_view(mp_buf *out, const char *path, mp_span text, const json_t *range, mp_error *err)
{
    int64_t count = (int64_t)mp_file_line_count(text);
    int64_t first = 1;
    int64_t last = -1;
    if (range && !json_is_null(range)) {
        first = json_integer_value(json_array_get(range, 0));
        last = json_integer_value(json_array_get(range, 1));
    }
    if (json_array_size(range) > 2 || first < 1 || (first > count && first > 1) ||
        (last < first && last != -1))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "`view_range` must be a first and a last line within [1, %zu]. As the last, "
                       "-1 is the end",
                       (size_t)count);
    mp_buf_printf(out, "Here's the content of %s with line numbers:", path);
    add_numbered(out, text, (size_t)first, (size_t)(last == -1 || last > count ? count : last));
    return true;
}

void mp_file_view_around(mp_buf *out, mp_span text, size_t at)
{
    size_t line = mp_file_line_count((mp_span){text.start, at < text.size ? at + 1 : text.size});
    add_numbered(out, text, line > LINES_AROUND ? line - LINES_AROUND : 1, line + LINES_AROUND);
}

static bool add_size(json_t *sizes, const char *path, size_t length, size_t size)
{
    json_t *sum = json_object_getn(sizes, path, length);
    return sum ? json_integer_set(sum, json_integer_value(sum) + (json_int_t)size) == 0
               : json_object_setn_new(sizes, path, length, json_integer((json_int_t)size)) == 0;
}

/* A folder's key ends in a slash. */
bool mp_folder_add(json_t *sizes, const char *folder, const json_t *files)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(files); i++) {
        const char *path = mp_json_text(json_array_get(files, i), "ref");
        size_t size = mp_json_span(json_array_get(files, i), "content").size;
        size_t end = strlen(folder) + 1;
        ok = add_size(sizes, path, end, size);
        for (int level = 0; ok && level < LEVELS && path[end] && path[end] != '.'; level++) {
            end += strcspn(path + end, "/");
            end += path[end] == '/';
            ok = add_size(sizes, path, end, size);
        }
    }
    return ok;
}

static void add_entry(mp_buf *out, const char *path, int64_t size)
{
    enum { K = 1024 };
    size_t tenths = (size_t)(size * 10 / (size < (int64_t)K * K ? K : K * K));
    if (size < K)
        mp_buf_printf(out, "\n%zuB\t%s", (size_t)size, path);
    else
        mp_buf_printf(out, "\n%zu.%zu%c\t%s", tenths / 10, tenths % 10,
                      size < (int64_t)K * K ? 'K' : 'M', path);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void mp_folder_view(mp_buf *out, const char *folder, json_t *sizes)
{
    mp_buf list = {0};
    for (void *it = json_object_iter(sizes); it; it = json_object_iter_next(sizes, it))
        mp_buf_add(&list, &(const char *){json_object_iter_key(it)}, sizeof(const char *));
    const char **paths = MP_ITEMS(const char *, list);
    size_t count = MP_LENGTH(const char *, list);
    size_t shown = 0;
    mp_buf_printf(out,
                  "Here're the files and directories up to %d levels deep in %s, excluding hidden "
                  "items:",
                  LEVELS, folder);
    if (count)
        qsort((void *)paths, count, sizeof *paths, by_name);
    else
        mp_buf_printf(out, "\n0B\t%s/", folder);
    for (; shown < count && out->size < VIEW_LENGTH; shown++)
        add_entry(out, paths[shown], mp_json_int(sizes, paths[shown]));
    if (shown < count)
        mp_buf_printf(out, "\n[%zu more are not shown.]", count - shown);
    out->failed |= list.failed;
    mp_buf_free(&list);
}
