/* A recall block while its memories are chosen. */
#ifndef MP_OWN_CHOICE_H
#define MP_OWN_CHOICE_H

#include "backends/own/recall/newer_first.h"
#include "backends/own/recall/relevance.h"
#include "backends/own/rows/row.h"

/* A fact that has been superseded or retracted. */
typedef struct {
    mp_gist said;
    mp_gist outdated; /* Its terms that the live version lacks, */
    mp_gist current;  /* and the other way round. */
    mp_time until;
} mp_stale_fact;

/* What the prompt has or will have. */
typedef struct {
    json_t *memory; /* NULL for a line that an earlier call gave. */
    mp_row_key key;
    mp_gist gist;
} mp_chosen;

typedef struct {
    mp_txn *txn;
    const mp_query *query;
    mp_relevance relevance;
    size_t limit;
    bool has_sources;
    const json_t *session; /* Of a coding agent, or NULL. See chat/dialogue.h. */

    mp_buf chosen;      /* Of mp_chosen. */
    size_t count;       /* Those of them that have a memory. */
    mp_buf stale;       /* Of mp_stale_fact. */
    mp_buf requests;    /* Of mp_hit: the user's turns whose answers may be wanted. */
    bool is_answered;   /* One of the chosen has all that the message asks about. */
    const char *reason; /* For what is added now, if it need not match the message. */
} mp_choice;

/* choice.c */

/* Fills `items` from the ranking. A hit of which only some words are to be given has them as
 * `shown`. */
bool mp_recall_choose(mp_txn *txn, const mp_query *query, mp_reorder *order, json_t *items);

/* Adds it unless the prompt says that already, or the block is full. */
bool mp_choice_add(mp_choice *c, mp_hit hit, json_t *memory);

/* The same for a fact's live version. Takes over `fact`. */
bool mp_choice_add_fact(mp_choice *c, mp_hit hit, json_t *fact);

/* Whether a sentence that was said then repeats a fact that no longer holds. */
bool mp_choice_finds_stale(const mp_choice *c, const mp_gist *sentence, mp_time said_at);

/* turns.c */

/* Adds what is worth giving of a turn that is not the assistant's. */
bool mp_choice_add_turn(mp_choice *c, mp_hit hit, json_t *turn);

/* Adds the sentences of the assistant's that match, or else its first if it is an `answer`. */
bool mp_choice_add_answer(mp_choice *c, mp_hit hit, json_t *turn, bool is_answer);

/* why.c */

/* Sets the memory's `why`. */
bool mp_choice_explain(const mp_choice *c, mp_hit hit, json_t *memory);

/* news.c */

/* Adds the user's turns that tell of a change, and that extraction has not read. */
bool mp_choice_add_news(mp_choice *c);

/* updates.c */

/* Adds later turns that tell of a change to what the chosen ones say. */
bool mp_choice_add_updates(mp_choice *c);

#endif
