/* A connection's settings as libpq finds them: in the URL, the environment and a service file. */
#ifndef MP_POSTGRES_SETTINGS_H
#define MP_POSTGRES_SETTINGS_H

#include "base/buf.h"
#include "store/postgres/libpq.h"

typedef struct {
    PQconninfoOption *in_url;
    PQconninfoOption *all;
} mp_pg_settings;

/* False if memory ran out. Free them either way. */
bool mp_pg_settings_load(mp_pg_settings *settings, const char *url);
void mp_pg_settings_free(mp_pg_settings *settings);

/* "" if it has no value, or this libpq lacks it. */
const char *mp_pg_setting(const mp_pg_settings *settings, const char *keyword);

/* libpq fills in its default, which therefore counts only where it is seen to have been given. */
bool mp_pg_setting_is_given(const mp_pg_settings *settings, const char *keyword);

/* How many hosts can be tried apart. Lists that cannot be split count as one, and are libpq's. */
size_t mp_pg_host_count(const mp_pg_settings *settings);

/* Adds one host's entry in `host`, `hostaddr` or `port`, unless that is no list. */
void mp_pg_host_setting(const mp_pg_settings *settings, const char *keyword, size_t host,
                        mp_buf *entry);

#endif
