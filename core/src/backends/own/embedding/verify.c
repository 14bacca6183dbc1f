/* A space from format 1 has no probe. It gets one if the model gives two of its memories the
 * vectors that they have: the first and the last, since an earlier swap would lie between them. */
#include "backends/own/embedding/embed.h"
#include "base/array.h"

bool mp_embed_sample(mp_txn *txn, const mp_space *space, json_t *texts)
{
    mp_embedding *embedding = txn->task->embedding;
    mp_sample sample = {*space, 0};
    int64_t seqs[2];
    bool ok = mp_space_find_ends(txn->db, space, seqs, &sample.count, txn->err);
    for (size_t i = 0; ok && i < sample.count; i++) {
        int8_t *stored = mp_buf_grow(&embedding->sampled_vectors, space->dimensions);
        json_t *memory = mp_row_load(txn, (mp_row_key){space->domain_id, seqs[i]});
        ok = memory &&
             ((stored && mp_json_push(texts, mp_embed_memory_text(txn->task, memory))) ||
              mp_no_memory(txn->err)) &&
             mp_space_read(txn->db, space, &seqs[i], 1, stored, txn->err);
        json_decref(memory);
    }
    mp_buf_add(&embedding->samples, &sample, sizeof sample);
    return ok && (!embedding->samples.failed || mp_no_memory(txn->err));
}

bool mp_embed_judge_samples(mp_task *task, bool were_refused)
{
    mp_embedding *embedding = task->embedding;
    size_t dimensions = embedding->probe.size;
    size_t stored_at = 0;
    size_t fresh_at = 0;
    for (size_t i = 0; i < MP_LENGTH(mp_sample, embedding->samples); i++) {
        const mp_sample *sample = &MP_ITEMS(mp_sample, embedding->samples)[i];
        const mp_space *space = &sample->space;
        /* The space was chosen before the model's size was known. */
        bool is_comparable = space->dimensions == dimensions;
        bool is_same = is_comparable && !were_refused && (sample->count || !space->covered);
        for (size_t k = 0; k < sample->count; k++) {
            is_same = is_same &&
                      mp_vectors_agree(MP_ITEMS(int8_t, embedding->vectors) + fresh_at,
                                       MP_ITEMS(int8_t, embedding->sampled_vectors) + stored_at,
                                       dimensions);
            stored_at += space->dimensions;
            fresh_at += dimensions;
        }
        mp_verdict verdict = {space->domain_id, space->id, is_same};
        if (is_comparable)
            mp_buf_add(&embedding->verdicts, &verdict, sizeof verdict);
    }
    return !embedding->verdicts.failed || mp_no_memory(task->err);
}

json_t *mp_embed_save_verdicts(mp_txn *txn)
{
    mp_model model = mp_embed_model(txn->task);
    return mp_spaces_save_verdicts(txn->db, &model, txn->err) && mp_embed_remember(txn)
               ? mp_embed_keep_result(txn)
               : NULL;
}
