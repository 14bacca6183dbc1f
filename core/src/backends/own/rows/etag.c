/* A record's `etag` is a hash of what a writer gave it, so it needs neither a column nor a clock.
 */
#include "backends/own/rows/row.h"

bool mp_row_add_etag(mp_txn *txn, json_t *memory)
{
    static const char *const fields[] = {"id",     "content",  "timestamp", "speaker",
                                         "author", "concepts", "label",     "metadata",
                                         "thread", "kind",     "hidden"};
    mp_buf text = {0};
    for (size_t i = 0; i < MP_COUNT(fields); i++) {
        const json_t *value = json_object_get(memory, fields[i]);
        mp_json_dump(&text, value ? value : json_null());
    }
    mp_buf_puts(&text, mp_json_flag(memory, "standing") ? "standing" : "");
    mp_buf_puts(&text, mp_memory_is_superseded(memory) ? "superseded" : "");
    mp_id hash = mp_id_derive((mp_id){{0}}, text.data, text.size);
    bool ok = !text.failed && mp_json_put_text(memory, "etag", mp_id_format(hash).text);
    mp_buf_free(&text);
    return ok || mp_no_memory(txn->err);
}

bool mp_row_check_etag(mp_txn *txn, json_t *stored)
{
    const json_t *expected = json_object_get(txn->task->args, "if_match");
    if (!expected)
        return true;
    if (stored && !mp_row_add_etag(txn, stored))
        return false;
    bool is_same = json_equal(expected, json_object_get(stored, "etag"));
    json_object_del(stored, "etag");
    return is_same ||
           mp_fail(txn->err, MP_CONFLICT,
                   "the record has %s since it was read, so nothing was stored; get it again",
                   stored ? "changed" : "gone");
}

json_t *mp_row_answer(mp_txn *txn, mp_row_key key)
{
    json_t *memory = mp_row_load(txn, key);
    return mp_json_keep_if(!memory || !json_object_get(txn->task->args, "ref") ||
                               mp_row_add_etag(txn, memory),
                           memory);
}
