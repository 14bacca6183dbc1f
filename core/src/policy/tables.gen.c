/* Generated from core/spec by scripts/generate. Do not edit. */
#include "policy/tables.gen.h"

const mp_field mp_option_fields[] = {
    {"room_approval", .type = MP_BOOLEAN},
    {"domain", .type = MP_DOMAIN},
    {"all_domains", .type = MP_BOOLEAN},
    {"also_read", .type = MP_ANY},
    {"backend", .type = MP_STRING,
     .choices = (const char *const[]){"local", "postgres", "mnemoverse", "past", "supermemory", NULL}},
    {"toolset", .type = MP_STRING,
     .choices = (const char *const[]){"memory", "past", "supermemory", NULL}},
    {"tools", .type = MP_ANY},
    {"descriptions", .type = MP_OBJECT},
    {"path", .type = MP_NAME},
    {"url", .type = MP_NAME},
    {"pool_size", .type = MP_INTEGER, .min = 1, .max = 32, .fallback = 8},
    {"account", .type = MP_NAME, .max = 255},
    {"vault_key", .type = MP_NAME},
    {"embedder", .type = MP_ANY},
    {"extractor", .type = MP_ANY},
    {"redact", .type = MP_BOOLEAN},
    {"profile_chars", .type = MP_INTEGER, .max = 100000},
    {"general_profile", .type = MP_BOOLEAN},
    {"trace_content", .type = MP_BOOLEAN},
    {"author", .type = MP_STRING, .max = MP_AUTHOR_LENGTH},
    {"metadata", .type = MP_OBJECT},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 500},
    {"time_zone", .type = MP_STRING},
    {"retain_days", .type = MP_INTEGER, .min = 1, .max = 36500},
    {"zone_offsets", .type = MP_ARRAY},
    {"model_output", .type = MP_STRING, .choices = (const char *const[]){"text", "json", NULL}},
    {"max_memories", .type = MP_INTEGER, .min = 1},
    {"max_bytes", .type = MP_INTEGER, .min = 1},
    {"deadline_ms", .type = MP_INTEGER, .min = 1, .max = 2147483647, .fallback = 30000},
    {"api_key", .type = MP_ANY},
    {"base_url", .type = MP_ANY},
    {"timeout_ms", .type = MP_ANY},
    {"fetch", .type = MP_ANY},
    {"headers", .type = MP_ANY},
    {"ca_file", .type = MP_NAME},
    {"audience", .type = MP_NAME, .max = 40},
    {"private", .type = MP_BOOLEAN},
    {"verbatim_ids", .type = MP_BOOLEAN},
    {"level", .type = MP_STRING,
     .choices = (const char *const[]){"low", "medium", "high", "extra-high", NULL}},
    {"max_tokens", .type = MP_INTEGER, .min = 1, .max = 2147483647},
    {0},
};

const mp_field mp_embedder_fields[] = {
    {"model", .type = MP_NAME, .required = true, .max = 200},
    {"url", .type = MP_STRING},
    {"host", .type = MP_BOOLEAN},
    {"api_key", .type = MP_ANY},
    {"allow_http", .type = MP_BOOLEAN},
    {"dimensions", .type = MP_INTEGER, .min = 1, .max = MP_MAX_DIMENSIONS},
    {"query_prefix", .type = MP_ANY},
    {"document_prefix", .type = MP_ANY},
    {0},
};

const mp_field mp_local_embedder_fields[] = {
    {"local", .type = MP_NAME, .required = true},
    {"query_prefix", .type = MP_ANY},
    {"document_prefix", .type = MP_ANY},
    {"verify", .type = MP_BOOLEAN},
    {0},
};

const mp_field mp_extractor_fields[] = {
    {"url", .type = MP_STRING},
    {"host", .type = MP_BOOLEAN},
    {"model", .type = MP_NAME, .max = 200},
    {"api_key", .type = MP_ANY},
    {"allow_http", .type = MP_BOOLEAN},
    {"instructions", .type = MP_STRING, .max = 4000},
    {"timeout_ms", .type = MP_INTEGER, .min = 1, .max = 2147483647},
    {0},
};

