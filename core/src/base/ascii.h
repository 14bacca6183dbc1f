/* Classes of ASCII characters. Those of <ctype.h> depend on the host's locale. */
#ifndef MP_ASCII_H
#define MP_ASCII_H

#include <stdbool.h>

/* Sets, for strspn() and its like. */
#define MP_DIGITS "0123456789"
#define MP_UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MP_LOWER "abcdefghijklmnopqrstuvwxyz"
#define MP_LETTERS MP_UPPER MP_LOWER
#define MP_ALPHANUMERIC MP_LETTERS MP_DIGITS

static inline bool mp_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool mp_is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Steps past the next character if it is `expected`, and says whether it was. */
static inline bool mp_take(const char **at, char expected)
{
    bool found = **at == expected;
    *at += found;
    return found;
}

#endif
