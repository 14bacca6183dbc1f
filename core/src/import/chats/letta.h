/* Letta's agent file. Of all that it holds, only the blocks about the user and the turns are read.
 */
#ifndef MP_LETTA_H
#define MP_LETTA_H

#include "import/chats/chat.h"
#include "import/notes/note.h"

/* Starts as {0}. */
typedef struct {
    json_t *file; /* NULL once all is read. */
    int64_t line;
    size_t block;
    size_t agent;
} mp_letta;

bool mp_is_letta_file(const json_t *object);
void mp_letta_open(mp_letta *letta, json_t *file, int64_t line);

/* Opens the next block as a note, or leaves the next agent's chat ready. */
bool mp_letta_step(mp_letta *letta, mp_note *note, mp_chat *chat, mp_date_style *dates,
                   mp_error *err);

void mp_letta_close(mp_letta *letta);

#endif
