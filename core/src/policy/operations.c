#include "policy/operations.h"

#include "policy/memory.h"
#include "policy/pin.h"
#include "tools/shapes.h"

struct mp_admission {
    const mp_config *config;
    json_t *given;
    json_t *args;
    bool repaired;
    mp_error *err;
};

/* clang-format off */
#define DOMAIN {"domain", .type = MP_DOMAIN}
#define FILTERS \
    DOMAIN, {"since", MP_TIME, .needs = MP_FEATURE_PERIOD}, \
    {"until", MP_TIME_END, .needs = MP_FEATURE_PERIOD}, \
    {"exclude_author", MP_STRING, .max = MP_AUTHOR_LENGTH, .needs = MP_FEATURE_AUTHOR_FILTER}
#define PAGING(page_size) \
    {"limit", MP_INTEGER, .min = 1, .max = 1000, .fallback = (page_size)}, \
    {"cursor", MP_STRING, .max = 512}, \
    {"max_chars", MP_INTEGER, .min = 1, .max = 4000000, .fallback = 4000000}

static const mp_field domain_fields[] = {DOMAIN, {0}};
static const mp_field write_many_fields[] = {{"items", MP_ARRAY, .required = true}, DOMAIN, {0}};
static const mp_field recent_fields[] = {
    FILTERS, PAGING(20), {"include_superseded", MP_BOOLEAN, .needs = MP_FEATURE_HISTORY}, {0},
};
static const mp_field export_fields[] = {DOMAIN, PAGING(1000), {0}};
static const mp_field get_fields[] = {{"id", MP_NAME, .required = true}, DOMAIN, {0}};
static const mp_field forget_fields[] = {
    {"id", .type = MP_NAME}, {"ids", MP_STRINGS, .max = 1000}, DOMAIN, {0},
};
static const mp_field import_fields[] = {
    {"path", .type = MP_NAME}, {"items", .type = MP_ARRAY}, DOMAIN, {0},
};
static const mp_field search_fields[] = {
    {"query", MP_WORDS, .required = true},
    {"limit", MP_INTEGER, .min = 1, .max = 500},
    {"order_by", MP_STRING, .choices = (const char *const[]){"relevance", "recency", NULL}},
    {"diversity", MP_NUMBER, .max = 1, .needs = MP_FEATURE_DIVERSITY},
    {"include_superseded", .type = MP_BOOLEAN},
    {"max_tokens", MP_INTEGER, .min = 1, .max = INT32_MAX, .needs = MP_FEATURE_PAST},
    {"as_of", MP_TIME_END, .needs = MP_FEATURE_PAST},
    {"sort", MP_STRING, .choices = (const char *const[]){"relevance", "chronological", NULL},
     .needs = MP_FEATURE_PAST},
    FILTERS,
    {0},
};
static const mp_field context_fields[] = {
    {"query", .type = MP_WORDS},
    {"limit", MP_INTEGER, .min = 1, .max = 500, .fallback = 5},
    {"max_tokens", MP_INTEGER, .min = 1, .max = INT32_MAX, .fallback = 1000},
    {"max_chars", MP_INTEGER, .min = 1, .max = INT32_MAX, .fallback = 4000},
    {"skip_superseded", .type = MP_BOOLEAN},
    DOMAIN,
    {0},
};
static const mp_field capture_fields[] = {
    {"messages", MP_ARRAY, .required = true}, {"answer", .type = MP_WORDS}, DOMAIN, {0},
};
static const mp_field feedback_fields[] = {
    {"ids", MP_STRINGS, .required = true, .max = 1000},
    {"outcome", MP_NUMBER, .required = true, .min = -1, .max = 1},
    DOMAIN,
    {0},
};
#define ROOM {"room_id", MP_NAME, .required = true, .max = 100}
#define ALIAS {"alias", MP_NAME, .required = true, .max = 200}
static const mp_field room_fields[] = {ROOM, {0}};
static const mp_field member_fields[] = {ROOM, {"account", MP_NAME, .required = true}, {0}};
static const mp_field revoke_fields[] = {{"invite_id", MP_NAME, .required = true}, {0}};
static const mp_field alias_fields[] = {ALIAS, {0}};
static const mp_field secret_fields[] = {
    ALIAS,
    {"value", MP_NAME, .required = true, .max = 65536},
    {"context", MP_STRING, .max = 10000},
    {"concepts", MP_STRINGS, .max = 256, .item_max = 200},
    {0},
};
static const mp_field identities_fields[] = {
    {"limit", MP_INTEGER, .min = 1, .max = 1000}, {"cursor", .type = MP_STRING}, {0},
};
#define EXCLUSIVE {"exclusive", .type = MP_BOOLEAN}
#define ALL_ACCOUNTS {"all_accounts", .type = MP_BOOLEAN}
static const mp_field create_key_fields[] = {
    DOMAIN, {"label", MP_STRING, .max = 200}, {"max_memories", MP_INTEGER, .min = 1}, EXCLUSIVE, {0},
};
/* Whatever a caller sent in place of a key is an unknown key, not a wrong argument. */
static const mp_field check_key_fields[] = {{"key", .type = MP_ANY}, EXCLUSIVE, {0}};
static const mp_field list_keys_fields[] = {ALL_ACCOUNTS, {0}};
static const mp_field revoke_key_fields[] = {{"id", MP_NAME, .required = true}, ALL_ACCOUNTS, {0}};
static const mp_field approval_fields[] = {{"token", MP_NAME, .required = true, .max = 255}, {0}};
static const mp_field copy_out_fields[] = {
    DOMAIN, ALL_ACCOUNTS, {"memories_only", .type = MP_BOOLEAN}, {"cursor", .type = MP_OBJECT},
    {"ids_only", .type = MP_BOOLEAN}, {"compare", .type = MP_OBJECT}, {"rehearse", .type = MP_BOOLEAN},
    {"limit", MP_INTEGER, .min = 1, .max = MP_PART_ITEMS, .fallback = MP_PART_ITEMS}, {0},
};
static const mp_field copy_in_fields[] = {
    {"part", MP_OBJECT, .required = true}, DOMAIN, ALL_ACCOUNTS, {"rehearse", .type = MP_BOOLEAN},
    {"shared", .type = MP_INTEGER}, {0},
};
static const mp_field backup_fields[] = {{"path", MP_NAME, .required = true}, {0}};
/* clang-format on */

