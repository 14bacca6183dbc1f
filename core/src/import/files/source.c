#include "import/files/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/text.h"

enum { CHUNK = 64 << 10, CONVERTED_CHUNK = 16 << 10 };

static bool fail_changed(mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "the file changed while it was being read; import it again once nothing is "
                   "writing to it");
}

static bool fail_unreadable(int number, mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT, "cannot read the file: %s", mp_strerror(number));
}

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

bool mp_source_check_version(const mp_source *source, int64_t size, struct timespec modified,
                             mp_error *err)
{
    return (size == source->size && modified.tv_sec == source->modified.tv_sec &&
            modified.tv_nsec == source->modified.tv_nsec) ||
           fail_changed(err);
}

static bool check_unchanged(const mp_source *source, mp_error *err)
{
    struct stat now;
    if (source->bytes)
        return true;
    if (fstat(source->fd, &now) != 0)
        return fail_unreadable(errno, err);
    return mp_source_check_version(source, now.st_size, now.st_mtim, err);
}

static size_t next_size(const mp_source *source, size_t most)
{
    int64_t left = source->size - source->offset;
    return left < (int64_t)most ? (size_t)left : most;
}

/* Checks the file after each read, so that a second pass never sees what the first did not. */
static bool read_next(const mp_source *source, void *bytes, size_t size, mp_error *err)
{
    if (source->bytes) {
        memcpy(bytes, source->bytes + source->offset, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(source->fd, (char *)bytes + done, size - done, source->offset + (int64_t)done);
        if (got == 0)
            return fail_changed(err);
        if (got < 0 && errno != EINTR)
            return fail_unreadable(errno, err);
        done += got > 0 ? (size_t)got : 0;
    }
    return check_unchanged(source, err);
}

/* JSON starts with ASCII, so where the zero bytes fall tells the encoding if no BOM does.
 * iconv() needs to be told. */
static bool detect_encoding(mp_source *source, mp_error *err)
{
    uint8_t head[4] = {1, 1, 1, 1};
    if (!read_next(source, head, next_size(source, sizeof head), err))
        return false;
    if ((!head[0] && !head[1]) || (!head[2] && !head[3]))
        source->is_binary = true;
    else if ((head[0] == 0xFF && head[1] == 0xFE) || !head[1])
        source->encoding = MP_UTF16_LE;
    else if ((head[0] == 0xFE && head[1] == 0xFF) || !head[0])
        source->encoding = MP_UTF16_BE;
    return true;
}

static bool open_converter(mp_source *source, const char *name, mp_error *err)
{
    source->converter = iconv_open("UTF-8", name);
    if ((intptr_t)source->converter == -1)
        return errno == ENOMEM
                   ? mp_no_memory(err)
                   : mp_fail(err, MP_INVALID_ARGUMENT,
                             "this system does not know that `encoding`; `iconv -l` lists those "
                             "that it does, such as windows-1252");
    source->encoding = MP_NAMED_ENCODING;
    source->encoding_name = name;
    return true;
}

static void close_converter(mp_source *source)
{
    if (source->encoding != MP_NAMED_ENCODING)
        return;
    iconv_close(source->converter);
    source->encoding = MP_UTF8;
}

bool mp_source_open(mp_source *source, const char *path, const char *encoding, bool follows_link,
                    mp_error *err)
{
    /* Without O_NONBLOCK, opening a named pipe waits for a writer. */
    *source = (mp_source){
        .fd = open(path,
                   O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | (follows_link ? 0 : O_NOFOLLOW)),
        .line = 1,
    };
    struct stat file;
    if (source->fd < 0 || fstat(source->fd, &file) != 0) {
        int number = errno;
        return mp_fail(err,
                       number == ENOENT || number == ENOTDIR ? MP_NOT_FOUND : MP_INVALID_ARGUMENT,
                       "cannot open %.400s: %s; check the path", path, mp_strerror(number));
    }
    if (!S_ISREG(file.st_mode))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "%.400s is not a regular file; save its data to a file and import that",
                       path);
    source->size = file.st_size;
    source->modified = file.st_mtim;
    return encoding ? open_converter(source, encoding, err) : detect_encoding(source, err);
}

bool mp_source_open_bytes(mp_source *source, mp_span bytes, const char *encoding, mp_error *err)
{
    *source = (mp_source){.fd = -1, .bytes = bytes.start, .size = (int64_t)bytes.size, .line = 1};
    return encoding ? open_converter(source, encoding, err) : detect_encoding(source, err);
}

bool mp_source_rewind(mp_source *source, mp_error *err)
{
    const char *name = source->encoding_name;
    close_converter(source);
    mp_buf_free(&source->window);
    *source = (mp_source){
        .fd = source->fd,
        .bytes = source->bytes,
        .size = source->size,
        .modified = source->modified,
        .encoding = source->encoding,
        .is_binary = source->is_binary,
        .line = 1,
    };
    return (!name || open_converter(source, name, err)) && check_unchanged(source, err);
}

