/* `extract`: domain by domain and batch by batch, it takes turns, asks, and stores. */
#include <inttypes.h>
#include <stdlib.h>

#include "backends/own/embedding/embed.h"
#include "backends/own/extraction/extraction.h"
#include "backends/own/transaction/table.h"

/* A call in the background is short, and one that keeps failing has met an outage. */
enum { MOST_WHEN_DUE = 4, MOST_FAILURES = 3, BATCHES_IN_A_STEP = 200 };

void mp_extraction_free(mp_extraction *x)
{
    if (!x)
        return;
    mp_claim_end(x->token);
    json_decref(x->domain);
    json_decref(x->brief);
    json_decref(x->answer);
    json_decref(x->totals);
    free(x);
}

static void count(const mp_extraction *x, const char *key, int64_t more)
{
    json_integer_set(json_object_get(x->totals, key), mp_json_int(x->totals, key) + more);
}

/* Runs `body`, and is run again after a wait. */
static mp_step transact(mp_task *task, mp_access access, mp_body *body, mp_step (*self)(mp_task *))
{
    task->resume = self;
    return mp_own_transact(task, access, body);
}

/* Other calls get their turn, and the deadline starts anew. */
static mp_step go_on(mp_task *task, mp_step (*next)(mp_task *))
{
    task->resume = next;
    task->now = mp_time_now();
    return MP_STEP_MORE;
}

static mp_step enter_domain(mp_task *task);
static mp_step find_batch(mp_task *task);

static json_t *count_backlog(mp_txn *txn)
{
    mp_backlog backlog;
    return mp_batch_count_backlog(txn, mp_json_int(txn->task->extraction->domain, "id"), &backlog)
               ? mp_own_made(txn, json_pack("{s:I,s:I,s:I}", "turns", (json_int_t)backlog.turns,
                                            "batches", (json_int_t)backlog.batches, "first_unread",
                                            (json_int_t)backlog.first_unread))
               : NULL;
}

static mp_step leave_domain(mp_task *task)
{
    mp_step step = transact(task, MP_READING, count_backlog, leave_domain);
    if (step != MP_STEP_DONE)
        return step;
    count(task->extraction, "pending", mp_json_int(task->result, "turns"));
    return go_on(task, enter_domain);
}

static int64_t count_users(const json_t *brief)
{
    const json_t *turns = json_object_get(brief, "turns");
    int64_t users = 0;
    for (size_t i = 0; i < json_array_size(turns); i++)
        users += mp_json_flag(json_array_get(turns, i), "is_users");
    return users;
}

static mp_step end_batch(mp_task *task, bool ignored)
{
    mp_extraction *x = task->extraction;
    (void)ignored;
    json_object_del(task->args, "items");
    mp_task_report(task, "extracting", x->done, x->expected > x->done ? x->expected : x->done);
    return go_on(task, find_batch);
}

static mp_step embed_facts(mp_task *task, bool has_model)
{
    return has_model ? mp_embed_fill(task, MP_FILL_WRITTEN, task->time_left_ms / 2, end_batch)
                     : end_batch(task, false);
}

/* The task's result has the new facts as its `items`. Any that get no vector here are the backlog.
 */
static mp_step give_vectors(mp_task *task)
{
    bool is_wanted = mp_json_carry(task->args, "items", task->result, "items") &&
                     mp_embed_choose(task) == MP_STEP_DONE && mp_embedder_of(task) &&
                     mp_embed_is_worth_asking(task);
    return is_wanted ? mp_embed_prepare(task, embed_facts) : end_batch(task, false);
}

/* Whether the batch is still this call's. It is not once its domain has been erased. */
static bool check_hold(mp_txn *txn, bool *is_held)
{
    const mp_extraction *x = txn->task->extraction;
    mp_domain domain;
    *is_held = false;
    return mp_domain_lock_for_upkeep(txn, x->batch.domain_id, &domain) &&
           (!domain.id || mp_batch_is_held(txn, &x->batch, x->token, is_held));
}

