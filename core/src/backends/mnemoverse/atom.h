/* The service's domains and atoms, in our terms. */
#ifndef MP_MNEMOVERSE_ATOM_H
#define MP_MNEMOVERSE_ATOM_H

#include "backends/hosted/http.h"

typedef struct {
    char text[48];
} mp_alias;

/* The domain as the service knows it: itself, or a hash kept in `alias`. NULL stays NULL. */
const char *mp_atom_domain(const char *domain, mp_alias *alias);

bool mp_atom_is_within(const mp_task *task, const json_t *atom);

/* Adds the task's domain and filters to `body`, which it takes over, and returns it or NULL. */
json_t *mp_atom_filtered(const mp_task *task, json_t *body);

/* `id_key` is where the atom has its id. NULL when memory has run out. */
json_t *mp_atom_memory(const mp_task *task, const json_t *atom, const char *id_key);

/* The memories among an answer's `items` that the task may see, or NULL with its error set. */
json_t *mp_atom_list(mp_task *task, json_t *answer);

#endif
