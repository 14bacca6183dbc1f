/* `capture`: stores what is new at a conversation's end, and supersedes the branch that it left. */
#include <stdlib.h>

#include "backends/own/facts/source.h"
#include "backends/own/memories/intake.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/history.h"
#include "backends/own/threads/place.h"
#include "base/array.h"
#include "chat/conversation.h"

/* Of a longer history, only this many messages serve to find the place. */
enum { HISTORY_USED = 64 };

/* With no thread, an equal conversation is a retry for this long. A tool loop may take longer. */
#define RETRY_TIME (10 * MP_MINUTE)
#define LOOP_TIME MP_DAY

typedef struct {
    mp_intake intake;
    mp_trail trail;
    mp_placing list;
    const json_t *items;
    const char *thread;
    mp_time said_at;
    json_t *outcomes;
} capturing;

static const json_t *conversation_of(const mp_txn *txn)
{
    return json_object_get(txn->task->args, "conversation");
}

static const json_t *turn_at(const mp_txn *txn, size_t at)
{
    return json_array_get(json_object_get(conversation_of(txn), "turns"), at);
}

static size_t end_of(const mp_txn *txn)
{
    return (size_t)mp_json_int(conversation_of(txn), "end");
}

static bool add_stored_turn(capturing *c, int64_t seq)
{
    json_t *memory = mp_row_load(c->intake.txn, (mp_row_key){c->intake.domain.id, seq});
    if (!memory)
        return false;
    bool is_users = !mp_json_is(json_object_get(memory, "speaker"), "assistant");
    ptrdiff_t at =
        mp_trail_add(&c->trail, mp_mark_count(&c->trail) - 1,
                     mp_trail_key(&c->trail, is_users, mp_json_text(memory, "content"), NULL));
    if (at != MP_NO_MARK) {
        mp_mark_at(&c->trail, at)->flags |= MP_MARK_IS_LIVE | MP_MARK_WAS_STORED;
        mp_id_parse(mp_json_text(memory, "id"), &mp_mark_at(&c->trail, at)->memory);
    }
    json_decref(memory);
    return at != MP_NO_MARK || mp_no_memory(c->intake.txn->err);
}

/* A thread that was imported, copied or written has turns and no trail yet. */
static bool trace_stored_turns(capturing *c)
{
    static const char sql[] =
        "SELECT seq FROM (SELECT seq FROM memory WHERE domain_id = $1 AND thread = $2"
        " AND writer = $3 AND speaker IS NOT NULL AND is_document = 0 AND superseded_by IS NULL"
        " ORDER BY seq DESC LIMIT $4) latest ORDER BY seq";
    mp_txn *txn = c->intake.txn;
    const mp_domain *domain = &c->intake.domain;
    mp_buf seqs = {0};
    bool ok = mp_row_list_seqs(txn,
                               MP_SQL(sql, mp_int(domain->id), mp_text(c->thread),
                                      mp_text(domain->writer), mp_int(HISTORY_USED)),
                               &seqs);
    for (size_t i = 0; ok && i < MP_LENGTH(int64_t, seqs); i++) {
        mp_row_expect_some(txn, domain->id, MP_ITEMS(int64_t, seqs), MP_LENGTH(int64_t, seqs), i);
        ok = add_stored_turn(c, MP_ITEMS(int64_t, seqs)[i]);
    }
    mp_buf_free(&seqs);
    return ok;
}

/* With no thread, the end has a trail of its own, named by its first `ref`: a hash of all that the
 * user has said up to there. */
static bool load_passing_trail(capturing *c)
{
    mp_txn *txn = c->intake.txn;
    if (!mp_trail_load(&c->trail, txn, &c->intake.domain,
                       mp_json_text(json_array_get(c->items, 0), "ref")))
        return false;
    if (json_object_get(turn_at(txn, end_of(txn)), "id"))
        return true;
    c->trail.expires_at = txn->task->now + LOOP_TIME;
    ptrdiff_t head = mp_trail_head(&c->trail);
    return head == MP_NO_MARK ||
           llabs(c->said_at - mp_mark_at(&c->trail, head)->said_at) <=
               (c->list.is_under_way ? LOOP_TIME : RETRY_TIME) ||
           mp_trail_clear(&c->trail);
}

static bool load_trail(capturing *c)
{
    if (!c->thread)
        return load_passing_trail(c);
    return mp_trail_load(&c->trail, c->intake.txn, &c->intake.domain, c->thread) &&
           (mp_mark_count(&c->trail) || trace_stored_turns(c));
}

static bool place(capturing *c)
{
    mp_txn *txn = c->intake.txn;
    size_t end = end_of(txn);
    size_t first = !c->thread ? end : end > HISTORY_USED ? end - HISTORY_USED : 0;
    c->list.end = end - first;
    c->list.count = json_array_size(json_object_get(conversation_of(txn), "turns")) - first;
    c->list.messages = calloc(c->list.count, sizeof *c->list.messages);
    for (size_t i = 0; c->list.messages && i < c->list.count; i++) {
        const json_t *turn = turn_at(txn, first + i);
        c->list.messages[i].key =
            mp_trail_key(&c->trail, mp_turn_is_users(turn), mp_json_text(turn, "text"),
                         mp_json_text(turn, "id"));
    }
    return (c->list.messages && mp_trail_place(&c->trail, &c->list)) || mp_no_memory(txn->err);
}

