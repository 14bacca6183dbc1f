/* The host's own HTTP client as a driver: the request leaves as an event, and its outcome comes
 * back through mempin_feed(). */
#ifndef MP_HOST_H
#define MP_HOST_H

#include "net/exchange.h"

/* `number` tells a call's requests apart, so that a late answer is never taken for the next. */
void mp_host_write_request(const mp_request *request, int64_t number, mp_buf *out);

/* Returns the number that the answer gives, or 0 if it has none that can be read. */
int64_t mp_host_read_response(const char *answer, size_t size, mp_response *response);

/* An answer that cannot be read fails the request, rather than leave it to time out. */
static inline bool mp_host_answers(int64_t number_given, int64_t number_awaited)
{
    return number_given == number_awaited || number_given == 0;
}

#endif
