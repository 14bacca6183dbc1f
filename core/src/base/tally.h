/* What became of the items that `copy_in` was given. It is that operation's result. */
#ifndef MP_TALLY_H
#define MP_TALLY_H

#include "base/json.h"

typedef enum {
    MP_COPIED,    /* Or brought up to date. In a dry run, it would be. */
    MP_DUPLICATE, /* The target has it already. */
    MP_SKIPPED,   /* It is of a kind that the plan leaves behind. */
    MP_REFUSED,
} mp_copy_outcome;

json_t *mp_tally_new(void);
void mp_tally_add(json_t *tally, mp_copy_outcome fate, size_t count);

/* Counts one as refused, and for the first few keeps "NOUN NAME: WHY". `name` may be NULL. */
bool mp_tally_refuse(json_t *tally, const char *noun, const char *name, const char *why,
                     mp_error *err);

#endif