const mp_field mp_write_item_fields[] = {
    {"content", .type = MP_STRING, .required = true},
    {"ref", .type = MP_NAME, .max = MP_REF_LENGTH},
    {"supersedes", .type = MP_STRINGS, .needs = MP_FEATURE_HISTORY, .max = MP_MAX_SUPERSEDED},
    {"idempotency_key", .type = MP_NAME, .needs = MP_FEATURE_IDEMPOTENCY, .max = 200},
    {"timestamp", .type = MP_DATE_OR_TIME},
    {"speaker", .type = MP_STRING, .max = 200},
    {"author", .type = MP_STRING, .max = MP_AUTHOR_LENGTH},
    {"concepts", .type = MP_STRINGS, .max = 256, .item_max = 1000},
    {"label", .type = MP_STRING, .max = 1000},
    {"metadata", .type = MP_OBJECT},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"expires_at", .type = MP_TIME_END, .needs = MP_FEATURE_OWN},
    {"standing", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

const mp_field mp_import_record_fields[] = {
    {"content", .type = MP_ANY_TEXT, .required = true},
    {"ref", .type = MP_NAME, .max = MP_REF_LENGTH},
    {"date_only", .type = MP_BOOLEAN},
    {"updated_at", .type = MP_TIME},
    {"hidden", .type = MP_BOOLEAN},
    {"source", .type = MP_OBJECT},
    {"id", .type = MP_NAME, .max = 255},
    {"writer", .type = MP_ANY},
    {"superseded_by", .type = MP_NAME},
    {"feedback", .type = MP_ARRAY},
    {"timestamp", .type = MP_DATE_OR_TIME},
    {"speaker", .type = MP_STRING, .max = 200},
    {"author", .type = MP_STRING, .max = MP_AUTHOR_LENGTH},
    {"concepts", .type = MP_STRINGS, .max = 256, .item_max = 1000},
    {"label", .type = MP_STRING, .max = 1000},
    {"metadata", .type = MP_OBJECT},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"expires_at", .type = MP_TIME_END, .needs = MP_FEATURE_OWN},
    {"standing", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

const mp_field mp_feedback_entry_fields[] = {
    {"valence", .type = MP_NUMBER, .required = true, .min = -1, .max = 1},
    {"count", .type = MP_INTEGER, .required = true, .min = 1, .max = MP_MAX_RATINGS},
    {"rated_at", .type = MP_TIME, .required = true},
    {"with", .type = MP_NAME},
    {0},
};

static const mp_field write_fields[] = {
    {"content", .type = MP_STRING, .required = true},
    {"ref", .type = MP_NAME, .max = MP_REF_LENGTH},
    {"supersedes", .type = MP_STRINGS, .needs = MP_FEATURE_HISTORY, .max = MP_MAX_SUPERSEDED},
    {"idempotency_key", .type = MP_NAME, .needs = MP_FEATURE_IDEMPOTENCY, .max = 200},
    {"timestamp", .type = MP_DATE_OR_TIME},
    {"speaker", .type = MP_STRING, .max = 200},
    {"author", .type = MP_STRING, .max = MP_AUTHOR_LENGTH},
    {"concepts", .type = MP_STRINGS, .max = 256, .item_max = 1000},
    {"label", .type = MP_STRING, .max = 1000},
    {"metadata", .type = MP_OBJECT},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"expires_at", .type = MP_TIME_END, .needs = MP_FEATURE_OWN},
    {"standing", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field write_many_fields[] = {
    {"items", .type = MP_ARRAY, .required = true},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field update_fields[] = {
    {"id", .type = MP_NAME},
    {"ref", .type = MP_NAME, .needs = MP_FEATURE_OWN, .max = MP_REF_LENGTH},
    {"content", .type = MP_STRING},
    {"if_match", .type = MP_NAME, .refuses_null = true},
    {"timestamp", .type = MP_DATE_OR_TIME},
    {"speaker", .type = MP_STRING, .max = 200},
    {"author", .type = MP_STRING, .max = MP_AUTHOR_LENGTH},
    {"concepts", .type = MP_STRINGS, .max = 256, .item_max = 1000},
    {"label", .type = MP_STRING, .max = 1000},
    {"metadata", .type = MP_OBJECT},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"expires_at", .type = MP_TIME_END, .needs = MP_FEATURE_OWN},
    {"standing", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field search_fields[] = {
    {"query", .type = MP_WORDS, .required = true},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 500},
    {"offset", .type = MP_INTEGER, .needs = MP_FEATURE_OWN, .max = 2147483647},
    {"order_by", .type = MP_STRING, .choices = (const char *const[]){"relevance", "recency", NULL}},
    {"diversity", .type = MP_NUMBER, .needs = MP_FEATURE_DIVERSITY, .max = 1},
    {"include_superseded", .type = MP_BOOLEAN},
    {"max_tokens", .type = MP_INTEGER, .needs = MP_FEATURE_PAST, .min = 1, .max = 2147483647},
    {"as_of", .type = MP_TIME_END, .needs = MP_FEATURE_PAST},
    {"sort", .type = MP_STRING, .needs = MP_FEATURE_PAST,
     .choices = (const char *const[]){"relevance", "chronological", NULL}},
    {"with_valence", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"since", .type = MP_TIME, .needs = MP_FEATURE_PERIOD},
    {"until", .type = MP_TIME_END, .needs = MP_FEATURE_PERIOD},
    {"exclude_author", .type = MP_STRING, .needs = MP_FEATURE_AUTHOR_FILTER,
     .max = MP_AUTHOR_LENGTH},
    {"domain", .type = MP_DOMAIN},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"speaker", .type = MP_STRING, .needs = MP_FEATURE_OWN, .max = 200},
    {"ref_prefix", .type = MP_NAME, .needs = MP_FEATURE_OWN, .max = MP_REF_LENGTH},
    {"where", .type = MP_OBJECT, .needs = MP_FEATURE_OWN},
    {0},
};

static const mp_field recent_fields[] = {
    {"limit", .type = MP_INTEGER, .min = 1, .max = 1000, .fallback = 20},
    {"cursor", .type = MP_STRING, .max = 512},
    {"max_chars", .type = MP_INTEGER, .min = 1, .max = 4000000, .fallback = 4000000},
    {"include_superseded", .type = MP_BOOLEAN, .needs = MP_FEATURE_HISTORY},
    {"offset", .type = MP_INTEGER, .needs = MP_FEATURE_OWN, .max = 2147483647},
    {"hidden", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"since", .type = MP_TIME, .needs = MP_FEATURE_PERIOD},
    {"until", .type = MP_TIME_END, .needs = MP_FEATURE_PERIOD},
    {"exclude_author", .type = MP_STRING, .needs = MP_FEATURE_AUTHOR_FILTER,
     .max = MP_AUTHOR_LENGTH},
    {"domain", .type = MP_DOMAIN},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"speaker", .type = MP_STRING, .needs = MP_FEATURE_OWN, .max = 200},
    {"ref_prefix", .type = MP_NAME, .needs = MP_FEATURE_OWN, .max = MP_REF_LENGTH},
    {"where", .type = MP_OBJECT, .needs = MP_FEATURE_OWN},
    {0},
};

static const mp_field find_fields[] = {
    {"words", .type = MP_WORDS, .required = true, .max = 500},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 1000, .fallback = 20},
    {"offset", .type = MP_INTEGER, .max = 2147483647},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field get_fields[] = {
    {"id", .type = MP_NAME},
    {"ref", .type = MP_NAME, .needs = MP_FEATURE_OWN, .max = MP_REF_LENGTH},
    {"with_valence", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"with_etag", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field history_fields[] = {
    {"id", .type = MP_NAME, .required = true},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 1000, .fallback = 100},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field forget_fields[] = {
    {"id", .type = MP_NAME, .refuses_null = true},
    {"ids", .type = MP_STRINGS, .refuses_null = true, .max = 1000},
    {"ref", .type = MP_NAME, .needs = MP_FEATURE_OWN, .refuses_null = true, .max = MP_REF_LENGTH},
    {"dry_run", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN, .refuses_null = true},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN, .refuses_null = true,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"speaker", .type = MP_STRING, .needs = MP_FEATURE_OWN, .refuses_null = true, .max = 200},
    {"ref_prefix", .type = MP_NAME, .needs = MP_FEATURE_OWN, .refuses_null = true,
     .max = MP_REF_LENGTH},
    {"where", .type = MP_OBJECT, .needs = MP_FEATURE_OWN, .refuses_null = true},
    {"since", .type = MP_TIME, .needs = MP_FEATURE_OWN, .refuses_null = true},
    {"until", .type = MP_TIME_END, .needs = MP_FEATURE_OWN, .refuses_null = true},
    {0},
};

static const mp_field erase_fields[] = {
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field stats_fields[] = {
    {"with_valence", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field export_fields[] = {
    {"hidden", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 1000, .fallback = 1000},
    {"cursor", .type = MP_STRING, .max = 512},
    {"max_chars", .type = MP_INTEGER, .min = 1, .max = 4000000, .fallback = 4000000},
    {"domain", .type = MP_DOMAIN},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"speaker", .type = MP_STRING, .needs = MP_FEATURE_OWN, .max = 200},
    {"ref_prefix", .type = MP_NAME, .needs = MP_FEATURE_OWN, .max = MP_REF_LENGTH},
    {"where", .type = MP_OBJECT, .needs = MP_FEATURE_OWN},
    {0},
};

static const mp_field capture_fields[] = {
    {"messages", .type = MP_ARRAY, .required = true},
    {"answer", .type = MP_WORDS},
    {"thread", .type = MP_THREAD},
    {"timestamp", .type = MP_TIME},
    {"stored", .type = MP_ARRAY},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field threads_fields[] = {
    {"limit", .type = MP_INTEGER, .min = 1, .max = 10000, .fallback = 1000},
    {"offset", .type = MP_INTEGER, .max = 2147483647},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field append_items_fields[] = {
    {"thread", .type = MP_THREAD, .required = true, .needs = MP_FEATURE_OWN},
    {"contents", .type = MP_ANY, .required = true},
    {"expires_at", .type = MP_TIME_END},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field list_items_fields[] = {
    {"thread", .type = MP_THREAD, .required = true},
    {"limit", .type = MP_INTEGER, .max = 2147483647},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field pop_items_fields[] = {
    {"thread", .type = MP_THREAD, .required = true},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 1000, .fallback = 1},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field clear_items_fields[] = {
    {"thread", .type = MP_THREAD, .required = true},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field put_fields[] = {
    {"content", .type = MP_ANY_TEXT, .required = true},
    {"ref", .type = MP_NAME, .required = true, .max = MP_REF_LENGTH},
    {"hidden", .type = MP_BOOLEAN},
    {"if_absent", .type = MP_BOOLEAN},
    {"if_match", .type = MP_NAME, .refuses_null = true},
    {"timestamp", .type = MP_DATE_OR_TIME},
    {"speaker", .type = MP_STRING, .max = 200},
    {"author", .type = MP_STRING, .max = MP_AUTHOR_LENGTH},
    {"concepts", .type = MP_STRINGS, .max = 256, .item_max = 1000},
    {"label", .type = MP_STRING, .max = 1000},
    {"metadata", .type = MP_OBJECT},
    {"thread", .type = MP_THREAD, .needs = MP_FEATURE_OWN},
    {"kind", .type = MP_STRING, .needs = MP_FEATURE_OWN,
     .choices = (const char *const[]){"fact", "turn", "document", NULL}},
    {"expires_at", .type = MP_TIME_END, .needs = MP_FEATURE_OWN},
    {"standing", .type = MP_BOOLEAN, .needs = MP_FEATURE_OWN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field rename_fields[] = {
    {"to", .type = MP_NAME, .required = true, .max = MP_REF_LENGTH},
    {"ref", .type = MP_NAME, .max = MP_REF_LENGTH},
    {"ref_prefix", .type = MP_NAME, .max = MP_REF_LENGTH},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field restore_fields[] = {
    {"id", .type = MP_NAME, .required = true},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field sweep_fields[] = {
    {"all_accounts", .type = MP_BOOLEAN},
    {"in_background", .type = MP_BOOLEAN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field feedback_fields[] = {
    {"ids", .type = MP_STRINGS, .required = true, .max = 1000},
    {"outcome", .type = MP_NUMBER, .required = true, .min = -1, .max = 1},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field graph_fields[] = {
    {"seeds", .type = MP_STRINGS, .required = true, .max = 20, .item_max = 200},
    {"depth", .type = MP_INTEGER, .min = 1, .max = 3, .fallback = 1},
    {"domain", .type = MP_DOMAIN},
    {"min_weight", .type = MP_NUMBER},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 500, .fallback = 100},
    {0},
};

static const mp_field import_fields[] = {
    {"path", .type = MP_NAME},
    {"items", .type = MP_ARRAY},
    {"format", .type = MP_STRING,
     .choices = (const char *const[]){"json", "csv", "facts", "document", NULL}},
    {"encoding", .type = MP_STRING, .max = 40},
    {"column", .type = MP_STRING, .max = 200},
    {"date_order", .type = MP_STRING, .choices = (const char *const[]){"dmy", "mdy", "ymd", NULL}},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field upload_fields[] = {
    {"data", .type = MP_STRING, .required = true},
    {"name", .type = MP_STRING, .max = 255},
    {"format", .type = MP_STRING,
     .choices = (const char *const[]){"json", "csv", "facts", "document", NULL}},
    {"encoding", .type = MP_STRING, .max = 40},
    {"column", .type = MP_STRING, .max = 200},
    {"date_order", .type = MP_STRING, .choices = (const char *const[]){"dmy", "mdy", "ymd", NULL}},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field check_fields[] = {
    {0},
};

static const mp_field reindex_fields[] = {
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field catch_up_fields[] = {
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field backup_fields[] = {
    {"path", .type = MP_NAME, .required = true},
    {0},
};

static const mp_field recover_fields[] = {
    {"path", .type = MP_NAME, .required = true},
    {0},
};

static const mp_field copy_out_fields[] = {
    {"all_accounts", .type = MP_BOOLEAN},
    {"memories_only", .type = MP_BOOLEAN},
    {"cursor", .type = MP_OBJECT},
    {"ids_only", .type = MP_BOOLEAN},
    {"compare", .type = MP_OBJECT},
    {"rehearse", .type = MP_BOOLEAN},
    {"limit", .type = MP_INTEGER, .min = 1, .max = MP_PART_ITEMS, .fallback = 500},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field copy_in_fields[] = {
    {"part", .type = MP_OBJECT, .required = true},
    {"all_accounts", .type = MP_BOOLEAN},
    {"rehearse", .type = MP_BOOLEAN},
    {"shared", .type = MP_INTEGER},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field create_room_fields[] = {
    {"name", .type = MP_STRING, .required = true, .max = 200},
    {"description", .type = MP_STRING, .max = 2000},
    {0},
};

static const mp_field list_rooms_fields[] = {
    {0},
};

static const mp_field invite_to_room_fields[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100},
    {"scope", .type = MP_STRING, .choices = (const char *const[]){"read", "read_write", NULL}},
    {"expires_in_days", .type = MP_INTEGER, .min = 1, .max = 90},
    {"max_uses", .type = MP_INTEGER, .min = 1, .max = 1000},
    {0},
};

static const mp_field join_room_fields[] = {
    {"code", .type = MP_NAME, .required = true, .max = 200},
    {0},
};

static const mp_field leave_room_fields[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100},
    {0},
};

static const mp_field list_members_fields[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100},
    {0},
};

static const mp_field remove_member_fields[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100},
    {"account", .type = MP_NAME, .required = true},
    {0},
};

static const mp_field list_invites_fields[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100},
    {0},
};

static const mp_field revoke_invite_fields[] = {
    {"invite_id", .type = MP_NAME, .required = true},
    {0},
};

static const mp_field archive_room_fields[] = {
    {"room_id", .type = MP_NAME, .required = true, .max = 100},
    {0},
};

static const mp_field create_key_fields[] = {
    {"domain", .type = MP_DOMAIN},
    {"label", .type = MP_STRING, .max = 200},
    {"max_memories", .type = MP_INTEGER, .min = 1},
    {"max_bytes", .type = MP_INTEGER, .min = 1},
    {"exclusive", .type = MP_BOOLEAN},
    {0},
};

static const mp_field check_key_fields[] = {
    {"key", .type = MP_ANY},
    {"exclusive", .type = MP_BOOLEAN},
    {0},
};

static const mp_field list_keys_fields[] = {
    {"all_accounts", .type = MP_BOOLEAN},
    {0},
};

static const mp_field revoke_key_fields[] = {
    {"id", .type = MP_NAME, .required = true},
    {"all_accounts", .type = MP_BOOLEAN},
    {0},
};

static const mp_field use_approval_fields[] = {
    {"token", .type = MP_NAME, .required = true, .max = 255},
    {0},
};

static const mp_field try_write_fields[] = {
    {0},
};

static const mp_field put_secret_fields[] = {
    {"alias", .type = MP_NAME, .required = true, .max = 200},
    {"value", .type = MP_NAME, .required = true, .max = 65536},
    {"context", .type = MP_STRING, .max = 10000},
    {"concepts", .type = MP_STRINGS, .max = 256, .item_max = 200},
    {0},
};

static const mp_field get_secret_fields[] = {
    {"alias", .type = MP_NAME, .required = true, .max = 200},
    {0},
};

static const mp_field delete_secret_fields[] = {
    {"alias", .type = MP_NAME, .required = true, .max = 200},
    {0},
};

static const mp_field list_secrets_fields[] = {
    {0},
};

static const mp_field list_audiences_fields[] = {
    {0},
};

static const mp_field list_identities_fields[] = {
    {"limit", .type = MP_INTEGER, .min = 1, .max = 1000},
    {"cursor", .type = MP_STRING},
    {0},
};

static const mp_field file_command_fields[] = {
    {"input", .type = MP_OBJECT, .required = true},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field context_fields[] = {
    {"query", .type = MP_WORDS},
    {"messages", .type = MP_ARRAY},
    {"thread", .type = MP_THREAD},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 500, .fallback = 5},
    {"max_tokens", .type = MP_INTEGER, .min = 1, .max = 2147483647, .fallback = 1000},
    {"max_chars", .type = MP_INTEGER, .min = 1, .max = 2147483647, .fallback = 4000},
    {"skip_superseded", .type = MP_BOOLEAN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field session_context_fields[] = {
    {"thread", .type = MP_THREAD, .required = true},
    {"messages", .type = MP_ARRAY},
    {"restart", .type = MP_BOOLEAN},
    {"limit", .type = MP_INTEGER, .min = 1, .max = 500, .fallback = 5},
    {"max_tokens", .type = MP_INTEGER, .min = 1, .max = 2147483647, .fallback = 1000},
    {"max_chars", .type = MP_INTEGER, .min = 1, .max = 2147483647, .fallback = 4000},
    {"skip_superseded", .type = MP_BOOLEAN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field profile_fields[] = {
    {"domain", .type = MP_DOMAIN},
    {0},
};

static const mp_field extract_fields[] = {
    {"dry_run", .type = MP_BOOLEAN},
    {"when_due", .type = MP_BOOLEAN},
    {"all_accounts", .type = MP_BOOLEAN},
    {"host", .type = MP_BOOLEAN},
    {"domain", .type = MP_DOMAIN},
    {0},
};

const mp_operation mp_operations[] = {
    {"write", MP_OP_WRITE, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE, .fields = write_fields,
     .refine = mp_refine_write},
    {"write_many", MP_OP_WRITE, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE, .fields = write_many_fields,
     .refine = mp_refine_write_many},
    {"update", MP_OP_UPDATE, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY, .fields = update_fields,
     .one_of = {"id", "ref"}, .refine = mp_refine_update},
    {"search", MP_OP_SEARCH, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = search_fields,
     .refine = mp_refine_search},
    {"recent", MP_OP_RECENT, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = recent_fields,
     .refine = mp_refine_filters},
    {"find", MP_OP_FIND, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = find_fields},
    {"get", MP_OP_GET, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = get_fields,
     .one_of = {"id", "ref"}, .refine = mp_refine_by_ref},
    {"history", MP_OP_HISTORY, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = history_fields},
    {"forget", MP_OP_FORGET, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY, .fields = forget_fields,
     .refine = mp_refine_forget},
    {"erase", MP_OP_ERASE, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY, .fields = erase_fields,
     .refuses_null_domain = true, .refine = mp_refine_erase},
    {"stats", MP_OP_STATS, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = stats_fields},
    {"export", MP_OP_EXPORT, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = export_fields,
     .refine = mp_refine_filters},
    {"capture", MP_OP_WRITE, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE, .fields = capture_fields,
     .flow = mp_capture_start, .deadline_ms = 3000},
    {"threads", MP_OP_THREADS, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = threads_fields},
    {"append_items", MP_OP_APPEND_ITEMS, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE,
     .fields = append_items_fields, .refine = mp_refine_append_items},
    {"list_items", MP_OP_LIST_ITEMS, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = list_items_fields,
     .refine = mp_refine_named_domain},
    {"pop_items", MP_OP_POP_ITEMS, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY, .fields = pop_items_fields,
     .refine = mp_refine_named_domain},
    {"clear_items", MP_OP_CLEAR_ITEMS, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY,
     .fields = clear_items_fields, .refine = mp_refine_named_domain},
    {"put", MP_OP_PUT, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE, .fields = put_fields,
     .refine = mp_refine_put},
    {"rename", MP_OP_RENAME, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = rename_fields,
     .one_of = {"ref", "ref_prefix"}, .refine = mp_refine_named_domain},
    {"restore", MP_OP_RESTORE, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = restore_fields},
    {"sweep", MP_OP_SWEEP, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY, .fields = sweep_fields,
     .refine = mp_refine_reach},
    {"feedback", MP_OP_FEEDBACK, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = feedback_fields},
    {"graph", MP_OP_GRAPH, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = graph_fields},
    {"import", MP_OP_IMPORT, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE, .fields = import_fields,
     .one_of = {"path", "items"}, .flow = mp_import_start},
    {"upload", MP_OP_IMPORT, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE, .fields = upload_fields,
     .flow = mp_upload_start},
    {"check", MP_OP_CHECK, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = check_fields},
    {"reindex", MP_OP_REINDEX, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = reindex_fields},
    {"catch_up", MP_OP_CATCH_UP, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = catch_up_fields},
    {"backup", MP_OP_BACKUP, MP_SCOPE_STORE, MP_EFFECT_READ, .fields = backup_fields},
    {"recover", MP_OP_RECOVER, MP_SCOPE_STORE, MP_EFFECT_READ, .fields = recover_fields},
    {"copy_out", MP_OP_RECENT, MP_SCOPE_STORE, MP_EFFECT_READ, .fields = copy_out_fields,
     .refine = mp_refine_copy, .flow = mp_copy_out_start},
    {"copy_in", MP_OP_WRITE, MP_SCOPE_STORE, MP_EFFECT_CREATE, .fields = copy_in_fields,
     .refine = mp_refine_copy, .flow = mp_copy_in_start},
    {"create_room", MP_OP_CREATE_ROOM, MP_SCOPE_ACCOUNT, MP_EFFECT_CREATE,
     .fields = create_room_fields},
    {"list_rooms", MP_OP_LIST_ROOMS, MP_SCOPE_ACCOUNT, MP_EFFECT_READ, .fields = list_rooms_fields},
    {"invite_to_room", MP_OP_INVITE_TO_ROOM, MP_SCOPE_ROOM, MP_EFFECT_CHANGE,
     .fields = invite_to_room_fields},
    {"join_room", MP_OP_JOIN_ROOM, MP_SCOPE_ROOM, MP_EFFECT_CHANGE, .fields = join_room_fields},
    {"leave_room", MP_OP_LEAVE_ROOM, MP_SCOPE_ROOM, MP_EFFECT_DESTROY, .fields = leave_room_fields},
    {"list_members", MP_OP_LIST_MEMBERS, MP_SCOPE_ROOM, MP_EFFECT_READ,
     .fields = list_members_fields},
    {"remove_member", MP_OP_REMOVE_MEMBER, MP_SCOPE_ROOM, MP_EFFECT_DESTROY,
     .fields = remove_member_fields},
    {"list_invites", MP_OP_LIST_INVITES, MP_SCOPE_ROOM, MP_EFFECT_READ,
     .fields = list_invites_fields},
    {"revoke_invite", MP_OP_REVOKE_INVITE, MP_SCOPE_ROOM, MP_EFFECT_DESTROY,
     .fields = revoke_invite_fields},
    {"archive_room", MP_OP_ARCHIVE_ROOM, MP_SCOPE_ROOM, MP_EFFECT_DESTROY,
     .fields = archive_room_fields},
    {"create_key", MP_OP_CREATE_KEY, MP_SCOPE_DOMAIN, MP_EFFECT_CREATE,
     .fields = create_key_fields, .refuses_null_domain = true, .refine = mp_refine_create_key},
    {"check_key", MP_OP_CHECK_KEY, MP_SCOPE_STORE, MP_EFFECT_READ, .fields = check_key_fields},
    {"list_keys", MP_OP_LIST_KEYS, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = list_keys_fields,
     .refine = mp_refine_reach},
    {"revoke_key", MP_OP_REVOKE_KEY, MP_SCOPE_DOMAIN, MP_EFFECT_DESTROY,
     .fields = revoke_key_fields, .refine = mp_refine_reach},
    {"use_approval", MP_OP_USE_APPROVAL, MP_SCOPE_ACCOUNT, MP_EFFECT_CREATE,
     .fields = use_approval_fields},
    {"try_write", MP_OP_TRY_WRITE, MP_SCOPE_STORE, MP_EFFECT_CREATE, .fields = try_write_fields},
    {"put_secret", MP_OP_PUT_SECRET, MP_SCOPE_ACCOUNT, MP_EFFECT_CREATE,
     .fields = put_secret_fields, .refine = mp_refine_alias},
    {"get_secret", MP_OP_GET_SECRET, MP_SCOPE_ACCOUNT, MP_EFFECT_READ, .fields = get_secret_fields},
    {"delete_secret", MP_OP_DELETE_SECRET, MP_SCOPE_ACCOUNT, MP_EFFECT_DESTROY,
     .fields = delete_secret_fields},
    {"list_secrets", MP_OP_LIST_SECRETS, MP_SCOPE_ACCOUNT, MP_EFFECT_READ,
     .fields = list_secrets_fields},
    {"list_audiences", MP_OP_LIST_AUDIENCES, MP_SCOPE_ACCOUNT, MP_EFFECT_READ,
     .fields = list_audiences_fields},
    {"list_identities", MP_OP_LIST_IDENTITIES, MP_SCOPE_ACCOUNT, MP_EFFECT_READ,
     .fields = list_identities_fields},
    {"file_command", MP_OP_PUT, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = file_command_fields,
     .refine = mp_refine_file_command, .flow = mp_file_command_start},
    {"context", MP_OP_SEARCH, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = context_fields,
     .refine = mp_refine_context, .flow = mp_context_start, .deadline_ms = 3000},
    {"session_context", MP_OP_GIVEN, MP_SCOPE_DOMAIN, MP_EFFECT_READ,
     .fields = session_context_fields, .refine = mp_refine_named_domain,
     .flow = mp_session_context_start, .deadline_ms = 3000},
    {"profile", MP_OP_PROFILE, MP_SCOPE_DOMAIN, MP_EFFECT_READ, .fields = profile_fields,
     .flow = mp_profile_start, .deadline_ms = 3000},
    {"extract", MP_OP_EXTRACT, MP_SCOPE_DOMAIN, MP_EFFECT_CHANGE, .fields = extract_fields,
     .refine = mp_refine_extract},
};
const size_t mp_operation_count = MP_COUNT(mp_operations);
