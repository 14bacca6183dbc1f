/* Fetching a large space's rows takes several times as long as comparing them. So a connection
 * keeps a copy of the last one that it was asked for twice in a row with no write between. */
#include "search/vector_scan.h"

#include <math.h>

#include "base/array.h"

enum { LEAST_KEPT = 256 << 10, MOST_KEPT = 32 << 20 };

static const char sql[] =
    "SELECT block, data FROM vector WHERE domain_id = $1 AND space_id = $2 ORDER BY block";

typedef struct {
    const int8_t *query;
    size_t dimensions;
    mp_dot *dot;
    float query_square;
    mp_buf *likenesses;
} comparison;

/* In the copy, each block's records follow one of these. */
typedef struct {
    int64_t number;
    size_t count;
} heading;

static void compare(const comparison *c, heading block, const int8_t *records)
{
    size_t stride = MP_MARK_SIZE + c->dimensions;
    float products[MP_VECTORS_PER_BLOCK];
    size_t before = c->likenesses->size;
    mp_likeness *out = MP_EXTEND(mp_likeness, *c->likenesses, block.count);
    size_t found = 0;
    for (size_t i = 0; i < block.count; i++)
        products[i] = (float)c->dot(c->query, records + i * stride + MP_MARK_SIZE, c->dimensions);
    for (size_t i = 0; out && i < block.count; i++) {
        uint32_t mark = mp_vector_mark(records + i * stride);
        if (mark == MP_ABSENT || mark == MP_REFUSED)
            continue;
        /* Half of all cosines are negative, which no branch could predict. */
        float product = (products[i] + fabsf(products[i])) / 2;
        float cosine = product / sqrtf(c->query_square * (float)mark);
        out[found++] = (mp_likeness){block.number * MP_VECTORS_PER_BLOCK + (int64_t)i,
                                     cosine > 1 ? 1 : cosine};
    }
    if (out)
        mp_buf_truncate(c->likenesses, before + found * sizeof *out);
}

static bool was_last(const mp_db *db, const mp_space *space)
{
    int64_t key[] = {space->domain_id, space->id, space->generation};
    return memcmp(key, db->kept.key, sizeof key) == 0;
}

static bool is_kept(const mp_db *db, const mp_space *space)
{
    return db->kept.rows.size && was_last(db, space);
}

static bool is_worth_keeping(const mp_space *space)
{
    double size = (double)space->covered * (double)(MP_MARK_SIZE + space->dimensions);
    return size >= LEAST_KEPT && size <= MOST_KEPT;
}

static void scan_copy(const mp_buf *copy, const comparison *c)
{
    for (const char *at = copy->data; at < copy->data + copy->size;) {
        heading block;
        memcpy(&block, at, sizeof block);
        compare(c, block, (const int8_t *)at + sizeof block);
        at += sizeof block + block.count * (MP_MARK_SIZE + c->dimensions);
    }
}

/* Leaves a whole copy in `copy`, if that is given, or none. */
static bool scan_table(mp_db *db, const mp_space *space, const comparison *c, mp_buf *copy,
                       mp_error *err)
{
    mp_sql query = MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id));
    mp_rows rows = mp_db_query(db, query, err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        heading block = {rows.column[0].number, mp_vector_count(space, rows.column)};
        if (block.count)
            compare(c, block, rows.column[1].data);
        if (block.count && copy && copy->size <= MOST_KEPT) {
            mp_buf_add(copy, &block, sizeof block);
            mp_buf_add(copy, rows.column[1].data, rows.column[1].size);
        }
        ok = mp_db_may_continue(db, err);
    }
    ok = mp_rows_end(&rows) && ok;
    if (copy && (!ok || copy->failed || copy->size > MOST_KEPT))
        mp_buf_free(copy);
    return ok;
}

void mp_space_expect_scan(mp_db *db, const mp_space *space)
{
    if (space->id && !is_kept(db, space))
        mp_db_expect(db, MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id)));
}

bool mp_space_scan(mp_db *db, const mp_space *space, const int8_t *query, mp_buf *likenesses,
                   mp_error *err)
{
    comparison c = {query, space->dimensions, mp_dot_fastest(), .likenesses = likenesses};
    c.query_square = (float)c.dot(query, query, space->dimensions);
    if (is_kept(db, space)) {
        scan_copy(&db->kept.rows, &c);
        return true;
    }
    bool is_repeat = was_last(db, space);
    if (!is_repeat && is_worth_keeping(space)) {
        mp_buf_free(&db->kept.rows);
        memcpy(db->kept.key, (int64_t[]){space->domain_id, space->id, space->generation},
               sizeof db->kept.key);
    }
    return scan_table(db, space, &c, is_repeat ? &db->kept.rows : NULL, err);
}
