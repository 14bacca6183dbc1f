/* JSON to and from text. */
#ifndef SRV_PARSE_H
#define SRV_PARSE_H

#include "server/buffer.h"
#include "server/members.h"
#include "json/text.h"

/* Well past the library's own limit, which it words better. */
enum { SRV_MAX_DEPTH = 256 };

/* Any one value, or NULL. */
json_t *parse_text(const char *text, size_t size);

/* Adds compact JSON. False if memory ran out, perhaps after adding a part. */
bool buffer_add_json(srv_buffer *buffer, const json_t *value);

/* The same as a string, which the caller frees, or NULL. */
char *text_from(const json_t *value);

/* Roughly how many values the text would be parsed into, found without parsing it. */
size_t parse_count_values(const char *text, size_t size);

/* Whether it is a string with a U+FFFD, which the parser puts for half a surrogate pair. Two
 * different names could become one that way. */
bool may_be_mended(const json_t *value);

#endif
