/* Finds the fields of a record that tell people apart, even where they choose no domain. */
#ifndef MP_PEOPLE_H
#define MP_PEOPLE_H

#include "import/reader.h"

/* Whether a field of this name says whose a record is. */
bool mp_names_person(const char *key);

/* `kind` is the same for every spelling of a field, and `value` for every spelling of a person.
 * `path` is as the record has it: metadata.userId. */
typedef bool mp_person_visitor(void *context, const char *kind, const char *value, size_t size,
                               const char *path);

/* For a record whose memory has been checked. `redirect` is the domain that a pin or an argument
 * sends it to, or NULL. Fails if `visit` does. */
bool mp_people_visit(const mp_record *record, const char *redirect, mp_person_visitor *visit,
                     void *context, mp_error *err);

#endif
