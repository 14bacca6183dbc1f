#include "backends/own/row.h"

#include "base/text.h"

mp_document mp_row_document(int64_t seq, const json_t *memory)
{
    return (mp_document){
        .seq = seq,
        .timestamp = mp_json_time(memory, "timestamp", 0),
        .content = mp_json_text(memory, "content"),
        .speaker = mp_json_text(memory, "speaker"),
        .label = mp_json_text(memory, "label"),
        .concepts = json_object_get(memory, "concepts"),
    };
}

static mp_value text_of(const json_t *memory, const char *key)
{
    return mp_text(mp_json_text(memory, key));
}

static mp_value json_of(const json_t *memory, const char *key, mp_buf *text)
{
    const json_t *value = json_object_get(memory, key);
    if (json_array_size(value) || json_object_size(value))
        mp_json_dump(text, value);
    return mp_text(text->data);
}

bool mp_row_insert(mp_txn *txn, mp_row_key key, mp_id id, const mp_id *fingerprint,
                   const json_t *memory)
{
    static const char sql[] =
        "INSERT INTO memory (domain_id, seq, id, timestamp, fingerprint, ref, speaker, author,"
        " label, concepts, metadata, content)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
    mp_buf concepts = {0};
    mp_buf metadata = {0};
    mp_sql insert = MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq), mp_blob(&id, sizeof id),
                           mp_int(mp_json_time(memory, "timestamp", txn->task->now)),
                           mp_blob(fingerprint, sizeof *fingerprint), text_of(memory, "ref"),
                           text_of(memory, "speaker"), text_of(memory, "author"),
                           text_of(memory, "label"), json_of(memory, "concepts", &concepts),
                           json_of(memory, "metadata", &metadata), text_of(memory, "content"));
    bool ok = concepts.failed || metadata.failed ? mp_no_memory(txn->err)
                                                 : mp_db_run(txn->db, insert, txn->err);
    mp_buf_free(&concepts);
    mp_buf_free(&metadata);
    return ok;
}

static bool fail_as_damage(mp_error *err)
{
    return mp_fail(err, MP_STORE_CORRUPT,
                   "a memory in the store is damaged or missing; restore the file from a backup");
}

typedef enum { AS_ID, AS_TEXT, AS_TIME, AS_JSON } encoding;

static json_t *decode(const mp_value *column, encoding form, mp_error *err)
{
    mp_id id;
    json_t *value = NULL;
    if (form == AS_JSON && column->type == MP_TEXT) {
        value = mp_json_parse(column->data, column->size, NULL, MP_STORE_CORRUPT, err);
        if (!value && err->code != MP_OUT_OF_MEMORY)
            fail_as_damage(err);
        return value;
    }
    if (form == AS_ID && column->size == sizeof id) {
        memcpy(&id, column->data, sizeof id);
        value = json_string(mp_id_format(id).text);
    } else if (form == AS_TIME) {
        value = json_string(mp_time_format(column->number).text);
    } else if (form == AS_TEXT && mp_text_is_valid(column->data, column->size)) {
        value = json_stringn_nocheck(column->data ? column->data : "", column->size);
    } else {
        fail_as_damage(err);
        return NULL;
    }
    if (!value)
        mp_no_memory(err);
    return value;
}

json_t *mp_row_load(mp_txn *txn, mp_row_key key)
{
    static const char sql[] =
        "SELECT m.id, m.content, d.name, m.timestamp, m.speaker, m.author, m.concepts, m.label,"
        " m.metadata, m.ref FROM memory m JOIN domain d ON d.id = m.domain_id"
        " WHERE m.domain_id = $1 AND m.seq = $2";
    static const struct {
        const char *key;
        encoding form;
    } columns[] = {
        {"id", AS_ID},         {"content", AS_TEXT}, {"domain", AS_TEXT},   {"timestamp", AS_TIME},
        {"speaker", AS_TEXT},  {"author", AS_TEXT},  {"concepts", AS_JSON}, {"label", AS_TEXT},
        {"metadata", AS_JSON}, {"ref", AS_TEXT},
    };
    enum { ALWAYS_PRESENT = 4 };
    json_t *memory = json_object();
    mp_sql query = MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = mp_rows_next(&rows) || (!rows.failed && fail_as_damage(txn->err));
    for (size_t i = 0; ok && i < MP_COUNT(columns); i++) {
        if (rows.column[i].type == MP_NULL) {
            ok = i >= ALWAYS_PRESENT || fail_as_damage(txn->err);
            continue;
        }
        json_t *value = decode(&rows.column[i], columns[i].form, txn->err);
        ok = value && (mp_json_put(memory, columns[i].key, value) || mp_no_memory(txn->err));
    }
    if (mp_rows_end(&rows) && ok)
        return memory;
    json_decref(memory);
    return NULL;
}

bool mp_row_find(mp_txn *txn, const char *domain, mp_id id, mp_row_key *key)
{
    /* CROSS JOIN makes SQLite start from the id, and not from every domain of the account. */
    static const char sql[] =
        "SELECT m.domain_id, m.seq FROM memory m CROSS JOIN domain d CROSS JOIN account a"
        " WHERE m.id = $1 AND d.id = m.domain_id AND d.name = coalesce($2, d.name)"
        " AND a.id = d.account_id AND a.name = $3";
    mp_sql query =
        MP_SQL(sql, mp_blob(&id, sizeof id), mp_text(domain), mp_text(txn->task->target->account));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    *key = (mp_row_key){0};
    if (mp_rows_next(&rows))
        *key = (mp_row_key){rows.column[0].number, rows.column[1].number};
    return mp_rows_end(&rows);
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
