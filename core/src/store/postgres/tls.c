#include "store/postgres/tls.h"

#include <arpa/inet.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/ca_bundle.h"

static const char *value_of(const PQconninfoOption *settings, const char *keyword)
{
    while (settings->keyword && strcmp(settings->keyword, keyword) != 0)
        settings++;
    return settings->val ? settings->val : "";
}

/* The URL's, with those from the environment and a service file. libpq shows them only for a
 * connection, so this starts one with a setting that fails it before any lookup or socket. */
static PQconninfoOption *resolve(const char *url)
{
    static const char *const names[] = {"dbname", "channel_binding", NULL};
    const char *values[] = {url, "invalid", NULL};
    PGconn *conn = libpq.connectStartParams(names, values, true);
    PQconninfoOption *settings = conn ? libpq.conninfo(conn) : NULL;
    libpq.finish(conn);
    return settings;
}

static bool is_local(const char *host, size_t size)
{
    enum { LOOPBACK_NET = 127 };
    char name[INET6_ADDRSTRLEN] = "";
    struct in_addr v4;
    struct in6_addr v6;
    if (!size || *host == '/' || *host == '@')
        return true; /* A socket. */
    if (size < sizeof name)
        memcpy(name, host, size);
    return strcasecmp(name, "localhost") == 0 ||
           (inet_pton(AF_INET, name, &v4) == 1 && ntohl(v4.s_addr) >> 24 == LOOPBACK_NET) ||
           (inet_pton(AF_INET6, name, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

static bool are_all_local(const char *hosts)
{
    for (;; hosts++) {
        size_t size = strcspn(hosts, ",");
        if (!is_local(hosts, size))
            return false;
        hosts += size;
        if (!*hosts)
            return true;
    }
}

/* `prefer` is what libpq fills in, so it counts only where it can be seen to have been given. */
static bool has_mode(const PQconninfoOption *in_url, const PQconninfoOption *all)
{
    return *value_of(in_url, "sslmode") || getenv("PGSSLMODE") ||
           strcmp(value_of(all, "sslmode"), "prefer") != 0;
}

static bool has_own_authorities(const char *home, mp_pg_tls *tls)
{
    (void)snprintf(tls->sslrootcert, sizeof tls->sslrootcert, "%s/.postgresql/root.crt", home);
    return access(tls->sslrootcert, F_OK) == 0;
}

/* libpq's own file first. Its versions differ in which home folder they take. */
static void find_authorities(const char *ca_file, mp_pg_tls *tls)
{
    const char *home = getenv("HOME");
    char strings[4096];
    struct passwd entry;
    struct passwd *user = NULL;
    if (home && *home && has_own_authorities(home, tls))
        return;
    (void)getpwuid_r(geteuid(), &entry, strings, sizeof strings, &user);
    if (user && has_own_authorities(user->pw_dir, tls))
        return;
    const char *file = ca_file ? ca_file : mp_ca_system_bundle();
    (void)snprintf(tls->sslrootcert, sizeof tls->sslrootcert, "%s", file ? file : "");
}

bool mp_pg_choose_tls(const mp_pg *db, mp_pg_tls *tls)
{
    PQconninfoOption *in_url = libpq.conninfoParse(db->url, NULL);
    PQconninfoOption *all = resolve(db->url);
    bool ok = in_url && all;
    *tls = (mp_pg_tls){0};
    if (ok) {
        bool is_remote =
            !are_all_local(value_of(all, "host")) || !are_all_local(value_of(all, "hostaddr"));
        tls->sslmode = is_remote && !has_mode(in_url, all) ? "verify-full" : NULL;
        /* Never for verify-ca, which would then accept anyone who has a public certificate. */
        if ((tls->sslmode || strcmp(value_of(all, "sslmode"), "verify-full") == 0) &&
            !*value_of(all, "sslrootcert"))
            find_authorities(db->base.ca_file, tls);
    }
    libpq.conninfoFree(in_url);
    libpq.conninfoFree(all);
    return ok;
}
