/* libpq's default lets anyone on the way read a connection. mempin's is verified TLS, for a server
 * on another host, unless the URL or libpq's own settings say otherwise. */
#ifndef MP_POSTGRES_TLS_H
#define MP_POSTGRES_TLS_H

#include <limits.h>

#include "store/postgres/settings.h"

/* What to add to the URL. libpq ignores a setting that is NULL or empty. */
typedef struct {
    const char *sslmode;
    char sslrootcert[PATH_MAX];
} mp_pg_tls;

/* `ca_file` may be NULL. */
void mp_pg_choose_tls(const mp_pg_settings *settings, const char *ca_file, mp_pg_tls *tls);

#endif
