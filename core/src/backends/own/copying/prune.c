#include "backends/own/copying/prune.h"

#include "backends/own/rows/find.h"

/* Each takes a row's name and its account. */
typedef struct {
    const char *kind;
    const char *find;
    const char *drop;
} table;

#define ROW(from, name)                                                                            \
    " FROM " from " WHERE " name " = $1 AND account_id = (SELECT id FROM account WHERE name = $2)"

static const table tables[] = {
    {"keys", "SELECT 1" ROW("access_key", "id"), "DELETE" ROW("access_key", "id")},
    {"secrets", "SELECT 1" ROW("secret", "alias"), "DELETE" ROW("secret", "alias")},
};

static const table *table_of(const char *kind)
{
    for (size_t i = 0; kind && i < MP_COUNT(tables); i++) {
        if (strcmp(tables[i].kind, kind) == 0)
            return &tables[i];
    }
    return NULL;
}

bool mp_prune_covers(const char *kind)
{
    return table_of(kind) != NULL;
}

/* A row is [name, account]. Only a copy of all accounts goes by the latter. */
static bool read_row(const mp_txn *txn, const json_t *row, mp_value params[2])
{
    const mp_task *task = txn->task;
    const char *name = json_string_value(json_array_get(row, 0));
    const char *account = json_string_value(json_array_get(row, 1));
    params[0] = mp_text(name);
    params[1] = mp_text(mp_json_flag(task->args, "all_accounts") ? account : task->target->account);
    return (name && account) || mp_fail_as_altered_part(txn->err);
}

typedef struct {
    mp_txn *txn;
    const json_t *listed;
    const char *of;  /* The kind of erasure that is called for, or NULL. */
    json_t *lacking; /* Its items. */
    json_t *result;
} comparison;

static bool count(const comparison *c, const char *key, size_t number)
{
    return mp_json_put(c->result, key, json_integer((json_int_t)number)) ||
           mp_no_memory(c->txn->err);
}

static bool is_known_account(mp_txn *txn, mp_value name, int64_t *is_known)
{
    static const char sql[] = "SELECT 1 FROM account WHERE name = $1";
    *is_known = !mp_json_flag(txn->task->args, "all_accounts");
    return *is_known || mp_db_int(txn->db, MP_SQL(sql, name), is_known, txn->err);
}

static bool compare_rows(comparison *c, const table *from)
{
    mp_txn *txn = c->txn;
    const json_t *rows = json_object_get(c->listed, "items");
    /* The vault does not follow an account to a new name. */
    bool is_left_behind =
        strcmp(from->kind, "secrets") == 0 && !mp_json_flag(txn->task->args, "all_accounts") &&
        !mp_json_is(json_object_get(c->listed, "account"), txn->task->target->account);
    for (size_t i = 0; !is_left_behind && i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        mp_value params[2];
        int64_t is_held = 0;
        int64_t is_known = 0;
        if (!read_row(txn, row, params) ||
            !mp_db_int(txn->db, (mp_sql){from->find, params, 2}, &is_held, txn->err) ||
            (!is_held && !is_known_account(txn, params[1], &is_known)))
            return false;
        if (is_known && !mp_json_push(c->lacking, json_pack("[O,O]", json_array_get(row, 0),
                                                            json_array_get(row, 1))))
            return mp_no_memory(txn->err);
    }
    c->of = json_array_size(c->lacking) ? from->kind : NULL;
    return count(c, from->kind, json_array_size(c->lacking));
}

/* Sets `*id` to the source's domain that the listed one is a copy of, or to 0. */
static bool find_original(const comparison *c, int64_t *is_known, int64_t *id)
{
    static const char find_room[] = "SELECT 1 FROM room WHERE id = $1";
    static const char of_room[] = "SELECT id FROM domain WHERE account_id = 0 AND name = $1";
    static const char of_account[] = "SELECT id FROM domain WHERE name = $1"
                                     " AND account_id = (SELECT id FROM account WHERE name = $2)";
    mp_txn *txn = c->txn;
    const mp_task *task = txn->task;
    const char *name = mp_json_text(c->listed, "domain");
    mp_value account =
        mp_text(mp_json_flag(task->args, "all_accounts") ? mp_json_text(c->listed, "account")
                                                         : task->target->account);
    *is_known = task->domain != NULL;
    if (task->domain)
        return mp_domain_find_id(txn, task->domain, id);
    if (!mp_domain_is_room(name))
        return is_known_account(txn, account, is_known) &&
               mp_db_int(txn->db, MP_SQL(of_account, mp_text(name), account), id, txn->err);
    return mp_db_int(txn->db, MP_SQL(find_room, mp_text(name + strlen(MP_ROOM_PREFIX))), is_known,
                     txn->err) &&
           mp_db_int(txn->db, MP_SQL(of_room, mp_text(name)), id, txn->err);
}

/* Takes out of the set `unmatched` each id that `query` gives, or else its stand-in. */
static bool strike_out(const comparison *c, mp_sql query, json_t *unmatched)
{
    mp_rows rows = mp_db_query(c->txn->db, query, c->txn->err);
    while (mp_rows_next(&rows)) {
        mp_id id;
        if (rows.column[0].size != sizeof id)
            continue;
        memcpy(&id, rows.column[0].data, sizeof id);
        if (json_object_del(unmatched, mp_id_format(id).text) != 0)
            json_object_del(
                unmatched,
                mp_id_format(mp_row_stand_in(id, mp_json_text(c->listed, "domain"))).text);
    }
    return mp_rows_end(&rows);
}

/* A copy keeps each memory's seq where it can, and otherwise gives it a later one. A stand-in,
 * which is of version 8, cannot be turned back into its id, so the earlier rows are read for it. */
