#include "import/tables/csv.h"

#include <csv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"
#include "base/library.h"

enum { MAX_COLUMNS = 1 << 14, STRICT = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL };

#define FUNCTIONS(X)                                                                               \
    X(error) X(fini) X(free) X(init) X(parse) X(set_blk_size) X(set_delim) X(set_opts)

static struct {
#define MEMBER(name) __typeof__(csv_##name) *(name);
    FUNCTIONS(MEMBER)
} libcsv;
static bool is_loaded;

struct mp_csv {
    struct csv_parser parser;
    mp_buf text;
    mp_buf ends;  /* Of size_t: where each cell's NUL is. */
    size_t taken; /* Of the file, for this row. */
    bool has_row;
};

static void load(void)
{
    static const char *const files[] = {
#ifdef __APPLE__
        "@loader_path/libcsv.so.3", "libcsv.3.dylib", "/opt/homebrew/lib/libcsv.3.dylib",
#else
        "$ORIGIN/libcsv.so.3", "libcsv.so.3",
#endif
        NULL};
    void *library = mp_library_open(files);
#define FIND(name) &&mp_library_find(library, "csv_" #name, &libcsv.name)
    is_loaded = library FUNCTIONS(FIND);
}

mp_csv *mp_csv_new(char separator, mp_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!is_loaded) {
        mp_error_set(err, MP_UNSUPPORTED,
                     "CSV needs the library libcsv; on Debian, apt-get install libcsv3, or with "
                     "Homebrew, brew install libcsv");
        return NULL;
    }
    mp_csv *csv = calloc(1, sizeof *csv);
    if (!csv) {
        mp_no_memory(err);
        return NULL;
    }
    libcsv.init(&csv->parser, STRICT);
    libcsv.set_delim(&csv->parser, (unsigned char)separator);
    libcsv.set_blk_size(&csv->parser, 256 << 10); /* Its buffer grows by this much at a time. */
    return csv;
}

static void add_cell(void *bytes, size_t size, void *context)
{
    mp_csv *csv = context;
    for (const char *at = bytes, *end = size ? at + size : at; at < end;) {
        const char *stop = memchr(at, '\r', (size_t)(end - at));
        mp_buf_add(&csv->text, at, (size_t)((stop ? stop : end) - at));
        if (stop && (stop + 1 == end || stop[1] != '\n'))
            mp_buf_puts(&csv->text, "\n");
        at = stop ? stop + 1 : end;
    }
    mp_buf_add(&csv->ends, &(size_t){csv->text.size}, sizeof(size_t));
    mp_buf_add(&csv->text, "", 1);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((mp_csv *)context)->has_row = true;
}

/* Strict, or a quote left open would swallow the rows after it. One inside an unquoted cell, as in
 * 27" screen, is only text. */
static bool parse(mp_csv *csv, const char *text, size_t size)
{
    struct csv_parser *parser = &csv->parser;
    if (!size)
        return libcsv.fini(parser, add_cell, end_row, csv) == 0;
    for (size_t at = 0;
         (at += libcsv.parse(parser, text + at, size - at, add_cell, end_row, csv)) < size;) {
        if (libcsv.error(parser) != CSV_EPARSE || parser->quoted)
            return false;
        libcsv.set_opts(parser, CSV_REPALL_NL);
        at += libcsv.parse(parser, text + at, 1, add_cell, end_row, csv);
        libcsv.set_opts(parser, STRICT);
    }
    return true;
}

bool mp_csv_feed(mp_csv *csv, const char *text, size_t size, bool *has_row, mp_error *err)
{
    if (csv->has_row) {
        mp_buf_truncate(&csv->text, 0);
        mp_buf_truncate(&csv->ends, 0);
        csv->taken = 0;
        csv->has_row = false;
    }
    csv->taken += size;
    if (csv->taken > MP_JSON_MAX_SIZE || mp_csv_width(csv) > MAX_COLUMNS)
        return mp_fail(err, MP_TOO_LARGE,
                       "the row is over the limit of 32 MiB or 16,384 cells; see whether a quote "
                       "is left open in it");
    bool ok = parse(csv, text, size);
    *has_row = csv->has_row;
    if (csv->text.failed || csv->ends.failed || (!ok && libcsv.error(&csv->parser) != CSV_EPARSE))
        return mp_no_memory(err);
    return ok || mp_fail(err, MP_INVALID_ARGUMENT,
                         size ? "a cell starts with a quote, and text follows its next one; put "
                                "the whole cell in quotes, and double those inside it"
                              : "a quote in this row is never closed; close it, or if the file was "
                                "cut short, export it again");
}

bool mp_csv_is_in_row(const mp_csv *csv)
{
    return csv->taken && !csv->has_row;
}

size_t mp_csv_width(const mp_csv *csv)
{
    return MP_LENGTH(size_t, csv->ends);
}

mp_span mp_csv_cell(const mp_csv *csv, size_t index)
{
    if (index >= mp_csv_width(csv))
        return (mp_span){"", 0};
    const size_t *ends = MP_ITEMS(size_t, csv->ends);
    size_t start = index ? ends[index - 1] + 1 : 0;
    return (mp_span){csv->text.data + start, ends[index] - start};
}

void mp_csv_free(mp_csv *csv)
{
    if (!csv)
        return;
    libcsv.free(&csv->parser);
    mp_buf_free(&csv->text);
    mp_buf_free(&csv->ends);
    free(csv);
}
