#include "backends/own/rows/row.h"

#include "backends/own/transaction/table.h"
#include "base/text.h"

static mp_document document_of(int64_t seq, const json_t *memory, mp_time if_undated)
{
    return (mp_document){
        .seq = seq,
        .timestamp = mp_json_time(memory, "timestamp", if_undated),
        .content = mp_json_text(memory, "content"),
        .speaker = mp_json_text(memory, "speaker"),
        .label = mp_json_text(memory, "label"),
        .concepts = mp_memory_is_hidden(memory) ? NULL : json_object_get(memory, "concepts"),
        .thread = mp_json_text(memory, "thread"),
        .metadata = json_object_get(memory, "metadata"),
        .is_document = mp_memory_is_document(memory),
        .is_hidden = mp_memory_is_hidden(memory),
        .is_date = mp_memory_has_date_only(memory),
    };
}

mp_document mp_row_document(int64_t seq, const json_t *memory)
{
    return document_of(seq, memory, 0);
}

static mp_value text_of(const json_t *memory, const char *key)
{
    return mp_text(mp_json_text(memory, key));
}

static mp_value time_of(const json_t *memory, const char *key)
{
    return mp_json_text(memory, key) ? mp_int(mp_json_time(memory, key, 0)) : mp_text(NULL);
}

static mp_value json_of(const json_t *memory, const char *key, mp_buf *text)
{
    const json_t *value = json_object_get(memory, key);
    if (json_array_size(value) || json_object_size(value))
        mp_json_dump(text, value);
    return mp_text(text->data);
}

#define INSERT                                                                                     \
    "INSERT INTO memory (domain_id, seq, id, timestamp, fingerprint, ref, speaker, author,"        \
    " label, concepts, metadata, content, writer, thread, is_document, is_hidden, is_date,"        \
    " updated_at, expires_at, is_standing) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10,"       \
    " $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)"

static bool insert(mp_txn *txn, const char *sql, const mp_domain *domain, mp_id id,
                   const mp_id *fingerprint, const json_t *memory, mp_document *stored)
{
    mp_buf concepts = {0};
    mp_buf metadata = {0};
    *stored = document_of(domain->next_seq, memory, txn->task->now);
    mp_sql row = MP_SQL(
        sql, mp_int(domain->id), mp_int(stored->seq), mp_blob(&id, sizeof id),
        mp_int(stored->timestamp), mp_blob(fingerprint, sizeof *fingerprint),
        text_of(memory, "ref"), mp_text(stored->speaker), text_of(memory, "author"),
        mp_text(stored->label), json_of(memory, "concepts", &concepts),
        json_of(memory, "metadata", &metadata), mp_text(stored->content), mp_text(domain->writer),
        mp_text(stored->thread), mp_int(stored->is_document), mp_int(stored->is_hidden),
        mp_int(stored->is_date), time_of(memory, "updated_at"),
        mp_expiry_value(mp_expiry_of(txn->task, memory)), mp_int(mp_json_flag(memory, "standing")));
    bool ok = concepts.failed || metadata.failed ? mp_no_memory(txn->err)
                                                 : mp_db_run(txn->db, row, txn->err);
    mp_buf_free(&concepts);
    mp_buf_free(&metadata);
    return ok;
}

bool mp_row_insert(mp_txn *txn, const mp_domain *domain, mp_id id, const mp_id *fingerprint,
                   const json_t *memory, mp_document *stored)
{
    return insert(txn, INSERT, domain, id, fingerprint, memory, stored);
}

bool mp_row_insert_if_new(mp_txn *txn, const mp_domain *domain, mp_id id, const json_t *memory,
                          mp_document *stored, bool *is_stored)
{
    static const char sql[] =
        INSERT " ON CONFLICT (domain_id, ref, writer) WHERE ref IS NOT NULL DO NOTHING";
    if (!txn->db->driver->has_inserted)
        return true;
    bool ok = insert(txn, sql, domain, id, NULL, memory, stored);
    *is_stored = ok && txn->db->driver->has_inserted(txn->db);
    return ok;
}

