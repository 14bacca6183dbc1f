#include "search/text/tokenizer.h"

#include <string.h>
#include <utf8proc.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/text.h"

typedef enum { SEPARATOR, LETTER, MARK, SYMBOL, HAN, HANGUL, UNSPACED } char_class;

typedef struct {
    const char *at;
    const char *end;
    bool opens_sentence;
    mp_token_sink *sink;
    void *context;
} scanner;

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_alphanumeric(char c)
{
    return (c >= 'a' && c <= 'z') || is_capital(c) || mp_is_digit(c);
}

static char_class script_of(int32_t c)
{
    static const struct {
        int32_t first;
        int32_t last;
        char_class script;
    } ranges[] = {
        {0x0E00, 0x109F, UNSPACED},                             /* Thai, Lao, Tibetan, Myanmar */
        {0x1100, 0x11FF, HANGUL},   {0x1780, 0x17FF, UNSPACED}, /* Khmer */
        {0x1950, 0x1AAF, UNSPACED},                             /* The Tai scripts */
        {0x3005, 0x3007, HAN},      {0x3040, 0x31FF, UNSPACED}, /* Kana, Bopomofo */
        {0x3400, 0x9FFF, HAN},      {0xA000, 0xA48F, UNSPACED}, /* Yi */
        {0xAC00, 0xD7FF, HANGUL},   {0xF900, 0xFAFF, HAN},      {0x20000, 0x3FFFF, HAN},
    };
    for (size_t i = 0; i < MP_COUNT(ranges) && ranges[i].first <= c; i++) {
        if (c <= ranges[i].last)
            return ranges[i].script;
    }
    return LETTER;
}

static char_class class_of(int32_t c)
{
    switch (utf8proc_category(c)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LT:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
        return script_of(c);
    case UTF8PROC_CATEGORY_ND:
        return LETTER;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
        return MARK;
    case UTF8PROC_CATEGORY_SO: /* Emoji, but not box drawing or U+FFFD. */
        return (c >= 0x2600 && c <= 0x27BF) || c >= 0x1F000 ? SYMBOL : SEPARATOR;
    case UTF8PROC_CATEGORY_CN: /* Ideographs newer than the Unicode tables. */
        return script_of(c) == HAN ? HAN : SEPARATOR;
    default:
        return SEPARATOR;
    }
}

/* The class of the character at `at`, whose end goes to `*next`. */
static inline char_class peek(const scanner *scan, const char *at, const char **next)
{
    *next = at;
    if (at == scan->end)
        return SEPARATOR;
    if ((unsigned char)*at < 0x80) {
        ++*next;
        return is_alphanumeric(*at) ? LETTER : SEPARATOR;
    }
    int32_t c = mp_text_next(next, scan->end);
    return c < 0 ? SEPARATOR : class_of(c);
}

static bool is_letter_at(const scanner *scan, const char *at)
{
    const char *next = NULL;
    return peek(scan, at, &next) == LETTER;
}

static void begin(mp_token *token, mp_token_kind kind)
{
    token->size = 0;
    token->capitals = 0;
    token->kind = kind;
}

/* Adds as many whole characters as fit. */
static void append(mp_token *token, const char *from, const char *to)
{
    size_t size = (size_t)(to - from);
    if (size > MP_WORD_MAX - token->size) {
        size = MP_WORD_MAX - token->size;
        while (size && ((unsigned char)from[size] & 0xC0) == 0x80)
            size--;
    }
    char *out = token->text + token->size;
    size_t capitals = 0;
    for (size_t i = 0; i < size; i++) {
        capitals += is_capital(from[i]);
        out[i] = (char)(is_capital(from[i]) ? from[i] - 'A' + 'a' : from[i]);
    }
    out[size] = '\0';
    token->size += size;
    token->capitals += capitals;
}

static bool emit(scanner *scan, mp_token *token)
{
    token->opens_sentence = scan->opens_sentence;
    scan->opens_sentence = false;
    return scan->sink(scan->context, token);
}

