/* What the operations with filters check. core/spec names each as a `refine`. */
#include "policy/tables.gen.h"
#include "policy/where.h"

static bool check_filters(mp_admission *a, bool is_strict)
{
    if (mp_json_time(a->args, "since", MP_TIME_MIN) > mp_json_time(a->args, "until", MP_TIME_MAX))
        return mp_fail(a->err, MP_INVALID_ARGUMENT, "`since` is after `until`; swap them");
    json_t *where = json_object_get(a->args, "where");
    json_t *conditions = where ? mp_where_read(where, is_strict, a->err) : NULL;
    return !where ||
           (conditions && (mp_json_put(a->args, "where", conditions) || mp_no_memory(a->err)));
}

bool mp_refine_filters(mp_admission *a)
{
    if (mp_json_int(a->args, "offset") &&
        json_number_value(json_object_get(a->args, "diversity")) > 0)
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "with `diversity`, pages would overlap; raise `limit` in place of `offset`");
    return check_filters(a, false);
}

static bool has(const mp_admission *a, const char *key)
{
    return json_object_get(a->args, key) != NULL;
}

bool mp_refine_forget(mp_admission *a)
{
    json_t *where = json_object_get(a->args, "where");
    bool has_filter = where || has(a, "thread") || has(a, "kind") || has(a, "speaker") ||
                      has(a, "ref_prefix") || has(a, "since") || has(a, "until");
    if (has(a, "id") + has(a, "ids") + has(a, "ref") + has_filter != 1)
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       a->config->offer.features & MP_FEATURE_OWN
                           ? "give either `id`, `ids`, `ref` or filters"
                           : "give either `id` or `ids`");
    if (where && !json_object_size(where))
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`where` is empty, so nothing was forgotten; give it a condition, or use "
                       "`erase` for everything");
    if (has(a, "id"))
        return mp_json_put(a->args, "ids", json_pack("[O]", json_object_get(a->args, "id"))) ||
               mp_no_memory(a->err);
    return has(a, "ids") || (mp_refine_named_domain(a) && check_filters(a, true));
}
