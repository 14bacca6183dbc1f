/* A client's options, checked. Nothing changes them afterwards, so any thread may read them.
 * A call borrows or copies their JSON and takes no reference: jansson reads its counts unguarded.
 */
#ifndef MP_CONFIG_H
#define MP_CONFIG_H

#include "backends/backend.h"
#include "tools/definition.h"

typedef struct {
    json_t *options; /* Owns what the rest borrows. */
    json_t *owned;   /* And so does this array, of what came from the environment. */
    mp_buf location;
    mp_buf temporary_folder; /* TMPDIR, if it was set. */
    mp_zone *zone;
    mp_target target;
    mp_embedder embedder;
    mp_extractor extractor;
    mp_target hub;  /* How to reach Hugging Face's hub. */
    mp_id identity; /* Zero, but for a store that no other client can have. */
    mp_offer offer;
    mp_toolset toolset;
    const char *pin;
    bool room_approval;
    bool json_output;
    bool traces_content;
    bool uses_host_fetch;
    int64_t limit; /* Hits per search, or 0 for each tool's own default. */
    int64_t deadline_ms;
    bool has_own_deadline; /* The options gave it. */
} mp_config;

/* Reads the environment and the working folder, no file but a time zone's, and whether a local
 * model is there. Free it even after a failure. */
bool mp_config_load(mp_config *config, const char *options, size_t size, mp_error *err);
void mp_config_free(mp_config *config);

#endif
