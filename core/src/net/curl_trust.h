/* Finds the certificates to trust. For one thread at a time. */
#ifndef MP_CURL_TRUST_H
#define MP_CURL_TRUST_H

#include "net/exchange.h"

/* Returns the path of one file with all that `route` trusts. Or NULL, with the delivery and the
 * problem set in `response`. */
const char *mp_trust_find(const mp_route *route, mp_response *response);

void mp_trust_forget(void);

#endif
