#include "backends/own/facts/nearest.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/vectors/vector_scan.h"

/* Any model's will do, since its vectors are compared with each other. */
static bool find_fullest_space(mp_txn *txn, int64_t domain_id, mp_space *space)
{
    static const char sql[] = "SELECT model, recipe, dimensions FROM vector_space"
                              " WHERE domain_id = $1 ORDER BY covered DESC LIMIT 1";
    mp_buf name = {0};
    mp_model model = {0};
    mp_rows rows = mp_db_query(txn->db, MP_SQL(sql, mp_int(domain_id)), txn->err);
    if (mp_rows_next(&rows)) {
        mp_buf_add(&name, rows.column[0].data, rows.column[0].size);
        model = (mp_model){name.data, rows.column[1].number,
                           .dimensions = (size_t)rows.column[2].number};
    }
    *space = (mp_space){0};
    bool ok = mp_rows_end(&rows) && (!name.failed || mp_no_memory(txn->err)) &&
              (!model.name || mp_space_look_up(txn->db, domain_id, &model, space, txn->err));
    mp_buf_free(&name);
    return ok;
}

static void offer(mp_nearest *nearest, int64_t seq, float similarity)
{
    if (similarity < nearest->least || seq <= nearest->after ||
        (nearest->among && !mp_seq_set_has(nearest->among, seq)) ||
        (nearest->count == MP_MOST_NEAREST &&
         similarity <= nearest->similarities[MP_MOST_NEAREST - 1]))
        return;
    size_t at = nearest->count < MP_MOST_NEAREST ? nearest->count++ : MP_MOST_NEAREST - 1;
    for (; at && nearest->similarities[at - 1] < similarity; at--) {
        nearest->seqs[at] = nearest->seqs[at - 1];
        nearest->similarities[at] = nearest->similarities[at - 1];
    }
    nearest->seqs[at] = seq;
    nearest->similarities[at] = similarity;
}

bool mp_nearest_find(mp_txn *txn, mp_row_key key, mp_nearest *nearest)
{
    mp_space space;
    if (!find_fullest_space(txn, key.domain_id, &space))
        return false;
    if (!space.id)
        return true;
    mp_buf blocks = mp_db_lend(txn->db, MP_FOR_SIMILARITIES);
    int8_t *vector = calloc(space.dimensions, 1);
    bool ok = (vector || mp_no_memory(txn->err)) &&
              mp_space_read(txn->db, &space, &key.seq, 1, vector, txn->err);
    bool has_vector = ok && (vector[0] || memcmp(vector, vector + 1, space.dimensions - 1) != 0);
    ok = ok && (!has_vector || mp_space_scan(txn->db, &space, vector, &blocks, txn->err)) &&
         (!blocks.failed || mp_no_memory(txn->err));
    for (size_t i = 0; ok && i < MP_LENGTH(mp_similarities, blocks); i++) {
        const mp_similarities *block = &MP_ITEMS(mp_similarities, blocks)[i];
        for (int64_t k = 0; k < MP_VECTORS_PER_BLOCK; k++)
            offer(nearest, block->block * MP_VECTORS_PER_BLOCK + k, block->similarity[k]);
    }
    mp_db_take_back(txn->db, MP_FOR_SIMILARITIES, &blocks);
    free(vector);
    return ok;
}
