/* Generated from core/spec by scripts/generate. Do not edit. */
#ifndef MP_CONSTANTS_GEN_H
#define MP_CONSTANTS_GEN_H

#define MP_CODES(X) \
    X(MP_OK, "ok") \
    X(MP_INVALID_OPTION, "invalid_option") \
    X(MP_INVALID_DOMAIN, "invalid_domain") \
    X(MP_EMPTY_TOOLS, "empty_tools") \
    X(MP_UNKNOWN_TOOL, "unknown_tool") \
    X(MP_TOOL_NOT_ALLOWED_WITH_DOMAIN, "tool_not_allowed_with_domain") \
    X(MP_INVALID_REQUEST, "invalid_request") \
    X(MP_INVALID_ARGUMENT, "invalid_argument") \
    X(MP_TOO_LARGE, "too_large") \
    X(MP_MISSING_KEY, "missing_key") \
    X(MP_PLACEHOLDER_KEY, "placeholder_key") \
    X(MP_UNSENDABLE_KEY, "unsendable_key") \
    X(MP_INSECURE_BASE_URL, "insecure_base_url") \
    X(MP_WRONG_VAULT_KEY, "wrong_vault_key") \
    X(MP_NOT_FOUND, "not_found") \
    X(MP_CONFLICT, "conflict") \
    X(MP_LIMIT_REACHED, "limit_reached") \
    X(MP_UNSUPPORTED, "unsupported") \
    X(MP_CANCELLED, "cancelled") \
    X(MP_TIMEOUT, "timeout") \
    X(MP_CLOSED, "closed") \
    X(MP_STORE_FULL, "store_full") \
    X(MP_STORE_READ_ONLY, "store_read_only") \
    X(MP_STORE_FOREIGN, "store_foreign") \
    X(MP_STORE_TOO_NEW, "store_too_new") \
    X(MP_STORE_CORRUPT, "store_corrupt") \
    X(MP_STORE_UNAVAILABLE, "store_unavailable") \
    X(MP_SERVICE_ERROR, "service_error") \
    X(MP_NETWORK_ERROR, "network_error") \
    X(MP_UNREADABLE_ANSWER, "unreadable_answer") \
    X(MP_UNAUTHORIZED, "unauthorized") \
    X(MP_FORBIDDEN, "forbidden") \
    X(MP_RATE_LIMITED, "rate_limited") \
    X(MP_QUOTA_EXCEEDED, "quota_exceeded") \
    X(MP_APPROVAL_REQUIRED, "approval_required") \
    X(MP_OUT_OF_MEMORY, "out_of_memory") \
    X(MP_STORE_BUSY, "store_busy")

enum {
    MP_AUTHOR_LENGTH = 200,
    MP_MAX_CONTENT_SIZE = 1048576,
    MP_MAX_DIMENSIONS = 16384,
    MP_MAX_RATINGS = 1000000,
    MP_MAX_SUPERSEDED = 32,
    MP_PART_ITEMS = 500,
    MP_REF_LENGTH = 255,
};

#endif
