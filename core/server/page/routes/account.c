/* What those who signed up may do with their keys. Any other key is for the operator to manage.
 *
 * Only an account's newest key may manage it. An older one may be the key that leaked, and could
 * otherwise revoke its replacement: at once, by closing the account, or with a newer key still. */
#include <strings.h>

#include "server/page/handlers.h"

static page_view *open_account(srv_exchange *x)
{
    page_view *view = view_open(x);
    if (!view || is_signup(x->key))
        return view;
    exchange_refuse(x, 0,
                    error_new("forbidden", "this key is not from a sign-up; ask whoever runs this "
                                           "server to replace or revoke it"));
    return NULL;
}

static bool is_own(const srv_exchange *x, const json_t *key)
{
    return same_text(text_of(key, "id"), text_of(x->key, "id"));
}

typedef struct {
    bool own_works;
    bool is_replaced; /* By a newer key that works. */
    size_t others;    /* The older ones that work. */
    const char *other_id;
} key_census;

/* The list has the oldest first. */
static key_census count_keys(const srv_exchange *x, const json_t *list)
{
    const json_t *keys = json_object_get(list, "keys");
    key_census census = {0};
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i);
        if (is_set(key, "revoked"))
            continue;
        if (is_own(x, key)) {
            census.own_works = true;
        } else if (census.own_works) {
            census.is_replaced = true;
        } else {
            census.others++;
            census.other_id = text_of(key, "id");
        }
    }
    return census;
}

/* False if it has ended the exchange. */
static bool may_manage(srv_exchange *x, key_census census)
{
    if (!census.own_works)
        exchange_refuse(x, 0, error_new("unauthorized", "that key has been turned off"));
    else if (census.is_replaced)
        exchange_refuse(x, 0,
                        error_new("forbidden", "a newer key has replaced this one, so nothing was "
                                               "changed; sign in with the newer key to do that"));
    return census.own_works && !census.is_replaced;
}

static void show_connect(srv_exchange *x, json_t *list)
{
    key_census census = count_keys(x, list);
    view_set(x, "is_replaced", json_boolean(census.is_replaced));
    view_set(x, "other_keys", json_integer((json_int_t)census.others));
    view_set(x, "has_one_other", json_boolean(census.others == 1));
    view_set(x, "key", json_string(x->secret));
    view_set(x, "url", json_sprintf("%s/%s/mcp", x->origin, x->secret));
    view_set(x, "origin", json_string(x->origin));
    view_set(x, "is_https", json_boolean(is_https(x)));
    view_show(x, 200, "connect");
}

void page_connect(srv_exchange *x)
{
    if (!view_open(x))
        return;
    if (is_signup(x->key))
        exchange_operate_on_keys(x, "list_keys", json_object(), show_connect);
    else
        show_connect(x, NULL);
}

static void hand_over_key(srv_exchange *x)
{
    cookie_keep_key(x, text_of(view_of(x)->data, "new_key"));
    view_redirect(x, "/connect", "new-key");
}

/* A key that was revoked while this ran must leave no successor. */
static void on_key_made(srv_exchange *x, json_t *key)
{
    view_set(x, "new_key", json_incref(json_object_get(key, "key")));
    if (view_of(x)->is_whole)
        exchange_authenticate(x, x->secret, hand_over_key);
    else
        exchange_refuse(x, 0, NULL);
}

static void make_key(srv_exchange *x, json_t *list)
{
    if (may_manage(x, count_keys(x, list)) && page_may_make_key(x))
        exchange_operate_on_keys(x, "create_key", page_key_arguments(x->key), on_key_made);
}

/* The old key goes in a second step, which only the new one's holder can take. So a response that
 * is lost keeps nobody from their memories. */
void page_new_key(srv_exchange *x)
{
    if (open_account(x))
        exchange_operate_on_keys(x, "list_keys", json_object(), make_key);
}

static void revoke_another(srv_exchange *x, json_t *list);

/* Listed anew after each, since a key may have made another before it went. */
static void revoke_others(srv_exchange *x, json_t *unused)
{
    (void)unused;
    exchange_operate_on_keys(x, "list_keys", json_object(), revoke_another);
}

static void revoke_another(srv_exchange *x, json_t *list)
{
    key_census census = count_keys(x, list);
    if (!may_manage(x, census))
        return;
    if (census.others)
        exchange_operate_on_keys(x, "revoke_key", json_pack("{ss}", "id", census.other_id),
                                 revoke_others);
    else
        view_of(x)->then(x);
}

static void on_others_revoked(srv_exchange *x)
{
    view_redirect(x, "/connect", "revoked");
}

void page_revoke_others(srv_exchange *x)
{
    page_view *view = open_account(x);
    if (!view)
        return;
    view->then = on_others_revoked;
    revoke_others(x, NULL);
}

static void on_closed(srv_exchange *x, json_t *unused)
{
    (void)unused;
    cookie_forget_key(x);
    view_redirect(x, "/", "closed");
}

/* Erasing is also what takes revoked keys out of their store. */
static void erase_keys(srv_exchange *x, json_t *unused)
{
    (void)unused;
    exchange_operate_on_keys(x, "erase", json_object(), on_closed);
}

static void revoke_own(srv_exchange *x, json_t *unused)
{
    (void)unused;
    exchange_operate_on_keys(x, "revoke_key", json_pack("{ss}", "id", text_of(x->key, "id")),
                             erase_keys);
}

/* The key outlives the memories, so that its holder can try again if they could not be erased. */
static void erase_memories(srv_exchange *x)
{
    exchange_operate(x, "erase", json_object(), revoke_own);
}

void page_close(srv_exchange *x)
{
    page_view *view = open_account(x);
    if (!view)
        return;
    page_retry_on_data(x);
    view->then = erase_memories;
    const char *typed = view_field(x, "confirm");
    if (typed && strcasecmp(typed, "close") == 0)
        revoke_others(x, NULL);
    else
        exchange_refuse(
            x, 0, error_new("invalid_argument", "nothing was changed; type “close” to confirm"));
}
