/* What a memory may hold, however it arrives. */
#ifndef MP_MEMORY_H
#define MP_MEMORY_H

#include "policy/config.h"

/* Checks a memory to be written, and completes it with the options and `domain`. */
json_t *mp_memory_admit(const mp_config *config, json_t *given, bool repaired, const char *domain,
                        mp_error *err);

/* Checks the arguments of `update`, and gives `{id, domain?, changes}`. */
json_t *mp_memory_admit_update(const mp_config *config, json_t *given, bool repaired,
                               mp_error *err);

/* Checks a record to be imported, which may have an `id`, and puts its fields in canonical form. */
bool mp_memory_check_record(json_t *record, bool repaired, mp_error *err);

/* Gives a memory that lacks one a domain, with NULL the default one. */
bool mp_memory_place(json_t *memory, const char *domain, mp_error *err);

bool mp_metadata_check(const json_t *metadata, mp_code code, mp_error *err);

#endif
