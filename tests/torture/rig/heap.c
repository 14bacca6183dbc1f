#include "torture/rig/heap.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
#ifdef __SANITIZE_ADDRESS__
#define SYSTEM(name) __interceptor_##name
#else
#define SYSTEM(name) __libc_##name
#endif
void *SYSTEM(malloc)(size_t size);
void *SYSTEM(calloc)(size_t count, size_t size);
void *SYSTEM(realloc)(void *block, size_t size);
void SYSTEM(free)(void *block);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

int start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                 void *context) __asm__("__wrap_pthread_create");
__typeof__(start_thread) system_start_thread __asm__("__real_pthread_create");

/* These run before the sanitizer is ready, and shared libraries must find them. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define REPLACEMENT EARLY __attribute__((visibility("default")))

static _Atomic long blocks;
static _Atomic long asked;
static _Atomic long doomed;
static _Atomic bool is_lasting;
static _Thread_local bool is_looking_away;
static _Thread_local bool is_starting_thread;

void heap_fail_once(long nth)
{
    asked = 0;
    doomed = nth;
    is_lasting = false;
    mallopt(M_PERTURB, 0xA5); /* So that using a freed block shows. */
}

void heap_run_out(long nth)
{
    heap_fail_once(nth);
    is_lasting = true;
}

long heap_relieve(void)
{
    doomed = 0;
    return asked;
}

void heap_look_away(bool is_away)
{
    is_looking_away = is_away;
}

long heap_in_use(void)
{
    return blocks;
}

EARLY static bool must_fail(void)
{
    long number = is_looking_away || is_starting_thread ? 0 : ++asked;
    bool fails = doomed && (number == doomed || (is_lasting && number > doomed));
    if (fails)
        errno = ENOMEM;
    return fails;
}

EARLY static void *counted(void *block)
{
    blocks += block && !is_starting_thread;
    return block;
}

/* How many threads start depends on timing, so they take no number and are no leak. */
int start_thread(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                 void *context)
{
    if (doomed && is_lasting && asked + 1 >= doomed)
        return EAGAIN;
    is_starting_thread = true;
    int error = system_start_thread(thread, attributes, run, context);
    is_starting_thread = false;
    return error;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
REPLACEMENT void *malloc(size_t size)
{
    return must_fail() ? NULL : counted(SYSTEM(malloc)(size));
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : counted(SYSTEM(calloc)(count, size));
}

REPLACEMENT void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    return must_fail() ? NULL : SYSTEM(realloc)(block, size);
}

/* The sanitizer's own would pass this file by. */
REPLACEMENT char *strdup(const char *text)
{
    char *copy = malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

REPLACEMENT void free(void *block)
{
    blocks -= block != NULL;
    SYSTEM(free)(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
