#include "net/curl_trust.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/ca_bundle.h"

/* A bundle and an extra file, joined in a file in memory. libcurl would take the bytes themselves,
 * but would then parse every certificate again for each connection. */
typedef struct joined {
    struct joined *next;
    int fd;
    char path[96];
    const char *extra;
    char bundle[]; /* Both names. */
} joined;

static joined *all_joined;

static const char *refuse(mp_response *response, const char *what)
{
    response->delivery = errno == ENOMEM ? MP_NO_MEMORY : MP_UNTRUSTED;
    (void)snprintf(response->problem, sizeof response->problem, "%s: %s", what, mp_strerror(errno));
    return NULL;
}

static bool append_file(int to, const char *path)
{
    char block[16384];
    ssize_t size = -1;
    int from = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (from < 0)
        return false;
    do
        size = read(from, block, sizeof block);
    while (size > 0 && write(to, block, (size_t)size) == size);
    close(from);
    return size == 0 && write(to, "\n", 1) == 1;
}

#ifdef __APPLE__
/* macOS has no file in memory that can be opened afresh by name. This one is in the user's own
 * temporary folder, which the system sweeps. */
static int create_file(char *path, size_t size)
{
    static const char name[] = "mempin-ca-XXXXXX";
    size_t used = confstr(_CS_DARWIN_USER_TEMP_DIR, path, size);
    if (used == 0 || used + sizeof name > size)
        return -1;
    memcpy(path + used - 1, name, sizeof name);
    return mkostemp(path, O_CLOEXEC);
}
#else
static int create_file(char *path, size_t size)
{
    int fd = memfd_create("mempin-ca", MFD_CLOEXEC);
    (void)snprintf(path, size, "/proc/self/fd/%d", fd);
    return fd;
}
#endif

static const char *join(const char *bundle, const char *extra, mp_response *response)
{
    for (const joined *old = all_joined; old; old = old->next) {
        if (strcmp(old->bundle, bundle) == 0 && strcmp(old->extra, extra) == 0)
            return old->path;
    }
    size_t bundle_size = strlen(bundle) + 1;
    size_t extra_size = strlen(extra) + 1;
    joined *both = malloc(sizeof *both + bundle_size + extra_size);
    int fd = both ? create_file(both->path, sizeof both->path) : -1;
    if (fd < 0 || !append_file(fd, bundle) || !append_file(fd, extra)) {
        refuse(response, "the file in NODE_EXTRA_CA_CERTS cannot be added to the CA bundle");
        if (fd >= 0)
            close(fd);
        free(both);
        return NULL;
    }
    both->fd = fd;
    memcpy(both->bundle, bundle, bundle_size);
    both->extra = memcpy(both->bundle + bundle_size, extra, extra_size);
    both->next = all_joined;
    all_joined = both;
    return both->path;
}

const char *mp_trust_find(const mp_route *route, mp_response *response)
{
    const char *extra = route->extra_ca_file;
    const char *bundle = route->ca_file ? route->ca_file : mp_ca_system_bundle();
    if (route->ca_file && !mp_ca_is_readable(bundle))
        return refuse(response,
                      "the CA bundle in ca_file, SSL_CERT_FILE or CURL_CA_BUNDLE cannot be read");
    if (extra && !mp_ca_is_readable(extra))
        return refuse(response, "the file in NODE_EXTRA_CA_CERTS cannot be read");
    if (!bundle && !extra)
        return refuse(response, "this system has no CA bundle (install ca-certificates)");
    if (bundle && extra)
        return join(bundle, extra, response);
    return bundle ? bundle : extra;
}

void mp_trust_forget(void)
{
    while (all_joined) {
        joined *first = all_joined;
        all_joined = first->next;
        close(first->fd);
        free(first);
    }
}
