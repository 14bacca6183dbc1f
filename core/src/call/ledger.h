/* Finds two records of one file that share a key and differ in content, in bounded memory.
 * When the keys outgrow it, it keeps to a slice of them, and asks for another pass for the rest. */
#ifndef MP_LEDGER_H
#define MP_LEDGER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint64_t key; /* 0 for a free slot. */
    uint64_t content;
} mp_ledger_entry;

typedef struct {
    mp_ledger_entry *slots;
    size_t slot_count;
    size_t max_slots;
    size_t used;
    uint64_t low, high; /* The slice of keys that this pass looks at. */
} mp_ledger;

/* `max_slots` is a power of two. Half of them can be used. */
mp_ledger mp_ledger_new(size_t max_slots);

/* Both numbers are hashes. Sets `*clashes` if the key was noted with other content. */
bool mp_ledger_note(mp_ledger *ledger, uint64_t key, uint64_t content, bool *clashes,
                    mp_error *err);

/* Ends a pass. True if the same records must be noted once more. */
bool mp_ledger_turn_page(mp_ledger *ledger);

void mp_ledger_free(mp_ledger *ledger);

#endif