/* If anything that the model was shown has gone or changed, its answer may hold that, and is
 * dropped. */
static json_t *store_answer(mp_txn *txn)
{
    const mp_extraction *x = txn->task->extraction;
    bool is_held = false;
    bool holds = false;
    if (!check_hold(txn, &is_held) ||
        (is_held && !mp_brief_check(txn, x->batch.domain_id, x->brief, &holds)))
        return NULL;
    if (!holds)
        return !is_held || mp_batch_give_up(txn, &x->batch, 0, 0) ? json_null() : NULL;
    return mp_batch_finish(txn, &x->batch)
               ? mp_extraction_apply(txn, x->batch.domain_id, x->brief, x->answer)
               : NULL;
}

static mp_step commit(mp_task *task)
{
    static const char *const counts[] = {"added", "replaced", "retracted", "rejected"};
    mp_extraction *x = task->extraction;
    mp_step step = transact(task, MP_WRITING, store_answer, commit);
    if (step != MP_STEP_DONE)
        return step;
    for (size_t i = 0; i < MP_COUNT(counts); i++)
        count(x, counts[i], mp_json_int(task->result, counts[i]));
    x->failures = json_is_null(task->result) ? x->failures + 1 : 0;
    x->new_failures = 0;
    x->done += json_is_null(task->result) ? 0 : count_users(x->brief);
    return mp_json_int(task->result, "added") ? go_on(task, give_vectors) : end_batch(task, true);
}

/* Where the model keeps failing on the turns themselves, halving finds the one that it fails on. */
static int64_t find_middle(const mp_extraction *x)
{
    const json_t *turns = json_object_get(x->brief, "turns");
    int status = x->failure.http.status;
    int64_t left = count_users(x->brief) / 2;
    bool is_of_turns = x->failure.code == MP_UNREADABLE_ANSWER || status == 400 || status == 413;
    /* A host's function does not say why it failed, nor a slow model why it is slow. */
    bool may_be = !x->caller->extractor->target.base_url || x->failure.code == MP_TIMEOUT;
    if (!left || !(is_of_turns ? x->batch.failures > 0 : may_be && x->batch.failures > 1))
        return 0;
    for (size_t i = 0; i < json_array_size(turns); i++) {
        const json_t *turn = json_array_get(turns, i);
        if (mp_json_flag(turn, "is_users") && !left--)
            return mp_json_int(turn, "seq") > x->batch.first ? mp_json_int(turn, "seq") : 0;
    }
    return 0;
}

static json_t *note_failure(mp_txn *txn)
{
    const mp_extraction *x = txn->task->extraction;
    bool is_held = false;
    return check_hold(txn, &is_held) &&
                   (!is_held || mp_batch_give_up(txn, &x->batch, x->token, find_middle(x)))
               ? json_null()
               : NULL;
}

static mp_step give_up(mp_task *task)
{
    mp_step step = transact(task, MP_WRITING, note_failure, give_up);
    return step == MP_STEP_DONE ? go_on(task, find_batch) : step;
}

static mp_step after_answer(mp_task *task, bool succeeded)
{
    mp_extraction *x = task->extraction;
    count(x, "calls", 1);
    if (succeeded)
        return go_on(task, commit);
    x->failure = *task->err;
    /* A batch that gets a bad answer again is no sign of an outage, and a timeout is a sure one. */
    int weight = task->err->code == MP_UNREADABLE_ANSWER && x->batch.failures ? 0
                 : task->err->code == MP_TIMEOUT                              ? MOST_FAILURES
                                                                              : 1;
    x->failures += weight;
    x->new_failures += x->batch.failures ? 0 : weight;
    return go_on(task, give_up);
}

