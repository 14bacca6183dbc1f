/* A host's function for the embedder. It knows a few topics, and gives every other text a
 * direction of its own. */
#ifndef TESTS_EMBEDDER_H
#define TESTS_EMBEDDER_H

#include "support/host.h"

typedef struct {
    size_t dimensions;
    double bias;      /* Shared by all vectors, as in models whose similarities are all high. */
    uint64_t weights; /* Another value makes it another model. */
    double jitter;
    bool is_down;
    const char *rejects;
    int requests;
    mp_buf seen;
} fake_embedder;

extern fake_embedder fake;

json_t *vector_of(const char *text);
bool store_holds_vector(const char *text);

/* One step of a call. */
json_t *next_event(mempin_queue *queue);
void feed(mempin_queue *queue, uint64_t id, const char *answer);
void answer(mempin_queue *queue, uint64_t id, const json_t *request);

/* These answer every request until the call ends. They give its last event, and `op` its result. */
json_t *serve(mempin_queue *queue, uint64_t id);
json_t *request(mempin_client *client, const char *text);
json_t *op(mempin_client *client, const char *name, const char *args);

json_t *remember(mempin_client *client, const char *content);
json_t *search(mempin_client *client, const char *query);
void import_filler(mempin_client *client, int count);

/* The hits' contents, or "(degraded)". */
const char *found(mempin_client *client, const char *query);

mempin_client *open_with(const char *model, const char *options);
mempin_client *open_fake(void);

/* With 40 records and "Switched to Neovim", all embedded. */
mempin_client *open_filled(void);

#endif
