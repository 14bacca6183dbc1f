#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "json/text.h"

/* Gathers small pieces, so that the sink is called seldom. */
typedef struct {
    mp_json_sink *sink;
    void *context;
    bool failed;
    size_t size;
    char held[2048];
} writer;

static void pass_on(writer *w, const char *bytes, size_t size)
{
    w->failed = w->failed || !w->sink(w->context, bytes, size);
}

static void put(writer *w, const char *bytes, size_t size)
{
    if (size > sizeof w->held - w->size) {
        pass_on(w, w->held, w->size);
        w->size = 0;
    }
    if (size > sizeof w->held) {
        pass_on(w, bytes, size);
    } else {
        memcpy(w->held + w->size, bytes, size);
        w->size += size;
    }
}

static void put_text(writer *w, const char *text)
{
    put(w, text, strlen(text));
}

static void put_escape(writer *w, char c)
{
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char names[] = "\"\\bfnrt";
    static const char hex[] = "0123456789ABCDEF";
    const char *known = memchr(meanings, c, sizeof meanings - 1);
    if (known)
        put(w, (char[]){'\\', names[known - meanings]}, 2);
    else if (c & 0x80)
        w->failed = true;
    else
        put(w, (char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 0xF]}, 6);
}

static void put_string(writer *w, const char *at, size_t size)
{
    put(w, "\"", 1);
    for (const char *end = at + size; at < end;) {
        size_t run = mp_json_plain_run(at, end);
        put(w, at, run);
        at += run;
        if (at < end)
            put_escape(w, *at++);
    }
    put(w, "\"", 1);
}

/* With a point before the last `decimals` digits. */
static void put_digits(writer *w, int64_t number, int decimals)
{
    char text[32];
    char *at = text + sizeof text;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    for (int place = 0; rest || place <= decimals; place++, rest /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (number < 0)
        *--at = '-';
    put(w, at, (size_t)(text + sizeof text - at));
}

/* Scores and weights are whole millionths, and need none of printf()'s work. */
static bool put_millionths(writer *w, double number)
{
    int decimals = 6;
    int64_t units = fabs(number) < 1e9 ? llround(number * 1e6) : 0;
    if (!units || (double)units / 1e6 != number)
        return false;
    for (; decimals > 1 && units % 10 == 0; decimals--)
        units /= 10;
    put_digits(w, units, decimals);
    return true;
}

static void put_real(writer *w, double number)
{
    char text[40];
    if (put_millionths(w, number))
        return;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    /* The host's locale spells the point. Without one, the number would read back as an integer. */
    size_t whole = strspn(text, "-0123456789");
    const char *rest = text + whole + strcspn(text + whole, "0123456789e");
    put(w, text, whole);
    put_text(w, !*rest ? ".0" : *rest == 'e' ? "" : ".");
    put_text(w, rest);
}

static void put_value(writer *w, json_t *value);

static void put_array(writer *w, json_t *array)
{
    put(w, "[", 1);
    for (size_t i = 0; i < json_array_size(array); i++) {
        put(w, ",", i > 0);
        put_value(w, json_array_get(array, i));
    }
    put(w, "]", 1);
}

static void put_object(writer *w, json_t *object)
{
    void *first = json_object_iter(object);
    put(w, "{", 1);
    for (void *it = first; it; it = json_object_iter_next(object, it)) {
        put(w, ",", it != first);
        put_string(w, json_object_iter_key(it), json_object_iter_key_len(it));
        put(w, ":", 1);
        put_value(w, json_object_iter_value(it));
    }
    put(w, "}", 1);
}

static void put_value(writer *w, json_t *value)
{
    if (!value)
        w->failed = true;
    else if (json_is_string(value))
        put_string(w, json_string_value(value), json_string_length(value));
    else if (json_is_object(value))
        put_object(w, value);
    else if (json_is_array(value))
        put_array(w, value);
    else if (json_is_integer(value))
        put_digits(w, json_integer_value(value), 0);
    else if (json_is_real(value))
        put_real(w, json_real_value(value));
    else
        put_text(w, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
}

bool mp_json_write(const json_t *value, mp_json_sink *sink, void *context)
{
    writer w = {.sink = sink, .context = context};
    put_value(&w, (json_t *)value);
    pass_on(&w, w.held, w.size);
    return !w.failed;
}
