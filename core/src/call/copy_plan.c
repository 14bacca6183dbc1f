/* Whether one client's memories can be copied to another's place, how, and what would be lost. */
#include "call/copy_plan.h"

#include <sys/stat.h>

#include "call/flow.h"

/* A service may need a request for each memory, and its progress should show. */
enum { SERVICE_PART_ITEMS = 100 };

typedef struct {
    const mp_target *from;
    const mp_target *to;
    const char *domain;
    const char *to_domain;
    bool is_whole; /* Every account. */
    bool is_one_store;
    bool is_renaming;
    bool is_pruning;
} route;

static bool is_one_store(const mp_target *a, const mp_target *b)
{
    struct stat first;
    struct stat second;
    if (a->backend != b->backend)
        return false;
    if (a->backend->service)
        return strcmp(a->base_url, b->base_url) == 0 && strcmp(a->api_key, b->api_key) == 0;
    if (a->backend == &mp_local_backend && stat(a->location, &first) == 0 &&
        stat(b->location, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    return strcmp(a->location, b->location) == 0 && strcmp(a->location, MP_IN_MEMORY) != 0;
}

static bool is_same_place(const route *r)
{
    bool has_accounts = !r->from->backend->service && !mp_domain_is_room(r->domain);
    return r->is_one_store && !(has_accounts && r->is_renaming) &&
           (!r->domain || !r->to_domain || strcmp(r->domain, r->to_domain) == 0);
}

bool mp_copy_check_pruning(const mp_target *end, mp_error *err)
{
    return !end->backend->service ||
           mp_fail(err, MP_UNSUPPORTED,
                   "erasures can be brought only between own stores, and not with %s; erase or "
                   "forget in the target itself",
                   end->backend->service->title);
}

static bool check(const route *r, mp_error *err)
{
    const mp_service *source = r->from->backend->service;
    if (source && !r->from->backend->steps[MP_OP_RECENT])
        return mp_fail(err, MP_UNSUPPORTED,
                       "%s cannot list its memories, so nothing can be copied from it",
                       source->title);
    if (r->is_pruning &&
        (!mp_copy_check_pruning(r->from, err) || !mp_copy_check_pruning(r->to, err)))
        return false;
    if (r->from->is_pinned || r->to->is_pinned)
        return mp_fail(err, MP_UNSUPPORTED, "a copy needs clients with no pin; name its `domain`");
    if (r->to_domain && !r->domain)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "several domains would be merged into one; name the source's domain too");
    if (r->is_whole && (r->domain || r->is_renaming))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "a copy of all accounts keeps every name; give no account and no domain");
    if (r->is_whole && (source || r->to->backend->service))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "a hosted service has none of mempin's accounts; copy one at a time");
    if (is_same_place(r))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "the source and the target are the same place; name another target");
    return mp_target_require(r->from, err);
}

static bool add_notes(json_t *notes, const char *const *sentences)
{
    bool ok = true;
    for (; ok && *sentences; sentences++)
        ok = mp_json_push(notes, json_string(*sentences));
    return ok;
}

static bool note_if(json_t *notes, bool applies, const char *sentence)
{
    return !applies || mp_json_push(notes, json_string(sentence));
}

static bool note_losses(const route *r, json_t *notes)
{
    const mp_service *source = r->from->backend->service;
    const mp_service *target = r->to->backend->service;
    bool is_account = !source && !r->domain;
    return (!source || add_notes(notes, source->lost_when_read)) &&
           note_if(notes, target, "Ids. A memory with no ref gets its old id as its ref") &&
           note_if(notes, target && !source,
                   "Superseded memories, feedback, the links that it made, and vectors") &&
           note_if(notes, target && !source,
                   "Which facts are standing, and the quotes that facts rest on") &&
           (!target || add_notes(notes, target->lost_when_written)) &&
           note_if(notes, source || target,
                   "Erasures. What was copied before and has since left the source stays in the "
                   "target") &&
           note_if(notes, is_account && (target || r->is_one_store),
                   "The account's keys, rooms and vault") &&
           note_if(notes, is_account && !target && !r->is_one_store && r->is_renaming,
                   "The vault, whose seals are bound to the account's name");
}

/* The arguments of the target's `copy_out`, when it lists what the source may lack. */
static bool add_listing(const route *r, json_t *plan)
{
    return r->from->backend->service || r->to->backend->service ||
           (mp_json_put(plan, "list",
                        json_pack("{s:b,s:b,s:b}", "ids_only", true, "all_accounts", r->is_whole,
                                  "memories_only", r->is_one_store)) &&
            mp_json_put_text(json_object_get(plan, "list"), "domain", r->to_domain));
}

static json_t *plan(const route *r, mp_error *err)
{
    bool is_to_service = r->to->backend->service != NULL;
    json_t *result = json_pack(
        "{s:[],s:{s:b,s:b},s:{s:b},s:b}", "left_behind", "copy_out", "all_accounts", r->is_whole,
        "memories_only", is_to_service || r->is_one_store, "copy_in", "all_accounts", r->is_whole,
        "can_verify", !is_to_service && !r->from->backend->service);
    json_t *out = json_object_get(result, "copy_out");
    if (result && add_listing(r, result) &&
        note_losses(r, json_object_get(result, "left_behind")) &&
        mp_json_put_text(out, "domain", r->domain) &&
        (!is_to_service || mp_json_put(out, "limit", json_integer(SERVICE_PART_ITEMS))) &&
        mp_json_put_text(json_object_get(result, "copy_in"), "domain", r->to_domain))
        return result;
    json_decref(result);
    mp_no_memory(err);
    return NULL;
}

static json_t *plan_between(const mp_config *from, const mp_config *to, const json_t *asked,
                            mp_error *err)
{
    route r = {
        .from = &from->target,
        .to = &to->target,
        .domain = mp_json_text(asked, "domain"),
        .to_domain =
            mp_json_text(asked, json_object_get(asked, "to_domain") ? "to_domain" : "domain"),
        .is_whole = mp_json_flag(asked, "all_accounts"),
        .is_pruning = mp_json_flag(asked, "prune"),
        .is_one_store = is_one_store(&from->target, &to->target),
        .is_renaming = strcmp(from->target.account, to->target.account) != 0,
    };
    return check(&r, err) ? plan(&r, err) : NULL;
}

json_t *mp_copy_plan(const mp_config *config, const json_t *question, mp_error *err)
{
    static const mp_field fields[] = {
        {"ask", .type = MP_STRING},
        {"to", MP_OBJECT, .required = true},
        {"domain", .type = MP_DOMAIN},
        {"to_domain", .type = MP_DOMAIN},
        {"all_accounts", .type = MP_BOOLEAN},
        {"prune", .type = MP_BOOLEAN},
        {0},
    };
    json_t *asked = mp_fields_check(fields, question, (mp_checking){.source = MP_FROM_CODE}, err);
    mp_buf options = {0};
    mp_config to = {0};
    json_t *result = NULL;
    mp_json_dump(&options, json_object_get(asked, "to"));
    if (asked && (!options.failed || mp_no_memory(err)) &&
        mp_config_load(&to, options.data, options.size, err))
        result = plan_between(config, &to, asked, err);
    mp_config_free(&to);
    mp_buf_free(&options);
    json_decref(asked);
    return result;
}
