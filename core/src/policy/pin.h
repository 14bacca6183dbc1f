/* The pin: code, never the model, says whose memory it is. */
#ifndef MP_PIN_H
#define MP_PIN_H

#include "policy/operations.h"

/* Whether the backend can keep this operation inside the pin. True when there is no pin. */
bool mp_pin_holds(const mp_config *config, const mp_operation *operation);

/* For a model: under a pin, removes its `domain` before anything can read it or complain of it. */
void mp_pin_strip(const mp_config *config, json_t *args);

/* For code: the same, but fails if it names another domain, since the caller meant another user. */
bool mp_pin_require(const mp_config *config, json_t *args, mp_error *err);

/* Keeps a model with no pin to `general`, on a service where any other domain may be a user's. */
bool mp_pin_confine_model(const mp_config *config, mp_op op, json_t *args, mp_error *err);

/* Under a pin, sets `domain` to it. False when memory has run out. */
bool mp_pin_apply(const mp_config *config, json_t *args);

/* For callers who must not be redirected in silence: fails if the pin would overwrite `domain`, or
 * if it was meant as a room's address and would be taken for a plain name. */
bool mp_pin_check_domain(const mp_config *config, const char *domain, mp_error *err);

/* Errs towards yes: a service may trim or fold what we would not call a room's address. */
bool mp_domain_may_be_room(const char *domain);

#endif
