#include "search/scorer.h"

#include <math.h>

#include "base/array.h"
#include "search/weights.h"

/* Slots that hold only whole episodes, while they are scored. */
typedef struct {
    mp_slot *slots;
    size_t count;
    const size_t *cuts; /* May be NULL. */
    uint64_t *changed;  /* A bit for each slot that something has reached, */
    uint64_t *opening;  /* and for each that holds an episode's score. */
} span;

static float factor_of(const mp_question *question, size_t flags)
{
    float factor = (flags & MP_IS_TURN) && (flags & MP_OPENS_EPISODE) ? MP_OPENER_FACTOR : 1;
    if ((flags & MP_IS_NAMED) || (question->is_about_user && (flags & MP_IS_BY_USER)))
        factor *= MP_NAMED_SPEAKER_FACTOR;
    if (question->asks_when && (flags & MP_TELLS_TIME))
        factor *= MP_TELLS_TIME_FACTOR;
    return flags & MP_ENDS_IN_QUESTION ? factor * MP_QUESTION_FACTOR : factor;
}

void mp_scorer_begin(mp_scorer *scorer, const mp_match_domain *domain, const mp_buf *close)
{
    const mp_matches *matches = scorer->matches;
    for (size_t i = 0; i < domain->list_count; i++) {
        mp_match_list list = MP_ITEMS(mp_match_list, matches->lists)[domain->first_list + i];
        mp_term_role role = MP_ITEMS(mp_term, scorer->question->terms)[list.term].role;
        scorer->lists[i] =
            (mp_scored_list){MP_ITEMS(mp_posting, matches->postings) + list.first, list.count, 0,
                             matches->worth[list.term], role == MP_TERM_RELATED ? 0 : MP_IS_MATCH};
    }
    scorer->list_count = domain->list_count;
    if (close->size)
        scorer->lists[scorer->list_count++] = (mp_scored_list){
            MP_ITEMS(mp_posting, *close), MP_LENGTH(mp_posting, *close), .makes = MP_IS_CLOSE};
    if (scorer->factors[0] == 0) {
        for (size_t flags = 0; flags < MP_COUNT(scorer->factors); flags++)
            scorer->factors[flags] = factor_of(scorer->question, flags);
    }
    scorer->cached_hour = -1;
}

static inline float saturate(float frequency, float saturation)
{
    return (saturation + 1) * frequency / (frequency + saturation);
}

/* The slots that the current term has reached, each once. */
typedef struct {
    mp_slot **items;
    size_t count;
} reached;

static inline void give(reached *list, mp_slot *to, float frequency)
{
    list->items[list->count] = to;
    list->count += to->frequency == 0;
    to->frequency += frequency;
}

/* Its own slot and those that lend() gives to. Buffers are sized by this. */
enum { REACH_OF_A_POSTING = 5 };

static inline void lend(reached *list, mp_slot *from, float frequency)
{
    if (from->to_next) {
        mp_slot *next = from + from->to_next;
        give(list, next,
             frequency * (next->flags & MP_IS_ANSWER ? MP_LEND_TO_ANSWER : MP_LEND_TO_NEXT));
        if (next->to_next)
            give(list, next + next->to_next, frequency * MP_LEND_TO_SECOND_NEXT);
    }
    if (from->to_previous) {
        mp_slot *previous = from - from->to_previous;
        give(list, previous, frequency * MP_LEND_TO_PREVIOUS);
        if (previous->to_previous)
            give(list, previous - previous->to_previous, frequency * MP_LEND_TO_SECOND_PREVIOUS);
    }
}

static inline size_t episode_start(span within, size_t at)
{
    size_t start = at - within.slots[at].from_start;
    size_t cut = within.cuts ? within.cuts[at / MP_TRAITS_PER_BLOCK] : 0;
    cut = cut < at ? cut : at;
    return start > cut ? start : cut;
}

static inline void mark(uint64_t *marks, size_t at)
{
    marks[at / 64] |= UINT64_C(1) << at % 64;
}

static inline size_t lowest_mark(size_t word, uint64_t bits)
{
    return word * 64 + (size_t)__builtin_ctzll(bits);
}

/* A whole domain's slots are larger than the processor's nearer caches. */
static inline void prefetch(span within, size_t at)
{
    enum { NEIGHBOURS = 2 };
    if (at >= NEIGHBOURS && at + NEIGHBOURS < within.count) {
        __builtin_prefetch(&within.slots[at - NEIGHBOURS], 1);
        __builtin_prefetch(&within.slots[at], 1);
        __builtin_prefetch(&within.slots[at + NEIGHBOURS].flags, 1);
    }
}

