#include "backends/own/learning/links.h"

#include <math.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "backends/own/transaction/table.h"
#include "base/text.h"

/* The shares in domain $1 that meet a condition. Between two memories that were rated together,
 * only the first three concepts of each are joined. CROSS JOIN fixes SQLite's order of reading. */
#define ENDS                                                                                       \
    "CASE WHEN a.name < b.name THEN a.name ELSE b.name END AS source,"                             \
    " CASE WHEN a.name < b.name THEN b.name ELSE a.name END AS target"
#define WRITTEN_SHARES(condition)                                                                  \
    "SELECT " ENDS ", m.timestamp AS moment, 1 AS count, 1000000 AS strength, 0 AS valence"        \
    " FROM memory m CROSS JOIN concept a CROSS JOIN concept b"                                     \
    " WHERE m.domain_id = $1 AND a.domain_id = $1 AND b.domain_id = $1 AND a.seq = m.seq"          \
    " AND b.seq = m.seq AND a.place < b.place" condition
#define RATED_SHARES(condition)                                                                    \
    "SELECT " ENDS ", r.rated_at, r.count, r.count * r.valence, r.count * r.valence"               \
    " FROM rating r CROSS JOIN concept a CROSS JOIN concept b"                                     \
    " WHERE r.domain_id = $1 AND a.domain_id = $1 AND b.domain_id = $1 AND a.seq = r.seq"          \
    " AND b.seq = r.partner AND CASE WHEN r.seq = r.partner THEN a.place < b.place"                \
    " ELSE a.name <> b.name AND a.place < 3 AND b.place < 3 END" condition
#define ALL_SHARES "(" WRITTEN_SHARES("") " UNION ALL " RATED_SHARES("") ") share"
_Static_assert(MP_UNIT == 1000000, "a written share's strength is one unit");

bool mp_concept_may_link(const char *concept)
{
    enum { LONGEST = 200 };
    return concept && mp_text_length(concept, strlen(concept)) <= LONGEST;
}

char *mp_concept_name(const char *concept, mp_error *err)
{
    size_t size = strlen(concept);
    const char *text = mp_text_trim(concept, &size);
    utf8proc_uint8_t *name = NULL;
    if (utf8proc_map((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &name,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD) < 0)
        mp_no_memory(err);
    return (char *)name;
}

double mp_edge_weight(int64_t strength)
{
    const double half_way = 4.0 * MP_UNIT;
    double held = fmax((double)strength, 0);
    return round(held / (held + half_way) * MP_UNIT) / MP_UNIT;
}

typedef struct {
    char *names[MP_LINKED_CONCEPTS];
    size_t count;
} name_list;

static bool read_names(const json_t *concepts, name_list *list, mp_error *err)
{
    for (size_t i = 0; i < json_array_size(concepts) && list->count < MP_LINKED_CONCEPTS; i++) {
        const char *concept = json_string_value(json_array_get(concepts, i));
        if (!mp_concept_may_link(concept))
            continue;
        char *name = mp_concept_name(concept, err);
        if (!name)
            return false;
        size_t at = 0;
        while (at < list->count && strcmp(list->names[at], name) != 0)
            at++;
        if (at == list->count)
            list->names[list->count++] = name;
        else
            free(name);
    }
    return true;
}

static void free_names(name_list *list)
{
    while (list->count)
        free(list->names[--list->count]);
}

static bool move_share(mp_txn *txn, int64_t domain_id, const mp_value *share, int64_t sign)
{
    static const char add_to_edge[] =
        "INSERT INTO edge (domain_id, source, target, count, strength, valence)"
        " VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (domain_id, source, target) DO UPDATE SET"
        " count = edge.count + $4, strength = edge.strength + $5, valence = edge.valence + $6";
    static const char add_to_moment[] =
        "INSERT INTO edge_moment (domain_id, source, target, moment, shares)"
        " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (domain_id, source, target, moment)"
        " DO UPDATE SET shares = edge_moment.shares + $5";
    static const char drop_edge[] =
        "DELETE FROM edge WHERE domain_id = $1 AND source = $2 AND target = $3 AND count <= 0";
    static const char drop_moment[] = "DELETE FROM edge_moment WHERE domain_id = $1 AND source = $2"
                                      " AND target = $3 AND moment = $4 AND shares <= 0";
    if (share[4].number == INT64_MIN || share[3].number < 1 || share[5].number == INT64_MIN)
        return mp_fail_as_damage(txn->err);
    mp_value edge[] = {mp_int(domain_id),
                       share[0],
                       share[1],
                       mp_int(sign * share[3].number),
                       mp_int(sign * share[4].number),
                       mp_int(sign * share[5].number)};
    mp_value moment[] = {mp_int(domain_id), share[0], share[1], share[2], mp_int(sign)};
    return mp_db_run(txn->db, (mp_sql){add_to_edge, edge, MP_COUNT(edge)}, txn->err) &&
           mp_db_run(txn->db, (mp_sql){add_to_moment, moment, MP_COUNT(moment)}, txn->err) &&
           (sign > 0 || (mp_db_run(txn->db, (mp_sql){drop_edge, edge, 3}, txn->err) &&
                         mp_db_run(txn->db, (mp_sql){drop_moment, moment, 4}, txn->err)));
}

static bool note_edge(json_t *touched, int64_t domain_id, const mp_value *share)
{
    mp_id edge = mp_id_derive((mp_id){{0}}, &domain_id, sizeof domain_id);
    edge = mp_id_derive(mp_id_derive(edge, share[0].data, share[0].size), share[1].data,
                        share[1].size);
    return mp_json_put(touched, mp_id_format(edge).text, json_true());
}

static bool move_shares(mp_txn *txn, mp_sql shares, mp_direction direction, json_t *touched)
{
    int64_t domain_id = shares.params[0].number;
    mp_rows rows = mp_db_query(txn->db, shares, txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows))
        ok = move_share(txn, domain_id, rows.column, direction) &&
             (!touched || note_edge(touched, domain_id, rows.column) || mp_no_memory(txn->err));
    return mp_rows_end(&rows) && ok;
}

