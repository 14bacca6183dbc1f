#include "search/ranking/best_passage.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/index/places.h"
#include "search/ranking/scorer.h"

enum { SENTENCES = 1 << MP_SENTENCE_BITS };

/* One term's way through a domain's long memories. */
typedef struct {
    mp_match_list *list;
    float worth;
    bool makes_hits;
    const mp_posting *places;
    const mp_posting *next;
    const mp_posting *end;
    mp_posting *chosen; /* Its postings so far, each written over a place that has been read. */

    size_t holders;       /* Of the current memory's passages. */
    float best;           /* Its frequency at that memory's best sentence so far. */
    float shared;         /* In the current passage: what every sentence gets, */
    float own[SENTENCES]; /* and what each has besides. */
} term;

typedef struct {
    term *terms;
    size_t count;
    float mean_length;
    term *present[MP_QUESTION_TERMS_MAX]; /* In the current passage. */
    size_t present_count;
} chooser;

/* The best of a memory's passages so far. */
typedef struct {
    bool makes_hit;
    float score;
    size_t number;
} choice;

static size_t first_place(const mp_posting *postings, size_t count)
{
    bool has_places = count && mp_is_place(postings[count - 1].seq);
    return has_places ? mp_postings_seek(postings, count, MP_FIRST_PLACE) : count;
}

size_t mp_list_holders(const mp_matches *matches, mp_match_list list)
{
    const mp_posting *postings = MP_ITEMS(mp_posting, matches->postings) + list.first;
    size_t first = first_place(postings, list.count);
    size_t holders = first;
    for (size_t i = first; i < list.count; i++)
        holders +=
            i == first || mp_place_group(postings[i].seq) != mp_place_group(postings[i - 1].seq);
    return holders;
}

/* As in a memory of the sentence's length. Being shorter than most gains a sentence nothing, or a
 * long text would nearly always have one that beats a whole memory. */
static float frequency_of(const chooser *c, const mp_posting *posting)
{
    float length = mp_larger((float)mp_place_length(posting->seq) / c->mean_length, 1);
    return MP_SENTENCE_WEIGHT * (float)posting->count /
           (1 - MP_LENGTH_EFFECT + MP_LENGTH_EFFECT * length);
}

/* Reads a term's places in one passage, and gives a bit for each of their sentences. */
static uint32_t read_places(const chooser *c, term *t, int64_t group)
{
    uint32_t sentences = 0;
    t->holders++;
    t->shared = 0;
    memset(t->own, 0, sizeof t->own);
    for (; t->next < t->end && mp_place_group(t->next->seq) == group; t->next++) {
        unsigned sentence = mp_place_sentence(t->next->seq);
        float frequency = frequency_of(c, t->next);
        float lent =
            frequency * (sentence == MP_HEADING_SENTENCE ? MP_LEND_OF_HEADING : MP_LEND_IN_PASSAGE);
        t->shared += lent;
        t->own[sentence] = sentence == MP_HEADING_SENTENCE ? 0 : frequency - lent;
        sentences |= UINT32_C(1) << sentence;
    }
    return sentences;
}

static void consider_passage(chooser *c, int64_t place, choice *best)
{
    int64_t group = mp_place_group(place);
    uint32_t sentences = 0;
    bool makes_hit = false;
    c->present_count = 0;
    for (term *t = c->terms; t < c->terms + c->count; t++) {
        if (t->next == t->end || mp_place_group(t->next->seq) != group)
            continue;
        sentences |= read_places(c, t, group);
        makes_hit |= t->makes_hits;
        c->present[c->present_count++] = t;
    }
    for (; sentences && makes_hit >= best->makes_hit; sentences &= sentences - 1) {
        int sentence = __builtin_ctz(sentences);
        float score = 0;
        for (term **t = c->present; t < c->present + c->present_count; t++)
            score += (*t)->worth * mp_saturate((*t)->shared + (*t)->own[sentence]);
        if (score <= best->score && makes_hit == best->makes_hit)
            continue;
        *best = (choice){makes_hit, score, mp_place_passage(place)};
        for (term *t = c->terms; t < c->terms + c->count; t++)
            t->best = 0;
        for (term **t = c->present; t < c->present + c->present_count; t++)
            (*t)->best = (*t)->shared + (*t)->own[sentence];
    }
}

/* INT64_MAX when all are read. */
static int64_t next_place(const chooser *c)
{
    int64_t least = INT64_MAX;
    for (const term *t = c->terms; t < c->terms + c->count; t++)
        least = t->next < t->end && t->next->seq < least ? t->next->seq : least;
    return least;
}

/* A term that is only elsewhere in the memory counts a little, and less the longer that is. */
static void post(term *t, int64_t seq, size_t passages)
{
    float elsewhere = MP_LEND_ACROSS_PASSAGES * (float)t->holders / (float)passages;
    float steps = 1 + (t->best + elsewhere) * MP_FREQUENCY_STEPS;
    *t->chosen++ = (mp_posting){seq, .is_elsewhere = t->best == 0,
                                .from_passage = steps < UINT16_MAX ? (uint16_t)steps : UINT16_MAX};
    t->holders = 0;
}

