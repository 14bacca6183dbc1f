/* What every target uses. Clocks and random bytes are fixed, so an input always does the same. */
#ifndef FUZZ_H
#define FUZZ_H

#include <string.h>

#include "base/array.h"
#include "base/json.h"

/* Stands in for every credential. Nothing that the library gives out may hold it. */
#define FUZZ_KEY "sk-Fuzz7c1e9a40b2d8"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the run as a finding unless `holds`. */
void fuzz_require(bool holds, const char *format, ...) MP_PRINTF(2, 3);

bool fuzz_contains(const void *data, size_t size, const char *text);

/* What is left of an input. */
typedef struct {
    const char *at;
    size_t size;
} fuzz_input;

/* Uses up one byte to choose among `count` things. The digit 0 chooses the first. */
size_t fuzz_choose(fuzz_input *input, size_t count);

/* Replaces `piece` with what comes before the next `separator`. False at the end. */
bool fuzz_take(fuzz_input *input, const char *separator, mp_buf *piece);

/* Puts `value` wherever the text has `placeholder`. */
void fuzz_fill(mp_buf *text, const char *placeholder, const char *value);

/* Sets the clocks back, and starts the random bytes anew from `seed`. */
void fuzz_rewind(uint64_t seed);
void fuzz_pass_time(int64_t milliseconds);

#endif
