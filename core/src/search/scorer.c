#include "search/scorer.h"

#include <math.h>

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

/* Adds one term's share to the first `count` slots. */
static void score_term(mp_scorer *scorer, size_t list_number, size_t count)
{
    const mp_match_list *list = &scorer->lists[list_number];
    const mp_posting *postings = MP_ITEMS(mp_posting, scorer->matches->postings) + list->first;
    float worth = scorer->matches->worth[list->term];
    bool is_related =
        MP_ITEMS(mp_term, scorer->question->terms)[list->term].role == MP_TERM_RELATED;
    float per_word = MP_LENGTH_EFFECT / scorer->matches->mean_length;
    reached memories = {MP_ITEMS(slot *, scorer->touched), 0};
    reached episodes = {memories.items + count + 1, 0};

    size_t at = scorer->scored[list_number];
    for (; at < list->count && postings[at].seq < scorer->base + (int64_t)count; at++) {
        if (postings[at].seq < scorer->base)
            continue; /* Only in a damaged index, which has no traits for it. */
        slot *holder = &MP_ITEMS(slot, scorer->slots)[postings[at].seq - scorer->base];
        float frequency =
            (float)postings[at].count / (1 - MP_LENGTH_EFFECT + per_word * (float)holder->length);
        give(&memories, holder, frequency);
        lend(&memories, holder, frequency);
        holder->flags |= (uint16_t)(postings[at].in_speaker * IS_NAMED);

        slot *start = holder - holder->from_start;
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
    }
    for (size_t i = 0; i < episodes.count; i++) {
        slot *start = episodes.items[i];
        start->episode += worth * saturate(start->episode_frequency, MP_EPISODE_SATURATION);
        start->episode_frequency = 0;
    }
}

static inline float factor_of(const mp_question *question, const slot *memory)
{
    unsigned flags = memory->flags;
    float factor = (flags & MP_IS_TURN) && !memory->from_start ? MP_OPENER_FACTOR : 1;
    if ((flags & IS_NAMED) || (question->is_about_user && (flags & MP_IS_BY_USER)))
        factor *= MP_NAMED_SPEAKER_FACTOR;
    if (question->asks_when && (flags & MP_TELLS_TIME))
        factor *= MP_TELLS_TIME_FACTOR;
    return flags & MP_ENDS_IN_QUESTION ? factor * MP_QUESTION_FACTOR : factor;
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
    for (size_t i = 0; i < scorer->list_count; i++)
        score_term(scorer, i, count);

    slot *slots = MP_ITEMS(slot, scorer->slots);
    for (size_t i = 0; i < count; i++) {
        const slot *memory = &slots[i];
        bool is_reached = (memory->flags & IS_MATCH) || memory->period > 0;
        if ((is_reached || scorer->takes_all) && (memory->flags & IS_WANTED))
            *out++ = (mp_candidate){scorer->base + (int64_t)i,
                                    is_reached ? memory->words : 0,
                                    (memory - memory->from_start)->episode,
                                    memory->period,
                                    factor_of(scorer->question, memory),
                                    .to_previous = memory->to_previous};
    }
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

bool mp_scorer_feed(mp_scorer *scorer, int64_t first_seq, const uint8_t *records, size_t count)
{
    size_t held = MP_LENGTH(slot, scorer->slots);
    if (!held || first_seq - (scorer->base + (int64_t)held) >= MP_TURN_GAP_MAX) {
        if (!mp_scorer_end(scorer))
            return false;
        scorer->base = first_seq;
        held = 0;
    }
    size_t first = (size_t)(first_seq - scorer->base);
    size_t end = first + count;
    if (!MP_EXTEND(slot, scorer->slots, end - held))
        return false;
    slot *slots = MP_ITEMS(slot, scorer->slots);
    memset(slots + held, 0, (end - held) * sizeof *slots);

    mp_time since = scorer->query->since;
    mp_time until = scorer->query->until;
    bool has_periods = scorer->question->periods.count > 0;
    for (size_t at = first; at < end; at++, records += MP_TRAITS_SIZE) {
        mp_traits traits = mp_traits_unpack(records);
        bool is_wanted = traits.flags && traits.timestamp >= since && traits.timestamp <= until;
        slots[at].length = traits.length;
        slots[at].flags = (uint16_t)(traits.flags | (is_wanted ? IS_WANTED : 0));
        if (has_periods && is_wanted)
            slots[at].period = period_nearness(scorer, traits.timestamp);
        if (traits.flags & MP_IS_TURN)
            link_turn(scorer, slots, at, &traits);
    }

    /* The last episode waits for the next block, if it may go on there. */
    size_t last = scorer->last_turn;
    bool is_open = last && end - last < MP_TURN_GAP_MAX;
    return score_slots(scorer, is_open ? last - 1 - slots[last - 1].from_start : end);
}

void mp_scorer_free(mp_scorer *scorer)
{
    mp_buf_free(&scorer->candidates);
    mp_buf_free(&scorer->slots);
    mp_buf_free(&scorer->touched);
}
