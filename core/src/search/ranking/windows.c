#include "search/ranking/windows.h"

#include "base/array.h"
#include "base/bytes.h"

/* A window's margins hold the turns that lend to it, and those that they lend to further out. */
enum { WIDTH = 1024, MARGIN = 4 * MP_TURN_GAP_MAX, CELLS = MARGIN + WIDTH + MARGIN };

/* A memory, and the four turns that it lends to. */
enum { REACH_OF_A_POSTING = 5 };

typedef struct {
    size_t first; /* The slot of the cell MARGIN. */
    size_t count;
    int64_t first_lender; /* The seqs whose words may reach it. */
    int64_t last_lender;
    float frequency[CELLS]; /* Of the current term, each memory's own and borrowed. */
    float words[CELLS];
    uint8_t found[CELLS];
    uint16_t reached[REACH_OF_A_POSTING * CELLS]; /* By the current term, some several times. */
} window;

static inline uint16_t *give(window *sums, uint16_t *reached, size_t cell, float frequency)
{
    sums->frequency[cell] += frequency;
    *reached = (uint16_t)cell;
    return reached + 1;
}

static inline uint16_t *lend(window *sums, uint16_t *reached, size_t cell, const mp_slot *from,
                             float frequency)
{
    static const float to_next[] = {MP_LEND_TO_NEXT, MP_LEND_TO_ANSWER};
    mp_slot turn = *from;
    reached = give(sums, reached, cell, frequency);
    if (turn.to_next)
        reached = give(sums, reached, cell + turn.to_next,
                       frequency * to_next[from[turn.to_next].flags / MP_IS_ANSWER]);
    if (turn.reach_ahead > turn.to_next)
        reached = give(sums, reached, cell + turn.reach_ahead, frequency * MP_LEND_TO_SECOND_NEXT);
    if (turn.to_previous)
        reached = give(sums, reached, cell - turn.to_previous, frequency * MP_LEND_TO_PREVIOUS);
    if (turn.reach_back > turn.to_previous)
        reached =
            give(sums, reached, cell - turn.reach_back, frequency * MP_LEND_TO_SECOND_PREVIOUS);
    return reached;
}

static void add_list(const mp_scorer *scorer, mp_scored_list list, window *sums)
{
    mp_range range = scorer->range;
    uint16_t *reached = sums->reached;
    for (const mp_posting *next = mp_list_seek(list, sums->first_lender);
         next < list.end && next->seq <= sums->last_lender; next++) {
        size_t at = (size_t)(next->seq - range.first_seq);
        size_t cell = MARGIN + at - sums->first;
        uint8_t found = (uint8_t)(list.finds | next->in_speaker * MP_IS_NAMED);
        if (list.worth > 0)
            reached = lend(sums, reached, cell, &range.slots[at],
                           mp_scorer_frequency(scorer, next, &range.slots[at]));
        sums->found[cell] |= found;
    }
    for (const uint16_t *each = sums->reached; each < reached; each++) {
        size_t cell = *each;
        sums->words[cell] += list.worth * mp_saturate(sums->frequency[cell]);
        sums->frequency[cell] = 0;
        sums->found[cell] |= list.finds;
    }
}

/* Only the turns near its ends can borrow from outside. */
static void find_lenders(mp_range range, window *sums)
{
    enum { REACH = 2 * MP_TURN_GAP_MAX };
    size_t first = sums->first;
    size_t last = first + sums->count - 1;
    for (size_t i = 0; i < sums->count && i < REACH; i++) {
        size_t early = sums->first + i;
        size_t late = sums->first + sums->count - 1 - i;
        early -= range.slots[early].reach_back;
        late += range.slots[late].reach_ahead;
        first = early < first ? early : first;
        last = late > last ? late : last;
    }
    sums->first_lender = range.first_seq + (int64_t)first;
    sums->last_lender = range.first_seq + (int64_t)last;
}

_Static_assert(MP_IS_HIT == 1, "hits_among() reads the lowest bit");

/* A bit for each hit among 64 cells. The product gathers the lowest bits of eight bytes. */
static inline uint64_t hits_among(const uint8_t *found)
{
    uint64_t hits = 0;
    for (int i = 0; i < 64; i += 8) {
        uint64_t lowest = mp_little_endian(found + i) & UINT64_C(0x0101010101010101);
        hits |= lowest * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return hits;
}

static mp_candidate *write_hits(const mp_scorer *scorer, const window *sums, mp_candidate *out)
{
    mp_range range = scorer->range;
    const float *episodes = MP_ITEMS(float, scorer->episodes);
    for (size_t base = 0; base < sums->count; base += 64) {
        for (uint64_t hits = hits_among(sums->found + MARGIN + base); hits; hits &= hits - 1) {
            size_t i = base + (size_t)__builtin_ctzll(hits);
            size_t at = sums->first + i;
            int64_t seq = range.first_seq + (int64_t)at;
            if (i >= sums->count || !(range.slots[at].flags & MP_IS_PRESENT) ||
                !mp_scorer_allows(scorer, seq, seq))
                continue;
            const mp_slot *memory = &range.slots[at];
            unsigned found = sums->found[MARGIN + i];
            *out++ = (mp_candidate){
                .seq = seq,
                .words = found & MP_HAS_WORDS ? sums->words[MARGIN + i] : 0,
                .episode = episodes[memory->episode],
                .period = range.periods ? range.periods[at] : 0,
                .factor = mp_scorer_factor(scorer, memory, found),
                .to_previous = memory->to_previous,
                .to_next = memory->to_next,
                .is_turn = memory->flags & MP_IS_TURN,
            };
        }
    }
    return out;
}

bool mp_windows_score(mp_scorer *scorer, size_t first, size_t end)
{
    const float *periods = scorer->range.periods;
    window sums;
    for (sums.first = first; sums.first < end; sums.first += WIDTH) {
        sums.count = end - sums.first < WIDTH ? end - sums.first : WIDTH;
        if (!mp_db_may_continue(scorer->db, scorer->err))
            return false;
        int64_t seq = scorer->range.first_seq + (int64_t)sums.first;
        if (!mp_scorer_allows(scorer, seq, seq + (int64_t)sums.count - 1))
            continue;
        mp_candidate *out = MP_EXTEND(mp_candidate, scorer->candidates, sums.count);
        if (!out)
            return mp_no_memory(scorer->err);
        size_t cells = MARGIN + sums.count + MARGIN;
        memset(sums.frequency, 0, cells * sizeof *sums.frequency);
        memset(sums.words, 0, cells * sizeof *sums.words);
        memset(sums.found, 0, cells);
        for (size_t i = 0; periods && i < sums.count; i++)
            sums.found[MARGIN + i] = periods[sums.first + i] > 0 ? MP_IS_HIT | MP_HAS_WORDS : 0;
        find_lenders(scorer->range, &sums);
        for (size_t i = 0; i < scorer->list_count; i++)
            add_list(scorer, scorer->lists[i], &sums);
        out = write_hits(scorer, &sums, out);
        mp_buf_truncate(&scorer->candidates, (size_t)((char *)out - scorer->candidates.data));
    }
    return true;
}
