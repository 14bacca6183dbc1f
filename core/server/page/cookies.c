/* The key is in one cookie, so the server keeps no sessions. Another carries a notice across a
 * redirect, since one in the address would come back with each reload. */
#include "server/page/view.h"

enum { KEY_SECONDS = 30 * 24 * 60 * 60, NOTICE_SECONDS = 60 };

/* Not Strict: whoever followed a link here would look signed out, and sign up over their key. */
static void set_cookie(srv_exchange *x, const char *name, const char *value, int seconds)
{
    view_add_header(x, "Set-Cookie",
                    json_sprintf("%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s", name, value,
                                 seconds, is_https(x) ? "; Secure" : ""));
}

void cookie_keep_key(srv_exchange *x, const char *secret)
{
    set_cookie(x, key_cookie_name(x), secret, KEY_SECONDS);
}

void cookie_forget_key(srv_exchange *x)
{
    const char *name = key_cookie_name(x), *secret = exchange_cookie(x, name);
    if (secret && *secret)
        once_forget_cookie(&((page_state *)x->service)->submissions, name, secret);
    set_cookie(x, name, "", 0);
}

static const char *notice_cookie_name(const srv_exchange *x)
{
    return is_https(x) ? "__Host-mempin_done" : "mempin_done";
}

void cookie_leave_notice(srv_exchange *x, const char *done)
{
    set_cookie(x, notice_cookie_name(x), done, NOTICE_SECONDS);
}

const char *cookie_take_notice(srv_exchange *x)
{
    const char *done = exchange_cookie(x, notice_cookie_name(x));
    if (done)
        set_cookie(x, notice_cookie_name(x), "", 0);
    return done;
}
