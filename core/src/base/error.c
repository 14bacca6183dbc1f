/* For the POSIX strerror_r(), which _GNU_SOURCE replaces with another of the same name. */
#undef _GNU_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define MP_CODE_NAME(code, name) name,

const char *mp_code_name(mp_code code)
{
    static const char *const names[] = {MP_CODES(MP_CODE_NAME)};
    return names[code];
}

/* Messages quote users' names and may be cut mid-character, and they end up in logs and JSON. */
static void make_printable(char *message)
{
    const char *end = message + strlen(message);
    for (char *at = message; at < end;) {
        const char *next = at;
        int32_t c = mp_text_next(&next, end);
        size_t size = (size_t)(next - at);
        if (c < 0 || mp_is_control(c))
            memset(at, '?', size);
        at += size;
    }
}

void mp_error_copy_text(char *to, size_t size, const char *text)
{
    (void)snprintf(to, size, "%s", text);
    make_printable(to);
}

void mp_error_set(mp_error *err, mp_code code, const char *format, ...)
{
    mp_error fresh = {.code = code};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    make_printable(fresh.message);
    *err = fresh;
}

void mp_error_prefix(mp_error *err, const char *format, ...)
{
    char joined[2 * sizeof err->message];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(joined, sizeof err->message, format, args);
    va_end(args);
    memcpy(joined + strlen(joined), err->message, sizeof err->message);
    memcpy(err->message, joined, sizeof err->message - 1);
    make_printable(err->message);
}

const char *mp_strerror_into(int number, char *text, unsigned size)
{
    return strerror_r(number, text, size) == 0 ? text : "unknown error";
}

void mp_error_add_doubt(mp_error *err)
{
    mp_error_prefix(err, "outcome unknown, so look before you send it again: ");
    err->http.was_tried = true;
    err->http.outcome_unknown = true;
    err->http.retryable = false;
}
