/* Fetching a large space's rows takes several times as long as comparing them, so a connection
 * keeps a copy of the one that it is asked for again and again. */
#include "search/vector_scan.h"

#include <math.h>

#include "base/array.h"

enum { LEAST_KEPT = 256 << 10, CACHE_LINE = 64, LOOK_AHEAD = 4096 };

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

/* `ahead` is how far past each record to fetch memory meanwhile, or 0. */
static void compare(const comparison *c, heading block, const int8_t *records, size_t ahead)
{
    size_t stride = MP_MARK_SIZE + c->dimensions;
    float products[MP_VECTORS_PER_BLOCK];
    size_t before = c->likenesses->size;
    mp_likeness *out = MP_EXTEND(mp_likeness, *c->likenesses, block.count);
    size_t found = 0;
    for (size_t i = 0; i < block.count; i++) {
        for (size_t k = 0; ahead && k < stride; k += CACHE_LINE)
            __builtin_prefetch(records + i * stride + ahead + k);
        products[i] = (float)c->dot(c->query, records + i * stride + MP_MARK_SIZE, c->dimensions);
    }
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

static mp_kept_key key_of(const mp_space *space)
{
    return (mp_kept_key){space->domain_id, space->generation, space->id};
}

static bool is_kept(const mp_db *db, const mp_space *space)
{
    return db->vectors.data.size && mp_kept_is_for(&db->vectors, key_of(space));
}

static bool is_worth_keeping(const mp_space *space)
{
    double size = (double)space->covered * (double)(MP_MARK_SIZE + space->dimensions);
    return size >= LEAST_KEPT && size <= MP_MOST_KEPT;
}

static void scan_copy(const mp_buf *copy, const comparison *c)
{
    for (const char *at = copy->data; at < copy->data + copy->size;) {
        heading block;
        memcpy(&block, at, sizeof block);
        const int8_t *records = (const int8_t *)at + sizeof block;
        at += sizeof block + block.count * (MP_MARK_SIZE + c->dimensions);
        compare(c, block, records, copy->data + copy->size - at > LOOK_AHEAD ? LOOK_AHEAD : 0);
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
            compare(c, block, rows.column[1].data, 0);
        if (block.count && copy && copy->size <= MP_MOST_KEPT) {
            mp_buf_add(copy, &block, sizeof block);
            mp_buf_add(copy, rows.column[1].data, rows.column[1].size);
        }
        ok = mp_db_may_continue(db, err);
    }
    ok = mp_rows_end(&rows) && ok;
    if (copy && (!ok || copy->failed || copy->size > MP_MOST_KEPT))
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
        scan_copy(&db->vectors.data, &c);
        return true;
    }
    bool is_repeat = mp_kept_is_for(&db->vectors, key_of(space));
    if (!is_repeat && is_worth_keeping(space))
        mp_kept_turn_to(&db->vectors, key_of(space));
    return scan_table(db, space, &c, is_repeat ? &db->vectors.data : NULL, err);
}
