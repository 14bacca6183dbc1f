#include "search/vectors/vector_table.h"

#include "base/array.h"
#include "search/index/postings.h"

typedef struct {
    int64_t number;
    mp_buf records;
} block;

static size_t record_size(const mp_space *space)
{
    return MP_MARK_SIZE + space->dimensions;
}

size_t mp_vector_count(const mp_space *space, const mp_value row[2])
{
    size_t count = row[1].size / record_size(space);
    bool is_sound = row[0].number >= 0 && row[0].number <= MP_SEQ_MAX / MP_VECTORS_PER_BLOCK &&
                    count <= MP_VECTORS_PER_BLOCK && row[1].size % record_size(space) == 0;
    return is_sound ? count : 0;
}

static char *record_of(const mp_space *space, const block *held, int64_t seq)
{
    return held->records.data + (size_t)(seq % MP_VECTORS_PER_BLOCK) * record_size(space);
}

/* Loads the block that holds `seq`, at its full size, unless `held` is that one already. */
static bool load(mp_db *db, const mp_space *space, int64_t seq, block *held, mp_error *err)
{
    static const char sql[] =
        "SELECT block, data FROM vector WHERE domain_id = $1 AND space_id = $2 AND block = $3";
    size_t size = MP_VECTORS_PER_BLOCK * record_size(space);
    if (seq < 0)
        return mp_index_damaged(err);
    if (held->records.size && held->number == seq / MP_VECTORS_PER_BLOCK)
        return true;
    if (!held->records.size && !mp_buf_grow(&held->records, size))
        return mp_no_memory(err);
    memset(held->records.data, 0, size);
    held->number = seq / MP_VECTORS_PER_BLOCK;
    mp_sql query = MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id), mp_int(held->number));
    mp_rows rows = mp_db_query(db, query, err);
    if (mp_rows_next(&rows) && mp_vector_count(space, rows.column))
        memcpy(held->records.data, rows.column[1].data, rows.column[1].size);
    return mp_rows_end(&rows);
}

static bool save(mp_db *db, const mp_space *space, const block *held, mp_error *err)
{
    static const char drop[] =
        "DELETE FROM vector WHERE domain_id = $1 AND space_id = $2 AND block = $3";
    static const char put[] =
        "INSERT INTO vector (domain_id, space_id, block, data) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (domain_id, space_id, block) DO UPDATE SET data = $4";
    size_t size = held->records.size;
    while (size && mp_vector_mark(held->records.data + size - record_size(space)) == MP_MARK_ABSENT)
        size -= record_size(space);
    mp_value params[] = {mp_int(space->domain_id), mp_int(space->id), mp_int(held->number),
                         mp_blob(held->records.data, size)};
    return mp_db_run(db, size ? (mp_sql){put, params, 4} : (mp_sql){drop, params, 3}, err);
}

static bool save_counts(mp_db *db, const mp_space *space, mp_error *err)
{
    static const char sql[] =
        "UPDATE vector_space SET covered = $3, first_gap = $4 WHERE domain_id = $1 AND id = $2";
    return mp_db_run(db,
                     MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id),
                            mp_int(space->covered), mp_int(space->first_gap)),
                     err);
}

#define SPACES                                                                                     \
    "SELECT id, dimensions, covered, first_gap, " MP_STATE_COLUMNS                                 \
    ", probe FROM vector_space WHERE domain_id = $1"

static mp_maker maker_of(const mp_space *space, const mp_value *probe, const mp_model *model)
{
    if (probe->type != MP_BLOB && probe->type != MP_NULL)
        return MP_OTHER_MODEL; /* Damage, which `reindex` then mends. */
    size_t size = probe->type == MP_BLOB ? probe->size : 0;
    if (size == space->dimensions)
        return !model->probe || mp_vectors_agree(model->probe, probe->data, size) ? MP_SAME_MODEL
                                                                                  : MP_OTHER_MODEL;
    for (size_t i = 0; i < model->verdict_count; i++) {
        const mp_verdict *verdict = &model->verdicts[i];
        if (verdict->domain_id == space->domain_id && verdict->space_id == space->id)
            return verdict->is_same ? MP_SAME_MODEL : MP_OTHER_MODEL;
    }
    bool is_ruled_out = model->probe && size == space->dimensions + 1 &&
                        mp_vectors_agree(model->probe, probe->data, space->dimensions);
    return is_ruled_out ? MP_OTHER_MODEL : MP_UNVERIFIED;
}

