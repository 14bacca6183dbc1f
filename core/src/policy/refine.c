/* What operations check and fill in beyond their fields. core/spec names each as a `refine`. */
#include "base/ascii.h"
#include "base/text.h"
#include "policy/memory.h"
#include "policy/pin.h"
#include "policy/tables.gen.h"

static bool put(mp_admission *a, const char *key, json_t *value)
{
    return mp_json_put(a->args, key, value) || mp_no_memory(a->err);
}

/* Takes over `args`, which is NULL if memory ran out. */
static bool replace_args(mp_admission *a, json_t *args)
{
    json_decref(a->args);
    a->args = args;
    return (args && mp_pin_apply(a->config, args)) || mp_no_memory(a->err);
}

bool mp_refine_write(mp_admission *a)
{
    return mp_memory_complete(a->config, a->args, NULL, a->err) &&
           replace_args(a, json_pack("{s:[O]}", "items", a->args));
}

bool mp_refine_write_many(mp_admission *a)
{
    json_t *items = json_object_get(a->args, "items");
    const char *domain = mp_json_text(a->args, "domain");
    size_t shared = mp_json_size(json_object_get(a->config->options, "metadata"));
    if (shared && json_array_size(items) > MP_JSON_MAX_SIZE / shared)
        return mp_fail(a->err, MP_TOO_LARGE,
                       "with the `metadata` option on each, the items are over the limit of 32 "
                       "MiB; send them in parts");
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *memory =
            mp_memory_admit(a->config, json_array_get(items, i), a->repaired, domain, a->err);
        if (!memory) {
            mp_error_prefix(a->err, "items[%zu]: ", i);
            return false;
        }
        json_array_set_new(items, i, memory);
    }
    return true;
}

/* An empty text removes these. */
static bool note_removals(const json_t *given, json_t *changes)
{
    static const char *const keys[] = {"label", "expires_at"};
    for (size_t i = 0; i < MP_COUNT(keys); i++) {
        if (mp_json_is(json_object_get(given, keys[i]), "") &&
            !mp_json_put(changes, keys[i], json_null()))
            return false;
    }
    return true;
}

bool mp_refine_update(mp_admission *a)
{
    static const char *const not_changes[] = {"id", "ref", "domain", "if_match"};
    json_t *changes = a->args;
    if (!mp_refine_by_ref(a) || !replace_args(a, json_pack("{s:O}", "changes", changes)))
        return false;
    for (size_t i = 0; i < MP_COUNT(not_changes); i++) {
        if (!mp_json_carry(a->args, not_changes[i], changes, not_changes[i]))
            return mp_no_memory(a->err);
        json_object_del(changes, not_changes[i]);
    }
    return (note_removals(a->given, changes) || mp_no_memory(a->err)) &&
           mp_memory_check_changes(a->config, changes, a->err);
}

/* Models send a lone asterisk to mean everything. The step of `recent` then needs a page's size. */
static bool note_wildcard(mp_admission *a)
{
    const json_t *query = json_object_get(a->args, "query");
    size_t size = json_string_length(query);
    const char *text = mp_text_trim(json_string_value(query), &size);
    if (size != 1 || *text != '*')
        return true;
    const mp_field *page = mp_fields_find(mp_operation_find("recent")->fields, "max_chars");
    return put(a, "is_wildcard", json_true()) && put(a, "max_chars", json_integer(page->fallback));
}

bool mp_refine_search(mp_admission *a)
{
    enum { DEFAULT_LIMIT = 10 };
    int64_t limit = a->config->limit ? a->config->limit : DEFAULT_LIMIT;
    return mp_refine_filters(a) && note_wildcard(a) &&
           (json_object_get(a->args, "limit") || put(a, "limit", json_integer(limit)));
}

bool mp_refine_erase(mp_admission *a)
{
    if (!json_object_get(a->args, "domain"))
        return mp_fail(a->err, MP_INVALID_DOMAIN, "with no pin, erase must name its `domain`");
    return true;
}

bool mp_refine_alias(mp_admission *a)
{
    const char *alias = mp_json_text(a->args, "alias");
    if (alias[strspn(alias, MP_ALPHANUMERIC "._-")])
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`alias` may hold only ASCII letters, digits, \".\", \"_\" and \"-\"");
    return true;
}

static bool inherit(mp_admission *a, const char *name)
{
    return json_object_get(a->args, name) ||
           mp_json_copy(a->args, name, a->config->options, name) || mp_no_memory(a->err);
}

/* So a capped client that replaces its key keeps the caps. */
bool mp_refine_create_key(mp_admission *a)
{
    return inherit(a, "max_memories") && inherit(a, "max_bytes");
}

/* Another account's domain of the same name is outside the pin. */
bool mp_refine_reach(mp_admission *a)
{
    if (a->config->pin && mp_json_flag(a->args, "all_accounts"))
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`all_accounts` reaches outside the pin; use a client with no `domain`");
    return true;
}

bool mp_refine_context(mp_admission *a)
{
    return !json_object_get(a->args, "query") || !json_object_get(a->args, "messages") ||
           mp_fail(a->err, MP_INVALID_ARGUMENT, "give either `query` or `messages`");
}

bool mp_refine_extract(mp_admission *a)
{
    if (!json_object_get(a->config->options, "extractor") && !mp_json_flag(a->args, "host") &&
        !mp_json_flag(a->args, "dry_run"))
        return mp_fail(a->err, MP_INVALID_OPTION,
                       "`extract` needs a language model; set the option `extractor`");
    if (mp_domain_is_room(mp_json_text(a->args, "domain")))
        return mp_fail(a->err, MP_UNSUPPORTED,
                       "a room has several users, so no facts are extracted there; write them");
    if (json_object_get(a->args, "domain") && !a->config->pin &&
        mp_json_flag(a->args, "all_accounts"))
        return mp_fail(a->err, MP_INVALID_ARGUMENT, "give either `domain` or `all_accounts`");
    return mp_refine_reach(a);
}

bool mp_refine_copy(mp_admission *a)
{
    if (mp_json_flag(a->args, "all_accounts") &&
        (json_object_get(a->args, "domain") || a->config->target.backend->service))
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`all_accounts` is for an own store, and takes no `domain`");
    return true;
}
