/* `sweep`: erases what has expired, a batch at a time. */
#include "backends/own/memories/removal.h"
#include "backends/own/transaction/table.h"

/* The task's state is `{erased, from, due?}`. `from` is the id of the first domain that is yet to
 * be looked at, or 0 after the last. `due` is one that has expired rows. */

static json_t *find_named(mp_txn *txn)
{
    static const char sql[] = "SELECT 1 WHERE EXISTS (" MP_EXPIRED_IN("$1", "$2", "$3") ")";
    const mp_task *task = txn->task;
    mp_domain domain;
    int64_t is_due = 0;
    if (!mp_domain_find(txn, task->domain, MP_TO_WRITE, &domain) ||
        !mp_db_int(txn->db, MP_SQL(sql, mp_int(domain.id), MP_EXPIRY(txn)), &is_due, txn->err))
        return NULL;
    if (!is_due)
        return mp_own_made(txn, json_pack("{s:i}", "from", 0));
    return mp_own_made(txn, json_pack("{s:i,s:[{s:I,s:s,s:s}]}", "from", 0, "due", "id",
                                      (json_int_t)domain.id, "name", task->domain, "account",
                                      task->target->account));
}

/* Looks at a few thousand domains, so that a step is short however many there are. */
static json_t *find_next(mp_txn *txn)
{
    enum { WINDOW = 2000 };
    /* clang-format off */
    static const char sql[] =
        "SELECT d.id, d.name, coalesce(a.name, $3) FROM domain d"
        " LEFT JOIN account a ON a.id = d.account_id"
        " WHERE d.id >= $1 AND d.id < $2 AND d.name IS NOT NULL AND ($4 = 1 OR a.name = $3 OR"
        " (d.account_id = 0 AND EXISTS (SELECT 1 FROM member b"
        "  WHERE b.room_id = substr(d.name, length('" MP_ROOM_PREFIX "') + 1) AND b.is_active = 1"
        "  AND b.can_write = 1 AND b.account_id = (SELECT id FROM account WHERE name = $3))))"
        " AND EXISTS (" MP_EXPIRED_IN("d.id", "$5", "$6") ") ORDER BY d.id LIMIT 1";
    /* clang-format on */
    static const char next[] = "SELECT min(id) FROM domain WHERE id >= $1";
    static const mp_column columns[] = {
        {"id", .form = MP_AS_INTEGER}, {.key = "name"}, {.key = "account"}, {0}};
    const mp_task *task = txn->task;
    int64_t from = mp_json_int(task->state, "from");
    mp_sql query = MP_SQL(sql, mp_int(from), mp_int(from + WINDOW), mp_text(task->target->account),
                          mp_int(mp_json_flag(task->args, "all_accounts")), MP_EXPIRY(txn));
    json_t *found = mp_table_list(txn, "due", query, columns);
    int64_t due = mp_json_int(json_array_get(json_object_get(found, "due"), 0), "id");
    int64_t rest = 0;
    if (found &&
        mp_db_int(txn->db, MP_SQL(next, mp_int(due ? due + 1 : from + WINDOW)), &rest, txn->err) &&
        (mp_json_put(found, "from", json_integer(rest)) || mp_no_memory(txn->err)))
        return found;
    json_decref(found);
    return NULL;
}

static const json_t *due_domain(const mp_task *task)
{
    return json_array_get(json_object_get(task->state, "due"), 0);
}

static json_t *sweep_batch(mp_txn *txn)
{
    const json_t *state = txn->task->state;
    mp_domain domain;
    if (!mp_domain_lock_for_upkeep(txn, mp_json_int(due_domain(txn->task), "id"), &domain))
        return NULL;
    int64_t before = domain.memories;
    if (domain.has_expired && !mp_remove_expired(txn, &domain, MP_REMOVAL_ROWS))
        return NULL;
    json_int_t erased = mp_json_int(state, "erased") + before - domain.memories;
    if (domain.has_expired)
        return mp_own_made(txn, json_pack("{s:I}", "erased", erased));
    return mp_own_made(txn, json_pack("{s:I,s:[]}", "erased", erased, "due"));
}

/* As the domain's owner, so as to take the locks that its writers take. */
static mp_step sweep_due(mp_task *task)
{
    const mp_target *target = task->target;
    const char *domain = task->domain;
    mp_target as_owner = *target;
    as_owner.account = mp_json_text(due_domain(task), "account");
    task->target = &as_owner;
    task->domain = mp_json_text(due_domain(task), "name");
    mp_step step = mp_own_transact(task, MP_WRITING, sweep_batch);
    task->target = target;
    task->domain = domain;
    return step;
}

mp_step mp_own_sweep(mp_task *task)
{
    if (!task->state && !(task->state = json_pack("{s:i,s:i}", "erased", 0, "from", 1)))
        return mp_task_finish(task, NULL);
    if (!due_domain(task) && !mp_json_int(task->state, "from")) {
        json_t *result = json_pack("{s:O}", "erased", json_object_get(task->state, "erased"));
        bool is_idle = !mp_json_int(result, "erased") && mp_json_flag(task->args, "in_background");
        mp_step end = mp_task_finish(task, result);
        return end == MP_STEP_DONE && !is_idle ? mp_own_scrub(task) : end;
    }
    mp_step step = due_domain(task)
                       ? sweep_due(task)
                       : mp_own_transact(task, MP_READING, task->domain ? find_named : find_next);
    if (step != MP_STEP_DONE)
        return step;
    return json_object_update(task->state, task->result) == 0 ? MP_STEP_MORE
                                                              : mp_task_finish(task, NULL);
}