/* The item's own `ref` would be taken whenever the same conversation is had again. */
static bool store(capturing *c, mp_mark *mark, json_t *item)
{
    mp_intake *intake = &c->intake;
    mp_incoming incoming = {mp_json_shallow_copy(item), intake->domain.writer, .id = mp_id_new()};
    json_t *memory = (json_t *)incoming.memory;
    bool ok = (mp_json_put(memory, "ref",
                           json_sprintf(MP_CAPTURED_PREFIX "%s", mp_id_format(incoming.id).text)) ||
               mp_no_memory(intake->txn->err)) &&
              mp_intake_check_room(intake, memory) && mp_intake_add(intake, &incoming);
    json_decref(memory);
    mark->memory = incoming.id;
    mark->flags |= MP_MARK_WAS_STORED;
    mark->is_changed = true;
    return ok;
}

static bool store_end(capturing *c)
{
    mp_txn *txn = c->intake.txn;
    for (size_t i = c->list.end; i < c->list.count; i++) {
        mp_mark *mark = mp_mark_at(&c->trail, c->list.messages[i].mark);
        bool is_new = !(mark->flags & MP_MARK_WAS_STORED);
        mark->said_at = is_new ? c->said_at : mark->said_at;
        if (!mp_turn_has_words(turn_at(txn, end_of(txn) + i - c->list.end)))
            continue;
        if (!mp_db_may_continue(txn->db, txn->err) ||
            (is_new && !store(c, mark, json_array_get(c->items, json_array_size(c->outcomes)))))
            return false;
        if (!mp_json_push(c->outcomes, json_pack("{s:b,s:s}", "stored", is_new, "id",
                                                 mp_id_format(mark->memory).text)))
            return mp_no_memory(txn->err);
    }
    return true;
}

static bool note_superseded(const capturing *c, mp_id successor, mp_id replaced)
{
    for (size_t i = 0; i < json_array_size(c->outcomes); i++) {
        json_t *outcome = json_array_get(c->outcomes, i);
        if (mp_json_is(json_object_get(outcome, "id"), mp_id_format(successor).text))
            return ((json_object_get(outcome, "superseded") ||
                     mp_json_put(outcome, "superseded", json_array())) &&
                    mp_json_push(json_object_get(outcome, "superseded"),
                                 json_string(mp_id_format(replaced).text))) ||
                   mp_no_memory(c->intake.txn->err);
    }
    return true;
}

/* With no `successor`, its memory is live again. */
static bool change_side(capturing *c, mp_mark *mark, const mp_mark *successor)
{
    mp_txn *txn = c->intake.txn;
    mp_row_key key = {0};
    if ((mark->flags & MP_MARK_WAS_STORED) &&
        !mp_row_find(txn, mp_json_text(json_array_get(c->items, 0), "domain"), mark->memory, &key))
        return false;
    if (!key.domain_id)
        return true;
    if (mark->key.is_users &&
        !mp_sources_follow_branch(txn, key.domain_id, mark->memory, !successor))
        return false;
    return successor ? mp_history_mark(txn, key, successor->memory) &&
                           note_superseded(c, successor->memory, mark->memory)
                     : mp_history_unmark(txn, key);
}

/* Makes the path to the list's last message the live one. If that is on the live path already, the
 * call is a retry, however late, and what came after it stays. */
static bool follow_branch(capturing *c, ptrdiff_t head, ptrdiff_t known)
{
    const mp_trail *trail = &c->trail;
    const mp_mark *successor = NULL;
    ptrdiff_t fork = c->list.messages[c->list.count - 1].mark;
    if (mp_mark_at(trail, fork)->flags & MP_MARK_IS_LIVE)
        return true;
    while (fork != MP_NO_MARK && !(mp_mark_at(trail, fork)->flags & MP_MARK_IS_LIVE)) {
        mp_mark *joined = mp_mark_at(trail, fork);
        joined->flags |= MP_MARK_IS_LIVE;
        joined->is_changed = true;
        successor = joined->flags & MP_MARK_WAS_STORED ? joined : successor;
        if (fork < known && !change_side(c, joined, NULL))
            return false;
        fork = joined->parent;
    }
    for (; head > fork; head = mp_mark_at(trail, head)->parent) {
        mp_mark *left = mp_mark_at(trail, head);
        left->flags &= ~(unsigned)MP_MARK_IS_LIVE;
        left->is_changed = true;
        if (successor && !change_side(c, left, successor))
            return false;
    }
    return true;
}

static json_t *capture(mp_txn *txn)
{
    const json_t *items = json_object_get(txn->task->args, "items");
    const json_t *first = json_array_get(items, 0);
    capturing c = {
        .list.is_under_way = mp_json_flag(conversation_of(txn), "is_under_way"),
        .items = items,
        .thread = mp_json_text(first, "thread"),
        .said_at = mp_json_time(first, "timestamp", txn->task->now),
        .outcomes = mp_own_made(txn, json_array()),
    };
    if (!c.outcomes)
        return NULL;
    bool ok =
        mp_intake_open(&c.intake, txn, mp_json_text(first, "domain"), false) && load_trail(&c);
    ptrdiff_t head = mp_trail_head(&c.trail);
    ptrdiff_t known = mp_mark_count(&c.trail);
    ok = ok && place(&c) && store_end(&c) && follow_branch(&c, head, known) &&
         mp_trail_save(&c.trail);
    json_t *result = mp_intake_close(&c.intake, ok)
                         ? mp_own_made(txn, json_pack("{s:O}", "items", c.outcomes))
                         : NULL;
    json_decref(c.outcomes);
    free(c.list.messages);
    mp_trail_free(&c.trail);
    return result;
}

mp_step mp_own_capture(mp_task *task)
{
    return mp_own_embed_after(task, mp_own_transact(task, MP_WRITING, capture));
}
