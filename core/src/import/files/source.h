/* A window that slides over a file and shows it as UTF-8. */
#ifndef MP_SOURCE_H
#define MP_SOURCE_H

#include <iconv.h>
#include <stdint.h>
#include <time.h>

#include "base/json.h"
#include "json/text.h"

typedef enum { MP_UTF8, MP_UTF16_LE, MP_UTF16_BE, MP_NAMED_ENCODING } mp_charset;

typedef struct {
    int fd;
    const char *bytes; /* In place of `fd`, if the file is in memory. */
    int64_t size;
    struct timespec modified;
    mp_charset encoding;
    const char *encoding_name; /* With MP_NAMED_ENCODING, as is the next. */
    iconv_t converter;
    bool is_binary; /* By its first bytes. */
    int64_t offset; /* Of the first byte in the file that has not reached the window. */
    mp_buf window;
    size_t taken; /* How much of the window is behind us. */
    int64_t line;
    bool after_return;
    bool after_backslash;
    mp_error failure; /* Sticks: the text seems to end where reading failed. */
} mp_source;

/* `encoding` is NULL for Unicode, and must outlast the source. Close it even if this fails. */
bool mp_source_open(mp_source *source, const char *path, const char *encoding, bool follows_link,
                    mp_error *err);

/* The same for a file in memory, which must outlast the source. */
bool mp_source_open_bytes(mp_source *source, mp_span bytes, const char *encoding, mp_error *err);

/* Fails if the file has changed since it had this size and time. */
bool mp_source_check_version(const mp_source *source, int64_t size, struct timespec modified,
                             mp_error *err);

bool mp_source_rewind(mp_source *source, mp_error *err);
void mp_source_close(mp_source *source);

/* Widens the window, which may move it. False at the end of the file, or after a failure. */
bool mp_source_more(mp_source *source);

/* Steps past `size` bytes of the window, counting lines. */
void mp_source_take(mp_source *source, size_t size);

void mp_source_skip_bom(mp_source *source);

/* The size of the line that starts `at` bytes into the window, with the CR or LF that ends it. A
 * long one comes in pieces. 0 at the end of the text. */
size_t mp_source_line(mp_source *source, size_t at);

/* Fails if the text has ended because it could not be read. */
bool mp_source_check_end(const mp_source *source, mp_error *err);

/* Appends all of the text, up to 32 MiB, with LF for every line end. After a failure, the source is
 * on the line at fault. */
bool mp_source_take_text(mp_source *source, mp_buf *out, bool *is_binary, mp_error *err);

/* For a byte that is not UTF-8. Returns false. */
bool mp_fail_as_not_utf8(char byte, mp_error *err);

/* The same for the first such byte in `text`, if there is one. */
bool mp_check_utf8(const char *text, size_t size, mp_error *err);

/* These two read the value that starts `at` bytes into the window, and take nothing. They look no
 * further than 32 MiB into it. The reading's `position` counts from `at`. */
mp_json_reading mp_source_check(mp_source *source, size_t at);
json_t *mp_source_read(mp_source *source, size_t at, mp_json_reading *reading);

static inline const char *mp_source_text(const mp_source *source)
{
    return mp_buf_text(&source->window) + source->taken;
}

static inline size_t mp_source_ready(const mp_source *source)
{
    return source->window.size - source->taken;
}

/* The byte that lies `ahead` bytes on, or -1 if the text ends first. */
static inline int mp_source_peek(mp_source *source, size_t ahead)
{
    while (ahead >= mp_source_ready(source)) {
        if (!mp_source_more(source))
            return -1;
    }
    return (uint8_t)source->window.data[source->taken + ahead];
}

#endif
