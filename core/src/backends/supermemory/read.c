/* `get` and `recent`, which read documents: chunks and facts appear only some time after a write.
 * A cursor is the number of documents before its page. For `recent` the task's state holds:
 *   documents  those of the page that are still to be read
 *   items      the memories so far
 *   offset, total, characters   of the next document, of the namespace, and of `items` */
#include <stdlib.h>

#include "backends/supermemory/supermemory.h"
#include "base/ascii.h"
#include "base/text.h"

static json_t *memory_of(const mp_task *task, const json_t *document)
{
    static const char *const stand_ins[] = {"content", "summary", "title"};
    const char *id = mp_json_text(document, "id");
    for (size_t i = 0; i < MP_COUNT(stand_ins); i++) {
        if (mp_json_text(document, stand_ins[i]))
            return mp_supermemory_memory(task, id, json_object_get(document, stand_ins[i]),
                                         document);
    }
    json_t *nothing = json_string("");
    json_t *memory = nothing ? mp_supermemory_memory(task, id, nothing, document) : NULL;
    json_decref(nothing);
    return memory;
}

static mp_step take_document(mp_task *task, json_t *answer)
{
    if (!mp_json_text(answer, "id"))
        return mp_http_unreadable(task, "the document's `id`");
    return mp_task_finish(task, memory_of(task, answer));
}

static mp_step not_found(mp_task *task)
{
    mp_fail_as_unknown_id(task->err);
    return MP_STEP_FAILED;
}

static mp_step after_failed_get(mp_task *task)
{
    return mp_supermemory_if_missing(task, not_found);
}

mp_step mp_supermemory_get(mp_task *task)
{
    mp_http http = {"GET", MP_NO_BODY, MP_READ, take_document, .otherwise = after_failed_get};
    return mp_http_send(task, http, "/ns/%s/document/%s", MP_NAMESPACE_OF(task),
                        mp_json_text(task->args, "id"));
}

static int64_t raise_by(const mp_task *task, const char *name, int64_t amount)
{
    json_integer_set(mp_task_state(task, name), mp_json_int(task->state, name) + amount);
    return mp_json_int(task->state, name);
}

static mp_step finish_page(mp_task *task)
{
    int64_t offset = mp_json_int(task->state, "offset");
    bool has_more = offset < mp_json_int(task->state, "total");
    return mp_task_finish(
        task, json_pack("{s:O,s:o}", "items", mp_task_state(task, "items"), "next_cursor",
                        has_more ? json_string(mp_number_of(offset).text) : json_null()));
}

static void pass_document(mp_task *task)
{
    json_array_remove(mp_task_state(task, "documents"), 0);
    raise_by(task, "offset", 1);
}

static bool add_memory(mp_task *task, const json_t *document)
{
    json_t *memory = memory_of(task, document);
    const json_t *content = json_object_get(memory, "content");
    if (!mp_json_push(mp_task_state(task, "items"), memory))
        return false;
    size_t length = mp_text_length(json_string_value(content), json_string_length(content));
    pass_document(task);
    if (raise_by(task, "characters", (int64_t)length) >= mp_json_int(task->args, "max_chars"))
        json_array_clear(mp_task_state(task, "documents"));
    return true;
}

static mp_step read_on(mp_task *task);

static mp_step take_content(mp_task *task, json_t *answer)
{
    if (!mp_json_text(answer, "id"))
        return mp_http_unreadable(task, "the document's `id`");
    return add_memory(task, answer) ? read_on(task) : mp_task_finish(task, NULL);
}

static mp_step pass_if_deleted(mp_task *task)
{
    if (!mp_supermemory_was_missing(task))
        return MP_STEP_FAILED;
    pass_document(task);
    return read_on(task);
}

static mp_step read_on(mp_task *task)
{
    for (const json_t *next; (next = json_array_get(mp_task_state(task, "documents"), 0));) {
        if (!mp_json_text(next, "content")) {
            mp_http http = {"GET", MP_NO_BODY, MP_READ, take_content, .otherwise = pass_if_deleted};
            return mp_http_send(task, http, "/ns/%s/document/%s", MP_NAMESPACE_OF(task),
                                mp_json_text(next, "id"));
        }
        if (!add_memory(task, next))
            return mp_task_finish(task, NULL);
    }
    return finish_page(task);
}

static int64_t page_size(const mp_task *task)
{
    int64_t limit = mp_json_int(task->args, "limit");
    return limit < MP_SUPERMEMORY_PAGE ? limit : MP_SUPERMEMORY_PAGE;
}

static mp_step take_list(mp_task *task, json_t *answer)
{
    const json_t *documents = json_object_get(answer, "documents");
    int64_t total = mp_supermemory_total(answer);
    if (!json_is_array(documents) || total < 0)
        return mp_http_unreadable(task, "a list of `documents` and its `totalItems`");
    size_t size = (size_t)page_size(task);
    for (size_t i = (size_t)mp_json_int(task->state, "offset") % size;
         i < json_array_size(documents) && i < size; i++) {
        if (!mp_json_text(json_array_get(documents, i), "id"))
            return mp_http_unreadable(task, "each document's `id`");
        if (json_array_append(mp_task_state(task, "documents"), json_array_get(documents, i)) != 0)
            return mp_task_finish(task, NULL);
    }
    /* An empty page is the last, or its cursor would lead back to it. */
    raise_by(task, "total", json_array_size(mp_task_state(task, "documents")) ? total : 0);
    return read_on(task);
}

static mp_step list(mp_task *task, json_t *body, mp_step (*otherwise)(mp_task *task))
{
    int64_t size = page_size(task);
    return mp_http_send(task, (mp_http){"POST", body, MP_READ, take_list, .otherwise = otherwise},
                        "/ns/%s/list/documents?page=%s&limit=%s", MP_NAMESPACE_OF(task),
                        mp_number_of((mp_json_int(task->state, "offset") / size) + 1).text,
                        mp_number_of(size).text);
}

static mp_step after_failed_list(mp_task *task)
{
    return mp_supermemory_if_missing(task, finish_page);
}

/* Not every revision of v5 can list content, and one that cannot refuses to be asked. */
static mp_step list_without_content(mp_task *task)
{
    return task->err->http.status == 400 ? list(task, json_object(), after_failed_list)
                                         : after_failed_list(task);
}

mp_step mp_supermemory_recent(mp_task *task)
{
    enum { MAX_DIGITS = 10 };
    const char *cursor = mp_json_text(task->args, "cursor");
    if (cursor && (cursor[strspn(cursor, MP_DIGITS)] || strlen(cursor) > MAX_DIGITS)) {
        mp_error_set(task->err, MP_INVALID_ARGUMENT,
                     "`cursor` is not one that an earlier page gave; leave it out to start again");
        return MP_STEP_FAILED;
    }
    task->state = json_pack("{s:[],s:[],s:I,s:i,s:i}", "documents", "items", "offset",
                            cursor ? strtoll(cursor, NULL, 10) : 0, "total", 0, "characters", 0);
    if (!task->state)
        return mp_task_finish(task, NULL);
    return list(task, json_pack("{s:{s:b}}", "include", "content", true), list_without_content);
}
