#include "search/scorer.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "search/traits.h"
#include "search/weights.h"

/* Beside the flags of a memory's traits. */
enum { IS_WANTED = 1 << 8, IS_ANSWER = 1 << 9, IS_NAMED = 1 << 10, IS_MATCH = 1 << 11 };

/* One seq. Links are distances, so that slots can move. */
typedef struct {
    float frequency; /* Of the current term, its own and borrowed. */
    float words;
    float period;
    float episode_frequency; /* These two are kept in an episode's first slot. */
    float episode;
    uint32_t from_start; /* Of its episode. A fact is an episode of its own. */
    uint16_t length;
    uint16_t flags;
    uint8_t to_previous; /* Turn in the episode, or 0. */
    uint8_t to_next;
} slot;

void mp_scorer_begin(mp_scorer *scorer, const mp_match_domain *domain)
{
    scorer->list_count = domain->list_count;
    scorer->lists = domain->list_count
                        ? MP_ITEMS(mp_match_list, scorer->matches->lists) + domain->first_list
                        : NULL;
    memset(scorer->scored, 0, domain->list_count * sizeof scorer->scored[0]);
    scorer->cached_hour = -1;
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

/* Puts the turn in slot `at` into the open episode, or opens the next. */
static inline void link_turn(mp_scorer *scorer, slot *slots, size_t at, const mp_traits *traits)
{
    size_t gap = at + 1 - scorer->last_turn;
    mp_time pause = traits->timestamp - scorer->last_turn_time;
    if (scorer->last_turn && gap <= MP_TURN_GAP_MAX && pause <= MP_HOUR && pause >= -MP_HOUR) {
        slot *turn = &slots[at];
        slot *previous = turn - gap;
        previous->to_next = turn->to_previous = (uint8_t)gap;
        turn->from_start = previous->from_start + (uint32_t)gap;
        bool answers = ((previous->flags & MP_HOLDS_QUESTION) != 0) &
                       (traits->speaker != scorer->last_speaker);
        turn->flags |= (uint16_t)(answers * IS_ANSWER);
    }
    scorer->last_turn = at + 1;
    scorer->last_turn_time = traits->timestamp;
    scorer->last_speaker = traits->speaker;
}

static inline float saturate(float frequency, float saturation)
{
    return (saturation + 1) * frequency / (frequency + saturation);
}

/* The slots that the current term has reached, each once. */
typedef struct {
    slot **items;
    size_t count;
} reached;

static inline void give(reached *list, slot *to, float frequency)
{
    list->items[list->count] = to;
    list->count += to->frequency == 0;
    to->frequency += frequency;
}

static inline void lend(reached *list, slot *from, float frequency)
{
    if (from->to_next) {
        slot *next = from + from->to_next;
        give(list, next,
             frequency * (next->flags & IS_ANSWER ? MP_LEND_TO_ANSWER : MP_LEND_TO_NEXT));
        if (next->to_next)
            give(list, next + next->to_next, frequency * MP_LEND_TO_SECOND_NEXT);
    }
    if (from->to_previous) {
        slot *previous = from - from->to_previous;
        give(list, previous, frequency * MP_LEND_TO_PREVIOUS);
        if (previous->to_previous)
            give(list, previous - previous->to_previous, frequency * MP_LEND_TO_SECOND_PREVIOUS);
    }
}

static inline slot *episode_start(const mp_scorer *scorer, slot *slots, size_t at)
{
    size_t start = at - slots[at].from_start;
    size_t cut = scorer->cuts && start < at ? scorer->cuts[at / MP_TRAITS_PER_BLOCK] : 0;
    return &slots[start > cut ? start : cut];
}

static inline void mark(uint64_t *marks, size_t at)
{
    if (marks)
        marks[at / 64] |= UINT64_C(1) << at % 64;
}

/* An outline is larger than the processor's nearer caches. */
static inline void prefetch(const slot *slots, size_t count, int64_t at)
{
    enum { NEIGHBOURS = 2 };
    if (at >= NEIGHBOURS && at + NEIGHBOURS < (int64_t)count) {
        __builtin_prefetch(&slots[at - NEIGHBOURS], 1);
        __builtin_prefetch(&slots[at], 1);
        __builtin_prefetch(&slots[at + NEIGHBOURS].flags, 1);
    }
}

/* Adds one term's share to the first `count` slots. */
static void score_term(mp_scorer *scorer, size_t list_number, slot *slots, size_t count)
{
    enum { LOOK_AHEAD = 8 };
    const mp_match_list *list = &scorer->lists[list_number];
    uint64_t *marks = scorer->marks;
    const mp_posting *postings = MP_ITEMS(mp_posting, scorer->matches->postings) + list->first;
    float worth = scorer->matches->worth[list->term];
    bool is_related =
        MP_ITEMS(mp_term, scorer->question->terms)[list->term].role == MP_TERM_RELATED;
    float per_word = MP_LENGTH_EFFECT / scorer->matches->mean_length;
    reached memories = {MP_ITEMS(slot *, scorer->touched), 0};
    reached episodes = {memories.items + MP_LENGTH(slot *, scorer->touched) / 2, 0};

    size_t at = scorer->scored[list_number];
    for (; at < list->count && postings[at].seq < scorer->base + (int64_t)count; at++) {
        if (postings[at].seq < scorer->base)
            continue; /* Only in a damaged index, which has no traits for it. */
        if (at + LOOK_AHEAD < list->count)
            prefetch(slots, count, postings[at + LOOK_AHEAD].seq - scorer->base);
        slot *holder = &slots[postings[at].seq - scorer->base];
        float frequency =
            (float)postings[at].count / (1 - MP_LENGTH_EFFECT + per_word * (float)holder->length);
        give(&memories, holder, frequency);
        lend(&memories, holder, frequency);
        holder->flags |= (uint16_t)(postings[at].in_speaker * IS_NAMED);

        slot *start = episode_start(scorer, slots, (size_t)(holder - slots));
        episodes.items[episodes.count] = start;
        episodes.count += start->episode_frequency == 0;
        start->episode_frequency += frequency;
    }
    scorer->scored[list_number] = at;

    for (size_t i = 0; i < memories.count; i++) {
        slot *memory = memories.items[i];
        memory->words += worth * saturate(memory->frequency, MP_SATURATION);
        memory->frequency = 0;
        memory->flags |= is_related ? 0 : IS_MATCH;
        mark(marks, (size_t)(memory - slots));
    }
    for (size_t i = 0; i < episodes.count; i++) {
        slot *start = episodes.items[i];
        start->episode += worth * saturate(start->episode_frequency, MP_EPISODE_SATURATION);
        start->episode_frequency = 0;
        mark(marks, (size_t)(start - slots));
    }
}

static inline float factor_of(const mp_question *question, const slot *memory, bool is_first)
{
    unsigned flags = memory->flags;
    float factor = (flags & MP_IS_TURN) && is_first ? MP_OPENER_FACTOR : 1;
    if ((flags & IS_NAMED) || (question->is_about_user && (flags & MP_IS_BY_USER)))
        factor *= MP_NAMED_SPEAKER_FACTOR;
    if (question->asks_when && (flags & MP_TELLS_TIME))
        factor *= MP_TELLS_TIME_FACTOR;
    return flags & MP_ENDS_IN_QUESTION ? factor * MP_QUESTION_FACTOR : factor;
}

static inline mp_candidate *emit(const mp_scorer *scorer, slot *slots, size_t at, mp_candidate *out)
{
    const slot *memory = &slots[at];
    bool is_reached = (memory->flags & IS_MATCH) || memory->period > 0;
    if (!(is_reached || scorer->takes_all) || !(memory->flags & IS_WANTED))
        return out;
    const slot *start = episode_start(scorer, slots, at);
    *out = (mp_candidate){scorer->base + (int64_t)at,
                          is_reached ? memory->words : 0,
                          start->episode,
                          memory->period,
                          factor_of(scorer->question, memory, start == memory),
                          .to_previous = memory->to_previous};
    return out + 1;
}

/* Scores the first `count` slots, which hold only whole episodes, and drops them. */
static bool score_slots(mp_scorer *scorer, size_t count)
{
    if (!count)
        return true;
    mp_buf_truncate(&scorer->touched, 0);
    mp_candidate *out = MP_EXTEND(mp_candidate, scorer->candidates, count);
    if (!out || !MP_EXTEND(slot *, scorer->touched, 2 * (count + 1)))
        return false;
    slot *slots = MP_ITEMS(slot, scorer->slots);
    for (size_t i = 0; i < scorer->list_count; i++)
        score_term(scorer, i, slots, count);
    for (size_t i = 0; i < count; i++)
        out = emit(scorer, slots, i, out);
    mp_buf_truncate(&scorer->candidates, (size_t)((char *)out - scorer->candidates.data));

    size_t rest = scorer->slots.size - count * sizeof *slots;
    memmove(slots, slots + count, rest);
    mp_buf_truncate(&scorer->slots, rest);
    scorer->base += (int64_t)count;
    scorer->last_turn = scorer->last_turn > count ? scorer->last_turn - count : 0;
    return true;
}

bool mp_scorer_end(mp_scorer *scorer)
{
    return score_slots(scorer, MP_LENGTH(slot, scorer->slots));
}

/* Makes `count` slots from `first` on, after empty ones for any gap. */
static bool add_slots(mp_scorer *scorer, mp_buf *list, size_t first, const uint8_t *records,
                      size_t count)
{
    size_t held = MP_LENGTH(slot, *list);
    if (!MP_EXTEND(slot, *list, first + count - held))
        return false;
    slot *slots = MP_ITEMS(slot, *list);
    memset(slots + held, 0, (first + count - held) * sizeof *slots);

    mp_time since = scorer->query->since;
    mp_time until = scorer->query->until;
    bool has_periods = scorer->question->periods.count > 0;
    for (size_t at = first; at < first + count; at++, records += MP_TRAITS_SIZE) {
        mp_traits traits = mp_traits_unpack(records);
        bool is_wanted = traits.flags && traits.timestamp >= since && traits.timestamp <= until;
        slots[at].length = traits.length;
        slots[at].flags = (uint16_t)(traits.flags | (is_wanted ? IS_WANTED : 0));
        if (has_periods && is_wanted)
            slots[at].period = period_nearness(scorer, traits.timestamp);
        if (traits.flags & MP_IS_TURN)
            link_turn(scorer, slots, at, &traits);
    }
    return true;
}

bool mp_scorer_feed(mp_scorer *scorer, int64_t first_seq, const uint8_t *records, size_t count)
{
    size_t held = MP_LENGTH(slot, scorer->slots);
    if (!held || first_seq - (scorer->base + (int64_t)held) >= MP_TURN_GAP_MAX) {
        if (!mp_scorer_end(scorer))
            return false;
        scorer->base = first_seq;
    }
    size_t first = (size_t)(first_seq - scorer->base);
    size_t end = first + count;
    if (!add_slots(scorer, &scorer->slots, first, records, count))
        return false;

    /* The last episode waits for the next block, if it may go on there. */
    size_t last = scorer->last_turn;
    bool is_open = last && end - last < MP_TURN_GAP_MAX;
    return score_slots(
        scorer, is_open ? last - 1 - MP_ITEMS(slot, scorer->slots)[last - 1].from_start : end);
}

bool mp_outline_add(mp_scorer *linker, mp_buf *outline, int64_t first_seq, const uint8_t *records,
                    size_t count)
{
    return first_seq < (int64_t)(MP_MOST_KEPT / sizeof(slot)) &&
           add_slots(linker, outline, (size_t)first_seq, records, count);
}

size_t mp_outline_blocks(const mp_buf *outline)
{
    return (MP_LENGTH(slot, *outline) + MP_TRAITS_PER_BLOCK - 1) / MP_TRAITS_PER_BLOCK;
}

/* A block that is not fed ends an episode, and the first turn after it starts the next. */
static void find_cuts(const mp_buf *outline, const bool *fed, size_t *cuts)
{
    const slot *slots = MP_ITEMS(slot, *outline);
    size_t cut = 0;
    for (size_t block = 0; block < mp_outline_blocks(outline); block++) {
        if (block && fed[block] && !fed[block - 1]) {
            size_t end = block * MP_TRAITS_PER_BLOCK + MP_TURN_GAP_MAX;
            cut = block * MP_TRAITS_PER_BLOCK;
            while (cut < end && cut < MP_LENGTH(slot, *outline) && !(slots[cut].flags & MP_IS_TURN))
                cut++;
        }
        cuts[block] = cut;
    }
}

static inline size_t lowest_mark(size_t word, uint64_t bits)
{
    return word * 64 + (size_t)__builtin_ctzll(bits);
}

static void score_outline(mp_scorer *scorer, slot *slots, size_t count, mp_candidate *out)
{
    for (size_t i = 0; i < scorer->list_count; i++)
        score_term(scorer, i, slots, count);
    for (size_t at = 0; scorer->takes_all && at < count; at++)
        out = emit(scorer, slots, at, out);
    for (size_t word = 0; !scorer->takes_all && word <= count / 64; word++) {
        for (uint64_t bits = scorer->marks[word]; bits; bits &= bits - 1)
            out = emit(scorer, slots, lowest_mark(word, bits), out);
    }
    mp_buf_truncate(&scorer->candidates, (size_t)((char *)out - scorer->candidates.data));
    for (size_t word = 0; word <= count / 64; word++) {
        for (uint64_t bits = scorer->marks[word]; bits; bits &= bits - 1) {
            slot *changed = &slots[lowest_mark(word, bits)];
            changed->words = changed->episode = 0;
            changed->flags &= (uint16_t) ~(IS_MATCH | IS_NAMED);
        }
    }
}

bool mp_scorer_use_outline(mp_scorer *scorer, mp_buf *outline, const bool *fed)
{
    enum { REACH_OF_A_POSTING = 5 };
    size_t count = MP_LENGTH(slot, *outline);
    size_t most = 1;
    for (size_t i = 0; i < scorer->list_count; i++)
        most += REACH_OF_A_POSTING * scorer->lists[i].count;
    most = scorer->takes_all || most > count ? count : most;
    size_t *cuts = malloc(mp_outline_blocks(outline) * sizeof *cuts);
    scorer->marks = calloc(count / 64 + 1, sizeof *scorer->marks);
    mp_buf_truncate(&scorer->touched, 0);
    mp_candidate *out = MP_EXTEND(mp_candidate, scorer->candidates, most);
    bool ok = cuts && scorer->marks && out && MP_EXTEND(slot *, scorer->touched, 2 * (most + 1));
    if (ok) {
        find_cuts(outline, fed, cuts);
        scorer->cuts = cuts;
        scorer->base = 0;
        score_outline(scorer, MP_ITEMS(slot, *outline), count, out);
    }
    free(cuts);
    free(scorer->marks);
    scorer->cuts = NULL;
    scorer->marks = NULL;
    return ok;
}

void mp_scorer_free(mp_scorer *scorer)
{
    mp_buf_free(&scorer->candidates);
    mp_buf_free(&scorer->slots);
    mp_buf_free(&scorer->touched);
}
