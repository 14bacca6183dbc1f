/* What a store hands out: ids that anyone may see, and keys and codes that are shown once. */
#ifndef MP_OWN_CREDENTIAL_H
#define MP_OWN_CREDENTIAL_H

#include <stddef.h>

typedef struct {
    char text[40];
} mp_public_id;

/* `prefix` and a ULID. */
mp_public_id mp_public_id_new(const char *prefix);

enum { MP_CODE_BYTES = 16, MP_KEY_BYTES = 24 };

typedef struct {
    char text[64];
} mp_credential;

/* `prefix` and one of those two numbers of random bytes, in hex. */
mp_credential mp_credential_new(const char *prefix, size_t bytes);

typedef struct {
    unsigned char bytes[32];
} mp_stored_hash;

/* What the store keeps in place of the text. A credential has at least 128 random bits, so a fast
 * hash is as good as a slow one, and the time that a look-up takes says nothing about any. */
mp_stored_hash mp_stored_hash_of(const char *text, size_t size);

#endif
