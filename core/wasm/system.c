/* The little that the core asks of a system, from the host. */
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int64_t micros =
        (int64_t)(1e3 * (clock == CLOCK_REALTIME ? mp_host_now() : mp_host_monotonic()));
    *time = (struct timespec){.tv_sec = micros / 1000000, .tv_nsec = micros % 1000000 * 1000};
    return 0;
}

char *getenv(const char *name)
{
    return mp_host_variable(name, strlen(name));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void randombytes_buf(void *const buf, const size_t size)
{
    mp_host_random(buf, size);
}

/* For sizes that the core never passes. The host gets an exception, and lives on. */
void sodium_misuse(void)
{
    __builtin_trap();
}
