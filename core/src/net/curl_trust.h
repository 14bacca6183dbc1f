/* Finds the certificates to trust. libcurl's own default is fixed when it is built, and is wrong
 * wherever the binary has moved to another system. For one thread at a time. */
#ifndef MP_CURL_TRUST_H
#define MP_CURL_TRUST_H

#include "net/exchange.h"

/* Returns the path of one file with all that `route` trusts. Or NULL, with the delivery and the
 * problem set in `response`. */
const char *mp_trust_find(const mp_route *route, mp_response *response);

void mp_trust_forget(void);

#endif
