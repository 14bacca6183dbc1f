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

void mp_ids_new(mp_id *ids, size_t count)
{
    enum { TIME_BYTES = 6 };
    uint64_t now = (uint64_t)(mp_time_now() / MP_MILLISECOND);
    randombytes_buf(ids, count * sizeof *ids);
    for (mp_id *id = ids; id < ids + count; id++) {
        for (int i = 0; i < TIME_BYTES; i++)
            id->bytes[i] = (uint8_t)(now >> 8 * (TIME_BYTES - 1 - i));
        if (count > 1) {
            id->bytes[TIME_BYTES] = ids->bytes[TIME_BYTES];
            id->bytes[TIME_BYTES + 1] = (uint8_t)(id - ids);
        }
        *id = with_version(*id, 7);
    }
}

mp_id mp_id_new(void)
{
    mp_id id;
    mp_ids_new(&id, 1);
    return id;
}

mp_id mp_id_derive(mp_id parent, const void *bytes, size_t size)
{
    mp_id id;
    crypto_generichash(id.bytes, sizeof id.bytes, bytes, size, parent.bytes, sizeof parent.bytes);
    return with_version(id, 8);
}

mp_id mp_id_derive_text(mp_id parent, const char *text)
{
    return mp_id_derive(parent, text, text ? strlen(text) : 0);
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
