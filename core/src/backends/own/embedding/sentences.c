/* Which sentences of a memory get vectors of their own. See search/vectors/sentence_table.h. */
#include "base/sentences.h"

#include "backends/own/embedding/embed.h"
#include "base/array.h"

/* In bytes. A shorter sentence, such as "Thanks!", says nothing alone, and joins the next. */
enum { SHORTEST = 24, MOST = 12 };

/* None if that would be the whole text. */
static size_t split(const json_t *memory, mp_span parts[MOST])
{
    const json_t *content = json_object_get(memory, "content");
    mp_sentences reader = mp_sentences_of(json_string_value(content), json_string_length(content));
    mp_sentence sentence;
    size_t count = 0;
    while (!mp_memory_is_long(memory) && mp_sentences_next(&reader, &sentence)) {
        if (!count || (count < MOST && parts[count - 1].size >= SHORTEST))
            parts[count++].start = sentence.text.start;
        parts[count - 1].size =
            (size_t)(sentence.text.start + sentence.text.size - parts[count - 1].start);
    }
    if (count < 2)
        return 0;
    return count - (parts[count - 1].size < SHORTEST);
}

bool mp_embed_add_sentences(const mp_task *task, const json_t *memory, json_t *texts, size_t *count)
{
    const mp_embedder *embedder = task->embedding->embedder;
    mp_span parts[MOST];
    *count = embedder->local ? split(memory, parts) : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < *count; i++)
        ok = mp_json_push(texts, json_sprintf("%s%.*s", embedder->document_prefix,
                                              (int)parts[i].size, parts[i].start));
    return ok;
}

bool mp_embed_review_sentences(mp_txn *txn, mp_space *space, int64_t *seq)
{
    static const char sql[] = "SELECT seq FROM memory m WHERE domain_id = $1 AND seq > $3"
                              " AND is_hidden = 0 AND NOT EXISTS (SELECT 1 FROM sentence_vector s"
                              " WHERE s.domain_id = $1 AND s.space_id = $2 AND s.seq = m.seq)"
                              " ORDER BY seq LIMIT 128";
    mp_buf seqs = {0};
    bool ok =
        !space->id || !txn->task->embedding->embedder->local ||
        mp_row_list_seqs(
            txn, MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id), mp_int(*seq)), &seqs);
    *seq = INT64_MAX;
    for (size_t i = 0; ok && i < MP_LENGTH(int64_t, seqs); i++) {
        mp_span parts[MOST];
        *seq = MP_ITEMS(int64_t, seqs)[i];
        mp_row_expect_some(txn, space->domain_id, MP_ITEMS(int64_t, seqs), MP_LENGTH(int64_t, seqs),
                           i);
        json_t *memory = mp_row_load(txn, (mp_row_key){space->domain_id, *seq});
        ok = memory && (!split(memory, parts) || mp_space_uncover(txn->db, space, *seq, txn->err));
        json_decref(memory);
    }
    mp_buf_free(&seqs);
    return ok;
}
