#include "backends/own/accounts/credential.h"

#include <sodium.h>
#include <stdio.h>

#include "base/id.h"

mp_public_id mp_public_id_new(const char *prefix)
{
    enum { DIGITS = 26, PADDING = 2 }; /* 128 bits, five to a digit, after two zeros. */
    static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    mp_id id = mp_id_new();
    char digits[DIGITS + 1] = "";
    for (int i = 0; i < DIGITS; i++) {
        int value = 0;
        for (int bit = 5 * i - PADDING; bit < 5 * (i + 1) - PADDING; bit++)
            value = value << 1 | (bit >= 0 && id.bytes[bit / 8] >> (7 - bit % 8) & 1);
        digits[i] = alphabet[value];
    }
    mp_public_id out;
    (void)snprintf(out.text, sizeof out.text, "%s%s", prefix, digits);
    return out;
}

mp_credential mp_credential_new(const char *prefix, size_t bytes)
{
    unsigned char random[MP_KEY_BYTES];
    char hex[2 * sizeof random + 1];
    mp_credential out;
    randombytes_buf(random, bytes);
    (void)snprintf(out.text, sizeof out.text, "%s%s", prefix,
                   sodium_bin2hex(hex, sizeof hex, random, bytes));
    return out;
}

mp_stored_hash mp_stored_hash_of(const char *text, size_t size)
{
    mp_stored_hash hash;
    crypto_generichash(hash.bytes, sizeof hash.bytes, (const unsigned char *)text, size, NULL, 0);
    return hash;
}
