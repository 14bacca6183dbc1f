/* One transfer as libcurl sees it: its settings, its callbacks and the meaning of its result. */
#ifndef MP_CURL_ATTEMPT_H
#define MP_CURL_ATTEMPT_H

#include "net/curl.h"
#include "net/curl_sockets.h"

typedef struct {
    CURL *easy; /* Its CURLINFO_PRIVATE is the attempt. */
    mp_transfer *transfer;
    mp_sockets *sockets;
    struct curl_slist *headers;
    size_t head_size;
    bool met_stale_connection; /* It sent nothing, and should be started again. */
    bool was_sent;
    bool has_whole_head;
    bool is_oversized;
    char words[CURL_ERROR_SIZE];
} mp_attempt;

/* NULL if it cannot be made, and the transfer's response then says why. */
mp_attempt *mp_attempt_new(mp_transfer *transfer, mp_sockets *sockets);

/* Completes the transfer's response. */
void mp_attempt_conclude(mp_attempt *attempt, CURLcode result);

void mp_attempt_free(mp_attempt *attempt);

#endif
