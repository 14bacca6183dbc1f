#include "search/ranking/variants.h"

#include "base/array.h"
#include "search/index/special_terms.h"
#include "search/ranking/weights.h"
#include "search/text/typos.h"
#include "search/text/words.h"

/* These bound what a search spends here. In a large domain, a variant shares three first letters.
 */
enum { MOST_DOMAINS = 17, MOST_WORDS = 24, MOST_TYPOS = 3, MOST_VARIANTS = 8, SMALL_DOMAIN = 5000 };
enum { SHORTEST_WORD = 4, SHORTEST_PART = 3 };

typedef struct {
    mp_term term;
    bool is_held;
    mp_languages languages;
    bool may_be_typo;
    size_t added;
    char stems[MP_LANGUAGE_COUNT][MP_WORD_MAX + 1];
} sought;

typedef struct {
    mp_question *question;
    const mp_matches *matches;
    mp_db *db;
    mp_error *err;
    mp_stemmer stemmer;
    mp_languages usual; /* Of the domains' memories, */
    mp_languages seen;  /* and of any one of them. */
    bool only_expects;
} finder;

typedef bool term_visitor(finder *f, sought *word, const char *term, int64_t size);

static bool visit_term(finder *f, term_visitor *visit, sought *word, mp_value term, int64_t size)
{
    char text[MP_WORD_MAX + 1] = "";
    memcpy(text, term.data, term.size);
    return visit(f, word, text, size) || mp_no_memory(f->err);
}

/* Visits the pending terms before `next`, and moves past that one. */
static bool visit_pending(finder *f, term_visitor *visit, sought *word, mp_pending *pending,
                          mp_value next)
{
    mp_pending before = *pending;
    mp_pending_seek(pending, next);
    for (before.end = pending->at; before.at < before.end; mp_pending_skip_term(&before)) {
        if (!visit_term(f, visit, word, mp_pending_term(before), 0))
            return false;
    }
    if (mp_pending_is_at(*pending, next))
        mp_pending_skip_term(pending);
    return true;
}

/* Visits in order the terms that start with `prefix`, each with its size in the table. */
static bool scan(finder *f, const char *prefix, size_t prefix_size, term_visitor *visit,
                 sought *word)
{
    static const char sql[] =
        "SELECT term, CAST(sum(length(data)) AS BIGINT) FROM posting WHERE domain_id = $1"
        " AND term >= $2 AND term < $3 GROUP BY term ORDER BY term LIMIT 4000";
    char end[MP_WORD_MAX + 1];
    memcpy(end, prefix, prefix_size);
    end[prefix_size] = (char)0x80;
    mp_value first = mp_blob(prefix, prefix_size);
    mp_value after = mp_blob(end, prefix_size + 1);
    bool ok = true;
    for (size_t i = 0; ok && i < MP_LENGTH(mp_match_domain, f->matches->domains); i++) {
        const mp_match_domain *domain = &MP_ITEMS(mp_match_domain, f->matches->domains)[i];
        mp_sql query = MP_SQL(sql, mp_int(domain->id), first, after);
        if (f->only_expects) {
            mp_db_expect(f->db, query);
            continue;
        }
        mp_pending pending = mp_matches_pending(f->matches, domain);
        mp_pending_seek(&pending, first);
        mp_rows rows = mp_db_query(f->db, query, f->err);
        while (ok && mp_rows_next(&rows)) {
            mp_value term = rows.column[0];
            ok = !term.size || term.size > MP_WORD_MAX ||
                 (visit_pending(f, visit, word, &pending, term) &&
                  visit_term(f, visit, word, term, rows.column[1].number));
        }
        ok = mp_rows_end(&rows) && ok && visit_pending(f, visit, word, &pending, after) &&
             mp_db_may_continue(f->db, f->err);
    }
    return ok;
}

static bool add(finder *f, sought *word, const char *term, float share)
{
    return word->added++ >= MOST_VARIANTS ||
           mp_question_add_variant(f->question, word->term, term, share);
}

/* A posting takes about a byte. */
static bool note_language(finder *f, sought *word, const char *term, int64_t size)
{
    enum { ONE_IN = 10 };
    (void)word;
    for (int i = MP_ENGLISH + 1; i < MP_LANGUAGE_COUNT; i++) {
        if (strcmp(term, mp_language_term((mp_language)i).text) != 0)
            continue;
        f->seen |= MP_IN(i);
        f->usual |= size >= f->matches->memories / ONE_IN ? MP_IN(i) : 0;
    }
    return true;
}