static bool choose(mp_txn *txn, mp_batch *batch)
{
    const mp_extraction *x = txn->task->extraction;
    return mp_batch_choose(txn, mp_json_int(x->domain, "id"), x->token,
                           mp_json_int(x->domain, "end"), batch);
}

static json_t *take_batch(mp_txn *txn)
{
    const mp_extraction *x = txn->task->extraction;
    mp_domain domain;
    mp_batch batch;
    if (!mp_domain_lock_for_upkeep(txn, mp_json_int(x->domain, "id"), &domain) ||
        !choose(txn, &batch))
        return NULL;
    if (!domain.id || batch.last < batch.first)
        return json_null();
    json_t *brief = mp_batch_take(txn, &batch, x->token) ? mp_brief_make(txn, &batch) : NULL;
    bool is_empty = brief && !mp_brief_has_substance(brief);
    json_t *taken =
        brief && (!is_empty || mp_batch_finish(txn, &batch))
            ? mp_own_made(txn, json_pack("{s:I,s:I,s:I,s:O,s:b}", "first", (json_int_t)batch.first,
                                         "last", (json_int_t)batch.last, "failures",
                                         (json_int_t)batch.failures, "brief", brief, "is_empty",
                                         is_empty))
            : NULL;
    json_decref(brief);
    return taken;
}

static mp_step claim(mp_task *task)
{
    mp_extraction *x = task->extraction;
    mp_step step = transact(task, MP_WRITING, take_batch, claim);
    const json_t *taken = task->result;
    if (step != MP_STEP_DONE || json_is_null(taken))
        return step == MP_STEP_DONE ? leave_domain(task) : step;
    x->batch = (mp_batch){mp_json_int(x->domain, "id"), mp_json_int(taken, "first"),
                          mp_json_int(taken, "last"), .failures = mp_json_int(taken, "failures")};
    json_decref(x->brief);
    x->brief = json_incref(json_object_get(taken, "brief"));
    x->batches++;
    if (!mp_json_flag(taken, "is_empty"))
        return mp_extraction_ask(task, after_answer);
    x->done += count_users(x->brief);
    return end_batch(task, true);
}

/* Most calls in a running chat find nothing due, and so take no lock. */
static json_t *look_for_batch(mp_txn *txn)
{
    mp_batch batch;
    return choose(txn, &batch) ? json_boolean(batch.last >= batch.first) : NULL;
}

static mp_step find_batch(mp_task *task)
{
    const mp_extraction *x = task->extraction;
    if (x->failures >= MOST_FAILURES ||
        (mp_json_flag(task->args, "when_due") && x->batches >= MOST_WHEN_DUE))
        return leave_domain(task);
    mp_step step = transact(task, MP_READING, look_for_batch, find_batch);
    return step != MP_STEP_DONE         ? step
           : json_is_true(task->result) ? claim(task)
                                        : leave_domain(task);
}

static json_t *measure_some(mp_txn *txn)
{
    const mp_extraction *x = txn->task->extraction;
    int64_t end = mp_json_int(x->domain, "end");
    mp_batch batch = x->batch;
    json_int_t calls = 0;
    for (int i = 0; i < BATCHES_IN_A_STEP && batch.first < end; i++, batch.first = batch.last + 1) {
        if (!mp_batch_measure(txn, end, &batch, &(bool){false}))
            return NULL;
        calls += batch.users > 0;
    }
    return mp_own_made(txn,
                       json_pack("{s:I,s:I}", "calls", calls, "first", (json_int_t)batch.first));
}

static mp_step estimate(mp_task *task)
{
    mp_extraction *x = task->extraction;
    mp_step step = transact(task, MP_READING, measure_some, estimate);
    if (step != MP_STEP_DONE)
        return step;
    count(x, "calls", mp_json_int(task->result, "calls"));
    x->batch.first = mp_json_int(task->result, "first");
    return x->batch.first < mp_json_int(x->domain, "end") ? go_on(task, estimate)
                                                          : leave_domain(task);
}

