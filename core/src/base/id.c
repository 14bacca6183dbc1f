#include "base/id.h"

#include <sodium.h>
#include <string.h>

#include "base/time.h"

static const char layout[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

static mp_id with_version(mp_id id, int version)
{
    id.bytes[6] = (uint8_t)(version << 4 | (id.bytes[6] & 0x0F));
    id.bytes[8] = (uint8_t)(0x80 | (id.bytes[8] & 0x3F));
    return id;
}

mp_id mp_id_new(void)
{
    enum { TIME_BYTES = 6 };
    mp_id id;
    uint64_t now = (uint64_t)(mp_time_now() / MP_MILLISECOND);
    for (int i = TIME_BYTES - 1; i >= 0; i--, now >>= 8)
        id.bytes[i] = (uint8_t)now;
    randombytes_buf(id.bytes + TIME_BYTES, sizeof id.bytes - TIME_BYTES);
    return with_version(id, 7);
}

mp_id mp_id_derive(mp_id parent, const void *bytes, size_t size)
{
    mp_id id;
    crypto_generichash(id.bytes, sizeof id.bytes, bytes, size, parent.bytes, sizeof parent.bytes);
    return with_version(id, 8);
}

bool mp_id_parse(const char *text, mp_id *id)
{
    size_t size = 0;
    if (!text || strlen(text) != strlen(layout))
        return false;
    for (size_t i = 0; layout[i]; i++) {
        if ((layout[i] == '-') != (text[i] == '-'))
            return false;
    }
    return sodium_hex2bin(id->bytes, sizeof id->bytes, text, strlen(layout), "-", &size, NULL) ==
               0 &&
           size == sizeof id->bytes;
}

mp_id_text mp_id_format(mp_id id)
{
    mp_id_text out = {{0}};
    char hex[2 * sizeof id.bytes + 1];
    const char *digit = sodium_bin2hex(hex, sizeof hex, id.bytes, sizeof id.bytes);
    for (size_t i = 0; layout[i]; i++)
        out.text[i] = (char)(layout[i] == '-' ? '-' : *digit++);
    return out;
}
