#include "search/index/lexicon.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "base/time.h"

typedef struct mp_lexicon_slot {
    uint64_t head; /* The text's first bytes, which for most words are all of it. */
    uint32_t hash;
    uint32_t ordinal; /* The number plus 1, or 0 in a free slot. */
} slot;

static bool grow(mp_lexicon *lexicon)
{
    size_t capacity = lexicon->capacity ? lexicon->capacity * 4 : 256;
    slot *slots = capacity <= UINT32_MAX ? calloc(capacity, sizeof *slots) : NULL;
    if (!slots)
        return false;
    /* A seed that a text's author cannot know, so that no text is all collisions. */
    if (!lexicon->capacity)
        lexicon->seed = (uintptr_t)slots ^ (uint64_t)mp_time_monotonic();
    for (size_t i = 0; i < lexicon->capacity; i++) {
        if (!lexicon->slots[i].ordinal)
            continue;
        size_t at = lexicon->slots[i].hash & (capacity - 1);
        while (slots[at].ordinal)
            at = (at + 1) & (capacity - 1);
        slots[at] = lexicon->slots[i];
    }
    free(lexicon->slots);
    lexicon->slots = slots;
    lexicon->capacity = capacity;
    return true;
}

/* With no loop, whose end the processor could not predict from word to word. */
static uint64_t head_of(const char *text, size_t size)
{
    uint64_t bytes = mp_little_endian((const uint8_t *)text);
    return size < sizeof bytes ? bytes & ~(UINT64_MAX << 8 * size) : bytes;
}

static uint64_t mix(uint64_t bits)
{
    bits *= UINT64_C(0xD6E8FEB86659FD93);
    return bits ^ bits >> 32;
}

bool mp_lexicon_add(mp_lexicon *lexicon, const char *text, size_t size, uint32_t *number)
{
    if (lexicon->count >= lexicon->capacity / 2 && !grow(lexicon))
        return false;
    uint64_t head = head_of(text, size);
    size_t rest = size > sizeof head ? size - sizeof head : 0;
    uint32_t hash = (uint32_t)mp_hash(mix(lexicon->seed ^ head), text + sizeof head, rest);
    size_t at = hash & (lexicon->capacity - 1);
    for (; lexicon->slots[at].ordinal; at = (at + 1) & (lexicon->capacity - 1)) {
        *number = lexicon->slots[at].ordinal - 1;
        if (lexicon->slots[at].hash != hash || lexicon->slots[at].head != head)
            continue;
        if (size < sizeof head)
            return true;
        const char *known = mp_lexicon_text(lexicon, *number);
        if (strncmp(known, text, size) == 0 && !known[size])
            return true;
    }
    mp_buf_add(&lexicon->starts, &lexicon->text.size, sizeof(size_t));
    mp_buf_add(&lexicon->text, text, size);
    mp_buf_add(&lexicon->text, "", 1);
    if (lexicon->starts.failed || lexicon->text.failed)
        return false;
    *number = lexicon->count++;
    lexicon->slots[at] = (slot){head, hash, lexicon->count};
    return true;
}

const char *mp_lexicon_text(const mp_lexicon *lexicon, uint32_t number)
{
    return lexicon->text.data + MP_ITEMS(size_t, lexicon->starts)[number];
}

void mp_lexicon_free(mp_lexicon *lexicon)
{
    mp_buf_free(&lexicon->text);
    mp_buf_free(&lexicon->starts);
    free(lexicon->slots);
    *lexicon = (mp_lexicon){0};
}
