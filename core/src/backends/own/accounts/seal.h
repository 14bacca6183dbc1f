/* Secrets sealed under a key that the store never holds. */
#ifndef MP_OWN_SEAL_H
#define MP_OWN_SEAL_H

#include "base/buf.h"

/* A sealed value opens only under the same three, so rows cannot be swapped in the file. */
typedef struct {
    const char *key;
    const char *account;
    const char *alias;
} mp_sealing;

bool mp_seal(mp_sealing sealing, const char *value, mp_buf *sealed, mp_error *err);
bool mp_unseal(mp_sealing sealing, const void *sealed, size_t size, mp_buf *value, mp_error *err);

#endif
