#include "import/files/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

enum { CHUNK = 64 << 10, UTF16_CHUNK = 16 << 10 };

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

static bool check_unchanged(const mp_source *source, mp_error *err)
{
    struct stat now;
    if (fstat(source->fd, &now) != 0)
        return fail_unreadable(errno, err);
    return (now.st_size == source->size && now.st_mtim.tv_sec == source->modified.tv_sec &&
            now.st_mtim.tv_nsec == source->modified.tv_nsec) ||
           fail_changed(err);
}

static size_t next_size(const mp_source *source, size_t most)
{
    int64_t left = source->size - source->offset;
    return left < (int64_t)most ? (size_t)left : most;
}

/* Checks the file after each read, so that a second pass never sees what the first did not. */
static bool read_next(const mp_source *source, void *bytes, size_t size, mp_error *err)
{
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
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "line 1: the file is UTF-32 or binary; save it as JSON in UTF-8");
    if ((head[0] == 0xFF && head[1] == 0xFE) || !head[1])
        source->encoding = MP_UTF16_LE;
    else if ((head[0] == 0xFE && head[1] == 0xFF) || !head[0])
        source->encoding = MP_UTF16_BE;
    return true;
}

bool mp_source_open(mp_source *source, const char *path, mp_error *err)
{
    /* Without O_NONBLOCK, opening a named pipe waits for a writer. */
    *source = (mp_source){
        .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY),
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
        return mp_fail(err, MP_INVALID_ARGUMENT, "%.400s is not a regular file; %s", path,
                       S_ISDIR(file.st_mode) ? "name a file in that folder"
                                             : "save its data to a file and import that");
    source->size = file.st_size;
    source->modified = file.st_mtim;
    return detect_encoding(source, err);
}

bool mp_source_rewind(mp_source *source, mp_error *err)
{
    mp_buf_free(&source->window);
    *source = (mp_source){
        .fd = source->fd,
        .size = source->size,
        .modified = source->modified,
        .encoding = source->encoding,
        .line = 1,
    };
    return check_unchanged(source, err);
}

void mp_source_close(mp_source *source)
{
    if (source->fd >= 0)
        close(source->fd);
    mp_buf_free(&source->window);
}

/* The bytes are checked later, by the JSON parser, which has to look at each of them anyway. */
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
 * and it stops at half a surrogate pair. Each half becomes its JSON escape instead, and the JSON
 * reader joins the two, or repairs and reports one. */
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
    uint8_t bytes[UTF16_CHUNK];
    size_t size = next_size(source, sizeof bytes) & ~(size_t)1;
    if (!size)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "the file ends in the middle of a UTF-16 character, so it was cut short; "
                       "export or copy it again");
    if (!read_next(source, bytes, size, err))
        return false;
    size_t high = source->encoding == MP_UTF16_LE;
    for (size_t at = 0; at < size; at += 2)
        add_unit(source, bytes[at + high] << 8 | bytes[at + 1 - high]);
    source->offset += (int64_t)size;
    return !source->window.failed || mp_no_memory(err);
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
    bool added = source->encoding == MP_UTF8 ? add_utf8(source, &source->failure)
                                             : add_utf16(source, &source->failure);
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
