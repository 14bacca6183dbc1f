/* `put`: creates or replaces the record under a `ref`, if its conditions hold. */
#include "backends/own/memories/intake.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/find.h"

/* `stored` is NULL if the `ref` is free. */
static bool check_conditions(mp_txn *txn, json_t *stored)
{
    if (stored && mp_json_flag(txn->task->args, "if_absent"))
        return mp_fail(txn->err, MP_CONFLICT,
                       "a record has that `ref`, so nothing was stored; use another, or leave out "
                       "`if_absent` to replace it");
    return mp_row_check_etag(txn, stored);
}

static bool store(mp_intake *intake, mp_row_key *key)
{
    mp_txn *txn = intake->txn;
    mp_incoming incoming = {txn->task->args, intake->domain.writer, .id = mp_id_new()};
    if (!mp_intake_make_way(intake, incoming.memory, incoming.writer) ||
        !mp_row_find_ref(txn, &intake->domain, mp_json_text(incoming.memory, "ref"), key))
        return false;
    if (!key->domain_id) {
        bool is_added = check_conditions(txn, NULL) &&
                        mp_intake_check_room(intake, incoming.memory) &&
                        mp_intake_add(intake, &incoming);
        *key = incoming.key;
        return is_added;
    }
    json_t *stored = mp_row_load(txn, *key);
    bool ok = stored && check_conditions(txn, stored) &&
              mp_own_replace(txn, &intake->domain, *key, stored, incoming.memory);
    json_decref(stored);
    return ok;
}

static json_t *put(mp_txn *txn)
{
    mp_intake intake;
    mp_row_key key = {0};
    bool ok = mp_intake_open(&intake, txn, txn->task->domain, false) && store(&intake, &key);
    return mp_intake_close(&intake, ok) ? mp_row_answer(txn, key) : NULL;
}

mp_step mp_own_put(mp_task *task)
{
    return mp_own_transact_and_scrub_if_overwritten(task, put);
}
