/* The table `given`: each thread's record of what its model was given. See chat/given.h.
 *
 * A line is stored as `{domain_id, seq, sealed}`, under a key that is made of its memory's id and
 * text. So forgetting a memory makes every line of it unreadable, without looking for them. */
#include "backends/own/recall/given.h"

#include <sodium.h>
#include <stdlib.h>

#include "backends/own/rows/find.h"
#include "backends/own/transaction/table.h"
#include "chat/given.h"

/* A provider's cache is long gone by then. */
#define KEPT_FOR (90 * MP_DAY)

enum {
    NONCE = crypto_secretbox_NONCEBYTES,
    OVERHEAD = NONCE + crypto_secretbox_MACBYTES,
    BASE64 = sodium_base64_VARIANT_ORIGINAL
};

typedef struct {
    mp_id domain;
    mp_id thread;
} names;

/* A domain goes by its name and not its id, since a first call may come before it has a memory. */
static names names_of(const mp_task *task, const char *thread)
{
    const char *account = task->target->account;
    mp_id domain = mp_id_derive_text(mp_id_derive_text((mp_id){{0}}, account), task->domain);
    return (names){domain, mp_id_derive_text(domain, thread)};
}
#define KEY(n) mp_blob(&(n).domain, sizeof(mp_id)), mp_blob(&(n).thread, sizeof(mp_id))

bool mp_given_drop(mp_txn *txn, const char *thread)
{
    static const char one[] = "DELETE FROM given WHERE domain_hash = $1 AND thread_hash = $2";
    static const char all[] = "DELETE FROM given WHERE domain_hash = $1";
    names n = names_of(txn->task, thread);
    return mp_db_run(txn->db,
                     thread ? MP_SQL(one, KEY(n)) : MP_SQL(all, mp_blob(&n.domain, sizeof(mp_id))),
                     txn->err);
}

static void make_key(unsigned char *key, const char *digest)
{
    crypto_generichash(key, crypto_secretbox_KEYBYTES, (const unsigned char *)digest,
                       strlen(digest), NULL, 0);
}

static json_t *sealed(const json_t *line)
{
    mp_span text = mp_json_span(line, "text");
    size_t size = text.size + OVERHEAD;
    size_t encoded = sodium_base64_ENCODED_LEN(size, BASE64);
    unsigned char key[crypto_secretbox_KEYBYTES];
    unsigned char *box = malloc(size + encoded);
    if (!box)
        return NULL;
    make_key(key, mp_json_text(line, "digest"));
    randombytes_buf(box, NONCE);
    crypto_secretbox_easy(box + NONCE, (const unsigned char *)text.start, text.size, box, key);
    json_t *value = json_string(sodium_bin2base64((char *)box + size, encoded, box, size, BASE64));
    free(box);
    return value;
}

/* Leaves the line with no `text` if the key does not fit. */
static bool unseal(json_t *line, const char *digest)
{
    mp_span encoded = mp_json_span(line, "sealed");
    unsigned char key[crypto_secretbox_KEYBYTES];
    unsigned char *box = malloc(encoded.size + 1);
    size_t size = 0;
    make_key(key, digest);
    bool opens =
        box &&
        sodium_base642bin(box, encoded.size, encoded.start, encoded.size, NULL, &size, NULL,
                          BASE64) == 0 &&
        size >= OVERHEAD &&
        crypto_secretbox_open_easy(box + OVERHEAD, box + NONCE, size - NONCE, box, key) == 0;
    bool ok =
        box && (!opens ||
                (mp_json_put(line, "text", json_stringn((char *)box + OVERHEAD, size - OVERHEAD)) &&
                 mp_json_put_text(line, "digest", digest)));
    free(box);
    return ok;
}

typedef struct {
    mp_txn *txn;
    mp_scope scope;
} reading;

static mp_row_key key_of(const json_t *line)
{
    return (mp_row_key){mp_json_int(line, "domain_id"), mp_json_int(line, "seq")};
}

/* A line from the cache knows its memory by the id alone. The key stays zero outside the scope. */
static bool locate(const reading *r, const json_t *line, mp_row_key *key)
{
    *key = (mp_row_key){0};
    for (size_t i = 0; i < r->scope.count && !key->domain_id; i++) {
        if (key_of(line).domain_id == r->scope.ids[i])
            *key = key_of(line);
        else if (!key_of(line).domain_id &&
                 !mp_row_find_in(r->txn, r->scope.ids[i], mp_row_id(line), key))
            return false;
    }
    return true;
}

static bool expect_line(void *context, json_t *line)
{
    const reading *r = context;
    if (key_of(line).domain_id)
        mp_row_expect_if_there(r->txn, key_of(line));
    return true;
}