static bool emit_span(scanner *scan, mp_token_kind kind, const char *from, const char *to)
{
    mp_token token;
    begin(&token, kind);
    append(&token, from, to);
    return emit(scan, &token);
}

static const char *end_of_word(const scanner *scan, const char *at)
{
    for (const char *next = NULL;; at = next) {
        while (is_alphanumeric(*at))
            at++;
        char_class found = peek(scan, at, &next);
        if (found != LETTER && found != MARK)
            return at;
    }
}

/* "Ana's" is "ana" and "can't" is "cant". Any other apostrophe, as in "l'eau", parts two words. */
static void take_contraction(scanner *scan, mp_token *word)
{
    static const char dropped[][3] = {"s", "d", "m", "ll", "re", "ve"};
    const char *from = scan->at + 1;
    const char *to = end_of_word(scan, from);
    if (to == from || to - from > 2)
        return;
    mp_token ending;
    begin(&ending, MP_TOKEN_WORD);
    append(&ending, from, to);
    if (strcmp(ending.text, "t") == 0) {
        append(word, from, to);
        scan->at = to;
    }
    for (size_t i = 0; i < MP_COUNT(dropped); i++) {
        if (strcmp(ending.text, dropped[i]) == 0)
            scan->at = to;
    }
}

/* Whether the character at `at` ties two words into one, as in wi-fi, v2.1, 1,000 and 9:30. */
static bool is_tie(const scanner *scan, const char *at)
{
    if (*at == '-' || *at == '_')
        return is_letter_at(scan, at + 1);
    return (*at == '.' || *at == ',' || *at == ':') && mp_is_digit(at[-1]) && mp_is_digit(at[1]);
}

/* The size of the signs that belong to a name such as C++ or F#. */
static size_t name_signs(const scanner *scan, const char *at)
{
    size_t size = at[0] == '+' && at[1] == '+' ? 2 : at[0] == '#';
    return size && !is_letter_at(scan, at + size) ? size : 0;
}

static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (unsigned char)c >= 0x80;
}

/* As in parseDate, utf8Text and HTTPServer, but not in URLs. */
static bool starts_part(const char *at)
{
    return is_capital(at[0]) && (is_capital(at[-1]) ? is_lower(at[1]) && is_lower(at[2])
                                                    : is_lower(at[-1]) || is_lower(at[1]));
}

/* Two parts with a capital first are a name: whoever asks for JavaScript does not want Java. Very
 * many are a key or a hash. */
static bool scan_camel_case(scanner *scan, const char *from, const char *to)
{
    enum { MOST_PARTS = 8 };
    const char *starts[MOST_PARTS + 1] = {from};
    size_t count = 1;
    for (const char *at = from + 1; at < to; at++) {
        if (!starts_part(at))
            continue;
        if (count == MOST_PARTS)
            return true;
        starts[count++] = at;
    }
    starts[count] = to;
    mp_token_kind kind = count == 2 && is_capital(*from) ? MP_TOKEN_PIECE : MP_TOKEN_HINT;
    for (size_t i = 0; count > 1 && i < count; i++) {
        if (starts[i + 1] - starts[i] > 1 && !emit_span(scan, kind, starts[i], starts[i + 1]))
            return false;
    }
    return true;
}

/* Hebrew writes "the", "and", "in" and their like as a word's first letter, and has no stemmer. */
static bool scan_hebrew_prefix(scanner *scan, const char *from, const char *to)
{
    enum { LETTER_SIZE = 2, SHORTEST_REST = 3 * LETTER_SIZE, MOST_PREFIXES = 2 };
    static const char prefixes[] = "הובלמשכ";
    for (int i = 0; i < MOST_PREFIXES && to - from >= LETTER_SIZE + SHORTEST_REST; i++) {
        if (from[0] != prefixes[0] || !strstr(prefixes, (char[]){from[0], from[1], 0}))
            break;
        from += LETTER_SIZE;
        if (!emit_span(scan, MP_TOKEN_HINT, from, to))
            return false;
    }
    return true;
}

