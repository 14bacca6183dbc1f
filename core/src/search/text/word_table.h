/* A fixed list of words, each with some bits, for lookups that come once for every word indexed. */
#ifndef MP_WORD_TABLE_H
#define MP_WORD_TABLE_H

#include <string.h>

#include "base/hash.h"

/* Over twice the words of any list. */
enum { MP_WORD_TABLE_SIZE = 4096 };

/* Starts as zero. A word is known by its hash alone. */
typedef struct {
    uint64_t hashes[MP_WORD_TABLE_SIZE];
    uint32_t bits[MP_WORD_TABLE_SIZE];
} mp_word_table;

static inline size_t mp_word_table_place(const mp_word_table *table, uint64_t hash)
{
    size_t at = hash % MP_WORD_TABLE_SIZE;
    while (table->hashes[at] && table->hashes[at] != hash)
        at = (at + 1) % MP_WORD_TABLE_SIZE;
    return at;
}

/* Gives `bits` to each word of `list`. Of a phrase joined by `_`, that is the last word. */
static inline void mp_word_table_add(mp_word_table *table, const char *list, uint32_t bits)
{
    for (size_t size = 0; *(list += strspn(list, " |_")); list += size) {
        size = strcspn(list, " |_");
        if (list[size] == '_')
            continue;
        uint64_t hash = mp_hash(0, list, size);
        size_t at = mp_word_table_place(table, hash);
        table->hashes[at] = hash;
        table->bits[at] |= bits;
    }
}

static inline uint32_t mp_word_table_find(const mp_word_table *table, const char *word)
{
    return table->bits[mp_word_table_place(table, mp_hash(0, word, strlen(word)))];
}

#endif