/* Takes the text from a line whose memory has gone, expired or changed. */
static bool check_line(void *context, json_t *line)
{
    const reading *r = context;
    mp_txn *txn = r->txn;
    mp_row_key key;
    bool ok = locate(r, line, &key);
    json_t *memory = ok && key.domain_id ? mp_row_load_if_there(txn, key, &ok) : NULL;
    mp_id_text digest = mp_given_digest(memory);
    bool is_there = memory && !mp_row_is_expired(txn->task, memory) && !mp_memory_is_hidden(memory);
    if (is_there && !json_object_get(line, "text"))
        ok = unseal(line, digest.text) || mp_no_memory(txn->err);
    if (!is_there || !mp_json_is(json_object_get(line, "digest"), digest.text))
        json_object_del(line, "text");
    else if (ok)
        ok = (mp_json_carry(line, "id", memory, "id") &&
              json_object_set(line, "item", memory) == 0) ||
             mp_no_memory(txn->err);
    json_decref(memory);
    return ok;
}

static json_t *load(mp_txn *txn)
{
    static const char sql[] =
        "SELECT record FROM given WHERE domain_hash = $1 AND thread_hash = $2 AND given_at > $3";
    static const mp_column columns[] = {{"record", .form = MP_AS_JSON}, {0}};
    const json_t *cached = json_object_get(txn->task->args, "cached");
    const char *thread = mp_json_text(txn->task->args, "thread");
    names n = names_of(txn->task, thread);
    mp_time since = cached ? mp_json_int(cached, "at") : txn->task->now - KEPT_FOR;
    json_t *found =
        thread ? mp_table_list(txn, "rows", MP_SQL(sql, KEY(n), mp_int(since)), columns) : NULL;
    json_t *stored = json_object_get(json_array_get(json_object_get(found, "rows"), 0), "record");
    json_t *record = stored ? json_incref(stored) : json_deep_copy(cached);
    reading r = {.txn = txn};
    bool ok = (found || !thread) && (record || !cached || mp_no_memory(txn->err)) &&
              (!record || (mp_scope_load(txn, &r.scope) &&
                           (!txn->db->driver->remote || mp_given_visit(record, expect_line, &r)) &&
                           mp_given_visit(record, check_line, &r)));
    json_t *result = ok ? mp_own_made(txn, json_pack("{s:O*}", "record", record)) : NULL;
    free(r.scope.ids);
    json_decref(record);
    json_decref(found);
    return result;
}

/* One whose memory has gone meanwhile keeps no text, and is found dead by the next call. */
static bool seal_line(void *context, json_t *line)
{
    const reading *r = context;
    mp_row_key key = key_of(line);
    if (!key.domain_id && !locate(r, line, &key))
        return false;
    json_t *box = json_object_get(line, "sealed") ? json_incref(json_object_get(line, "sealed"))
                                                  : sealed(line);
    json_object_clear(line);
    return (mp_json_put(line, "sealed", box) &&
            mp_json_put(line, "domain_id", json_integer(key.domain_id)) &&
            mp_json_put(line, "seq", json_integer(key.seq))) ||
           mp_no_memory(r->txn->err);
}

static json_t *keep(mp_txn *txn)
{
    static const char save[] =
        "INSERT INTO given (domain_hash, thread_hash, given_at, record) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (domain_hash, thread_hash) DO UPDATE SET given_at = $3, record = $4";
    static const char sweep[] =
        "DELETE FROM given WHERE given_at <= (SELECT min(given_at) FROM given) AND given_at < $1";
    const mp_task *task = txn->task;
    json_t *record = mp_own_made(txn, json_deep_copy(json_object_get(task->args, "to_keep")));
    names n = names_of(task, mp_json_text(task->args, "thread"));
    reading r = {.txn = txn};
    mp_buf text = {0};
    bool ok = record && mp_scope_load(txn, &r.scope) && mp_given_visit(record, seal_line, &r);
    mp_json_dump(&text, record);
    ok =
        ok && (!text.failed || mp_no_memory(txn->err)) &&
        mp_db_run(txn->db, MP_SQL(save, KEY(n), mp_int(task->now), mp_text(text.data)), txn->err) &&
        mp_db_run(txn->db, MP_SQL(sweep, mp_int(task->now - KEPT_FOR)), txn->err);
    mp_buf_free(&text);
    free(r.scope.ids);
    json_decref(record);
    return ok ? mp_own_made(txn, json_pack("{s:b}", "is_kept", true)) : NULL;
}

/* A model call waits for this, so a busy or read-only store leaves the record to the process. */
mp_step mp_own_given(mp_task *task)
{
    enum { PATIENCE_MS = 100 };
    if (!json_object_get(task->args, "to_keep"))
        return mp_own_transact(task, MP_READING, load);
    if (!task->settled &&
        !(task->settled = json_pack("{s:I}", "asked_at", (json_int_t)mp_time_monotonic())))
        return mp_task_finish(task, NULL);
    task->wait_ms = PATIENCE_MS;
    mp_step step = mp_own_transact(task, MP_WRITING_UNSYNCED, keep);
    bool has_waited = mp_time_monotonic() - mp_json_int(task->settled, "asked_at") >=
                      PATIENCE_MS * MP_MILLISECOND;
    return (step == MP_STEP_RETRY || step == MP_STEP_LOCKED) && has_waited ? MP_STEP_FAILED : step;
}
