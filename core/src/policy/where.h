/* Reads the filter `where` into a flat list of conditions, which must all hold. Each has a `path`
 * of keys and list positions into the metadata, and one test of the value there:
 *
 *   in, nin     a list of values, of which it must equal one, or none
 *   range       `$gt`, `$gte`, `$lt` and `$lte`, or for times `since` and `until` in microseconds
 *   is_object   true
 *   size        it is a list of this length */
#ifndef MP_WHERE_H
#define MP_WHERE_H

#include "base/json.h"

/* With `is_strict`, what may be a value gone missing is refused: a bare null, or an empty test. */
json_t *mp_where_read(json_t *where, bool is_strict, mp_error *err);

#endif
