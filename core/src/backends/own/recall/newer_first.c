#include "backends/own/recall/newer_first.h"

#include "search/ranking/weights.h"

#define UNDATED INT64_MIN

typedef struct {
    mp_hit hit;
    uint64_t terms;
    mp_time said_at; /* UNDATED unless it is a live fact with a rival. */
} entry;

static const char date_sql[] =
    "SELECT coalesce(updated_at, timestamp) FROM memory WHERE domain_id = $1 AND seq = $2"
    " AND superseded_by IS NULL AND is_document = 0";
#define DATE_OF(hit) MP_SQL(date_sql, mp_int((hit).domain_id), mp_int((hit).seq))

static bool are_alike(const entry *better, const entry *worse)
{
    double least = better->terms ? MP_ALIKE_BY_WORDS : MP_ALIKE_BY_MEANING;
    return !better->hit.is_turn && !worse->hit.is_turn && better->terms == worse->terms &&
           worse->hit.score >= least * better->hit.score;
}

static bool has_rival(const entry *entries, size_t count, size_t at)
{
    for (size_t i = 0; i < count; i++) {
        if (i != at && are_alike(&entries[i < at ? i : at], &entries[i < at ? at : i]))
            return true;
    }
    return false;
}

static bool load_dates(mp_txn *txn, entry *entries, size_t count)
{
    for (size_t i = 0; txn->db->driver->remote && i < count; i++) {
        if (has_rival(entries, count, i))
            mp_db_expect(txn->db, DATE_OF(entries[i].hit));
    }
    for (size_t i = 0; i < count; i++) {
        if (has_rival(entries, count, i) &&
            !mp_db_int(txn->db, DATE_OF(entries[i].hit), &entries[i].said_at, txn->err))
            return false;
    }
    return true;
}

static bool overtakes(const entry *worse, const entry *better)
{
    return worse->said_at != UNDATED && better->said_at != UNDATED && are_alike(better, worse) &&
           mp_time_clamp(worse->said_at) - mp_time_clamp(better->said_at) >=
               MP_MUCH_NEWER_DAYS * MP_DAY;
}

/* The scores stay in their places, so they still fall. */
static void reorder(mp_newer_first *order, entry *entries)
{
    for (size_t i = 1; i < order->count; i++) {
        entry moving = entries[i];
        size_t to = 0;
        while (to < i && !overtakes(&moving, &entries[to]))
            to++;
        memmove(entries + to + 1, entries + to, (i - to) * sizeof *entries);
        entries[to] = moving;
    }
    for (size_t i = 0; i < order->count; i++) {
        entries[i].hit.score = order->hits[i].score;
        order->hits[i] = entries[i].hit;
    }
}

static void begin(mp_newer_first *order)
{
    mp_reorder *source = order->source;
    entry entries[MP_HITS_COMPARED] = {0};
    order->has_begun = true;
    if (mp_ranking_names_date(source->ranking))
        return;
    for (mp_hit hit; order->count < MP_HITS_COMPARED && mp_reorder_next(source, &hit);
         order->count++) {
        order->hits[order->count] = hit;
        entries[order->count] =
            (entry){hit, hit.is_turn ? 0 : mp_ranking_terms_of(source->ranking, hit), UNDATED};
    }
    source->failed = source->failed || !load_dates(source->txn, entries, order->count);
    if (!source->failed)
        reorder(order, entries);
}

bool mp_newer_first_next(mp_newer_first *order, mp_hit *hit)
{
    if (!order->has_begun)
        begin(order);
    if (order->source->failed)
        return false;
    if (order->next == order->count)
        return mp_reorder_next(order->source, hit);
    *hit = order->hits[order->next++];
    return true;
}
