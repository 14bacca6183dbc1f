#include "store/postgres/tls.h"

#include <arpa/inet.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/ca_bundle.h"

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

void mp_pg_choose_tls(const mp_pg_settings *settings, const char *ca_file, mp_pg_tls *tls)
{
    bool is_remote = !are_all_local(mp_pg_setting(settings, "host")) ||
                     !are_all_local(mp_pg_setting(settings, "hostaddr"));
    *tls = (mp_pg_tls){0};
    tls->sslmode = is_remote && !mp_pg_setting_is_given(settings, "sslmode") ? "verify-full" : NULL;
    /* Never for verify-ca, which would then accept anyone who has a public certificate. */
    if ((tls->sslmode || strcmp(mp_pg_setting(settings, "sslmode"), "verify-full") == 0) &&
        !*mp_pg_setting(settings, "sslrootcert"))
        find_authorities(ca_file, tls);
}
