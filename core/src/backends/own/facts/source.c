#include "backends/own/facts/source.h"

#include "backends/own/rows/history.h"
#include "backends/own/transaction/table.h"

#define OF_FACT " WHERE domain_id = $1 AND seq = $2"
#define NEXT_PLACE "(SELECT coalesce(max(place), 0) + 1 FROM source" OF_FACT ")"
#define KEY(key) mp_int((key).domain_id), mp_int((key).seq)

bool mp_source_set(mp_txn *txn, mp_row_key fact, mp_id turn, const char *quote)
{
    static const char sql[] =
        "INSERT INTO source (domain_id, seq, place, turn_id, quote) VALUES ($1, $2, 0, $3, $4)";
    return mp_db_run(txn->db, MP_SQL(sql, KEY(fact), mp_blob(&turn, sizeof turn), mp_text(quote)),
                     txn->err);
}

bool mp_source_add(mp_txn *txn, mp_row_key fact, mp_id turn, const char *quote)
{
    static const char sql[] =
        "INSERT INTO source (domain_id, seq, place, turn_id, quote) SELECT $1, $2, " NEXT_PLACE
        ", $3, $4 WHERE NOT EXISTS (SELECT 1 FROM source" OF_FACT " AND turn_id = $3)";
    return mp_db_run(txn->db, MP_SQL(sql, KEY(fact), mp_blob(&turn, sizeof turn), mp_text(quote)),
                     txn->err);
}

bool mp_source_release(mp_txn *txn, mp_row_key fact)
{
    static const char sql[] = "UPDATE source SET place = " NEXT_PLACE OF_FACT " AND place = 0";
    return mp_db_run(txn->db, MP_SQL(sql, KEY(fact)), txn->err);
}

bool mp_sources_exist(mp_txn *txn, int64_t domain_id, bool *exist)
{
    static const char sql[] = "SELECT 1 FROM source WHERE domain_id = $1 LIMIT 1";
    int64_t found = 0;
    bool ok = mp_db_int(txn->db, MP_SQL(sql, mp_int(domain_id)), &found, txn->err);
    *exist = found;
    return ok;
}

json_t *mp_sources_of_fact(mp_txn *txn, mp_row_key fact)
{
    static const char sql[] = "SELECT turn_id, quote, place FROM source" OF_FACT " ORDER BY place";
    static const mp_column columns[] = {
        {"id", .form = MP_AS_ID}, {.key = "quote"}, {"place", .form = MP_AS_INTEGER}, {0}};
    return mp_table_list(txn, "items", MP_SQL(sql, KEY(fact)), columns);
}

json_t *mp_sources_of_turn(mp_txn *txn, int64_t domain_id, mp_id turn)
{
    static const char sql[] = "SELECT seq, place, quote FROM source"
                              " WHERE domain_id = $1 AND turn_id = $2 ORDER BY seq + 0";
    static const mp_column columns[] = {
        {"seq", .form = MP_AS_INTEGER}, {"place", .form = MP_AS_INTEGER}, {.key = "quote"}, {0}};
    mp_sql query = MP_SQL(sql, mp_int(domain_id), mp_blob(&turn, sizeof turn));
    return mp_table_list(txn, "items", query, columns);
}

bool mp_sources_drop(mp_txn *txn, mp_row_key fact)
{
    static const char sql[] = "DELETE FROM source" OF_FACT;
    return mp_db_run(txn->db, MP_SQL(sql, KEY(fact)), txn->err);
}

typedef bool visitor(mp_txn *txn, mp_row_key fact, const json_t *row, void *context);

static bool visit(mp_txn *txn, int64_t domain_id, mp_id turn, visitor *each, void *context)
{
    json_t *found = mp_sources_of_turn(txn, domain_id, turn);
    const json_t *rows = json_object_get(found, "items");
    bool ok = found != NULL;
    for (size_t i = 0; ok && i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        ok = each(txn, (mp_row_key){domain_id, mp_json_int(row, "seq")}, row, context);
    }
    json_decref(found);
    return ok;
}

static bool unlink_row(mp_txn *txn, mp_row_key fact, const json_t *row, void *orphans)
{
    static const char drop[] = "DELETE FROM source" OF_FACT " AND place = $3";
    static const char promote[] =
        "UPDATE source SET place = 0" OF_FACT " AND place = (SELECT min(place) FROM source" OF_FACT
        ") RETURNING 1";
    int64_t place = mp_json_int(row, "place");
    int64_t has_other = 0;
    if (!mp_db_run(txn->db, MP_SQL(drop, KEY(fact), mp_int(place)), txn->err) ||
        (!place && !mp_db_int(txn->db, MP_SQL(promote, KEY(fact)), &has_other, txn->err)))
        return false;
    if (!place && !has_other)
        mp_buf_add(orphans, &fact.seq, sizeof fact.seq);
    return true;
}

bool mp_sources_unlink(mp_txn *txn, int64_t domain_id, mp_id turn, mp_buf *orphans)
{
    return visit(txn, domain_id, turn, unlink_row, orphans) &&
           (!orphans->failed || mp_no_memory(txn->err));
}

static bool prune_row(mp_txn *txn, mp_row_key fact, const json_t *row, void *content)
{
    static const char sql[] = "UPDATE source SET quote = '" MP_GAP "'" OF_FACT " AND place = $3";
    return strstr(content, mp_json_text(row, "quote")) ||
           mp_db_run(txn->db, MP_SQL(sql, KEY(fact), mp_int(mp_json_int(row, "place"))), txn->err);
}

bool mp_sources_prune(mp_txn *txn, int64_t domain_id, mp_id turn, const char *content)
{
    return visit(txn, domain_id, turn, prune_row, (void *)content);
}

static bool follow_row(mp_txn *txn, mp_row_key key, const json_t *row, void *is_live)
{
    static const char sql[] = "SELECT count(*) FROM source" OF_FACT;
    int64_t count = 0;
    if (mp_json_int(row, "place"))
        return true;
    json_t *fact =
        mp_db_int(txn->db, MP_SQL(sql, KEY(key)), &count, txn->err) ? mp_row_load(txn, key) : NULL;
    const json_t *successor = json_object_get(fact, "superseded_by");
    bool ok = fact != NULL;
    if (ok && count == 1 && *(bool *)is_live && json_equal(successor, json_object_get(fact, "id")))
        ok = mp_history_revive(txn, key);
    else if (ok && count == 1 && !*(bool *)is_live && !successor)
        ok = mp_history_step_aside(txn, key.domain_id, fact) &&
             mp_history_mark(txn, key, mp_row_id(fact));
    json_decref(fact);
    return ok;
}

bool mp_sources_follow_branch(mp_txn *txn, int64_t domain_id, mp_id turn, bool is_live)
{
    return visit(txn, domain_id, turn, follow_row, &is_live);
}
