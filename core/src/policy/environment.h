/* The process's environment. Read it only while a client is made, on the host's own thread, since
 * getenv() on another would race with the host's setenv(). */
#ifndef MP_ENVIRONMENT_H
#define MP_ENVIRONMENT_H

#include <stdlib.h>

/* NULL if the variable is unset or empty. */
static inline const char *mp_getenv(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

#endif
