#include "backends/own/filtering/candidates.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "backends/own/transaction/table.h"
#include "base/array.h"
#include "base/text.h"
#include "search/index/facet_table.h"
#include "search/index/postings.h"

/* One look-up in an index. Consecutive ones form a clause. A candidate must be found by some probe
 * of each clause, or by none if the clause `excludes`. */
typedef struct {
    enum { BY_FACETS, BY_THREAD, BY_REF } way;
    mp_facet_span span;
    bool ends_clause;
    bool excludes;
} probe;

typedef struct {
    mp_txn *txn;
    mp_buf probes;
    mp_buf prefix_end;
} plan;

static void seek(plan *p, mp_facet_span span)
{
    mp_buf_add(&p->probes, &(probe){.span = span}, sizeof(probe));
}

/* Of the probes since the last clause, if there are any. */
static void end_clause(plan *p, bool excludes)
{
    size_t count = MP_LENGTH(probe, p->probes);
    probe *last = count ? &MP_ITEMS(probe, p->probes)[count - 1] : NULL;
    if (last && !last->ends_clause) {
        last->ends_clause = true;
        last->excludes = excludes;
    }
}

static void narrow(mp_facet_span *span, mp_facet_span limit)
{
    if (mp_facet_compare(&limit.first, &span->first) > 0)
        span->first = limit.first;
    if (mp_facet_compare(&limit.end, &span->end) < 0)
        span->end = limit.end;
}

static mp_time time_or(const json_t *range, const char *key, mp_time fallback)
{
    mp_time time = json_object_get(range, key) ? mp_json_int(range, key) : fallback;
    return time < MP_TIME_MIN ? MP_TIME_MIN : time;
}

/* Both ends make one span, since each alone may cover half of the domain. */
static void plan_range(plan *p, mp_path path, json_t *range)
{
    mp_facet_span span = mp_facet_family(mp_facet_of_path(path));
    bool may_be_time = true;
    for (void *it = json_object_iter(range); it; it = json_object_iter_next(range, it)) {
        const char *name = json_object_iter_key(it);
        const json_t *bound = json_object_iter_value(it);
        if (name[0] == '$') {
            narrow(&span, mp_facets_beyond(path, bound, name[1] == 'g', name[3] != 'e'));
            may_be_time &= json_is_string(bound);
        }
    }
    if (!json_object_get(range, "since") && !json_object_get(range, "until"))
        seek(p, span);
    /* A time is a text too, though it is filed by its instant. */
    if (may_be_time)
        seek(p, mp_facets_during(path, time_or(range, "since", MP_TIME_MIN),
                                 time_or(range, "until", MP_TIME_MAX)));
}

static bool has_null(const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (json_is_null(json_array_get(values, i)))
            return true;
    }
    return false;
}

/* Sets `*path` to the condition's, unless that leads into a list, whose items have no facets. */
static bool follow(const json_t *condition, size_t steps, mp_path *path)
{
    *path = MP_PATH_ROOT;
    for (size_t i = 0; i < steps; i++) {
        const json_t *key = json_array_get(json_object_get(condition, "path"), i);
        if (!json_is_string(key))
            return false;
        *path = mp_path_into(*path, json_string_value(key), json_string_length(key));
    }
    return true;
}

/* Ends a clause that keeps, and adds the memories whose facets stop short of the path. */
static void end_keeping(plan *p, const json_t *condition, size_t depth)
{
    mp_path above = MP_PATH_ROOT;
    for (size_t steps = 0; steps < depth && follow(condition, steps, &above); steps++)
        seek(p, mp_facet_only(mp_facet_of_sort(above, MP_SORT_UNREAD)));
    end_clause(p, false);
}

