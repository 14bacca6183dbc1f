/* Signing up, in and out. The cookie holds the key itself, so the server keeps no sessions. */
#include <sodium.h>
#include <stdlib.h>

#include "server/http/limiter.h"
#include "server/page/handlers.h"

enum { SIGNUP_CAP = 2000, COOKIE_SECONDS = 30 * 24 * 60 * 60 };

/* Not Strict: whoever followed a link here would look signed out, and sign up over their key. */
static void set_cookie(srv_exchange *x, const char *secret, int seconds)
{
    exchange_add_header(x, "Set-Cookie", "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s",
                        key_cookie_name(x), secret, seconds, is_https(x) ? "; Secure" : "");
}

void page_forget_key(srv_exchange *x)
{
    set_cookie(x, "", 0);
}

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

static void on_key_created(void *exchange, json_t *key, json_t *error)
{
    srv_exchange *x = exchange;
    if (!key) {
        exchange_refuse(x, 0, json_incref(error));
        return;
    }
    x->key = json_pack("{sO}", "id", json_object_get(key, "id")); /* For the log. */
    set_cookie(x, text_of(key, "key"), COOKIE_SECONDS);
    view_redirect(x, "/connect", "created");
}

static json_t *new_visitor(void)
{
    unsigned char random[12];
    char hex[2 * sizeof random + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(hex, sizeof hex, random, sizeof random);
    return json_pack("{ss+ss+}", "account", "visitor_", hex, "domain", "visitor_", hex);
}

static void create_key(srv_exchange *x)
{
    json_t *visitor = new_visitor(), *error = NULL;
    mempin_client *client = visitor ? server_key_client_for(x->server, visitor, &error) : NULL;
    if (!client || !calls_start(x->server->calls, client,
                                json_pack("{sss{sssisb}}", "op", "create_key", "args", "label",
                                          "sign-up", "max_memories", SIGNUP_CAP, "exclusive", true),
                                on_key_created, x))
        exchange_refuse(x, 0, error);
    mempin_client_free(client);
    json_decref(visitor);
}

static void refuse_for(srv_exchange *x, long long seconds)
{
    long long minutes = (seconds + 59) / 60;
    exchange_add_header(x, "Retry-After", "%lld", seconds);
    exchange_refuse(x, 0,
                    error_new("rate_limited",
                              "there have been too many sign-ups from your address; try again in "
                              "%lld minute%s",
                              minutes, minutes == 1 ? "" : "s"));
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
    int64_t wait = limiter_take(x->service, x->address);
    if (wait)
        refuse_for(x, wait);
    else
        create_key(x);
}

static void on_signed_in(srv_exchange *x)
{
    set_cookie(x, x->secret, COOKIE_SECONDS);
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
    const char *typed = text_of(view->form, "key");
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
    page_forget_key(x);
    view_redirect(x, "/", "signed-out");
}

void page_connect(srv_exchange *x)
{
    if (!view_open(x))
        return;
    view_set(x, "key", json_string(x->secret));
    view_set(x, "url", json_sprintf("%s/%s/mcp", x->origin, x->secret));
    view_set(x, "origin", json_string(x->origin));
    view_set(x, "is_https", json_boolean(is_https(x)));
    view_show(x, 200, "connect");
}
