/* Reading an answer by a table of its fields. Of a field, only these count: `name`, `as`, `type`,
 * `required`, `nullable` and `items`. A name is a string that is not blank, and an integer is a
 * count. An optional field of the wrong type is as good as absent. */
#ifndef MP_MNEMOVERSE_SHAPE_H
#define MP_MNEMOVERSE_SHAPE_H

#include "backends/hosted/http.h"
#include "base/fields.h"

/* Whether `object` has every required field. */
bool mp_shape_fits(const mp_field *shape, const json_t *object);

/* The same, but fails the task with `unreadable_answer` if not. */
bool mp_shape_check(mp_task *task, const mp_field *shape, const json_t *object);

/* A new object with the shape's fields and no others. NULL when memory has run out. */
json_t *mp_shape_pick(const mp_field *shape, const json_t *object);

/* Checks, picks, and ends the task with that. */
mp_step mp_shape_finish(mp_task *task, const mp_field *shape, const json_t *answer);

#endif
