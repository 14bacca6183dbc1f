/* What a service or another person has named or described, made fit to hand to a model. */
#ifndef MP_SANITIZE_H
#define MP_SANITIZE_H

#include "base/json.h"

/* A copy in which ids and addresses keep to a small alphabet, free text loses its controls and
 * invisible characters, and both are bounded. A string's key says which it is, and strings under
 * other keys, such as `content`, stay exact. NULL when memory has run out. */
json_t *mp_sanitized(const json_t *value);

#endif