/* Twice, since an ending that has lost its accent is taken for two. */
static bool stem_in(finder *f, int language, const char *word, char stem[MP_WORD_MAX + 1])
{
    char once[MP_WORD_MAX + 1];
    if (!mp_stem_as(&f->stemmer, (mp_language)language, word, once))
        return false;
    return mp_stem_as(&f->stemmer, (mp_language)language, once, stem);
}

/* The term is an English stem, which may have lost its last letters. */
static bool is_form_in(finder *f, const sought *word, int language, const char *term, bool *is_form)
{
    static const char *const lost[] = {"", "s", "e", "es"};
    const char *wanted = word->stems[language];
    size_t size = strlen(term);
    if (strlen(wanted) < SHORTEST_PART || strncmp(term, wanted, strlen(wanted) - 1) != 0 ||
        size + 2 > MP_WORD_MAX)
        return true;
    for (size_t i = 0; !*is_form && i < MP_COUNT(lost); i++) {
        char whole[MP_WORD_MAX + 1];
        char stem[MP_WORD_MAX + 1];
        memcpy(whole, term, size + 1);
        memcpy(whole + size, lost[i], strlen(lost[i]) + 1);
        if (!stem_in(f, language, whole, stem))
            return false;
        *is_form = strcmp(stem, wanted) == 0;
    }
    return true;
}

static bool starts_compound(const char *part, const char *whole)
{
    size_t size = strlen(part);
    return size >= SHORTEST_WORD && strlen(whole) >= size + SHORTEST_PART &&
           strncmp(whole, part, size) == 0;
}

static bool consider(finder *f, sought *word, const char *term, int64_t size)
{
    bool is_form = false;
    bool is_meant = false;
    (void)size;
    if (!mp_word_is_latin(term) || strcmp(term, word->term.text) == 0)
        return true;
    for (mp_languages rest = word->languages; rest && !is_form; rest &= rest - 1) {
        if (!is_form_in(f, word, __builtin_ctz(rest), term, &is_form))
            return false;
    }
    if (is_form)
        return add(f, word, term, MP_FORM_SHARE);
    if (word->languages & MP_COMPOUNDING && starts_compound(word->term.text, term))
        return add(f, word, term, MP_COMPOUND_SHARE);
    if (word->languages & MP_COMPOUNDING && starts_compound(term, word->term.word) &&
        strlen(word->term.word) >= strlen(term) + SHORTEST_WORD &&
        !mp_stop_word_find(term).languages)
        return add(f, word, term, MP_PART_SHARE);
    return !word->may_be_typo || (mp_typo_of(&f->stemmer, word->term.word, term, &is_meant) &&
                                  (!is_meant || add(f, word, term, MP_TYPO_SHARE)));
}

static bool consider_tail(finder *f, sought *word, const char *term, int64_t size)
{
    (void)size;
    return strlen(term) < strlen(mp_tail_term(word->term.word).text) + SHORTEST_PART ||
           add(f, word, term, MP_COMPOUND_SHARE);
}

/* A compound's last part names its kind. Those that are no words simply match nothing. */
static bool add_last_parts(finder *f, const sought *word)
{
    enum { SHORTEST_LAST_PART = 5 };
    const char *text = word->term.word;
    for (size_t at = SHORTEST_WORD; at + SHORTEST_LAST_PART <= strlen(text) && at < 20; at++) {
        char term[MP_WORD_MAX + 1];
        if (!mp_stem(&f->stemmer, text + at, term) ||
            (strlen(term) >= SHORTEST_WORD && !mp_stop_word_find(text + at).languages &&
             !mp_question_add_variant(f->question, word->term, term, MP_PART_SHARE)))
            return mp_no_memory(f->err);
    }
    return true;
}

/* Muenchen, for the München that the index holds without its umlaut. */
static bool add_contracted(finder *f, sought *word)
{
    char plain[MP_WORD_MAX + 1];
    char term[MP_WORD_MAX + 1];
    size_t size = 0;
    for (const char *at = word->term.word; *at; at++) {
        plain[size++] = *at;
        bool follows_q = at > word->term.word && at[-1] == 'q';
        at += !follows_q && ((strchr("aou", *at) && at[1] == 'e') || (*at == 'a' && at[1] == 'a'));
    }
    plain[size] = '\0';
    return size == strlen(word->term.word) || size < SHORTEST_WORD ||
           (mp_stem(&f->stemmer, plain, term) && add(f, word, term, MP_FORM_SHARE)) ||
           mp_no_memory(f->err);
}

