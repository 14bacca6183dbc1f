#include "backends/past/past.h"

/* Codes whose cure is not the usual one for their status. */
static const struct {
    const char *code;
    const char *advice;
} cures[] = {
    {"audience-unknown", "create the `audience` in the project, or leave that option out"},
    {"audience-slug-invalid", "an `audience` is 2 to 40 of a-z, 0-9 and inner dashes"},
    {"id-invalid", "with `verbatim_ids`, a `ref` cannot hold a slash"},
    {"malformed-api-key", "copy the project key again; it starts with past_sk_"},
    {"unauthorized", "`api_key` must be a live project key (past_sk_), not a management key"},
    {"out-of-credits", "add credits to the account; retrying will not help"},
    {"project-archived", "restore the project, or use another project's key"},
    {"idempotency-conflict", "this idempotency key was used for another write; choose a new one"},
    {"data-point-deleted",
     "it was forgotten, and its id can never be used again; give another `ref`"},
};

static void read_error(int status, const json_t *body, mp_service_error *reported)
{
    const json_t *code = json_object_get(body, "code");
    reported->code = json_string_value(code);
    reported->message = mp_json_text(body, "debugMessage");
    reported->is_quota =
        mp_json_is(code, "project-cap-reached") || mp_json_is(code, "spend-cap-reached");
    reported->is_unserved = status == 404 && !reported->code;
    for (size_t i = 0; i < MP_COUNT(cures); i++) {
        if (mp_json_is(code, cures[i].code))
            reported->advice = cures[i].advice;
    }
}

static const char *const lost_when_written[] = {
    "A way back, since past.dev cannot list, count or erase a domain's memories",
    NULL,
};

static const mp_service service = {
    .title = "past.dev",
    .base_url = "https://api.past.dev",
    .url_variable = "PAST_API_HOST",
    .key_variable = "PAST_API_KEY",
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .lost_when_written = lost_when_written,
    .read_error = read_error,
};

const mp_backend mp_past_backend = {
    .name = "past",
    .service = &service,
    .steps =
        {
            [MP_OP_WRITE] = mp_past_ingest,
            [MP_OP_SEARCH] = mp_past_recall,
            [MP_OP_FORGET] = mp_past_forget,
            [MP_OP_LIST_AUDIENCES] = mp_past_list_audiences,
            [MP_OP_LIST_IDENTITIES] = mp_past_list_identities,
        },
    .confines = MP_OP_BIT(MP_OP_WRITE) | MP_OP_BIT(MP_OP_SEARCH) | MP_OP_BIT(MP_OP_FORGET),
    .features = MP_FEATURE_PERIOD | MP_FEATURE_PAST | MP_FEATURE_IDEMPOTENCY,
};
