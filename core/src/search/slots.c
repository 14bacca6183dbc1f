#include "search/slots.h"

#include "base/array.h"

static inline void link_turn(mp_open_episode *open, mp_slot *slots, size_t at,
                             const mp_traits *traits)
{
    size_t gap = at + 1 - open->last_turn;
    mp_time pause = traits->timestamp - open->time;
    if (open->last_turn && gap <= MP_TURN_GAP_MAX && pause <= MP_HOUR && pause >= -MP_HOUR) {
        mp_slot *turn = &slots[at];
        mp_slot *previous = turn - gap;
        previous->to_next = turn->to_previous = (uint8_t)gap;
        turn->from_start = previous->from_start + (uint32_t)gap;
        bool answers =
            ((previous->flags & MP_HOLDS_QUESTION) != 0) & (traits->speaker != open->speaker);
        turn->flags |= (uint16_t)(answers * MP_IS_ANSWER);
    }
    *open = (mp_open_episode){at + 1, traits->timestamp, traits->speaker};
}

mp_slot *mp_slots_add(mp_buf *slots, mp_open_episode *open, size_t first, const uint8_t *records,
                      size_t count)
{
    size_t held = MP_LENGTH(mp_slot, *slots);
    if (!MP_EXTEND(mp_slot, *slots, first + count - held))
        return NULL;
    mp_slot *all = MP_ITEMS(mp_slot, *slots);
    mp_open_episode episode = *open; /* A copy, which can stay in registers. */
    memset(all + held, 0, (first + count - held) * sizeof *all);
    for (size_t at = first; at < first + count; at++, records += MP_TRAITS_SIZE) {
        mp_traits traits = mp_traits_unpack(records);
        all[at].length = traits.length;
        all[at].flags = traits.flags & (MP_IS_NAMED - 1);
        if (traits.flags & MP_IS_TURN)
            link_turn(&episode, all, at, &traits);
    }
    *open = episode;
    return all + first;
}
