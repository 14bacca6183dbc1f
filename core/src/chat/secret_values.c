#include "chat/secret_values.h"

#include <string.h>

#include "base/ascii.h"
#include "base/error.h"
#include "base/text.h"

/* In a connection string, a URL's query or XML, a value ends before the next one's name. */
static bool starts_next_field(const char *at)
{
    enum { SHORTEST_NAME = 2 };
    size_t name = *at == ';' || *at == '&' ? strspn(at + 1, MP_LETTERS "_") : 0;
    return (name >= SHORTEST_NAME && at[1 + name] == '=') || mp_text_starts_with(at, "</");
}

mp_piece mp_piece_read(const char *at)
{
    enum { LONGEST = 256, LONGEST_IN_QUOTES = 128 };
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"`", "`"}, {"“", "”"},
                                            {"„", "“"},   {"‘", "’"}, {"«", "»"}, {"**", "**"}};
    for (size_t i = 0; i < MP_COUNT(quotes); i++) {
        const char *inside =
            mp_text_starts_with(at, quotes[i][0]) ? at + strlen(quotes[i][0]) : NULL;
        const char *close = inside ? memmem(inside, strnlen(inside, LONGEST_IN_QUOTES),
                                            quotes[i][1], strlen(quotes[i][1]))
                                   : NULL;
        if (close && !memchr(inside, '\n', (size_t)(close - inside)))
            return (mp_piece){{inside, (size_t)(close - inside)},
                              .is_quoted = true,
                              .ends_clause = true,
                              .next = close + strlen(quotes[i][1])};
    }
    mp_piece p = {.value = {at, 0}};
    while (at[p.value.size] && !strchr(" \t\r\n", at[p.value.size]) &&
           !starts_next_field(at + p.value.size) &&
           (p.value.size < LONGEST || (at[p.value.size] & 0xC0) == 0x80))
        p.value.size++;
    p.next = at + p.value.size;
    while (p.value.size && strchr(".,;:?)\"'`", at[p.value.size - 1]))
        p.value.size--;
    p.ends_sentence = !*p.next || (p.next > at && strchr(".?", p.next[-1]));
    p.ends_clause = p.ends_sentence || strchr("\r\n", *p.next) || at + p.value.size < p.next;
    return p;
}

bool mp_looks_like_code(mp_span value)
{
    const char *dot = memchr(value.start, '.', value.size);
    return mp_span_count(value, "([{") || memmem(value.start, value.size, "=\"", 2) ||
           memmem(value.start, value.size, "='", 2) ||
           (dot && !mp_span_count(value, MP_DIGITS "!@#$%&*"));
}

bool mp_looks_like_address(mp_span value)
{
    const char *sign = memchr(value.start, '@', value.size);
    return *value.start == '/' || memmem(value.start, value.size, "://", 3) ||
           (sign && memchr(sign, '.', value.size - (size_t)(sign - value.start)));
}

bool mp_looks_technical(mp_span value)
{
    /* Starts of words that have digits or marks, and come up beside passwords. */
    static const char technical[] = " sha aes rsa md pbkdf argon oauth base utf tls wpa iso rfc "
                                    "http https www ios windows ";
    char start[8] = "";
    for (size_t i = 0; i < value.size && i + 1 < sizeof start && strchr(MP_LETTERS, value.start[i]);
         i++)
        start[i] = (char)(value.start[i] | 0x20);
    return mp_list_has(technical, start);
}

bool mp_looks_made_up(mp_span value)
{
    enum { SHORTEST = 6, SHORTEST_NUMBER = 4 };
    if (mp_is_number(value))
        return value.size >= SHORTEST_NUMBER;
    mp_span inner = {value.start, value.size - 1};
    return value.size >= SHORTEST && mp_span_count(value, MP_LETTERS) >= 2 &&
           !mp_looks_like_address(value) && !mp_looks_technical(value) &&
           (mp_span_count(value, MP_DIGITS) || mp_span_count(inner, "!@#$%^&+") ||
            mp_span_count(value, "-") >= 2);
}

bool mp_is_made_of_words(mp_span value)
{
    enum { SHORTEST_WORD = 4, LONGEST_WORD = 11 };
    size_t words = 0;
    mp_plain_word part;
    for (const char *at = value.start; mp_plain_word_next(&at, value.start + value.size, &part);) {
        if (part.span.size > LONGEST_WORD)
            return false;
        words +=
            part.span.size >= SHORTEST_WORD && mp_span_count(part.span, MP_LOWER) == part.span.size;
    }
    return words >= 2 && !mp_span_count(value, "!@#$%^&*");
}

bool mp_looks_random(mp_span value)
{
    enum { SHORTEST = 16 };
    size_t capitals = mp_span_count(value, MP_UPPER);
    size_t lower = mp_span_count(value, MP_LOWER);
    return value.size >= SHORTEST && !mp_span_count(value, " {") &&
           (mp_span_count(value, MP_DIGITS) >= 2
                ? capitals + lower >= 2
                : 4 * capitals >= value.size && 4 * lower >= value.size);
}
