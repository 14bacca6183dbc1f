#include "net/libcurl.h"

#include <pthread.h>

#include "base/library.h"
#include "net/curl.h"

mp_libcurl libcurl;
static bool is_loaded;
static bool is_set_up;

static bool load(void)
{
#ifdef MP_LINKED_CURL
#define TAKE(name) libcurl.name = curl_##name;
    MP_CURL_FUNCTIONS(TAKE)
    return true;
#else
    static const char *const files[] = {"libcurl.so.4", "libcurl.4.dylib", NULL};
    void *library = mp_library_open(files);
#define FIND(name) &&mp_library_find(library, "curl_" #name, &libcurl.name)
    return library MP_CURL_FUNCTIONS(FIND);
#endif
}

static void set_up(void)
{
    is_loaded = load();
    is_set_up = is_loaded && libcurl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
}

bool mp_curl_set_up(mp_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    if (!is_loaded)
        return mp_fail(err, MP_UNSUPPORTED,
                       "HTTP needs the library libcurl; on Debian, apt-get install libcurl4");
    return is_set_up || mp_no_memory(err);
}
