/* A library's own default is fixed when it is built, and is wrong on any other system. */
#ifndef MP_CA_BUNDLE_H
#define MP_CA_BUNDLE_H

#include <stdbool.h>

/* Whether it is a regular file that can be read. If not, errno says why. */
bool mp_ca_is_readable(const char *path);

/* The file of the system's certificate authorities, or NULL. */
const char *mp_ca_system_bundle(void);

#endif
