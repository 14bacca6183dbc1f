/* Where a call is played. Time and chance are fixed, so the same call does the same again. */
#ifndef TORTURE_STAGE_H
#define TORTURE_STAGE_H

#include "backends/own/embedding/health.h"
#include "call/call.h"

#define STAGE_KEY "test-key-7f3a"
#define STAGE_PIN "ana-5521"
#define STAGE_ID "5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6"

enum { TRANSCRIPT_SIZE = 1 << 15 };

typedef struct {
    char requests[TRANSCRIPT_SIZE]; /* The events that asked for them, one a line. */
    char reply[TRANSCRIPT_SIZE];
} transcript;

/* With no link, calls go through mempin.h, its threads and the host's transport. With one they are
 * stepped by hand, so that many clients and forked trials can share a store in memory. */
typedef struct {
    mp_link link;
    mp_embedder_notes notes;
    bool service_is_empty;
    bool service_complains; /* Of every request, quoting the key. */
} stage;

/* Before anything draws a random number. */
void stage_set_up(void);

/* Makes a client's options and one call, and frees both. */
void stage_play(stage *on, const char *options, const char *request, transcript *out);

#endif
