#include "backends/own/memories/traces.h"

#include <stdlib.h>
#include <string.h>

#include "backends/own/facts/gist.h"
#include "backends/own/facts/source.h"
#include "backends/own/memories/memories.h"
#include "backends/own/rows/find.h"
#include "base/array.h"
#include "base/sentences.h"
#include "chat/secrets.h"
#include "search/ranking/matches.h"

/* `text` is the turn's up to `rest`. */
static bool rewrite(mp_txn *txn, mp_row_key key, json_t *turn, mp_buf *text, const char *rest)
{
    mp_buf_puts(text, rest);
    json_t *changed = mp_json_shallow_copy(turn);
    bool ok = (mp_json_put(changed, "content", mp_json_from_buf(text)) || mp_no_memory(txn->err)) &&
              mp_own_rewrite(txn, key, turn, changed);
    json_decref(changed);
    return ok;
}

/* In the answer to the user's own words, one telling word of the fact gives it away. */
static bool erase_sentences(mp_txn *txn, mp_row_key key, json_t *turn, const mp_gist *fact,
                            bool is_answer)
{
    mp_span content = mp_json_span(turn, "content");
    mp_sentences reader = mp_sentences_of(content.start, content.size);
    const char *rest = content.start;
    mp_buf text = {0};
    bool ok = true;
    for (mp_sentence next; ok && mp_sentences_next(&reader, &next);) {
        mp_gist gist;
        ok = mp_gist_read(&gist, next.text, txn->err);
        if (!mp_gist_echoes(&gist, fact) && !(is_answer && mp_gist_shared(fact, &gist).telling))
            continue;
        mp_buf_printf(&text, "%.*s" MP_GAP, (int)(next.text.start - rest), rest);
        rest = next.text.start + next.text.size;
    }
    ok = ok && (rest == content.start || rewrite(txn, key, turn, &text, rest));
    mp_buf_free(&text);
    return ok;
}

/* The extractor saw the turn without its secrets, and may have quoted across one. */
static bool erase_quote(mp_txn *txn, mp_row_key key, json_t *turn, const char *quote)
{
    json_t *stored = json_object_get(turn, "content");
    json_t *content =
        mp_own_made(txn, strcasestr(json_string_value(stored), quote) ? json_incref(stored)
                                                                      : mp_redacted(stored));
    const char *rest = json_string_value(content);
    mp_buf text = {0};
    for (const char *found; content && *quote && (found = strcasestr(rest, quote));
         rest = found + strlen(quote))
        mp_buf_printf(&text, "%.*s" MP_GAP, (int)(found - rest), rest);
    bool ok =
        content && (rest == json_string_value(content) || rewrite(txn, key, turn, &text, rest));
    mp_buf_free(&text);
    json_decref(content);
    return ok;
}

static bool erase_exchange(mp_txn *txn, const mp_domain *domain, mp_row_key key, json_t *turn,
                           const char *quote, const mp_gist *fact)
{
    json_t *answer = NULL;
    bool ok = !mp_memory_is_turn(turn) || !mp_domain_lets_change(domain, turn) ||
              (erase_quote(txn, key, turn, quote) && mp_row_find_answer(txn, &key, turn, &answer) &&
               (!answer || !mp_domain_lets_change(domain, answer) ||
                erase_sentences(txn, key, answer, fact, true)));
    json_decref(answer);
    return ok;
}

static bool erase_source(mp_txn *txn, const mp_domain *domain, const json_t *source,
                         const mp_gist *fact)
{
    mp_row_key key;
    if (!mp_row_find_in(txn, domain->id, mp_row_id(source), &key))
        return false;
    json_t *turn = key.domain_id ? mp_row_load(txn, key) : NULL;
    bool ok = turn ? erase_exchange(txn, domain, key, turn, mp_json_text(source, "quote"), fact)
                   : !key.domain_id;
    json_decref(turn);
    return ok;
}

/* Adds a memory's seq once for each of the text's terms that it holds, in order. */
static bool list_holders(mp_txn *txn, int64_t domain_id, const char *text, mp_buf *seqs)
{
    mp_question question = {0};
    mp_matches matches = {0};
    bool ok =
        mp_question_read(&question, text, 0, txn->err) &&
        mp_matches_load(&matches, txn->db, &(mp_query){.domain_ids = &domain_id, .domain_count = 1},
                        &question, txn->err);
    for (size_t i = 0; ok && i < MP_LENGTH(mp_match_list, matches.lists); i++) {
        mp_match_list list = MP_ITEMS(mp_match_list, matches.lists)[i];
        for (size_t k = 0; k < list.count; k++)
            mp_buf_add(seqs, &MP_ITEMS(mp_posting, matches.postings)[list.first + k].seq,
                       sizeof(int64_t));
    }
    if (seqs->size && !seqs->failed)
        qsort(seqs->data, MP_LENGTH(int64_t, *seqs), sizeof(int64_t), mp_compare_int64);
    mp_matches_free(&matches);
    mp_question_free(&question);
    return ok && (!seqs->failed || mp_no_memory(txn->err));
}

