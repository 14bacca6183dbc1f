/* "I switched to Helix" shares no word with "Which editor do I use?", though it may with the turn
 * that names the old editor. So where no extractor has joined the two, the chosen turns are looked
 * up in their turn, for later ones that tell of a change. */
#include "backends/own/facts/nearest.h"
#include "backends/own/recall/choice.h"
#include "base/array.h"

enum { MOST_FOLLOWED = 2, MOST_READ = 6 };
#define LEAST_SIMILARITY 0.3F

static bool is_users(const json_t *memory)
{
    return memory && !mp_memory_is_assistants(memory) && !mp_memory_is_document(memory) &&
           !json_object_get(memory, "source");
}

/* Adds the memory at `seq` if it tells of a change to `old`, even to a block that is full. */
static bool consider(mp_choice *c, const mp_chosen *old, int64_t seq, bool needs_word,
                     bool *is_found)
{
    mp_hit hit = {old->key.domain_id, seq,
                  .score = json_number_value(json_object_get(old->memory, "score"))};
    json_t *later = mp_row_load(c->txn, (mp_row_key){hit.domain_id, seq});
    mp_span text = mp_json_span(later, "content");
    mp_utterance said = mp_utterance_of(text);
    mp_gist gist;
    bool ok = later && mp_gist_read(&gist, text, c->txn->err);
    *is_found = ok && is_users(later) && mp_row_is_admitted(c->txn->task, later) &&
                said.cues & MP_CUE_CHANGE && mp_memory_date(later) >= mp_memory_date(old->memory) &&
                (!needs_word || mp_gist_shared(&old->gist, &gist).telling);
    c->limit += *is_found;
    ok = ok && (!*is_found ||
                (mp_memory_is_turn(later) ? mp_choice_add_turn : mp_choice_add)(c, hit, later));
    json_decref(later);
    return ok;
}

static bool follow_by_words(mp_choice *c, const mp_chosen *old, bool *is_found)
{
    mp_query query = *c->query;
    query.text = mp_json_text(old->memory, "content");
    query.domain_ids = &old->key.domain_id;
    query.domain_count = 1;
    query.allowed = NULL;
    query.vector = NULL;
    query.since = mp_memory_date(old->memory);
    mp_ranking *ranking = mp_rank(c->txn->db, &query, c->txn->err);
    bool ok = ranking != NULL;
    mp_hit hit;
    for (size_t n = 0; ok && !*is_found && n < MOST_READ && mp_ranking_next(ranking, &hit);) {
        bool is_other = hit.seq != old->key.seq && mp_ranking_terms_of(ranking, hit);
        n += is_other || hit.score < 0.5;
        ok = !is_other || consider(c, old, hit.seq, true, is_found);
    }
    ok = ok && !mp_ranking_has_failed(ranking);
    mp_ranking_free(ranking);
    return ok;
}

static bool follow_by_meaning(mp_choice *c, const mp_chosen *old, bool *is_found)
{
    mp_nearest nearest = {old->key.seq, .least = LEAST_SIMILARITY};
    bool ok = mp_nearest_find(c->txn, old->key, &nearest);
    for (size_t i = 0; ok && !*is_found && i < nearest.count; i++)
        ok = consider(c, old, nearest.seqs[i], false, is_found);
    return ok;
}

static size_t find_weakest(const mp_choice *c)
{
    const mp_chosen *all = MP_ITEMS(mp_chosen, c->chosen);
    size_t weakest = 0;
    double least = 2;
    for (size_t i = 0; i < MP_LENGTH(mp_chosen, c->chosen); i++) {
        double score =
            all[i].memory ? json_number_value(json_object_get(all[i].memory, "score")) : 2;
        weakest = score < least ? i : weakest;
        least = score < least ? score : least;
    }
    return weakest;
}

static void drop_weakest(mp_choice *c)
{
    mp_chosen *weakest = &MP_ITEMS(mp_chosen, c->chosen)[find_weakest(c)];
    json_decref(weakest->memory);
    *weakest = (mp_chosen){0};
    c->count--;
}

bool mp_choice_add_updates(mp_choice *c)
{
    size_t limit = c->limit;
    size_t count = MP_LENGTH(mp_chosen, c->chosen);
    bool ok = true;
    c->reason = "tells of a later change to another line";
    for (size_t i = 0, followed = 0; ok && i < count && followed < MOST_FOLLOWED; i++) {
        mp_chosen old = MP_ITEMS(mp_chosen, c->chosen)[i];
        bool is_found = false;
        if (!is_users(old.memory) || !mp_memory_is_turn(old.memory) || old.gist.is_cut ||
            !mp_is_personal(&c->relevance.said))
            continue;
        followed++;
        json_incref(old.memory);
        ok = (!c->query->vector || follow_by_meaning(c, &old, &is_found)) &&
             (is_found || follow_by_words(c, &old, &is_found));
        json_decref(old.memory);
    }
    while (c->count > limit)
        drop_weakest(c);
    c->limit = limit;
    c->reason = NULL;
    return ok;
}
