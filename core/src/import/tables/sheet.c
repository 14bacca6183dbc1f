#include "import/tables/sheet.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/ascii.h"
#include "base/text.h"
#include "import/people.h"
#include "import/records/keys.h"
#include "import/records/literal.h"
#include "import/tables/header.h"

/* The most lines above a header that tells a table from a text. */
enum { MOST_LINES_ABOVE = 8 };

typedef struct {
    json_t *name;
    const mp_key *known; /* Or NULL. */
    bool names_person;
} column;

struct mp_sheet {
    mp_csv *csv;
    mp_buf columns;
    size_t text;        /* The index of the column that holds it. */
    size_t filled;      /* How many columns the header names. */
    bool has_owned;     /* Rows that name a person, */
    bool has_ownerless; /* and rows that name no owner at all. */
};

static bool line_is_header(const char *text, size_t size)
{
    bool has_text = false;
    size_t known = 0;
    for (size_t at = 0, length = 0; at < size; at += length + 1) {
        length = strcspn(text + at, ",;\t\"\r\n");
        length = length < size - at ? length : size - at;
        const mp_key *key = mp_key_find(text + at, length);
        has_text = has_text || (key && key->meaning == MP_KEY_CONTENT);
        known += key != NULL;
    }
    return has_text && (known > 1 || memchr(text, '\t', size));
}

bool mp_sheet_has_header(mp_source *source)
{
    size_t at = mp_text_starts_with(mp_source_text(source), MP_BYTE_ORDER_MARK) ? 3 : 0;
    for (int i = 0; i < MOST_LINES_ABOVE; i++) {
        size_t size = mp_source_line(source, at);
        const char *text = mp_source_text(source) + at;
        if (line_is_header(text, size) || (!i && size >= 4 && strncasecmp(text, "sep=", 4) == 0))
            return true;
        at += size;
    }
    return false;
}

static bool read_row(mp_sheet *sheet, mp_source *source, mp_sheet_row *row, mp_error *err)
{
    for (bool has_row = false; !has_row;) {
        if (!mp_csv_is_in_row(sheet->csv))
            row->line = source->line;
        size_t size = mp_source_line(source, 0);
        if ((!size && !mp_source_check_end(source, err)) ||
            !mp_csv_feed(sheet->csv, mp_source_text(source), size, &has_row, err))
            return false;
        mp_source_take(source, size);
        row->is_end = !size && !has_row;
        if (row->is_end)
            return true;
    }
    for (size_t i = 0; i < mp_csv_width(sheet->csv); i++) {
        mp_span cell = mp_csv_cell(sheet->csv, i);
        if (!mp_check_utf8(cell.start, cell.size, err))
            return false;
    }
    return true;
}

static mp_span trimmed(const mp_sheet *sheet, size_t index)
{
    return mp_span_trim(mp_csv_cell(sheet->csv, index));
}

static bool is_content(const column *in)
{
    return in->known && in->known->meaning == MP_KEY_CONTENT;
}

static bool add_column(mp_sheet *sheet, size_t index, mp_error *err)
{
    mp_span name = trimmed(sheet, index);
    column *added = MP_EXTEND(column, sheet->columns, 1);
    if (!added)
        return mp_no_memory(err);
    *added = (column){
        .name =
            name.size ? json_stringn(name.start, name.size) : json_sprintf("column_%zu", index + 1),
        .known = mp_key_find(name.start, name.size),
    };
    sheet->filled += name.size > 0;
    if (!added->name)
        return mp_no_memory(err);
    added->names_person =
        mp_key_names_owner(added->known) || mp_names_person(json_string_value(added->name));
    return true;
}

static bool read_header(mp_sheet *sheet, mp_source *source, const char *text_column, mp_error *err)
{
    mp_header header;
    mp_sheet_row row = {0};
    if (!mp_header_find(source, text_column, &header, err) ||
        !(sheet->csv = mp_csv_new(header.separator, err)))
        return false;
    mp_source_take(source, header.start);
    if (!read_row(sheet, source, &row, err)) {
        source->line = row.line;
        return false;
    }
    int best = 0;
    for (size_t i = 0; i < mp_csv_width(sheet->csv); i++) {
        int rank = mp_header_text_rank(mp_csv_cell(sheet->csv, i), text_column);
        sheet->text = rank > best ? i : sheet->text;
        best = rank > best ? rank : best;
        if (!add_column(sheet, i, err))
            return false;
    }
    return true;
}

