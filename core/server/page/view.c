#include "server/page/view.h"

#include <sodium.h>
#include <stdlib.h>

#include "server/page/files.h"

static srv_list *submissions_of(srv_exchange *x)
{
    return &((page_state *)x->service)->submissions;
}

void view_set(srv_exchange *x, const char *name, json_t *value)
{
    page_view *view = view_of(x);
    view->is_whole &= json_object_set_new(view->data, name, value) == 0;
}

void view_close(srv_exchange *x)
{
    page_view *view = view_of(x);
    if (view) {
        json_decref(view->data);
        json_decref(view->headers);
        json_decref(view->place);
        json_decref(view->form.fields);
    }
    free(view);
    x->state = NULL;
}

/* Only these fields, since any other would hide the view's own value of that name. */
static json_t *draft_of(srv_exchange *x)
{
    return json_pack("{ssss*ss*ss*ss*}", "content", view_field(x, "content"), "label",
                     view_field(x, "label"), "tags", view_field(x, "tags"), "id",
                     view_field(x, "id"), "etag", view_field(x, "etag"));
}

page_view *view_start(srv_exchange *x)
{
    page_view *view = x->state = malloc(sizeof *view);
    if (!view) {
        reply_send(x, &reply_of_no_memory);
        return NULL;
    }
    *view = (page_view){.data = json_object(), .headers = json_array(), .place = place_read(x)};
    view->is_whole = view->data && view->headers && view->place;
    if (same_text(x->method, "POST"))
        view->form = form_read(exchange_header(x, "content-type"), x->body, x->body_size);

    /* Before the token and the key count, since the first request may have changed both. */
    page_submission *first = once_find(submissions_of(x), x, &view->form);
    if (first) {
        view_close(x);
        once_join(first, x);
        return NULL;
    }
    view_set(x, "version", json_string(page_files_version));
    view_set(x, "once", once_new_value());
    view_set(x, "allows_signup", json_boolean(x->server->settings.allows_signup));
    if (view_field(x, "content")) /* Whatever goes wrong, a memory that was typed comes back. */
        view_set(x, "draft", draft_of(x));
    if (x->secret)
        view_describe_key(x);
    return view;
}

/* Another site's Origin was refused before this. A form with no key has nothing else to show. */
static bool is_our_form(srv_exchange *x)
{
    const char *sent = view_field(x, "token");
    const char *token = text_of(view_of(x)->data, "token");
    if (!x->secret)
        return exchange_header(x, "origin") != NULL;
    return sent && strlen(sent) == strlen(token) && sodium_memcmp(sent, token, strlen(token)) == 0;
}

static page_view *refuse(srv_exchange *x, json_t *error)
{
    exchange_refuse(x, 0, error);
    return NULL;
}

/* Or a page left open under another key could erase this key's domain in the place of its own. */
static bool admits_domain(srv_exchange *x, json_t **error)
{
    const char *domain = exchange_query(x, "domain");
    if (!domain || !x->secret)
        return true;
    json_t *question = json_pack("{ssss}", "ask", "admit_domain", "domain", domain);
    json_t *answer = client_answer(x->client, question, error);
    bool is_admitted = answer != NULL;
    json_decref(answer);
    return is_admitted;
}

page_view *view_open(srv_exchange *x)
{
    static const char *const fields[] = {"token",      "once",    "content",  "label",    "tags",
                                         "id",         "etag",    "standing", "thread",   "confirm",
                                         "key",        "message", "file",     "encoding", "column",
                                         "date_order", "format",  NULL};
    json_t *error = NULL;
    page_view *view = view_start(x);
    if (!view)
        return NULL;
    if (!view->is_whole || !admits_domain(x, &error))
        return refuse(x, error);
    if (!same_text(x->method, "POST"))
        return view;
    if (!view->form.fields)
        return refuse(
            x, error_new("invalid_request", "the form is not URL-encoded or multipart UTF-8 text"));
    if (!is_our_form(x))
        return refuse(x, error_new("forbidden", "that form was out of date or not from this page, "
                                                "so nothing was changed; try again from here"));
    const char *unknown = key_outside(view->form.fields, fields);
    if (unknown)
        return refuse(x, error_unknown("field", unknown));
    view->submission = once_begin(submissions_of(x), x, &view->form);
    return view;
}

page_view *view_open_in_domain(srv_exchange *x)
{
    page_view *view = view_open(x);
    if (!view || view_is(x, "has_domain"))
        return view;
    view_redirect(x, "/domains", NULL);
    return NULL;
}

/* Takes `args`. */
static json_t *in_domain(srv_exchange *x, json_t *args)
{
    const char *domain = view_of(x)->domain;
    if (!domain || json_object_set_new(args, "domain", json_string(domain)) == 0)
        return args;
    json_decref(args);
    return NULL;
}

void view_operate(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *next)
{
    exchange_operate(x, operation, in_domain(x, args), next);
}

static void on_tried(void *x, json_t *result, json_t *error)
{
    if (result)
        view_of(x)->on_result(x, result);
    else
        view_of(x)->on_error(x, error);
}

void view_try(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *on_result,
              srv_exchange_next *on_error)
{
    view_of(x)->on_result = on_result;
    view_of(x)->on_error = on_error;
    json_t *request = json_pack("{ssso}", "op", operation, "args", in_domain(x, args));
    if (!calls_start(x->server->calls, x->client, request, on_tried, x))
        on_error(x, NULL);
}
