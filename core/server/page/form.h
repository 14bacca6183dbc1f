/* What a browser posts, and the queries of links. */
#ifndef SRV_PAGE_FORM_H
#define SRV_PAGE_FORM_H

#include "server/members.h"

enum { FORM_MAX_FIELDS = 16 };

typedef struct {
    json_t *fields;   /* Strings, with line breaks as they were typed. A file's is its name. */
    const char *file; /* Inside the body, or NULL. */
    size_t file_size;
} page_form;

/* `type` is the Content-Type, or NULL. `fields` is NULL if the body is malformed, or if a field is
 * not UTF-8 or holds a NUL. */
page_form form_read(const char *type, const char *body, size_t size);

/* multipart.c. The same for multipart/form-data, with one file at most. */
page_form form_read_parts(const char *type, const char *body, size_t size);

/* Takes `fields`, an object of strings. Returns "?a=1&b=2", or "" for none, or NULL. */
json_t *query_from(json_t *fields);

#endif
