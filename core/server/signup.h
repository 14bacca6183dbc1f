/* The keys that visitors make for themselves. Anyone may, so they get far less than others. */
#ifndef SRV_SIGNUP_H
#define SRV_SIGNUP_H

#include "server/server.h"

enum {
    SIGNUP_MEMORIES = 2000,
    SIGNUP_STORED_BYTES = 8 * 1024 * 1024,
    /* The store may spend a second on a MiB of text whose words all differ. */
    SIGNUP_BYTES_PER_MINUTE = 1024 * 1024,
    SIGNUP_BODY = 128 * 1024, /* Holds the longest `memory_write`, however it is escaped. */
};

/* A new account and domain with their caps, in the shape that `check_key` gives. */
json_t *signup_new(const srv_settings *settings);

/* `key` may be NULL. */
bool is_signup(const json_t *key);

/* Gives a sign-up's key the usual `max_bytes` if it has none. False if memory ran out. */
bool signup_cap_bytes(const srv_settings *settings, json_t *key);

#endif
