#include "backends/own/accounts/seal.h"

#include <sodium.h>
#include <string.h>

enum {
    FORMAT = 1,
    KEY_SIZE = crypto_aead_xchacha20poly1305_ietf_KEYBYTES,
    TAG_SIZE = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    /* Spelled out, since libsodium's named limits may rise and old secrets must still open. */
    ARGON2_PASSES = 2,
    ARGON2_MEMORY = 64 << 20,
};

/* The ciphertext and its tag follow. */
typedef struct {
    unsigned char format;
    unsigned char salt[crypto_pwhash_argon2id_SALTBYTES];
    unsigned char nonce[crypto_aead_xchacha20poly1305_ietf_NPUBBYTES];
} header;

/* 64 hex digits are a key as they stand. Anything else may be guessable, and is stretched. */
static bool derive(const char *text, const header *head, unsigned char *key, mp_error *err)
{
    size_t size = 0;
    if (sodium_hex2bin(key, KEY_SIZE, text, strlen(text), NULL, &size, NULL) == 0 &&
        size == KEY_SIZE)
        return true;
    return crypto_pwhash(key, KEY_SIZE, text, strlen(text), head->salt, ARGON2_PASSES,
                         ARGON2_MEMORY, crypto_pwhash_ALG_ARGON2ID13) == 0 ||
           mp_no_memory(err);
}

static bool prepare(mp_sealing sealing, const header *head, unsigned char *key, mp_buf *context,
                    mp_error *err)
{
    mp_buf_add(context, head, sizeof *head);
    mp_buf_add(context, sealing.account, strlen(sealing.account) + 1);
    mp_buf_puts(context, sealing.alias);
    return context->failed ? mp_no_memory(err) : derive(sealing.key, head, key, err);
}

bool mp_seal(mp_sealing sealing, const char *value, mp_buf *sealed, mp_error *err)
{
    header head;
    unsigned char key[KEY_SIZE];
    mp_buf context = {0};
    randombytes_buf(&head, sizeof head);
    head.format = FORMAT;
    mp_buf_add(sealed, &head, sizeof head);
    unsigned char *box = mp_buf_grow(sealed, strlen(value) + TAG_SIZE);
    bool ok = box ? prepare(sealing, &head, key, &context, err) : mp_no_memory(err);
    if (ok)
        crypto_aead_xchacha20poly1305_ietf_encrypt(box, NULL, (const unsigned char *)value,
                                                   strlen(value), (unsigned char *)context.data,
                                                   context.size, NULL, head.nonce, key);
    sodium_memzero(key, sizeof key);
    mp_buf_free(&context);
    return ok;
}

static bool refuse(mp_error *err)
{
    return mp_fail(err, MP_WRONG_VAULT_KEY,
                   "this `vault_key` does not open the secret: it was sealed under another, or has "
                   "been altered");
}

bool mp_unseal(mp_sealing sealing, const void *sealed, size_t size, mp_buf *value, mp_error *err)
{
    const header *head = sealed;
    unsigned char key[KEY_SIZE];
    mp_buf context = {0};
    if (size < sizeof *head + TAG_SIZE || head->format != FORMAT)
        return refuse(err);
    unsigned char *text = mp_buf_grow(value, size - sizeof *head - TAG_SIZE);
    bool ok = text ? prepare(sealing, head, key, &context, err) : mp_no_memory(err);
    if (ok && crypto_aead_xchacha20poly1305_ietf_decrypt(
                  text, NULL, NULL, (const unsigned char *)(head + 1), size - sizeof *head,
                  (unsigned char *)context.data, context.size, head->nonce, key) != 0)
        ok = refuse(err);
    sodium_memzero(key, sizeof key);
    mp_buf_free(&context);
    return ok;
}
