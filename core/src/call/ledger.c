#include "call/ledger.h"

#include <stdlib.h>

mp_ledger mp_ledger_new(size_t max_slots)
{
    return (mp_ledger){.max_slots = max_slots, .low = 1, .high = UINT64_MAX};
}

static mp_ledger_entry *slot_for(const mp_ledger *ledger, uint64_t key)
{
    size_t mask = ledger->slot_count - 1;
    size_t at = key & mask;
    while (ledger->slots[at].key && ledger->slots[at].key != key)
        at = (at + 1) & mask;
    return &ledger->slots[at];
}

/* Doubles the table or, at its largest, halves the slice. */
static bool make_room(mp_ledger *ledger, mp_error *err)
{
    mp_ledger next = *ledger;
    if (next.slot_count < next.max_slots)
        next.slot_count = next.slot_count ? 2 * next.slot_count : 4;
    else
        next.high = next.low + (next.high - next.low) / 2;
    next.used = 0;
    next.slots = calloc(next.slot_count, sizeof *next.slots);
    if (!next.slots)
        return mp_no_memory(err);
    for (size_t i = 0; i < ledger->slot_count; i++) {
        mp_ledger_entry entry = ledger->slots[i];
        if (entry.key && entry.key <= next.high) {
            *slot_for(&next, entry.key) = entry;
            next.used++;
        }
    }
    free(ledger->slots);
    *ledger = next;
    return true;
}

bool mp_ledger_note(mp_ledger *ledger, uint64_t key, uint64_t content, bool *clashes, mp_error *err)
{
    key += !key;
    *clashes = false;
    while (2 * ledger->used >= ledger->slot_count) {
        if (!make_room(ledger, err))
            return false;
    }
    if (key < ledger->low || key > ledger->high)
        return true;
    mp_ledger_entry *slot = slot_for(ledger, key);
    *clashes = slot->key && slot->content != content;
    ledger->used += !slot->key;
    *slot = (mp_ledger_entry){key, content};
    return true;
}

bool mp_ledger_turn_page(mp_ledger *ledger)
{
    mp_ledger_free(ledger);
    if (ledger->high == UINT64_MAX)
        return false;
    ledger->low = ledger->high + 1;
    ledger->high = UINT64_MAX;
    return true;
}

void mp_ledger_free(mp_ledger *ledger)
{
    free(ledger->slots);
    ledger->slots = NULL;
    ledger->slot_count = ledger->used = 0;
}
