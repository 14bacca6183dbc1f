#include "backends/own/learning/rating.h"

#include <math.h>

#include "backends/own/rows/find.h"
#include "backends/own/transaction/table.h"

static bool read_rating(mp_txn *txn, const mp_value *row, mp_rating *rating)
{
    *rating = (mp_rating){row[0].number, row[1].number, row[2].number};
    return (rating->count > 0 && rating->count <= MP_MAX_RATINGS && rating->valence >= -MP_UNIT &&
            rating->valence <= MP_UNIT && rating->rated_at >= MP_TIME_MIN &&
            rating->rated_at <= MP_TIME_MAX) ||
           mp_fail_as_damage(txn->err);
}

static const char rating_sql[] = "SELECT count, valence, rated_at FROM rating"
                                 " WHERE domain_id = $1 AND seq = $2 AND partner = $3";

void mp_rating_expect(mp_txn *txn, mp_row_key key, int64_t partner)
{
    mp_db_expect(txn->db,
                 MP_SQL(rating_sql, mp_int(key.domain_id), mp_int(key.seq), mp_int(partner)));
}

bool mp_rating_load(mp_txn *txn, mp_row_key key, int64_t partner, mp_rating *rating)
{
    mp_sql query = MP_SQL(rating_sql, mp_int(key.domain_id), mp_int(key.seq), mp_int(partner));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    *rating = (mp_rating){0};
    bool ok = !mp_rows_next(&rows) || read_rating(txn, rows.column, rating);
    return mp_rows_end(&rows) && ok;
}

bool mp_rating_describe(mp_txn *txn, mp_row_key key, json_t *memory)
{
    mp_rating rating;
    if (!mp_json_flag(txn->task->args, "with_valence"))
        return true;
    return mp_rating_load(txn, key, key.seq, &rating) &&
           (mp_json_put(memory, "valence", json_real((double)rating.valence / MP_UNIT)) ||
            mp_no_memory(txn->err));
}

static const char sum_sql[] = "SELECT CAST(coalesce(sum(valence), 0) AS BIGINT) FROM rating"
                              " WHERE domain_id = $1 AND partner = seq";

void mp_ratings_expect_sum(mp_txn *txn, int64_t domain_id)
{
    mp_db_expect(txn->db, MP_SQL(sum_sql, mp_int(domain_id)));
}

bool mp_ratings_add_up(mp_txn *txn, int64_t domain_id, int64_t *sum)
{
    int64_t part = 0;
    return mp_db_int(txn->db, MP_SQL(sum_sql, mp_int(domain_id)), &part, txn->err) &&
           (!__builtin_add_overflow(*sum, part, sum) || mp_fail_as_damage(txn->err));
}

bool mp_rating_save(mp_txn *txn, mp_row_key key, int64_t partner, mp_rating rating, json_t *touched)
{
    static const char put[] =
        "INSERT INTO rating (domain_id, seq, partner, count, valence, rated_at)"
        " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (domain_id, seq, partner)"
        " DO UPDATE SET count = $4, valence = $5, rated_at = $6";
    static const char mark[] = "UPDATE domain SET is_rated = 1 WHERE id = $1 AND is_rated = 0";
    return mp_links_move_rating(txn, key, partner, MP_WITHDRAW, NULL) &&
           mp_db_run(txn->db,
                     MP_SQL(put, mp_int(key.domain_id), mp_int(key.seq), mp_int(partner),
                            mp_int(rating.count), mp_int(rating.valence), mp_int(rating.rated_at)),
                     txn->err) &&
           mp_db_run(txn->db, MP_SQL(mark, mp_int(key.domain_id)), txn->err) &&
           mp_links_move_rating(txn, key, partner, MP_CONTRIBUTE, touched);
}

bool mp_ratings_drop(mp_txn *txn, mp_row_key key)
{
    static const char own[] = "DELETE FROM rating WHERE domain_id = $1 AND seq = $2";
    static const char later[] =
        "DELETE FROM rating WHERE domain_id = $1 AND partner = $2 AND seq <> partner";
    return mp_db_run(txn->db, MP_SQL(own, mp_int(key.domain_id), mp_int(key.seq)), txn->err) &&
           mp_db_run(txn->db, MP_SQL(later, mp_int(key.domain_id), mp_int(key.seq)), txn->err);
}

/* `row` ends with the partner's id, or NULL for the memory's own rating. */
static bool export_row(mp_txn *txn, const mp_value *row, json_t *memory)
{
    mp_rating rating;
    mp_id partner;
    if (!read_rating(txn, row, &rating))
        return false;
    if (!json_object_get(memory, "feedback") && !mp_json_put(memory, "feedback", json_array()))
        return mp_no_memory(txn->err);
    json_t *entry =
        json_pack("{s:f,s:I,s:s}", "valence", (double)rating.valence / MP_UNIT, "count",
                  (json_int_t)rating.count, "rated_at", mp_time_format(rating.rated_at).text);
    if (!mp_json_push(json_object_get(memory, "feedback"), entry))
        return mp_no_memory(txn->err);
    if (row[3].size != sizeof partner)
        return true;
    memcpy(&partner, row[3].data, sizeof partner);
    return mp_json_put_text(entry, "with", mp_id_format(partner).text) || mp_no_memory(txn->err);
}

static const char export_sql[] =
    "SELECT r.count, r.valence, r.rated_at, CASE WHEN r.partner <> r.seq THEN m.id END"
    " FROM rating r JOIN memory m ON m.domain_id = r.domain_id AND m.seq = r.partner"
    " WHERE r.domain_id = $1 AND r.seq = $2 ORDER BY r.partner DESC";

void mp_ratings_expect_export(mp_txn *txn, mp_row_key key)
{
    mp_db_expect(txn->db, MP_SQL(export_sql, mp_int(key.domain_id), mp_int(key.seq)));
}

bool mp_ratings_export(mp_txn *txn, mp_row_key key, json_t *memory)
{
    mp_sql query = MP_SQL(export_sql, mp_int(key.domain_id), mp_int(key.seq));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows))
        ok = export_row(txn, rows.column, memory);
    return mp_rows_end(&rows) && ok;
}

mp_rating mp_rating_of(const json_t *entry, mp_time if_undated)
{
    return (mp_rating){
        mp_json_int(entry, "count"),
        llround(json_number_value(json_object_get(entry, "valence")) * MP_UNIT),
        mp_json_time(entry, "rated_at", if_undated),
    };
}

bool mp_ratings_import(mp_txn *txn, const char *name, mp_row_key key, const json_t *feedback)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(feedback); i++) {
        const json_t *entry = json_array_get(feedback, i);
        mp_rating rating = mp_rating_of(entry, txn->task->now);
        mp_row_key partner = key;
        mp_id id;
        if (mp_id_parse(mp_json_text(entry, "with"), &id))
            ok = mp_row_translate_id(txn, name, &id) && mp_row_find(txn, name, id, &partner);
        ok = ok && (!partner.domain_id || mp_rating_save(txn, key, partner.seq, rating, NULL));
    }
    return ok;
}
