/* Writing: look up each ref, count each domain, and only then add. The task's state holds:
 *   documents  for each memory, the document that it would be
 *   results    for each memory, {stored, id}
 *   places     by document id, the first memory that has it
 *   new        by domain, the places of the memories to add
 * The phase is the place of the memory being looked up, and then of the domain being counted. */
#include <inttypes.h>

#include "backends/hosted/failure.h"
#include "backends/supermemory/supermemory.h"

enum { MAX_BATCH = 600 };

static json_t *entry(const mp_task *task, const char *name, json_int_t place)
{
    return json_array_get(mp_task_state(task, name), (size_t)place);
}

static const json_t *memory_at(const mp_task *task, int place)
{
    return json_array_get(json_object_get(task->args, "items"), (size_t)place);
}

static json_int_t first_place(const mp_task *task, json_int_t place)
{
    return mp_json_int(mp_task_state(task, "places"),
                       mp_json_text(entry(task, "documents", place), "id"));
}

static mp_step finish(mp_task *task)
{
    for (json_int_t i = 0; entry(task, "results", i); i++) {
        if (!mp_json_carry(entry(task, "results", i), "id",
                           entry(task, "results", first_place(task, i)), "id"))
            return mp_task_finish(task, NULL);
    }
    return mp_task_finish(task, json_pack("{s:O}", "items", mp_task_state(task, "results")));
}

static mp_step add_next_domain(mp_task *task);

static mp_step fail_in_part(mp_task *task, const json_t *receipt)
{
    const char *reason = mp_json_text(receipt, "error");
    mp_error_set(
        task->err, MP_SERVICE_ERROR,
        "Supermemory did not take every memory (\"%.200s\"), and keeps those that it took; "
        "items that have a `ref` are safe to send again",
        reason ? reason : "failed");
    return MP_STEP_FAILED;
}

static mp_step take_receipts(mp_task *task, json_t *answer)
{
    void *domain = json_object_iter(mp_task_state(task, "new"));
    const json_t *places = json_object_iter_value(domain);
    size_t count = json_array_size(places);
    for (size_t i = 0; i < count; i++) {
        const json_t *receipt =
            count > 1 ? json_array_get(json_object_get(answer, "results"), i) : answer;
        const json_t *status = json_object_get(receipt, "status");
        json_t *result = entry(task, "results", json_integer_value(json_array_get(places, i)));
        if (mp_json_is(status, "error") || mp_json_is(status, "failed"))
            return fail_in_part(task, receipt);
        if (!mp_json_text(receipt, "id"))
            return mp_http_unreadable(task, "an `id` for each memory");
        if (!mp_json_carry(result, "id", receipt, "id") ||
            !mp_json_put(result, "stored", json_true()))
            return mp_task_finish(task, NULL);
    }
    json_object_del(mp_task_state(task, "new"), json_object_iter_key(domain));
    return add_next_domain(task);
}

static mp_step fail_partway(mp_task *task)
{
    size_t written = 0;
    for (json_int_t i = 0; entry(task, "results", i); i++)
        written += mp_json_flag(entry(task, "results", i), "stored");
    mp_failure_add_progress(task->err, written);
    return MP_STEP_FAILED;
}

static json_t *batch_of(const mp_task *task, const json_t *places)
{
    json_t *body = json_pack("{s:[]}", "documents");
    for (size_t i = 0; i < json_array_size(places); i++) {
        json_t *document = entry(task, "documents", json_integer_value(json_array_get(places, i)));
        if (json_array_append(json_object_get(body, "documents"), document) != 0) {
            json_decref(body);
            return NULL;
        }
    }
    return body;
}

static mp_step add_next_domain(mp_task *task)
{
    void *domain = json_object_iter(mp_task_state(task, "new"));
    if (!domain)
        return finish(task);
    const json_t *places = json_object_iter_value(domain);
    mp_namespace name = mp_supermemory_namespace(json_object_iter_key(domain));
    mp_http http = {"POST", NULL, MP_REPEATABLE_CHANGE, take_receipts, .otherwise = fail_partway};
    if (json_array_size(places) > 1) {
        http.body = batch_of(task, places);
        return mp_http_send(task, http, "/ns/%s/document/batch", name.text);
    }
    http.body =
        json_incref(entry(task, "documents", json_integer_value(json_array_get(places, 0))));
    return mp_http_send(task, http, "/ns/%s/document", name.text);
}

static void *counted_domain(const mp_task *task)
{
    void *domain = json_object_iter(mp_task_state(task, "new"));
    for (int i = 0; i < task->phase; i++)
        domain = json_object_iter_next(mp_task_state(task, "new"), domain);
    return domain;
}

static mp_step count_next_domain(mp_task *task);

