#include <math.h>
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/filtering/match.h"
#include "backends/own/learning/rating.h"
#include "backends/own/learning/related.h"
#include "backends/own/learning/reorder.h"
#include "backends/own/memories/memories.h"
#include "backends/own/recall/choice.h"
#include "backends/own/recall/hit.h"
#include "backends/own/recall/newer_first.h"
#include "search/ranking/diversity.h"
#include "search/ranking/rank.h"

/* Without this, 500 of the largest memories make a reply that no JavaScript string can hold. */
enum { MAX_CHARS = 4000000 };

/* Ranking by words misses a memory that says the same in other words. That is likely when the best
 * hit holds little of the question, or when there are few hits and none holds all of it. */
static bool matched_little(size_t hits, double coverage)
{
    return hits == 0 || coverage < 0.5 || (hits < 3 && coverage < 1);
}

/* The ranking's coverage is that of its best hit, which may have been left out as history. */
static double coverage_of(const mp_ranking *ranking, const json_t *items)
{
    double best = 0;
    for (size_t i = 0; i < json_array_size(items); i++)
        best = fmax(best, json_number_value(json_object_get(json_array_get(items, i), "score")));
    return best * mp_ranking_coverage(ranking);
}

/* Hits whose rows are asked for together. */
typedef struct {
    mp_newer_first order;
    size_t width;
    size_t next;
    size_t count;
    mp_hit hits[MP_MAX_STRIDE];
} window;

/* The first window is as wide as the answer. Any other is needed because hits were left out. */
static const mp_hit *next_hit(mp_txn *txn, window *ahead)
{
    size_t stride = mp_db_stride(txn->db);
    if (ahead->next == ahead->count) {
        size_t width = ahead->width < stride ? ahead->width : stride;
        mp_hit *hits = ahead->hits;
        ahead->width = width * 4;
        ahead->next = ahead->count = 0;
        while (ahead->count < width && mp_newer_first_next(&ahead->order, &hits[ahead->count]))
            ahead->count++;
        for (size_t i = 0; i < ahead->count; i++) {
            mp_row_key key = {hits[i].domain_id, hits[i].seq};
            mp_row_expect(txn, key);
            if (mp_json_flag(txn->task->args, "with_valence"))
                mp_rating_expect(txn, key, key.seq);
        }
    }
    return ahead->next < ahead->count && !ahead->order.source->failed ? &ahead->hits[ahead->next++]
                                                                      : NULL;
}

static bool take_hits(mp_txn *txn, mp_reorder *order, json_t *items, bool *more)
{
    const json_t *args = txn->task->args;
    double diversity = json_number_value(json_object_get(args, "diversity"));
    size_t limit = (size_t)mp_json_int(args, "limit");
    size_t pool = mp_diversity_pool(limit, diversity);
    size_t weight = 0;
    size_t to_skip = (size_t)mp_json_int(args, "offset");
    window ahead = {.order.source = order, .width = to_skip + pool + 1};
    const mp_hit *hit = NULL;
    bool ok = true;
    while (ok && !*more && (hit = next_hit(txn, &ahead))) {
        json_t *memory = mp_row_load(txn, (mp_row_key){hit->domain_id, hit->seq});
        ok = memory && mp_db_may_continue(txn->db, txn->err);
        bool is_hit = ok && mp_row_is_admitted(txn->task, memory) && mp_filters_match(args, memory);
        if (is_hit && to_skip) {
            to_skip--;
        } else if (is_hit) {
            *more = json_array_size(items) == pool || weight >= MAX_CHARS;
            weight += mp_row_weigh(txn, memory);
            ok = *more || (mp_hit_describe(txn, order->ranking, *hit, memory) &&
                           (mp_hits_add(txn->task, items, memory) || mp_no_memory(txn->err)));
        }
        json_decref(memory);
    }
    *more |= json_array_size(items) > limit;
    return ok && !order->failed && mp_diversify(items, limit, diversity, txn->err);
}

/* Fills the places that matches have left on the first page. */
static bool add_related(mp_txn *txn, const mp_candidates *candidates, json_t *items)
{
    size_t limit = (size_t)mp_json_int(txn->task->args, "limit");
    if (json_array_size(items) == limit || mp_json_int(txn->task->args, "offset") ||
        (txn->task->dialogue && !json_array_size(items)))
        return true;
    json_t *related = mp_own_made(txn, json_array());
    bool ok = related && mp_related_find(txn, candidates, items, related);
    const json_t *held = json_object_get(txn->task->dialogue, "held");
    for (size_t i = 0; ok && i < json_array_size(related) && json_array_size(items) < limit; i++) {
        json_t *next = json_array_get(related, i);
        bool is_unfit =
            txn->task->dialogue && (mp_memory_is_turn(next) || mp_memory_is_among(next, held));
        ok = is_unfit || mp_hits_add(txn->task, items, next) || mp_no_memory(txn->err);
    }
    json_decref(related);
    return ok;
}

static json_t *search(mp_txn *txn)
{
    const json_t *args = txn->task->args;
    mp_scope scope = {0};
    mp_candidates candidates = {0};
    mp_ranking *ranking = NULL;
    json_t *items = json_array();
    json_t *result = NULL;
    bool more = false;
    mp_query query = {
        .text = mp_json_text(args, "query"),
        .since = mp_json_time(args, "since", MP_TIME_MIN),
        .until = mp_json_time(args, "until", MP_TIME_MAX),
        .now = txn->task->now,
        .zone = txn->task->target->zone,
    };
    if (mp_scope_load(txn, &scope) && mp_candidates_find(txn, &scope, &candidates)) {
        query.domain_ids = scope.ids;
        query.domain_count = scope.count;
        query.allowed = candidates.sets;
        mp_embed_describe_query(txn->task, &query);
        query.least_closeness *= txn->task->dialogue ? mp_relevance_scale(query.text) : 1;
        ranking = mp_rank(txn->db, &query, txn->err);
    }
    mp_reorder order = {.txn = txn, .ranking = ranking, .is_rated = scope.is_rated};
    if (ranking &&
        (txn->task->dialogue ? mp_recall_choose(txn, &query, &order, items)
                             : take_hits(txn, &order, items, &more)) &&
        !mp_ranking_has_failed(ranking)) {
        json_decref(txn->task->diagnostics);
        txn->task->diagnostics =
            json_pack("{s:b}", "is_indirect", mp_ranking_coverage(ranking) == 0);
        txn->task->matched_little =
            matched_little(json_array_size(items) + more, coverage_of(ranking, items));
        if (more || add_related(txn, &candidates, items))
            result = mp_own_made(txn, mp_hits_result(items, more));
        result = mp_embed_describe_search(txn, ranking, scope.count, result);
    }
    json_decref(items);
    mp_ranking_free(ranking);
    mp_candidates_free(&candidates);
    free(scope.ids);
    return result;
}

mp_step mp_own_search(mp_task *task)
{
    return mp_own_transact(task, MP_READING, search);
}
