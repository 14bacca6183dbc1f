/* What a memory may hold, however it arrives. */
#ifndef MP_MEMORY_H
#define MP_MEMORY_H

#include "policy/config.h"

/* Completes a memory to be written, whose fields are checked, with the options and `domain`. */
bool mp_memory_complete(const mp_config *config, json_t *memory, const char *domain, mp_error *err);

/* The same for one that is not yet checked. Gives a new object. */
json_t *mp_memory_admit(const mp_config *config, json_t *given, bool repaired, const char *domain,
                        mp_error *err);

/* Completes and checks what `update` is to change. */
bool mp_memory_check_changes(const mp_config *config, json_t *changes, mp_error *err);

/* Checks a record to be imported, which may have an `id`, and puts its fields in canonical form. */
bool mp_memory_check_record(json_t *record, const mp_zone *zone, bool repaired, mp_error *err);

/* Gives a memory that lacks one a domain, with NULL the default one. */
bool mp_memory_place(json_t *memory, const char *domain, mp_error *err);

bool mp_metadata_check(const json_t *metadata, mp_code code, mp_error *err);

#endif