/* The same words in other turns, from which the fact would be learnt again. A word or two may be
 * about anyone. */
static bool erase_repeats(mp_txn *txn, const mp_domain *domain, const char *quote,
                          const mp_gist *fact)
{
    mp_buf seqs = {0};
    mp_gist gist;
    bool ok = mp_gist_read(&gist, (mp_span){quote, strlen(quote)}, txn->err) &&
              (strchr(quote, ' ') == strrchr(quote, ' ') || !gist.telling ||
               list_holders(txn, domain->id, quote, &seqs));
    const int64_t *all = MP_ITEMS(int64_t, seqs);
    for (size_t start = 0, end = 0; ok && start < MP_LENGTH(int64_t, seqs); start = end) {
        while (end < MP_LENGTH(int64_t, seqs) && all[end] == all[start])
            end++;
        if (!mp_gist_is_enough(end - start, gist.count))
            continue;
        mp_row_key key = {domain->id, all[start]};
        json_t *turn = mp_db_may_continue(txn->db, txn->err) ? mp_row_load(txn, key) : NULL;
        ok = turn &&
             (mp_memory_is_assistants(turn) || !strcasestr(mp_json_text(turn, "content"), quote) ||
              erase_exchange(txn, domain, key, turn, quote, fact));
        json_decref(turn);
    }
    mp_buf_free(&seqs);
    return ok;
}

bool mp_traces_erase_quotes(mp_txn *txn, const mp_domain *domain, int64_t seq, const json_t *fact)
{
    mp_gist gist;
    json_t *found = mp_sources_of_fact(txn, (mp_row_key){domain->id, seq});
    const json_t *sources = json_object_get(found, "items");
    bool ok = found && mp_gist_read(&gist, mp_json_span(fact, "content"), txn->err);
    for (size_t i = 0; ok && i < json_array_size(sources); i++)
        ok = erase_source(txn, domain, json_array_get(sources, i), &gist) &&
             erase_repeats(txn, domain, mp_json_text(json_array_get(sources, i), "quote"), &gist);
    json_decref(found);
    return ok;
}

static bool erase_echo(mp_txn *txn, const mp_domain *domain, int64_t seq, const mp_gist *fact)
{
    mp_row_key key = {domain->id, seq};
    json_t *memory = mp_db_may_continue(txn->db, txn->err) ? mp_row_load(txn, key) : NULL;
    bool ok =
        memory && (!mp_memory_is_assistants(memory) || !mp_domain_lets_change(domain, memory) ||
                   erase_sentences(txn, key, memory, fact, false));
    json_decref(memory);
    return ok;
}

bool mp_traces_erase_echoes(mp_txn *txn, const mp_domain *domain, const json_t *fact)
{
    enum { MOST_SENTENCES = 32 };
    mp_span content = mp_json_span(fact, "content");
    mp_sentences reader = mp_sentences_of(content.start, content.size);
    bool ok = true;
    mp_sentence next;
    for (size_t n = 0; ok && n < MOST_SENTENCES && mp_sentences_next(&reader, &next); n++) {
        char text[MP_SENTENCE_MAX + 1] = {0};
        mp_buf seqs = {0};
        mp_gist gist;
        memcpy(text, next.text.start,
               next.text.size < MP_SENTENCE_MAX ? next.text.size : MP_SENTENCE_MAX);
        /* Of several sentences, one as short as "Thanks." would match all too many. */
        ok = mp_gist_read(&gist, next.text, txn->err) &&
             ((gist.count < 2 && next.text.size + 2 < content.size) ||
              list_holders(txn, domain->id, text, &seqs));
        const int64_t *all = MP_ITEMS(int64_t, seqs);
        for (size_t start = 0, end = 0; ok && start < MP_LENGTH(int64_t, seqs); start = end) {
            while (end < MP_LENGTH(int64_t, seqs) && all[end] == all[start])
                end++;
            ok = !mp_gist_is_enough(end - start, gist.count) ||
                 erase_echo(txn, domain, all[start], &gist);
        }
        mp_buf_free(&seqs);
    }
    return ok;
}
