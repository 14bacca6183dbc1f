/* Extraction: a language model proposes facts for a batch of turns, and the core decides. The model
 * is asked between transactions, never inside one.
 *
 * A brief is what it is shown, with what the core needs to judge its answer:
 *
 *   {known: [{seq, digest, text}], turns: [{seq, digest, is_users, text, memory}]} */
#ifndef MP_OWN_EXTRACTION_H
#define MP_OWN_EXTRACTION_H

#include "backends/own/extraction/batch.h"

/* What an `extract` task keeps between steps. */
typedef struct mp_extraction {
    int64_t token;
    const mp_target *caller;
    mp_target owner; /* The same, but for the account of the domain at hand. */
    json_t *domain;  /* `{id, name, account, end}`, or NULL between two. */
    int64_t next_id; /* Of the first domain that is yet to be looked at, or 0 after the last. */
    int64_t batches; /* Tried in the domain at hand. */

    mp_batch batch;
    json_t *brief;
    json_t *answer;
    mp_step (*after_answer)(mp_task *task, bool succeeded);
    bool has_other_limit; /* These two change when an endpoint refuses the request's form. */
    bool has_no_temperature;

    json_t *totals;   /* The result so far. */
    int64_t done;     /* The user's turns. */
    int64_t expected; /* These, and all that are known to wait. */
    int failures;     /* In a row, in the domain at hand. */
    int new_failures; /* In a row, of first tries. Only these are a sign of an outage. */
    mp_error failure; /* The last, which the task ends with. */
} mp_extraction;

/* brief.c */

json_t *mp_brief_make(mp_txn *txn, const mp_batch *batch);

/* Whether the user says more than hello and thanks. */
bool mp_brief_has_substance(const json_t *brief);

/* Whether each of its memories is still there, live and unchanged. */
bool mp_brief_check(mp_txn *txn, int64_t domain_id, const json_t *brief, bool *holds);

/* prompt.c */

json_t *mp_extraction_messages(const mp_target *target, const json_t *brief);
json_t *mp_extraction_schema(void);

/* request.c */

/* `then` finds an `answer` that has a list of `facts`, or else the task's error. */
mp_step mp_extraction_ask(mp_task *task, mp_step (*then)(mp_task *task, bool succeeded));

/* checks.c */

/* Finds a quote in the last of the user's turns that has it, apart from case and spacing. Leaves
 * `*turn` NULL if none does. False when memory has run out. */
bool mp_brief_find_quote(const json_t *brief, const json_t *quote, const json_t **turn,
                         mp_span *words);

/* Whether each number in the text stands in the turns or in one of `replaced`, or is of a date. */
bool mp_brief_backs_numbers(const json_t *brief, const json_t *replaced, const char *text,
                            mp_time said_at);

/* apply.c */

/* Stores what passes the checks. Gives the counts, and `items` with the id of each new fact. */
json_t *mp_extraction_apply(mp_txn *txn, int64_t domain_id, const json_t *brief,
                            const json_t *answer);

#endif
