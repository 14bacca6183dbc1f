/* From a view to its response: a page or a redirect. */
#include "server/page/template.h"
#include "server/page/view.h"
#include "server/page/words.h"

void view_add_header(srv_exchange *x, const char *name, json_t *value)
{
    page_view *view = view_of(x);
    view->is_whole &= json_array_append_new(view->headers, json_pack("[so]", name, value)) == 0;
}

static void end_with(srv_exchange *x, page_reply reply)
{
    page_view *view = view_of(x);
    page_submission *submission = view->submission;
    reply.headers = json_incref(view->headers);
    const page_reply *sent = view->is_whole ? &reply : &reply_of_no_memory;
    view_close(x);
    if (submission)
        once_end(&((page_state *)x->service)->submissions, submission, sent);
    reply_send(x, sent);
    json_decref(reply.headers);
}

static void add_policies(srv_exchange *x)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
         "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        /* It sends no path either, and under no-referrer a form would lose its Origin. */
        {"Referrer-Policy", "strict-origin"},
    };
    for (size_t i = 0; i < COUNT(headers); i++)
        view_add_header(x, headers[i][0], json_string(headers[i][1]));
}

/* The layout knows `on_TEMPLATE`, and `in_memory` for the pages under that entry of the menu. */
static void describe_page(srv_exchange *x, const char *template)
{
    static const char *const of_memory[] = {"memories", "results",   "versions", "chats",
                                            "chat",     "documents", "compose",  NULL};
    json_t *flag = json_sprintf("on_%s", template);
    view_set(x, json_string_value(flag), json_true());
    json_decref(flag);
    view_set(x, "in_memory", json_boolean(is_among(template, of_memory)));
    view_set(x, "template", json_string(template));
    view_set(x, "page_title", json_string(words_for_page(template)));
    view_set(x, "place", query_from(json_incref(view_of(x)->place)));
    view_set(x, "back", place_address(x, json_object()));
}

void view_show(srv_exchange *x, unsigned status, const char *template)
{
    page_view *view = view_of(x);
    srv_buffer html = {0};
    if (status == 200 && x->secret) /* So the sign-in lasts for as long as the page is in use. */
        cookie_keep_key(x, x->secret);
    const char *done = cookie_take_notice(x);
    if (status == 200)
        view_set(x, "notice", words_for_notice(done));
    describe_page(x, template);
    add_policies(x);
    view->is_whole = view->is_whole && template_render("layout", view->data, &html);
    end_with(x,
             (page_reply){status, NULL, "text/html; charset=utf-8", buffer_data(&html), html.size});
    buffer_free(&html);
}

void view_fail(srv_exchange *x, unsigned status, const json_t *error)
{
    const page_view *view = view_of(x);
    bool can_edit = json_object_get(view->data, "draft") && view_is(x, "has_domain");
    view_set(x, "verdict", json_string(words_for_status(status)));
    view_set(x, "problem", words_for_error(status, error, is_signup(x->key)));
    view_show(x, status, view->retry ? view->retry : can_edit ? "compose" : "problem");
}

/* Takes `address`. */
static void go_to(srv_exchange *x, json_t *address, const char *done)
{
    view_add_header(x, "Location", address);
    if (done)
        cookie_leave_notice(x, done);
    end_with(x, (page_reply){.status = 303});
}

void view_redirect(srv_exchange *x, const char *path, const char *done)
{
    const char *scope = text_of(view_of(x)->data, "scope");
    go_to(x, json_sprintf("%s%s", path, scope ? scope : ""), done);
}

void view_return(srv_exchange *x, const char *done)
{
    go_to(x, place_address(x, json_object()), done);
}
