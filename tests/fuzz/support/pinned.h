/* What a request to each service must look like to stay inside a pin. */
#ifndef FUZZ_PINNED_H
#define FUZZ_PINNED_H

#include "policy/config.h"

/* Ends the run unless the request is pinned. `response` may show whose a memory is, for the next.
 */
void pinned_check(const mp_config *config, const mp_request *request, const mp_response *response);

#endif
