/* Extraction runs late, so a chat's last turns are not yet facts when the next one begins. The
 * profile would then say "Lives in Lyon." to someone who has just told of a move. So until
 * extraction has read them, turns that tell of a change go into the block, whatever the message. */
#include "backends/own/recall/choice.h"
#include "chat/speaker.h"

enum { MOST_READ = 12, MOST_GIVEN = 2 };

/* The latest first. In a domain that extraction has never read, none counts as waiting. */
static bool list_waiting(mp_txn *txn, int64_t domain_id, int64_t seqs[MOST_READ], size_t *count)
{
    static const char sql[] =
        "SELECT seq, content FROM memory m WHERE domain_id = $1 AND seq >= (SELECT coalesce("
        "  (SELECT min(first_seq) FROM batch WHERE domain_id = $1), nullif(first_unread, 0))"
        "  FROM domain WHERE id = $1)"
        " AND " MP_IS_USERS " AND is_document = 0 AND is_hidden = 0"
        " AND superseded_by IS NULL ORDER BY seq DESC LIMIT $2";
    mp_rows rows =
        mp_db_query(txn->db, MP_SQL(sql, mp_int(domain_id), mp_int(MOST_READ)), txn->err);
    while (*count < MOST_READ && mp_rows_next(&rows)) {
        mp_utterance said = mp_utterance_of((mp_span){rows.column[1].data, rows.column[1].size});
        if (said.cues & MP_CUE_CHANGE && mp_is_personal(&said) && !said.only_asks)
            seqs[(*count)++] = rows.column[0].number;
    }
    return mp_rows_end(&rows);
}

static bool add_news_of(mp_choice *c, int64_t domain_id)
{
    int64_t seqs[MOST_READ];
    size_t count = 0;
    bool ok = list_waiting(c->txn, domain_id, seqs, &count);
    for (size_t i = 0; ok && i < count && c->count < MOST_GIVEN && c->count + 1 < c->limit; i++) {
        json_t *turn = mp_row_load(c->txn, (mp_row_key){domain_id, seqs[i]});
        ok = turn && (!mp_row_is_admitted(c->txn->task, turn) ||
                      mp_choice_add_turn(c, (mp_hit){domain_id, seqs[i], .score = 0.5}, turn));
        json_decref(turn);
    }
    return ok;
}

bool mp_choice_add_news(mp_choice *c)
{
    bool ok = true;
    c->reason = "tells of a change that extraction has yet to read";
    for (size_t i = 0; ok && !c->query->allowed && i < c->query->domain_count; i++)
        ok = add_news_of(c, c->query->domain_ids[i]);
    c->reason = NULL;
    return ok;
}
