/* What the extractor is shown of a batch: its turns, and the facts that they may bear on. */
#include <stdlib.h>

#include "backends/own/extraction/extraction.h"
#include "backends/own/facts/nearest.h"
#include "backends/own/facts/source.h"
#include "base/array.h"
#include "base/text.h"
#include "chat/given.h"
#include "chat/speaker.h"
#include "chat/utterance.h"
#include "search/ranking/rank.h"

enum { MOST_KNOWN = 100, MOST_STANDING = 40, NEAREST = 4, FACT_SHOWN = 500 };

/* Of a long text, the middle is most likely something pasted. */
static json_t *shown(const mp_txn *txn, const json_t *memory, size_t most)
{
    json_t *content = json_object_get(memory, "content");
    json_t *whole = mp_target_redact(txn->task->target, content);
    const char *text = json_string_value(whole);
    size_t size = json_string_length(whole);
    size_t length = mp_text_length(text, size);
    if (length <= most)
        return whole;
    json_t *cut = json_sprintf("%.*s " MP_GAP " %s", (int)mp_text_prefix(text, size, most / 2),
                               text, text + mp_text_prefix(text, size, length - most / 2));
    json_decref(whole);
    return cut;
}

/* Two chats at once are shown one after the other. */
static size_t place_for(const json_t *turns, const json_t *memory)
{
    const char *thread = mp_json_span(memory, "thread").start;
    for (size_t at = json_array_size(turns); at; at--) {
        if (strcmp(thread,
                   mp_json_span(json_object_get(json_array_get(turns, at - 1), "memory"), "thread")
                       .start) == 0)
            return at;
    }
    return json_array_size(turns);
}

static bool add_turn(mp_txn *txn, mp_row_key key, json_t *turns)
{
    json_t *memory = mp_row_load(txn, key);
    if (!memory)
        return false;
    bool is_users = mp_speaker_is_user(mp_json_text(memory, "speaker"));
    json_t *turn =
        json_pack("{s:I,s:s,s:b,s:o,s:O}", "seq", (json_int_t)key.seq, "digest",
                  mp_given_digest(memory).text, "is_users", is_users, "text",
                  shown(txn, memory, is_users ? MP_USERS_TURN_SHOWN : MP_OTHERS_TURN_SHOWN),
                  "memory", memory);
    json_object_del(memory, "content");
    bool ok = json_array_insert_new(turns, place_for(turns, memory), turn) == 0;
    json_decref(memory);
    return ok || mp_no_memory(txn->err);
}

typedef struct {
    mp_txn *txn;
    int64_t domain_id;
    mp_seq_set live; /* The facts that may be shown. */
    size_t count;
    int64_t seqs[MOST_KNOWN];
} knowledge;

static void know(knowledge *k, int64_t seq)
{
    size_t i = 0;
    while (i < k->count && k->seqs[i] != seq)
        i++;
    if (i == k->count && i < MOST_KNOWN)
        k->seqs[k->count++] = seq;
}

static bool know_nearest(knowledge *k, const json_t *turn, size_t most)
{
    mp_txn *txn = k->txn;
    mp_query query = {
        mp_json_text(turn, "text"), &k->domain_id, 1, &k->live, MP_TIME_MIN, MP_TIME_MAX,
        .now = txn->task->now};
    mp_nearest nearest = {-1, &k->live, .least = 0.1F};
    mp_ranking *ranking = mp_rank(txn->db, &query, txn->err);
    mp_hit hit;
    for (size_t n = 0; ranking && n < most && mp_ranking_next(ranking, &hit); n++)
        know(k, hit.seq);
    bool ok = ranking && !mp_ranking_has_failed(ranking);
    mp_ranking_free(ranking);
    ok = ok && mp_nearest_find(txn, (mp_row_key){k->domain_id, mp_json_int(turn, "seq")}, &nearest);
    for (size_t i = 0; i < nearest.count && i < most; i++)
        know(k, nearest.seqs[i]);
    return ok;
}