static bool match_ids(const comparison *c, int64_t domain_id, json_t *unmatched)
{
    static const char by_seq[] =
        "SELECT id FROM memory WHERE domain_id = $1 AND seq >= $2 AND seq <= $3";
    static const char by_id[] = "SELECT id FROM memory WHERE id = $2 AND domain_id = $1";
    const json_t *ids = json_object_get(c->listed, "items");
    mp_value domain = mp_int(domain_id);
    int64_t first = mp_json_int(c->listed, "first");
    bool may_hold_stand_in = false;
    bool ok =
        strike_out(c, MP_SQL(by_seq, domain, mp_int(first), mp_int(mp_json_int(c->listed, "last"))),
                   unmatched);
    for (size_t i = 0; ok && i < json_array_size(ids); i++) {
        const char *text = json_string_value(json_array_get(ids, i));
        mp_id id;
        if (!json_object_get(unmatched, text) || !mp_id_parse(text, &id))
            continue;
        ok = strike_out(c, MP_SQL(by_id, domain, mp_blob(&id, sizeof id)), unmatched);
        may_hold_stand_in |= json_object_get(unmatched, text) && id.bytes[6] >> 4 == 8;
    }
    return ok && (!may_hold_stand_in ||
                  strike_out(c, MP_SQL(by_seq, domain, mp_int(0), mp_int(first - 1)), unmatched));
}

static bool list_lacking(const comparison *c, int64_t domain_id)
{
    mp_error *err = c->txn->err;
    const json_t *ids = json_object_get(c->listed, "items");
    json_t *unmatched = json_object();
    bool ok = unmatched || mp_no_memory(err);
    for (size_t i = 0; ok && i < json_array_size(ids); i++) {
        const char *text = json_string_value(json_array_get(ids, i));
        ok = text ? mp_json_put(unmatched, text, json_true()) || mp_no_memory(err)
                  : mp_fail_as_altered_part(err);
    }
    ok = ok && match_ids(c, domain_id, unmatched);
    for (size_t i = 0; ok && i < json_array_size(ids); i++) {
        json_t *id = json_array_get(ids, i);
        if (json_object_get(unmatched, json_string_value(id)))
            ok = json_array_append(c->lacking, id) == 0 || mp_no_memory(err);
    }
    json_decref(unmatched);
    return ok;
}

static bool compare_memories(comparison *c)
{
    size_t listed = json_array_size(json_object_get(c->listed, "items"));
    int64_t is_known = 0;
    int64_t id = 0;
    if (!mp_json_text(c->listed, "domain"))
        return mp_fail_as_altered_part(c->txn->err);
    if (!find_original(c, &is_known, &id))
        return false;
    if (!is_known)
        return count(c, "spared", listed);
    if (!id) {
        c->of = "domain";
        return count(c, "memories", listed) &&
               count(c, "domains", json_object_get(c->listed, "total") != NULL);
    }
    if (!list_lacking(c, id))
        return false;
    size_t lacking = json_array_size(c->lacking);
    c->of = lacking ? "memories" : NULL;
    return count(c, "memories", lacking) && count(c, "shared", listed - lacking);
}

static bool compare_by_kind(comparison *c)
{
    const json_t *kind = json_object_get(c->listed, "kind");
    const table *from = table_of(json_string_value(kind));
    if (!mp_json_text(c->listed, "account"))
        return mp_fail_as_altered_part(c->txn->err);
    if (from)
        return compare_rows(c, from);
    if (mp_json_is(kind, "memories"))
        return compare_memories(c);
    c->of = "leftovers";
    return mp_json_is(kind, c->of) || mp_fail_as_altered_part(c->txn->err);
}

static json_t *compare(mp_txn *txn)
{
    comparison c = {.txn = txn,
                    .listed = json_object_get(txn->task->args, "compare"),
                    .lacking = json_array(),
                    .result = json_object()};
    bool ok = ((c.lacking && c.result) || mp_no_memory(txn->err)) && compare_by_kind(&c);
    if (ok && c.of)
        ok = mp_json_put(c.result, "part",
                         json_pack("{s:s,s:s,s:O,s:O*,s:O}", "kind", "erasure", "of", c.of,
                                   "account", json_object_get(c.listed, "account"), "domain",
                                   json_object_get(c.listed, "domain"), "items", c.lacking)) ||
             mp_no_memory(txn->err);
    json_decref(c.lacking);
    if (ok)
        return c.result;
    json_decref(c.result);
    return NULL;
}

mp_step mp_prune_compare(mp_task *task)
{
    return mp_copy_read(task, compare);
}

static json_t *drop_rows(mp_txn *txn)
{
    const table *from = table_of(mp_json_text(txn->task->args, "of"));
    const json_t *rows = json_object_get(txn->task->args, "items");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        mp_value params[2];
        if (!read_row(txn, json_array_get(rows, i), params) ||
            !mp_db_run(txn->db, (mp_sql){from->drop, params, 2}, txn->err))
            return NULL;
    }
    return mp_own_made(txn, json_pack("{s:I}", "erased", (json_int_t)json_array_size(rows)));
}

mp_step mp_prune_remove(mp_task *task)
{
    const json_t *of = json_object_get(task->args, "of");
    if (mp_json_is(of, "leftovers")) {
        /* No domain has this name, and any erase finishes those that were cut short. */
        task->domain = "";
        return mp_own_erase(task);
    }
    if (task->domain && mp_json_is(of, "domain"))
        return mp_own_erase(task);
    if (task->domain && mp_json_is(of, "memories"))
        return mp_own_forget(task);
    if (!task->domain && table_of(json_string_value(of)))
        return mp_own_transact_and_scrub(task, drop_rows);
    mp_fail_as_altered_part(task->err);
    return MP_STEP_FAILED;
}
