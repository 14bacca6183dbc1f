#include <math.h>
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/filtering/match.h"
#include "backends/own/learning/rating.h"
#include "backends/own/learning/related.h"
#include "backends/own/learning/reorder.h"
#include "backends/own/memories/memories.h"
#include "backends/own/memories/newer_first.h"
#include "search/ranking/diversity.h"
#include "search/ranking/rank.h"
#include "search/text/passages.h"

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

static bool is_wanted(const mp_task *task, const json_t *memory, const json_t *items)
{
    return mp_row_is_admitted(task, memory) && mp_filters_match(task->args, memory) &&
           !(task->message &&
             mp_hit_is_redundant(memory, task->message, items, json_array_size(items)));
}

static bool add_passage(const mp_ranking *ranking, json_t *memory, mp_hit hit)
{
    const json_t *content = json_object_get(memory, "content");
    mp_passages reader = mp_passages_of(json_string_value(content), json_string_length(content));
    mp_passage passage;
    size_t number = 0;
    if (!mp_memory_is_long(memory) || !mp_ranking_passage_of(ranking, hit, &number))
        return true;
    do {
        if (!mp_passages_next(&reader, &passage))
            return true;
    } while (passage.number < number);
    mp_buf heading = {0};
    mp_passage_heading(&passage, &heading);
    bool ok =
        mp_json_put(memory, "passage", json_stringn(passage.text.start, passage.text.size)) &&
        (!passage.heading_count || mp_json_put(memory, "heading", mp_json_from_buf(&heading)));
    mp_buf_free(&heading);
    return ok;
}

static bool add_hit(mp_txn *txn, const window *ahead, json_t *items, json_t *memory,
                    const mp_hit *hit)
{
    if (!mp_rating_describe(txn, (mp_row_key){hit->domain_id, hit->seq}, memory))
        return false;
    return (add_passage(ahead->order.source->ranking, memory, *hit) &&
            mp_json_put(memory, "score", json_real(ceil(hit->score * 1e6) / 1e6)) &&
            mp_hits_add(txn->task, items, memory)) ||
           mp_no_memory(txn->err);
}

/* Sets `*weakest` to the place of the last turn, if there is one. */
static size_t count_facts(const json_t *items, size_t *weakest)
{
    size_t facts = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (json_object_get(json_array_get(items, i), "speaker"))
            *weakest = i;
        else
            facts++;
    }
    return facts;
}

/* A question that is asked again and again leaves turns that match it better than its answer does.
 * So in a recall block, facts that match nearly as well may take up to half of the places. */
static bool make_room_for_facts(mp_txn *txn, window *ahead, json_t *items)
{
    enum { FURTHEST = 5000, NEARLY = 3 };
    size_t weakest = 0;
    bool ok = true;
    mp_hit hit;
    for (size_t passed = 0; ok && passed < FURTHEST; passed++) {
        if (2 * count_facts(items, &weakest) >= json_array_size(items))
            break;
        if (ahead->next < ahead->count)
            hit = ahead->hits[ahead->next++];
        else if (!mp_newer_first_next(&ahead->order, &hit))
            break;
        if (hit.score * NEARLY <
            json_number_value(json_object_get(json_array_get(items, weakest), "score")))
            break;
        if (hit.is_turn)
            continue;
        json_t *fact = mp_row_load(txn, (mp_row_key){hit.domain_id, hit.seq});
        ok = fact &&
             (!is_wanted(txn->task, fact, items) ||
              (json_array_remove(items, weakest) == 0 && add_hit(txn, ahead, items, fact, &hit)));
        json_decref(fact);
    }
    return ok;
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
        bool is_hit = ok && is_wanted(txn->task, memory, items);
        if (is_hit && to_skip) {
            to_skip--;
        } else if (is_hit) {
            *more = json_array_size(items) == pool || weight >= MAX_CHARS;
            weight += mp_row_weigh(txn, memory);
            ok = *more || add_hit(txn, &ahead, items, memory, hit);
        }
        json_decref(memory);
    }
    if (ok && *more && txn->task->message) {
        ahead.next--; /* The hit that found no place. */
        ok = make_room_for_facts(txn, &ahead, items);
    }
    *more |= json_array_size(items) > limit;
    return ok && !order->failed && mp_diversify(items, limit, diversity, txn->err);
}

/* Fills the places that matches have left on the first page. */
static bool add_related(mp_txn *txn, const mp_candidates *candidates, json_t *items)
{
    size_t limit = (size_t)mp_json_int(txn->task->args, "limit");
    if (json_array_size(items) == limit || mp_json_int(txn->task->args, "offset"))
        return true;
    json_t *related = mp_own_made(txn, json_array());
    bool ok = related && mp_related_find(txn, candidates, items, related);
    for (size_t i = 0; ok && i < json_array_size(related) && json_array_size(items) < limit; i++)
        ok = mp_hits_add(txn->task, items, json_array_get(related, i)) || mp_no_memory(txn->err);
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
    if (mp_scope_load(txn, &scope) && mp_candidates_find(txn, &scope, &candidates)) {
        mp_query query = {
            .text = mp_json_text(args, "query"),
            .domain_ids = scope.ids,
            .domain_count = scope.count,
            .allowed = candidates.sets,
            .since = mp_json_time(args, "since", MP_TIME_MIN),
            .until = mp_json_time(args, "until", MP_TIME_MAX),
            .now = txn->task->now,
            .zone = txn->task->target->zone,
        };
        mp_embed_describe_query(txn->task, &query);
        ranking = mp_rank(txn->db, &query, txn->err);
    }
    mp_reorder order = {.txn = txn, .ranking = ranking, .is_rated = scope.is_rated};
    if (ranking && take_hits(txn, &order, items, &more) && !mp_ranking_has_failed(ranking)) {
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
