/* What a model is told about its tools. */
#ifndef MP_DEFINITION_H
#define MP_DEFINITION_H

#include "tools/catalog.h"

/* The tools that one client offers, and what shapes their definitions. */
typedef struct {
    unsigned tools;
    unsigned features;
    bool is_pinned;
    const json_t *descriptions; /* By tool name, in place of the catalog's. */
} mp_offer;

bool mp_offer_has(const mp_offer *offer, const mp_tool *tool);

/* The tools' names, with commas between. */
void mp_offer_names(const mp_offer *offer, mp_buf *names);

/* These two return NULL when memory has run out. */
json_t *mp_offer_definitions(const mp_offer *offer);
json_t *mp_offer_instructions(const mp_offer *offer);

#endif
