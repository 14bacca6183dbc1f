/* `forget`, which is not answered until the text has left the store's files. */
#include "backends/own/filtering/match.h"
#include "backends/own/filtering/walk.h"
#include "backends/own/memories/removal.h"
#include "backends/own/recall/given.h"
#include "backends/own/rows/find.h"
#include "base/array.h"

static bool only_counts(const mp_task *task)
{
    return mp_json_flag(task->args, "dry_run");
}

typedef struct {
    mp_removal removal;
    mp_domain domain;
    int64_t count; /* Of those that a read could have given. */
} forgetting;

/* Ends with the last domain first. */
static bool turn_to(forgetting *f, const char *name)
{
    mp_txn *txn = f->removal.txn;
    bool ok = mp_removal_end(&f->removal, true);
    f->removal = (mp_removal){txn, .domain = &f->domain};
    return ok && (only_counts(txn->task) ? mp_domain_find(txn, name, MP_TO_WRITE, &f->domain)
                                         : mp_domain_lock(txn, name, &f->domain));
}

static bool take(forgetting *f, mp_row_key key, const json_t *memory)
{
    const mp_task *task = f->removal.txn->task;
    f->count += !mp_row_is_expired(task, memory);
    return only_counts(task) || mp_removal_add(&f->removal, key, memory);
}

static bool take_named(forgetting *f, mp_row_key key, json_t *seen)
{
    mp_txn *txn = f->removal.txn;
    json_t *memory = mp_row_load(txn, key);
    const char *id = mp_json_text(memory, "id");
    bool ok = memory && (json_object_get(seen, id) ||
                         ((mp_json_put(seen, id, json_true()) || mp_no_memory(txn->err)) &&
                          mp_domain_may_change(txn, &f->domain, memory) && take(f, key, memory)));
    json_decref(memory);
    return ok;
}

/* Finds the row, and turns to its domain. */
static bool reach(forgetting *f, mp_id id, mp_row_key *key)
{
    mp_txn *txn = f->removal.txn;
    if (!mp_row_find_any(txn, txn->task->domain, id, key))
        return false;
    if (!key->domain_id || key->domain_id == f->domain.id)
        return true;
    json_t *memory = txn->task->domain ? NULL : mp_row_load(txn, *key);
    const char *name = memory ? mp_json_text(memory, "domain") : txn->task->domain;
    bool ok = name && turn_to(f, name);
    json_decref(memory);
    return ok;
}

static bool take_by_ids(forgetting *f, json_t *seen)
{
    const json_t *ids = json_object_get(f->removal.txn->task->args, "ids");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        mp_id id;
        mp_row_key key;
        if (mp_id_parse(json_string_value(json_array_get(ids, i)), &id) &&
            !(reach(f, id, &key) && (!key.domain_id || take_named(f, key, seen))))
            return false;
    }
    return true;
}

static bool take_by_ref(forgetting *f, json_t *seen)
{
    mp_txn *txn = f->removal.txn;
    mp_row_key key;
    return mp_domain_find(txn, txn->task->domain, MP_TO_WRITE, &f->domain) &&
           mp_row_find_ref(txn, &f->domain, mp_json_text(txn->task->args, "ref"), &key) &&
           (!key.domain_id || (turn_to(f, txn->task->domain) && take_named(f, key, seen)));
}

static json_t *forget_named(mp_txn *txn)
{
    forgetting f = {.removal.txn = txn};
    json_t *seen = mp_own_made(txn, json_object());
    bool ok =
        seen && (json_object_get(txn->task->args, "ids") ? take_by_ids : take_by_ref)(&f, seen);
    json_decref(seen);
    return mp_removal_end(&f.removal, ok)
               ? mp_own_made(txn, json_pack("{s:I}", "erased", (json_int_t)f.count))
               : NULL;
}

/* In a room, a member's filters pass over what others wrote. */
static bool take_if_matching(forgetting *f, mp_row_key key)
{
    mp_txn *txn = f->removal.txn;
    json_t *memory = mp_row_load(txn, key);
    bool is_chosen = memory && mp_row_is_in_period(txn->task, memory) &&
                     mp_filters_match(txn->task->args, memory) &&
                     mp_domain_lets_change(&f->domain, memory);
    bool ok = memory && (!is_chosen || take(f, key, memory));
    json_decref(memory);
    return ok;
}

static bool is_whole_thread(const json_t *args)
{
    static const char *const others[] = {"kind",  "speaker", "ref_prefix",
                                         "where", "since",   "until"};
    size_t i = 0;
    while (i < MP_COUNT(others) && !json_object_get(args, others[i]))
        i++;
    return i == MP_COUNT(others);
}

/* Takes the task's state, `{erased, after, end}`, one batch further. What is written after the
 * first batch is from `end` on, and stays. */
static json_t *forget_batch(mp_txn *txn)
{
    const json_t *state = txn->task->state;
    forgetting f = {.removal.txn = txn, .count = mp_json_int(state, "erased")};
    mp_walk walk = {txn, .has_begun = state != NULL, .after.key.seq = mp_json_int(state, "after")};
    bool ok =
        mp_domain_find(txn, txn->task->domain, MP_TO_WRITE, &f.domain) &&
        (!f.domain.id || (turn_to(&f, txn->task->domain) && mp_walk_on(&walk, MP_REMOVAL_ROWS)));
    int64_t end = state ? mp_json_int(state, "end") : f.domain.next_seq;
    int64_t after = end;
    const mp_position *places = MP_ITEMS(mp_position, walk.places);
    size_t count = MP_LENGTH(mp_position, walk.places);
    size_t at = 0;
    for (; ok && at < count && places[at].key.seq < end && f.removal.chars < MP_REMOVAL_CHARS;
         at++) {
        mp_walk_expect_rows(&walk, at);
        ok = take_if_matching(&f, places[at].key);
    }
    if (at && (at == MP_REMOVAL_ROWS || f.removal.chars >= MP_REMOVAL_CHARS))
        after = places[at - 1].key.seq;
    mp_walk_free(&walk);
    const char *thread = mp_json_text(txn->task->args, "thread");
    ok = ok && (state || !thread || only_counts(txn->task) || !is_whole_thread(txn->task->args) ||
                mp_given_drop(txn, thread));
    return mp_removal_end(&f.removal, ok)
               ? mp_own_made(txn, json_pack("{s:I,s:I,s:I}", "erased", (json_int_t)f.count, "after",
                                            (json_int_t)after, "end", (json_int_t)end))
               : NULL;
}

static mp_step forget_matching(mp_task *task)
{
    mp_step step = mp_own_transact(task, only_counts(task) ? MP_READING : MP_WRITING, forget_batch);
    if (step != MP_STEP_DONE)
        return step;
    json_decref(task->state);
    task->state = json_incref(task->result);
    if (mp_json_int(task->state, "after") < mp_json_int(task->state, "end"))
        return MP_STEP_MORE;
    step =
        mp_task_finish(task, json_pack("{s:O}", "erased", json_object_get(task->state, "erased")));
    task->resume = mp_own_scrub;
    return step == MP_STEP_DONE && !only_counts(task) ? mp_own_scrub(task) : step;
}

mp_step mp_own_forget(mp_task *task)
{
    if (!json_object_get(task->args, "ids") && !json_object_get(task->args, "ref"))
        return forget_matching(task);
    return only_counts(task) ? mp_own_transact(task, MP_READING, forget_named)
                             : mp_own_transact_and_scrub(task, forget_named);
}
