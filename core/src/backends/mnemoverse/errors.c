/* The service's error bodies, and what to do about each cause. */
#include "backends/mnemoverse/mnemoverse.h"
#include "base/ascii.h"
#include "base/text.h"

#define CONSOLE "https://console.mnemoverse.com/"

/* The service tells causes apart only in its prose. The first row that matches wins. */
static const struct {
    int status;
    const char *words;  /* In the message, in any case. */
    const char *reason; /* Or in `details`. With neither, the row always matches. */
    const char *advice;
} causes[] = {
    {401, "caller org not identified", NULL,
     "the key may be fine, but this deployment has no rooms; do without them"},
    {401, NULL, "missing_key", "the key did not arrive; check that no proxy drops X-Api-Key"},
    {401, NULL, "placeholder_key", "the key is a placeholder; put your own in `api_key`"},
    {401, NULL, "malformed_key", "the key is cut short or mistyped; copy `api_key` again"},
    {401, NULL, "invalid_key", "the service knows no such key; check `api_key` and `base_url`"},
    {401, NULL, "revoked_key", "the key has been revoked; make a new one"},
    {401, NULL, NULL, "the key was not accepted; check `api_key`"},
    {403, "archiv", NULL, "the room is archived, so nobody can read or change it"},
    {403, "not an active member", NULL, "this account is not in the room; ask for an invitation"},
    {403, "member of this room", NULL, "this account is not in the room; ask for an invitation"},
    {403, "read-only", NULL, "this account may only read the room; ask its owner for more"},
    {403, "invalid room address", NULL, "give the room's address exactly as it is listed"},
    {403, "own this room", NULL, "only the room's owner can do this"},
    {404, NULL, NULL, "no such room, invitation or memory exists; check the id, address or code"},
    {409, "invite", NULL, "the invitation is used up, expired or revoked; ask for a new one"},
    {409, "name", NULL, "this account has a room of that name; use it, or choose another name"},
};

static bool mentions(const char *text, const char *lower_case)
{
    for (; text && *text; text++) {
        size_t i = 0;
        while (lower_case[i] &&
               lower_case[i] == (text[i] >= 'A' && text[i] <= 'Z' ? text[i] + 'a' - 'A' : text[i]))
            i++;
        if (!lower_case[i])
            return true;
    }
    return false;
}

static const char *advice_for(int status, const char *message, const json_t *details)
{
    for (size_t i = 0; i < MP_COUNT(causes); i++) {
        if (causes[i].status == status &&
            (!causes[i].words || mentions(message, causes[i].words)) &&
            (!causes[i].reason || mp_json_is(json_object_get(details, "reason"), causes[i].reason)))
            return causes[i].advice;
    }
    return NULL;
}

static bool is_envelope(const json_t *value)
{
    return mp_json_text(value, "code") || json_is_boolean(json_object_get(value, "retryable"));
}

static const json_t *envelope_of(const json_t *body)
{
    const json_t *detail = json_object_get(body, "detail");
    bool is_outer = is_envelope(body) || (!is_envelope(detail) && mp_json_text(body, "message"));
    return is_outer || !json_is_object(detail) ? body : detail;
}

/* Each fault is {loc, msg}, where `loc` is a path such as ["body", "items", 3, "content"]. */
static void list_faults(const json_t *faults, mp_service_error *reported)
{
    enum { FAULTS_SHOWN = 3 };
    mp_buf *text = &reported->scratch;
    mp_buf_puts(text, reported->message ? reported->message : "");
    for (size_t i = 0; i < json_array_size(faults) && i < FAULTS_SHOWN; i++) {
        const json_t *path = json_object_get(json_array_get(faults, i), "loc");
        const char *what = mp_json_text(json_array_get(faults, i), "msg");
        mp_buf_puts(text, text->size ? "; " : "");
        for (size_t k = 0; k < json_array_size(path); k++) {
            const json_t *part = json_array_get(path, k);
            if (json_is_string(part))
                mp_buf_printf(text, "%s%s", k ? "." : "", json_string_value(part));
            else
                mp_buf_printf(text, "[%" JSON_INTEGER_FORMAT "]", json_integer_value(part));
        }
        mp_buf_printf(text, ": %s", what ? what : "invalid");
    }
    if (!text->failed)
        reported->message = mp_buf_text(text);
}

/* People are sent to fetch a key from this link, so it must lead to the vendor's own console. */
static void add_keys_link(const char *url, mp_service_error *reported)
{
    static const char plain[] = MP_LOWER MP_DIGITS ":/._-";
    if (!url || !mp_text_starts_with(url, CONSOLE) || url[strspn(url, plain)])
        return;
    mp_buf_printf(&reported->scratch, "%s (keys are at %.100s)", reported->advice, url);
    if (!reported->scratch.failed)
        reported->advice = mp_buf_text(&reported->scratch);
}

/* What a web framework says of a route that it lacks, where the service would give a code. */
static bool is_bare(const mp_service_error *reported)
{
    const char *said = reported->message;
    return !reported->code &&
           (!said || strcmp(said, "Not Found") == 0 || strcmp(said, "Method Not Allowed") == 0);
}

void mp_mnemoverse_read_error(int status, const json_t *body, mp_service_error *reported)
{
    const json_t *envelope = envelope_of(body);
    const json_t *detail = json_object_get(body, "detail");
    const json_t *details = json_object_get(envelope, "details");
    const json_t *faults = json_is_array(detail) ? detail : json_object_get(details, "errors");
    const char *message = mp_json_text(envelope, "message");
    reported->code = mp_json_text(envelope, "code");
    reported->message = message ? message : json_string_value(detail);
    reported->request_id = mp_json_text(envelope, "requestId");
    reported->is_quota = json_is_false(json_object_get(envelope, "retryable"));
    reported->is_unserved = status == 404 && is_bare(reported);
    reported->advice = advice_for(status, reported->message, details);
    if (reported->is_unserved)
        reported->advice = "it does not serve this route; check that `base_url` ends in /api/v1";
    else if (status == 401)
        add_keys_link(mp_json_text(details, "keys_url"), reported);
    else if (json_array_size(faults))
        list_faults(faults, reported);
}
