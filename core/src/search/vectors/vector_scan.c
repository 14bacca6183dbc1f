/* Fetching a large space's rows takes several times as long as comparing them, so a connection
 * keeps a copy of the one that it is asked for again and again. */
#include "search/vectors/vector_scan.h"

#include <math.h>

#include "base/array.h"

enum { MIN_CACHE_SIZE = 256 << 10, CACHE_LINE = 64, LOOK_AHEAD = 4096 };

static const char sql[] = "SELECT block, data FROM vector"
                          " WHERE domain_id = $1 AND space_id = $2 AND block >= $3 ORDER BY block";
#define BLOCKS_FROM(space, first)                                                                  \
    MP_SQL(sql, mp_int((space)->domain_id), mp_int((space)->id), mp_int(first))

typedef struct {
    const int8_t *query;
    size_t dimensions;
    mp_dot *dot;
    float query_square;
    mp_buf *similarities;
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
    float products[MP_VECTORS_PER_BLOCK] = {0};
    int32_t marks[MP_VECTORS_PER_BLOCK] = {0};
    mp_similarities *out = MP_EXTEND(mp_similarities, *c->similarities, 1);
    if (!out)
        return;
    for (size_t i = 0; i < block.count; i++, records += stride) {
        for (size_t k = 0; ahead && k < stride; k += CACHE_LINE)
            __builtin_prefetch(records + ahead + k);
        products[i] = (float)c->dot(c->query, records + MP_MARK_SIZE, c->dimensions);
        uint32_t mark = mp_vector_mark(records);
        marks[i] = mark < MP_MARK_REFUSED ? (int32_t)mark : MP_MARK_ABSENT;
    }
    /* In a form that compilers run several at a time. */
    out->block = block.number;
    out->has_close_part = 0;
    for (size_t i = 0; i < MP_VECTORS_PER_BLOCK; i++) {
        float product = (products[i] + fabsf(products[i])) / 2;
        float cosine = product / sqrtf(c->query_square * (float)(marks[i] + !marks[i]));
        cosine = cosine < 1 ? cosine : 1;
        out->similarity[i] = marks[i] == MP_MARK_ABSENT ? MP_NO_VECTOR : cosine;
    }
}

static bool is_worth_caching(const mp_space *space)
{
    double size = (double)space->covered * (double)(MP_MARK_SIZE + space->dimensions);
    return size >= MIN_CACHE_SIZE && size <= MP_MAX_CACHE_SIZE;
}

/* Compares the copy's blocks before `end`, and drops the rest. */
static void scan_copy(mp_buf *copy, int64_t end, const comparison *c)
{
    size_t at = 0;
    while (at < copy->size) {
        heading block;
        memcpy(&block, copy->data + at, sizeof block);
        if (block.number >= end)
            break;
        const int8_t *records = (const int8_t *)copy->data + at + sizeof block;
        at += sizeof block + block.count * (MP_MARK_SIZE + c->dimensions);
        compare(c, block, records, copy->size - at > LOOK_AHEAD ? LOOK_AHEAD : 0);
    }
    mp_buf_truncate(copy, at);
}

/* Adds the blocks to `copy` too, if that is given. */
static bool scan_table(mp_db *db, const mp_space *space, int64_t first, const comparison *c,
                       mp_buf *copy, mp_error *err)
{
    mp_sql query = BLOCKS_FROM(space, first);
    mp_rows rows = mp_db_query(db, query, err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        heading block = {rows.column[0].number, mp_vector_count(space, rows.column)};
        /* One that is out of order is damaged too, and scoring relies on the order. */
        if (!block.count || block.number < first)
            continue;
        first = block.number + 1;
        compare(c, block, rows.column[1].data, 0);
        if (copy && copy->size <= MP_MAX_CACHE_SIZE) {
            mp_buf_add(copy, &block, sizeof block);
            mp_buf_add(copy, rows.column[1].data, rows.column[1].size);
        }
        ok = mp_db_may_continue(db, err);
    }
    return mp_rows_end(&rows) && ok;
}

/* The first block that has to come from the table, or INT64_MAX. */
static int64_t first_to_read(const mp_cache *cache, const mp_space *space)
{
    mp_freshness freshness = mp_cache_compare(cache, space->state, space->id);
    if (freshness == MP_CACHE_BEHIND)
        return cache->first_gap / MP_VECTORS_PER_BLOCK;
    return freshness == MP_CACHE_CURRENT ? INT64_MAX : 0;
}

void mp_space_expect_scan(mp_db *db, const mp_space *space)
{
    int64_t first = first_to_read(&db->vector_cache, space);
    if (space->id && first != INT64_MAX)
        mp_db_expect(db, BLOCKS_FROM(space, first));
}

bool mp_space_scan(mp_db *db, const mp_space *space, const int8_t *query, mp_buf *similarities,
                   mp_error *err)
{
    mp_cache *cache = &db->vector_cache;
    comparison c = {query, space->dimensions, mp_dot_fastest(), .similarities = similarities};
    c.query_square = (float)c.dot(query, query, space->dimensions);
    if (mp_cache_compare(cache, space->state, space->id) == MP_CACHE_MISS) {
        if (is_worth_caching(space))
            mp_cache_reset(cache, space->state, space->id);
        return scan_table(db, space, 0, &c, NULL, err);
    }
    int64_t first = first_to_read(cache, space);
    scan_copy(&cache->data, first, &c);
    bool ok = first == INT64_MAX || scan_table(db, space, first, &c, &cache->data, err);
    cache->state = space->state;
    cache->first_gap = space->first_gap;
    if (!ok || cache->data.failed || cache->data.size > MP_MAX_CACHE_SIZE)
        mp_cache_drop(cache);
    return ok;
}
