#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json/text.h"

typedef struct {
    const char *at;
    const char *end;
    mp_json_reading *reading;
} reader;

/* A string's bytes: a piece of the text, or `owned` if it had escapes. */
typedef struct {
    const char *data;
    size_t size;
    char *owned;
} string;

static bool fail(reader *r, mp_json_fault fault)
{
    r->reading->fault = fault == MP_JSON_SYNTAX && r->at == r->end ? MP_JSON_CUT_SHORT : fault;
    return false;
}

static json_t *refuse(reader *r, mp_json_fault fault)
{
    fail(r, fault);
    return NULL;
}

static json_t *made(reader *r, json_t *value)
{
    return value ? value : refuse(r, MP_JSON_NO_MEMORY);
}

static bool take(reader *r, char expected)
{
    bool found = r->at < r->end && *r->at == expected;
    r->at += found;
    return found;
}

static void skip_space(reader *r)
{
    while (r->at < r->end && (*r->at == ' ' || *r->at == '\n' || *r->at == '\r' || *r->at == '\t'))
        r->at++;
}

static bool take_after_space(reader *r, char expected)
{
    skip_space(r);
    return take(r, expected);
}

/* Of the character at `at`, which is not ASCII. 0 if it is not UTF-8. */
static size_t character_size(const uint8_t *at, size_t left)
{
    size_t size = at[0] >= 0xF0 ? 4 : at[0] >= 0xE0 ? 3 : 2;
    uint8_t least = at[0] == 0xE0 ? 0xA0 : at[0] == 0xF0 ? 0x90 : 0x80;
    uint8_t most = at[0] == 0xED ? 0x9F : at[0] == 0xF4 ? 0x8F : 0xBF;
    if (at[0] < 0xC2 || at[0] > 0xF4 || size > left || at[1] < least || at[1] > most)
        return 0;
    for (size_t i = 2; i < size; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    }
    return size;
}

/* Whether any of eight bytes is a control, a quote, a backslash or beyond ASCII. */
static bool has_special(uint64_t bytes)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t borrows =
        (bytes - 0x20 * ones) | ((bytes ^ ('"' * ones)) - ones) | ((bytes ^ ('\\' * ones)) - ones);
    return (borrows | bytes) & (0x80 * ones);
}

size_t mp_json_plain_run(const char *at, const char *end)
{
    const char *start = at;
    while (at < end) {
        uint64_t bytes = 0;
        if ((size_t)(end - at) >= sizeof bytes) {
            memcpy(&bytes, at, sizeof bytes);
            if (!has_special(bytes)) {
                at += sizeof bytes;
                continue;
            }
        }
        while (at < end && (uint8_t)*at - 0x20U < 0x60 && *at != '"' && *at != '\\')
            at++;
        size_t size = at < end && (uint8_t)*at >= 0x80
                          ? character_size((const uint8_t *)at, (size_t)(end - at))
                          : 0;
        if (!size)
            break;
        at += size;
    }
    return (size_t)(at - start);
}

/* The value of the escape \uXXXX at `at`, or -1. */
static int32_t unit_at(const char *at, const char *end)
{
    int32_t unit = 0;
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 2; i < 6; i++) {
        bool is_digit = at[i] >= '0' && at[i] <= '9';
        int letter = (at[i] | 0x20) - 'a';
        if (!is_digit && (letter < 0 || letter > 5))
            return -1;
        unit = unit << 4 | (is_digit ? at[i] - '0' : 10 + letter);
    }
    return unit;
}

static size_t encode(int32_t c, char *out)
{
    static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = c < 0x80 ? 1 : c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, c >>= 6)
        out[i] = (char)(0x80 | (c & 0x3F));
    out[0] = (char)(leads[size] | c);
    return size;
}

