/* A request for every operation, tool and question, and a store in which each has work to do. */
#ifndef TORTURE_SCENES_H
#define TORTURE_SCENES_H

#include "torture/rig/stage.h"

enum {
    ON_DISK = MP_BIT(0),       /* The store is a file. */
    UNOPENED = MP_BIT(1),      /* The call has to open that file. */
    FIRST_EVER = MP_BIT(2),    /* It has to create it, in a process that has used no store. */
    OWN_ONLY = MP_BIT(3),      /* No service can do this variant. */
    HOSTED_ONLY = MP_BIT(4),   /* And no store this one. */
    FINDS_NOTHING = MP_BIT(5), /* The service is empty. */
    REFUSED = MP_BIT(6),       /* The right answer is an error. A service gives it, if asked. */
};

typedef struct {
    const char *kind; /* "op", "tool" or "ask". */
    const char *name;
    const char *args; /* $NAME stands for what filling the store gave. */
    const char *options;
    unsigned traits;
} scene;

extern const scene scenes[];
extern const size_t scene_count;

/* Also writes the files that scenes import. */
void scenes_fill_store(stage *on);

const char *scene_options(const scene *which, const mp_backend *backend, bool is_pinned);
const char *scene_request(const scene *which, const mp_backend *backend);

#endif
