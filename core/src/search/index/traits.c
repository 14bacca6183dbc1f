#include "search/index/traits.h"

#include "search/index/pending.h"

static const char block_sql[] = "SELECT block, data FROM trait WHERE domain_id = $1 AND block = $2";
static const char totals_sql[] =
    "SELECT memories, length, " MP_STATE_COLUMNS ", (SELECT next_seq FROM domain WHERE id = $1),"
    " further_passages, pending FROM collection WHERE domain_id = $1";
const char mp_traits_between[] = "SELECT block, data, earliest, latest FROM trait"
                                 " WHERE domain_id = $1 AND block BETWEEN $2 AND $3 ORDER BY block";

void mp_traits_pack(const mp_traits *traits, uint8_t *record)
{
    uint64_t time = (uint64_t)traits->timestamp - (uint64_t)MP_TIME_MIN;
    uint64_t rest = traits->flags | (uint64_t)traits->length << 8 |
                    (uint64_t)traits->speaker << 24 | (uint64_t)traits->terms << 40;
    for (int i = 0; i < 8; i++) {
        record[i] = (uint8_t)(time >> 8 * i);
        record[8 + i] = (uint8_t)(rest >> 8 * i);
    }
    for (int i = 0; i < 4; i++)
        record[16 + i] = (uint8_t)(traits->thread >> 8 * i);
}

bool mp_traits_row_is_sound(const mp_value row[2])
{
    return row[0].type == MP_INT && row[0].number >= 0 &&
           row[0].number <= MP_SEQ_MAX / MP_TRAITS_PER_BLOCK && row[1].type == MP_BLOB &&
           row[1].size && row[1].size % MP_TRAITS_SIZE == 0 &&
           row[1].size / MP_TRAITS_SIZE <= MP_TRAITS_PER_BLOCK;
}

void mp_traits_expect(mp_db *db, int64_t domain_id, int64_t number)
{
    mp_db_expect(db, MP_SQL(block_sql, mp_int(domain_id), mp_int(number)));
}

bool mp_traits_load(mp_db *db, int64_t domain_id, int64_t number, mp_traits_block *block,
                    mp_error *err)
{
    *block = (mp_traits_block){.number = number};
    mp_rows rows = mp_db_query(db, MP_SQL(block_sql, mp_int(domain_id), mp_int(number)), err);
    bool found = mp_rows_next(&rows);
    bool ok = !found || mp_traits_row_is_sound(rows.column) || mp_index_damaged(err);
    if (found && ok)
        memcpy(block->records, rows.column[1].data, rows.column[1].size);
    return mp_rows_end(&rows) && ok;
}

bool mp_traits_save(mp_db *db, int64_t domain_id, const mp_traits_block *block, mp_error *err)
{
    static const char drop[] = "DELETE FROM trait WHERE domain_id = $1 AND block = $2";
    static const char put[] =
        "INSERT INTO trait (domain_id, block, earliest, latest, data) VALUES ($1, $2, $3, $4, $5)"
        " ON CONFLICT (domain_id, block) DO UPDATE SET earliest = $3, latest = $4, data = $5";
    mp_time earliest = INT64_MAX;
    mp_time latest = INT64_MIN;
    size_t used = 0;
    for (size_t i = 0; i < MP_TRAITS_PER_BLOCK; i++) {
        mp_traits traits = mp_traits_unpack(block->records[i]);
        if (!traits.flags)
            continue;
        earliest = traits.timestamp < earliest ? traits.timestamp : earliest;
        latest = traits.timestamp > latest ? traits.timestamp : latest;
        used = i + 1;
    }
    if (!used)
        return mp_db_run(db, MP_SQL(drop, mp_int(domain_id), mp_int(block->number)), err);
    return mp_db_run(db,
                     MP_SQL(put, mp_int(domain_id), mp_int(block->number), mp_int(earliest),
                            mp_int(latest), mp_blob(block->records, used * MP_TRAITS_SIZE)),
                     err);
}

void mp_totals_expect(mp_db *db, int64_t domain_id)
{
    mp_db_expect(db, MP_SQL(totals_sql, mp_int(domain_id)));
}

static bool is_count(int64_t number)
{
    return number >= 0 && number <= MP_SEQ_MAX;
}

static bool read_totals(const mp_value *row, mp_totals *totals, mp_buf *pending, mp_error *err)
{
    totals->memories = row[0].number;
    totals->length = row[1].number;
    totals->state.generation = row[2].number;
    totals->state.revision = row[3].number;
    totals->next_seq = row[4].number;
    totals->further_passages = row[5].number;
    if (!is_count(totals->memories) || !is_count(totals->length) ||
        totals->further_passages < -MP_SEQ_MAX || totals->further_passages > MP_SEQ_MAX ||
        !mp_pending_is_sound(row[6]))
        return mp_index_damaged(err);
    if (row[6].size)
        mp_buf_add(pending, row[6].data, row[6].size);
    return !pending->failed || mp_no_memory(err);
}

bool mp_totals_load(mp_db *db, int64_t domain_id, mp_totals *totals, mp_buf *pending, mp_error *err)
{
    *totals = (mp_totals){.state.domain_id = domain_id};
    mp_rows rows = mp_db_query(db, MP_SQL(totals_sql, mp_int(domain_id)), err);
    bool ok = !mp_rows_next(&rows) || read_totals(rows.column, totals, pending, err);
    return mp_rows_end(&rows) && ok;
}

bool mp_totals_save(mp_db *db, int64_t domain_id, mp_totals totals, const mp_buf *pending,
                    mp_error *err)
{
    static const char drop[] = "DELETE FROM collection WHERE domain_id = $1";
    static const char put[] =
        "INSERT INTO collection (domain_id, memories, length, further_passages, pending)"
        " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (domain_id)"
        " DO UPDATE SET memories = $2, length = $3, further_passages = $4, pending = $5";
    if (!totals.memories)
        return mp_db_run(db, MP_SQL(drop, mp_int(domain_id)), err);
    return mp_db_run(db,
                     MP_SQL(put, mp_int(domain_id), mp_int(totals.memories), mp_int(totals.length),
                            mp_int(totals.further_passages),
                            mp_blob(pending->size ? pending->data : NULL, pending->size)),
                     err);
}
