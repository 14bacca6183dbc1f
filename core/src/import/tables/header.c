#include "import/tables/header.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "import/records/keys.h"

enum { MOST_ROWS_ABOVE = 50, HEAD_SIZE = 256 << 10, NO_SEPARATOR = 0x1F };

typedef struct {
    mp_header header;
    size_t width;
    size_t filled;
    size_t known; /* Cells that name a field. */
    bool has_text;
} candidate;

int mp_header_text_rank(mp_span name, const char *column)
{
    static const char *const lesser[] = {"title", "summary",     "comment", "description",
                                         "entry", "observation", "message", "notes",
                                         "note",  "facts",       "memories"};
    const char *text = mp_text_trim(name.start, &name.size);
    if (column)
        return name.size == strlen(column) && strncasecmp(text, column, name.size) == 0;
    const mp_key *known = mp_key_find(text, name.size);
    if (known && known->meaning == MP_KEY_CONTENT)
        return (int)MP_COUNT(lesser) + 1 + !known->fallback;
    for (size_t i = 0; i < MP_COUNT(lesser); i++) {
        if (mp_key_is(text, name.size, lesser[i]))
            return (int)i + 1;
    }
    return 0;
}

static candidate weigh(const mp_csv *csv, mp_header header, const char *column)
{
    candidate row = {header, .width = mp_csv_width(csv)};
    for (size_t i = 0; i < row.width; i++) {
        mp_span cell = mp_csv_cell(csv, i);
        bool is_text = mp_header_text_rank(cell, column) > 0;
        row.filled += !mp_text_is_blank(cell.start, cell.size);
        row.known += is_text || mp_key_find(cell.start, cell.size);
        row.has_text = row.has_text || is_text;
    }
    return row;
}

/* A title may be "Notes", and so may a cell of data. A header is wider than the title above it, and
 * data is no wider than its header. */
static bool is_header(const candidate *row, const candidate *best, size_t widest, bool after_blank)
{
    if (!row->has_text)
        return false;
    if (!best->has_text)
        return row->filled > widest ||
               (row->filled > 1 && (after_blank || row->known == row->filled));
    return row->filled > widest && (row->known > best->known || best->filled == 1);
}

static bool search(mp_source *source, char separator, const char *column, candidate *best,
                   mp_error *err)
{
    mp_csv *csv = mp_csv_new(separator, err);
    if (!csv)
        return false;
    mp_error fault = {0};
    mp_header place = {separator, 0};
    size_t widest = 0;
    bool after_blank = false;
    for (size_t at = 0, size = 1, rows = 0; size && rows < MOST_ROWS_ABOVE && at < HEAD_SIZE;) {
        bool has_row = false;
        size = mp_source_line(source, at);
        const char *text = mp_source_text(source) + at;
        bool ends_crlf = at && *text == '\n' && text[-1] == '\r';
        if (!mp_csv_feed(csv, text, size, &has_row, &fault))
            break;
        at += size;
        if (!has_row)
            continue;
        candidate row = weigh(csv, place, column);
        if (is_header(&row, best, widest, after_blank))
            *best = row;
        widest = row.filled > widest ? row.filled : widest;
        after_blank = ends_crlf ? after_blank : !row.filled;
        rows += !ends_crlf;
        place.start = at;
    }
    mp_csv_free(csv);
    return fault.code != MP_OUT_OF_MEMORY || mp_no_memory(err);
}

/* Gives 0 if there is no such line. */
static char take_named_separator(mp_source *source)
{
    size_t size = mp_source_line(source, 0);
    const char *text = mp_source_text(source);
    text += *text == '"';
    if (size < strlen("sep=;") || strncasecmp(text, "sep=", 4) != 0 || strchr("\r\n\"", text[4]))
        return 0;
    char separator = text[4];
    mp_source_take(source, size);
    return separator;
}

static bool fail_without_header(mp_source *source, const char *column, mp_error *err)
{
    if (!mp_source_check_end(source, err))
        return false;
    const char *text = mp_source_text(source);
    text += strspn(text, "\r\n");
    size_t size = strcspn(text, "\r\n");
    if (!mp_check_utf8(text, size, err))
        return false;
    int shown = size < 200 ? (int)size : 200;
    if (column)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "no header has the `column` \"%.60s\"; the first row is: %.*s", column,
                       shown, text);
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "no header says which column holds the text; call it \"content\", or name the "
                   "`column` with --column NAME. The first row is: %.*s",
                   shown, text);
}

bool mp_header_find(mp_source *source, const char *column, mp_header *header, mp_error *err)
{
    mp_source_skip_bom(source);
    char named[] = {take_named_separator(source), '\0'};
    candidate best = {.header = {','}};
    for (const char *separator = *named ? named : ",;\t|"; *separator; separator++) {
        candidate found = {0};
        if (!search(source, *separator, column, &found, err))
            return false;
        if (found.known > best.known || (found.known == best.known && found.width > best.width))
            best = found;
    }
    *header = best.header;
    /* With one column, a spreadsheet need not quote a comma. */
    if (best.width == 1)
        header->separator = NO_SEPARATOR;
    const char *text = mp_source_text(source);
    bool is_empty = strspn(text, ",;\t\r\n ") == mp_source_ready(source);
    return best.has_text || is_empty || fail_without_header(source, column, err);
}
