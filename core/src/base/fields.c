#include "base/fields.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/id.h"
#include "base/text.h"
#include "base/time.h"

/* One value on its way through the check. The checks return a new reference, or NULL. */
typedef struct {
    const mp_field *field;
    mp_checking how;
    mp_error *err;
} check;

static mp_code code_for(mp_origin source)
{
    return source == MP_FROM_SETTINGS ? MP_INVALID_OPTION : MP_INVALID_ARGUMENT;
}

/* Names the field and never its value, which may be a key or a private fact. */
static json_t *refuse(const check *c, const char *problem)
{
    mp_code code = c->field->type == MP_DOMAIN ? MP_INVALID_DOMAIN : code_for(c->how.source);
    mp_error_set(c->err, code, "`%s` %s", c->field->name, problem);
    return NULL;
}

static json_t *refuse_over(const check *c, double limit, const char *unit)
{
    char problem[80];
    (void)snprintf(problem, sizeof problem, "is over the limit of %.0f %s", limit, unit);
    return refuse(c, problem);
}

static json_t *made(const check *c, json_t *value)
{
    if (!value)
        mp_no_memory(c->err);
    return value;
}

/* Models often send a number or a list as its JSON text. Gives `value` itself if it is not that. */
static json_t *unquoted(const check *c, json_t *value)
{
    mp_error failure;
    if (c->how.source == MP_FROM_SETTINGS || !json_is_string(value))
        return json_incref(value);
    json_t *inner = mp_json_parse(json_string_value(value), json_string_length(value), NULL,
                                  MP_INVALID_ARGUMENT, &failure);
    return inner || failure.code == MP_OUT_OF_MEMORY ? made(c, inner) : json_incref(value);
}

static bool is_whole(const json_t *value)
{
    /* Past 2^53 a double has lost digits, and two ids could have become one. */
    double number = json_real_value(value);
    return json_is_integer(value) ||
           (json_is_real(value) && number == floor(number) && fabs(number) < 0x1p53);
}

static json_int_t whole_value(const json_t *value)
{
    return json_is_integer(value) ? json_integer_value(value) : (json_int_t)json_real_value(value);
}

static json_t *digits_of(const check *c, const json_t *value)
{
    return made(c, json_sprintf("%" JSON_INTEGER_FORMAT, whole_value(value)));
}

static json_t *check_choice(const check *c, const char *text)
{
    mp_buf problem = {0};
    for (const char *const *choice = c->field->choices; *choice; choice++) {
        if ((c->how.source == MP_FROM_SETTINGS ? strcmp : strcasecmp)(text, *choice) == 0) {
            mp_buf_free(&problem);
            return made(c, json_string(*choice));
        }
        mp_buf_printf(&problem, "%s%s", problem.size ? ", " : "must be one of: ", *choice);
    }
    refuse(c, mp_buf_text(&problem));
    mp_buf_free(&problem);
    return NULL;
}

static json_t *check_string(const check *c, json_t *value, double max_length)
{
    const char *text = json_string_value(value);
    size_t size = json_string_length(value);
    if (!text)
        return refuse(c, "must be a string");
    if (c->field->type != MP_ANY_TEXT && mp_text_is_blank(text, size))
        return refuse(c, "is blank; give it some text");
    if (memchr(text, '\0', size))
        return refuse(c, "holds a NUL character; remove it");
    if (max_length > 0 && (double)size > max_length &&
        (double)mp_text_length(text, size) > max_length)
        return refuse_over(c, max_length, "characters");
    return c->field->choices ? check_choice(c, text) : json_incref(value);
}

static json_t *check_words(const check *c, json_t *value)
{
    size_t size = json_string_length(value);
    if (is_whole(value))
        return digits_of(c, value);
    if (!size || !memchr(json_string_value(value), '\0', size))
        return check_string(c, value, c->field->max);
    mp_buf text = {0};
    mp_buf_add(&text, json_string_value(value), size);
    for (size_t i = 0; i < text.size; i++) {
        if (!text.data[i])
            text.data[i] = ' ';
    }
    json_t *spaced = made(c, mp_json_from_buf(&text));
    json_t *checked = spaced ? check_string(c, spaced, c->field->max) : NULL;
    json_decref(spaced);
    mp_buf_free(&text);
    return checked;
}

static json_t *check_name(const check *c, json_t *value)
{
    if (is_whole(value))
        return digits_of(c, value);
    if (!json_is_string(value))
        return refuse(c, "must be a string or an integer");
    if (c->how.repaired && strstr(json_string_value(value), "\xEF\xBF\xBD"))
        return refuse(c, "holds broken Unicode (half of a surrogate pair)");
    return check_string(c, value, c->field->max);
}

