/* Tells a text's language from its function words, so that nobody has to set one. */
#ifndef MP_LANGUAGES_H
#define MP_LANGUAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Their numbers are part of the format. */
typedef enum {
    MP_ENGLISH,
    MP_GERMAN,
    MP_DUTCH,
    MP_SWEDISH,
    MP_DANISH,
    MP_NORWEGIAN,
    MP_FINNISH,
    MP_FRENCH,
    MP_SPANISH,
    MP_PORTUGUESE,
    MP_ITALIAN,
    MP_CATALAN,
    MP_ROMANIAN,
    MP_HUNGARIAN,
    MP_TURKISH,
    MP_INDONESIAN,
    MP_LITHUANIAN,
    MP_SERBIAN,
    MP_IRISH,
    MP_BASQUE,
    MP_POLISH,
    MP_RUSSIAN,
    MP_GREEK,
    MP_ARABIC,
    MP_HINDI,
    MP_LANGUAGE_COUNT
} mp_language;

/* A set. A short text may fit several, and an empty set says that nothing tells. */
typedef uint32_t mp_languages;
#define MP_IN(language) (UINT32_C(1) << (language))

/* Those that write a compound as one word. */
#define MP_COMPOUNDING                                                                             \
    (MP_IN(MP_GERMAN) | MP_IN(MP_DUTCH) | MP_IN(MP_SWEDISH) | MP_IN(MP_DANISH) |                   \
     MP_IN(MP_NORWEGIAN) | MP_IN(MP_FINNISH))

/* Where a word is a stop word. */
typedef struct {
    mp_languages languages;
    bool is_telling; /* It is not also an English word, a name or a single letter. */
} mp_stop_word;

mp_stop_word mp_stop_word_find(const char *word);

/* Starts as {0}. */
typedef struct {
    uint32_t votes[MP_LANGUAGE_COUNT];
    mp_languages told;
} mp_language_poll;

static inline void mp_language_poll_add(mp_language_poll *poll, mp_stop_word word)
{
    for (mp_languages rest = word.languages; rest; rest &= rest - 1)
        poll->votes[__builtin_ctz(rest)]++;
    poll->told |= word.is_telling ? word.languages : 0;
}

/* Where the words do not tell, the letters of `text` may. It is the text before folding. */
mp_languages mp_language_poll_end(const mp_language_poll *poll, const char *text);

/* Snowball's name for one that is written in Latin letters, or NULL. */
const char *mp_language_algorithm(mp_language language);

#endif
