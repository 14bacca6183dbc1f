/* The keys that only `export` writes. Other programs use the same names for other things, and an
 * `expires_at` read by mistake would erase a memory, so a record's form decides. */
#ifndef MP_EXPORTED_H
#define MP_EXPORTED_H

#include "base/json.h"

/* Whether this member of `record` is a field, and not something for its metadata. */
bool mp_is_exported_field(const json_t *record, const char *key, const json_t *value);

#endif
