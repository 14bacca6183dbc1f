#include "search/vectors/sentence_table.h"

#include <math.h>

#define KEY(space, seq) mp_int((space)->domain_id), mp_int((space)->id), mp_int(seq)

bool mp_sentence_vectors_put(mp_db *db, const mp_space *space, int64_t seq, const int8_t *vectors,
                             size_t count, mp_error *err)
{
    static const char sql[] =
        "INSERT INTO sentence_vector (domain_id, space_id, seq, data) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (domain_id, space_id, seq) DO NOTHING";
    return mp_db_run(db, MP_SQL(sql, KEY(space, seq), mp_blob(vectors, count * space->dimensions)),
                     err);
}

static const char read_sql[] =
    "SELECT data FROM sentence_vector WHERE domain_id = $1 AND space_id = $2 AND seq = $3";

void mp_sentence_vectors_expect(mp_db *db, const mp_space *space, int64_t seq)
{
    mp_db_expect(db, MP_SQL(read_sql, KEY(space, seq)));
}

bool mp_sentence_vectors_compare(mp_db *db, const mp_space *space, int64_t seq, const int8_t *query,
                                 float *similarity, mp_error *err)
{
    size_t size = space->dimensions;
    mp_sql sql = MP_SQL(read_sql, KEY(space, seq));
    mp_rows rows = mp_db_query(db, sql, err);
    size_t count = mp_rows_next(&rows) ? rows.column[0].size / size : 0;
    for (size_t i = 0; i < count; i++)
        *similarity = fmaxf(*similarity,
                            mp_cosine(query, (const int8_t *)rows.column[0].data + i * size, size));
    return mp_rows_end(&rows);
}
