/* `find`: every memory that has some words, and how many there are. The index holds only stems, so
 * it cannot tell the start of a word, and this reads the text, a batch at a time. */
#include "backends/own/filtering/walk.h"
#include "base/array.h"
#include "search/text/fold.h"
#include "search/text/tokenizer.h"

enum { MOST_WORDS = 32, BATCH_ROWS = 1024, BATCH_CHARS = 1000000, PAGE_CHARS = 4000000 };

typedef struct {
    mp_token words[MOST_WORDS];
    size_t count;
    uint64_t missing; /* A bit for each word that the memory in hand has not shown yet. */
    mp_buf folded;
} matcher;

static void tokenize(matcher *m, const json_t *text, mp_token_sink *sink)
{
    mp_buf_truncate(&m->folded, 0);
    if (json_is_string(text))
        mp_fold(&m->folded, json_string_value(text), json_string_length(text));
    if (!m->folded.failed)
        mp_tokenize(mp_buf_text(&m->folded), m->folded.size, sink, m);
}

static bool add_word(void *context, const mp_token *token)
{
    matcher *m = context;
    if (token->kind == MP_TOKEN_WORD || token->kind == MP_TOKEN_GRAM)
        m->words[m->count++] = *token;
    return m->count < MOST_WORDS;
}

static bool strike_words(void *context, const mp_token *token)
{
    matcher *m = context;
    for (size_t i = 0; i < m->count; i++) {
        const mp_token *word = &m->words[i];
        if (token->size >= word->size && memcmp(token->text, word->text, word->size) == 0)
            m->missing &= ~(UINT64_C(1) << i);
    }
    return m->missing != 0;
}

static bool has_words(matcher *m, const json_t *memory)
{
    const json_t *concepts = json_object_get(memory, "concepts");
    m->missing = (UINT64_C(1) << m->count) - 1;
    tokenize(m, json_object_get(memory, "label"), strike_words);
    tokenize(m, json_object_get(memory, "content"), strike_words);
    for (size_t i = 0; m->missing && i < json_array_size(concepts); i++)
        tokenize(m, json_array_get(concepts, i), strike_words);
    return m->count && !m->missing;
}

typedef struct {
    json_t *items;
    int64_t weight; /* Of the items. */
    int64_t total;
    size_t chars_read; /* In this batch. */
} findings;

static bool consider(mp_txn *txn, mp_row_key key, matcher *m, findings *found)
{
    const json_t *args = txn->task->args;
    json_t *memory = mp_row_load(txn, key);
    if (!memory)
        return false;
    size_t weight = mp_row_weigh(txn, memory);
    bool ok = true;
    found->chars_read += weight;
    if (!mp_row_is_expired(txn->task, memory) && has_words(m, memory) &&
        found->total++ >= mp_json_int(args, "offset") && found->weight < PAGE_CHARS &&
        json_array_size(found->items) < (size_t)mp_json_int(args, "limit")) {
        found->weight += (int64_t)weight;
        ok = json_array_append(found->items, memory) == 0;
    }
    json_decref(memory);
    return ((ok && !m->folded.failed) || mp_no_memory(txn->err)) &&
           mp_db_may_continue(txn->db, txn->err);
}

static json_t *as_state(const findings *found, mp_position last, bool is_done)
{
    return json_pack("{s:O,s:I,s:I,s:I,s:I,s:I,s:b}", "items", found->items, "weight",
                     (json_int_t)found->weight, "total", (json_int_t)found->total, "time",
                     (json_int_t)last.time, "domain_id", (json_int_t)last.key.domain_id, "seq",
                     (json_int_t)last.key.seq, "is_done", is_done);
}

/* Takes the task's state one batch further. */
static json_t *read_batch(mp_txn *txn)
{
    const json_t *state = txn->task->state;
    mp_position last = {mp_json_int(state, "time"),
                        {mp_json_int(state, "domain_id"), mp_json_int(state, "seq")}};
    mp_walk walk = {txn, .is_newest_first = true, .has_begun = state != NULL, .after = last};
    findings found = {mp_own_made(txn, json_array()), .weight = mp_json_int(state, "weight"),
                      .total = mp_json_int(state, "total")};
    matcher m = {0};
    tokenize(&m, json_object_get(txn->task->args, "words"), add_word);
    bool ok = found.items &&
              ((!m.folded.failed &&
                (!state || json_array_extend(found.items, json_object_get(state, "items")) == 0)) ||
               mp_no_memory(txn->err)) &&
              mp_walk_on(&walk, BATCH_ROWS);
    size_t count = MP_LENGTH(mp_position, walk.places);
    size_t at = 0;
    for (; ok && at < count && found.chars_read < BATCH_CHARS; at++) {
        mp_walk_expect_rows(&walk, at);
        last = MP_ITEMS(mp_position, walk.places)[at];
        ok = consider(txn, last.key, &m, &found);
    }
    json_t *next =
        ok ? mp_own_made(txn, as_state(&found, last, at == count && count < BATCH_ROWS)) : NULL;
    json_decref(found.items);
    mp_buf_free(&m.folded);
    mp_walk_free(&walk);
    return next;
}

mp_step mp_own_find(mp_task *task)
{
    mp_step step = mp_own_transact(task, MP_READING, read_batch);
    if (step != MP_STEP_DONE)
        return step;
    json_decref(task->state);
    task->state = json_incref(task->result);
    if (!mp_json_flag(task->state, "is_done"))
        return MP_STEP_MORE;
    return mp_task_finish(task,
                          json_pack("{s:O,s:O}", "items", json_object_get(task->state, "items"),
                                    "total", json_object_get(task->state, "total")));
}
