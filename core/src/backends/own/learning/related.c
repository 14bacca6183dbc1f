#include "backends/own/learning/related.h"

#include <math.h>
#include <stdlib.h>

#include "backends/own/filtering/match.h"
#include "backends/own/learning/rating.h"
#include "backends/own/transaction/table.h"
#include "base/array.h"
#include "base/text.h"
#include "search/ranking/weights.h"
#include "search/text/question.h"

enum { MAX_SEEDS = 4, NEIGHBOURS_PER_SEED = 8, HOLDERS_PER_NEIGHBOUR = 32, MAX_RELATED = 5 };

typedef struct {
    int64_t domain_id;
    json_t *concept;
    double weight;
} neighbour;

typedef struct {
    int64_t domain_id;
    char *name;
} seed;

typedef struct {
    mp_txn *txn;
    const mp_candidates *candidates;
    const json_t *hits;
    json_t *related;
    mp_question question;
    json_t *tried; /* A set of domains' concepts. */
    seed seeds[MAX_SEEDS];
    size_t seed_count;
    neighbour neighbours[MAX_SEEDS * NEIGHBOURS_PER_SEED]; /* Heaviest first. */
    size_t count;
} finder;

static bool add_neighbour(finder *r, int64_t domain_id, const mp_value *row)
{
    double weight = mp_edge_weight(row[1].number);
    if (weight < MP_WEAKEST_LINK)
        return true;
    if (!row[0].data || !mp_text_is_valid(row[0].data, row[0].size))
        return mp_fail_as_damage(r->txn->err);
    size_t at = r->count++;
    for (; at && r->neighbours[at - 1].weight < weight; at--)
        r->neighbours[at] = r->neighbours[at - 1];
    r->neighbours[at] =
        (neighbour){domain_id, json_stringn_nocheck(row[0].data, row[0].size), weight};
    return r->neighbours[at].concept || mp_no_memory(r->txn->err);
}

static const char neighbours_sql[] =
    "SELECT target, strength FROM edge WHERE domain_id = $1 AND source = $2 UNION ALL"
    " SELECT source, strength FROM edge WHERE domain_id = $1 AND target = $2"
    " ORDER BY 2 DESC, 1 LIMIT $3";
#define NEIGHBOURS_OF(from)                                                                        \
    MP_SQL(neighbours_sql, mp_int((from)->domain_id), mp_blob((from)->name, strlen((from)->name)), \
           mp_int(NEIGHBOURS_PER_SEED))

static bool add_neighbours(finder *r, const seed *from)
{
    mp_sql query = NEIGHBOURS_OF(from);
    mp_rows rows = mp_db_query(r->txn->db, query, r->txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows))
        ok = add_neighbour(r, from->domain_id, rows.column);
    return mp_rows_end(&rows) && ok;
}

/* Takes over `*name`. */
static bool add_seed(finder *r, const char *domain, char **name)
{
    seed *added = &r->seeds[r->seed_count++];
    added->name = *name;
    *name = NULL;
    if (!mp_domain_find_id(r->txn, domain, &added->domain_id))
        return false;
    mp_db_expect(r->txn->db, NEIGHBOURS_OF(added));
    return true;
}

/* A concept is a seed if the query has all of its words. */
static bool try_seed(finder *r, const char *domain, const char *concept)
{
    mp_error *err = r->txn->err;
    mp_question words = {0};
    char *name = mp_concept_name(concept, err);
    if (!name)
        return false;
    mp_id_text key = mp_id_format(mp_id_derive_text(mp_id_derive_text((mp_id){{0}}, domain), name));
    bool ok = true;
    if (!json_object_get(r->tried, key.text)) {
        bool has_question = json_object_size(r->tried) > 0;
        ok = (mp_json_put(r->tried, key.text, json_true()) || mp_no_memory(err)) &&
             (has_question ||
              mp_question_read(&r->question, mp_json_text(r->txn->task->args, "query"), 0, err)) &&
             mp_question_read(&words, name, 0, err);
        size_t size = mp_question_overlap(&words, &words);
        if (ok && size && mp_question_overlap(&words, &r->question) == size)
            ok = add_seed(r, domain, &name);
    }
    mp_question_free(&words);
    free(name);
    return ok;
}

static bool find_neighbours(finder *r)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(r->hits); i++) {
        const json_t *hit = json_array_get(r->hits, i);
        const json_t *concepts = json_object_get(hit, "concepts");
        for (size_t k = 0; ok && k < MP_LINKED_CONCEPTS && r->seed_count < MAX_SEEDS; k++) {
            const char *concept = json_string_value(json_array_get(concepts, k));
            ok = !mp_concept_may_link(concept) || try_seed(r, mp_json_text(hit, "domain"), concept);
        }
    }
    for (size_t i = 0; i < r->seed_count; i++) {
        ok = ok && add_neighbours(r, &r->seeds[i]);
        free(r->seeds[i].name);
    }
    return ok;
}

