/* `graph`: a walk outwards from some concepts, that takes the heaviest edges of each hop first. */
#include <math.h>
#include <stdlib.h>

#include "backends/own/learning/links.h"
#include "backends/own/transaction/table.h"
#include "base/array.h"
#include "base/text.h"

#define DEEP_WALK_FLOOR 0.05

/* Sums are doubles here, which no number of domains can overflow. */
typedef struct {
    json_t *source;
    json_t *target;
    double count;
    double strength;
    double valence;
    mp_time updated_at;
} edge;

typedef struct {
    mp_txn *txn;
    mp_scope scope;
    double floor;
    size_t limit;
    json_t *followed; /* A set: the concepts whose edges have been read. */
    mp_buf edges;     /* Of `edge`: those of earlier hops, then this one's. */
    bool truncated;
} walk;

static size_t edge_count(const walk *w)
{
    return MP_LENGTH(edge, w->edges);
}

static double weight_of(const edge *e)
{
    return mp_edge_weight((int64_t)fmax(0, fmin(e->strength, 1e18)));
}

static void cut_to(walk *w, size_t count)
{
    for (size_t i = count; i < edge_count(w); i++) {
        json_decref(MP_ITEMS(edge, w->edges)[i].source);
        json_decref(MP_ITEMS(edge, w->edges)[i].target);
    }
    if (count < edge_count(w))
        mp_buf_truncate(&w->edges, count * sizeof(edge));
}

static int by_names(const void *left, const void *right)
{
    const edge *a = left;
    const edge *b = right;
    int order = strcmp(json_string_value(a->source), json_string_value(b->source));
    return order ? order : strcmp(json_string_value(a->target), json_string_value(b->target));
}

static int heaviest_first(const void *left, const void *right)
{
    const edge *a = left;
    const edge *b = right;
    return a->strength == b->strength ? by_names(a, b) : a->strength < b->strength ? 1 : -1;
}

static void sort_from(walk *w, size_t first, int (*order)(const void *, const void *))
{
    if (first < edge_count(w))
        qsort(MP_ITEMS(edge, w->edges) + first, edge_count(w) - first, sizeof(edge), order);
}

static bool is_followed(const walk *w, const mp_value *name)
{
    return json_object_getn(w->followed, name->data, name->size) != NULL;
}

static bool add_edge(walk *w, const mp_value *row)
{
    for (size_t i = 0; i < 2; i++) {
        if (!row[i].data || !mp_text_is_valid(row[i].data, row[i].size))
            return mp_fail_as_damage(w->txn->err);
    }
    if (row[2].number < 1 || row[5].number < MP_TIME_MIN || row[5].number > MP_TIME_MAX)
        return mp_fail_as_damage(w->txn->err);
    if (is_followed(w, &row[0]) || is_followed(w, &row[1]))
        return true;
    edge *added = MP_EXTEND(edge, w->edges, 1);
    if (added)
        *added = (edge){json_stringn_nocheck(row[0].data, row[0].size),
                        json_stringn_nocheck(row[1].data, row[1].size),
                        (double)row[2].number,
                        (double)row[3].number,
                        (double)row[4].number,
                        row[5].number};
    return (added && added->source && added->target) || mp_no_memory(w->txn->err);
}

/* clang-format off */

/* A concept that only expired memories have is not shown, though its edges wait for a sweep. */
#define IS_HELD(end)                                                                               \
    "EXISTS (SELECT 1 FROM concept c CROSS JOIN memory m WHERE c.domain_id = $1"              \
    " AND c.name = e." end " AND m.domain_id = $1 AND m.seq = c.seq"                               \
    " AND " MP_UNEXPIRED("m", "$3", "$4") ")"

#define EDGES_BY(end)                                                                              \
    "SELECT source, target, count, strength, valence, (SELECT max(moment) FROM edge_moment t"      \
    " WHERE t.domain_id = $1 AND t.source = e.source AND t.target = e.target)"                     \
    " FROM edge e WHERE domain_id = $1 AND " end " = $2 AND (NOT EXISTS ("                         \
    MP_EXPIRED_IN("$1", "$3", "$4") ") OR (" IS_HELD("source") " AND " IS_HELD("target") "))"

/* clang-format on */

static bool read_edges(walk *w, int64_t domain_id, const char *concept)
{
    static const char sql[] = EDGES_BY("source") " UNION ALL " EDGES_BY("target");
    mp_sql query =
        MP_SQL(sql, mp_int(domain_id), mp_blob(concept, strlen(concept)), MP_EXPIRY(w->txn));
    mp_rows rows = mp_db_query(w->txn->db, query, w->txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows))
        ok = add_edge(w, rows.column);
    return mp_rows_end(&rows) && ok && mp_db_may_continue(w->txn->db, w->txn->err);
}