/* All while they are few. Otherwise the standing ones, the nearest to each turn, and the newest. */
static bool choose_known(knowledge *k, const json_t *turns)
{
    static const char sql[] =
        "SELECT seq, is_standing FROM memory WHERE domain_id = $1 AND speaker IS NULL"
        " AND is_document = 0 AND is_hidden = 0 AND superseded_by IS NULL"
        " AND (expires_at IS NULL OR expires_at + 0 > $2)"
        " ORDER BY is_standing DESC, coalesce(updated_at, timestamp) DESC, seq DESC LIMIT 100000";
    mp_txn *txn = k->txn;
    mp_buf all = {0};
    int64_t last = 0;
    mp_sql query = MP_SQL(sql, mp_int(k->domain_id), mp_int(txn->task->now));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    while (mp_rows_next(&rows)) {
        int64_t seq = rows.column[0].number;
        mp_buf_add(&all, &seq, sizeof seq);
        last = seq > last && seq < INT32_MAX ? seq : last;
        if (rows.column[1].number && k->count < MOST_STANDING)
            know(k, seq);
    }
    size_t count = MP_LENGTH(int64_t, all);
    k->live = (mp_seq_set){calloc((size_t)last / 64 + 1, sizeof(uint64_t)), (size_t)last / 64 + 1};
    bool ok = mp_rows_end(&rows) && ((k->live.words && !all.failed) || mp_no_memory(txn->err));
    for (size_t i = 0; ok && i < count; i++)
        mp_seq_set_add(&k->live, MP_ITEMS(int64_t, all)[i]);
    /* About half of the turns are the user's, and each has its nearest by words and by meaning. */
    size_t most = (MOST_KNOWN - k->count) / (json_array_size(turns) + 1) + 1;
    for (size_t i = 0; ok && count > MOST_KNOWN && i < json_array_size(turns); i++) {
        const json_t *turn = json_array_get(turns, i);
        ok = !mp_json_flag(turn, "is_users") ||
             know_nearest(k, turn, most < 2 * (size_t)NEAREST ? most : 2 * (size_t)NEAREST);
    }
    for (size_t i = 0; ok && i < count && k->count < MOST_KNOWN; i++)
        know(k, MP_ITEMS(int64_t, all)[i]);
    free(k->live.words);
    mp_buf_free(&all);
    return ok;
}

static bool add_known(mp_txn *txn, int64_t domain_id, json_t *brief)
{
    knowledge k = {txn, .domain_id = domain_id};
    bool ok = choose_known(&k, json_object_get(brief, "turns"));
    qsort(k.seqs, k.count, sizeof *k.seqs, mp_compare_int64);
    for (size_t i = 0; ok && i < k.count; i++) {
        mp_row_expect_some(txn, domain_id, k.seqs, k.count, i);
        json_t *fact = mp_row_load(txn, (mp_row_key){domain_id, k.seqs[i]});
        ok = fact && (mp_json_push(json_object_get(brief, "known"),
                                   json_pack("{s:I,s:s,s:o}", "seq", (json_int_t)k.seqs[i],
                                             "digest", mp_given_digest(fact).text, "text",
                                             shown(txn, fact, FACT_SHOWN))) ||
                      mp_no_memory(txn->err));
        json_decref(fact);
    }
    return ok;
}

json_t *mp_brief_make(mp_txn *txn, const mp_batch *batch)
{
    json_t *brief = mp_own_made(txn, json_pack("{s:[],s:[]}", "known", "turns"));
    mp_buf seqs = {0};
    bool ok = brief && mp_batch_list_turns(txn, batch, &seqs);
    for (size_t i = 0; ok && i < MP_LENGTH(int64_t, seqs); i++) {
        mp_row_expect_some(txn, batch->domain_id, MP_ITEMS(int64_t, seqs), MP_LENGTH(int64_t, seqs),
                           i);
        ok = add_turn(txn, (mp_row_key){batch->domain_id, MP_ITEMS(int64_t, seqs)[i]},
                      json_object_get(brief, "turns"));
    }
    mp_buf_free(&seqs);
    return mp_json_keep_if(
        ok && (!mp_brief_has_substance(brief) || add_known(txn, batch->domain_id, brief)), brief);
}

/* A "yes" may answer a question about the user. */
bool mp_brief_has_substance(const json_t *brief)
{
    const json_t *turns = json_object_get(brief, "turns");
    for (size_t i = 0; i < json_array_size(turns); i++) {
        const json_t *turn = json_array_get(turns, i);
        mp_utterance said = mp_utterance_of(mp_json_span(turn, "text"));
        if (mp_json_flag(turn, "is_users") && !(said.is_small_talk && said.cues & MP_CUE_COURTESY))
            return true;
    }
    return false;
}

static bool check_all(mp_txn *txn, int64_t domain_id, const json_t *shown, bool *holds)
{
    bool ok = true;
    for (size_t i = 0; i < json_array_size(shown); i++)
        mp_row_expect_if_there(
            txn, (mp_row_key){domain_id, mp_json_int(json_array_get(shown, i), "seq")});
    for (size_t i = 0; ok && *holds && i < json_array_size(shown); i++) {
        const json_t *entry = json_array_get(shown, i);
        json_t *memory =
            mp_row_load_if_there(txn, (mp_row_key){domain_id, mp_json_int(entry, "seq")}, &ok);
        *holds = memory && !mp_memory_is_superseded(memory) &&
                 mp_json_is(json_object_get(entry, "digest"), mp_given_digest(memory).text);
        json_decref(memory);
    }
    mp_db_forget_expected(txn->db);
    return ok;
}

bool mp_brief_check(mp_txn *txn, int64_t domain_id, const json_t *brief, bool *holds)
{
    *holds = true;
    return check_all(txn, domain_id, json_object_get(brief, "turns"), holds) &&
           check_all(txn, domain_id, json_object_get(brief, "known"), holds);
}