/* The list's postings for the next `count` slots, which then count as scored. */
static const mp_posting *take(const mp_scorer *scorer, mp_scored_list *list, size_t count,
                              const mp_posting **end)
{
    /* One before the first slot is only in a damaged index, which has no traits for it. */
    while (list->scored < list->count && list->postings[list->scored].seq < scorer->base)
        list->scored++;
    const mp_posting *first = list->postings + list->scored;
    size_t most = list->count - list->scored;
    list->scored +=
        mp_postings_seek(first, most < count ? most : count, scorer->base + (int64_t)count);
    *end = list->postings + list->scored;
    return first;
}

static void score_term(const mp_scorer *scorer, mp_scored_list *list, span within)
{
    enum { LOOK_AHEAD = 8 };
    mp_slot *slots = within.slots;
    int64_t base = scorer->base;
    float worth = list->worth;
    uint16_t makes = list->makes;
    float per_word = MP_LENGTH_EFFECT / scorer->matches->mean_length;
    reached memories = {MP_ITEMS(mp_slot *, scorer->touched), 0};
    reached episodes = {memories.items + MP_LENGTH(mp_slot *, scorer->touched) / 2, 0};

    const mp_posting *end = NULL;
    for (const mp_posting *next = take(scorer, list, within.count, &end); next < end; next++) {
        if (end - next > LOOK_AHEAD)
            prefetch(within, (size_t)(next[LOOK_AHEAD].seq - base));
        mp_slot *holder = &slots[next->seq - base];
        float frequency =
            (float)next->count / (1 - MP_LENGTH_EFFECT + per_word * (float)holder->length);
        give(&memories, holder, frequency);
        lend(&memories, holder, frequency);
        holder->flags |= (uint16_t)(next->in_speaker * MP_IS_NAMED);

        mp_slot *start = &slots[episode_start(within, (size_t)(next->seq - base))];
        episodes.items[episodes.count] = start;
        episodes.count += start->episode_frequency == 0;
        start->episode_frequency += frequency;
    }
    for (size_t i = 0; i < memories.count; i++) {
        mp_slot *memory = memories.items[i];
        memory->words += worth * saturate(memory->frequency, MP_SATURATION);
        memory->frequency = 0;
        memory->flags |= makes;
        mark(within.changed, (size_t)(memory - slots));
    }
    for (size_t i = 0; i < episodes.count; i++) {
        mp_slot *start = episodes.items[i];
        start->episode += worth * saturate(start->episode_frequency, MP_EPISODE_SATURATION);
        start->episode_frequency = 0;
        mark(within.opening, (size_t)(start - slots));
    }
}

static void flag_close(const mp_scorer *scorer, mp_scored_list *list, span within)
{
    const mp_posting *end = NULL;
    for (const mp_posting *next = take(scorer, list, within.count, &end); next < end; next++) {
        within.slots[next->seq - scorer->base].flags |= MP_IS_CLOSE;
        mark(within.changed, (size_t)(next->seq - scorer->base));
    }
}

/* Writes the candidates, and clears the slots again. No branch depends on a slot: each is written
 * out, and the next takes its place unless it is a hit. */
static mp_candidate *collect(mp_scorer *scorer, span within, mp_candidate *out)
{
    float top_episode = scorer->top_episode;
    int64_t base = scorer->base;
    for (size_t word = 0; word <= within.count / 64; word++) {
        for (uint64_t bits = within.changed[word]; bits; bits &= bits - 1) {
            size_t at = lowest_mark(word, bits);
            size_t start = episode_start(within, at);
            mp_slot *memory = &within.slots[at];
            unsigned flags = memory->flags;
            bool has_words = ((flags & MP_IS_MATCH) != 0) | (memory->period > 0);
            bool is_hit = (has_words | ((flags & MP_IS_CLOSE) != 0)) & (flags & MP_IS_PRESENT);
            unsigned form = flags % MP_OPENS_EPISODE + (unsigned)(start == at) * MP_OPENS_EPISODE;
            float episode = within.slots[start].episode * (float)is_hit;
            *out = (mp_candidate){base + (int64_t)at,
                                  memory->words * (float)has_words,
                                  episode,
                                  memory->period,
                                  scorer->factors[form],
                                  0,
                                  memory->to_previous,
                                  memory->to_next};
            out += is_hit;
            top_episode = mp_larger(episode, top_episode);
            memory->words = 0;
            memory->flags =
                (uint16_t)(flags & ~(unsigned)(MP_IS_MATCH | MP_IS_CLOSE | MP_IS_NAMED));
        }
    }
    for (size_t word = 0; word <= within.count / 64; word++) {
        for (uint64_t bits = within.opening[word]; bits; bits &= bits - 1)
            within.slots[lowest_mark(word, bits)].episode = 0;
    }
    scorer->top_episode = top_episode;
    return out;
}

