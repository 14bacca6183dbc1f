/* Turns a record's keys, however they are spelt, into a memory's fields. */
#ifndef MP_MAPPING_H
#define MP_MAPPING_H

#include "base/json.h"

/* Returns a new reference, which may be to `record` itself. `owners`, which may be NULL, has keys
 * such as user_id that apply wherever the record does not say. */
json_t *mp_map_record(json_t *record, json_t *owners, mp_error *err);

#endif
