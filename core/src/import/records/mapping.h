/* Turns a record's keys, however they are spelt, into a memory's fields. */
#ifndef MP_MAPPING_H
#define MP_MAPPING_H

#include "import/records/date.h"
#include "import/records/wrapper.h"

/* Returns a new reference, which may be to `record` itself. The wrapper's owners apply wherever the
 * record does not say. */
json_t *mp_map_record(json_t *record, const mp_wrapper *wrapper, mp_date_style *dates,
                      mp_error *err);

#endif
