#include "backends/own/learning/reorder.h"

#include <math.h>

#include "backends/own/learning/rating.h"
#include "search/ranking/weights.h"

static bool draw(mp_reorder *order, mp_hit *hit)
{
    if (order->drawn_used == order->drawn_count) {
        order->drawn_used = order->drawn_count = 0;
        while (order->drawn_count < mp_db_stride(order->txn->db) &&
               mp_ranking_next(order->ranking, hit)) {
            order->drawn[order->drawn_count++] = *hit;
            mp_rating_expect(order->txn, (mp_row_key){hit->domain_id, hit->seq}, hit->seq);
        }
    }
    if (order->drawn_used == order->drawn_count)
        return false;
    *hit = order->drawn[order->drawn_used++];
    return true;
}

static bool read_ahead(mp_reorder *order)
{
    mp_hit hit;
    mp_rating rating;
    if (order->count == MP_REORDER_REACH || !draw(order, &hit))
        return false;
    order->failed =
        !mp_rating_load(order->txn, (mp_row_key){hit.domain_id, hit.seq}, hit.seq, &rating);
    order->last_score = hit.score;
    hit.score *= 1 + MP_FEEDBACK_EFFECT * (double)rating.valence / MP_UNIT;
    order->ahead[order->count++] = hit;
    return !order->failed;
}

bool mp_reorder_next(mp_reorder *order, mp_hit *hit)
{
    if (order->failed)
        return false;
    if (!order->is_rated)
        return mp_ranking_next(order->ranking, hit);
    size_t best = 0;
    for (size_t i = 0;; i++) {
        bool is_sure =
            i && order->ahead[best].score >= order->last_score * (1 + MP_FEEDBACK_EFFECT);
        if (i == order->count && (is_sure || !read_ahead(order)))
            break;
        best = order->ahead[i].score > order->ahead[best].score ? i : best;
    }
    if (order->failed || !order->count)
        return false;
    *hit = order->ahead[best];
    memmove(&order->ahead[best], &order->ahead[best + 1], (--order->count - best) * sizeof *hit);
    if (order->top_score == 0)
        order->top_score = order->ceiling = hit->score;
    /* One that comes into reach late must not outscore those already given. */
    order->ceiling = fmin(order->ceiling, hit->score);
    hit->score = order->ceiling / order->top_score;
    return true;
}
