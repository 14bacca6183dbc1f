/* From an operation's result to what the model reads, and the structured twin of that. */
#ifndef MP_ANSWER_H
#define MP_ANSWER_H

#include "base/json.h"

typedef struct {
    const json_t *args; /* The operation's. */
    const json_t *result;
    const json_t *newest;   /* After a search that matched little, the scope's newest memories. */
    const json_t *findings; /* The task's. See findings.h. */
    bool is_pinned;
    bool left_out_private; /* As the task's. */

    mp_buf text;
    json_t *structured;
} mp_answer;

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

/* The text alone, for answers that differ in their structured form. `wanted` is of mp_showing. */
void mp_print_write(mp_answer *answer);
void mp_print_hits(mp_answer *answer, unsigned wanted);

enum { MP_NEWEST_SHOWN = 5 };

#endif
