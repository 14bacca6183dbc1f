/* Values that a database, a spreadsheet or pandas has written as text. */
#ifndef MP_LITERAL_H
#define MP_LITERAL_H

#include "base/json.h"

/* Whether it is blank, or one of the words for a missing value, such as NULL or #N/A. */
bool mp_literal_is_missing(const char *text, size_t size);

/* Reads JSON, or a dict or a list as Python prints it. `*value` is NULL if it is neither. Fails
 * only for lack of memory. */
bool mp_literal_read(const char *text, size_t size, json_t **value, mp_error *err);

/* Gives an object as a new reference, or NULL for a record that has no metadata. */
bool mp_literal_read_metadata(json_t *given, json_t **metadata, mp_error *err);

#endif
