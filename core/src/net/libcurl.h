/* libcurl's functions. A system's libcurl brings some thirty libraries with it, which take several
 * times as long to load as all the rest of mempin, so it waits for a client that needs it. */
#ifndef MP_LIBCURL_H
#define MP_LIBCURL_H

#include <curl/curl.h>

#define MP_CURL_FUNCTIONS(X)                                                                       \
    X(easy_cleanup)                                                                                \
    X(easy_getinfo)                                                                                \
    X(easy_init)                                                                                   \
    X(easy_setopt)                                                                                 \
    X(easy_strerror)                                                                               \
    X(global_init)                                                                                 \
    X(multi_add_handle)                                                                            \
    X(multi_info_read)                                                                             \
    X(multi_init)                                                                                  \
    X(multi_remove_handle)                                                                         \
    X(multi_setopt)                                                                                \
    X(multi_socket_action)                                                                         \
    X(multi_timeout)                                                                               \
    X(slist_append)                                                                                \
    X(slist_free_all)

typedef struct {
#define MP_CURL_MEMBER(name) __typeof__(curl_##name) *(name);
    MP_CURL_FUNCTIONS(MP_CURL_MEMBER)
#undef MP_CURL_MEMBER
} mp_libcurl;

/* Filled in by mp_curl_set_up(). */
extern mp_libcurl libcurl;

#endif
