/* Inside spoken.c: each of these copies a text, less one kind of thing that nobody said. */
#ifndef MP_CUTS_H
#define MP_CUTS_H

#include "chat/spoken.h"

typedef struct {
    mp_buf *out;
    const char *rest; /* What has been neither copied nor cut. */
} mp_cutter;

/* Copies up to `from`, and goes on at `to`. Words on the two sides stay apart. */
void mp_cut(mp_cutter *cutter, const char *from, const char *to);

void mp_cut_blocks(mp_cutter *cutter, mp_voice voice);
void mp_cut_envelope(mp_cutter *cutter, mp_voice voice);
void mp_cut_inline_data(mp_cutter *cutter, mp_voice voice);

#endif
