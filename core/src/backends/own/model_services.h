/* What sets the services of embedders and extractors apart: the key's header, and their errors. */
#ifndef MP_OWN_MODEL_SERVICES_H
#define MP_OWN_MODEL_SERVICES_H

#include "backends/backend.h"

/* Takes the service's message out of `err` if it may quote one of the first `count` texts. */
void mp_model_hide_texts(mp_error *err, const char *role, const json_t *texts, size_t count);

#endif
