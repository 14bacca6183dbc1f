/* A chat message holds more than was said: what its host added, a model's reasoning, files as
 * base64, and our own recall block. */
#ifndef MP_SPOKEN_H
#define MP_SPOKEN_H

#include "base/buf.h"

typedef enum { MP_BY_USER, MP_BY_MODEL } mp_voice;

/* Appends the words alone, which may be none. A NUL becomes a space. A message that holds nothing
 * else is appended exactly. Takes linear time. */
void mp_spoken_add(mp_buf *out, const char *text, size_t size, mp_voice voice);

#endif