/* The character that the escape at the reader stands for, or -1. */
static int32_t take_escape(reader *r)
{
    static const char names[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *name = r->end - r->at > 1 ? memchr(names, r->at[1], sizeof names - 1) : NULL;
    int32_t unit = name ? meanings[name - names] : unit_at(r->at, r->end);
    r->at += unit < 0 ? 1 : name ? 2 : 6;
    if (unit < 0xD800 || unit > 0xDFFF)
        return unit;
    int32_t low = unit_at(r->at, r->end);
    if (unit >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) {
        r->reading->is_mended = true;
        return 0xFFFD;
    }
    r->at += 6;
    return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
}

/* The end of the text may have cut a character or an escape in two. */
static bool fail_in_character(reader *r, mp_json_fault fault)
{
    size_t left = (size_t)(r->end - r->at);
    if (left >= sizeof "uXXX" || memchr(r->at, '"', left))
        return fail(r, fault);
    r->at = r->end;
    return fail(r, MP_JSON_CUT_SHORT);
}

/* Reads up to the closing quote, and with `out`, decodes into it. No escape is shorter than what it
 * stands for, so the text's own size is enough. */
static bool scan_string(reader *r, bool refuses_nul, char *out, size_t *size)
{
    for (*size = 0;;) {
        size_t run = mp_json_plain_run(r->at, r->end);
        if (out)
            memcpy(out + *size, r->at, run);
        *size += run;
        r->at += run;
        if (take(r, '"'))
            return true;
        if (r->at == r->end || *r->at != '\\')
            return r->at < r->end && (*r->at & 0x80) ? fail_in_character(r, MP_JSON_NOT_UTF8)
                                                     : fail(r, MP_JSON_SYNTAX);
        int32_t c = take_escape(r);
        if (c < 0 || (c == 0 && refuses_nul))
            return c ? fail_in_character(r, MP_JSON_SYNTAX) : fail(r, MP_JSON_NUL);
        *size += encode(c, out ? out + *size : (char[4]){0});
    }
}

/* After its opening quote. */
static bool read_string(reader *r, bool refuses_nul, string *found)
{
    *found = (string){.data = r->at};
    if (!scan_string(r, refuses_nul, NULL, &found->size))
        return false;
    if (found->data + found->size + 1 == r->at || r->reading->only_checks)
        return true;
    r->at = found->data;
    found->data = found->owned = malloc(found->size + 1);
    return found->owned ? scan_string(r, refuses_nul, found->owned, &found->size)
                        : fail(r, MP_JSON_NO_MEMORY);
}

static size_t skip_digits(reader *r)
{
    const char *start = r->at;
    while (r->at < r->end && *r->at >= '0' && *r->at <= '9')
        r->at++;
    return (size_t)(r->at - start);
}

/* Stops growing past `most`. */
static uint64_t value_of(const char *digits, const char *end, uint64_t most)
{
    uint64_t value = 0;
    for (; digits < end; digits++) {
        if (value > most / 10)
            return most + 1;
        value = value * 10 + (uint64_t)(*digits - '0');
    }
    return value;
}

/* strtod() gets the digits with no point, whose spelling is the host's locale's. More digits than
 * are kept can only break a tie. */
static double real_of(const char *digits, const char *end, int64_t exponent)
{
    enum { KEPT = 770 };
    char text[KEPT + 32] = "0";
    size_t size = 1;
    for (; digits < end; digits++) {
        if (*digits == '.' || (size == 1 && *digits == '0'))
            continue;
        if (size <= KEPT) {
            text[size++] = *digits;
        } else {
            text[KEPT] = (char)(text[KEPT] == '0' ? *digits : text[KEPT]);
            exponent++;
        }
    }
    (void)snprintf(text + size, sizeof text - size, "e%lld", (long long)exponent);
    return strtod(text, NULL);
}

static json_t *read_number(reader *r)
{
    enum { HIGHEST_EXPONENT = 1000000000 };
    bool is_negative = take(r, '-');
    const char *digits = r->at;
    size_t whole = skip_digits(r);
    if (!whole || (whole > 1 && *digits == '0'))
        return refuse(r, MP_JSON_SYNTAX);
    bool has_point = take(r, '.');
    int64_t exponent = has_point ? -(int64_t)skip_digits(r) : 0;
    const char *end = r->at;
    if (has_point && !exponent)
        return refuse(r, MP_JSON_SYNTAX);
    if (take(r, 'e') || take(r, 'E')) {
        int64_t sign = !take(r, '+') && take(r, '-') ? -1 : 1;
        const char *power = r->at;
        if (!skip_digits(r))
            return refuse(r, MP_JSON_SYNTAX);
        exponent += sign * (int64_t)value_of(power, r->at, HIGHEST_EXPONENT);
    } else if (!has_point && !r->reading->only_checks) {
        uint64_t most = (uint64_t)INT64_MAX + is_negative;
        uint64_t value = value_of(digits, end, most);
        return value > most ? refuse(r, MP_JSON_HUGE_NUMBER)
                            : made(r, json_integer((json_int_t)(is_negative ? 0 - value : value)));
    }
    if (r->reading->only_checks)
        return json_null();
    double value = real_of(digits, end, exponent);
    return isinf(value) ? refuse(r, MP_JSON_HUGE_NUMBER)
                        : made(r, json_real(is_negative ? -value : value));
}

static json_t *read_value(reader *r, int depth);

static bool read_item(reader *r, json_t *array, int depth)
{
    json_t *item = read_value(r, depth);
    return item && (r->reading->only_checks || json_array_append_new(array, item) == 0 ||
                    fail(r, MP_JSON_NO_MEMORY));
}

static bool read_member(reader *r, json_t *object, int depth)
{
    string key = {0};
    bool ok = (take_after_space(r, '"') || fail(r, MP_JSON_SYNTAX)) && read_string(r, true, &key) &&
              (take_after_space(r, ':') || fail(r, MP_JSON_SYNTAX));
    if (ok && r->reading->refuses_repeated_keys && json_object_getn(object, key.data, key.size))
        ok = fail(r, MP_JSON_REPEATED_KEY);
    json_t *value = ok ? read_value(r, depth) : NULL;
    json_t *earlier = value && r->reading->refuses_lost_values
                          ? json_object_getn(object, key.data, key.size)
                          : NULL;
    if (earlier && !json_equal(earlier, value)) {
        json_decref(value);
        value = refuse(r, MP_JSON_REPEATED_KEY);
    }
    ok = value && (r->reading->only_checks ||
                   json_object_setn_new_nocheck(object, key.data, key.size, value) == 0 ||
                   fail(r, MP_JSON_NO_MEMORY));
    free(key.owned);
    return ok;
}

/* After its opening bracket. */
static json_t *read_container(reader *r, bool is_object, int depth)
{
    char closing = is_object ? '}' : ']';
    if (depth > r->reading->max_depth)
        return refuse(r, MP_JSON_TOO_DEEP);
    json_t *container =
        r->reading->only_checks ? json_null() : made(r, is_object ? json_object() : json_array());
    if (!container || take_after_space(r, closing))
        return container;
    while ((is_object ? read_member : read_item)(r, container, depth)) {
        if (take_after_space(r, closing))
            return container;
        if (!take(r, ',') && !fail(r, MP_JSON_SYNTAX))
            break;
    }
    json_decref(container);
    return NULL;
}

static json_t *read_word(reader *r, const char *word, json_t *value)
{
    while (*word && take(r, *word))
        word++;
    return *word ? refuse(r, MP_JSON_SYNTAX) : value;
}

static json_t *read_text(reader *r)
{
    string text;
    json_t *value = NULL;
    if (read_string(r, r->reading->refuses_nul, &text))
        value = r->reading->only_checks ? json_null()
                                        : made(r, json_stringn_nocheck(text.data, text.size));
    free(text.owned);
    return value;
}

static json_t *read_value(reader *r, int depth)
{
    if (take_after_space(r, '"'))
        return read_text(r);
    if (take(r, '{') || take(r, '['))
        return read_container(r, r->at[-1] == '{', depth + 1);
    if (take(r, 't'))
        return read_word(r, "rue", json_true());
    if (take(r, 'f'))
        return read_word(r, "alse", json_false());
    if (take(r, 'n'))
        return read_word(r, "ull", json_null());
    return read_number(r);
}

json_t *mp_json_read(const char *text, size_t size, mp_json_reading *reading)
{
    reader r = {text, text + size, reading};
    reading->fault = MP_JSON_SOUND;
    reading->is_mended = false;
    json_t *value = read_value(&r, 0);
    bool must_end = value && !reading->allows_more;
    if (must_end)
        skip_space(&r);
    if (must_end && r.at < r.end) {
        json_decref(value);
        value = refuse(&r, MP_JSON_TRAILING);
    }
    reading->position = (size_t)(r.at - text);
    return value;
}

const char *mp_json_fault_text(mp_json_fault fault)
{
    static const char *const texts[] = {
        [MP_JSON_SOUND] = "",
        [MP_JSON_NO_MEMORY] = "out of memory",
        [MP_JSON_TOO_DEEP] = "it is nested too deeply",
        [MP_JSON_NOT_UTF8] = "the text is not UTF-8",
        [MP_JSON_CUT_SHORT] = "it ends too early",
        [MP_JSON_TRAILING] = "more follows the value",
        [MP_JSON_NUL] = "it holds a NUL character",
        [MP_JSON_REPEATED_KEY] = "it gives a field twice",
        [MP_JSON_HUGE_NUMBER] = "a number is too large; send it as a string",
        [MP_JSON_SYNTAX] = "a syntax error",
    };
    return texts[fault];
}
