/* What a request has gathered for its template, and the ways in which it can end. */
#ifndef SRV_PAGE_VIEW_H
#define SRV_PAGE_VIEW_H

#include "server/http/limiter.h"
#include "server/page/once.h"
#include "server/signup.h"

/* The service's state. */
typedef struct {
    srv_limiter signups;
    srv_list submissions;
    json_t *searches; /* How many each key has running, by its id. */
} page_state;

typedef void page_step(srv_exchange *x);

typedef struct {
    json_t *data;
    json_t *headers;
    bool is_whole;
    page_form form; /* What was posted. */
    page_submission *submission;
    const char *retry; /* The template that shows a failure beside what was typed, or NULL. */

    const char *domain; /* The chosen one. Only for a key that is not confined. */
    json_t *place;      /* See place.c. */

    /* For a handler of several calls. */
    page_step *then;
    size_t at;
    srv_exchange_next *on_result, *on_error;
} page_view;

static inline page_view *view_of(srv_exchange *x)
{
    return x->state;
}

static inline const char *view_field(srv_exchange *x, const char *name)
{
    return text_of(view_of(x)->form.fields, name);
}

static inline bool view_is(srv_exchange *x, const char *flag)
{
    return is_set(view_of(x)->data, flag);
}

/* view.c. Each of the first three returns NULL if it has ended the exchange. */

/* Gives the exchange a view, unless it repeats a form that was just sent. */
page_view *view_start(srv_exchange *x);

/* The same, and checks that a form came from this page. */
page_view *view_open(srv_exchange *x);

/* The same, and sends a key that has yet to choose a domain to the list of them. */
page_view *view_open_in_domain(srv_exchange *x);

/* Only for an exchange that goes on without its view. */
void view_close(srv_exchange *x);

/* Takes `value`. If that is NULL, the page will say that memory ran out. */
void view_set(srv_exchange *x, const char *name, json_t *value);

/* exchange_operate() in the chosen domain. */
void view_operate(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *next);

/* The same, but `on_error` gets a failure, NULL if memory ran out, and must end the exchange. */
void view_try(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *on_result,
              srv_exchange_next *on_error);

/* abilities.c */

/* Says what the exchange's key and its backend can do. */
void view_describe_key(srv_exchange *x);

/* view_open_in_domain(), and in a room finds its name and what the visitor may do there. */
void view_enter(srv_exchange *x, page_step *then);

/* place.c */

json_t *place_read(srv_exchange *x);

/* NULL if the place has no such part. */
static inline const char *place_part(srv_exchange *x, const char *name)
{
    return text_of(view_of(x)->place, name);
}

/* Takes `value`, a string. */
void place_set(srv_exchange *x, const char *name, json_t *value);

/* How many of the list come before this page. */
long long place_offset(srv_exchange *x);

/* The address of the place, or of another page of its list. `changes` is taken, and a null in it
 * removes a part. */
json_t *place_address(srv_exchange *x, json_t *changes);

/* A query that names one thing in the chosen domain, or with no `value` only the domain. */
json_t *place_link(srv_exchange *x, const char *name, const char *value);

/* cookies.c */

void cookie_keep_key(srv_exchange *x, const char *secret);
void cookie_forget_key(srv_exchange *x);

/* A notice for the next page. Taking it clears it, and gives NULL if there is none. */
void cookie_leave_notice(srv_exchange *x, const char *done);
const char *cookie_take_notice(srv_exchange *x);

/* ending.c. Each but the first ends the exchange. `done` names a notice, or is NULL. */

/* Takes `value`. */
void view_add_header(srv_exchange *x, const char *name, json_t *value);

void view_show(srv_exchange *x, unsigned status, const char *template);
void view_fail(srv_exchange *x, unsigned status, const json_t *error);

/* To `path`, in the chosen domain. */
void view_redirect(srv_exchange *x, const char *path, const char *done);

/* Back to the list and the row that a form was sent from. */
void view_return(srv_exchange *x, const char *done);

#endif