bool mp_row_replace(mp_txn *txn, mp_row_key key, const mp_id *fingerprint, const json_t *memory)
{
    static const char sql[] =
        "UPDATE memory SET timestamp = $3, fingerprint = $4, speaker = $5, author = $6, label = $7,"
        " concepts = $8, metadata = $9, content = $10, thread = $11, is_document = $12,"
        " is_hidden = $13, is_date = $14, updated_at = $15, expires_at = $16,"
        " is_standing = $17"
        " WHERE domain_id = $1 AND seq = $2";
    mp_buf concepts = {0};
    mp_buf metadata = {0};
    mp_sql update = MP_SQL(
        sql, mp_int(key.domain_id), mp_int(key.seq), mp_int(mp_json_time(memory, "timestamp", 0)),
        mp_blob(fingerprint, sizeof *fingerprint), text_of(memory, "speaker"),
        text_of(memory, "author"), text_of(memory, "label"), json_of(memory, "concepts", &concepts),
        json_of(memory, "metadata", &metadata), text_of(memory, "content"),
        text_of(memory, "thread"), mp_int(mp_memory_is_document(memory)),
        mp_int(mp_memory_is_hidden(memory)), mp_int(mp_memory_has_date_only(memory)),
        time_of(memory, "updated_at"), time_of(memory, "expires_at"),
        mp_int(mp_json_flag(memory, "standing")));
    bool ok = concepts.failed || metadata.failed ? mp_no_memory(txn->err)
                                                 : mp_db_run(txn->db, update, txn->err);
    mp_buf_free(&concepts);
    mp_buf_free(&metadata);
    return ok;
}

/* clang-format off */
static const char row_sql[] =
    "SELECT m.id, m.content, d.name, m.timestamp, nullif(m.is_date, 0), m.updated_at, m.expires_at,"
    " CASE WHEN m.is_document = 1 THEN 'document' WHEN m.speaker IS NULL THEN 'fact' ELSE 'turn' END,"
    " m.speaker, m.thread, m.author, m.concepts, m.label, m.metadata, m.ref, nullif(m.is_hidden, 0),"
    " nullif(m.writer, ''), nullif(m.is_standing, 0), m.superseded_by,"
    " CASE WHEN m.superseded_by IS NOT NULL THEN (SELECT 1 FROM memory h WHERE h.id = m.superseded_by"
    "  AND h.domain_id = $1 AND NOT " MP_UNEXPIRED("h", "$3", "$4") " LIMIT 1) END,"
    " s.turn_id, s.quote FROM memory m JOIN domain d ON d.id = m.domain_id"
    " LEFT JOIN source s ON s.domain_id = $1 AND s.seq = $2 AND s.place = 0"
    " WHERE m.domain_id = $1 AND m.seq = $2";
/* clang-format on */
#define ROW(txn, key) MP_SQL(row_sql, mp_int((key).domain_id), mp_int((key).seq), MP_EXPIRY(txn))

static const char is_there[] = "SELECT 1 FROM memory WHERE domain_id = $1 AND seq = $2";
#define IS_THERE(key) MP_SQL(is_there, mp_int((key).domain_id), mp_int((key).seq))

void mp_row_expect(mp_txn *txn, mp_row_key key)
{
    if (txn->db->driver->remote)
        mp_db_expect(txn->db, ROW(txn, key));
}

void mp_row_expect_some(mp_txn *txn, int64_t domain_id, const int64_t *seqs, size_t count,
                        size_t at)
{
    size_t stride = mp_db_stride(txn->db);
    for (size_t i = at; at % stride == 0 && i < count && i < at + stride; i++)
        mp_row_expect(txn, (mp_row_key){domain_id, seqs[i]});
}

bool mp_row_next_page(mp_txn *txn, mp_row_page *page)
{
    static const char sql[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND seq > $2 ORDER BY seq LIMIT $3";
    int64_t after = page->count ? page->seqs[page->count - 1] : INT64_MIN;
    mp_sql query = MP_SQL(sql, mp_int(page->domain_id), mp_int(after), mp_int(MP_MAX_STRIDE));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    for (page->count = 0; page->count < MP_MAX_STRIDE && mp_rows_next(&rows); page->count++) {
        page->seqs[page->count] = rows.column[0].number;
        mp_row_expect(txn, (mp_row_key){page->domain_id, rows.column[0].number});
    }
    return mp_rows_end(&rows) &&
           (!page->count || page->seqs[page->count - 1] > after || mp_fail_as_damage(txn->err));
}

/* `row` is at its last two columns. */
static bool add_source(json_t *memory, const mp_value *row, mp_error *err)
{
    static const mp_column columns[] = {{"id", .form = MP_AS_ID}, {.key = "quote"}, {0}};
    if (row[0].type == MP_NULL)
        return true;
    json_t *source = mp_table_row(&(mp_rows){.err = err, .column = {row[0], row[1]}}, columns);
    return source && (mp_json_put(memory, "source", source) || mp_no_memory(err));
}

json_t *mp_row_load(mp_txn *txn, mp_row_key key)
{
    static const mp_column columns[] = {
        {"id", .form = MP_AS_ID},
        {.key = "content"},
        {.key = "domain"},
        {"timestamp", .form = MP_AS_TIME},
        {"date_only", MP_AS_FLAG, .is_optional = true},
        {"updated_at", MP_AS_TIME, .is_optional = true},
        {"expires_at", MP_AS_TIME, .is_optional = true},
        {.key = "kind"},
        {"speaker", .is_optional = true},
        {"thread", .is_optional = true},
        {"author", .is_optional = true},
        {"concepts", MP_AS_JSON, .is_optional = true},
        {"label", .is_optional = true},
        {"metadata", MP_AS_JSON, .is_optional = true},
        {"ref", .is_optional = true},
        {"hidden", MP_AS_FLAG, .is_optional = true},
        {"writer", .is_optional = true},
        {"standing", MP_AS_FLAG, .is_optional = true},
        {"superseded_by", MP_AS_ID, .is_optional = true},
        {0},
    };
    mp_sql query = ROW(txn, key);
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool found = mp_rows_next(&rows) || (!rows.failed && mp_fail_as_damage(txn->err));
    json_t *memory = found ? mp_table_row(&rows, columns) : NULL;
    bool has_expired_successor = found && rows.column[MP_COUNT(columns) - 1].type != MP_NULL;
    bool ok = memory && add_source(memory, rows.column + MP_COUNT(columns), txn->err);
    mp_rows_end(&rows);
    return mp_json_keep_if(ok && mp_expiry_apply(txn, key.domain_id, memory, has_expired_successor),
                           memory);
}

bool mp_row_list_seqs(mp_txn *txn, mp_sql query, mp_buf *seqs)
{
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows))
        mp_buf_add(seqs, &rows.column[0].number, sizeof(int64_t));
    return mp_rows_end(&rows) && (!seqs->failed || mp_no_memory(txn->err));
}