/* `most` is how many of the slots may be reached. */
static bool score(mp_scorer *scorer, span within, size_t most)
{
    size_t words = within.count / 64 + 1;
    mp_buf_truncate(&scorer->touched, 0);
    mp_buf_truncate(&scorer->marks, 0);
    mp_candidate *out = MP_EXTEND(mp_candidate, scorer->candidates, most);
    within.changed = MP_EXTEND(uint64_t, scorer->marks, 2 * words);
    if (!out || !within.changed || !MP_EXTEND(mp_slot *, scorer->touched, 2 * (most + 1)))
        return false;
    memset(within.changed, 0, scorer->marks.size);
    within.opening = within.changed + words;

    for (mp_scored_list *list = scorer->lists; list < scorer->lists + scorer->list_count; list++) {
        if (list->makes == MP_IS_CLOSE)
            flag_close(scorer, list, within);
        else
            score_term(scorer, list, within);
    }
    for (size_t at = 0; scorer->question->periods.count && at < within.count; at++) {
        if (within.slots[at].period > 0)
            mark(within.changed, at);
    }
    out = collect(scorer, within, out);
    mp_buf_truncate(&scorer->candidates, (size_t)((char *)out - scorer->candidates.data));
    return true;
}

bool mp_scorer_take_all(mp_scorer *scorer, mp_slot *slots, size_t count, const size_t *cuts)
{
    size_t most = 1;
    for (size_t i = 0; i < scorer->list_count; i++)
        most += REACH_OF_A_POSTING * scorer->lists[i].count;
    scorer->base = 0;
    return score(scorer, (span){slots, count, .cuts = cuts}, most < count ? most : count);
}

/* Scores the first `count` slots that were fed, and drops them. */
static bool score_first(mp_scorer *scorer, size_t count)
{
    mp_slot *slots = MP_ITEMS(mp_slot, scorer->slots);
    if (!count)
        return true;
    if (!score(scorer, (span){slots, .count = count}, count))
        return false;
    size_t rest = scorer->slots.size - count * sizeof *slots;
    memmove(slots, slots + count, rest);
    mp_buf_truncate(&scorer->slots, rest);
    scorer->base += (int64_t)count;
    scorer->open.last_turn = scorer->open.last_turn > count ? scorer->open.last_turn - count : 0;
    return true;
}

bool mp_scorer_end(mp_scorer *scorer)
{
    return score_first(scorer, MP_LENGTH(mp_slot, scorer->slots));
}

static float period_nearness(mp_scorer *scorer, mp_time time)
{
    mp_time hour = (time - MP_TIME_MIN) / MP_HOUR;
    if (hour != scorer->cached_hour) {
        time = MP_TIME_MIN + hour * MP_HOUR;
        mp_time lag = mp_periods_lag(&scorer->question->periods, time, time);
        scorer->cached_hour = hour;
        scorer->cached_period =
            lag > MP_PERIOD_REACH ? 0 : expf(-(float)lag / (float)MP_DAY / MP_PERIOD_FADE_DAYS);
    }
    return scorer->cached_period;
}

/* A memory outside `since` and `until` still lends its words, but cannot be a hit. */
static void apply_times(mp_scorer *scorer, mp_slot *slots, const uint8_t *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        mp_time time = mp_traits_unpack(records + i * MP_TRAITS_SIZE).timestamp;
        if (time < scorer->query->since || time > scorer->query->until)
            slots[i].flags &= (uint16_t)~MP_IS_PRESENT;
        else if (scorer->question->periods.count && slots[i].flags)
            slots[i].period = period_nearness(scorer, time);
    }
}

bool mp_scorer_goes_by_time(const mp_scorer *scorer)
{
    return scorer->question->periods.count || scorer->query->since != MP_TIME_MIN ||
           scorer->query->until != MP_TIME_MAX;
}

bool mp_scorer_feed(mp_scorer *scorer, int64_t first_seq, const uint8_t *records, size_t count)
{
    size_t held = MP_LENGTH(mp_slot, scorer->slots);
    if (!held || first_seq - (scorer->base + (int64_t)held) >= MP_TURN_GAP_MAX) {
        if (!mp_scorer_end(scorer))
            return false;
        scorer->base = first_seq;
    }
    size_t first = (size_t)(first_seq - scorer->base);
    size_t end = first + count;
    mp_slot *added = mp_slots_add(&scorer->slots, &scorer->open, first, records, count);
    if (!added)
        return false;
    if (mp_scorer_goes_by_time(scorer))
        apply_times(scorer, added, records, count);

    /* The last episode waits for the next block, if it may go on there. */
    size_t last = scorer->open.last_turn;
    bool is_open = last && end - last < MP_TURN_GAP_MAX;
    return score_first(
        scorer, is_open ? last - 1 - MP_ITEMS(mp_slot, scorer->slots)[last - 1].from_start : end);
}

void mp_scorer_free(mp_scorer *scorer)
{
    mp_buf_free(&scorer->candidates);
    mp_buf_free(&scorer->slots);
    mp_buf_free(&scorer->touched);
    mp_buf_free(&scorer->marks);
}