static bool choose_all(chooser *c, int64_t domain_id, mp_buf *passages, mp_db *db, mp_error *err)
{
    for (int64_t place = next_place(c); place != INT64_MAX;) {
        int64_t seq = mp_place_seq(place);
        choice best = {.score = -1};
        size_t count = 0;
        for (; place != INT64_MAX && mp_place_seq(place) == seq; place = next_place(c), count++)
            consider_passage(c, place, &best);
        for (term *t = c->terms; t < c->terms + c->count; t++) {
            if (t->holders)
                post(t, seq, count);
        }
        mp_buf_add(passages, &(mp_best_passage){domain_id, seq, best.number},
                   sizeof(mp_best_passage));
        if (passages->failed)
            return mp_no_memory(err);
        if (MP_LENGTH(mp_best_passage, *passages) % 1024 == 0 && !mp_db_may_continue(db, err))
            return false;
    }
    return true;
}

/* Merges the chosen postings with the list's others. A memory is in both if the term is also in its
 * label, its concepts or its speaker's name. */
static bool merge(const term *t, mp_posting *postings, mp_buf *merged)
{
    const mp_posting *own = postings;
    const mp_posting *chosen = t->places;
    mp_buf_truncate(merged, 0);
    mp_posting *out = MP_EXTEND(mp_posting, *merged, (size_t)(t->chosen - postings));
    if (!out)
        return false;
    for (t->list->count = 0; own < t->places || chosen < t->chosen; t->list->count++, out++) {
        if (chosen == t->chosen || (own < t->places && own->seq <= chosen->seq)) {
            *out = *own++;
            if (chosen < t->chosen && chosen->seq == out->seq)
                out->from_passage = chosen++->from_passage;
        } else {
            *out = *chosen++;
        }
    }
    memcpy(postings, merged->data, t->list->count * sizeof *postings);
    return true;
}

static bool list_terms(mp_matches *matches, const mp_question *question,
                       const mp_match_domain *domain, mp_buf *terms)
{
    mp_buf_truncate(terms, 0);
    for (size_t i = 0; i < domain->list_count; i++) {
        mp_match_list *list = &MP_ITEMS(mp_match_list, matches->lists)[domain->first_list + i];
        mp_posting *postings = MP_ITEMS(mp_posting, matches->postings) + list->first;
        mp_posting *places = postings + first_place(postings, list->count);
        if (places == postings + list->count)
            continue;
        term t = {list,
                  matches->worth[list->term],
                  MP_ITEMS(mp_term, question->terms)[list->term].role != MP_TERM_RELATED,
                  .places = places,
                  .next = places,
                  .end = postings + list->count,
                  .chosen = places};
        mp_buf_add(terms, &t, sizeof t);
    }
    return !terms->failed;
}

static int by_memory(const void *left, const void *right)
{
    const mp_best_passage *a = left;
    const mp_best_passage *b = right;
    if (a->domain_id != b->domain_id)
        return a->domain_id < b->domain_id ? -1 : 1;
    return (a->seq > b->seq) - (a->seq < b->seq);
}

bool mp_best_passages_choose(mp_matches *matches, const mp_question *question, mp_db *db,
                             mp_error *err)
{
    size_t domains = MP_LENGTH(mp_match_domain, matches->domains);
    mp_buf terms = {0};
    mp_buf merged = {0};
    chooser c;
    bool ok = true;
    c.mean_length = matches->mean_length;
    for (size_t i = 0; ok && i < domains; i++) {
        const mp_match_domain *domain = &MP_ITEMS(mp_match_domain, matches->domains)[i];
        ok = list_terms(matches, question, domain, &terms) || mp_no_memory(err);
        c.terms = MP_ITEMS(term, terms);
        c.count = MP_LENGTH(term, terms);
        ok = ok && (!c.count || choose_all(&c, domain->id, &matches->passages, db, err));
        for (size_t k = 0; ok && k < c.count; k++)
            ok = merge(&c.terms[k],
                       MP_ITEMS(mp_posting, matches->postings) + c.terms[k].list->first, &merged) ||
                 mp_no_memory(err);
    }
    if (ok && domains > 1 && matches->passages.size)
        qsort(matches->passages.data, MP_LENGTH(mp_best_passage, matches->passages),
              sizeof(mp_best_passage), by_memory);
    mp_buf_free(&terms);
    mp_buf_free(&merged);
    return ok;
}

const mp_best_passage *mp_best_passage_of(const mp_matches *matches, mp_hit hit)
{
    if (!matches->passages.size)
        return NULL;
    return bsearch(&(mp_best_passage){hit.domain_id, .seq = hit.seq}, matches->passages.data,
                   MP_LENGTH(mp_best_passage, matches->passages), sizeof(mp_best_passage),
                   by_memory);
}