static bool consider(finder *r, const neighbour *via, int64_t seq, double ceiling)
{
    mp_row_key key = {via->domain_id, seq};
    json_t *memory = mp_row_load(r->txn, key);
    bool ok = memory != NULL;
    if (ok && mp_row_is_admitted(r->txn->task, memory) &&
        mp_filters_match(r->txn->task->args, memory) && !mp_memory_is_among(memory, r->hits) &&
        !mp_memory_is_among(memory, r->related))
        ok = mp_rating_describe(r->txn, key, memory) &&
             ((mp_json_put(memory, "score", json_real(ceil(ceiling * via->weight * 5e5) / 1e6)) &&
               json_object_set(memory, "via", via->concept) == 0 &&
               json_array_append(r->related, memory) == 0) ||
              mp_no_memory(r->txn->err));
    json_decref(memory);
    return ok;
}

/* The latest written first, and none that feedback has called misleading. */
static mp_sql holders_of(const finder *r, const neighbour *via, mp_value params[5])
{
    static const char sql[] =
        "SELECT c.seq FROM concept c CROSS JOIN memory m WHERE c.domain_id = $1 AND c.name = $2"
        " AND m.domain_id = $1 AND m.seq = c.seq AND m.timestamp + 0 BETWEEN $3 AND $4"
        " AND NOT EXISTS (SELECT 1 FROM rating r WHERE r.domain_id = $1 AND r.seq = c.seq"
        " AND r.partner = c.seq AND r.valence < 0) ORDER BY c.seq DESC LIMIT $5";
    const json_t *args = r->txn->task->args;
    params[0] = mp_int(via->domain_id);
    params[1] = mp_blob(json_string_value(via->concept), json_string_length(via->concept));
    params[2] = mp_int(mp_json_time(args, "since", MP_TIME_MIN));
    params[3] = mp_int(mp_json_time(args, "until", MP_TIME_MAX));
    params[4] = mp_int(r->candidates->sets ? INT64_MAX : HOLDERS_PER_NEIGHBOUR);
    return (mp_sql){sql, params, 5};
}

typedef struct {
    const neighbour *via;
    int64_t seq;
} holder;

static bool list_holders(finder *r, const neighbour *via, mp_buf *holders)
{
    mp_value params[5];
    mp_rows rows = mp_db_query(r->txn->db, holders_of(r, via, params), r->txn->err);
    const mp_seq_set *allowed = mp_candidates_in(r->candidates, via->domain_id);
    for (size_t count = 0; count < HOLDERS_PER_NEIGHBOUR && mp_rows_next(&rows);) {
        if (allowed && !mp_seq_set_has(allowed, rows.column[0].number))
            continue;
        count++;
        mp_buf_add(holders, &(holder){via, rows.column[0].number}, sizeof(holder));
        mp_row_expect(r->txn, (mp_row_key){via->domain_id, rows.column[0].number});
    }
    return mp_rows_end(&rows) && (!holders->failed || mp_no_memory(r->txn->err));
}

static bool take_holders(finder *r, double ceiling)
{
    mp_value params[5];
    mp_buf holders = {0};
    bool ok = true;
    for (size_t i = 0; i < r->count; i++)
        mp_db_expect(r->txn->db, holders_of(r, &r->neighbours[i], params));
    for (size_t listed = 0, at = 0; ok && json_array_size(r->related) < MAX_RELATED;) {
        size_t waiting = MP_LENGTH(holder, holders) - at;
        bool is_filling = !at && waiting < mp_db_stride(r->txn->db) / 2;
        if (listed < r->count && (!waiting || is_filling)) {
            ok = list_holders(r, &r->neighbours[listed++], &holders);
        } else if (waiting) {
            holder next = MP_ITEMS(holder, holders)[at++];
            ok = consider(r, next.via, next.seq, ceiling);
        } else {
            break;
        }
    }
    mp_buf_free(&holders);
    return ok;
}

bool mp_related_find(mp_txn *txn, const mp_candidates *candidates, const json_t *hits,
                     json_t *related)
{
    finder r = {.txn = txn,
                .candidates = candidates,
                .hits = hits,
                .related = related,
                .tried = json_object()};
    double lowest = 1;
    for (size_t i = 0; i < json_array_size(hits); i++)
        lowest = fmin(lowest, json_number_value(json_object_get(json_array_get(hits, i), "score")));
    bool ok =
        (r.tried || mp_no_memory(txn->err)) && find_neighbours(&r) && take_holders(&r, lowest);
    for (size_t i = 0; i < r.count; i++)
        json_decref(r.neighbours[i].concept);
    mp_question_free(&r.question);
    json_decref(r.tried);
    return ok;
}