static bool is_by(const json_t *memory, const char *name)
{
    return name && (mp_json_is(json_object_get(memory, "author"), name) ||
                    mp_json_is(json_object_get(memory, "writer"), name));
}

bool mp_row_is_in_period(const mp_task *task, const json_t *memory)
{
    const json_t *args = task->args;
    if (!json_object_get(args, "since") && !json_object_get(args, "until"))
        return true;
    mp_time time = mp_json_time(memory, "timestamp", 0);
    if (mp_memory_has_date_only(memory))
        time = mp_zone_instant(task->target->zone, time);
    return time >= mp_json_time(args, "since", MP_TIME_MIN) &&
           time <= mp_json_time(args, "until", MP_TIME_MAX);
}

bool mp_row_is_admitted(const mp_task *task, const json_t *memory)
{
    return !mp_row_is_expired(task, memory) && mp_row_is_in_period(task, memory) &&
           !is_by(memory, mp_json_text(task->args, "exclude_author")) &&
           (!mp_memory_is_superseded(memory) || mp_json_flag(task->args, "include_superseded"));
}

static size_t weigh(json_t *value)
{
    size_t weight = mp_text_length(json_string_value(value), json_string_length(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        weight += 1 + weigh(json_array_get(value, i));
    for (void *it = json_object_iter(value); it; it = json_object_iter_next(value, it))
        weight += json_object_iter_key_len(it) + weigh(json_object_iter_value(it));
    return weight;
}

size_t mp_row_weigh(const mp_txn *txn, json_t *memory)
{
    json_t *unseen = txn->task->is_for_model ? json_object_get(memory, "metadata") : NULL;
    return weigh(memory) - weigh(unseen);
}

/* Close to the length of its JSON text, and the same after a trip through that. */
static size_t size_of(json_t *value)
{
    enum { NUMBER = 8, PUNCTUATION = 4 };
    size_t size = json_is_number(value) ? NUMBER : json_string_length(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        size += PUNCTUATION + size_of(json_array_get(value, i));
    for (void *it = json_object_iter(value); it; it = json_object_iter_next(value, it))
        size += PUNCTUATION + json_object_iter_key_len(it) + size_of(json_object_iter_value(it));
    return size;
}

int64_t mp_row_size(const json_t *memory)
{
    static const char *const texts[] = {"content", "label", "speaker", "author", "thread"};
    enum { REST = 256 }; /* Stands for its ids, its `ref` and its times. */
    size_t size = REST + size_of(json_object_get(memory, "concepts")) +
                  size_of(json_object_get(memory, "metadata"));
    for (size_t i = 0; i < MP_COUNT(texts); i++)
        size += text_of(memory, texts[i]).size;
    return (int64_t)size;
}

json_t *mp_row_load_if_there(mp_txn *txn, mp_row_key key, bool *ok)
{
    int64_t exists = 0;
    *ok = mp_db_int(txn->db, IS_THERE(key), &exists, txn->err);
    json_t *memory = *ok && exists ? mp_row_load(txn, key) : NULL;
    *ok = *ok && (memory || !exists);
    return memory;
}

void mp_row_expect_if_there(mp_txn *txn, mp_row_key key)
{
    mp_db_expect(txn->db, IS_THERE(key));
    mp_row_expect(txn, key);
}
