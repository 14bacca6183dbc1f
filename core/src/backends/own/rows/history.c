#include "backends/own/rows/history.h"

typedef struct {
    mp_txn *txn;
    const mp_domain *domain;
    const char *name;
    mp_id successor;
    json_t *replaced;
} succession;

static bool set_successor(mp_txn *txn, mp_row_key key, const mp_id *successor)
{
    static const char sql[] =
        "UPDATE memory SET superseded_by = $3 WHERE domain_id = $1 AND seq = $2";
    return mp_db_run(
        txn->db,
        MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq), mp_blob(successor, sizeof *successor)),
        txn->err);
}

bool mp_history_mark(mp_txn *txn, mp_row_key key, mp_id successor)
{
    return set_successor(txn, key, &successor);
}

bool mp_history_inherit_standing(mp_txn *txn, int64_t domain_id, mp_id successor)
{
    static const char sql[] = "UPDATE memory SET is_standing = 1 WHERE id = $2 AND domain_id = $1"
                              " AND EXISTS (SELECT 1 FROM memory old WHERE old.domain_id = $1"
                              "  AND old.superseded_by = $2 AND old.is_standing = 1)";
    return mp_db_run(txn->db, MP_SQL(sql, mp_int(domain_id), mp_blob(&successor, sizeof successor)),
                     txn->err);
}

bool mp_history_unmark(mp_txn *txn, mp_row_key key)
{
    return set_successor(txn, key, NULL);
}

bool mp_history_follow(mp_txn *txn, mp_row_key *key, json_t **memory)
{
    enum { MOST_VERSIONS = 64 }; /* An import can make a cycle. */
    bool ok = true;
    mp_id next;
    for (int i = 0; ok && mp_id_parse(mp_json_text(*memory, "superseded_by"), &next); i++) {
        bool is_last = i == MOST_VERSIONS ||
                       mp_json_is(json_object_get(*memory, "id"), mp_id_format(next).text);
        json_decref(*memory);
        *memory = NULL;
        ok = is_last || (mp_row_find_in(txn, key->domain_id, next, key) &&
                         (!key->domain_id || (*memory = mp_row_load(txn, *key)) != NULL));
    }
    return ok;
}

bool mp_history_redirect(mp_txn *txn, int64_t domain_id, const char *writer, mp_id from, mp_id to)
{
    static const char sql[] = "UPDATE memory SET superseded_by = $3 WHERE domain_id = $1"
                              " AND superseded_by = $2 AND writer = coalesce($4, writer)";
    return mp_db_run(txn->db,
                     MP_SQL(sql, mp_int(domain_id), mp_blob(&from, sizeof from),
                            mp_blob(&to, sizeof to), mp_text(writer)),
                     txn->err);
}

/* A fact that was written anew meanwhile must not be live twice. */
#define REVIVE                                                                                     \
    "UPDATE memory SET superseded_by = (SELECT t.id FROM memory t WHERE t.domain_id = $1"          \
    " AND t.fingerprint = memory.fingerprint AND t.superseded_by IS NULL LIMIT 1)"

bool mp_history_revive(mp_txn *txn, mp_row_key key)
{
    static const char sql[] = REVIVE " WHERE domain_id = $1 AND seq = $2";
    return mp_db_run(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), txn->err);
}

bool mp_history_step_aside(mp_txn *txn, int64_t domain_id, const json_t *memory)
{
    static const char revive[] = REVIVE " WHERE domain_id = $1 AND superseded_by = $2";
    mp_id id = mp_row_id(memory);
    mp_id successor;
    if (mp_id_parse(mp_json_text(memory, "superseded_by"), &successor))
        return mp_history_redirect(txn, domain_id, NULL, id, successor);
    return mp_db_run(txn->db, MP_SQL(revive, mp_int(domain_id), mp_blob(&id, sizeof id)), txn->err);
}

bool mp_history_list_replaced(mp_txn *txn, const mp_domain *domain, const json_t *memory,
                              mp_buf *keys)
{
    static const char sql[] = "SELECT seq FROM memory WHERE domain_id = $1 AND superseded_by = $2"
                              " AND ($3 = 1 OR writer = $4)";
    mp_id id;
    if (!mp_id_parse(mp_json_text(memory, "id"), &id))
        return true;
    mp_sql query = MP_SQL(sql, mp_int(domain->id), mp_blob(&id, sizeof id), mp_int(domain->is_own),
                          mp_text(domain->writer));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows))
        mp_buf_add(keys, &(mp_row_key){domain->id, rows.column[0].number}, sizeof(mp_row_key));
    return mp_rows_end(&rows) && (!keys->failed || mp_no_memory(txn->err));
}

static bool check_live(mp_txn *txn, const json_t *memory)
{
    const char *successor = mp_json_text(memory, "superseded_by");
    if (successor && mp_json_is(json_object_get(memory, "id"), successor))
        return mp_fail(
            txn->err, MP_CONFLICT,
            "memory %s was retracted, so nothing was stored; leave it out of `supersedes`",
            successor);
    return !successor ||
           mp_fail(txn->err, MP_CONFLICT,
                   "memory %s is already superseded by %s, so nothing was stored; supersede that "
                   "one instead, or leave it out of `supersedes`",
                   mp_json_text(memory, "id"), successor);
}

static json_t *load(const succession *s, const char *text, mp_row_key *key)
{
    mp_id id;
    *key = (mp_row_key){0};
    if (mp_id_parse(text, &id) && !mp_row_find(s->txn, s->name, id, key))
        return NULL;
    if (key->domain_id)
        return mp_row_load(s->txn, *key);
    mp_error_set(s->txn->err, MP_NOT_FOUND,
                 "an id in `supersedes` names no memory of this domain, so nothing was stored; "
                 "correct it or leave it out");
    return NULL;
}

/* A repeated `ref` can make the successor a memory that is history itself. */
static bool check_successor(const succession *s)
{
    mp_row_key key;
    json_t *memory = load(s, mp_id_format(s->successor).text, &key);
    bool ok = memory && check_live(s->txn, memory);
    json_decref(memory);
    return ok;
}

static bool note(const succession *s, json_t *id)
{
    return mp_json_contains(s->replaced, id) || json_array_append(s->replaced, id) == 0 ||
           mp_no_memory(s->txn->err);
}

static bool replace(const succession *s, mp_row_key key, const json_t *target)
{
    mp_id_text successor = mp_id_format(s->successor);
    json_t *id = json_object_get(target, "id");
    if (mp_json_is(id, successor.text))
        return true;
    bool is_retry = mp_json_is(json_object_get(target, "superseded_by"), successor.text);
    return mp_domain_may_change(s->txn, s->domain, target) &&
           (is_retry || (check_live(s->txn, target) && check_successor(s) &&
                         mp_history_mark(s->txn, key, s->successor))) &&
           note(s, id);
}

bool mp_history_supersede(mp_txn *txn, const mp_domain *domain, const char *name, mp_id successor,
                          const json_t *ids, json_t *replaced)
{
    succession s = {txn, domain, name, successor, replaced};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(ids); i++) {
        mp_row_key key;
        json_t *target = load(&s, json_string_value(json_array_get(ids, i)), &key);
        ok = target && replace(&s, key, target);
        json_decref(target);
    }
    return ok;
}
