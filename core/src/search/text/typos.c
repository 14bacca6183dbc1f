#include "search/text/typos.h"

#include <string.h>

/* "Reason" and "season" differ in one letter, and so do very many of that length. */
enum { SHORTEST_TERM = 4, SHORTEST_WITH_WRONG_LETTER = 7 };

typedef struct {
    mp_stemmer *stemmer;
    const char *word;
    const char *term;
    bool is_meant;
    bool failed;
} trial;

/* Puts `letters` in place of `dropped` at `at`. */
static void try_edit(trial *t, size_t at, size_t dropped, const char *letters)
{
    char mended[MP_WORD_MAX + 3];
    char stem[MP_WORD_MAX + 1];
    size_t size = strlen(t->word);
    size_t added = strlen(letters);
    if (t->is_meant || at + dropped > size || size - dropped + added > MP_WORD_MAX)
        return;
    memcpy(mended, t->word, at);
    memcpy(mended + at, letters, added);
    memcpy(mended + at + added, t->word + at + dropped, size - at - dropped + 1);
    /* A stem differs from its word's start in the last letter at most. */
    if (strncmp(mended, t->term, strlen(t->term) - 1) != 0)
        return;
    t->failed |= !mp_stem(t->stemmer, mended, stem);
    t->is_meant = !t->failed && strcmp(stem, t->term) == 0;
}

static void try_letter(trial *t, size_t at, char letter)
{
    try_edit(t, at, 0, (char[]){letter, 0});
    if (strlen(t->word) >= SHORTEST_WITH_WRONG_LETTER)
        try_edit(t, at, 1, (char[]){letter, 0});
}

bool mp_typo_of(mp_stemmer *stemmer, const char *word, const char *term, bool *is_meant)
{
    trial t = {stemmer, word, .term = term};
    size_t size = strlen(word);
    size_t term_size = strlen(term);
    size_t same = 0;
    while (word[same] && word[same] == term[same])
        same++;
    /* The slip is where the two first differ, or else in the ending that the term lacks. */
    bool is_in_ending = same + 1 >= term_size;
    for (size_t at = same; term_size >= SHORTEST_TERM && at <= (is_in_ending ? size : same); at++) {
        try_edit(&t, at, 1, "");
        if (at + 1 < size)
            try_edit(&t, at, 2, (char[]){word[at + 1], word[at], 0});
        if (at && at < size && at == same)
            try_edit(&t, at - 1, 2, (char[]){word[at], word[at - 1], 0});
        if (at < term_size)
            try_letter(&t, at, term[at]);
        /* Nearly any letter makes an ending of a short one, as "planet" would be of "planes". */
        for (char letter = 'a'; is_in_ending && size > term_size + 2 && letter <= 'z'; letter++)
            try_letter(&t, at, letter);
    }
    *is_meant = t.is_meant;
    return !t.failed;
}
