/* An error is a stable code for programs and a sentence, naming the fix, for people. */
#ifndef MP_ERROR_H
#define MP_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#include "base/constants.gen.h"

#define MP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define MP_CODE_ENUM(code, name) code,
typedef enum { MP_CODES(MP_CODE_ENUM) } mp_code;

typedef struct {
    bool was_tried; /* Otherwise the rest is empty, but for check_key's `service_code`. */
    bool retryable;
    bool outcome_unknown;
    int status; /* 0 without an answer. */
    char request_id[128];
    char service_code[64];
    char service_message[300];
} mp_http_facts;

/* All in fixed buffers, so that failing works with no memory left. */
typedef struct {
    mp_code code;
    char message[768];
    mp_http_facts http;
} mp_error;

const char *mp_code_name(mp_code code);

/* The message ends up as valid UTF-8 with no control characters, whatever was formatted in. */
void mp_error_set(mp_error *err, mp_code code, const char *format, ...) MP_PRINTF(3, 4);

/* Puts a place, such as "line 7: ", before the message. */
void mp_error_prefix(mp_error *err, const char *format, ...) MP_PRINTF(2, 3);

/* Says that a change may or may not have been made. */
void mp_error_add_doubt(mp_error *err);

/* Copies as much as fits, made printable in the same way. */
void mp_error_copy_text(char *to, size_t size, const char *text);

/* Functions that can fail return true on success, so a failure reads `return mp_fail(...)`.
 * These are macros so that the compiler and the analyser can see the `false`. */
#define mp_fail(err, ...) (mp_error_set(err, __VA_ARGS__), mp_false())
#define mp_no_memory(err) mp_fail(err, MP_OUT_OF_MEMORY, "out of memory")

static inline bool mp_false(void)
{
    return false;
}

/* strerror() that is safe on any thread. The text lives until the end of the enclosing block. */
#define mp_strerror(number) mp_strerror_into(number, (char[96]){0}, 96)
const char *mp_strerror_into(int number, char *text, unsigned size);

#endif
