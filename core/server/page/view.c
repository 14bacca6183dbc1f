#include "server/page/view.h"

#include <sodium.h>
#include <stdlib.h>

#include "server/page/files.h"
#include "server/page/form.h"
#include "server/page/template.h"
#include "server/page/words.h"

void view_set(srv_exchange *x, const char *name, json_t *value)
{
    page_view *view = view_of(x);
    view->is_whole &= json_object_set_new(view->data, name, value) == 0;
}

static bool admits(srv_exchange *x, const char *operation, json_t *args)
{
    json_t *error = NULL;
    json_t *question = json_pack("{ssssso}", "ask", "admit", "op", operation, "args", args);
    json_decref(client_answer(x->client, question, &error));
    bool is_supported = !same_text(error_code(error), "unsupported");
    json_decref(error);
    return is_supported;
}

static void describe_backend(srv_exchange *x)
{
    static const char *const operations[] = {"recent", "stats", "update", "export", "erase"};
    for (size_t i = 0; i < COUNT(operations); i++) {
        json_t *name = json_sprintf("can_%s", operations[i]);
        view_set(x, json_string_value(name), json_boolean(admits(x, operations[i], json_object())));
        json_decref(name);
    }
    view_set(x, "has_history",
             json_boolean(admits(x, "recent", json_pack("{sb}", "include_superseded", true))));
}

/* Only the key's holder can know it. It also fails a form left open under another key. */
static json_t *form_token(const char *secret)
{
    static const unsigned char purpose[] = "mempin page form token";
    unsigned char hash[crypto_generichash_BYTES_MIN];
    char hex[2 * sizeof hash + 1];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)secret, strlen(secret), purpose,
                       sizeof purpose);
    return json_string(sodium_bin2hex(hex, sizeof hex, hash, sizeof hash));
}

static const char *parameter(srv_exchange *x, const char *name)
{
    const char *value = exchange_query(x, name);
    return value && value[strspn(value, " \t")] ? value : NULL;
}

static json_t *place_of(const page_view *view, const char *done)
{
    return query_from(json_pack("{ss*ss*ss*ss*}", "domain", view->domain, "q", view->query,
                                "cursor", view->cursor, "done", done));
}

static void describe_visitor(srv_exchange *x)
{
    page_view *view = view_of(x);
    bool is_confined = text_of(x->key, "domain") != NULL;
    view->domain = is_confined ? NULL : parameter(x, "domain");
    view->query = parameter(x, "q");
    view->cursor = parameter(x, "cursor");
    view_set(x, "token", form_token(x->secret));
    view_set(x, "is_confined", json_boolean(is_confined));
    view_set(x, "has_signed_up", json_boolean(is_signup(x->key)));
    view_set(x, "has_domain", json_boolean(is_confined || view->domain));
    view_set(x, "chosen", json_string(view->domain ? view->domain : ""));
    view_set(x, "query", json_string(view->query ? view->query : ""));
    view_set(x, "scope", query_from(json_pack("{ss*}", "domain", view->domain)));
    view_set(x, "place", place_of(view, NULL));
    describe_backend(x);
}

static page_view *view_new(srv_exchange *x)
{
    page_view *view = x->state = malloc(sizeof *view);
    if (!view)
        return NULL;
    *view = (page_view){.data = json_object(), .is_whole = true};
    view_set(x, "version", json_string(page_files_version));
    view_set(x, "allows_signup", json_boolean(x->server->settings.allows_signup));
    view_set(x, "notice", json_string(words_for_notice(exchange_query(x, "done"))));
    if (x->secret)
        describe_visitor(x);
    return view;
}

void view_close(srv_exchange *x)
{
    page_view *view = view_of(x);
    if (view) {
        json_decref(view->data);
        json_decref(view->form);
    }
    free(view);
    x->state = NULL;
}

/* Another site's Origin was refused before this. A form with no key has nothing else to show. */
static bool is_our_form(srv_exchange *x)
{
    const char *sent = text_of(view_of(x)->form, "token");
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
    static const char *const fields[] = {"token", "content", "id", "confirm", "key", NULL};
    json_t *error = NULL;
    page_view *view = view_new(x);
    if (!view || !view->is_whole || !admits_domain(x, &error))
        return refuse(x, error);
    if (!same_text(x->method, "POST"))
        return view;
    view->form = form_read(x->body, x->body_size);
    if (!view->form)
        return refuse(x, error_new("invalid_request", "the form is not URL-encoded UTF-8 text"));
    if (!is_our_form(x))
        return refuse(x, error_new("forbidden", "that form is out of date or not from this page, "
                                                "so nothing was changed; reload it and try again"));
    const char *unknown = key_outside(view->form, fields);
    return unknown ? refuse(x, error_unknown("field", unknown)) : view;
}

page_view *view_open_in_domain(srv_exchange *x)
{
    page_view *view = view_open(x);
    if (!view || is_set(view->data, "has_domain"))
        return view;
    view->query = view->cursor = NULL;
    view_redirect(x, "/domains", NULL);
    return NULL;
}

void view_operate(srv_exchange *x, const char *operation, json_t *args, srv_exchange_next *next)
{
    const char *domain = view_of(x)->domain;
    if (domain && json_object_set_new(args, "domain", json_string(domain)) != 0) {
        json_decref(args);
        args = NULL;
    }
    exchange_operate(x, operation, args, next);
}

static void show_no_memory(srv_exchange *x)
{
    static const char text[] = "The server ran out of memory. Try again.\n";
    view_close(x);
    exchange_respond(x, 503, "text/plain; charset=utf-8", text, strlen(text));
}

static void add_policies(srv_exchange *x)
{
    exchange_add_header(x, "Content-Security-Policy",
                        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
                        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'");
    exchange_add_header(x, "Cross-Origin-Opener-Policy", "same-origin");
    exchange_add_header(x, "Cross-Origin-Resource-Policy", "same-origin");
    /* It sends no path either, and under no-referrer a form would lose its Origin. */
    exchange_add_header(x, "Referrer-Policy", "strict-origin");
}

void view_show(srv_exchange *x, unsigned status, const char *template)
{
    srv_buffer html = {0};
    json_t *flag = json_sprintf("on_%s", template);
    view_set(x, json_string_value(flag), json_true());
    view_set(x, "template", json_string(template));
    if (view_of(x)->is_whole && template_render("layout", view_of(x)->data, &html)) {
        view_close(x);
        add_policies(x);
        exchange_respond(x, status, "text/html; charset=utf-8", buffer_data(&html), html.size);
    } else {
        show_no_memory(x);
    }
    json_decref(flag);
    buffer_free(&html);
}

void view_fail(srv_exchange *x, unsigned status, const json_t *error, const char *template)
{
    if (!view_of(x) && !view_new(x)) {
        show_no_memory(x);
        return;
    }
    view_set(x, "notice", json_null());
    view_set(x, "heading", json_string(words_for_status(status)));
    view_set(x, "problem", words_for_error(status, error));
    view_show(x, status, template);
}

void view_redirect(srv_exchange *x, const char *path, const char *done)
{
    json_t *place = place_of(view_of(x), done);
    if (!place) {
        show_no_memory(x);
        return;
    }
    view_close(x);
    exchange_add_header(x, "Location", "%s%s", path, json_string_value(place));
    json_decref(place);
    exchange_respond(x, 303, NULL, NULL, 0);
}