static json_t *check_domain(const check *c, json_t *value)
{
    if (json_is_null(value) || mp_json_is_blank(value))
        return refuse(c, "is given but has no value; pass the user's id, or no `domain` at all");
    if (json_string_length(value) > MP_MAX_DOMAIN_SIZE)
        return refuse_over(c, MP_MAX_DOMAIN_SIZE, "bytes");
    return check_name(c, value);
}

json_t *mp_thread_name(const char *id)
{
    enum { LONGEST = 255 };
    size_t size = strlen(id);
    bool fits = mp_text_length(id, size) <= LONGEST && !mp_text_is_blank(id, size);
    return json_string(fits ? id : mp_id_format(mp_id_derive_text((mp_id){{0}}, id)).text);
}

/* A framework chooses its ids, so the application cannot be told to shorten one. */
static json_t *check_thread(const check *c, json_t *value)
{
    json_t *id = check_name(c, value);
    json_t *name = id ? made(c, mp_thread_name(json_string_value(id))) : NULL;
    json_decref(id);
    return name;
}

static json_t *check_time(const check *c, const json_t *value)
{
    char text[64] = "";
    size_t size = json_string_length(value);
    const char *trimmed = size ? mp_text_trim(json_string_value(value), &size) : "";
    if (size < sizeof text && !memchr(trimmed, '\0', size))
        memcpy(text, trimmed, size);
    mp_time time = 0;
    bool date_only = false;
    if (!mp_zone_parse_time(c->how.zone, text, &time, &date_only))
        return refuse(c, "must be an ISO 8601 date or time, such as 2026-03-02T08:15:00Z");
    if (date_only && c->field->type == MP_DATE_OR_TIME)
        return made(c, json_string(text));
    if (date_only && c->field->type == MP_TIME_END)
        time = mp_zone_end_of_day(c->how.zone, time);
    return made(c, json_string(mp_time_format(time).text));
}

static json_t *check_number(const check *c, json_t *value)
{
    const mp_field *field = c->field;
    bool whole = field->type == MP_INTEGER;
    double number = json_number_value(value);
    if ((whole ? is_whole(value) : json_is_number(value)) && number >= field->min &&
        (field->max == 0 || number <= field->max))
        return whole ? made(c, json_integer(whole_value(value))) : json_incref(value);
    char problem[80];
    (void)snprintf(problem, sizeof problem,
                   field->max == 0 ? "must be %s of at least %.0f" : "must be %s from %.0f to %.0f",
                   whole ? "an integer" : "a number", field->min, field->max);
    return refuse(c, problem);
}

static bool add_string(const check *c, json_t *list, json_t *item)
{
    /* In code, a null id is one gone missing, and forgetting "none" would look like success. */
    if (mp_json_is_blank(item) || (json_is_null(item) && c->how.source == MP_FROM_MODEL))
        return true;
    json_t *text = NULL;
    if (is_whole(item))
        text = digits_of(c, item);
    else if (json_is_string(item))
        text = check_string(c, item, c->field->item_max);
    else
        refuse(c, "must be an array of strings");
    return text && (mp_json_push(list, text) || mp_no_memory(c->err));
}

static json_t *check_strings(const check *c, json_t *value, json_t *plain)
{
    size_t count = json_array_size(plain);
    if (c->field->max > 0 && (double)count > c->field->max)
        return refuse_over(c, c->field->max, "items");
    json_t *list = made(c, json_array());
    bool ok = list && (json_is_array(plain) || add_string(c, list, value));
    for (size_t i = 0; ok && i < count; i++)
        ok = add_string(c, list, json_array_get(plain, i));
    if (ok && (!c->field->required || json_array_size(list)))
        return list;
    json_decref(list);
    return ok ? refuse(c, "is empty; give at least one item") : NULL;
}

/* `plain` is `value` without the quotes that a model may have put around it. */
static json_t *check_unquoted(const check *c, json_t *value, json_t *plain)
{
    switch (c->field->type) {
    case MP_STRINGS:
        return check_strings(c, value, plain);
    case MP_BOOLEAN:
        return json_is_boolean(plain) ? plain : refuse(c, "must be true or false");
    case MP_OBJECT:
        return json_is_object(plain) ? json_incref(plain) : refuse(c, "must be an object");
    case MP_ARRAY:
        return json_is_array(plain) ? json_incref(plain) : refuse(c, "must be an array");
    default:
        return check_number(c, plain);
    }
}

