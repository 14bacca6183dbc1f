#include "server/mcp/session_id.h"

#include <sodium.h>

enum { CAN_ELICIT = 0x80 };

typedef struct {
    unsigned char terms; /* The revision, and perhaps CAN_ELICIT. */
    unsigned char nonce[8];
    unsigned char mac[7]; /* It can be short, since an id is of no use without its key. */
} contents;

static mcp_session_id seal(contents id, const char *secret)
{
    static const unsigned char heading[] = "mempin session\n";
    unsigned char mac[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state hash;
    crypto_auth_hmacsha256_init(&hash, (const unsigned char *)secret, strlen(secret));
    crypto_auth_hmacsha256_update(&hash, heading, sizeof heading - 1);
    crypto_auth_hmacsha256_update(&hash, (const unsigned char *)&id, offsetof(contents, mac));
    crypto_auth_hmacsha256_final(&hash, mac);
    memcpy(id.mac, mac, sizeof id.mac);

    mcp_session_id sealed;
    sodium_bin2hex(sealed.text, sizeof sealed.text, (const unsigned char *)&id, sizeof id);
    return sealed;
}

mcp_session_id session_id_new(const mcp_peer *peer, const char *secret)
{
    contents id = {.terms = (unsigned char)(peer->revision | (peer->can_elicit ? CAN_ELICIT : 0))};
    randombytes_buf(id.nonce, sizeof id.nonce);
    return seal(id, secret);
}

bool session_id_read(const char *text, const char *secret, mcp_peer *peer)
{
    contents id;
    size_t size = strlen(text);
    if (size != 2 * sizeof id ||
        sodium_hex2bin((unsigned char *)&id, sizeof id, text, size, NULL, NULL, NULL) != 0 ||
        sodium_memcmp(seal(id, secret).text, text, size) != 0)
        return false;
    /* The key's holder can seal anything. */
    int revision = id.terms & ~CAN_ELICIT;
    if (revision < MCP_2024_11_05 || revision >= MCP_2026_07_28)
        return false;
    peer->revision = (mcp_revision)revision;
    peer->can_elicit = id.terms & CAN_ELICIT;
    return true;
}
