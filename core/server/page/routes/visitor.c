/* Signing up, in and out. */
#include <stdlib.h>

#include "server/page/handlers.h"

static bool has_cookie(srv_exchange *x)
{
    const char *secret = exchange_cookie(x, key_cookie_name(x));
    return secret && *secret;
}

void page_welcome(srv_exchange *x)
{
    if (!view_open(x))
        return;
    if (has_cookie(x))
        view_redirect(x, "/memories", NULL);
    else
        view_show(x, 200, "welcome");
}

/* It signs nobody in, or a link could put a visitor into someone else's memory. */
void page_personal_url(srv_exchange *x)
{
    if (!view_open(x))
        return;
    view_set(x, "has_cookie", json_boolean(has_cookie(x)));
    view_show(x, 200, "personal_url");
}

static void on_key_created(srv_exchange *x, json_t *key)
{
    json_object_set(x->key, "id", json_object_get(key, "id")); /* For the log. */
    cookie_keep_key(x, text_of(key, "key"));
    view_redirect(x, "/connect", "created");
}

json_t *page_key_arguments(const json_t *key)
{
    return json_pack("{sssO*sO*sb}", "label", "sign-up", "max_memories",
                     json_object_get(key, "max_memories"), "max_bytes",
                     json_object_get(key, "max_bytes"), "exclusive", true);
}

static void create_key(srv_exchange *x)
{
    x->key = signup_new(&x->server->settings);
    if (x->key)
        exchange_operate_on_keys(x, "create_key", page_key_arguments(x->key), on_key_created);
    else
        exchange_refuse(x, 0, NULL);
}

bool page_may_make_key(srv_exchange *x)
{
    page_state *state = x->service;
    long long seconds = limiter_take(&state->signups, x->address, 1), minutes = (seconds + 59) / 60;
    if (!seconds)
        return true;
    exchange_add_header(x, "Retry-After", "%lld", seconds);
    exchange_refuse(x, 0,
                    error_new("rate_limited",
                              "there have been too many sign-ups and new keys from your address; "
                              "try again in %lld minute%s",
                              minutes, minutes == 1 ? "" : "s"));
    return false;
}

void page_sign_up(srv_exchange *x)
{
    page_view *view = view_open(x);
    if (!view)
        return;
    view->retry = "welcome";
    if (!x->server->settings.allows_signup) {
        exchange_refuse(x, 0, error_new("forbidden", "this server takes no sign-ups"));
        return;
    }
    if (has_cookie(x)) { /* From a tab left open. The cookie may be the key's only copy. */
        view_redirect(x, "/connect", NULL);
        return;
    }
    if (page_may_make_key(x))
        create_key(x);
}

static void resume_draft(srv_exchange *x)
{
    view_of(x)->retry = NULL;
    if (!place_part(x, "domain")) /* Its key was confined, and this one may not be. */
        place_set(x, "domain", json_string("general"));
    view_describe_key(x);
    view_set(x, "is_resumed", json_true());
    view_show(x, 200, "compose");
}

static void on_signed_in(srv_exchange *x)
{
    if (view_field(x, "content")) {
        resume_draft(x);
        return;
    }
    cookie_keep_key(x, x->secret);
    view_redirect(x, "/memories", NULL);
}

/* What people keep is often the personal URL, or the line that holds it. */
static char *key_within(const char *text)
{
    const char *key = strstr(text, "mpk_");
    return key ? strndup(key, strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_")) : strdup(text);
}

void page_sign_in(srv_exchange *x)
{
    page_view *view = view_open(x);
    if (!view)
        return;
    view->retry = "welcome";
    const char *typed = view_field(x, "key");
    char *key = key_within(typed ? typed : "");
    if (key)
        exchange_authenticate(x, key, on_signed_in);
    else
        exchange_refuse(x, 0, NULL);
    free(key);
}

void page_sign_out(srv_exchange *x)
{
    if (!view_open(x))
        return;
    cookie_forget_key(x);
    view_redirect(x, "/", "signed-out");
}