static mp_step begin_work(mp_task *task)
{
    mp_extraction *x = task->extraction;
    mp_step step = transact(task, MP_READING, count_backlog, begin_work);
    if (step != MP_STEP_DONE)
        return step;
    x->expected += mp_json_int(task->result, "turns");
    x->batches = 0;
    if (!mp_json_flag(task->args, "dry_run"))
        return find_batch(task);
    count(x, "calls", mp_json_int(task->result, "batches"));
    x->batch = (mp_batch){mp_json_int(x->domain, "id"),
                          .first = mp_json_int(task->result, "first_unread")};
    return estimate(task);
}

/* Rooms belong to no account, and so are not among them. */
static json_t *find_domain(mp_txn *txn)
{
    static const char sql[] =
        "SELECT d.id, d.name, a.name, d.next_seq FROM domain d CROSS JOIN account a"
        " WHERE d.id >= $1 AND d.id <= $2 AND d.name IS NOT NULL AND a.id = d.account_id + 0"
        " AND ($3 = 1 OR a.name = $4) AND (d.first_unread < d.next_seq"
        "  OR EXISTS (SELECT 1 FROM batch b WHERE b.domain_id = d.id)) ORDER BY d.id LIMIT 1";
    static const mp_column columns[] = {{"id", .form = MP_AS_INTEGER},
                                        {.key = "name"},
                                        {.key = "account"},
                                        {"end", .form = MP_AS_INTEGER},
                                        {0}};
    const mp_task *task = txn->task;
    int64_t first = task->extraction->next_id;
    if (task->domain && !mp_domain_find_id(txn, task->domain, &first))
        return NULL;
    return mp_table_list(txn, "rows",
                         MP_SQL(sql, mp_int(first), mp_int(task->domain ? first : INT64_MAX),
                                mp_int(mp_json_flag(task->args, "all_accounts")),
                                mp_text(task->target->account)),
                         columns);
}

static mp_step finish(mp_task *task)
{
    const mp_extraction *x = task->extraction;
    if (!x->failure.code)
        return mp_task_finish(task, json_incref(x->totals));
    *task->err = x->failure;
    if (mp_json_int(x->totals, "added"))
        mp_error_prefix(task->err, "%" PRId64 " facts were stored from other turns, but: ",
                        mp_json_int(x->totals, "added"));
    return MP_STEP_FAILED;
}

/* It works as the domain's owner, so as to take the locks that its writers take. */
static mp_step enter_domain(mp_task *task)
{
    mp_extraction *x = task->extraction;
    task->target = x->caller;
    task->domain = mp_json_text(task->args, "domain");
    if (!x->next_id || x->new_failures >= MOST_FAILURES)
        return finish(task);
    mp_step step = transact(task, MP_READING, find_domain, enter_domain);
    if (step != MP_STEP_DONE)
        return step;
    json_decref(x->domain);
    x->domain = json_incref(json_array_get(json_object_get(task->result, "rows"), 0));
    if (!x->domain)
        return finish(task);
    x->next_id = task->domain ? 0 : mp_json_int(x->domain, "id") + 1;
    x->failures = 0;
    x->owner = *x->caller;
    x->owner.account = mp_json_text(x->domain, "account");
    task->target = &x->owner;
    task->domain = mp_json_text(x->domain, "name");
    return begin_work(task);
}

mp_step mp_own_extract(mp_task *task)
{
    mp_extraction *x = task->extraction = calloc(1, sizeof *x);
    if (!x)
        return mp_task_finish(task, NULL);
    x->token = mp_claim_begin();
    x->caller = task->target;
    x->next_id = 1;
    x->totals = json_pack("{s:i,s:i,s:i,s:i,s:i,s:i}", "added", 0, "replaced", 0, "retracted", 0,
                          "rejected", 0, "pending", 0, "calls", 0);
    return x->totals ? enter_domain(task) : mp_task_finish(task, NULL);
}