void mp_source_close(mp_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    close_converter(source);
    mp_buf_free(&source->window);
}

/* The bytes are checked later, by their parser, which has to look at each of them anyway. */
static bool add_utf8(mp_source *source, mp_error *err)
{
    size_t size = next_size(source, CHUNK);
    void *bytes = mp_buf_grow(&source->window, size);
    if (!bytes)
        return mp_no_memory(err);
    if (!read_next(source, bytes, size, err))
        return false;
    source->offset += (int64_t)size;
    return true;
}

/* iconv() is of no use here: glibc's loads a gconv module for UTF-16, which a small image may lack,
 * and it stops at half a surrogate pair. A lone half becomes its JSON escape instead, which
 * the JSON reader repairs and reports. */
static void add_unit(mp_source *source, int32_t unit)
{
    uint8_t bytes[4];
    if (unit >= 0xD800 && unit <= 0xDFFF && !source->after_backslash)
        mp_buf_printf(&source->window, "\\u%04x", (unsigned)unit);
    else
        mp_buf_add(&source->window, bytes, (size_t)utf8proc_encode_char(unit, bytes));
    source->after_backslash = unit == '\\' && !source->after_backslash;
}

static bool add_utf16(mp_source *source, mp_error *err)
{
    uint8_t bytes[CONVERTED_CHUNK];
    size_t size = next_size(source, sizeof bytes) & ~(size_t)1;
    if (!size)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "the file ends in the middle of a UTF-16 character, so it was cut short; "
                       "export or copy it again");
    if (!read_next(source, bytes, size, err))
        return false;
    size_t high = source->encoding == MP_UTF16_LE;
    if (size > 2 && (bytes[size - 2 + high] & 0xFC) == 0xD8)
        size -= 2; /* Its other half comes with the next read. */
    for (size_t at = 0; at < size; at += 2) {
        int32_t unit = bytes[at + high] << 8 | bytes[at + 1 - high];
        if ((unit & 0xFC00) == 0xD800 && at + 2 < size && (bytes[at + 2 + high] & 0xFC) == 0xDC) {
            at += 2;
            unit = 0x10000 +
                   ((unit & 0x3FF) << 10 | (bytes[at + high] & 3) << 8 | bytes[at + 1 - high]);
        }
        add_unit(source, unit);
    }
    source->offset += (int64_t)size;
    return !source->window.failed || mp_no_memory(err);
}

/* What it stops at, such as a character that the read has cut in two, starts the next read. */
static bool add_converted(mp_source *source, mp_error *err)
{
    char bytes[CONVERTED_CHUNK];
    size_t size = next_size(source, sizeof bytes);
    size_t room = 4 * sizeof bytes;
    char *out = mp_buf_grow(&source->window, room);
    if (!out)
        return mp_no_memory(err);
    if (!read_next(source, bytes, size, err))
        return false;
    char *in = bytes;
    iconv(source->converter, &in, &size, &out, &room);
    source->offset += in - bytes;
    if (source->offset == source->size)
        iconv(source->converter, NULL, NULL, &out, &room);
    mp_buf_truncate(&source->window, source->window.size - room);
    return in > bytes || mp_fail(err, MP_INVALID_ARGUMENT,
                                 "the byte 0x%02X is not valid in %.40s; name another `encoding`",
                                 (uint8_t)bytes[0], source->encoding_name);
}

bool mp_source_more(mp_source *source)
{
    if (source->failure.code != MP_OK || source->offset == source->size)
        return false;
    size_t ready = mp_source_ready(source);
    if (source->taken > ready) {
        memmove(source->window.data, mp_source_text(source), ready);
        mp_buf_truncate(&source->window, ready);
        source->taken = 0;
    }
    size_t before = source->window.size;
    mp_error *err = &source->failure;
    bool added = source->encoding == MP_UTF8             ? add_utf8(source, err)
                 : source->encoding == MP_NAMED_ENCODING ? add_converted(source, err)
                                                         : add_utf16(source, err);
    if (!added)
        mp_buf_truncate(&source->window, before);
    return added;
}

/* Reads no further than `limit`, and returns whether the value might go on past it. */
static bool read_up_to(const mp_source *source, size_t at, size_t limit, mp_json_reading *reading,
                       json_t **value)
{
    size_t end = mp_source_ready(source) < limit ? mp_source_ready(source) : limit;
    size_t size = at < end ? end - at : 0;
    *value = mp_json_read(mp_source_text(source) + (size ? at : 0), size, reading);
    return reading->position == size;
}

