/* `copy_in`, and what both ends of a copy share. */
#include "backends/own/copying/copy.h"

#include <sodium.h>

#include "backends/own/copying/prune.h"
#include "base/tally.h"

json_t *mp_copy_encode(const void *bytes, size_t size)
{
    mp_buf hex = {0};
    char *digits = mp_buf_grow(&hex, 2 * size + 1);
    json_t *text = digits ? json_string(sodium_bin2hex(digits, hex.size, bytes, size)) : NULL;
    mp_buf_free(&hex);
    return text;
}

bool mp_copy_decode(const json_t *hex, mp_buf *bytes, mp_error *err)
{
    size_t digits = json_string_length(hex);
    if (!digits || digits % 2)
        return mp_fail_as_altered_part(err);
    unsigned char *out = mp_buf_grow(bytes, digits / 2);
    if (!out)
        return mp_no_memory(err);
    return sodium_hex2bin(out, digits / 2, json_string_value(hex), digits, NULL, NULL, NULL) == 0 ||
           mp_fail_as_altered_part(err);
}

const char *mp_copy_account(const mp_task *task, const char *name)
{
    bool is_renamed = !mp_json_flag(task->args, "all_accounts") &&
                      mp_json_is(json_object_get(task->args, "account"), name);
    return is_renamed ? task->target->account : name;
}

static json_t *store_part(mp_txn *txn)
{
    bool (*store)(mp_txn *, json_t *) =
        txn->task->domain ? mp_copy_store_memories : mp_copy_store_table;
    json_t *tally = mp_own_made(txn, json_deep_copy(txn->task->state));
    return mp_json_keep_if(tally && store(txn, tally), tally);
}

mp_step mp_copy_read(mp_task *task, mp_body *body)
{
    if (!mp_target_require(task->target, task->err))
        return MP_STEP_FAILED;
    task->link->must_exist = true;
    mp_step step = mp_own_transact(task, MP_READING, body);
    task->link->must_exist = false;
    return step;
}

/* If the store, or a room that an earlier part brings, is not there yet, all of a part is new. */
static mp_step dry_run(mp_task *task)
{
    mp_step step = mp_copy_read(task, store_part);
    bool needs_room = mp_domain_is_room(task->domain) && !mp_json_flag(task->args, "brings_rooms");
    if (step != MP_STEP_FAILED || task->err->code != MP_NOT_FOUND || needs_room)
        return step;
    mp_tally_add(task->state, MP_COPIED, json_array_size(json_object_get(task->args, "items")));
    return mp_task_finish(task, json_incref(task->state));
}

static mp_step take_part(mp_task *task)
{
    if (mp_json_is(json_object_get(task->args, "kind"), "erasure"))
        return mp_prune_remove(task);
    return task->is_dry_run ? dry_run(task) : mp_own_transact(task, MP_WRITING, store_part);
}

/* The task's state is the tally so far. */
mp_step mp_own_copy_in(mp_task *task)
{
    const mp_target *given = task->target;
    mp_target as_owner = *given;
    as_owner.account = mp_copy_account(task, mp_json_text(task->args, "account"));
    /* A seal is bound to its account's name, and would not open under another. */
    if (mp_json_is(json_object_get(task->args, "kind"), "secrets") &&
        !mp_json_is(json_object_get(task->args, "account"), as_owner.account)) {
        mp_tally_add(task->state, MP_SKIPPED,
                     json_array_size(json_object_get(task->args, "items")));
        return mp_task_finish(task, json_incref(task->state));
    }
    task->target = &as_owner;
    mp_step step = take_part(task);
    task->target = given;
    return step;
}
