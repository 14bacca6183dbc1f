/* From an operation's result to what the model reads, and the structured twin of that. */
#ifndef MP_ANSWER_H
#define MP_ANSWER_H

#include "base/json.h"

typedef struct {
    const json_t *args; /* The operation's. */
    const json_t *result;
    const json_t *newest; /* After a search that matched little, the scope's newest memories. */
    const json_t *diagnostics; /* The task's. See diagnostics.h. */
    bool is_pinned;
    bool also_reads;       /* So `newest` does not tell whether anything is stored. */
    bool left_out_private; /* As the task's. */

    mp_buf text;
    json_t *structured;
    mp_buf note; /* What `structured` must say in words. Some clients show a model nothing else. */
} mp_answer;

/* Adds to the note what the text has gained since it had `size` bytes. */
void mp_answer_note_since(mp_answer *answer, size_t size);

/* Adds a line to both the text and the note. */
void mp_answer_say(mp_answer *answer, const char *line);

/* Makes `structured` stand by itself: bounded as the text is, and with the note. */
bool mp_answer_finish(mp_answer *answer);

void mp_answer_free(mp_answer *answer);

/* Each fills in `text` and `structured`, and returns false only when memory has run out. */
bool mp_answer_write(mp_answer *answer);
bool mp_answer_ingest(mp_answer *answer);
bool mp_answer_read(mp_answer *answer);
bool mp_answer_recall(mp_answer *answer);
bool mp_answer_look_up(mp_answer *answer);
bool mp_answer_recent(mp_answer *answer);
bool mp_answer_stats(mp_answer *answer);
bool mp_answer_forget(mp_answer *answer);
bool mp_answer_feedback(mp_answer *answer);
bool mp_answer_create_room(mp_answer *answer);
bool mp_answer_invite(mp_answer *answer);
bool mp_answer_join_room(mp_answer *answer);
bool mp_answer_list_rooms(mp_answer *answer);
bool mp_answer_list_secrets(mp_answer *answer);
bool mp_answer_graph(mp_answer *answer);

/* The text and the note, for answers that differ in their structured form. */
void mp_print_write(mp_answer *answer);

/* All of a search's answer but the list of hits in `structured`, which is the caller's to have
 * made. `wanted` is of mp_showing. */
bool mp_answer_hits(mp_answer *answer, unsigned wanted);

/* Adds to `item` what the text says of a memory, other than its id, text, time and domain. */
bool mp_describe_memory(json_t *item, const json_t *memory);

enum { MP_NEWEST_SHOWN = 5 };

#endif