mp_json_reading mp_source_check(mp_source *source, size_t at)
{
    mp_json_reading reading = {
        .max_depth = MP_JSON_MAX_DEPTH, .allows_more = true, .only_checks = true};
    json_t *unused = NULL;
    while (read_up_to(source, at, MP_JSON_MAX_SIZE, &reading, &unused)) {
        size_t ready = mp_source_ready(source);
        size_t wanted = ready + 3 * reading.position; /* So that few bytes are read twice. */
        if (ready >= MP_JSON_MAX_SIZE || mp_source_peek(source, ready) < 0)
            break;
        mp_source_peek(source, wanted < MP_JSON_MAX_SIZE ? wanted : MP_JSON_MAX_SIZE - 1);
    }
    return reading;
}

json_t *mp_source_read(mp_source *source, size_t at, mp_json_reading *reading)
{
    const mp_json_reading how = {
        .max_depth = MP_JSON_MAX_DEPTH, .allows_more = true, .refuses_lost_values = true};
    json_t *value = NULL;
    *reading = how;
    mp_source_peek(source, at + CHUNK / 2);
    if (!read_up_to(source, at, at + CHUNK, reading, &value))
        return value;
    /* A long value is built only once it is known to end within the limit. */
    json_decref(value);
    *reading = mp_source_check(source, at);
    if (reading->fault != MP_JSON_SOUND)
        return NULL;
    *reading = how;
    read_up_to(source, at, MP_JSON_MAX_SIZE, reading, &value);
    return value;
}

void mp_source_take(mp_source *source, size_t size)
{
    const char *text = mp_source_text(source);
    source->taken += size;
    if (size > 2 && !memchr(text, '\n', size) && !memchr(text, '\r', size)) {
        source->after_return = false;
        return;
    }
    for (size_t i = 0; i < size; i++) {
        source->line += text[i] == '\r' || (text[i] == '\n' && !source->after_return);
        source->after_return = text[i] == '\r';
    }
}

void mp_source_skip_bom(mp_source *source)
{
    if (mp_source_peek(source, 2) >= 0 &&
        mp_text_starts_with(mp_source_text(source), MP_BYTE_ORDER_MARK))
        mp_source_take(source, 3);
}

size_t mp_source_line(mp_source *source, size_t at)
{
    size_t size = 0;
    for (int c = 0; c != '\n' && c != '\r' && size < CHUNK; size++) {
        if ((c = mp_source_peek(source, at + size)) < 0)
            break;
    }
    return size;
}

bool mp_source_check_end(const mp_source *source, mp_error *err)
{
    if (source->failure.code != MP_OK)
        *err = source->failure;
    return source->failure.code == MP_OK;
}

bool mp_fail_as_not_utf8(char byte, mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "the byte 0x%02X is not valid UTF-8; save the file as UTF-8, or name its "
                   "`encoding`, such as --encoding windows-1252",
                   (uint8_t)byte);
}

static size_t valid_size(const char *text, size_t size)
{
    const char *at = text;
    for (const char *next = text; at < text + size && mp_text_next(&next, text + size) >= 0;)
        at = next;
    return (size_t)(at - text);
}

bool mp_check_utf8(const char *text, size_t size, mp_error *err)
{
    return mp_text_is_valid(text, size) || mp_fail_as_not_utf8(text[valid_size(text, size)], err);
}

/* Text has no use for the control characters before the bell. */
static size_t text_size(const char *text, size_t size)
{
    size_t at = 0;
    while (at < size && (uint8_t)text[at] >= '\a')
        at++;
    return at;
}

bool mp_source_take_text(mp_source *source, mp_buf *out, bool *is_binary, mp_error *err)
{
    mp_source_skip_bom(source);
    bool is_too_long = mp_source_peek(source, MP_JSON_MAX_SIZE) >= 0;
    const char *text = mp_source_text(source);
    size_t size = mp_source_ready(source);
    size_t good = text_size(text, size);
    *is_binary = source->is_binary || good < size;
    if (*is_binary) {
        mp_source_take(source, good);
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "the file holds a NUL or another binary character; save it as plain text");
    }
    if (is_too_long)
        return mp_fail(err, MP_TOO_LARGE, "the text is over the limit of 32 MiB; split the file");
    mp_source_take(source, valid_size(text, size));
    if (!mp_source_check_end(source, err) || !mp_check_utf8(text, size, err))
        return false;
    for (const char *at = text, *end = text + size; at < end;) {
        const char *stop = memchr(at, '\r', (size_t)(end - at));
        mp_buf_add(out, at, (size_t)((stop ? stop : end) - at));
        if (stop && stop[1] != '\n')
            mp_buf_puts(out, "\n");
        at = stop ? stop + 1 : end;
    }
    return !out->failed || mp_no_memory(err);
}