static bool read_space(mp_db *db, mp_sql query, const mp_model *model, mp_space *space,
                       mp_error *err)
{
    *space = (mp_space){.domain_id = query.params[0].number};
    mp_rows rows = mp_db_query(db, query, err);
    const mp_value *row = rows.column;
    if (mp_rows_next(&rows) && row[1].number > 0 && row[1].number <= MP_MAX_DIMENSIONS &&
        row[2].number >= -MP_SEQ_MAX && row[2].number <= MP_SEQ_MAX) {
        space->id = row[0].number;
        space->dimensions = (size_t)row[1].number;
        space->covered = row[2].number;
        space->first_gap = row[3].number;
        space->state = (mp_state){space->domain_id, row[4].number, row[5].number};
        space->maker = maker_of(space, &row[6], model);
    }
    return mp_rows_end(&rows);
}

static const char space_sql[] =
    SPACES " AND model = $2 AND recipe = $3 AND $4 IN (0, dimensions) ORDER BY id DESC LIMIT 1";
#define SPACE_OF(domain_id, model)                                                                 \
    MP_SQL(space_sql, mp_int(domain_id), mp_text((model)->name), mp_int((model)->recipe),          \
           mp_int((int64_t)(model)->dimensions))

void mp_space_expect(mp_db *db, int64_t domain_id, const mp_model *model)
{
    mp_db_expect(db, SPACE_OF(domain_id, model));
}

bool mp_space_look_up(mp_db *db, int64_t domain_id, const mp_model *model, mp_space *space,
                      mp_error *err)
{
    return read_space(db, SPACE_OF(domain_id, model), model, space, err);
}

bool mp_space_find(mp_db *db, int64_t domain_id, const mp_model *model, mp_space *space,
                   mp_error *err)
{
    bool ok = mp_space_look_up(db, domain_id, model, space, err);
    if (space->maker != MP_SAME_MODEL)
        *space = (mp_space){.domain_id = domain_id};
    return ok;
}

static bool has_vector(const char *record)
{
    return mp_vector_mark(record) != MP_MARK_ABSENT && mp_vector_mark(record) != MP_MARK_REFUSED;
}

/* Leaves `*seq` alone unless one of the query's memories has a vector. */
static bool find_end(mp_db *db, const mp_space *space, const char *sql, int64_t *seq, mp_error *err)
{
    block held = {0};
    bool ok = true;
    mp_sql query =
        MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id), mp_int(MP_VECTORS_PER_BLOCK));
    mp_rows rows = mp_db_query(db, query, err);
    while (mp_rows_next(&rows) && (ok = load(db, space, rows.column[0].number, &held, err))) {
        if (has_vector(record_of(space, &held, rows.column[0].number))) {
            *seq = rows.column[0].number;
            break;
        }
    }
    mp_buf_free(&held.records);
    return mp_rows_end(&rows) && ok;
}

