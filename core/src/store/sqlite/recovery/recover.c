/* Saves every record that is intact, and leaves what can be derived from them to `reindex`.
 *
 * Each table is walked from its root. A leaf that a lost page has cut off is still known by the
 * types of its records, and a lost row of a domain or an account by the index of their names. */
#include "store/sqlite/recovery/recover.h"

#include <stdlib.h>

#include "store/sqlite/recovery/tables.h"

static const char *const kept[] = {"account",    "domain", "memory", "source",  "secret",
                                   "rating",     "trail",  "room",   "member",  "invite",
                                   "access_key", "claim",  "nonce",  "setting", "batch"};
enum { ACCOUNT, DOMAIN, TABLES = MP_COUNT(kept), DEEPEST = 20 };

typedef struct {
    mp_damaged_file damaged;
    mp_db *caller;
    mp_sqlite *db;
    mp_new_table tables[TABLES];
    int64_t roots[TABLES];
    int64_t name_roots[DOMAIN + 1];
    bool is_incomplete[TABLES];
    uint8_t *visited; /* By page. */
    json_t *report;
    mp_error *err;
} recovery;

/* `table` is the place of the one that is being walked, or TABLES for none. */
typedef bool record_taker(recovery *r, size_t table, const mp_cell_record *record);

static bool is_text(mp_value value, const char *text)
{
    return value.type == MP_TEXT && value.size == strlen(text) &&
           memcmp(value.data, text, value.size) == 0;
}

static bool take_root(recovery *r, size_t table, const mp_cell_record *record)
{
    static const char *const indexes[] = {"sqlite_autoindex_account_1",
                                          "sqlite_autoindex_domain_1"};
    const mp_value *row = record->columns;
    (void)table;
    if (record->count != 5 || row[3].type != MP_INT ||
        !(is_text(row[0], "table") || is_text(row[0], "index")))
        return true;
    for (size_t i = 0; i < TABLES; i++) {
        if (is_text(row[1], kept[i]))
            r->roots[i] = row[3].number;
        if (i <= DOMAIN && is_text(row[1], indexes[i]))
            r->name_roots[i] = row[3].number;
    }
    return true;
}

static bool take_row(recovery *r, size_t table, const mp_cell_record *record)
{
    for (size_t i = 0; table == TABLES && i < TABLES; i++)
        table = r->is_incomplete[i] && r->tables[i].has_rowid &&
                        mp_new_table_fits(&r->tables[i], record)
                    ? i
                    : table;
    if (table == TABLES)
        return true;
    if (mp_new_table_fits(&r->tables[table], record))
        return mp_new_table_insert(&r->tables[table], r->db, record, r->err);
    r->is_incomplete[table] = true;
    return true;
}

/* How many memories such a domain had is unknown, which -1 stands for. */
static bool take_name(recovery *r, size_t table, const mp_cell_record *record)
{
    static const char account[] = "INSERT OR IGNORE INTO account (name, id) VALUES ($1, $2)";
    static const char domain[] =
        "INSERT OR IGNORE INTO domain (account_id, name, id, memories, is_private)"
        " VALUES ($1, $2, $3, -1, 1)";
    size_t count = table == ACCOUNT ? 2 : 3;
    return record->count != count || record->columns[count - 1].type != MP_INT ||
           mp_db_run(&r->db->base,
                     (mp_sql){table == ACCOUNT ? account : domain, record->columns, count}, r->err);
}

static bool take_records(recovery *r, const mp_node *node, size_t table, record_taker *take)
{
    bool ok = mp_db_may_continue(r->caller, r->err);
    for (size_t i = 0; ok && node->kind != MP_TABLE_BRANCH && i < node->cell_count; i++) {
        mp_cell_record record;
        if (mp_node_record(&r->damaged, node, i, &record))
            ok = take(r, table, &record);
        else if (table < TABLES && take == take_row)
            r->is_incomplete[table] = true;
    }
    return ok && (!r->damaged.payload.failed || mp_no_memory(r->err));
}

static bool walk(recovery *r, int64_t number, int depth, size_t table, record_taker *take)
{
    mp_node node;
    if (depth > DEEPEST || !mp_node_read(&r->damaged, number, &node) || r->visited[number]) {
        r->is_incomplete[table] |= take == take_row;
        return true;
    }
    r->visited[number] = true;
    bool ok = take_records(r, &node, table, take);
    bool is_branch = node.kind == MP_INDEX_BRANCH || node.kind == MP_TABLE_BRANCH;
    for (size_t i = 0; ok && is_branch && i <= node.cell_count; i++)
        ok = walk(r, mp_node_child(&node, i), depth + 1, table, take);
    return ok;
}

/* A page that was freed holds only zeros, so nothing that was erased comes back. */
static bool scan_leaves(recovery *r, record_taker *take)
{
    mp_node node;
    bool ok = true;
    for (int64_t number = 1; ok && number <= r->damaged.page_count; number++) {
        if (!r->visited[number] && mp_node_read(&r->damaged, number, &node) &&
            node.kind == MP_TABLE_LEAF)
            ok = take_records(r, &node, TABLES, take);
    }
    return ok;
}

static bool take_all(recovery *r)
{
    bool ok = scan_leaves(r, take_root);
    for (size_t i = 0; ok && i < TABLES; i++) {
        r->tables[i].name = kept[i];
        ok = mp_new_table_describe(&r->tables[i], r->db, r->err);
    }
    /* A store with no checksums is of format 1, which had fewer tables. */
    for (size_t i = 0; ok && i < TABLES; i++)
        ok = (!r->roots[i] && !r->damaged.has_checksums) || walk(r, r->roots[i], 0, i, take_row);
    ok = ok && scan_leaves(r, take_row);
    for (size_t i = 0; ok && i <= DOMAIN; i++)
        ok = walk(r, r->name_roots[i], 0, i, take_name);
    return ok;
}