static bool put(mp_admission *a, const char *key, json_t *value)
{
    return mp_json_put(a->args, key, value) || mp_no_memory(a->err);
}

static bool refine_write(mp_admission *a)
{
    json_t *memory = mp_memory_admit(a->config, a->given, a->repaired, NULL, a->err);
    return memory && put(a, "items", json_pack("[o]", memory));
}

static bool refine_write_many(mp_admission *a)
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

static bool refine_update(mp_admission *a)
{
    json_t *update = mp_memory_admit_update(a->config, a->given, a->repaired, a->err);
    bool ok = update && (json_object_update(a->args, update) == 0 || mp_no_memory(a->err));
    json_decref(update);
    return ok;
}

static bool check_period(mp_admission *a)
{
    if (mp_json_time(a->args, "since", MP_TIME_MIN) > mp_json_time(a->args, "until", MP_TIME_MAX))
        return mp_fail(a->err, MP_INVALID_ARGUMENT, "`since` is after `until`; swap them");
    return true;
}

static bool refine_search(mp_admission *a)
{
    enum { DEFAULT_LIMIT = 10 };
    int64_t limit = a->config->limit ? a->config->limit : DEFAULT_LIMIT;
    return check_period(a) &&
           (json_object_get(a->args, "limit") || put(a, "limit", json_integer(limit)));
}

static bool check_one_of(mp_admission *a, const char *first, const char *second)
{
    if (!json_object_get(a->args, first) == !json_object_get(a->args, second))
        return mp_fail(a->err, MP_INVALID_ARGUMENT, "give either `%s` or `%s`", first, second);
    return true;
}

static bool refine_forget(mp_admission *a)
{
    json_t *id = json_object_get(a->args, "id");
    return check_one_of(a, "id", "ids") && (!id || put(a, "ids", json_pack("[O]", id)));
}

