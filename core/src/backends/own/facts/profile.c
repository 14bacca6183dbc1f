/* The facts for a profile: the standing ones, then the newest, and a few more than will fit. */
#include <stdlib.h>

#include "backends/own/rows/row.h"
#include "base/array.h"
#include "base/text.h"

/* A longer one would take the place of many, and is left to the block. */
enum { LONGEST = 300, LONGEST_STANDING = 1000, SHORTEST_LINE = 16, MOST_PASSED_OVER = 500 };

typedef struct {
    int64_t is_standing;
    mp_time date;
    int64_t seq;
    int64_t length;
    int64_t domain_id;
} candidate;

/* clang-format off */
#define COLUMNS "m.is_standing, coalesce(m.updated_at, m.timestamp), m.seq, length(m.content), m.domain_id"
#define IS_FACT "m.speaker IS NULL AND m.is_document = 0 AND m.is_hidden = 0"
static const char live[] =
    "SELECT " COLUMNS " FROM memory m WHERE m.domain_id = $1 AND " IS_FACT
    " AND m.superseded_by IS NULL AND (m.expires_at IS NULL OR m.expires_at + 0 > $2)"
    " ORDER BY m.is_standing DESC, coalesce(m.updated_at, m.timestamp) DESC, m.seq DESC LIMIT $3";
/* Until a sweep, the row of one whose successor has expired does not show that it is live again. */
static const char revived[] =
    "SELECT " COLUMNS " FROM memory x CROSS JOIN memory m WHERE x.domain_id = $1"
    " AND x.expires_at <= $2 AND m.domain_id = $1 AND m.superseded_by = x.id AND " IS_FACT
    " LIMIT $3";
/* clang-format on */

/* Stops when the lines would fill `room`. */
static bool list(mp_txn *txn, mp_sql query, int64_t room, mp_buf *candidates)
{
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (room > 0 && mp_rows_next(&rows)) {
        const mp_value *row = rows.column;
        candidate next = {row[0].number, row[1].number, row[2].number, row[3].number,
                          row[4].number};
        if (next.length > (next.is_standing ? LONGEST_STANDING : LONGEST))
            continue;
        mp_buf_add(candidates, &next, sizeof next);
        room -= next.length + SHORTEST_LINE;
    }
    return mp_rows_end(&rows) && (!candidates->failed || mp_no_memory(txn->err));
}

static int by_place(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->is_standing != b->is_standing)
        return a->is_standing ? -1 : 1;
    return a->date != b->date ? (a->date < b->date) - (a->date > b->date)
                              : (a->seq < b->seq) - (a->seq > b->seq);
}

static bool find_candidates(mp_txn *txn, int64_t domain_id, mp_buf *candidates)
{
    int64_t room = txn->task->target->profile_chars;
    mp_value domain = mp_int(domain_id);
    mp_value now = mp_int(txn->task->now);
    mp_value most = mp_int(room / SHORTEST_LINE + MOST_PASSED_OVER);
    mp_db_expect(txn->db, MP_SQL(revived, domain, now, most));
    return list(txn, MP_SQL(live, domain, now, most), room, candidates) &&
           list(txn, MP_SQL(revived, domain, now, most), INT64_MAX, candidates);
}

/* Other people write to a room, and what they wrote must not speak as the system. */
static bool add_domain(mp_txn *txn, const char *name, mp_buf *candidates)
{
    int64_t id = 0;
    return mp_domain_find_id(txn, name, &id) &&
           (!id || mp_domain_is_room(name) || find_candidates(txn, id, candidates));
}

static bool covers_general(const mp_target *target)
{
    bool is_read = false;
    for (size_t i = 0; i < json_array_size(target->also_read); i++)
        is_read |= mp_json_is(json_array_get(target->also_read, i), MP_DEFAULT_DOMAIN);
    return is_read && mp_json_flag(target->options, "general_profile");
}

static bool add_fact(mp_txn *txn, mp_row_key key, json_t *facts)
{
    json_t *fact = mp_row_load(txn, key);
    mp_span text = mp_json_span(fact, "content");
    bool ok = fact && (mp_memory_is_superseded(fact) || mp_row_is_expired(txn->task, fact) ||
                       mp_text_is_blank(text.start, text.size) ||
                       json_array_append(facts, fact) == 0 || mp_no_memory(txn->err));
    json_decref(fact);
    return ok;
}

static json_t *list_facts(mp_txn *txn)
{
    const char *name = txn->task->domain ? txn->task->domain : MP_DEFAULT_DOMAIN;
    json_t *result = mp_own_made(txn, json_pack("{s:[]}", "items"));
    mp_buf found = {0};
    bool ok = result && add_domain(txn, name, &found) &&
              (!covers_general(txn->task->target) || add_domain(txn, MP_DEFAULT_DOMAIN, &found));
    if (ok && found.size)
        qsort(found.data, MP_LENGTH(candidate, found), sizeof(candidate), by_place);
    const candidate *all = MP_ITEMS(candidate, found);
    for (size_t i = 0; ok && i < MP_LENGTH(candidate, found); i++)
        mp_row_expect(txn, (mp_row_key){all[i].domain_id, all[i].seq});
    for (size_t i = 0; ok && i < MP_LENGTH(candidate, found); i++)
        ok = add_fact(txn, (mp_row_key){all[i].domain_id, all[i].seq},
                      json_object_get(result, "items"));
    mp_buf_free(&found);
    return mp_json_keep_if(ok, result);
}

mp_step mp_own_profile(mp_task *task)
{
    /* An MCP client asks as it starts, which must not create a store. */
    if (!mp_target_require(task->target, &(mp_error){0}))
        return mp_task_finish(task, json_pack("{s:[]}", "items"));
    return mp_own_transact(task, MP_READING, list_facts);
}
