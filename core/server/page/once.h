/* A form that is sent twice, as by a double click, acts once, and both requests get one answer.
 *
 * Each page has a random value in its forms, so two equal requests are one submission. The answer
 * may hold a new key, and only the browser that was given that value can ask for it again. */
#ifndef SRV_PAGE_ONCE_H
#define SRV_PAGE_ONCE_H

#include "server/http/service.h"
#include "server/list.h"
#include "server/page/form.h"

typedef struct {
    unsigned status;
    json_t *headers;  /* Pairs of a name and a value. */
    const char *type; /* NULL for a redirect, which has no body. */
    const char *body;
    size_t size;
} page_reply;

extern const page_reply reply_of_no_memory;

/* Ends the exchange. */
void reply_send(srv_exchange *x, const page_reply *reply);

typedef struct page_submission page_submission;

/* For a form's field `once`. */
json_t *once_new_value(void);

/* The submission that this request repeats, or NULL. */
page_submission *once_find(const srv_list *all, srv_exchange *x, const page_form *form);

/* Ends the exchange with the submission's answer, now or when it has one. */
void once_join(page_submission *submission, srv_exchange *x);

/* NULL if the form has no `once` or memory ran out, and then a repeat will act again. */
page_submission *once_begin(srv_list *all, srv_exchange *x, const page_form *form);

/* Answers those who have joined. A redirect is kept for a while, and after a failure the form may
 * be tried again. */
void once_end(srv_list *all, page_submission *submission, const page_reply *reply);

/* Forgets the answers that set this cookie, or a page left open would give its key to whoever uses
 * the browser next. */
void once_forget_cookie(srv_list *all, const char *name, const char *value);

/* Forgets the answers that were given `ms` or longer ago. */
enum { ONCE_KEPT_MS = 5 * 60 * 1000 };
void once_sweep(srv_list *all, int64_t ms);

#endif
