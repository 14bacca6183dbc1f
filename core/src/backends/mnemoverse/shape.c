#include "backends/mnemoverse/shape.h"

#include <stdio.h>

#include "base/text.h"

static bool has_type(const mp_field *field, const json_t *value)
{
    switch (field->type) {
    case MP_NAME:
        return json_is_string(value) &&
               !mp_text_is_blank(json_string_value(value), strlen(json_string_value(value)));
    case MP_INTEGER:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case MP_NUMBER:
        return json_is_number(value);
    case MP_BOOLEAN:
        return json_is_boolean(value);
    case MP_STRINGS:
    case MP_ARRAY:
        return json_is_array(value);
    default:
        return json_is_string(value) || (field->nullable && json_is_null(value));
    }
}

static const char *first_lacking(const mp_field *shape, const json_t *object)
{
    const char *lacking = NULL;
    for (const mp_field *field = shape; !lacking && field->name; field++) {
        const json_t *value = json_object_get(object, field->name);
        if (field->required && !has_type(field, value))
            lacking = field->name;
        for (size_t i = 0; !lacking && field->items && i < json_array_size(value); i++)
            lacking = first_lacking(field->items, json_array_get(value, i));
    }
    return lacking;
}

bool mp_shape_fits(const mp_field *shape, const json_t *object)
{
    return !first_lacking(shape, object);
}

bool mp_shape_check(mp_task *task, const mp_field *shape, const json_t *object)
{
    char what[64];
    const char *lacking = first_lacking(shape, object);
    if (!lacking)
        return true;
    (void)snprintf(what, sizeof what, "a valid `%s`", lacking);
    mp_http_unreadable(task, what);
    return false;
}

static json_t *pick_value(const mp_field *field, json_t *value)
{
    if (!field->items && field->type != MP_STRINGS)
        return json_incref(value);
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        if ((field->items || json_is_string(item)) &&
            !mp_json_push(list,
                          field->items ? mp_shape_pick(field->items, item) : json_incref(item))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *mp_shape_pick(const mp_field *shape, const json_t *object)
{
    json_t *picked = json_object();
    for (const mp_field *field = shape; field->name; field++) {
        json_t *value = json_object_get(object, field->name);
        if (has_type(field, value) &&
            !mp_json_put(picked, field->as ? field->as : field->name, pick_value(field, value))) {
            json_decref(picked);
            return NULL;
        }
    }
    return picked;
}

mp_step mp_shape_finish(mp_task *task, const mp_field *shape, const json_t *answer)
{
    if (!mp_shape_check(task, shape, answer))
        return MP_STEP_FAILED;
    return mp_task_finish(task, mp_shape_pick(shape, answer));
}
