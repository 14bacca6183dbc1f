#include "server/errors.h"

#define STORE_FAILED "the server's store failed; its log says why"

json_t *error_vnew(const char *code, const char *format, va_list arguments)
{
    return json_pack("{ssso}", "code", code, "message", json_vsprintf(format, arguments));
}

json_t *error_new(const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *error = error_vnew(code, format, arguments);
    va_end(arguments);
    return error;
}

/* A name may be anything, a misplaced key included: repeat only what looks like a field's. */
json_t *error_unknown(const char *kind, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-";
    bool is_plain = strlen(name) <= 28 && !name[strspn(name, letters)];
    return error_new("invalid_request",
                     "unknown %s `%s`; leave it out, or check its spelling. Users are kept apart "
                     "only by their keys and domains",
                     kind, is_plain ? name : "...");
}

const char *error_code(const json_t *error)
{
    const char *code = text_of(error, "code");
    return code ? code : "out_of_memory";
}

const char *error_message(const json_t *error)
{
    const char *message = text_of(error, "message");
    return message ? message : "memory ran out";
}

bool error_is_the_stores(const json_t *error)
{
    /* Only TLS fails for good before anything is sent, and its words quote the host. */
    bool is_untrusted = same_text(error_code(error), "network_error") &&
                        json_is_false(json_object_get(error, "retryable")) &&
                        !is_set(error, "outcome_unknown");
    return is_untrusted || same_text(text_of(error, "service_code"), "store_busy") ||
           strncmp(error_code(error), "store_", strlen("store_")) == 0;
}

json_t *error_for_others(const json_t *error)
{
    if (!error_is_the_stores(error))
        return json_incref((json_t *)error);
    if (!is_set(error, "outcome_unknown"))
        return error_new(error_code(error), STORE_FAILED);
    return json_pack("{sssssb}", "code", error_code(error), "message",
                     "outcome unknown, so look before you send it again: " STORE_FAILED,
                     "outcome_unknown", true);
}
