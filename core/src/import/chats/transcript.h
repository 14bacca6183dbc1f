/* Claude Code's transcripts: a record a line, of which few are turns. */
#ifndef MP_TRANSCRIPT_H
#define MP_TRANSCRIPT_H

#include "import/chats/chat.h"

typedef enum { MP_NO_TRANSCRIPT, MP_MAYBE_TRANSCRIPT, MP_TRANSCRIPT } mp_transcript_clue;

/* What one record says of its file. */
mp_transcript_clue mp_transcript_recognise(const json_t *record);

/* Starts as {0}. */
typedef struct {
    json_t *lengths; /* By a record's id: how many entries the chat had after it. */
} mp_transcript;

/* Whether the chat must be given out before this record: it is of another session, or the chat has
 * grown too large to hold. */
bool mp_transcript_is_break(const mp_transcript *transcript, const mp_chat *chat,
                            const json_t *record);

bool mp_transcript_add(mp_transcript *transcript, mp_chat *chat, const json_t *record, int64_t line,
                       mp_date_style *dates, mp_error *err);

/* Leaves the chat ready, and the transcript as new. */
void mp_transcript_finish(mp_transcript *transcript, mp_chat *chat);

#endif
