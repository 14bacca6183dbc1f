#include "store/postgres/libpq.h"

#include <pthread.h>
#include <stdint.h>

#include "base/library.h"

mp_libpq libpq;
static bool is_loaded;

static void load(void)
{
    static const char *const files[] = {
        "libpq.so.5",
        "libpq.5.dylib",
        "/opt/homebrew/opt/libpq/lib/libpq.5.dylib",
        "/usr/local/opt/libpq/lib/libpq.5.dylib",
        NULL,
    };
    void *library = mp_library_open(files);
#define FIND(type, name, ...) &&mp_library_find(library, "PQ" #name, &libpq.name)
    is_loaded = library MP_PQ_FUNCTIONS(FIND);

    /* OpenSSL registers its teardown as it starts, and the library's own must come after that. */
    int (*start_tls)(uint64_t, const void *) = NULL;
    if (is_loaded && mp_library_find(library, "OPENSSL_init_ssl", &start_tls))
        start_tls(0, NULL);
}

bool mp_libpq_load(mp_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded ||
           mp_fail(err, MP_UNSUPPORTED,
                   "the postgres backend needs the library libpq, version 14 or later: apt-get "
                   "install libpq5, dnf install libpq, or brew install libpq");
}
