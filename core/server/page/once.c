#include "server/page/once.h"

#include <sodium.h>
#include <stdlib.h>

#include "server/random.h"

enum { VALUE_DIGITS = 32, MOST_KEPT = 1024 };

typedef struct {
    unsigned char bytes[crypto_generichash_BYTES];
} digest;

typedef struct waiter {
    struct waiter *next;
    srv_exchange *x;
} waiter;

struct page_submission {
    srv_link link;
    digest request;
    waiter *waiters;
    json_t *redirect; /* Its headers. NULL until it has been answered. */
    int64_t answered;
};

#define NO_MEMORY "The server ran out of memory. Try again.\n"
const page_reply reply_of_no_memory = {503, NULL, "text/plain; charset=utf-8", NO_MEMORY,
                                       sizeof NO_MEMORY - 1};

void reply_send(srv_exchange *x, const page_reply *reply)
{
    for (size_t i = 0; i < json_array_size(reply->headers); i++) {
        const json_t *header = json_array_get(reply->headers, i);
        exchange_add_header(x, json_string_value(json_array_get(header, 0)), "%s",
                            json_string_value(json_array_get(header, 1)));
    }
    exchange_respond(x, reply->status, reply->type, reply->body, reply->size);
}

json_t *once_new_value(void)
{
    char value[VALUE_DIGITS + 1];
    random_hex(value, sizeof value);
    return json_string(value);
}

static bool has_value(const page_form *form)
{
    return json_string_length(json_object_get(form->fields, "once")) == VALUE_DIGITS;
}

static void add_text(crypto_generichash_state *state, const char *text)
{
    crypto_generichash_update(state, (const unsigned char *)text, strlen(text) + 1);
}

/* Of the fields and not the body, since a browser picks a new boundary each time. */
static digest digest_of(srv_exchange *x, const page_form *form)
{
    const char *domain = exchange_query(x, "domain"), *name;
    json_t *value;
    digest made;
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof made.bytes);
    add_text(&state, x->route->path);
    add_text(&state, domain ? domain : "");
    json_object_foreach (form->fields, name, value) {
        add_text(&state, name);
        add_text(&state, json_string_value(value));
    }
    if (form->file)
        crypto_generichash_update(&state, (const unsigned char *)form->file, form->file_size);
    crypto_generichash_final(&state, made.bytes, sizeof made.bytes);
    return made;
}

page_submission *once_find(const srv_list *all, srv_exchange *x, const page_form *form)
{
    if (!has_value(form))
        return NULL;
    digest request = digest_of(x, form);
    for (srv_link *link = all->last; link; link = link->previous) {
        page_submission *submission = LIST_MEMBER(link, page_submission, link);
        if (memcmp(&submission->request, &request, sizeof request) == 0)
            return submission;
    }
    return NULL;
}

void once_join(page_submission *submission, srv_exchange *x)
{
    if (submission->redirect) {
        reply_send(x, &(page_reply){.status = 303, .headers = submission->redirect});
        return;
    }
    waiter *added = malloc(sizeof *added);
    if (!added) {
        reply_send(x, &reply_of_no_memory);
        return;
    }
    *added = (waiter){submission->waiters, x};
    submission->waiters = added;
}

static void drop(srv_list *all, page_submission *submission)
{
    list_remove(all, &submission->link);
    json_decref(submission->redirect);
    free(submission);
}

void once_sweep(srv_list *all, int64_t ms)
{
    int64_t now = clock_ms();
    for (srv_link *link = all->first, *next; link; link = next) {
        page_submission *submission = LIST_MEMBER(link, page_submission, link);
        next = link->next;
        if (submission->redirect && (all->count > MOST_KEPT || now - submission->answered >= ms))
            drop(all, submission);
    }
}

static bool sets_cookie(const json_t *headers, const char *name, const char *value)
{
    size_t at = strlen(name) + strlen("="), size = strlen(value);
    for (size_t i = 0; i < json_array_size(headers); i++) {
        const char *text = json_string_value(json_array_get(json_array_get(headers, i), 1));
        if (strncmp(text, name, strlen(name)) == 0 && strcspn(text, ";") == at + size &&
            sodium_memcmp(text + at, value, size) == 0)
            return true;
    }
    return false;
}

void once_forget_cookie(srv_list *all, const char *name, const char *value)
{
    for (srv_link *link = all->first, *next; link; link = next) {
        page_submission *submission = LIST_MEMBER(link, page_submission, link);
        next = link->next;
        if (sets_cookie(submission->redirect, name, value))
            drop(all, submission);
    }
}

page_submission *once_begin(srv_list *all, srv_exchange *x, const page_form *form)
{
    page_submission *submission = has_value(form) ? calloc(1, sizeof *submission) : NULL;
    if (!submission)
        return NULL;
    submission->request = digest_of(x, form);
    list_append(all, &submission->link);
    return submission;
}

void once_end(srv_list *all, page_submission *submission, const page_reply *reply)
{
    waiter *waiters = submission->waiters;
    if (reply->status == 303) {
        submission->waiters = NULL;
        submission->redirect = json_incref(reply->headers);
        submission->answered = clock_ms();
    } else {
        drop(all, submission);
    }
    for (waiter *next; waiters; waiters = next) {
        next = waiters->next;
        reply_send(waiters->x, reply);
        free(waiters);
    }
}