static void plan_condition(plan *p, const json_t *condition)
{
    const json_t *in = json_object_get(condition, "in");
    const json_t *nin = json_object_get(condition, "nin");
    json_t *range = json_object_get(condition, "range");
    size_t depth = json_array_size(json_object_get(condition, "path"));
    mp_path path = MP_PATH_ROOT;
    if (!follow(condition, depth, &path))
        return;
    mp_facet_span any_value = mp_facet_family(mp_facet_of_path(path));
    if (range) {
        plan_range(p, path, range);
        end_keeping(p, condition, depth);
    } else if (in && !has_null(in)) {
        for (size_t i = 0; i < json_array_size(in); i++)
            seek(p, mp_facet_only(mp_facet_of_value(path, json_array_get(in, i))));
        end_keeping(p, condition, depth);
    } else if (json_array_size(in) == 1) {
        seek(p, any_value);
        end_clause(p, true);
    } else if (has_null(nin)) {
        seek(p, any_value);
        end_keeping(p, condition, depth);
    }
    for (size_t i = 0; i < json_array_size(nin); i++) {
        if (mp_facet_identifies(json_array_get(nin, i)))
            seek(p, mp_facet_only(mp_facet_of_value(path, json_array_get(nin, i))));
    }
    end_clause(p, true);
}

static void plan_kind(plan *p, const char *kind, const char *speaker)
{
    if (kind)
        seek(p, mp_facet_family(mp_facet_of_kind(kind, speaker)));
    if (speaker && !kind) {
        seek(p, mp_facet_only(mp_facet_of_kind("turn", speaker)));
        seek(p, mp_facet_only(mp_facet_of_kind("document", speaker)));
    }
    end_clause(p, false);
}

/* Sets `end` to the least text that is past all that start with `prefix`, or leaves it empty if
 * there is none. */
static void find_prefix_end(const char *prefix, mp_buf *end)
{
    enum { LAST = 0x10FFFF, BEFORE_SURROGATES = 0xD7FF, AFTER_SURROGATES = 0xE000 };
    const char *stop = prefix + strlen(prefix);
    size_t kept = 0;
    int32_t raised = 0;
    for (const char *at = prefix; at < stop;) {
        size_t before = (size_t)(at - prefix);
        int32_t c = mp_text_next(&at, stop);
        if (c != LAST) {
            kept = before;
            raised = c == BEFORE_SURROGATES ? AFTER_SURROGATES : c + 1;
        }
    }
    utf8proc_uint8_t bytes[4];
    if (raised) {
        mp_buf_add(end, prefix, kept);
        mp_buf_add(end, bytes, (size_t)utf8proc_encode_char(raised, bytes));
    }
}

static bool make_plan(plan *p)
{
    const mp_task *task = p->txn->task;
    const json_t *conditions = json_object_get(task->args, "where");
    const json_t *hidden = json_object_get(task->args, "hidden");
    const char *prefix = mp_json_text(task->args, "ref_prefix");
    if (json_object_get(task->args, "thread"))
        mp_buf_add(&p->probes, &(probe){BY_THREAD, .ends_clause = true}, sizeof(probe));
    if (prefix)
        find_prefix_end(prefix, &p->prefix_end);
    if (p->prefix_end.size)
        mp_buf_add(&p->probes, &(probe){BY_REF, .ends_clause = true}, sizeof(probe));
    plan_kind(p, mp_json_text(task->args, "kind"), mp_json_text(task->args, "speaker"));
    if (hidden) {
        seek(p, mp_facet_only(mp_facet_of_hidden()));
        end_clause(p, json_is_false(hidden));
    }
    for (size_t i = 0; i < json_array_size(conditions); i++)
        plan_condition(p, json_array_get(conditions, i));
    return !(p->probes.failed || p->prefix_end.failed) || mp_no_memory(p->txn->err);
}

static mp_sql query_rows(const plan *p, const probe *next, int64_t domain_id, mp_value params[3])
{
    static const char by_thread[] = "SELECT seq FROM memory WHERE domain_id = $1 AND thread = $2";
    static const char by_ref[] =
        "SELECT seq FROM memory WHERE domain_id = $1 AND ref >= $2 AND ref < $3";
    params[0] = mp_int(domain_id);
    params[1] =
        mp_text(mp_json_text(p->txn->task->args, next->way == BY_REF ? "ref_prefix" : "thread"));
    params[2] = mp_text(p->prefix_end.data);
    return next->way == BY_REF ? (mp_sql){by_ref, params, 3} : (mp_sql){by_thread, params, 2};
}