/* Makes one edge of those that several domains have for a pair. */
static void merge_from(walk *w, size_t first)
{
    sort_from(w, first, by_names);
    edge *edges = MP_ITEMS(edge, w->edges);
    size_t kept = first;
    for (size_t i = first; i < edge_count(w); i++) {
        edge next = edges[i];
        if (kept > first && by_names(&edges[kept - 1], &next) == 0) {
            edge *sum = &edges[kept - 1];
            sum->count += next.count;
            sum->strength += next.strength;
            sum->valence += next.valence;
            sum->updated_at = next.updated_at > sum->updated_at ? next.updated_at : sum->updated_at;
        } else {
            edges[i] = edges[kept];
            edges[kept++] = next;
        }
    }
    cut_to(w, kept);
}

/* Adds a concept's edges to the hop that starts at `hop`, and keeps the best that fit. */
static bool follow(walk *w, const char *concept, size_t hop)
{
    size_t first = edge_count(w);
    if (json_object_get(w->followed, concept))
        return true;
    for (size_t i = 0; i < w->scope.count; i++) {
        if (!read_edges(w, w->scope.ids[i], concept))
            return false;
    }
    merge_from(w, first);
    sort_from(w, hop, heaviest_first);
    size_t end = edge_count(w);
    while (end > hop && weight_of(&MP_ITEMS(edge, w->edges)[end - 1]) < w->floor)
        end--;
    w->truncated |= end > w->limit;
    cut_to(w, end > w->limit ? w->limit : end);
    return mp_json_put(w->followed, concept, json_true()) || mp_no_memory(w->txn->err);
}

static bool walk_from(walk *w, const json_t *seeds, int64_t depth)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(seeds); i++) {
        char *name = mp_concept_name(json_string_value(json_array_get(seeds, i)), w->txn->err);
        ok = name && follow(w, name, 0);
        free(name);
    }
    for (size_t at = 0; ok && !w->truncated && --depth > 0;) {
        for (size_t hop = edge_count(w); ok && at < hop; at++) {
            edge reached = MP_ITEMS(edge, w->edges)[at];
            ok = follow(w, json_string_value(reached.source), hop) &&
                 follow(w, json_string_value(reached.target), hop);
        }
    }
    return ok;
}

static bool count_end(json_t *nodes, json_t *concept)
{
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i);
        if (json_equal(json_object_get(node, "concept"), concept))
            return mp_json_put(node, "degree", json_integer(mp_json_int(node, "degree") + 1));
    }
    return mp_json_push(nodes, json_pack("{s:O,s:i}", "concept", concept, "degree", 1));
}

static json_t *describe(const walk *w)
{
    json_t *result = json_pack("{s:[],s:[],s:b,s:f}", "nodes", "edges", "truncated", w->truncated,
                               "min_weight_applied", w->floor);
    json_t *nodes = json_object_get(result, "nodes");
    bool ok = result != NULL;
    for (size_t i = 0; ok && i < edge_count(w); i++) {
        const edge *e = &MP_ITEMS(edge, w->edges)[i];
        ok = mp_json_push(json_object_get(result, "edges"),
                          json_pack("{s:O,s:O,s:f,s:f,s:I,s:s}", "source", e->source, "target",
                                    e->target, "weight", weight_of(e), "valence",
                                    round(e->valence / e->count) / MP_UNIT, "count",
                                    (json_int_t)fmin(e->count, 1e15), "updated_at",
                                    mp_time_format(e->updated_at).text)) &&
             count_end(nodes, e->source) && count_end(nodes, e->target);
    }
    if (ok)
        return result;
    json_decref(result);
    return mp_own_made(w->txn, NULL);
}

static json_t *graph(mp_txn *txn)
{
    const json_t *args = txn->task->args;
    const json_t *floor = json_object_get(args, "min_weight");
    int64_t depth = mp_json_int(args, "depth");
    walk w = {
        .txn = txn,
        .floor = floor || depth == 1 ? json_number_value(floor) : DEEP_WALK_FLOOR,
        .limit = (size_t)mp_json_int(args, "limit"),
        .followed = mp_own_made(txn, json_object()),
    };
    bool ok = w.followed && mp_scope_load(txn, &w.scope) &&
              walk_from(&w, json_object_get(args, "seeds"), depth);
    json_t *result = ok ? describe(&w) : NULL;
    cut_to(&w, 0);
    mp_buf_free(&w.edges);
    json_decref(w.followed);
    free(w.scope.ids);
    return result;
}

mp_step mp_own_graph(mp_task *task)
{
    return mp_own_transact(task, MP_READING, graph);
}
