/* What a request has gathered for its template, and the ways in which it can end. */
#ifndef SRV_PAGE_VIEW_H
#define SRV_PAGE_VIEW_H

#include "server/http/service.h"
#include "server/signup.h"

typedef struct {
    json_t *data;
    json_t *form;      /* What was posted. */
    const char *retry; /* The template that shows a failure beside what was typed, or NULL. */
    bool is_whole;
    void (*after_revoking)(srv_exchange *x);

    /* Where the visitor is, from the query. Each may be NULL. */
    const char *domain; /* Only for a key that is not confined. */
    const char *query, *cursor;
} page_view;

static inline page_view *view_of(srv_exchange *x)
{
    return x->state;
}

/* Starts the exchange's view, and checks that a form came from this page. Returns NULL if it has
 * ended the exchange. */
page_view *view_open(srv_exchange *x);

/* The same, and sends a key that has yet to choose a domain to the list of them. */
page_view *view_open_in_domain(srv_exchange *x);

/* Only for an exchange that goes on without its view. */
void view_close(srv_exchange *x);

/* Takes `value`. If that is NULL, the page will say that memory ran out. */
void view_set(srv_exchange *x, const char *name, json_t *value);

/* exchange_operate() in the chosen domain. */
void view_operate(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *next);

/* Each of these ends the exchange. */
void view_show(srv_exchange *x, unsigned status, const char *template);
void view_fail(srv_exchange *x, unsigned status, const json_t *error, const char *template);

/* Goes to `path`, at the view's domain, query and cursor. `done` names a notice, or is NULL. */
void view_redirect(srv_exchange *x, const char *path, const char *done);

#endif