static mp_step check_limit(mp_task *task, int64_t total)
{
    int64_t most = task->target->max_memories;
    if (total + (int64_t)json_array_size(json_object_iter_value(counted_domain(task))) > most) {
        mp_error_set(task->err, MP_LIMIT_REACHED,
                     "this would take the domain over its limit of %" PRId64
                     " memories; forget some, or raise `max_memories`",
                     most);
        return MP_STEP_FAILED;
    }
    task->phase++;
    return count_next_domain(task);
}

static mp_step take_count(mp_task *task, json_t *answer)
{
    int64_t total = mp_supermemory_total(answer);
    return total < 0 ? mp_http_unreadable(task, "`totalItems`") : check_limit(task, total);
}

/* Here and in a look-up a 404 is believed: a server without these routes fails the add. */
static mp_step count_as_empty(mp_task *task)
{
    return mp_supermemory_was_missing(task) ? check_limit(task, 0) : MP_STEP_FAILED;
}

static mp_step count_next_domain(mp_task *task)
{
    void *domain = counted_domain(task);
    if (!domain || !task->target->max_memories)
        return add_next_domain(task);
    return mp_supermemory_count(task, json_object_iter_key(domain),
                                (mp_http){.then = take_count, .otherwise = count_as_empty});
}

static bool note_as_new(mp_task *task)
{
    const char *domain = mp_json_text(memory_at(task, task->phase), "domain");
    json_t *new = mp_task_state(task, "new");
    return (json_object_get(new, domain) || mp_json_put(new, domain, json_array())) &&
           mp_json_push(json_object_get(new, domain), json_integer(task->phase));
}

static bool check_same(mp_task *task, const json_t *stored)
{
    if (mp_supermemory_is_same(entry(task, "documents", task->phase), stored))
        return true;
    task->failed_item = (size_t)task->phase + 1;
    return mp_fail(task->err, MP_CONFLICT,
                   "this `ref` holds other content; forget that memory, or use another `ref`");
}

static mp_step look_up_next(mp_task *task);

static mp_step take_stored(mp_task *task, json_t *answer)
{
    if (!mp_json_text(answer, "id"))
        return mp_http_unreadable(task, "the document's `id`");
    if (!check_same(task, answer))
        return MP_STEP_FAILED;
    if (!mp_json_carry(entry(task, "results", task->phase), "id", answer, "id"))
        return mp_task_finish(task, NULL);
    task->phase++;
    return look_up_next(task);
}

static mp_step note_if_missing(mp_task *task)
{
    if (!mp_supermemory_was_missing(task))
        return MP_STEP_FAILED;
    if (!note_as_new(task))
        return mp_task_finish(task, NULL);
    task->phase++;
    return look_up_next(task);
}

/* Adding other content under a known id would append to that document. */
static mp_step look_up_next(mp_task *task)
{
    for (const json_t *memory; (memory = memory_at(task, task->phase)); task->phase++) {
        json_int_t first = first_place(task, task->phase);
        if (first != task->phase) {
            if (!check_same(task, entry(task, "documents", first)))
                return MP_STEP_FAILED;
        } else if (json_object_get(memory, "ref")) {
            mp_http http = {"GET", MP_NO_BODY, MP_READ, take_stored, .otherwise = note_if_missing};
            return mp_http_send(task, http, "/ns/%s/document/%s",
                                mp_supermemory_namespace(mp_json_text(memory, "domain")).text,
                                mp_json_text(entry(task, "documents", first), "id"));
        } else if (!note_as_new(task)) {
            return mp_task_finish(task, NULL);
        }
    }
    task->phase = 0;
    return count_next_domain(task);
}

static bool plan(mp_task *task, int place)
{
    json_t *document = mp_supermemory_document(memory_at(task, place), task->now);
    const char *id = mp_json_text(document, "id");
    return mp_json_push(mp_task_state(task, "documents"), document) &&
           mp_json_push(mp_task_state(task, "results"), json_pack("{s:b}", "stored", false)) &&
           (json_object_get(mp_task_state(task, "places"), id) ||
            mp_json_put(mp_task_state(task, "places"), id, json_integer(place)));
}

mp_step mp_supermemory_write(mp_task *task)
{
    if (memory_at(task, MAX_BATCH)) {
        mp_error_set(task->err, MP_TOO_LARGE,
                     "Supermemory takes up to 600 memories at once; send them in parts");
        return MP_STEP_FAILED;
    }
    task->state = json_pack("{s:[],s:[],s:{},s:{}}", "documents", "results", "places", "new");
    bool ok = task->state != NULL;
    for (int place = 0; ok && memory_at(task, place); place++)
        ok = plan(task, place);
    return ok ? look_up_next(task) : mp_task_finish(task, NULL);
}
