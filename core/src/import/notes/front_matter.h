/* The YAML that may open a note. Only keys with a text or a list of texts are read. */
#ifndef MP_FRONT_MATTER_H
#define MP_FRONT_MATTER_H

#include "base/json.h"
#include "base/sentences.h"

/* Takes it off `text`, and adds its lines to `*line`. Gives an object, which is empty if there is
 * none, or NULL if memory has run out. */
json_t *mp_front_matter_take(mp_span *text, int64_t *line);

#endif