static bool scan_words(scanner *scan)
{
    mp_token word;
    mp_token joined;
    begin(&joined, MP_TOKEN_JOINED);
    for (;; scan->at++) {
        const char *from = scan->at;
        scan->at = end_of_word(scan, from);
        begin(&word, MP_TOKEN_WORD);
        append(&word, from, scan->at);
        const char *to = scan->at;
        if (*scan->at == '\'')
            take_contraction(scan, &word);
        if (!emit(scan, &word) ||
            (word.capitals > is_capital(*from) && !scan_camel_case(scan, from, to)) ||
            !scan_hebrew_prefix(scan, from, to))
            return false;
        bool is_tied = is_tie(scan, scan->at);
        size_t signs = name_signs(scan, scan->at);
        if (!is_tied && !signs && !joined.size)
            return true;
        append(&joined, word.text, word.text + word.size);
        if (!is_tied) {
            append(&joined, scan->at, scan->at + signs);
            return emit(scan, &joined);
        }
        if (*scan->at == '.' || *scan->at == ':')
            append(&joined, scan->at, scan->at + 1);
    }
}

/* The end of the character at `at` and its marks, or NULL if it is not written without spaces. */
static const char *end_of_cluster(const scanner *scan, const char *at, char_class *script)
{
    const char *next = NULL;
    *script = peek(scan, at, &at);
    if (*script < HAN)
        return NULL;
    while (peek(scan, at, &next) == MARK)
        at = next;
    return at;
}

static bool is_korean_particle(const char *from, const char *to)
{
    static const char particles[][4] = {"은", "는", "이", "가", "을", "를",
                                        "에", "의", "도", "와", "과", "로"};
    for (size_t i = 0; to - from == 3 && i < MP_COUNT(particles); i++) {
        if (memcmp(from, particles[i], 3) == 0)
            return true;
    }
    return false;
}

static bool scan_grams(scanner *scan)
{
    enum { SHORTEST_PHRASE = 4 };
    char_class script = SEPARATOR;
    size_t length = 0;
    for (const char *at = scan->at;
         length < SHORTEST_PHRASE && (at = end_of_cluster(scan, at, &script));)
        length++;

    const char *to = end_of_cluster(scan, scan->at, &script);
    for (bool is_first = true; to; is_first = false) {
        const char *from = scan->at;
        char_class next_script = SEPARATOR;
        const char *next = end_of_cluster(scan, to, &next_script);
        /* An ideograph in a phrase, or between kana, and a syllable before its particle. */
        bool is_hint = script == HAN ? length == SHORTEST_PHRASE || next_script == UNSPACED
                                     : is_first && next && is_korean_particle(to, next);
        mp_token_kind kind = is_hint ? MP_TOKEN_HINT : MP_TOKEN_PIECE;
        if (!emit_span(scan, length == 1 ? MP_TOKEN_GRAM : kind, from, to) ||
            (next && !emit_span(scan, MP_TOKEN_GRAM, from, next)))
            return false;
        scan->at = to;
        to = next;
        script = next_script;
    }
    return true;
}

bool mp_tokenize(const char *text, size_t size, mp_token_sink *sink, void *context)
{
    scanner scan = {text, text + size, true, sink, context};
    bool ok = true;
    while (ok && scan.at < scan.end) {
        const char *next = NULL;
        char_class found = peek(&scan, scan.at, &next);
        if (found == LETTER) {
            ok = scan_words(&scan);
        } else if (found >= HAN) {
            ok = scan_grams(&scan);
        } else if (scan.at[0] == '\x1B' && scan.at[1] == '[') {
            /* A terminal's code, whose last letter would join the word after it. */
            scan.at += 2 + strspn(scan.at + 2, MP_DIGITS ";:?");
            scan.at += is_alphanumeric(*scan.at);
        } else {
            char c = *scan.at;
            scan.opens_sentence |= c == '.' || c == '?' || c == '!' || c == ':' || c == '\n';
            ok = found != SYMBOL || emit_span(&scan, MP_TOKEN_WORD, scan.at, next);
            scan.at = next;
        }
    }
    return ok;
}
