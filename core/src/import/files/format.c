#include "import/files/format.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { HEAD_SIZE = 16 << 10 };

mp_format mp_format_by_name(const char *name, size_t size)
{
    static const struct {
        const char *ending;
        mp_format format;
    } endings[] = {
        {".json", MP_FORMAT_JSON},         {".jsonl", MP_FORMAT_JSON_LINES},
        {".ndjson", MP_FORMAT_JSON_LINES}, {".af", MP_FORMAT_AGENT_FILE},
        {".csv", MP_FORMAT_CSV},           {".tsv", MP_FORMAT_CSV},
        {".tab", MP_FORMAT_CSV},           {".md", MP_FORMAT_MARKDOWN},
        {".markdown", MP_FORMAT_MARKDOWN}, {".mdx", MP_FORMAT_MARKDOWN},
        {".txt", MP_FORMAT_TEXT},          {".text", MP_FORMAT_TEXT},
    };
    for (size_t i = 0; i < MP_COUNT(endings); i++) {
        size_t length = strlen(endings[i].ending);
        if (size > length && strncasecmp(name + size - length, endings[i].ending, length) == 0)
            return endings[i].format;
    }
    return MP_FORMAT_UNKNOWN;
}

static bool head_holds(const mp_source *source, const char *word)
{
    for (size_t at = 0; at < mp_source_ready(source) && at < HEAD_SIZE; at++) {
        if (mp_text_starts_with(mp_source_text(source) + at, word))
            return true;
    }
    return false;
}

#define ZIP "PK\x03\x04"
#define WORKBOOK "the file is a workbook; save its sheet as CSV UTF-8, and import that"
#define DOCUMENT "the file is a formatted document; save it as Markdown or text, and import that"

bool mp_format_check_is_text(mp_source *source, mp_error *err)
{
    static const struct {
        const char *start;
        const char *inside; /* A ZIP names its members in the clear. */
        const char *message;
    } kinds[] = {
        {ZIP, "xl/workbook.", WORKBOOK},
        {ZIP, "xl/worksheets/", WORKBOOK},
        {ZIP, "opendocument.spreadsheet", WORKBOOK},
        {ZIP, "word/document.", DOCUMENT},
        {ZIP, "opendocument.text", DOCUMENT},
        {ZIP, "",
         "the file is a compressed ZIP archive; unzip it, and import the folder or the "
         "conversations.json in it"},
        {"\xD0\xCF\x11\xE0", "", "the file is an Office file; save it as CSV UTF-8 or as text"},
        {"%PDF-", "", DOCUMENT},
        {"{\\rtf", "", DOCUMENT},
        {"\x1F\x8B", "", "the file is compressed; unpack it first"},
        {"SQLite format 3", "", "the file is a database; export its memories as JSON or CSV"},
    };
    mp_source_peek(source, HEAD_SIZE);
    for (size_t i = 0; i < MP_COUNT(kinds); i++) {
        if (mp_text_starts_with(mp_source_text(source), kinds[i].start) &&
            head_holds(source, kinds[i].inside))
            return mp_fail(err, MP_INVALID_ARGUMENT, "%s", kinds[i].message);
    }
    return !source->is_binary ||
           mp_fail(err, MP_INVALID_ARGUMENT,
                   "the file is UTF-32 or binary; save it as UTF-8, or name its `encoding`, such "
                   "as --encoding utf-32");
}

static int next_mark(mp_source *source, size_t *at)
{
    int c = ' ';
    while (*at < HEAD_SIZE && (c == ' ' || c == '\t' || c == '\r' || c == '\n'))
        c = mp_source_peek(source, (*at)++);
    return c;
}

bool mp_format_looks_like_json(mp_source *source, mp_format named)
{
    size_t at = mp_text_starts_with(mp_source_text(source), MP_BYTE_ORDER_MARK) ? 3 : 0;
    int first = next_mark(source, &at);
    int second = next_mark(source, &at);
    if (named == MP_FORMAT_UNKNOWN)
        return first == '{' || first == '[';
    if (first == '[')
        return second == '{' || (second == ']' && next_mark(source, &at) < 0);
    return first == '{' && second == '"';
}
