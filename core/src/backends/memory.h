/* What can be told of a memory from its JSON, whichever backend gave it. */
#ifndef MP_BACKENDS_MEMORY_H
#define MP_BACKENDS_MEMORY_H

#include "base/json.h"

/* Whether one of `memories` has its id. */
bool mp_memory_is_among(const json_t *memory, const json_t *memories);
bool mp_memory_is_superseded(const json_t *memory);
bool mp_memory_is_document(const json_t *memory);
bool mp_memory_is_hidden(const json_t *memory);
bool mp_memory_is_turn(const json_t *memory);
bool mp_memory_is_fact(const json_t *memory);
bool mp_memory_is_assistants(const json_t *memory);
bool mp_memory_has_date_only(const json_t *memory);

/* Fails if its `kind`, its `speaker` and its `standing` disagree. */
bool mp_memory_check_kind(const json_t *memory, mp_error *err);

/* The key of the time that a reader is shown. A turn was said when it was said. */
const char *mp_memory_date_key(const json_t *memory);
mp_time mp_memory_date(const json_t *memory);

#endif