/* Memories whose domain is lost get a private one, in an account that no key opens. A lost account
 * keeps its id, or the next new one would inherit its rooms, secrets and keys. */
static const char give_owners[] =
    "INSERT INTO domain (id, account_id, name, memories, is_private)"
    " SELECT DISTINCT domain_id, -1, 'lost-' || domain_id, -1, 1 FROM memory"
    " WHERE domain_id NOT IN (SELECT id FROM domain);"
    "INSERT OR IGNORE INTO account (id, name) SELECT id, 'lost-' || abs(id + 1) FROM"
    " (SELECT account_id AS id FROM domain UNION SELECT owner_id FROM room"
    "  UNION SELECT account_id FROM member UNION SELECT account_id FROM secret"
    "  UNION SELECT account_id FROM access_key UNION SELECT account_id FROM claim)"
    " WHERE id <> 0 AND id NOT IN (SELECT id FROM account);"
    "DELETE FROM memory WHERE domain_id IN (SELECT id FROM domain WHERE name IS NULL);"
    "DELETE FROM domain WHERE name IS NULL;"
    "DELETE FROM trail WHERE domain_id NOT IN (SELECT id FROM domain WHERE trail_key IS NOT NULL);"
    "DELETE FROM batch WHERE domain_id NOT IN (SELECT id FROM domain);"
    "DELETE FROM source WHERE (domain_id, seq) NOT IN (SELECT domain_id, seq FROM memory);"
    "DELETE FROM rating WHERE (domain_id, seq) NOT IN (SELECT domain_id, seq FROM memory)"
    " OR (domain_id, partner) NOT IN (SELECT domain_id, seq FROM memory);";

static const char recount[] =
    "UPDATE domain SET memories = (SELECT count(*) FROM memory WHERE domain_id = domain.id),"
    " next_seq = max(next_seq, coalesce((SELECT max(seq) + 1 FROM memory"
    " WHERE domain_id = domain.id), 0)),"
    " is_rated = EXISTS (SELECT 1 FROM rating WHERE domain_id = domain.id)";

static bool list_losses(recovery *r)
{
    static const char sql[] =
        "SELECT a.name, d.name, d.memories, (SELECT count(*) FROM memory WHERE domain_id = d.id)"
        " FROM domain d LEFT JOIN account a ON a.id = d.account_id ORDER BY d.id";
    json_int_t saved = 0;
    json_int_t lost = 0;
    json_t *domains = json_object_get(r->report, "domains");
    mp_rows rows = mp_db_query(&r->db->base, MP_SQL_PLAIN(sql), r->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        const mp_value *row = rows.column;
        json_int_t lacking = row[2].number - row[3].number;
        saved += row[3].number;
        lost += lacking > 0 ? lacking : 0;
        if (lacking > 0 || row[2].number < 0)
            ok = mp_json_push(domains,
                              json_pack("{s:o,s:s,s:I,s:o}", "account",
                                        mp_json_text_or_null(row[0].data), "domain", row[1].data,
                                        "saved", (json_int_t)row[3].number, "lost",
                                        lacking > 0 ? json_integer(lacking) : json_null()));
    }
    for (size_t i = 0; ok && i < TABLES; i++)
        ok = !r->is_incomplete[i] ||
             mp_json_push(json_object_get(r->report, "tables"), json_string(kept[i]));
    return mp_rows_end(&rows) && ((ok && mp_json_put(r->report, "saved", json_integer(saved)) &&
                                   mp_json_put(r->report, "lost", json_integer(lost))) ||
                                  mp_no_memory(r->err));
}

static bool fill(void *context, int fd, const char *draft, mp_error *err)
{
    recovery *r = context;
    (void)fd;
    mp_db *db = mp_sqlite_open(draft, err);
    if (!db)
        return false;
    r->db = (mp_sqlite *)db;
    bool ok = db->driver->begin(db, MP_WRITING, err) && take_all(r) &&
              mp_sqlite_execute(r->db, give_owners, err) && list_losses(r) &&
              mp_sqlite_execute(r->db, recount, err) &&
              (r->damaged.has_checksums ||
               mp_sqlite_execute(r->db, "UPDATE domain SET is_private = 1", err)) &&
              db->driver->commit(db, err) == MP_COMMITTED &&
              db->driver->scrub(db, &(mp_scrub_tries){0}, err);
    for (size_t i = 0; i < TABLES; i++)
        sqlite3_finalize(r->tables[i].insert);
    mp_db_close(db, MP_CLOSE_CLEAN);
    return ok;
}

json_t *mp_sqlite_recover(const char *from, const char *to, mp_db *caller, mp_error *err)
{
    recovery *r = calloc(1, sizeof *r);
    int64_t size = 0;
    if (!r) {
        mp_no_memory(err);
        return NULL;
    }
    r->caller = caller;
    r->err = err;
    bool ok = mp_damaged_file_open(&r->damaged, from, caller, err);
    json_t *report = r->report =
        json_pack("{s:s,s:I,s:[],s:[]}", "path", to, "damaged_pages",
                  (json_int_t)r->damaged.damaged_pages, "domains", "tables");
    r->visited = calloc((size_t)r->damaged.page_count + 1, 1);
    ok = ok && ((report && r->visited) || mp_no_memory(err)) &&
         mp_sqlite_write_new(to, fill, r, &size, err);
    mp_damaged_file_close(&r->damaged);
    free(r->visited);
    free(r);
    return mp_json_keep_if(ok, report);
}
