#include "search/index/posting_table.h"

#include <stdlib.h>

#include "base/array.h"
#include "search/text/tokenizer.h"

static bool save(mp_posting_table *table, mp_value term, const mp_posting_block *block,
                 mp_error *err)
{
    static const char drop[] =
        "DELETE FROM posting WHERE domain_id = $1 AND term = $2 AND block = $3";
    static const char put[] =
        "INSERT INTO posting (domain_id, term, block, data) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (domain_id, term, block) DO UPDATE SET data = $4";
    mp_value row[] = {mp_int(table->domain_id), term, mp_int(block->key),
                      mp_blob(block->data, block->size)};
    return mp_db_run(table->db, block->size ? (mp_sql){put, row, 4} : (mp_sql){drop, row, 3}, err);
}

/* Keeps a row in `block`, and its postings in the table's scratch. */
static bool take_row(mp_posting_table *table, const mp_value row[2], mp_posting_block *block,
                     mp_error *err)
{
    mp_buf_truncate(&table->scratch, 0);
    if (!mp_postings_decode(row, &table->scratch, err))
        return false;
    block->key = row[0].number;
    block->last =
        MP_ITEMS(mp_posting, table->scratch)[MP_LENGTH(mp_posting, table->scratch) - 1].seq;
    block->size = row[1].size;
    memcpy(block->data, row[1].data, row[1].size);
    return true;
}

static const char block_sql[] = "SELECT block, data FROM posting"
                                " WHERE domain_id = $1 AND term = $2 AND block BETWEEN $4 AND $3"
                                " ORDER BY block DESC LIMIT 1";
#define BLOCK_OF(table, term, seq)                                                                 \
    MP_SQL(block_sql, mp_int((table)->domain_id), term, mp_int(seq),                               \
           mp_int(mp_is_place(seq) ? MP_FIRST_PLACE : 0))

void mp_postings_expect(mp_posting_table *table, mp_value term, const mp_posting *postings)
{
    if (!table->was_empty)
        mp_db_expect(table->db, BLOCK_OF(table, term, postings->seq));
}

/* Loads the block where `seq` belongs. With none, `block` is left empty. */
static bool load(mp_posting_table *table, mp_value term, int64_t seq, mp_posting_block *block,
                 mp_error *err)
{
    mp_posting_block_start(block, seq);
    if (table->was_empty)
        return true;
    mp_rows rows = mp_db_query(table->db, BLOCK_OF(table, term, seq), err);
    bool ok = !mp_rows_next(&rows) || take_row(table, rows.column, block, err);
    return mp_rows_end(&rows) && ok;
}

/* Puts one memory's postings among the later ones in the scratch. */
static bool insert(mp_posting_table *table, const mp_posting *added, size_t count, mp_error *err)
{
    size_t held = MP_LENGTH(mp_posting, table->scratch);
    if (!MP_EXTEND(mp_posting, table->scratch, count))
        return mp_no_memory(err);
    mp_posting *postings = MP_ITEMS(mp_posting, table->scratch);
    size_t at = mp_postings_seek(postings, held, added->seq);
    if (postings[at].seq <= added[count - 1].seq ||
        mp_place_seq(added->seq) != mp_place_seq(added[count - 1].seq))
        return mp_index_damaged(err);
    memmove(postings + at + count, postings + at, (held - at) * sizeof *postings);
    memcpy(postings + at, added, count * sizeof *added);
    return true;
}

bool mp_postings_append(mp_posting_table *table, mp_value term, const mp_posting *postings,
                        size_t count, mp_error *err)
{
    mp_posting_block block;
    if (!load(table, term, postings[0].seq, &block, err))
        return false;
    if (block.size && block.last >= postings[0].seq) {
        if (!insert(table, postings, count, err))
            return false;
        postings = MP_ITEMS(mp_posting, table->scratch);
        count = MP_LENGTH(mp_posting, table->scratch);
        mp_posting_block_start(&block, block.key);
    }
    for (size_t done = 0;; mp_posting_block_start(&block, postings[done].seq)) {
        size_t taken = mp_posting_block_fill(&block, postings + done, count - done);
        if (taken && !save(table, term, &block, err))
            return false;
        done += taken;
        if (done == count)
            return true;
    }
}

