#include "base/tally.h"

enum { MAX_PROBLEMS = 10 };

static const char *const keys[] = {
    [MP_COPIED] = "copied",
    [MP_DUPLICATE] = "duplicates",
    [MP_SKIPPED] = "skipped",
    [MP_REFUSED] = "refused",
};

json_t *mp_tally_new(void)
{
    return json_pack("{s:i,s:i,s:i,s:i,s:[]}", keys[MP_COPIED], 0, keys[MP_DUPLICATE], 0,
                     keys[MP_SKIPPED], 0, keys[MP_REFUSED], 0, "problems");
}

void mp_tally_add(json_t *tally, mp_copy_outcome fate, size_t count)
{
    json_t *counter = json_object_get(tally, keys[fate]);
    json_integer_set(counter, json_integer_value(counter) + (json_int_t)count);
}

bool mp_tally_refuse(json_t *tally, const char *noun, const char *name, const char *why,
                     mp_error *err)
{
    json_t *problems = json_object_get(tally, "problems");
    mp_error wording;
    mp_error_set(&wording, MP_OK, "%s %.200s: %s", noun, name ? name : "with no id", why);
    mp_tally_add(tally, MP_REFUSED, 1);
    return json_array_size(problems) >= MAX_PROBLEMS ||
           mp_json_push(problems, json_string(wording.message)) || mp_no_memory(err);
}
