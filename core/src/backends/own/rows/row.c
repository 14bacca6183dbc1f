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
        .concepts = json_object_get(memory, "concepts"),
        .thread = mp_json_text(memory, "thread"),
        .metadata = json_object_get(memory, "metadata"),
        .is_document = mp_memory_is_document(memory),
        .is_unindexed = !mp_memory_is_indexed(memory),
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
    " label, concepts, metadata, content, writer, thread, is_document, is_indexed, updated_at,"    \
    " expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16,"  \
    " $17, $18)"

static bool insert(mp_txn *txn, const char *sql, const mp_domain *domain, mp_id id,
                   const mp_id *fingerprint, const json_t *memory, mp_document *stored)
{
    mp_buf concepts = {0};
    mp_buf metadata = {0};
    *stored = document_of(domain->next_seq, memory, txn->task->now);
    mp_sql row = MP_SQL(sql, mp_int(domain->id), mp_int(stored->seq), mp_blob(&id, sizeof id),
                        mp_int(stored->timestamp), mp_blob(fingerprint, sizeof *fingerprint),
                        text_of(memory, "ref"), mp_text(stored->speaker), text_of(memory, "author"),
                        mp_text(stored->label), json_of(memory, "concepts", &concepts),
                        json_of(memory, "metadata", &metadata), mp_text(stored->content),
                        mp_text(domain->writer), mp_text(stored->thread),
                        mp_int(mp_memory_is_document(memory)), mp_int(mp_memory_is_indexed(memory)),
                        time_of(memory, "updated_at"), time_of(memory, "expires_at"));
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
        " is_indexed = $13, updated_at = $14, expires_at = $15 WHERE domain_id = $1 AND seq = $2";
    mp_buf concepts = {0};
    mp_buf metadata = {0};
    mp_sql update = MP_SQL(
        sql, mp_int(key.domain_id), mp_int(key.seq), mp_int(mp_json_time(memory, "timestamp", 0)),
        mp_blob(fingerprint, sizeof *fingerprint), text_of(memory, "speaker"),
        text_of(memory, "author"), text_of(memory, "label"), json_of(memory, "concepts", &concepts),
        json_of(memory, "metadata", &metadata), text_of(memory, "content"),
        text_of(memory, "thread"), mp_int(mp_memory_is_document(memory)),
        mp_int(mp_memory_is_indexed(memory)), time_of(memory, "updated_at"),
        time_of(memory, "expires_at"));
    bool ok = concepts.failed || metadata.failed ? mp_no_memory(txn->err)
                                                 : mp_db_run(txn->db, update, txn->err);
    mp_buf_free(&concepts);
    mp_buf_free(&metadata);
    return ok;
}

static const char row_sql[] =
    "SELECT m.id, m.content, d.name, m.timestamp, m.speaker, m.author, m.concepts, m.label,"
    " m.metadata, m.ref, nullif(m.writer, ''), m.superseded_by, m.thread,"
    " CASE WHEN m.is_document = 1 THEN 'document' END, nullif(m.is_indexed, 1), m.updated_at,"
    " m.expires_at"
    " FROM memory m JOIN domain d ON d.id = m.domain_id WHERE m.domain_id = $1 AND m.seq = $2";

