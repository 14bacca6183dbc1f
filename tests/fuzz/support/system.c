/* The clocks and random bytes that the linker gives the library and the server. */
#include <time.h>

#include "support/fuzz.h"

mp_time wall_clock(void) __asm__("__wrap_mp_time_now");
int64_t steady_clock(void) __asm__("__wrap_mp_time_monotonic");
int64_t server_clock(void) __asm__("__wrap_clock_ms");
time_t seconds_clock(time_t *copy) __asm__("__wrap_time");
void random_bytes(void *bytes, size_t size) __asm__("__wrap_randombytes_buf");

static int64_t elapsed;
static uint64_t state;

void fuzz_rewind(uint64_t seed)
{
    elapsed = 0;
    state = seed;
}

void fuzz_pass_time(int64_t milliseconds)
{
    elapsed += milliseconds * MP_MILLISECOND;
}

mp_time wall_clock(void)
{
    return 1780000000 * MP_SECOND + elapsed;
}

int64_t steady_clock(void)
{
    return MP_DAY + elapsed;
}

int64_t server_clock(void)
{
    return steady_clock() / MP_MILLISECOND;
}

time_t seconds_clock(time_t *copy)
{
    time_t now = wall_clock() / MP_SECOND;
    return copy ? *copy = now : now;
}

void random_bytes(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        ((uint8_t *)bytes)[i] = (uint8_t)(state >> 56);
    }
}