mp_sheet *mp_sheet_open(mp_source *source, const char *text_column, mp_error *err)
{
    mp_sheet *sheet = calloc(1, sizeof *sheet);
    if ((sheet || mp_no_memory(err)) && read_header(sheet, source, text_column, err))
        return sheet;
    mp_sheet_close(sheet);
    return NULL;
}

static json_t *split_tags(mp_span cell, mp_error *err)
{
    json_t *tags = NULL;
    if (*cell.start == '[' && !mp_literal_read(cell.start, cell.size, &tags, err))
        return NULL;
    if (tags)
        return tags;
    tags = json_array();
    const char *separators = memchr(cell.start, ';', cell.size) ? ";\n" : ",|\n";
    for (const char *at = cell.start, *end = at + cell.size; tags && at < end; at++) {
        size_t length = strcspn(at, separators);
        size_t size = length < (size_t)(end - at) ? length : (size_t)(end - at);
        const char *tag = mp_text_trim(at, &size);
        at += length;
        if (size && !mp_json_push(tags, json_stringn(tag, size))) {
            json_decref(tags);
            tags = NULL;
        }
    }
    return tags;
}

/* 1.23457E+17 is what a spreadsheet makes of a long number, and of those near it. */
static bool is_rounded(mp_span cell)
{
    const char *rest = cell.start + strspn(cell.start, MP_DIGITS ".,");
    return rest > cell.start && mp_text_starts_with(rest, "E+") &&
           rest + 2 + strspn(rest + 2, MP_DIGITS) == cell.start + cell.size;
}

static bool is_missing(const column *in, mp_span cell)
{
    mp_key_meaning meaning = in->known ? in->known->meaning : MP_KEY_AS_METADATA;
    if (meaning == MP_KEY_TIMESTAMP || meaning == MP_KEY_CONCEPTS || meaning == MP_KEY_SPEAKER)
        return mp_literal_is_missing(cell.start, cell.size);
    /* Nan and Na are names. */
    return !cell.size || (cell.size == 4 && memcmp(cell.start, "NULL", 4) == 0) ||
           (cell.size == 2 && memcmp(cell.start, "\\N", 2) == 0);
}

static bool add_cell(json_t *cells, const column *in, mp_span cell, mp_error *err)
{
    const char *name = json_string_value(in->name);
    if (in->names_person && is_rounded(cell))
        return mp_fail(err, MP_INVALID_DOMAIN,
                       "a spreadsheet has rounded \"%.60s\", which would merge people; open the "
                       "original with that column as text, and save it again",
                       name);
    json_t *value = NULL;
    if (in->known && in->known->meaning == MP_KEY_CONCEPTS)
        value = split_tags(cell, err);
    else if (*cell.start == '{' && !is_content(in) &&
             !mp_literal_read(cell.start, cell.size, &value, err))
        return false;
    else if (!value)
        value = json_stringn(cell.start, cell.size);
    /* The text has its own key, so another column of that kind is only a detail. */
    mp_buf key = {0};
    mp_buf_printf(&key, "%s%s", is_content(in) ? "column_" : "", name);
    const json_t *earlier = json_object_get(cells, mp_buf_text(&key));
    bool clashes = value && earlier && !json_equal(earlier, value);
    bool ok = !key.failed && mp_json_put(cells, mp_buf_text(&key), json_incref(value));
    json_decref(value);
    mp_buf_free(&key);
    return clashes ? mp_key_clash(name, name, err) : ok || mp_no_memory(err);
}

