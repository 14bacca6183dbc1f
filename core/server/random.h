#ifndef SRV_RANDOM_H
#define SRV_RANDOM_H

#include <sodium.h>

/* Fills `text` with unguessable hex digits, and a NUL. */
static inline void random_hex(char *text, size_t size)
{
    randombytes_buf(text, size - 1);
    for (size_t i = 0; i < size - 1; i++)
        text[i] = "0123456789abcdef"[text[i] & 0xf];
    text[size - 1] = '\0';
}

#endif
