/* application/x-www-form-urlencoded, both ways. */
#ifndef SRV_PAGE_FORM_H
#define SRV_PAGE_FORM_H

#include "server/members.h"

/* An object of strings, with line breaks as they were typed. NULL if it is not UTF-8 or holds a
 * NUL. */
json_t *form_read(const char *body, size_t size);

/* Takes `fields`, an object of strings. Returns "?a=1&b=2", or "" for none, or NULL. */
json_t *query_from(json_t *fields);

#endif