static json_t *check_value(const check *c, json_t *value)
{
    switch (c->field->type) {
    case MP_ANY:
        return json_incref(value);
    case MP_STRING:
    case MP_ANY_TEXT:
        return check_string(c, value, c->field->max);
    case MP_WORDS:
        return check_words(c, value);
    case MP_NAME:
        return check_name(c, value);
    case MP_DOMAIN:
        return check_domain(c, value);
    case MP_THREAD:
        return check_thread(c, value);
    case MP_TIME:
    case MP_TIME_END:
    case MP_DATE_OR_TIME:
        return check_time(c, value);
    default:
        break;
    }
    json_t *plain = unquoted(c, value);
    json_t *checked = plain ? check_unquoted(c, value, plain) : NULL;
    json_decref(plain);
    return checked;
}

static bool is_left_out(const check *c, const json_t *value)
{
    if (!value)
        return true;
    /* A model in strict mode sends every key. In code, a null domain is a user id gone missing. */
    if (c->field->type == MP_DOMAIN && c->how.source != MP_FROM_MODEL)
        return false;
    bool may_be_empty =
        c->how.source != MP_FROM_SETTINGS && !c->field->required && c->field->type != MP_ANY;
    return json_is_null(value) || (may_be_empty && mp_json_is_blank(value));
}

static bool check_field(const check *c, json_t *value, json_t *checked)
{
    const mp_field *field = c->field;
    const char *key = field->as ? field->as : field->name;
    bool exists = mp_field_exists(field, c->how.features);
    if (field->refuses_null && value && is_left_out(c, value))
        return refuse(c,
                      "is given but has no value, so nothing was done; pass one, or leave it out");
    if (is_left_out(c, value) || (!exists && c->how.source == MP_FROM_MODEL)) {
        if (field->required)
            return mp_fail(c->err, code_for(c->how.source), "`%s` is required", field->name);
        if (value)
            json_object_del(checked, key);
        return !field->fallback || mp_json_put(checked, key, json_integer(field->fallback)) ||
               mp_no_memory(c->err);
    }
    if (!exists)
        return mp_fail(c->err, MP_UNSUPPORTED, "this backend does not support `%s`; leave it out",
                       field->name);
    json_t *canonical = check_value(c, value);
    return canonical && (mp_json_put(checked, key, canonical) || mp_no_memory(c->err));
}

static bool refuse_key(const mp_field *fields, const char *key, mp_checking how, mp_error *err)
{
    /* A key may be anything, a misplaced secret included: repeat only what looks like a name. */
    static const char letters[] = MP_LETTERS "_-";
    bool is_plain = strlen(key) <= 28 && !key[strspn(key, letters)];
    mp_buf known = {0};
    for (const mp_field *field = fields; field->name; field++) {
        if (mp_field_exists(field, how.features))
            mp_buf_printf(&known, "%s`%s`", known.size ? ", " : "; use ", field->name);
    }
    mp_error_set(err, code_for(how.source), "unknown %s `%s`%s",
                 how.source == MP_FROM_SETTINGS ? "option" : "argument", is_plain ? key : "...",
                 mp_buf_text(&known));
    mp_buf_free(&known);
    return false;
}

const mp_field *mp_fields_find(const mp_field *fields, const char *name)
{
    for (const mp_field *field = fields; field->name; field++) {
        if (field->name[0] == name[0] && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

/* `checked` may be `given` itself. */
static bool check_fields(const mp_field *fields, json_t *given, json_t *checked, mp_checking how,
                         mp_error *err)
{
    if (!json_is_object(given))
        return mp_fail(err, code_for(how.source), "the %s must be an object",
                       how.source == MP_FROM_SETTINGS ? "options" : "arguments");
    bool ok = checked || mp_no_memory(err);
    for (void *it = json_object_iter(given); ok && it; it = json_object_iter_next(given, it)) {
        if (how.source != MP_FROM_MODEL && !mp_fields_find(fields, json_object_iter_key(it)))
            ok = refuse_key(fields, json_object_iter_key(it), how, err);
    }
    for (const mp_field *field = fields; ok && field->name; field++)
        ok = check_field(&(check){field, how, err}, json_object_get(given, field->name), checked);
    return ok;
}

json_t *mp_fields_check(const mp_field *fields, const json_t *given, mp_checking how, mp_error *err)
{
    json_t *checked = json_object();
    return mp_json_keep_if(check_fields(fields, (json_t *)given, checked, how, err), checked);
}

bool mp_fields_check_in_place(const mp_field *fields, json_t *given, mp_checking how, mp_error *err)
{
    return check_fields(fields, given, given, how, err);
}
