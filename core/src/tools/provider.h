/* Tools in the shapes of the model providers' own APIs, for loops written by hand. */
#ifndef MP_PROVIDER_H
#define MP_PROVIDER_H

#include "base/json.h"

typedef struct mp_provider mp_provider;

const mp_provider *mp_provider_find(const json_t *format, mp_error *err);

/* The value of a request's `tools`, from MCP definitions, which it may change. */
json_t *mp_provider_tools(const mp_provider *provider, json_t *definitions, bool strict,
                          mp_error *err);

/* `{tool, args}` from one tool call of a model's reply. */
json_t *mp_provider_read_call(const mp_provider *provider, const json_t *call, mp_error *err);

/* What answers that call in the next request, from its MCP result. */
json_t *mp_provider_message(const mp_provider *provider, const json_t *call, const json_t *result,
                            mp_error *err);

#endif