/* A blank cell in a column of users is an id gone missing, and its row is not everybody's. */
static bool check_owner(mp_sheet *sheet, mp_error *err)
{
    const column *columns = MP_ITEMS(column, sheet->columns);
    const char *blank = NULL;
    bool has_owner = false;
    for (size_t i = 0; i < MP_LENGTH(column, sheet->columns); i++) {
        if (!mp_key_names_owner(columns[i].known) || !strcmp(columns[i].known->name, "session_id"))
            continue;
        bool is_given = !is_missing(&columns[i], trimmed(sheet, i));
        bool is_person = columns[i].known->meaning != MP_KEY_SCOPE;
        has_owner = has_owner || is_given;
        sheet->has_owned = sheet->has_owned || (is_given && is_person);
        blank = !blank && is_person ? json_string_value(columns[i].name) : blank;
    }
    sheet->has_ownerless = sheet->has_ownerless || !has_owner;
    return !sheet->has_owned || !sheet->has_ownerless ||
           mp_fail(err, MP_INVALID_DOMAIN,
                   "%s has no \"%.60s\", though others say whose they are; fill it in, or import "
                   "such rows apart",
                   has_owner ? "an earlier row" : "this row", blank);
}

/* Tables that were joined with `cat` have their header again. */
static bool repeats_header(const mp_sheet *sheet)
{
    size_t same = 0;
    for (size_t i = 0; i < MP_LENGTH(column, sheet->columns); i++) {
        const json_t *name = MP_ITEMS(column, sheet->columns)[i].name;
        mp_span cell = trimmed(sheet, i);
        same += cell.size == json_string_length(name) &&
                memcmp(cell.start, json_string_value(name), cell.size) == 0;
    }
    return same == sheet->filled;
}

/* Where the text's own cell is empty, the next best column serves, such as the title. */
static size_t find_text(const mp_sheet *sheet)
{
    const column *columns = MP_ITEMS(column, sheet->columns);
    size_t count = MP_LENGTH(column, sheet->columns);
    if (!count || !is_missing(&columns[sheet->text], trimmed(sheet, sheet->text)))
        return sheet->text;
    size_t found = count;
    int best = 0;
    for (size_t i = 0; i < count; i++) {
        mp_span name = {json_string_value(columns[i].name), json_string_length(columns[i].name)};
        int rank = is_missing(&columns[i], trimmed(sheet, i)) ? 0 : mp_header_text_rank(name, NULL);
        found = rank > best ? i : found;
        best = rank > best ? rank : best;
    }
    return found;
}

static bool fill(const mp_sheet *sheet, size_t text, json_t *cells, mp_error *err)
{
    const column *columns = MP_ITEMS(column, sheet->columns);
    mp_span content = trimmed(sheet, text);
    if (!mp_json_put(cells, "content", json_stringn(content.start, content.size)))
        return mp_no_memory(err);
    for (size_t i = 0; i < MP_LENGTH(column, sheet->columns); i++) {
        mp_span cell = trimmed(sheet, i);
        if (i != text && !is_missing(&columns[i], cell) && !add_cell(cells, &columns[i], cell, err))
            return false;
    }
    return true;
}

bool mp_sheet_next(mp_sheet *sheet, mp_source *source, mp_sheet_row *row, mp_error *err)
{
    if (!read_row(sheet, source, row, err))
        return false;
    size_t count = MP_LENGTH(column, sheet->columns);
    size_t width = row->is_end ? 0 : mp_csv_width(sheet->csv);
    while (width && !trimmed(sheet, width - 1).size)
        width--;
    if (width > count)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "the row has %zu cells and the header %zu; put a cell that holds the "
                       "separator in quotes, or name the further columns",
                       width, count);
    if (!width || repeats_header(sheet))
        return true;
    size_t text = find_text(sheet);
    row->has_no_text = text == count;
    if (row->has_no_text)
        return true;
    json_t *cells = json_object();
    bool ok = check_owner(sheet, err) && fill(sheet, text, cells, err);
    if (!ok)
        json_decref(cells);
    row->cells = ok ? cells : NULL;
    return ok;
}

void mp_sheet_close(mp_sheet *sheet)
{
    if (!sheet)
        return;
    for (size_t i = 0; i < MP_LENGTH(column, sheet->columns); i++)
        json_decref(MP_ITEMS(column, sheet->columns)[i].name);
    mp_buf_free(&sheet->columns);
    mp_csv_free(sheet->csv);
    free(sheet);
}
