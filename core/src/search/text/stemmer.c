#include "search/text/stemmer.h"

#include <libstemmer.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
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
    static const struct {
        int32_t first;
        int32_t last;
        const char *algorithm;
    } scripts[MP_STEMMED_SCRIPTS] = {
        {0x0370, 0x03FF, "greek"},  {0x0400, 0x047F, "russian"}, {0x0530, 0x058F, "armenian"},
        {0x0620, 0x064A, "arabic"}, {0x0900, 0x097F, "hindi"},   {0x0B80, 0x0BFF, "tamil"},
    };
    size_t size = strlen(word);
    const char *at = word;
    int32_t first = size ? mp_text_next(&at, word + size) : 0;
    memcpy(term, word, size + 1);
    if (first >= 'a' && first <= 'z')
        return mp_word_is_stop(word) ||
               stem_in(&stemmer->by_language[MP_ENGLISH], "english", mp_word_base(word), term);
    for (size_t i = 0; i < MP_COUNT(scripts); i++) {
        if (first >= scripts[i].first && first <= scripts[i].last)
            return stem_in(&stemmer->by_script[i], scripts[i].algorithm, word, term);
    }
    return true;
}

bool mp_stem_as(mp_stemmer *stemmer, mp_language language, const char *word,
                char stem[MP_WORD_MAX + 1])
{
    memmove(stem, word, strlen(word) + 1);
    return stem_in(&stemmer->by_language[language], mp_language_algorithm(language), word, stem);
}

void mp_stemmer_free(mp_stemmer *stemmer)
{
    for (size_t i = 0; i < MP_COUNT(stemmer->by_language); i++)
        sb_stemmer_delete(stemmer->by_language[i]);
    for (size_t i = 0; i < MP_COUNT(stemmer->by_script); i++)
        sb_stemmer_delete(stemmer->by_script[i]);
    *stemmer = (mp_stemmer){0};
}
