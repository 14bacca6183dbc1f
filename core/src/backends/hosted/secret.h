/* Takes the key out of whatever a service says, since some echo it back. */
#ifndef MP_SECRET_H
#define MP_SECRET_H

#include "base/json.h"

/* Appends the text with a mark in place of each occurrence of the key. */
void mp_secret_remove(const char *key, const char *text, size_t size, mp_buf *out);

/* The same for every string and name in parsed JSON, where no escaping can hide it any more.
 * False when memory has run out. */
bool mp_secret_scrub(const char *key, json_t *value);

#endif
