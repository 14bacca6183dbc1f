/* `feedback`: moves each memory's valence toward the outcome, and joins those rated together. */
#include <math.h>
#include <stdlib.h>

#include "backends/own/learning/rating.h"
#include "backends/own/rows/find.h"

/* How many of one call's memories are joined to one another, in each domain. */
enum { MAX_JOINED = 8 };

typedef struct {
    mp_txn *txn;
    int64_t outcome;
    int64_t valences; /* Their sum, after the change. */
    json_t *touched;
} rater;

static bool move_toward_outcome(rater *r, mp_row_key key, int64_t partner, mp_rating *rating)
{
    rating->valence += (r->outcome - rating->valence) / 2;
    rating->count += rating->count < MP_MAX_RATINGS;
    rating->rated_at = r->txn->task->now;
    return mp_rating_save(r->txn, key, partner, *rating, r->touched);
}

static bool has_room_for_partner(mp_txn *txn, mp_row_key key, bool *has_room)
{
    static const char sql[] =
        "SELECT (SELECT count(*) FROM rating WHERE domain_id = $1 AND seq = $2 AND partner <> $2) +"
        " (SELECT count(*) FROM rating WHERE domain_id = $1 AND partner = $2 AND seq <> partner)";
    int64_t partners = 0;
    bool ok = mp_db_int(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), &partners,
                        txn->err);
    *has_room = *has_room && partners < MP_MAX_PARTNERS;
    return ok;
}

static bool join(rater *r, mp_row_key later, mp_row_key earlier)
{
    mp_rating rating;
    bool has_room = true;
    return mp_rating_load(r->txn, later, earlier.seq, &rating) &&
           (rating.count || (has_room_for_partner(r->txn, later, &has_room) &&
                             has_room_for_partner(r->txn, earlier, &has_room))) &&
           (!has_room || move_toward_outcome(r, later, earlier.seq, &rating));
}

static bool lock(mp_txn *txn, mp_row_key key)
{
    mp_domain domain;
    json_t *memory = mp_row_load(txn, key);
    bool ok = memory && mp_domain_lock(txn, mp_json_text(memory, "domain"), &domain);
    json_decref(memory);
    return ok;
}

/* Takes the memories of one domain, latest first. */
static bool rate_run(rater *r, const mp_row_key *keys, size_t count)
{
    static const char sql[] = "SELECT 1 FROM concept WHERE domain_id = $1 AND seq = $2 LIMIT 1";
    mp_txn *txn = r->txn;
    mp_row_key joined[MAX_JOINED];
    size_t joined_count = 0;
    if (!lock(txn, *keys))
        return false;
    for (const mp_row_key *key = keys; key < keys + count; key++) {
        mp_rating rating;
        int64_t has_concepts = 0;
        if (!mp_db_may_continue(txn->db, txn->err) ||
            !mp_rating_load(txn, *key, key->seq, &rating) ||
            !move_toward_outcome(r, *key, key->seq, &rating) ||
            !mp_db_int(txn->db, MP_SQL(sql, mp_int(key->domain_id), mp_int(key->seq)),
                       &has_concepts, txn->err))
            return false;
        r->valences += rating.valence;
        if (!has_concepts || joined_count == MAX_JOINED)
            continue;
        for (size_t i = 0; i < joined_count; i++) {
            if (!join(r, joined[i], *key))
                return false;
        }
        joined[joined_count++] = *key;
    }
    return true;
}

static int by_domain_then_latest(const void *left, const void *right)
{
    const mp_row_key *a = left;
    const mp_row_key *b = right;
    if (a->domain_id != b->domain_id)
        return a->domain_id < b->domain_id ? -1 : 1;
    return (a->seq < b->seq) - (a->seq > b->seq);
}

/* Leaves in `keys` the memories that `ids` name, each once. */
static bool find_all(mp_txn *txn, const json_t *ids, mp_row_key *keys, size_t *count)
{
    size_t asked = json_array_size(ids);
    for (size_t i = 0; i < asked; i++) {
        mp_id id;
        if (mp_id_parse(json_string_value(json_array_get(ids, i)), &id) &&
            !mp_row_find(txn, txn->task->domain, id, &keys[i]))
            return false;
    }
    qsort(keys, asked, sizeof *keys, by_domain_then_latest);
    for (size_t i = 0; i < asked; i++) {
        if (keys[i].domain_id && (!*count || by_domain_then_latest(&keys[i], &keys[*count - 1])))
            keys[(*count)++] = keys[i];
    }
    return true;
}

static json_t *describe(const rater *r, size_t count)
{
    double mean = count ? round((double)r->valences / (double)count) / MP_UNIT : 0;
    return mp_own_made(r->txn, json_pack("{s:I,s:f,s:I}", "updated_count", (json_int_t)count,
                                         "avg_valence", mean, "coactivation_edges",
                                         (json_int_t)json_object_size(r->touched)));
}

static json_t *rate(mp_txn *txn)
{
    const mp_task *task = txn->task;
    const json_t *ids = json_object_get(task->args, "ids");
    double outcome = json_number_value(json_object_get(task->args, "outcome"));
    rater r = {txn, llround(outcome * MP_UNIT), 0, json_object()};
    mp_row_key *keys = calloc(json_array_size(ids) + 1, sizeof *keys);
    mp_domain named;
    size_t count = 0;
    bool ok = ((keys && r.touched) || mp_no_memory(txn->err)) &&
              (!task->domain || mp_domain_find(txn, task->domain, MP_TO_WRITE, &named)) &&
              find_all(txn, ids, keys, &count);
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        while (end < count && keys[end].domain_id == keys[start].domain_id)
            end++;
        ok = rate_run(&r, keys + start, end - start);
    }
    json_t *result = ok ? describe(&r, count) : NULL;
    json_decref(r.touched);
    free(keys);
    return result;
}

mp_step mp_own_feedback(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, rate);
}
