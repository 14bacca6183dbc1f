/* The page on which a key's holder sees and changes their memories.
 *
 * routes/ has the handlers, and this folder what they share. The templates, the stylesheet and the
 * script are plain files in web/, which the build puts into the program. template.h has the
 * templates' syntax, and words.h the words to use in them. */
#include <stdlib.h>

#include "server/page/handlers.h"
#include "server/page/template.h"

/* Pages name each with the files' version, so it can be kept for good. */
static void serve_asset(srv_exchange *x)
{
    static const struct {
        const char *name, *type;
    } assets[] = {
        {"page.css", "text/css; charset=utf-8"},
        {"page.js", "text/javascript; charset=utf-8"},
        {"icon.svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < COUNT(assets); i++) {
        if (!same_text(assets[i].name, json_string_value(json_array_get(x->segments, 0))))
            continue;
        const char *text = file_text(assets[i].name);
        exchange_add_header(x, "Cache-Control", "max-age=31536000, immutable");
        exchange_respond(x, 200, assets[i].type, text, strlen(text));
        return;
    }
    exchange_refuse(x, 0, error_new("not_found", "there is nothing at this path"));
}

/* A 403 is the key's own only if the Host passed and there was no Origin to fail. A 429 is
 * if it stands for a 401, and then has that one's reason. */
static bool is_cookie_refused(srv_exchange *x, unsigned status, const json_t *error)
{
    if (!x->route || x->route->key != KEY_IN_COOKIE || x->secret)
        return false;
    return status == 401 || (status == 429 && text_of(error, "service_code")) ||
           (status == 403 && *x->origin && !exchange_header(x, "origin"));
}

static void refuse(srv_exchange *x, unsigned status, const json_t *error)
{
    const char *accept = exchange_header(x, "accept");
    if (!x->route && !(accept && strstr(accept, "text/html"))) {
        exchange_respond_json(x, status, json_pack("{sO*}", "error", error));
        return;
    }
    page_view *view = view_of(x) ? view_of(x) : view_start(x);
    if (!view)
        return;
    if (is_cookie_refused(x, status, error)) {
        if (exchange_cookie(x, key_cookie_name(x)))
            cookie_forget_key(x);
        view->retry = "welcome";
    }
    view_fail(x, status, error);
}

static void *open_page(srv_server *server, json_t **error)
{
    *error = NULL;
    page_state *state = calloc(1, sizeof *state);
    if (!state || !(state->searches = json_object())) {
        free(state);
        return NULL;
    }
    state->signups =
        (srv_limiter){.count = server->settings.signups_per_hour, .period_ms = 3600000};
    return state;
}

static void tick(void *service)
{
    page_state *state = service;
    limiter_sweep(&state->signups);
    once_sweep(&state->submissions, ONCE_KEPT_MS);
}

static void close_page(void *service)
{
    page_state *state = service;
    limiter_free(&state->signups);
    once_sweep(&state->submissions, 0);
    json_decref(state->searches);
    free(state);
}

static const srv_route routes[] = {
    {"GET", "/", KEY_NONE, page_welcome},
    {"GET", "/assets/*", KEY_NONE, serve_asset},
    {"GET", "/personal-url", KEY_NONE, page_personal_url},
    {"POST", "/sign-up", KEY_NONE, page_sign_up},
    {"POST", "/sign-in", KEY_NONE, page_sign_in},
    {"POST", "/sign-out", KEY_NONE, page_sign_out},
    {"GET", "/connect", KEY_IN_COOKIE, page_connect},
    {"POST", "/new-key", KEY_IN_COOKIE, page_new_key},
    {"POST", "/revoke-others", KEY_IN_COOKIE, page_revoke_others},
    {"POST", "/close", KEY_IN_COOKIE, page_close},
    {"GET", "/domains", KEY_IN_COOKIE, page_domains},
    {"GET", "/memories", KEY_IN_COOKIE, page_memories},
    {"POST", "/memories", KEY_IN_COOKIE, page_add},
    {"GET", "/memory", KEY_IN_COOKIE, page_versions},
    {"GET", "/documents", KEY_IN_COOKIE, page_documents},
    {"GET", "/chats", KEY_IN_COOKIE, page_chats},
    {"GET", "/chat", KEY_IN_COOKIE, page_chat},
    {"POST", "/delete-chat", KEY_IN_COOKIE, page_delete_chat},
    {"GET", "/edit", KEY_IN_COOKIE, page_edit},
    {"POST", "/edit", KEY_IN_COOKIE, page_save},
    {"POST", "/star", KEY_IN_COOKIE, page_star},
    {"POST", "/restore", KEY_IN_COOKIE, page_restore},
    {"POST", "/delete", KEY_IN_COOKIE, page_delete},
    {"GET", "/try", KEY_IN_COOKIE, page_try},
    {"POST", "/try", KEY_IN_COOKIE, page_try},
    {"GET", "/data", KEY_IN_COOKIE, page_data},
    {"GET", "/download", KEY_IN_COOKIE, page_download},
    {"POST", "/import", KEY_IN_COOKIE, page_import},
    {"POST", "/erase", KEY_IN_COOKIE, page_erase},
    {0},
};

const srv_service page_service = {
    .routes = routes,
    .prefix = "/",
    .is_for_browsers = true,
    .parameters = (const char *const[]){"in", "domain", "q", "show", "thread", "id", "from",
                                        "cursor", "at", NULL},
    .refuse = refuse,
    .open = open_page,
    .tick = tick,
    .close = close_page,
};
