#include "search/text/stemmer.h"

#include <libstemmer.h>
#include <string.h>

#include "search/text/words.h"

static bool stem_in(struct sb_stemmer **stemmer, const char *language, const char *word, char *term)
{
    if (!*stemmer)
        *stemmer = sb_stemmer_new(language, NULL);
    const sb_symbol *stem =
        *stemmer ? sb_stemmer_stem(*stemmer, (const sb_symbol *)word, (int)strlen(word)) : NULL;
    if (!stem)
        return false;
    size_t size = (size_t)sb_stemmer_length(*stemmer);
    if (size && size <= MP_WORD_MAX) {
        memcpy(term, stem, size);
        term[size] = '\0';
    }
    return true;
}

bool mp_stem(mp_stemmer *stemmer, const char *word, char term[MP_WORD_MAX + 1])
{
    unsigned char first = (unsigned char)word[0];
    memcpy(term, word, strlen(word) + 1);
    if (first == 0xD0 || first == 0xD1) /* Cyrillic, in UTF-8. */
        return stem_in(&stemmer->russian, "russian", word, term);
    if (first < 'a' || first > 'z' || mp_word_is_stop(word))
        return true;
    return stem_in(&stemmer->english, "english", mp_word_base(word), term);
}

void mp_stemmer_free(mp_stemmer *stemmer)
{
    sb_stemmer_delete(stemmer->english);
    sb_stemmer_delete(stemmer->russian);
    *stemmer = (mp_stemmer){0};
}
