/* What the three services and an embedder would answer. Nothing is ever sent. */
#ifndef TORTURE_SERVICE_H
#define TORTURE_SERVICE_H

#include "torture/rig/stage.h"

/* Notes an `http` or `embed` event in `out`, and appends the host's answer to it to `feed`. */
void service_answer(const stage *on, const char *event, transcript *out, mp_buf *feed);

#endif