static bool seek(finder *f, sought *word)
{
    const char *text = word->term.word;
    bool is_english = f->question->languages == MP_IN(MP_ENGLISH);
    size_t prefix = f->matches->memories > SMALL_DOMAIN ? 3 : word->may_be_typo ? 1 : 2;
    bool may_compound = word->languages & MP_COMPOUNDING;
    bool may_be_tail = may_compound || (!is_english && word->may_be_typo);
    mp_special_term tail = mp_tail_term(text);
    for (mp_languages rest = word->languages; rest && !f->only_expects; rest &= rest - 1) {
        if (!stem_in(f, __builtin_ctz(rest), text, word->stems[__builtin_ctz(rest)]))
            return mp_no_memory(f->err);
    }
    if (((word->languages || word->may_be_typo) && !scan(f, text, prefix, consider, word)) ||
        (may_be_tail && !scan(f, tail.text, strlen(tail.text), consider_tail, word)))
        return false;
    bool may_be_spelled_out =
        may_compound || (!word->is_held && (!is_english || word->term.has_capital));
    return f->only_expects || ((!may_be_spelled_out || add_contracted(f, word)) &&
                               (!may_compound || word->is_held || add_last_parts(f, word)));
}

/* With no word to tell the query's language, the memories' serves. */
static mp_languages languages_for(const finder *f, bool is_held)
{
    mp_languages told = f->question->languages;
    mp_languages all = told ? told : is_held ? f->usual : f->seen;
    mp_languages stemmed = 0;
    for (int i = 0; i < MP_LANGUAGE_COUNT; i++)
        stemmed |= mp_language_algorithm((mp_language)i) ? all & MP_IN(i) : 0;
    return stemmed;
}

static bool is_sought(const mp_term *term)
{
    return term->role == MP_TERM_ASKED && strlen(term->word) >= SHORTEST_WORD &&
           mp_word_is_latin(term->word) && !mp_word_is_stop(term->word);
}

static bool seek_all(finder *f, size_t count)
{
    bool is_held[MP_QUESTION_TERMS_MAX] = {0};
    size_t words = 0;
    size_t unknown = 0;
    for (size_t i = 0; i < MP_LENGTH(mp_match_list, f->matches->lists); i++)
        is_held[MP_ITEMS(mp_match_list, f->matches->lists)[i].term] = true;
    for (size_t i = 0; i < count; i++) {
        const mp_term *term = &MP_ITEMS(mp_term, f->question->terms)[i];
        unknown += is_sought(term) && !is_held[i] && strlen(term->word) >= MP_SHORTEST_TYPO;
    }
    for (size_t i = 0; i < count && words < MOST_WORDS; i++) {
        sought word;
        word.term = MP_ITEMS(mp_term, f->question->terms)[i];
        if (!is_sought(&word.term))
            continue;
        word.is_held = is_held[i];
        word.languages = languages_for(f, is_held[i]);
        /* Many unknown words are a new subject, and not slips. */
        word.may_be_typo =
            !is_held[i] && strlen(word.term.word) >= MP_SHORTEST_TYPO && unknown <= MOST_TYPOS;
        word.added = 0;
        words++;
        if (!seek(f, &word))
            return false;
    }
    return true;
}

bool mp_variants_add(mp_question *question, const mp_matches *matches, mp_db *db, bool *has_added,
                     mp_error *err)
{
    finder f = {question, matches, db, .err = err};
    size_t count = MP_LENGTH(mp_term, question->terms);
    bool has_words = false;
    for (size_t i = 0; i < count; i++)
        has_words |= is_sought(&MP_ITEMS(mp_term, question->terms)[i]);
    if (!has_words || MP_LENGTH(mp_match_domain, matches->domains) > MOST_DOMAINS)
        return true;
    bool ok = question->languages || scan(&f, MP_LANGUAGE_SIGN, 1, note_language, NULL);
    f.only_expects = true;
    ok = ok && (!db->driver->remote || seek_all(&f, count));
    f.only_expects = false;
    ok = ok && seek_all(&f, count);
    mp_stemmer_free(&f.stemmer);
    *has_added = MP_LENGTH(mp_term, question->terms) > count;
    if (*has_added)
        mp_question_sort(question);
    return ok;
}
