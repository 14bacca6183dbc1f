#include "server/signup.h"

#include "server/random.h"

#define PREFIX "visitor_"
enum { NAME_DIGITS = 24 };

json_t *signup_new(const srv_settings *settings)
{
    char hex[NAME_DIGITS + 1];
    random_hex(hex, sizeof hex);
    json_t *key = json_pack("{ss+ss+si}", "account", PREFIX, hex, "domain", PREFIX, hex,
                            "max_memories", SIGNUP_MEMORIES);
    if (signup_cap_bytes(settings, key))
        return key;
    json_decref(key);
    return NULL;
}

bool is_signup(const json_t *key)
{
    const char *name = text_of(key, "account");
    return same_text(name, text_of(key, "domain")) && strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
           strspn(name + strlen(PREFIX), "0123456789abcdef") == NAME_DIGITS;
}

/* A hosted backend cannot count bytes. */
bool signup_cap_bytes(const srv_settings *settings, json_t *key)
{
    return !is_signup(key) || settings->is_hosted || json_object_get(key, "max_bytes") ||
           json_object_set_new(key, "max_bytes", json_integer(SIGNUP_STORED_BYTES)) == 0;
}
