/* Checks the facts and retractions that the extractor has proposed, and stores those that pass. */
#include <stdlib.h>

#include "backends/own/extraction/extraction.h"
#include "backends/own/facts/source.h"
#include "backends/own/memories/intake.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/history.h"
#include "base/array.h"
#include "base/text.h"
#include "chat/secrets.h"

enum { LONGEST_FACT = 1000 };

typedef struct {
    mp_txn *txn;
    int64_t domain_id;
    const json_t *brief;
    json_t *items;
    json_int_t replaced;
    json_int_t retracted;
    json_int_t rejected;
} applier;

/* A fact or a retraction that has passed the checks. */
typedef struct {
    json_t *fact;    /* NULL for a retraction. */
    json_t *targets; /* Of the brief's `known`. */
    json_t *quote;   /* As the user spelt it. */
    const json_t *turn;
    mp_time said_at;
    size_t order;
} proposal;

static void free_proposal(proposal *p)
{
    json_decref(p->fact);
    json_decref(p->targets);
    json_decref(p->quote);
}

/* Sets `*is_valid` to false unless that `n` was shown. */
static bool add_target(const applier *self, proposal *p, const json_t *n, bool *is_valid)
{
    json_t *known = json_integer_value(n) > 0
                        ? json_array_get(json_object_get(self->brief, "known"),
                                         (size_t)json_integer_value(n) - 1)
                        : NULL;
    *is_valid &= known != NULL;
    return !known || json_array_append(p->targets, known) == 0;
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

static bool read_expiry(const applier *self, const json_t *given, mp_time *expiry)
{
    const mp_zone *zone = self->txn->task->target->zone;
    bool is_date = false;
    if (is_absent(given) || mp_json_is(given, ""))
        return true;
    if (!json_is_string(given) ||
        !mp_zone_parse_time(zone, json_string_value(given), expiry, &is_date))
        return false;
    *expiry = is_date ? mp_zone_end_of_day(zone, *expiry) : *expiry;
    return true;
}

static bool is_fit_text(const applier *self, json_t *text, bool *is_valid)
{
    const char *start = json_string_value(text);
    size_t size = json_string_length(text);
    *is_valid &= start && strlen(start) == size && !mp_text_is_blank(start, size) &&
                 mp_text_length(start, size) <= LONGEST_FACT && !strstr(start, MP_SECRET_MARK);
    if (!*is_valid || !self->txn->task->target->redacts)
        return true;
    json_t *redacted = mp_redacted(text);
    *is_valid = redacted == text;
    json_decref(redacted);
    return redacted != NULL;
}

static bool read_fact(const applier *self, const json_t *given, proposal *p, bool *is_valid)
{
    static const char *const inherited[] = {"timestamp", "date_only", "thread", "author",
                                            "metadata"};
    const json_t *replaces = json_object_get(given, "replaces");
    const json_t *standing = json_object_get(given, "standing");
    mp_time expiry = MP_NEVER;
    *is_valid = (is_absent(replaces) || json_is_array(replaces)) &&
                json_array_size(replaces) <= MP_MAX_SUPERSEDED &&
                (is_absent(standing) || json_is_boolean(standing)) &&
                read_expiry(self, json_object_get(given, "expires"), &expiry);
    bool ok = is_fit_text(self, json_object_get(given, "text"), is_valid);
    for (size_t i = 0; ok && *is_valid && i < json_array_size(replaces); i++)
        ok = add_target(self, p, json_array_get(replaces, i), is_valid);
    mp_span text = mp_json_span(given, "text");
    *is_valid =
        *is_valid && mp_brief_backs_numbers(self->brief, p->targets, text.start, p->said_at);
    if (!ok || !*is_valid)
        return ok;
    text = mp_span_trim(text);
    p->fact = json_pack("{s:s%,s:s,s:b}", "content", text.start, text.size, "domain",
                        self->txn->task->domain, "standing", json_is_true(standing));
    ok = p->fact && (expiry == MP_NEVER ||
                     mp_json_put_text(p->fact, "expires_at", mp_time_format(expiry).text));
    for (size_t i = 0; ok && i < MP_COUNT(inherited); i++)
        ok = mp_json_carry(p->fact, inherited[i], json_object_get(p->turn, "memory"), inherited[i]);
    return ok;
}

static bool read_proposal(applier *self, const json_t *given, bool is_fact, mp_buf *proposals)
{
    proposal p = {.targets = json_array(), .order = proposals->size};
    mp_span words = {0};
    bool ok = p.targets &&
              mp_brief_find_quote(self->brief, json_object_get(given, "quote"), &p.turn, &words);
    bool is_valid = ok && p.turn;
    if (is_valid) {
        p.said_at = mp_memory_date(json_object_get(p.turn, "memory"));
        p.quote = json_stringn(words.start, words.size);
        ok = p.quote && (is_fact ? read_fact(self, given, &p, &is_valid)
                                 : add_target(self, &p, json_object_get(given, "n"), &is_valid));
    }
    self->rejected += !is_valid;
    if (ok && is_valid)
        mp_buf_add(proposals, &p, sizeof p);
    if (!ok || !is_valid || proposals->failed)
        free_proposal(&p);
    return (ok && !proposals->failed) || mp_no_memory(self->txn->err);
}

static int as_said(const void *left, const void *right)
{
    const proposal *a = left;
    const proposal *b = right;
    int64_t turns = mp_json_int(a->turn, "seq") - mp_json_int(b->turn, "seq");
    if (a->said_at != b->said_at)
        return a->said_at < b->said_at ? -1 : 1;
    return turns ? (turns > 0) - (turns < 0) : (a->order > b->order) - (a->order < b->order);
}

/* Leaves `*live` NULL if it has no live version. */
static bool load_live(const applier *self, mp_row_key *key, json_t **live)
{
    bool ok = true;
    *live = mp_row_load_if_there(self->txn, *key, &ok);
    return ok && mp_history_follow(self->txn, key, live);
}

/* An old chat that arrives late must not bring back a fact that has ended since it was said. */
static bool find_outdated_twin(const applier *self, const proposal *p, mp_id fingerprint,
                               mp_row_key *twin)
{
    static const char sql[] =
        "SELECT max(m.seq) FROM memory m CROSS JOIN memory heir WHERE m.domain_id = $1"
        " AND m.superseded_by > $2 AND m.fingerprint = $3 AND heir.id = m.superseded_by"
        " AND heir.domain_id = $1 AND coalesce(heir.updated_at, heir.timestamp) > $4";
    *twin = (mp_row_key){self->domain_id, -1};
    return mp_db_int(self->txn->db,
                     MP_SQL(sql, mp_int(self->domain_id), mp_blob("", 0),
                            mp_blob(&fingerprint, sizeof fingerprint), mp_int(p->said_at)),
                     &twin->seq, self->txn->err);
}

/* A fact that two threads have said belongs to neither, so deleting one of them must leave it. */
static bool leave_thread(const applier *self, const proposal *p, mp_row_key key)
{
    json_t *old = mp_row_load(self->txn, key);
    const json_t *thread = json_object_get(old, "thread");
    if (!old || !thread || !json_object_get(old, "source") ||
        json_equal(thread, json_object_get(p->fact, "thread"))) {
        json_decref(old);
        return old != NULL;
    }
    json_t *fact = mp_own_made(self->txn, mp_json_shallow_copy(old));
    json_object_del(fact, "thread");
    bool ok = fact && mp_own_rewrite(self->txn, key, old, fact);
    json_decref(fact);
    json_decref(old);
    return ok;
}

typedef enum { IS_NEW, IS_SAID_AGAIN, IS_OUTDATED, HAS_NO_ROOM } outcome;

static bool take_in(const applier *self, const proposal *p, mp_intake *intake,
                    mp_incoming *incoming, outcome *how)
{
    mp_repeat repeat;
    mp_row_key twin;
    if (!mp_intake_make_way(intake, p->fact, "") ||
        !mp_intake_find_repeat(intake, incoming, &repeat))
        return false;
    if (repeat.key.domain_id) {
        *how = IS_SAID_AGAIN;
        incoming->key = repeat.key;
        incoming->id = repeat.id;
        return mp_intake_say_again(intake, repeat.key, p->fact, p->said_at);
    }
    if (!find_outdated_twin(self, p, incoming->fingerprint, &twin))
        return false;
    *how = twin.seq >= 0 ? IS_OUTDATED : mp_intake_has_room(intake, p->fact) ? IS_NEW : HAS_NO_ROOM;
    incoming->key = twin;
    return *how != IS_NEW || mp_intake_add(intake, incoming);
}

/* Of the new fact and the one that it replaces, the one said earlier is superseded. Two facts from
 * one turn may both replace the same old one, and do not supersede each other. */
static bool replace(applier *self, const proposal *p, const mp_incoming *stored,
                    const json_t *target, bool *is_live)
{
    mp_row_key key = {self->domain_id, mp_json_int(target, "seq")};
    json_t *old = NULL;
    json_t *own = mp_row_load(self->txn, stored->key);
    bool ok = own && load_live(self, &key, &old);
    bool is_rival = ok && old && key.seq != stored->key.seq &&
                    !json_equal(json_object_get(json_object_get(old, "source"), "id"),
                                json_object_get(json_object_get(p->turn, "memory"), "id"));
    if (is_rival) {
        *is_live = mp_memory_date(own) >= mp_memory_date(old);
        self->replaced += *is_live;
        ok = *is_live ? mp_history_mark(self->txn, key, stored->id)
                      : mp_history_mark(self->txn, stored->key, mp_row_id(old));
        ok = ok &&
             (!*is_live || mp_history_inherit_standing(self->txn, self->domain_id, stored->id));
    }
    json_decref(own);
    json_decref(old);
    return ok;
}

static bool store(applier *self, const proposal *p)
{
    mp_txn *txn = self->txn;
    mp_id turn = mp_row_id(json_object_get(p->turn, "memory"));
    const char *quote = json_string_value(p->quote);
    mp_incoming incoming = {p->fact, "", .id = mp_id_new()};
    outcome how = HAS_NO_ROOM;
    mp_intake intake;
    if (mp_row_is_expired(txn->task, p->fact))
        return true;
    bool ok = mp_intake_open(&intake, txn, txn->task->domain, false) &&
              take_in(self, p, &intake, &incoming, &how);
    if (!mp_intake_close(&intake, ok))
        return false;
    self->rejected += how == HAS_NO_ROOM;
    if (how == IS_NEW)
        ok = mp_source_set(txn, incoming.key, turn, quote) &&
             (mp_json_push(self->items, json_pack("{s:s,s:s}", "id", mp_id_format(incoming.id).text,
                                                  "domain", txn->task->domain)) ||
              mp_no_memory(txn->err));
    else if (how != HAS_NO_ROOM)
        ok = mp_source_add(txn, incoming.key, turn, quote) && leave_thread(self, p, incoming.key);
    bool is_live = how == IS_NEW || how == IS_SAID_AGAIN;
    for (size_t i = 0; ok && is_live && i < json_array_size(p->targets); i++)
        ok = replace(self, p, &incoming, json_array_get(p->targets, i), &is_live);
    return ok;
}

/* One that has been replaced meanwhile, or said again since, stays as it is. */
static bool retract(applier *self, const proposal *p)
{
    static const char sql[] =
        "UPDATE memory SET superseded_by = id, updated_at = $3 WHERE domain_id = $1 AND seq = $2"
        " AND superseded_by IS NULL AND coalesce(updated_at, timestamp) <= $3 RETURNING 1";
    int64_t count = 0;
    mp_value seq = mp_int(mp_json_int(json_array_get(p->targets, 0), "seq"));
    bool ok =
        mp_db_int(self->txn->db, MP_SQL(sql, mp_int(self->domain_id), seq, mp_int(p->said_at)),
                  &count, self->txn->err);
    self->retracted += count;
    return ok;
}

json_t *mp_extraction_apply(mp_txn *txn, int64_t domain_id, const json_t *brief,
                            const json_t *answer)
{
    const json_t *facts = json_object_get(answer, "facts");
    const json_t *retracts = json_object_get(answer, "retracts");
    applier self = {txn, domain_id, brief, .items = mp_own_made(txn, json_array())};
    mp_buf proposals = {0};
    bool ok = self.items != NULL;
    for (size_t i = 0; ok && i < json_array_size(facts); i++)
        ok = read_proposal(&self, json_array_get(facts, i), true, &proposals);
    for (size_t i = 0; ok && i < json_array_size(retracts); i++)
        ok = read_proposal(&self, json_array_get(retracts, i), false, &proposals);
    proposal *all = MP_ITEMS(proposal, proposals);
    size_t count = MP_LENGTH(proposal, proposals);
    if (count)
        qsort(all, count, sizeof *all, as_said);
    for (size_t i = 0; i < count; i++) {
        ok = ok && mp_db_may_continue(txn->db, txn->err) &&
             (all[i].fact ? store : retract)(&self, &all[i]);
        free_proposal(&all[i]);
    }
    json_t *result =
        ok ? mp_own_made(txn, json_pack("{s:O,s:I,s:I,s:I,s:I}", "items", self.items, "added",
                                        (json_int_t)json_array_size(self.items), "replaced",
                                        self.replaced, "retracted", self.retracted, "rejected",
                                        self.rejected))
           : NULL;
    mp_buf_free(&proposals);
    json_decref(self.items);
    return result;
}
