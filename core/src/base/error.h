/* An error is a stable code for programs and a sentence, naming the fix, for people. */
#ifndef MP_ERROR_H
#define MP_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#define MP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define MP_CODES(X)                                                                                \
    X(MP_OK, "ok")                                                                                 \
    X(MP_INVALID_OPTION, "invalid_option")                                                         \
    X(MP_INVALID_DOMAIN, "invalid_domain")                                                         \
    X(MP_EMPTY_TOOLS, "empty_tools")                                                               \
    X(MP_UNKNOWN_TOOL, "unknown_tool")                                                             \
    X(MP_TOOL_NOT_ALLOWED, "tool_not_allowed_with_domain")                                         \
    X(MP_INVALID_REQUEST, "invalid_request")                                                       \
    X(MP_INVALID_ARGUMENT, "invalid_argument")                                                     \
    X(MP_TOO_LARGE, "too_large")                                                                   \
    X(MP_APPROVAL_REQUIRED, "approval_required")                                                   \
    X(MP_NOT_FOUND, "not_found")                                                                   \
    X(MP_CONFLICT, "conflict")                                                                     \
    X(MP_LIMIT_REACHED, "limit_reached")                                                           \
    X(MP_UNSUPPORTED, "unsupported")                                                               \
    X(MP_CANCELLED, "cancelled")                                                                   \
    X(MP_TIMEOUT, "timeout")                                                                       \
    X(MP_CLOSED, "closed")                                                                         \
    X(MP_OUT_OF_MEMORY, "out_of_memory")                                                           \
    X(MP_MISSING_KEY, "missing_key")                                                               \
    X(MP_PLACEHOLDER_KEY, "placeholder_key")                                                       \
    X(MP_UNSENDABLE_KEY, "unsendable_key")                                                         \
    X(MP_INSECURE_BASE_URL, "insecure_base_url")                                                   \
    X(MP_UNAUTHORIZED, "unauthorized")                                                             \
    X(MP_FORBIDDEN, "forbidden")                                                                   \
    X(MP_RATE_LIMITED, "rate_limited")                                                             \
    X(MP_QUOTA_EXCEEDED, "quota_exceeded")                                                         \
    X(MP_SERVICE_ERROR, "service_error")                                                           \
    X(MP_NETWORK_ERROR, "network_error")                                                           \
    X(MP_UNREADABLE_ANSWER, "unreadable_answer")                                                   \
    X(MP_WRONG_VAULT_KEY, "wrong_vault_key")                                                       \
    X(MP_STORE_BUSY, "store_busy") /* Retried until the deadline, so callers never see it. */      \
    X(MP_STORE_FULL, "store_full")                                                                 \
    X(MP_STORE_READ_ONLY, "store_read_only")                                                       \
    X(MP_STORE_FOREIGN, "store_foreign")                                                           \
    X(MP_STORE_TOO_NEW, "store_too_new")                                                           \
    X(MP_STORE_CORRUPT, "store_corrupt")                                                           \
    X(MP_STORE_UNAVAILABLE, "store_unavailable")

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