static bool refine_erase(mp_admission *a)
{
    if (!json_object_get(a->args, "domain"))
        return mp_fail(a->err, MP_INVALID_DOMAIN, "with no pin, erase must name its `domain`");
    return true;
}

static bool check_alias(mp_admission *a)
{
    const char *alias = mp_json_text(a->args, "alias");
    if (alias[strspn(alias, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-")])
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`alias` may hold only ASCII letters, digits, \".\", \"_\" and \"-\"");
    return true;
}

static bool refine_import(mp_admission *a)
{
    return check_one_of(a, "path", "items");
}

/* So a capped client that replaces its key keeps the cap. */
static bool refine_create_key(mp_admission *a)
{
    return json_object_get(a->args, "max_memories") ||
           mp_json_copy(a->args, "max_memories", a->config->options, "max_memories") ||
           mp_no_memory(a->err);
}

/* Another account's domain of the same name is outside the pin. */
static bool check_reach(mp_admission *a)
{
    if (a->config->pin && mp_json_flag(a->args, "all_accounts"))
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`all_accounts` reaches outside the pin; use a client with no `domain`");
    return true;
}

/* A part can hold keys and memberships, and says itself where it belongs. */
static bool check_copy(mp_admission *a)
{
    if (a->config->pin)
        return mp_fail(a->err, MP_UNSUPPORTED,
                       "a copy cannot be kept inside a pin; use a client with no `domain`");
    if (mp_json_flag(a->args, "all_accounts") &&
        (json_object_get(a->args, "domain") || a->config->target.backend->service))
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "`all_accounts` is for an own store, and takes no `domain`");
    return true;
}

/* A model call waits for these two, so they give up early. */
enum { PROMPT_DEADLINE_MS = 3000 };

const mp_operation mp_operations[] = {
    {"write", MP_OP_WRITE, .refine = refine_write},
    {"write_many", MP_OP_WRITE, write_many_fields, .refine = refine_write_many},
    {"search", MP_OP_SEARCH, search_fields, .refine = refine_search},
    {"recent", MP_OP_RECENT, recent_fields, .refine = check_period},
    {"get", MP_OP_GET, .fields = get_fields},
    {"update", MP_OP_UPDATE, .refine = refine_update},
    {"forget", MP_OP_FORGET, forget_fields, .refine = refine_forget},
    {"erase", MP_OP_ERASE, domain_fields, .refine = refine_erase},
    {"stats", MP_OP_STATS, .fields = domain_fields},
    {"export", MP_OP_EXPORT, .fields = export_fields},
    {"import", MP_OP_IMPORT, import_fields, .refine = refine_import},
    {"check", MP_OP_CHECK, .fields = mp_no_input},
    {"reindex", MP_OP_REINDEX, .fields = domain_fields},
    {"context", MP_OP_SEARCH, context_fields, .deadline_ms = PROMPT_DEADLINE_MS},
    {"capture", MP_OP_WRITE, capture_fields, .deadline_ms = PROMPT_DEADLINE_MS},
    {"feedback", MP_OP_FEEDBACK, .fields = feedback_fields},
    {"graph", MP_OP_GRAPH, .fields = mp_graph_input},
    {"create_room", MP_OP_CREATE_ROOM, .fields = mp_create_room_input},
    {"invite_to_room", MP_OP_INVITE, .fields = mp_invite_input},
    {"join_room", MP_OP_JOIN_ROOM, .fields = mp_join_input},
    {"list_rooms", MP_OP_LIST_ROOMS, .fields = mp_no_input},
    {"leave_room", MP_OP_LEAVE_ROOM, .fields = room_fields},
    {"archive_room", MP_OP_ARCHIVE_ROOM, .fields = room_fields},
    {"list_members", MP_OP_LIST_MEMBERS, .fields = room_fields},
    {"remove_member", MP_OP_REMOVE_MEMBER, .fields = member_fields},
    {"list_invites", MP_OP_LIST_INVITES, .fields = room_fields},
    {"revoke_invite", MP_OP_REVOKE_INVITE, .fields = revoke_fields},
    {"put_secret", MP_OP_PUT_SECRET, secret_fields, .refine = check_alias},
    {"get_secret", MP_OP_GET_SECRET, .fields = alias_fields},
    {"delete_secret", MP_OP_DELETE_SECRET, .fields = alias_fields},
    {"list_secrets", MP_OP_LIST_SECRETS, .fields = mp_no_input},
    {"create_key", MP_OP_CREATE_KEY, create_key_fields, .refine = refine_create_key},
    {"check_key", MP_OP_CHECK_KEY, .fields = check_key_fields},
    {"list_keys", MP_OP_LIST_KEYS, list_keys_fields, .refine = check_reach},
    {"revoke_key", MP_OP_REVOKE_KEY, revoke_key_fields, .refine = check_reach},
    {"use_approval", MP_OP_USE_APPROVAL, .fields = approval_fields},
    {"copy_out", MP_OP_RECENT, copy_out_fields, .refine = check_copy},
    {"copy_in", MP_OP_WRITE, copy_in_fields, .refine = check_copy},
    {"backup", MP_OP_BACKUP, .fields = backup_fields},
    {"list_audiences", MP_OP_LIST_AUDIENCES, .fields = mp_no_input},
    {"list_identities", MP_OP_LIST_IDENTITIES, .fields = identities_fields},
};
const size_t mp_operation_count = MP_COUNT(mp_operations);

const mp_operation *mp_operation_find(const char *name)
{
    for (size_t i = 0; name && i < mp_operation_count; i++) {
        if (strcmp(name, mp_operations[i].name) == 0)
            return &mp_operations[i];
    }
    return NULL;
}

const mp_operation *mp_operation_require(const char *name, mp_error *err)
{
    const mp_operation *operation = mp_operation_find(name);
    if (!operation)
        mp_error_set(err, MP_INVALID_REQUEST, "`op` names no operation");
    return operation;
}

static bool check_available(const mp_config *config, const mp_operation *operation, mp_error *err)
{
    const mp_backend *backend = config->target.backend;
    if (!backend->steps[operation->op])
        return mp_fail(err, MP_UNSUPPORTED, "the %s backend has no %s operation", backend->name,
                       operation->name);
    if (!mp_pin_holds(config, operation->op))
        return mp_fail(err, MP_UNSUPPORTED,
                       "the %s backend cannot keep %s inside a pin; use a client with no `domain`",
                       backend->name, operation->name);
    return true;
}

static json_t *check_and_pin(const mp_operation *operation, mp_admission *a)
{
    const mp_config *config = a->config;
    mp_checking how = {MP_FROM_CODE, config->offer.features, a->repaired};
    /* These two would destroy or give away the pinned domain, so a null one is refused as well. */
    bool is_strict = operation->op == MP_OP_ERASE || operation->op == MP_OP_CREATE_KEY;
    if (!is_strict && !mp_pin_require(config, a->given, a->err))
        return NULL;
    json_t *args = operation->fields ? mp_fields_check(operation->fields, a->given, how, a->err)
                                     : json_object();
    if (!args && operation->fields)
        return NULL;
    if (mp_pin_require(config, args, a->err) &&
        ((args && mp_pin_apply(config, args)) || mp_no_memory(a->err)))
        return args;
    json_decref(args);
    return NULL;
}

bool mp_operation_admit(const mp_config *config, const mp_operation *operation, json_t *args,
                        bool repaired, mp_task *task, mp_error *err)
{
    mp_admission admission = {config, args, NULL, repaired, err};
    mp_task_clear(task);
    if (check_available(config, operation, err))
        admission.args = check_and_pin(operation, &admission);
    *task = (mp_task){
        .target = &config->target,
        .op = operation->op,
        .args = admission.args,
        .now = mp_time_now(),
        .is_for_user = config->pin != NULL,
        .err = err,
    };
    bool ok = admission.args && (!operation->refine || operation->refine(&admission));
    task->domain = mp_json_text(admission.args, "domain");
    return ok;
}
