#include "policy/memory.h"

#include "base/id.h"
#include "base/text.h"
#include "policy/pin.h"
#include "policy/tables.gen.h"

enum { MAX_METADATA_SIZE = 1 << 16, MAX_METADATA_DEPTH = 32 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int depth_of(json_t *value)
{
    int deepest = 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        deepest = larger(deepest, depth_of(json_array_get(value, i)));
    for (void *it = json_object_iter(value); it; it = json_object_iter_next(value, it))
        deepest = larger(deepest, depth_of(json_object_iter_value(it)));
    return deepest + (json_is_array(value) || json_is_object(value));
}

bool mp_metadata_check(const json_t *metadata, mp_code code, mp_error *err)
{
    if (mp_json_size(metadata) > MAX_METADATA_SIZE)
        return mp_fail(err, code, "`metadata` is over the limit of 64 KiB");
    /* Well inside JSON's own limit, so that an export can be read back however it is wrapped. */
    if (depth_of((json_t *)metadata) > MAX_METADATA_DEPTH)
        return mp_fail(err, code, "`metadata` is nested over the limit of 32 levels");
    return true;
}

/* A service has a limit of its own on content, and says so when it is passed. */
static bool check_sizes(const json_t *memory, bool is_hosted, mp_error *err)
{
    if (!is_hosted && json_string_length(json_object_get(memory, "content")) > MP_MAX_CONTENT_SIZE)
        return mp_fail(err, MP_TOO_LARGE,
                       "`content` is over the limit of 1 MiB; store it as several memories");
    return mp_metadata_check(json_object_get(memory, "metadata"), MP_TOO_LARGE, err);
}

static bool put_if_absent(json_t *memory, const char *key, const char *text)
{
    return json_object_get(memory, key) || mp_json_put_text(memory, key, text);
}

bool mp_memory_place(json_t *memory, const char *domain, mp_error *err)
{
    return put_if_absent(memory, "domain", domain ? domain : MP_DEFAULT_DOMAIN) ||
           mp_no_memory(err);
}

static bool lay_over_option(const mp_config *config, json_t *metadata)
{
    const json_t *option = json_object_get(config->options, "metadata");
    json_t *copy = json_deep_copy(option);
    bool ok = !option || mp_json_add_missing(metadata, copy);
    json_decref(copy);
    return ok;
}

static bool add_options(const mp_config *config, json_t *memory)
{
    json_t *own = json_object_get(memory, "metadata");
    return put_if_absent(memory, "author", mp_json_text(config->options, "author")) &&
           (own ? lay_over_option(config, own)
                : mp_json_copy(memory, "metadata", config->options, "metadata"));
}

/* A service knows only instants, so there a date is the start of its day. */
static bool suit_date(const mp_config *config, json_t *memory)
{
    if (!config->target.backend->service || !mp_memory_has_date_only(memory))
        return true;
    mp_time start = mp_zone_instant(config->zone, mp_json_time(memory, "timestamp", 0));
    return mp_json_put_text(memory, "timestamp", mp_time_format(start).text);
}

bool mp_memory_complete(const mp_config *config, json_t *memory, const char *domain, mp_error *err)
{
    return ((mp_pin_apply(config, memory) && add_options(config, memory) &&
             suit_date(config, memory)) ||
            mp_no_memory(err)) &&
           mp_memory_place(memory, domain, err) && mp_memory_check_kind(memory, err) &&
           check_sizes(memory, config->target.backend->service != NULL, err);
}

json_t *mp_memory_admit(const mp_config *config, json_t *given, bool repaired, const char *domain,
                        mp_error *err)
{
    if (!mp_pin_require(config, given, err))
        return NULL;
    mp_checking how = {MP_FROM_CODE, config->offer.features, repaired, config->zone};
    json_t *memory = mp_fields_check(mp_write_item_fields, given, how, err);
    return mp_json_keep_if(memory && mp_memory_complete(config, memory, domain, err), memory);
}

bool mp_memory_check_changes(const mp_config *config, json_t *changes, mp_error *err)
{
    json_t *metadata = json_object_get(changes, "metadata");
    return (!metadata || lay_over_option(config, metadata) || mp_no_memory(err)) &&
           check_sizes(changes, false, err) &&
           (json_object_size(changes) ||
            mp_fail(err, MP_INVALID_ARGUMENT, "give a field to change, such as `content`"));
}

static bool check_uuid(const json_t *object, const char *key, mp_error *err)
{
    mp_id id;
    return !json_object_get(object, key) || mp_id_parse(mp_json_text(object, key), &id) ||
           mp_fail(err, MP_INVALID_ARGUMENT, "`%s` must be a memory's id, which is a UUID", key);
}

/* What an export says of a memory's past. */
static bool check_past(const json_t *memory, mp_checking how, mp_error *err)
{
    json_t *feedback = json_object_get(memory, "feedback");
    mp_id id;
    if (json_array_size(feedback) > 1 + MP_MAX_PARTNERS)
        return mp_fail(err, MP_INVALID_ARGUMENT, "`feedback` is over the limit of %d items",
                       1 + MP_MAX_PARTNERS);
    for (size_t i = 0; i < json_array_size(feedback); i++) {
        json_t *rating =
            mp_fields_check(mp_feedback_entry_fields, json_array_get(feedback, i), how, err);
        if (!mp_json_keep_if(rating && check_uuid(rating, "with", err), rating)) {
            mp_error_prefix(err, "feedback[%zu]: ", i);
            return false;
        }
        json_array_set_new(feedback, i, rating);
    }
    /* Its text does not identify it, so a second import would store it again. */
    if (mp_memory_is_superseded(memory) && !mp_id_parse(mp_json_text(memory, "id"), &id))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "a record with `superseded_by` needs a UUID as its `id`");
    const json_t *source = json_object_get(memory, "source");
    const json_t *quote = json_object_get(source, "quote");
    if (source && (!mp_id_parse(mp_json_text(source, "id"), &id) || !json_is_string(quote) ||
                   strlen(json_string_value(quote)) != json_string_length(quote) ||
                   json_string_length(quote) > MP_MAX_CONTENT_SIZE || !mp_memory_is_fact(memory)))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "`source` is a fact's, with a turn's `id` and a `quote`; leave it out");
    return check_uuid(memory, "superseded_by", err);
}

/* Only `put` stores a blank text, and an export says the kind of all that it holds. */
static bool check_content(const json_t *record, mp_error *err)
{
    const json_t *content = json_object_get(record, "content");
    return json_object_get(record, "kind") ||
           !mp_text_is_blank(json_string_value(content), json_string_length(content)) ||
           mp_fail(err, MP_INVALID_ARGUMENT, "`content` is blank; give it some text");
}

bool mp_memory_check_record(json_t *record, const mp_zone *zone, bool repaired, mp_error *err)
{
    mp_checking how = {MP_FROM_CODE, MP_FEATURE_OWN, repaired, zone};
    return mp_fields_check_in_place(mp_import_record_fields, record, how, err) &&
           check_content(record, err) && mp_memory_check_kind(record, err) &&
           check_sizes(record, false, err) && check_past(record, how, err);
}
