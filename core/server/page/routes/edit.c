/* Writing a memory, and editing one. The view's `draft` holds the form's fields. */
#include "server/buffer.h"
#include "server/page/handlers.h"

#define BLANKS " \t\r\n"

static bool is_blank(const char *text)
{
    return !text || !text[strspn(text, BLANKS)];
}

/* One to a line, since a tag may hold a comma. */
static json_t *split_tags(const char *text)
{
    json_t *tags = json_array();
    for (size_t size; tags && *(text += strspn(text, BLANKS)); text += size) {
        size_t kept = size = strcspn(text, "\n");
        while (strchr(BLANKS, text[kept - 1]))
            kept--;
        if (json_array_append_new(tags, json_stringn(text, kept)) != 0) {
            json_decref(tags);
            tags = NULL;
        }
    }
    return tags;
}

static json_t *join_tags(const json_t *tags)
{
    srv_buffer lines = {0};
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < json_array_size(tags); i++) {
        const json_t *tag = json_array_get(tags, i);
        is_whole = buffer_add(&lines, "\n", i > 0) &&
                   buffer_add(&lines, json_string_value(tag), json_string_length(tag));
    }
    json_t *text = is_whole ? json_string(buffer_data(&lines)) : NULL;
    buffer_free(&lines);
    return text;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; text && *text; text++)
        count += *text == '\n' || !text[1];
    return count;
}

/* False if it has ended the exchange. */
static bool open_draft(srv_exchange *x)
{
    if (!view_open_in_domain(x))
        return false;
    if (!is_blank(view_field(x, "content")))
        return exchange_admit_values(x, count_lines(view_field(x, "tags")));
    exchange_refuse(x, 0, error_new("invalid_argument", "a memory needs some text"));
    return false;
}

/* Takes `args`, and adds the draft's fields. */
static json_t *with_draft(srv_exchange *x, json_t *args)
{
    const char *label = view_field(x, "label"), *tags = view_field(x, "tags");
    json_t *fields = json_pack("{ssss*}", "content", view_field(x, "content"), "label",
                               label && is_blank(label) ? "" : label);
    if (json_object_update_new(args, fields) == 0 &&
        (!tags || json_object_set_new(args, "concepts", split_tags(tags)) == 0))
        return args;
    json_decref(args);
    return NULL;
}

static void on_added(srv_exchange *x, json_t *result)
{
    const char *done = view_is(x, "is_hosted") ? "sent" : "added";
    view_redirect(x, "/memories",
                  is_set(result, "stored") ? done
                  : text_of(result, "id")  ? "known"
                                           : "declined");
}

void page_add(srv_exchange *x)
{
    if (open_draft(x))
        view_operate(x, "write", with_draft(x, json_object()), on_added);
}

static json_t *with_etag(const char *id)
{
    return json_pack("{ss*sb}", "id", id, "with_etag", true);
}

static void show_editor(srv_exchange *x, json_t *memory)
{
    if (text_of(memory, "superseded_by")) {
        place_set(x, "in", json_string("memory"));
        place_set(x, "id", json_incref(json_object_get(memory, "id")));
        view_return(x, "outdated");
        return;
    }
    view_set(x, "draft",
             json_pack("{ssssssss*so}", "id", text_of(memory, "id"), "etag",
                       text_of(memory, "etag"), "content", text_of(memory, "content"), "label",
                       text_of(memory, "label"), "tags",
                       join_tags(json_object_get(memory, "concepts"))));
    view_set(x, "has_source", json_boolean(json_object_get(memory, "source")));
    view_show(x, 200, "compose");
}

void page_edit(srv_exchange *x)
{
    if (view_open_in_domain(x)) /* A backend that cannot update has no etag, and refuses this. */
        view_operate(x, "get", with_etag(exchange_query(x, "id")), show_editor);
}

static void refuse_as_conflict(srv_exchange *x, const char *message)
{
    exchange_refuse(x, 0, error_new("conflict", "%s", message));
}

static void offer_as_new(srv_exchange *x)
{
    json_t *draft = json_object_get(view_of(x)->data, "draft");
    json_object_del(draft, "id");
    json_object_del(draft, "etag");
}

/* The draft takes the new etag, so that a second Save is a choice made with both texts in view. */
static void explain_conflict(srv_exchange *x, json_t *memory)
{
    json_t *etag = json_object_get(memory, "etag");
    if (text_of(memory, "superseded_by")) {
        offer_as_new(x);
        refuse_as_conflict(x, "this memory became outdated while you were editing it; you can save "
                              "your words as a new one");
    } else if (same_text(json_string_value(etag), view_field(x, "etag"))) {
        refuse_as_conflict(x, "another memory already says exactly that");
    } else {
        json_t *draft = json_object_get(view_of(x)->data, "draft");
        view_of(x)->is_whole &= json_object_set(draft, "etag", etag) == 0;
        view_set(x, "rival", json_incref(memory));
        refuse_as_conflict(x, "this memory was changed while you were editing it, so your edit is "
                              "not saved yet");
    }
}

static void on_not_saved(srv_exchange *x, json_t *error)
{
    if (same_text(error_code(error), "conflict")) {
        view_operate(x, "get", with_etag(view_field(x, "id")), explain_conflict);
    } else if (same_text(error_code(error), "not_found")) {
        offer_as_new(x);
        exchange_refuse(x, 404,
                        error_new("conflict", "this memory was deleted while you were editing it; "
                                              "you can save your words as a new one"));
    } else {
        exchange_refuse(x, 0, json_incref(error));
    }
}

static void on_saved(srv_exchange *x, json_t *memory)
{
    (void)memory;
    view_return(x, "saved");
}

void page_save(srv_exchange *x)
{
    if (!open_draft(x))
        return;
    const char *etag = view_field(x, "etag");
    json_t *args =
        json_pack("{ss*ss}", "id", view_field(x, "id"), "if_match", is_blank(etag) ? "none" : etag);
    view_try(x, "update", with_draft(x, args), on_saved, on_not_saved);
}
