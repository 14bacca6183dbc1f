/* JSON as clients send it. */
#ifndef SRV_PARSE_H
#define SRV_PARSE_H

#include "server/members.h"

/* Before the program starts any thread. */
void parse_set_up(void);

/* As json_loadb(), but never with a byte missing. If memory ran out, `failure->text` is empty. */
json_t *parse_whole(const char *text, size_t size, size_t flags, json_error_t *failure);

/* The same, except that half a surrogate pair, which a JavaScript string cut in the wrong
 * place has, becomes U+FFFD and sets `*is_mended`. */
json_t *parse_sent(const char *text, size_t size, size_t flags, bool *is_mended,
                   json_error_t *failure);

/* Roughly how many values the text would be parsed into, found without parsing it. */
size_t parse_count_values(const char *text, size_t size);

/* Two different names could be mended into one, so refuse a mended name for which this is true. */
bool may_be_mended(const json_t *value);

#endif
