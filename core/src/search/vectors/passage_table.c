#include "search/vectors/passage_table.h"

#include "base/array.h"

#define SPACE(space) mp_int((space)->domain_id), mp_int((space)->id)

bool mp_passages_enqueue(mp_db *db, const mp_space *space, mp_passage_key from, mp_error *err)
{
    static const char sql[] =
        "INSERT INTO passage_vector (domain_id, space_id, seq, number) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (domain_id, space_id, seq, number) DO NOTHING";
    return mp_db_run(db, MP_SQL(sql, SPACE(space), mp_int(from.seq), mp_int(from.number)), err);
}

bool mp_passages_find_lacking(mp_db *db, const mp_space *space, int64_t first, int64_t last,
                              size_t most, mp_buf *keys, mp_error *err)
{
    static const char sql[] =
        "SELECT seq, number FROM passage_vector WHERE domain_id = $1 AND space_id = $2"
        " AND seq BETWEEN $3 AND $4 AND data IS NULL ORDER BY seq LIMIT $5";
    mp_sql query = MP_SQL(sql, SPACE(space), mp_int(first), mp_int(last), mp_int((int64_t)most));
    mp_rows rows = mp_db_query(db, query, err);
    while (mp_rows_next(&rows))
        mp_buf_add(keys, &(mp_passage_key){rows.column[0].number, rows.column[1].number},
                   sizeof(mp_passage_key));
    return mp_rows_end(&rows) && (!keys->failed || mp_no_memory(err));
}

bool mp_passages_put(mp_db *db, const mp_space *space, mp_passage_key key, const int8_t *vector,
                     mp_error *err)
{
    static const char sql[] =
        "INSERT INTO passage_vector (domain_id, space_id, seq, number, data)"
        " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (domain_id, space_id, seq, number)"
        " DO UPDATE SET data = $5";
    mp_value data = vector ? mp_blob(vector, space->dimensions) : mp_blob("", 0);
    return mp_db_run(db, MP_SQL(sql, SPACE(space), mp_int(key.seq), mp_int(key.number), data), err);
}

static const char scan_sql[] = "SELECT seq, number, data FROM passage_vector"
                               " WHERE domain_id = $1 AND space_id = $2 ORDER BY seq, number";

void mp_passages_expect_scan(mp_db *db, const mp_space *space)
{
    if (space->id)
        mp_db_expect(db, MP_SQL(scan_sql, SPACE(space)));
}

bool mp_passages_scan(mp_db *db, const mp_space *space, const int8_t *query, mp_buf *closest,
                      mp_error *err)
{
    size_t size = space->dimensions;
    mp_closest_passage *last = NULL;
    mp_sql sql = MP_SQL(scan_sql, SPACE(space));
    mp_rows rows = mp_db_query(db, sql, err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        const int8_t *stored = rows.column[2].data;
        if (rows.column[2].size != size || rows.column[0].number < 0)
            continue;
        mp_closest_passage found = {{rows.column[0].number, rows.column[1].number},
                                    mp_cosine(query, stored, size)};
        bool is_same_memory = last && last->key.seq == found.key.seq;
        if (!is_same_memory)
            last = MP_EXTEND(mp_closest_passage, *closest, 1);
        if (last && (!is_same_memory || found.similarity > last->similarity))
            *last = found;
        ok = (last || mp_no_memory(err)) && mp_db_may_continue(db, err);
    }
    return mp_rows_end(&rows) && ok;
}
