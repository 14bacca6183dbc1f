#include "search/ranking/slots.h"

#include "base/array.h"

/* An episode that fills a block gets a new number after it. A search reads only some blocks, and
 * which of them it leaves out then changes no score. One that opens within a gap of its block's
 * start counts too, since it looks the same as one that comes from a block that was left out. */
static inline void add_turn(mp_episode_lane *lane, uint32_t *episodes, mp_slot *slots, size_t at,
                            const mp_traits *traits)
{
    mp_slot *turn = &slots[at];
    size_t gap = at + 1 - lane->last_turn;
    mp_time pause = traits->timestamp - lane->traits.timestamp;
    bool is_first_of_block = gap > at % MP_TRAITS_PER_BLOCK;
    if (lane->last_turn && gap <= MP_TURN_GAP_MAX && pause <= MP_HOUR && pause >= -MP_HOUR) {
        mp_slot *previous = turn - gap;
        bool answers = ((lane->traits.flags & MP_HOLDS_QUESTION) != 0) &
                       (traits->speaker != lane->traits.speaker);
        uint8_t reach = (uint8_t)(gap + previous->to_previous);
        previous->to_next = previous->reach_ahead = turn->to_previous = (uint8_t)gap;
        (turn - reach)->reach_ahead = turn->reach_back = reach;
        turn->flags |= (uint8_t)(answers * MP_IS_ANSWER);
        turn->episode = is_first_of_block && lane->fills_block ? (*episodes)++ : previous->episode;
        lane->fills_block |= is_first_of_block;
    } else {
        turn->flags |= MP_OPENS_EPISODE;
        turn->episode = (*episodes)++;
        lane->fills_block = is_first_of_block && at % MP_TRAITS_PER_BLOCK < MP_TURN_GAP_MAX;
    }
    lane->last_turn = at + 1;
    lane->traits = *traits;
}

/* To the thread's own lane, or else to the one that has been idle longest. */
static void change_lane(mp_slots_tail *tail, uint32_t thread)
{
    uint8_t idlest = 0;
    for (tail->lane = 0; tail->lane < MP_LANES; tail->lane++) {
        const mp_episode_lane *lane = &tail->lanes[tail->lane];
        if (lane->traits.thread == thread)
            return;
        idlest = lane->last_turn < tail->lanes[idlest].last_turn ? tail->lane : idlest;
    }
    tail->lane = idlest;
    tail->lanes[idlest] = (mp_episode_lane){0};
}

bool mp_slots_add(mp_buf *slots, mp_slots_tail *tail, size_t first, const uint8_t *records,
                  size_t count)
{
    size_t held = MP_LENGTH(mp_slot, *slots);
    if (!MP_EXTEND(mp_slot, *slots, first + count - held))
        return false;
    mp_slot *all = MP_ITEMS(mp_slot, *slots);
    /* Copies, which can stay in registers. */
    mp_episode_lane lane = tail->lanes[tail->lane];
    uint32_t episodes = tail->episodes;
    memset(all + held, 0, (first + count - held) * sizeof *all);
    for (size_t at = first; at < first + count; at++, records += MP_TRAITS_SIZE) {
        mp_traits traits = mp_traits_unpack(records);
        all[at].length = traits.length;
        all[at].flags = traits.flags % MP_OPENS_EPISODE;
        if (!(traits.flags & MP_IS_TURN)) {
            all[at].episode = episodes++;
            continue;
        }
        if (traits.thread != lane.traits.thread) {
            tail->lanes[tail->lane] = lane;
            change_lane(tail, traits.thread);
            lane = tail->lanes[tail->lane];
        }
        all[at].lane = tail->lane;
        add_turn(&lane, &episodes, all, at, &traits);
    }
    tail->lanes[tail->lane] = lane;
    tail->episodes = episodes;
    return true;
}