/* Drops the forgotten from the scratch, and says whether there were any. */
static bool drop_forgotten(mp_posting_table *table)
{
    mp_posting *postings = MP_ITEMS(mp_posting, table->scratch);
    size_t count = MP_LENGTH(mp_posting, table->scratch);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t seq = mp_place_seq(postings[i].seq);
        if (!bsearch(&seq, table->forgotten, table->forgotten_count, sizeof(int64_t),
                     mp_compare_int64))
            postings[kept++] = postings[i];
    }
    table->removed += (int64_t)(count - kept);
    mp_buf_truncate(&table->scratch, kept * sizeof *postings);
    return kept < count;
}

/* Replaces a block with what the scratch holds. Fewer postings never take more bytes. */
static bool rewrite(mp_posting_table *table, mp_value term, int64_t key, mp_error *err)
{
    mp_posting_block block;
    size_t count = MP_LENGTH(mp_posting, table->scratch);
    const mp_posting *postings = MP_ITEMS(mp_posting, table->scratch);
    mp_posting_block_start(&block, key);
    /* No key stays among a forgotten memory's places, or an update's would fall on both sides. */
    if (mp_is_place(key) && count && mp_place_seq(postings->seq) != mp_place_seq(key)) {
        if (!save(table, term, &block, err))
            return false;
        mp_posting_block_start(&block, postings->seq);
    }
    if (mp_posting_block_fill(&block, postings, count) != count)
        return mp_index_damaged(err);
    return save(table, term, &block, err);
}

bool mp_postings_remove(mp_posting_table *table, mp_value term, const mp_posting *postings,
                        size_t count, mp_error *err)
{
    mp_posting_block block;
    for (size_t i = 0; i < count; i++) {
        if (!load(table, term, postings[i].seq, &block, err) ||
            (block.size && drop_forgotten(table) && !rewrite(table, term, block.key, err)))
            return false;
        while (i + 1 < count && postings[i + 1].seq <= block.last)
            i++;
    }
    return true;
}

bool mp_postings_sweep(mp_posting_table *table, mp_error *err)
{
    static const char sql[] = "SELECT block, data, term FROM posting"
                              " WHERE domain_id = $1 AND (term, block) > ($2, $3)"
                              " ORDER BY term, block LIMIT 256";
    mp_posting_block block;
    mp_posting_block_start(&block, -1);
    char text[MP_WORD_MAX];
    mp_value term = mp_blob(text, 0);
    /* The scan starts again after each change, since a table must not change under one. */
    for (;;) {
        char last[MP_WORD_MAX];
        size_t last_size = 0;
        bool is_found = false;
        mp_rows rows = mp_db_query(
            table->db, MP_SQL(sql, mp_int(table->domain_id), term, mp_int(block.key)), err);
        bool ok = true;
        while (ok && !is_found && mp_rows_next(&rows)) {
            const mp_value *name = &rows.column[2];
            ok = ((name->type == MP_BLOB && name->size && name->size <= MP_WORD_MAX) ||
                  mp_index_damaged(err)) &&
                 mp_db_may_continue(table->db, err) && take_row(table, rows.column, &block, err);
            if (ok) {
                is_found = drop_forgotten(table);
                last_size = name->size;
                memcpy(last, name->data, last_size);
            }
        }
        if (!mp_rows_end(&rows) || !ok)
            return false;
        if (!last_size)
            return true;
        term = mp_blob(memcpy(text, last, last_size), last_size);
        if (is_found && !rewrite(table, term, block.key, err))
            return false;
    }
}
