/* Between JSON text and jansson's values, for the library and the program alike.
 *
 * jansson has a reader of its own, but when an allocation fails that one may crash, or leave a byte
 * out of a string, which could turn one user's id into another's. It also refuses the half of a
 * surrogate pair that any JavaScript string cut in the wrong place has. */
#ifndef MP_JSON_TEXT_H
#define MP_JSON_TEXT_H

#include <jansson.h>
#include <stdbool.h>

/* For what a caller or a service sends. */
enum { MP_JSON_MAX_DEPTH = 64 };

typedef enum {
    MP_JSON_SOUND,
    MP_JSON_NO_MEMORY,
    MP_JSON_TOO_DEEP,
    MP_JSON_NOT_UTF8,
    MP_JSON_CUT_SHORT,
    MP_JSON_TRAILING,
    MP_JSON_NUL,
    MP_JSON_REPEATED_KEY,
    MP_JSON_HUGE_NUMBER,
    MP_JSON_SYNTAX,
} mp_json_fault;

typedef struct {
    int max_depth;
    bool refuses_nul; /* In a string. One in a key is always refused. */
    bool refuses_repeated_keys;
    bool refuses_lost_values; /* Lets a key repeat only with the same value. */
    bool allows_more;         /* Stops at the end of the first value. */
    bool only_checks;         /* Builds nothing, and gives null for any value. */

    /* What came of it. */
    mp_json_fault fault;
    size_t position;
    bool is_mended; /* Half a surrogate pair became U+FFFD. */
} mp_json_reading;

/* Any one value, or NULL. */
json_t *mp_json_read(const char *text, size_t size, mp_json_reading *reading);

/* Words that never quote the text, which may hold a key. */
const char *mp_json_fault_text(mp_json_fault fault);

/* Compact, with the fewest digits that keep each number. Fails if `sink` does, or on a string that
 * is not UTF-8.
 *
 * jansson 2.14's writer turns a user's 0.1 into 0.10000000000000001. It also allocates for each
 * array and object, so measuring a value against a limit could fail. */
typedef bool mp_json_sink(void *context, const char *bytes, size_t size);
bool mp_json_write(const json_t *value, mp_json_sink *sink, void *context);

/* How many bytes at `at` stand for themselves inside a string. */
size_t mp_json_plain_run(const char *at, const char *end);

#endif
