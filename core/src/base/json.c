#include "base/json.h"

#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ESCAPE_SIZE = 6 }; /* \uXXXX */
typedef enum { NO_HALF, HIGH_HALF, LOW_HALF } surrogate;

static surrogate surrogate_at(const char *at, const char *end)
{
    if (end - at < ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u' || (at[2] | 0x20) != 'd')
        return NO_HALF;
    char digits[] = {at[3], at[4], at[5], '\0'};
    if (strspn(digits, "0123456789abcdefABCDEF") != 3 || at[3] < '8')
        return NO_HALF;
    return (at[3] | 0x20) >= 'c' ? LOW_HALF : HIGH_HALF;
}

/* jansson recurses 2,048 levels deep and refuses a lone surrogate, which any JavaScript string cut
 * in the wrong place has. Returns false for the first, and leaves a mended copy for the second. */
static bool prescan(const char *text, size_t size, mp_buf *mended)
{
    const char *end = text + size;
    bool in_string = false;
    int depth = 0;
    for (const char *at = text; at < end; at++) {
        if (*at == '"') {
            in_string = !in_string;
        } else if (!in_string) {
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
            if (depth > MP_JSON_MAX_DEPTH)
                return false;
        } else if (*at == '\\' && at + 1 < end) {
            surrogate half = surrogate_at(at, end);
            if (half == HIGH_HALF && surrogate_at(at + ESCAPE_SIZE, end) == LOW_HALF) {
                at += ESCAPE_SIZE;
            } else if (half != NO_HALF) {
                if (!mended->size)
                    mp_buf_add(mended, text, size);
                if (!mended->failed)
                    memcpy(mended->data + (at - text), "\\ufffd", ESCAPE_SIZE);
            }
            at++;
        }
    }
    return true;
}

static const char *describe(const json_error_t *problem)
{
    switch (json_error_code(problem)) {
    case json_error_invalid_utf8:
        return "the text is not UTF-8";
    case json_error_premature_end_of_input:
        return "it ends too early";
    case json_error_end_of_input_expected:
        return "more follows the value";
    case json_error_null_byte_in_key:
        return "a key holds NUL";
    case json_error_numeric_overflow:
        return "a number is too large; send it as a string";
    default:
        return "a syntax error";
    }
}

bool mp_json_fits(size_t size, mp_error *err)
{
    return size <= MP_JSON_MAX_SIZE ||
           mp_fail(err, MP_TOO_LARGE, "the JSON is over the limit of 32 MiB; send it in parts");
}

typedef struct {
    const char *at;
    const char *end;
    bool ran_out_of_memory;
} source;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* When an allocation fails, jansson may leave a byte out of a string or a number and go on, which
 * could turn one user's id into another's. Only errno tells, and converting a number clears it. So
 * the text is handed over in pieces that end where a run of digits does, and errno read between. */
static size_t read_piece(void *buffer, size_t capacity, void *context)
{
    source *from = context;
    const char *at = from->at;
    size_t most = (size_t)(from->end - at) < capacity ? (size_t)(from->end - at) : capacity;
    size_t size = 0;
    while (size < most && !is_digit(at[size]))
        size++;
    while (size < most && is_digit(at[size]))
        size++;
    from->ran_out_of_memory |= errno == ENOMEM;
    memcpy(buffer, at, size);
    from->at += size;
    return size;
}

/* A malloc() that succeeds can set errno too, hence the further tries. */
static json_t *load(const char *text, size_t size, json_error_t *problem)
{
    enum { TRIES = 3 };
    for (int i = 0; i < TRIES; i++) {
        source from = {text, text + size, false};
        errno = 0;
        json_t *value =
            json_load_callback(read_piece, &from, JSON_DECODE_ANY | JSON_ALLOW_NUL, problem);
        if (!from.ran_out_of_memory && errno != ENOMEM)
            return value;
        json_decref(value);
    }
    *problem = (json_error_t){0};
    return NULL;
}

json_t *mp_json_parse(const char *text, size_t size, bool *repaired, mp_code code, mp_error *err)
{
    mp_buf mended = {0};
    json_error_t problem = {0};
    json_t *value = NULL;
    if (!mp_json_fits(size, err))
        return NULL;
    if (!text || !size) {
        mp_error_set(err, code, "not valid JSON: it is empty");
    } else if (!prescan(text, size, &mended)) {
        mp_error_set(err, MP_TOO_LARGE, "the JSON is nested over the limit of 64 levels");
    } else if (mended.failed) {
        mp_no_memory(err);
    } else {
        value = load(mended.size ? mended.data : text, size, &problem);
        if (!value && (!problem.text[0] || json_error_code(&problem) == json_error_out_of_memory))
            mp_no_memory(err);
        else if (!value)
            mp_error_set(err, code, "not valid JSON at byte %d: %s", problem.position,
                         describe(&problem));
    }
    if (repaired && mended.size)
        *repaired = true;
    mp_buf_free(&mended);
    return value;
}

/* The fewest digits that keep every number in `value`: jansson's 17 print 0.1 as 0.1000…01. */
static int digits_needed(json_t *value, int digits)
{
    if (json_is_real(value)) {
        for (char text[40]; digits < DBL_DECIMAL_DIG; digits++) {
            (void)snprintf(text, sizeof text, "%.*g", digits, json_real_value(value));
            if (strtod(text, NULL) == json_real_value(value))
                break;
        }
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        digits = digits_needed(json_array_get(value, i), digits);
    for (void *it = json_object_iter(value); it; it = json_object_iter_next(value, it))
        digits = digits_needed(json_object_iter_value(it), digits);
    return digits;
}

static int append(const char *bytes, size_t size, void *out)
{
    mp_buf_add(out, bytes, size);
    return ((mp_buf *)out)->failed ? -1 : 0;
}

void mp_json_dump(mp_buf *out, const json_t *value)
{
    size_t digits = (size_t)digits_needed((json_t *)value, DBL_DIG);
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits);
    if (!value || json_dump_callback(value, append, out, flags) != 0)
        out->failed = true;
}

mp_time mp_json_time(const json_t *object, const char *key, mp_time fallback)
{
    const char *text = mp_json_text(object, key);
    mp_time time = 0;
    return text && mp_time_parse(text, &time, NULL) ? time : fallback;
}

bool mp_json_is(const json_t *value, const char *text)
{
    return json_is_string(value) && json_string_length(value) == strlen(text) &&
           strcmp(json_string_value(value), text) == 0;
}

json_t *mp_json_from_buf(const mp_buf *buf)
{
    return buf->failed ? NULL : json_stringn(mp_buf_text(buf), buf->size);
}
