/* The pin on an own store, as one property: what the domain "ana" is told does not depend on
 * whether anyone else is there, and nothing that it does changes what is theirs. */
#ifndef FUZZ_WORLDS_H
#define FUZZ_WORLDS_H

#include "support/driver.h"

/* Plays `input` on a store with only "ana" in it, and again on one that has canaries in another
 * domain and in another account's "ana". The two transcripts must be the same, byte for byte. */
void worlds_compare(void (*play)(fuzz_input input), const uint8_t *data, size_t size);

/* Fills in the ids ${mine}, ${other} (also ana's), ${theirs} and ${their_key}. */
void worlds_fill(mp_buf *text);

/* For text that is imported. An id that another domain has gets a stand-in, which shows that it is
 * taken, so with ${theirs} in it the transcripts may differ. The canaries must still not change. */
void worlds_note_import(const mp_buf *text);

/* A key that is confined to "ana". */
const char *worlds_key(void);

#endif
