/* `recent` and `export`. A cursor stands for a whole batch, so a page is made of whole batches. The
 * result holds those taken so far, and the cursor after them. `phase` counts the requests, and
 * `state` is the size of the last. */
#include "backends/mnemoverse/atom.h"
#include "backends/mnemoverse/mnemoverse.h"
#include "base/ascii.h"

/* A model's page is small, and small batches fill it more closely. */
enum { BATCH_FOR_MODEL = 10, BATCH_FOR_CODE = 100, MAX_REQUESTS = 16, LONGEST_CURSOR = 512 };

static mp_step ask_for(mp_task *task, size_t count);

static json_t *taken(const mp_task *task)
{
    return json_object_get(task->result, "items");
}

static size_t still_wanted(const mp_task *task)
{
    size_t wanted = (size_t)mp_json_int(task->args, "limit") - json_array_size(taken(task));
    size_t batch = task->is_for_model ? BATCH_FOR_MODEL : BATCH_FOR_CODE;
    return wanted < batch ? wanted : batch;
}

static bool is_usable(const json_t *cursor)
{
    static const char alphabet[] = MP_ALPHANUMERIC "_=-";
    size_t size = json_string_length(cursor);
    return size && size <= LONGEST_CURSOR && strspn(json_string_value(cursor), alphabet) == size;
}

static bool fits(const mp_task *task, const json_t *batch)
{
    return mp_json_size(taken(task)) + mp_json_size(batch) <=
           (size_t)mp_json_int(task->args, "max_chars");
}

static mp_step after_failure(mp_task *task)
{
    mp_error *err = task->err;
    if (task->is_for_model && json_array_size(taken(task))) {
        task->diagnostics = json_pack("{s:s}", "ended_early", mp_code_name(err->code));
        return task->diagnostics ? MP_STEP_DONE : mp_task_finish(task, NULL);
    }
    if (err->http.status == 404 && err->code == MP_SERVICE_ERROR && task->phase == 1) {
        mp_error_prefix(err, "there is no feed here, so search with `order_by` recency instead: ");
        err->code = MP_UNSUPPORTED;
    }
    return MP_STEP_FAILED;
}

static mp_step follow(mp_task *task, json_t *cursor, bool may_go_on)
{
    bool is_last = !cursor || json_is_null(cursor) || mp_json_is(cursor, "");
    bool is_stuck = json_equal(cursor, json_object_get(task->result, "next_cursor"));
    if (!is_last && (is_stuck || !is_usable(cursor))) {
        /* Code would take a missing cursor for the end, and an export would be cut short. */
        if (!task->is_for_model || !json_array_size(taken(task)))
            return mp_http_unreadable(task, "a usable `next_cursor`");
        json_object_del(task->result, "next_cursor");
        return MP_STEP_DONE;
    }
    if (!mp_json_put(task->result, "next_cursor", is_last ? json_null() : json_incref(cursor)))
        return mp_task_finish(task, NULL);
    if (is_last)
        return mp_mnemoverse_explain(task);
    /* An export's caller follows cursors to the end, so empty pages would keep it going for ever.
     */
    if (task->op == MP_OP_EXPORT && !json_array_size(taken(task)))
        return task->phase < MAX_REQUESTS ? ask_for(task, still_wanted(task))
                                          : mp_http_unreadable(task, "a memory on page after page");
    if (!may_go_on || !still_wanted(task) || task->phase >= MAX_REQUESTS)
        return MP_STEP_DONE;
    return ask_for(task, still_wanted(task));
}

static mp_step take_batch(mp_task *task, json_t *answer)
{
    size_t sent = json_array_size(json_object_get(answer, "items"));
    size_t asked = (size_t)json_integer_value(task->state);
    json_t *batch = NULL;
    /* A surplus could be neither kept within `limit` nor dropped without a gap. */
    if (sent > asked)
        mp_http_unreadable(task, "keeping to the `limit` asked for");
    else
        batch = mp_atom_list(task, answer);
    if (!batch)
        return after_failure(task);
    bool is_first = !json_array_size(taken(task));
    bool has_room = fits(task, batch);
    bool was_halved = asked < still_wanted(task);
    bool is_wanted = has_room || (is_first && json_array_size(batch) <= 1);
    bool ok = !is_wanted || json_array_extend(taken(task), batch) == 0;
    json_decref(batch);
    if (!ok)
        return mp_task_finish(task, NULL);
    if (is_wanted)
        return follow(task, json_object_get(answer, "next_cursor"),
                      sent && has_room && !was_halved);
    return is_first ? ask_for(task, sent / 2) : MP_STEP_DONE;
}

static mp_step ask_for(mp_task *task, size_t count)
{
    task->phase++;
    json_decref(task->state);
    task->state = json_integer((json_int_t)count);
    json_t *cursor = json_object_get(task->result, "next_cursor");
    json_t *body = json_pack("{s:O,s:O*}", "limit", task->state, "cursor",
                             json_is_null(cursor) ? NULL : cursor);
    mp_http http = {"POST", mp_atom_filtered(task, body), MP_READ, take_batch,
                    .otherwise = after_failure};
    return mp_http_send(task, http, "/memory/recent");
}

mp_step mp_mnemoverse_feed(mp_task *task)
{
    json_t *page =
        json_pack("{s:[],s:O?}", "items", "next_cursor", json_object_get(task->args, "cursor"));
    return mp_task_finish(task, page) == MP_STEP_DONE ? ask_for(task, still_wanted(task))
                                                      : MP_STEP_FAILED;
}