static bool move_memory(mp_txn *txn, mp_row_key key, mp_direction direction)
{
    /* clang-format off */
    static const char sql[] = WRITTEN_SHARES(" AND m.seq = $2")
        " UNION ALL " RATED_SHARES(" AND r.seq = $2")
        " UNION ALL " RATED_SHARES(" AND r.partner = $2 AND r.seq <> r.partner");
    /* clang-format on */
    return move_shares(txn, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), direction, NULL);
}

bool mp_links_move_rating(mp_txn *txn, mp_row_key key, int64_t partner, mp_direction direction,
                          json_t *touched)
{
    static const char sql[] = RATED_SHARES(" AND r.seq = $2 AND r.partner = $3");
    return move_shares(txn, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq), mp_int(partner)),
                       direction, touched);
}

bool mp_links_add(mp_txn *txn, mp_row_key key, const json_t *concepts)
{
    static const char sql[] =
        "INSERT INTO concept (domain_id, seq, place, name) VALUES ($1, $2, $3, $4)";
    name_list list = {0};
    bool ok = read_names(concepts, &list, txn->err);
    for (size_t i = 0; ok && i < list.count; i++)
        ok = mp_db_run(txn->db,
                       MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq), mp_int((int64_t)i),
                              mp_blob(list.names[i], strlen(list.names[i]))),
                       txn->err);
    ok = ok && (!list.count || move_memory(txn, key, MP_CONTRIBUTE));
    free_names(&list);
    return ok;
}

bool mp_links_remove(mp_txn *txn, mp_row_key key)
{
    static const char sql[] = "DELETE FROM concept WHERE domain_id = $1 AND seq = $2";
    return move_memory(txn, key, MP_WITHDRAW) &&
           mp_db_run(txn->db, MP_SQL(sql, mp_int(key.domain_id), mp_int(key.seq)), txn->err);
}

bool mp_links_purge(mp_txn *txn, int64_t domain_id, bool *done)
{
    static const char *const statements[] = {
        (MP_DELETE_SOME("concept", "seq, place", "1 DESC, 2 DESC")),
        (MP_DELETE_SOME("rating", "seq, partner", "1 DESC, 2 DESC")),
        (MP_DELETE_SOME("edge", "source, target", "1 DESC, 2 DESC")),
        (MP_DELETE_SOME("edge_moment", "source, target, moment", "1 DESC, 2 DESC, 3 DESC")),
    };
    return mp_db_delete_some(txn->db, statements, MP_COUNT(statements), domain_id, done, txn->err);
}

static const char names_sql[] =
    "SELECT name FROM concept WHERE domain_id = $1 AND seq = $2 ORDER BY place";

void mp_links_expect_audit(mp_txn *txn, mp_row_key key)
{
    mp_db_expect(txn->db, MP_SQL(names_sql, mp_int(key.domain_id), mp_int(key.seq)));
}

bool mp_links_audit_memory(mp_txn *txn, mp_row_key key, const json_t *concepts, bool *agrees)
{
    name_list list = {0};
    size_t at = 0;
    bool ok = read_names(concepts, &list, txn->err);
    if (ok) {
        mp_sql query = MP_SQL(names_sql, mp_int(key.domain_id), mp_int(key.seq));
        mp_rows rows = mp_db_query(txn->db, query, txn->err);
        for (const mp_value *name = rows.column; mp_rows_next(&rows); at++)
            *agrees = *agrees && at < list.count && name->data &&
                      name->size == strlen(list.names[at]) &&
                      memcmp(name->data, list.names[at], name->size) == 0;
        ok = mp_rows_end(&rows);
    }
    *agrees = *agrees && at == list.count;
    free_names(&list);
    return ok;
}

#define WITHOUT_MEMORY(table, column)                                                              \
    "SELECT 1 FROM " table " t WHERE domain_id = $1 AND NOT EXISTS"                                \
    " (SELECT 1 FROM memory m WHERE m.domain_id = $1 AND m.seq = t." column ") LIMIT 1"

bool mp_links_audit(mp_txn *txn, int64_t domain_id, bool *agrees)
{
    /* Each finds a row only if something is wrong. */
    static const char *const faults[] = {
        ("SELECT 1 FROM (SELECT source, target, count, strength, valence FROM " ALL_SHARES
         " UNION ALL SELECT source, target, -count, -strength, -valence FROM edge"
         " WHERE domain_id = $1) balance GROUP BY source, target"
         " HAVING sum(count) <> 0 OR sum(strength) <> 0 OR sum(valence) <> 0 OR count(*) = 1"
         " LIMIT 1"),
        ("SELECT 1 FROM (SELECT source, target, moment, 1 AS shares FROM " ALL_SHARES
         " UNION ALL SELECT source, target, moment, -shares FROM edge_moment"
         " WHERE domain_id = $1) balance GROUP BY source, target, moment"
         " HAVING sum(shares) <> 0 OR count(*) = 1 LIMIT 1"),
        (WITHOUT_MEMORY("concept", "seq")),
        (WITHOUT_MEMORY("rating", "seq")),
        (WITHOUT_MEMORY("rating", "partner")),
    };
    int64_t found = 0;
    bool ok = true;
    for (size_t i = 0; ok && !found && i < MP_COUNT(faults); i++)
        ok = mp_db_int(txn->db, MP_SQL(faults[i], mp_int(domain_id)), &found, txn->err);
    *agrees = *agrees && !found;
    return ok;
}