static const char size_sql[] = "SELECT next_seq FROM domain WHERE id = $1";

static void expect(const plan *p, int64_t domain_id)
{
    mp_db *db = p->txn->db;
    mp_value params[3];
    mp_db_expect(db, MP_SQL(size_sql, mp_int(domain_id)));
    for (size_t i = 0; i < MP_LENGTH(probe, p->probes); i++) {
        const probe *next = &MP_ITEMS(probe, p->probes)[i];
        if (next->way == BY_FACETS)
            mp_facets_expect_find(db, domain_id, &next->span);
        else
            mp_db_expect(db, query_rows(p, next, domain_id, params));
    }
}

static bool look_up(const plan *p, const probe *next, int64_t domain_id, mp_seq_set *found)
{
    mp_txn *txn = p->txn;
    mp_value params[3];
    if (!mp_db_may_continue(txn->db, txn->err))
        return false;
    if (next->way == BY_FACETS)
        return mp_facets_find(txn->db, domain_id, &next->span, found, txn->err);
    mp_rows rows = mp_db_query(txn->db, query_rows(p, next, domain_id, params), txn->err);
    while (mp_rows_next(&rows))
        mp_seq_set_add(found, rows.column[0].number);
    return mp_rows_end(&rows);
}

static bool find_in(const plan *p, int64_t domain_id, mp_seq_set *kept)
{
    mp_txn *txn = p->txn;
    int64_t end = 0;
    if (!mp_db_int(txn->db, MP_SQL(size_sql, mp_int(domain_id)), &end, txn->err))
        return false;
    if (end < 0 || end > MP_SEQ_MAX)
        return mp_fail_as_damage(txn->err);
    /* One allocation holds both sets. */
    size_t size = (size_t)(end / 64 + 1);
    *kept = (mp_seq_set){calloc(size, 2 * sizeof *kept->words), size};
    if (!kept->words)
        return mp_no_memory(txn->err);
    mp_seq_set found = {kept->words + size, size};
    memset(kept->words, UINT8_MAX, (size - 1) * sizeof *kept->words);
    kept->words[size - 1] = (UINT64_C(1) << end % 64) - 1;
    for (size_t i = 0; i < MP_LENGTH(probe, p->probes); i++) {
        const probe *next = &MP_ITEMS(probe, p->probes)[i];
        if (!look_up(p, next, domain_id, &found))
            return false;
        for (size_t k = 0; next->ends_clause && k < size; k++) {
            kept->words[k] &= next->excludes ? ~found.words[k] : found.words[k];
            found.words[k] = 0;
        }
    }
    return true;
}

static bool find_all(const plan *p, const mp_scope *scope, mp_candidates *candidates)
{
    mp_db *db = p->txn->db;
    candidates->sets = calloc(scope->count, sizeof *candidates->sets);
    if (!candidates->sets)
        return mp_no_memory(p->txn->err);
    candidates->domain_ids = scope->ids;
    candidates->count = scope->count;
    size_t ahead = mp_db_stride(db) / (MP_LENGTH(probe, p->probes) + 1) + 1;
    for (size_t i = 0; i < scope->count; i++) {
        for (size_t k = i;
             db->driver->remote && i % ahead == 0 && k < i + ahead && k < scope->count; k++)
            expect(p, scope->ids[k]);
        if (!find_in(p, scope->ids[i], &candidates->sets[i]))
            return false;
    }
    return true;
}

bool mp_candidates_find(mp_txn *txn, const mp_scope *scope, mp_candidates *candidates)
{
    plan p = {.txn = txn};
    *candidates = (mp_candidates){0};
    bool ok = make_plan(&p) && (!p.probes.size || !scope->count || find_all(&p, scope, candidates));
    mp_buf_free(&p.probes);
    mp_buf_free(&p.prefix_end);
    return ok;
}

const mp_seq_set *mp_candidates_in(const mp_candidates *candidates, int64_t domain_id)
{
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->domain_ids[i] == domain_id)
            return &candidates->sets[i];
    }
    return NULL;
}

void mp_candidates_free(mp_candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++)
        free(candidates->sets[i].words);
    free(candidates->sets);
}