void mp_row_expect(mp_txn *txn, mp_row_key key)
{
    mp_db_expect(txn->db, MP_SQL(row_sql, mp_int(key.domain_id), mp_int(key.seq)));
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

json_t *mp_row_load(mp_txn *txn, mp_row_key key)
{
    static const mp_column columns[] = {
        {"id", .form = MP_AS_ID},
        {.key = "content"},
        {.key = "domain"},
        {"timestamp", .form = MP_AS_TIME},
        {"speaker", .is_optional = true},
        {"author", .is_optional = true},
        {"concepts", MP_AS_JSON, .is_optional = true},
        {"label", .is_optional = true},
        {"metadata", MP_AS_JSON, .is_optional = true},
        {"ref", .is_optional = true},
        {"writer", .is_optional = true},
        {"superseded_by", MP_AS_ID, .is_optional = true},
        {"thread", .is_optional = true},
        {"kind", .is_optional = true},
        {"indexed", MP_AS_FLAG, .is_optional = true},
        {"updated_at", MP_AS_TIME, .is_optional = true},
        {"expires_at", MP_AS_TIME, .is_optional = true},
        {0},
    };
    mp_sql query = MP_SQL(row_sql, mp_int(key.domain_id), mp_int(key.seq));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool found = mp_rows_next(&rows) || (!rows.failed && mp_fail_as_damage(txn->err));
    json_t *memory = found ? mp_table_row(&rows, columns) : NULL;
    mp_rows_end(&rows);
    return memory;
}

static bool find_keys(mp_txn *txn, mp_sql query, mp_row_key *key, size_t *count)
{
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    for (*count = 0; mp_rows_next(&rows); ++*count)
        *key = (mp_row_key){rows.column[0].number, rows.column[1].number};
    return mp_rows_end(&rows);
}

/* With a join, either engine might start from the account's domains and not from the id. */
static const char in_account[] =
    "SELECT domain_id, seq FROM memory m WHERE id = $1 AND (SELECT id FROM account WHERE name = $2)"
    " = (SELECT account_id FROM domain d WHERE d.id = m.domain_id AND d.name IS NOT NULL"
    "  AND ($3 = 0 OR d.is_private = 0)) LIMIT 2";
#define IN_ACCOUNT(task, id)                                                                       \
    MP_SQL(in_account, mp_blob(&(id), sizeof(id)), mp_text((task)->target->account),               \
           mp_int(mp_task_excludes_private(task)))
static const char in_domain[] =
    "SELECT domain_id, seq FROM memory WHERE id = $1 AND domain_id = $2";

bool mp_row_find(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key)
{
    int64_t domain_id = 0;
    size_t count = 0;
    *key = (mp_row_key){0};
    if (domain)
        return mp_domain_find_id(txn, domain, &domain_id) &&
               find_keys(txn, MP_SQL(in_domain, mp_blob(&id, sizeof id), mp_int(domain_id)), key,
                         &count);
    return find_keys(txn, IN_ACCOUNT(txn->task, id), key, &count) &&
           (count < 2 || mp_fail(txn->err, MP_CONFLICT,
                                 "imports gave that id to a memory in each of several domains; "
                                 "name the `domain`"));
}

bool mp_row_require(mp_txn *txn, mp_row_key *key)
{
    mp_id id;
    *key = (mp_row_key){0};
    if (mp_id_parse(mp_json_text(txn->task->args, "id"), &id) &&
        !mp_row_find(txn, txn->task->domain, id, key))
        return false;
    return key->domain_id || mp_fail_as_unknown_id(txn->err);
}

mp_id mp_row_stand_in(mp_id id, const char *domain)
{
    return mp_id_derive(id, domain, strlen(domain));
}

void mp_row_expect_translation(mp_txn *txn, const char *domain, int64_t domain_id, mp_id id)
{
    mp_id stand_in = mp_row_stand_in(id, domain);
    mp_db_expect(txn->db, MP_SQL(in_domain, mp_blob(&id, sizeof id), mp_int(domain_id)));
    mp_db_expect(txn->db, MP_SQL(in_domain, mp_blob(&stand_in, sizeof id), mp_int(domain_id)));
    if (!txn->task->target->is_pinned)
        mp_db_expect(txn->db, IN_ACCOUNT(txn->task, id));
}

bool mp_row_translate_id(mp_txn *txn, const char *domain, mp_id *id)
{
    mp_id stand_in = mp_row_stand_in(*id, domain);
    mp_row_key key;
    size_t unused = 0;
    if (!mp_row_find(txn, domain, *id, &key))
        return false;
    if (key.domain_id)
        return true;
    if (!mp_row_find(txn, domain, stand_in, &key) ||
        (!key.domain_id && !txn->task->target->is_pinned &&
         !find_keys(txn, IN_ACCOUNT(txn->task, *id), &key, &unused)))
        return false;
    if (key.domain_id)
        *id = stand_in;
    return true;
}

static bool is_by(const json_t *memory, const char *name)
{
    return name && (mp_json_is(json_object_get(memory, "author"), name) ||
                    mp_json_is(json_object_get(memory, "writer"), name));
}

bool mp_row_is_admitted(const json_t *args, const json_t *memory)
{
    return !is_by(memory, mp_json_text(args, "exclude_author")) &&
           (!mp_memory_is_superseded(memory) || mp_json_flag(args, "include_superseded"));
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
