/* The text that stands for a query. A name outweighs the rest of it in a model's vector, so that
 * "Thanks, Ana!" comes closer to "What does Ana paint?" than her answer does. Speakers are already
 * scored by words, so their names are left out. */
#include <stdlib.h>
#include <utf8proc.h>

#include "backends/own/embedding/embed.h"
#include "base/array.h"
#include "base/text.h"
#include "search/ranking/matches.h"

/* Leaves in `question` only the terms of speakers' names, or none if it asks for nothing else. */
static void keep_names(mp_question *question, const mp_matches *matches)
{
    bool is_name[MP_QUESTION_TERMS_MAX] = {0};
    for (size_t i = 0; i < MP_LENGTH(mp_match_list, matches->lists); i++) {
        mp_match_list list = MP_ITEMS(mp_match_list, matches->lists)[i];
        const mp_posting *postings = MP_ITEMS(mp_posting, matches->postings) + list.first;
        for (size_t k = 0; k < list.count && !is_name[list.term]; k++)
            is_name[list.term] = postings[k].in_speaker;
    }
    mp_term *terms = MP_ITEMS(mp_term, question->terms);
    size_t kept = 0;
    bool asks_more = false;
    for (size_t i = 0; i < MP_LENGTH(mp_term, question->terms); i++) {
        if (is_name[i])
            terms[kept++] = terms[i];
        else
            asks_more |= terms[i].role == MP_TERM_ASKED;
    }
    mp_buf_truncate(&question->terms, asks_more ? kept * sizeof *terms : 0);
}

static bool find_names(mp_txn *txn, const char *text, mp_question *names)
{
    mp_scope scope = {0};
    mp_matches matches = {0};
    bool ok = mp_scope_load(txn, &scope) && mp_question_read(names, text, 0, txn->err) &&
              mp_matches_load(&matches, txn->db,
                              &(mp_query){.domain_ids = scope.ids, .domain_count = scope.count},
                              names, txn->err);
    if (ok)
        keep_names(names, &matches);
    mp_matches_free(&matches);
    free(scope.ids);
    return ok;
}

/* Letters without case do not count, since in Chinese no space ends a name. */
static bool is_in_word(int32_t c)
{
    utf8proc_category_t category = utf8proc_category(c);
    return c == '\'' || c == u'’' ||
           (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO &&
            category != UTF8PROC_CATEGORY_LO);
}

/* Of the word at `start`, or else of one character. */
static size_t piece_size(const char *start, const char *end)
{
    const char *at = start;
    int32_t first = mp_text_next(&at, end);
    if (first != '\'' && is_in_word(first)) {
        for (const char *next = at; next < end && is_in_word(mp_text_next(&next, end));)
            at = next;
    }
    return (size_t)(at - start);
}

/* Only a capital tells Bill from a bill, and keeps the word "user" in a question about users. */
static bool check_name(mp_txn *txn, const mp_question *names, const char *word, size_t size,
                       bool *is_name)
{
    const char *at = word;
    *is_name = false;
    if (!names->terms.size ||
        utf8proc_category(mp_text_next(&at, word + size)) != UTF8PROC_CATEGORY_LU)
        return true;
    mp_buf copy = {0};
    mp_question read = {0};
    mp_buf_add(&copy, word, size);
    bool ok = copy.failed ? mp_no_memory(txn->err)
                          : mp_question_read(&read, mp_buf_text(&copy), 0, txn->err);
    *is_name = ok && mp_question_overlap(&read, names) > 0;
    mp_question_free(&read);
    mp_buf_free(&copy);
    return ok;
}

static bool copy_without(mp_txn *txn, const mp_question *names, const char *text, mp_buf *out)
{
    const char *end = text + strlen(text);
    while (text < end) {
        size_t size = piece_size(text, end);
        bool is_name = false;
        if (!check_name(txn, names, text, size, &is_name))
            return false;
        if (!is_name)
            mp_buf_add(out, text, size);
        text += size + (is_name && text[size] == ' ');
    }
    return !out->failed || mp_no_memory(txn->err);
}

json_t *mp_embed_phrase_query(mp_txn *txn)
{
    mp_task *task = txn->task;
    mp_question names = {0};
    mp_buf rest = {0};
    json_t *start =
        mp_own_made(txn, mp_embed_text(NULL, NULL, mp_json_text(task->args, "query"), false));
    const char *text = json_string_value(start);
    bool ok = start && find_names(txn, text, &names) && copy_without(txn, &names, text, &rest);
    if (ok) {
        json_decref(task->state);
        task->state = mp_own_made(txn, mp_embed_text(task->embedding->embedder->query_prefix, NULL,
                                                     mp_buf_text(&rest), false));
    }
    json_decref(start);
    mp_buf_free(&rest);
    mp_question_free(&names);
    return ok && task->state ? mp_embed_keep_result(txn) : NULL;
}
