#include "backends/supermemory/supermemory.h"

static void add_issue(mp_buf *text, const json_t *issue)
{
    const json_t *path = json_object_get(issue, "path");
    const char *message = mp_json_text(issue, "message");
    mp_buf_puts(text, text->size ? "; " : "");
    for (size_t i = 0; i < json_array_size(path); i++) {
        const json_t *step = json_array_get(path, i);
        mp_buf_puts(text, json_is_string(step) ? json_string_value(step)
                                               : mp_number_of(json_integer_value(step)).text);
        mp_buf_puts(text, i + 1 < json_array_size(path) ? "." : ": ");
    }
    mp_buf_puts(text, message ? message : "invalid");
}

/* `error` is a sentence, or a list of what failed validation. */
static void read_error(int status, const json_t *body, mp_service_error *reported)
{
    const json_t *error = json_object_get(body, "error");
    const char *details = mp_json_text(body, "details");
    mp_buf *text = &reported->scratch;
    for (size_t i = 0; i < json_array_size(error); i++)
        add_issue(text, json_array_get(error, i));
    mp_buf_puts(text, json_is_string(error) ? json_string_value(error) : "");
    if (details)
        mp_buf_printf(text, "%s%s", text->size ? ": " : "", details);
    reported->message = text->failed ? NULL : mp_buf_text(text);
    /* The operations deal with every 404 that means "not there". */
    reported->is_unserved = status == 404;
    if (reported->is_unserved)
        reported->advice = "check that `base_url` leads to a server with API v5";
}

static const char *const lost_when_read[] = {
    "The facts and profiles that Supermemory has drawn from its documents",
    "Supermemory's ids, and the order of writing, though each memory keeps its time",
    "A domain that is stored as a hash, unless the copy names it",
    NULL,
};

static const char *const lost_when_written[] = {
    "Order by time, since Supermemory lists memories by when they arrived",
    NULL,
};

static const mp_service service = {
    .title = "Supermemory",
    .base_url = "https://api.supermemory.ai",
    .url_variable = "SUPERMEMORY_BASE_URL",
    .key_variable = "SUPERMEMORY_API_KEY",
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .keeps_colons = true,
    .lost_when_read = lost_when_read,
    .lost_when_written = lost_when_written,
    .read_error = read_error,
};

const mp_backend mp_supermemory_backend = {
    .name = "supermemory",
    .service = &service,
    .steps =
        {
            [MP_OP_WRITE] = mp_supermemory_write,
            [MP_OP_SEARCH] = mp_supermemory_search,
            [MP_OP_RECENT] = mp_supermemory_recent,
            [MP_OP_GET] = mp_supermemory_get,
            [MP_OP_FORGET] = mp_supermemory_forget,
            [MP_OP_ERASE] = mp_supermemory_erase,
            [MP_OP_STATS] = mp_supermemory_stats,
        },
    .confines = UINT64_MAX, /* Every route is inside one namespace. */
    .features = MP_FEATURE_COUNTING,
};
