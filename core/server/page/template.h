/* A small part of Mustache. It has no way to put a value out unescaped.
 *
 *   {{name}}              a string or an integer, escaped for text or a quoted attribute
 *   {{#name}}…{{/name}}   once for each item of an array, or once for any other value that is set
 *   {{^name}}…{{/name}}   once if the value is missing, null, false, 0, "" or []
 *   {{>file}} {{>*name}}  the template file.html, or the one that the value names
 *
 * A name is looked up from the innermost section outwards, and `.` is that section's own value. */
#ifndef SRV_PAGE_TEMPLATE_H
#define SRV_PAGE_TEMPLATE_H

#include "server/buffer.h"
#include "server/members.h"

/* The text of an embedded file, or NULL. */
const char *file_text(const char *name);

/* False if memory ran out, or a template is missing or malformed. */
bool template_render(const char *name, const json_t *data, srv_buffer *out);

#endif
