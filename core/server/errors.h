/* Errors as the library gives them. NULL, if memory ran out, counts as `out_of_memory`. */
#ifndef SRV_ERRORS_H
#define SRV_ERRORS_H

#include <stdarg.h>

#include "server/members.h"

json_t *error_new(const char *code, const char *format, ...) PRINTF_LIKE(2);
json_t *error_vnew(const char *code, const char *format, va_list arguments);
const char *error_code(const json_t *error);
const char *error_message(const json_t *error);

/* Its message may then name a file or a host, which is for the operator alone. */
bool error_is_the_stores(const json_t *error);

/* The error without the store's own words. NULL if memory ran out. */
json_t *error_for_others(const json_t *error);

/* For a field or a parameter that would have no effect. Its sender may take it for a user's id. */
json_t *error_unknown(const char *kind, const char *name);

#endif
