/* A model reads only the start of a long memory, so each of its passages is embedded too. */
#include "search/text/passages.h"

#include "backends/own/embedding/embed.h"
#include "base/array.h"
#include "search/vectors/passage_table.h"
#include "search/vectors/sentence_table.h"

mp_id mp_embed_digest(const json_t *memory)
{
    static const char *const parts[] = {"id", "speaker", "content"};
    mp_id digest = {{0}};
    for (size_t i = 0; i < MP_COUNT(parts); i++)
        digest = mp_id_derive_text(digest, mp_json_text(memory, parts[i]));
    return digest;
}

bool mp_memory_is_long(const json_t *memory)
{
    return json_string_length(json_object_get(memory, "content")) > MP_LONG_TEXT;
}

static size_t room_in(const mp_embedding *embedding)
{
    size_t size = MP_LENGTH(mp_batch_member, embedding->batch);
    return size < embedding->width ? embedding->width - size : 0;
}

static json_t *text_of(const mp_task *task, const mp_passage *passage)
{
    mp_buf text = {0};
    mp_passage_heading(passage, &text);
    mp_buf_puts(&text, text.size ? ": " : "");
    mp_buf_add(&text, passage->text.start, passage->text.size);
    json_t *made = text.failed ? NULL
                               : mp_embed_text(task->embedding->embedder->document_prefix, NULL,
                                               mp_buf_text(&text), task->embedding->failures);
    mp_buf_free(&text);
    return made;
}

static bool gather_from(mp_txn *txn, mp_row_key key, int64_t number, json_t *texts)
{
    mp_embedding *embedding = txn->task->embedding;
    json_t *memory = mp_row_load(txn, key);
    if (!memory)
        return false;
    const json_t *content = json_object_get(memory, "content");
    mp_passages reader = mp_passages_of(json_string_value(content), json_string_length(content));
    mp_batch_member member = {key, .digest = mp_embed_digest(memory)};
    mp_passage passage;
    bool ok = true;
    for (bool has_one = mp_passages_next(&reader, &passage); ok && has_one && room_in(embedding);) {
        bool is_wanted = (int64_t)passage.number >= number;
        member.passage = (int64_t)passage.number;
        ok = !is_wanted || mp_json_push(texts, text_of(txn->task, &passage));
        has_one = member.has_next = mp_passages_next(&reader, &passage);
        if (is_wanted)
            mp_buf_add(&embedding->batch, &member, sizeof member);
    }
    json_decref(memory);
    return (ok && !embedding->batch.failed) || mp_no_memory(txn->err);
}

bool mp_embed_gather_passages(mp_txn *txn, const mp_space *space, int64_t first, int64_t last,
                              json_t *texts)
{
    const mp_embedding *embedding = txn->task->embedding;
    mp_buf keys = {0};
    bool ok = !room_in(embedding) || mp_passages_find_lacking(txn->db, space, first, last,
                                                              room_in(embedding), &keys, txn->err);
    for (size_t i = 0; ok && i < MP_LENGTH(mp_passage_key, keys) && room_in(embedding); i++) {
        mp_passage_key from = MP_ITEMS(mp_passage_key, keys)[i];
        ok = gather_from(txn, (mp_row_key){space->domain_id, from.seq}, from.number, texts);
    }
    mp_buf_free(&keys);
    return ok;
}

bool mp_embed_store(mp_txn *txn, const mp_model *model, const mp_batch_member *member,
                    const int8_t *vector)
{
    mp_row_key key = member->key;
    bool is_whole = member->passage == MP_WHOLE_MEMORY;
    mp_space space = {0};
    if ((is_whole && !mp_vectors_put(txn->db, key.domain_id, model, key.seq, vector, txn->err)) ||
        ((!is_whole || member->has_next || member->sentences) &&
         !mp_space_find(txn->db, key.domain_id, model, &space, txn->err)))
        return false;
    return !space.id ||
           ((is_whole ||
             mp_passages_put(txn->db, &space, (mp_passage_key){key.seq, member->passage}, vector,
                             txn->err)) &&
            (!member->sentences || !vector ||
             mp_sentence_vectors_put(txn->db, &space, key.seq, vector + model->dimensions,
                                     member->sentences, txn->err)) &&
            (!member->has_next ||
             mp_passages_enqueue(txn->db, &space, (mp_passage_key){key.seq, member->passage + 1},
                                 txn->err)));
}

bool mp_embed_enqueue_passages(mp_txn *txn, const mp_space *space)
{
    /* The engines agree only on a length in characters, of which one has up to four bytes. */
    static const char sql[] =
        "SELECT seq FROM memory m WHERE domain_id = $1 AND is_hidden = 0 AND length(content) > $3"
        " AND NOT EXISTS (SELECT 1 FROM passage_vector p"
        "  WHERE p.domain_id = $1 AND p.space_id = $2 AND p.seq = m.seq)";
    mp_buf seqs = {0};
    bool ok = mp_row_list_seqs(
        txn, MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id), mp_int(MP_LONG_TEXT / 4)),
        &seqs);
    for (size_t i = 0; ok && i < MP_LENGTH(int64_t, seqs); i++) {
        int64_t seq = MP_ITEMS(int64_t, seqs)[i];
        mp_row_expect_some(txn, space->domain_id, MP_ITEMS(int64_t, seqs), MP_LENGTH(int64_t, seqs),
                           i);
        json_t *memory = mp_row_load(txn, (mp_row_key){space->domain_id, seq});
        ok = memory && mp_db_may_continue(txn->db, txn->err) &&
             (!mp_memory_is_long(memory) ||
              mp_passages_enqueue(txn->db, space, (mp_passage_key){seq, 0}, txn->err));
        json_decref(memory);
    }
    mp_buf_free(&seqs);
    return ok;
}