bool mp_space_find_ends(mp_db *db, const mp_space *space, int64_t seqs[2], size_t *count,
                        mp_error *err)
{
    static const char first[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND seq >= $3 * (SELECT min(block)"
        " FROM vector WHERE domain_id = $1 AND space_id = $2) ORDER BY seq LIMIT 64";
    static const char last[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND seq < $3 * (SELECT max(block) + 1"
        " FROM vector WHERE domain_id = $1 AND space_id = $2) ORDER BY seq DESC LIMIT 64";
    seqs[0] = seqs[1] = -1;
    bool ok = find_end(db, space, first, &seqs[0], err) && find_end(db, space, last, &seqs[1], err);
    seqs[0] = seqs[0] < 0 ? seqs[1] : seqs[0];
    *count = (size_t)(seqs[0] >= 0) + (seqs[1] > seqs[0]);
    return ok;
}

bool mp_spaces_save_verdicts(mp_db *db, const mp_model *model, mp_error *err)
{
    static const char sql[] = "UPDATE vector_space SET probe = $3 WHERE domain_id = $1 AND id = $2"
                              " AND (probe IS NULL OR length(probe) <> dimensions)";
    mp_buf probe = {0};
    mp_buf_add(&probe, model->probe, model->dimensions);
    mp_buf_add(&probe, "", 1);
    bool ok = !probe.failed || mp_no_memory(err);
    for (size_t i = 0; ok && i < model->verdict_count; i++) {
        const mp_verdict *verdict = &model->verdicts[i];
        ok = mp_db_run(db,
                       MP_SQL(sql, mp_int(verdict->domain_id), mp_int(verdict->space_id),
                              mp_blob(probe.data, model->dimensions + !verdict->is_same)),
                       err);
    }
    mp_buf_free(&probe);
    return ok;
}

bool mp_space_covers(mp_db *db, const mp_space *space, int64_t seq, bool *covers, mp_error *err)
{
    block held = {0};
    bool ok = load(db, space, seq, &held, err);
    *covers = ok && mp_vector_mark(record_of(space, &held, seq)) != MP_MARK_ABSENT;
    mp_buf_free(&held.records);
    return ok;
}

bool mp_space_read(mp_db *db, const mp_space *space, const int64_t *seqs, size_t count,
                   int8_t *vectors, mp_error *err)
{
    block held = {0};
    bool ok = true;
    for (size_t i = 0; i < count && (ok = load(db, space, seqs[i], &held, err)); i++) {
        const char *record = record_of(space, &held, seqs[i]);
        if (has_vector(record))
            memcpy(vectors + i * space->dimensions, record + MP_MARK_SIZE, space->dimensions);
    }
    mp_buf_free(&held.records);
    return ok;
}

bool mp_space_find_gaps(mp_db *db, const mp_space *space, size_t most, mp_buf *seqs, mp_error *err)
{
    static const char sql[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND seq >= $2 AND is_hidden = 0"
        " ORDER BY seq LIMIT 64";
    block held = {0};
    bool ok = true;
    for (int64_t from = space->first_gap, next = from; ok && most; from = next) {
        mp_sql query = MP_SQL(sql, mp_int(space->domain_id), mp_int(from));
        mp_rows rows = mp_db_query(db, query, err);
        while (ok && most && mp_rows_next(&rows)) {
            int64_t seq = rows.column[0].number;
            ok = (seq <= MP_SEQ_MAX || mp_index_damaged(err)) && load(db, space, seq, &held, err);
            next = ok ? seq + 1 : next;
            if (ok && mp_vector_mark(record_of(space, &held, seq)) == MP_MARK_ABSENT) {
                mp_buf_add(seqs, &seq, sizeof seq);
                most--;
            }
        }
        ok = mp_rows_end(&rows) && ok;
        if (next <= from)
            break;
    }
    mp_buf_free(&held.records);
    return ok && (!seqs->failed || mp_no_memory(err));
}

static bool review_block(mp_db *db, mp_space *space, block *held, mp_error *err)
{
    bool has_changed = false;
    for (int64_t i = 0; i < MP_VECTORS_PER_BLOCK; i++) {
        char *record = record_of(space, held, i);
        uint32_t mark = mp_vector_mark(record);
        space->covered += mark != MP_MARK_ABSENT && mark != MP_MARK_REFUSED;
        has_changed |= mark == MP_MARK_REFUSED;
        if (mark == MP_MARK_REFUSED)
            memset(record, 0, MP_MARK_SIZE);
    }
    return !has_changed || save(db, space, held, err);
}

bool mp_space_review(mp_db *db, mp_space *space, mp_error *err)
{
    static const char sql[] = "SELECT min(block) FROM vector WHERE domain_id = $1"
                              " AND space_id = $2 AND block > $3 AND block <= $4";
    block held = {.number = -1};
    bool ok = mp_db_revise(db, space->domain_id, err);
    space->covered = space->first_gap = 0;
    while (ok) {
        int64_t next = -1;
        ok = mp_db_may_continue(db, err) &&
             mp_db_int(db,
                       MP_SQL(sql, mp_int(space->domain_id), mp_int(space->id), mp_int(held.number),
                              mp_int(MP_SEQ_MAX / MP_VECTORS_PER_BLOCK)),
                       &next, err);
        if (next < 0)
            break;
        ok = ok && load(db, space, next * MP_VECTORS_PER_BLOCK, &held, err) &&
             review_block(db, space, &held, err);
    }
    mp_buf_free(&held.records);
    return ok && save_counts(db, space, err);
}

static bool open_space(mp_db *db, int64_t domain_id, const mp_model *model, mp_space *space,
                       mp_error *err)
{
    static const char sql[] =
        "INSERT INTO vector_space (domain_id, id, model, recipe, dimensions, probe)"
        " SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5"
        " FROM vector_space WHERE domain_id = $1"
        " ON CONFLICT (domain_id, model, recipe, dimensions) DO UPDATE SET covered = 0";
    if (!mp_space_look_up(db, domain_id, model, space, err))
        return false;
    return space->id || (mp_db_run(db,
                                   MP_SQL(sql, mp_int(domain_id), mp_text(model->name),
                                          mp_int(model->recipe), mp_int((int64_t)model->dimensions),
                                          mp_blob(model->probe, model->dimensions)),
                                   err) &&
                         mp_space_look_up(db, domain_id, model, space, err));
}

static bool move_first_gap(mp_db *db, mp_space *space, mp_error *err)
{
    static const char count[] = "SELECT memories FROM domain WHERE id = $1";
    static const char sql[] = "SELECT next_seq FROM domain WHERE id = $1";
    mp_buf gap = {0};
    int64_t memories = 0;
    /* Looking for a gap that is not there would read every vector after an updated memory's. */
    bool ok = mp_db_int(db, MP_SQL(count, mp_int(space->domain_id)), &memories, err) &&
              (space->covered == memories || mp_space_find_gaps(db, space, 1, &gap, err));
    if (ok && gap.size)
        space->first_gap = *MP_ITEMS(int64_t, gap);
    else if (ok)
        ok = mp_db_int(db, MP_SQL(sql, mp_int(space->domain_id)), &space->first_gap, err);
    mp_buf_free(&gap);
    return ok;
}

bool mp_vectors_put(mp_db *db, int64_t domain_id, const mp_model *model, int64_t seq,
                    const int8_t *vector, mp_error *err)
{
    mp_space space;
    block held = {0};
    if (!open_space(db, domain_id, model, &space, err))
        return false;
    /* Only a copy brings vectors with no probe, and they go on waiting to be verified. */
    if (space.maker != (model->probe ? MP_SAME_MODEL : MP_UNVERIFIED))
        return true;
    bool ok = load(db, &space, seq, &held, err);
    char *record = ok ? record_of(&space, &held, seq) : NULL;
    /* Another call may have come first. */
    if (record && mp_vector_mark(record) == MP_MARK_ABSENT) {
        int32_t mark = vector ? mp_dot_portable(vector, vector, space.dimensions) : MP_MARK_REFUSED;
        for (int i = 0; i < MP_MARK_SIZE; i++)
            record[i] = (char)(mark >> 8 * i);
        if (vector)
            memcpy(record + MP_MARK_SIZE, vector, space.dimensions);
        space.covered++;
        ok = save(db, &space, &held, err) && move_first_gap(db, &space, err) &&
             save_counts(db, &space, err);
    }
    mp_buf_free(&held.records);
    return ok;
}

bool mp_space_uncover(mp_db *db, mp_space *space, int64_t seq, mp_error *err)
{
    static const char passages[] =
        "DELETE FROM passage_vector WHERE domain_id = $1 AND space_id = $2 AND seq = $3";
    static const char sentences[] =
        "DELETE FROM sentence_vector WHERE domain_id = $1 AND space_id = $2 AND seq = $3";
    mp_value key[] = {mp_int(space->domain_id), mp_int(space->id), mp_int(seq)};
    block held = {0};
    bool ok = mp_db_run(db, (mp_sql){passages, key, 3}, err) &&
              mp_db_run(db, (mp_sql){sentences, key, 3}, err) && load(db, space, seq, &held, err);
    if (ok && mp_vector_mark(record_of(space, &held, seq)) != MP_MARK_ABSENT) {
        memset(record_of(space, &held, seq), 0, record_size(space));
        space->covered--;
        space->first_gap = seq < space->first_gap ? seq : space->first_gap; /* It may be updated. */
        ok = mp_db_revise(db, space->domain_id, err) && save(db, space, &held, err) &&
             save_counts(db, space, err);
    }
    mp_buf_free(&held.records);
    return ok;
}

bool mp_vectors_remove(mp_db *db, int64_t domain_id, int64_t seq, mp_error *err)
{
    static const char sql[] = SPACES " AND id > $2 ORDER BY id LIMIT 1";
    mp_space space = {0};
    do {
        if (!read_space(db, MP_SQL(sql, mp_int(domain_id), mp_int(space.id)), &(mp_model){0},
                        &space, err))
            return false;
    } while (space.id && mp_space_uncover(db, &space, seq, err));
    return !space.id;
}

/* Deletes one batch. The space's counts are zeroed meanwhile, so that no search relies on it. */
bool mp_space_purge(mp_db *db, const mp_space *space, mp_error *err)
{
    static const char blocks[] =
        "DELETE FROM vector WHERE domain_id = $1 AND space_id = $2 AND block IN"
        " (SELECT block FROM vector WHERE domain_id = $1 AND space_id = $2 LIMIT 50) RETURNING 1";
    static const char passages[] =
        "DELETE FROM passage_vector WHERE domain_id = $1 AND space_id = $2 AND seq IN (SELECT seq"
        " FROM passage_vector WHERE domain_id = $1 AND space_id = $2 LIMIT 1000) RETURNING 1";
    static const char sentences[] =
        "DELETE FROM sentence_vector WHERE domain_id = $1 AND space_id = $2 AND seq IN (SELECT seq"
        " FROM sentence_vector WHERE domain_id = $1 AND space_id = $2 LIMIT 500) RETURNING 1";
    static const char drop[] = "DELETE FROM vector_space WHERE domain_id = $1 AND id = $2";
    mp_space emptied = {.domain_id = space->domain_id, .id = space->id};
    mp_value key[] = {mp_int(space->domain_id), mp_int(space->id)};
    int64_t deleted = 0;
    return mp_db_revise(db, space->domain_id, err) &&
           mp_db_int(db, (mp_sql){blocks, key, 2}, &deleted, err) &&
           mp_db_int(db, (mp_sql){passages, key, 2}, &deleted, err) &&
           mp_db_int(db, (mp_sql){sentences, key, 2}, &deleted, err) &&
           (deleted ? save_counts(db, &emptied, err) : mp_db_run(db, (mp_sql){drop, key, 2}, err));
}

bool mp_vectors_purge(mp_db *db, int64_t domain_id, int64_t kept, bool *done, mp_error *err)
{
    static const char find[] = "SELECT min(id) FROM vector_space WHERE domain_id = $1 AND id <> $2";
    mp_space space = {.domain_id = domain_id};
    if (!mp_db_int(db, MP_SQL(find, mp_int(domain_id), mp_int(kept)), &space.id, err))
        return false;
    *done = !space.id;
    return *done || mp_space_purge(db, &space, err);
}
