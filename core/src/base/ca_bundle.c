#include "base/ca_bundle.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

bool mp_ca_is_readable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    /* Opening a pipe would hold up every request in the process. */
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return S_ISREG(status.st_mode) && faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0;
}

const char *mp_ca_system_bundle(void)
{
    static const char *const paths[] = {
        "/etc/ssl/certs/ca-certificates.crt",
        "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem",
        "/etc/ssl/cert.pem",
    };
    for (size_t i = 0; i < MP_COUNT(paths); i++) {
        if (mp_ca_is_readable(paths[i]))
            return paths[i];
    }
    return NULL;
}
