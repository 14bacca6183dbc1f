/* Adding, editing and deleting one memory. A text that is refused comes back in its form. */
#include "server/page/handlers.h"

/* Returns the text, or NULL if it has ended the exchange. */
static const char *take_draft(srv_exchange *x)
{
    page_view *view = view_of(x);
    const char *content = text_of(view->form, "content");
    view->retry = "compose";
    view_set(x, "draft", json_string(content ? content : ""));
    if (content && content[strspn(content, " \t\r\n")])
        return content;
    exchange_refuse(x, 0, error_new("invalid_argument", "a memory needs some text"));
    return NULL;
}

static void on_added(srv_exchange *x, json_t *result)
{
    const char *done = x->server->settings.is_hosted ? "sent" : "added";
    view_redirect(x, "/memories",
                  is_set(result, "stored") ? done
                  : text_of(result, "id")  ? "known"
                                           : "declined");
}

void page_add(srv_exchange *x)
{
    const char *content = view_open_in_domain(x) ? take_draft(x) : NULL;
    if (content)
        view_operate(x, "write", json_pack("{ss}", "content", content), on_added);
}

static void show_editor(srv_exchange *x, json_t *memory)
{
    view_set(x, "editing", json_incref(json_object_get(memory, "id")));
    view_set(x, "draft", json_incref(json_object_get(memory, "content")));
    view_show(x, 200, "compose");
}

void page_edit(srv_exchange *x)
{
    page_view *view = view_open_in_domain(x);
    if (view && !is_set(view->data, "can_update"))
        exchange_refuse(x, 0, error_new("unsupported", "memories cannot be edited on this server"));
    else if (view)
        view_operate(x, "get", json_pack("{ss*}", "id", exchange_query(x, "id")), show_editor);
}

static void on_saved(srv_exchange *x, json_t *memory)
{
    (void)memory;
    view_redirect(x, "/memories", "saved");
}

void page_save(srv_exchange *x)
{
    page_view *view = view_open_in_domain(x);
    if (!view)
        return;
    const char *id = text_of(view->form, "id");
    view_set(x, "editing", json_string(id ? id : ""));
    const char *content = take_draft(x);
    if (content)
        view_operate(x, "update", json_pack("{ss*ss}", "id", id, "content", content), on_saved);
}

static void on_deleted(srv_exchange *x, json_t *result)
{
    view_redirect(x, "/memories", count_of(result, "erased") ? "deleted" : "gone");
}

void page_delete(srv_exchange *x)
{
    page_view *view = view_open_in_domain(x);
    if (view)
        view_operate(x, "forget", json_pack("{ss*}", "id", text_of(view->form, "id")), on_deleted);
}
