/* Goes down a ranking, and takes what bears on the message and is new to the prompt. */
#include "backends/own/recall/choice.h"

#include "backends/own/facts/source.h"
#include "backends/own/recall/hit.h"
#include "backends/own/rows/history.h"
#include "base/array.h"
#include "chat/dialogue.h"

/* A question that is asked again and again leaves hundreds of turns that match it better than its
 * answer does. So only the first turns are read, and after them only facts. */
enum { TURNS_READ = 32, FURTHEST = 2000, MOST_MISSES = 64, NEARLY = 3 };
enum { GUESSES_READ = 24, MOST_GUESSES = 5, MOST_ANSWERS = 2 };

static bool says_no_more(const mp_gist *text, const mp_gist *other)
{
    return text->count && !text->is_cut && text->is_negated == other->is_negated &&
           !mp_gist_added(text, other).count;
}

static bool is_in_prompt(const mp_choice *c, const json_t *memory)
{
    const json_t *dialogue = c->txn->task->dialogue;
    if (mp_memory_is_turn(memory) &&
        json_equal(json_object_get(memory, "thread"), json_object_get(c->session, "thread")))
        return mp_memory_date(memory) >= mp_json_int(c->session, "since") ||
               mp_memory_is_among(memory, json_object_get(dialogue, "held"));
    return mp_memory_is_among(memory, json_object_get(dialogue, "held")) ||
           (mp_memory_is_turn(memory) &&
            mp_dialogue_holds(dialogue, json_object_get(memory, "content")));
}

static void note_answer(mp_choice *c, const mp_gist *gist)
{
    const mp_gist *asked = &c->relevance.gist;
    c->is_answered |= asked->telling && !mp_gist_added(asked, gist).telling;
}

/* Of two that say the same, the later one's date is what counts. */
static mp_chosen *find_repeated(const mp_choice *c, const mp_chosen *next, bool *gives_way)
{
    for (size_t i = 0; i < MP_LENGTH(mp_chosen, c->chosen); i++) {
        mp_chosen *other = &MP_ITEMS(mp_chosen, c->chosen)[i];
        bool is_same_row = other->memory && other->key.seq == next->key.seq &&
                           other->key.domain_id == next->key.domain_id;
        /* Who said it is part of what a line says, and so is that it was superseded. */
        const json_t *speaker = json_object_get(other->memory, "speaker");
        bool is_alike = !mp_memory_is_superseded(next->memory) &&
                        !mp_memory_is_superseded(other->memory) &&
                        (!speaker || !json_object_get(next->memory, "speaker") ||
                         mp_memory_is_assistants(next->memory) ||
                         json_equal(speaker, json_object_get(next->memory, "speaker")));
        if (!is_same_row && !(is_alike && says_no_more(&next->gist, &other->gist)))
            continue;
        *gives_way = other->memory && !is_same_row && !mp_memory_is_assistants(next->memory) &&
                     says_no_more(&other->gist, &next->gist) &&
                     mp_memory_date(next->memory) > mp_memory_date(other->memory);
        return other;
    }
    return NULL;
}

static mp_span words_of(const json_t *memory)
{
    return mp_json_span(memory, json_object_get(memory, "shown")     ? "shown"
                                : json_object_get(memory, "passage") ? "passage"
                                                                     : "content");
}

bool mp_choice_add(mp_choice *c, mp_hit hit, json_t *memory)
{
    mp_txn *txn = c->txn;
    mp_chosen next = {memory, .key = {hit.domain_id, hit.seq}};
    bool gives_way = false;
    if (is_in_prompt(c, memory))
        return true;
    if (!mp_hit_describe(txn, c->relevance.ranking, hit, memory) ||
        !mp_gist_read(&next.gist, words_of(memory), txn->err))
        return false;
    /* A title or keywords may be all that tells two apart. */
    next.gist.is_cut |= json_object_get(memory, "label") != NULL;
    mp_chosen *repeated = find_repeated(c, &next, &gives_way);
    if (repeated ? !gives_way : c->count == c->limit)
        return true;
    if (!mp_choice_explain(c, hit, memory))
        return false;
    if (repeated) {
        bool ok =
            mp_json_carry(memory, "score", repeated->memory, "score") || mp_no_memory(txn->err);
        json_decref(repeated->memory);
        *repeated = next;
        json_incref(memory);
        return ok;
    }
    mp_buf_add(&c->chosen, &next, sizeof next);
    if (c->chosen.failed)
        return mp_no_memory(txn->err);
    json_incref(memory);
    c->count++;
    if (mp_memory_is_fact(memory))
        note_answer(c, &next.gist);
    return true;
}

/* Moves on to its live version, which may be none, and notes what no longer holds. */
static bool follow(mp_choice *c, mp_hit *hit, json_t **fact)
{
    mp_txn *txn = c->txn;
    if (!mp_memory_is_superseded(*fact) || mp_json_flag(txn->task->args, "include_superseded"))
        return true;
    mp_row_key key = {hit->domain_id, hit->seq};
    mp_stale_fact stale;
    mp_gist live;
    if (!mp_gist_read(&stale.said, mp_json_span(*fact, "content"), txn->err) ||
        !mp_history_follow(txn, &key, fact) ||
        !mp_gist_read(&live, mp_json_span(*fact, "content"), txn->err))
        return false;
    hit->seq = key.seq;
    stale.outdated = mp_gist_added(&stale.said, &live);
    stale.current = mp_gist_added(&live, &stale.said);
    stale.until = *fact ? mp_memory_date(*fact) : MP_TIME_MAX;
    mp_buf_add(&c->stale, &stale, sizeof stale);
    return !c->stale.failed || mp_no_memory(txn->err);
}

static bool is_wanted(const mp_choice *c, const json_t *memory)
{
    return memory && !mp_memory_is_hidden(memory) && mp_row_is_admitted(c->txn->task, memory);
}

bool mp_choice_add_fact(mp_choice *c, mp_hit hit, json_t *fact)
{
    bool ok = follow(c, &hit, &fact) &&
              (!is_wanted(c, fact) || mp_memory_is_turn(fact) || mp_choice_add(c, hit, fact));
    json_decref(fact);
    return ok;
}

bool mp_choice_finds_stale(const mp_choice *c, const mp_gist *sentence, mp_time said_at)
{
    for (size_t i = 0; i < MP_LENGTH(mp_stale_fact, c->stale); i++) {
        const mp_stale_fact *stale = &MP_ITEMS(mp_stale_fact, c->stale)[i];
        bool tells_of_change =
            stale->current.count && !mp_gist_added(&stale->current, sentence).count;
        if (said_at <= stale->until && !tells_of_change && mp_gist_echoes(sentence, &stale->said) &&
            (mp_gist_shared(&stale->outdated, sentence).count || !stale->outdated.count))
            return true;
    }
    return false;
}

typedef struct {
    mp_hit hit;
    json_t *memory; /* Of one that is no turn, until it is taken. */
    bool is_loaded;
} candidate;

/* What may go into the block. */
typedef struct {
    mp_buf candidates; /* The best first. */
    size_t guess_count;
    mp_hit guesses[GUESSES_READ + 1];
    float closenesses[GUESSES_READ + 1];
} reader;

/* Guesses are ordered by closeness in meaning alone, the closest first. */
static void note_guess(const mp_choice *c, reader *r, mp_hit hit)
{
    float closeness = mp_ranking_closeness(c->relevance.ranking, hit);
    size_t at = r->guess_count;
    for (; at && r->closenesses[at - 1] < closeness; at--) {
        r->guesses[at] = r->guesses[at - 1];
        r->closenesses[at] = r->closenesses[at - 1];
    }
    r->guesses[at] = hit;
    r->closenesses[at] = closeness;
    r->guess_count += r->guess_count < GUESSES_READ;
}

static bool draw(const mp_choice *c, mp_reorder *source, reader *r)
{
    mp_newer_first order = {.source = source};
    size_t turns_left = TURNS_READ + 2 * c->limit;
    size_t facts_left = turns_left;
    size_t misses = 0;
    mp_hit hit;
    for (size_t seen = 0;
         seen < FURTHEST && facts_left && misses < MOST_MISSES && mp_newer_first_next(&order, &hit);
         seen++) {
        if (!turns_left && hit.score * NEARLY < 1)
            break;
        if (hit.is_turn && !turns_left)
            continue;
        mp_relevance_level level = mp_relevance_of(&c->relevance, hit);
        misses = level >= MP_RELATED ? 0 : misses + 1;
        if (level == MP_PERHAPS)
            note_guess(c, r, hit);
        if (misses)
            continue;
        --*(hit.is_turn ? &turns_left : &facts_left);
        mp_buf_add(&r->candidates, &(candidate){.hit = hit}, sizeof(candidate));
        if (MP_LENGTH(candidate, r->candidates) <= 4 * c->limit)
            mp_row_expect(c->txn, (mp_row_key){hit.domain_id, hit.seq});
    }
    return !source->failed && (!r->candidates.failed || mp_no_memory(c->txn->err));
}

static bool take_fact(mp_choice *c, candidate *next)
{
    bool ok = !is_wanted(c, next->memory) || mp_memory_is_turn(next->memory) ||
              mp_choice_add(c, next->hit, next->memory);
    json_decref(next->memory);
    next->memory = NULL;
    return ok;
}

/* In a coding project most knowledge is the agent's own findings, so its turns may be recalled. */
static bool asks_for_findings(const mp_choice *c, mp_hit hit)
{
    enum { SHORTEST_ORDER = 5 };
    mp_span message = {c->query->text, strlen(c->query->text)};
    return c->session && c->relevance.telling > 1 &&
           (c->relevance.said.words >= SHORTEST_ORDER || !mp_is_order(message)) &&
           mp_relevance_of(&c->relevance, hit) == MP_SAME_SUBJECT;
}

static bool take_turn(mp_choice *c, mp_hit hit, mp_buf *answers)
{
    json_t *turn = mp_row_load(c->txn, (mp_row_key){hit.domain_id, hit.seq});
    bool ok = turn != NULL;
    if (is_wanted(c, turn) && !is_in_prompt(c, turn)) {
        if (!mp_memory_is_assistants(turn))
            ok = mp_choice_add_turn(c, hit, turn);
        else if (c->relevance.said.cues & MP_CUE_YOU_SAID || asks_for_findings(c, hit))
            mp_buf_add(answers, &hit, sizeof hit);
    }
    json_decref(turn);
    return ok;
}

static bool load_fact(mp_choice *c, candidate *next)
{
    next->is_loaded = true;
    next->memory = mp_row_load(c->txn, (mp_row_key){next->hit.domain_id, next->hit.seq});
    return next->memory && follow(c, &next->hit, &next->memory);
}

/* The best facts are read first, to know what is stale. Those that match nearly as well as the
 * best hit may take half of the places before any turn does. */
static bool take_candidates(mp_choice *c, reader *r, mp_buf *answers)
{
    enum { READ_AHEAD = 12 };
    candidate *first = MP_ITEMS(candidate, r->candidates);
    candidate *end = first ? first + MP_LENGTH(candidate, r->candidates) : NULL;
    size_t facts = 0;
    bool ok = mp_db_may_continue(c->txn->db, c->txn->err);
    for (candidate *next = first; ok && next != end; next++)
        ok = next->hit.is_turn || facts++ >= READ_AHEAD || load_fact(c, next);
    for (candidate *next = first; ok && next != end && 2 * (c->count + 1) <= c->limit + 1; next++)
        ok = next->hit.score * NEARLY < 1 || take_fact(c, next);
    for (candidate *next = first; ok && next != end && c->count < c->limit; next++)
        ok = next->hit.is_turn ? take_turn(c, next->hit, answers)
                               : (next->is_loaded || load_fact(c, next)) && take_fact(c, next);
    for (candidate *next = first; next != end; next++)
        json_decref(next->memory);
    return ok;
}

static bool take_guesses(mp_choice *c, const reader *r)
{
    bool ok = true;
    for (size_t i = 0; ok && i < r->guess_count && !c->is_answered && c->count < c->limit &&
                       c->count < MOST_GUESSES;
         i++) {
        mp_hit hit = r->guesses[i];
        json_t *memory = mp_row_load(c->txn, (mp_row_key){hit.domain_id, hit.seq});
        mp_utterance said = mp_utterance_of(mp_json_span(memory, "content"));
        ok = memory != NULL;
        if (ok && mp_memory_is_fact(memory))
            ok = mp_choice_add_fact(c, hit, json_incref(memory));
        else if (is_wanted(c, memory) && mp_memory_is_turn(memory) &&
                 !mp_memory_is_assistants(memory) && mp_is_personal(&said))
            ok = mp_choice_add_turn(c, hit, memory);
        json_decref(memory);
    }
    return ok;
}

static bool take_answer(mp_choice *c, mp_hit hit, bool is_request)
{
    mp_row_key key = {hit.domain_id, hit.seq};
    json_t *turn = mp_row_load(c->txn, key);
    json_t *answer = is_request ? NULL : json_incref(turn);
    bool ok = turn && (!is_request || mp_row_find_answer(c->txn, &key, turn, &answer));
    hit.seq = key.seq;
    ok = ok && (!answer || mp_choice_add_answer(c, hit, answer, is_request));
    json_decref(turn);
    json_decref(answer);
    return ok;
}

/* The assistant's words come only if the message asks for them, or if it returns to a request and
 * no fact says better. */
static bool take_answers(mp_choice *c, const mp_buf *answers)
{
    enum { MOST_READ = 6 };
    bool are_asked_for = c->relevance.said.cues & MP_CUE_YOU_SAID;
    size_t most = c->count + MOST_ANSWERS < c->limit ? c->count + MOST_ANSWERS : c->limit;
    bool ok = (!answers->failed && !c->requests.failed) || mp_no_memory(c->txn->err);
    for (size_t i = 0; ok && i < MP_LENGTH(mp_hit, c->requests) && i < MOST_READ &&
                       c->count < most && (are_asked_for || !c->is_answered);
         i++)
        ok = take_answer(c, MP_ITEMS(mp_hit, c->requests)[i], true);
    for (size_t i = 0; ok && i < MP_LENGTH(mp_hit, *answers) && i < MOST_READ && c->count < most;
         i++)
        ok = take_answer(c, MP_ITEMS(mp_hit, *answers)[i], false);
    return ok;
}

static bool note_held(mp_choice *c)
{
    const json_t *lines = json_object_get(c->txn->task->dialogue, "held");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *memory = json_object_get(json_array_get(lines, i), "item");
        mp_chosen held = {0};
        if (!memory || !mp_memory_is_fact(memory))
            continue;
        if (!mp_gist_read(&held.gist, mp_json_span(memory, "content"), c->txn->err))
            return false;
        note_answer(c, &held.gist);
        mp_buf_add(&c->chosen, &held, sizeof held);
    }
    return !c->chosen.failed || mp_no_memory(c->txn->err);
}

static double score_of(const json_t *memory)
{
    return json_number_value(json_object_get(memory, "score")) - mp_memory_is_assistants(memory);
}

/* The best first, and the assistant's after the user's. */
static bool list_chosen(const mp_choice *c, json_t *items)
{
    for (size_t i = 0; i < MP_LENGTH(mp_chosen, c->chosen); i++) {
        json_t *memory = MP_ITEMS(mp_chosen, c->chosen)[i].memory;
        size_t at = json_array_size(items);
        while (memory && at && score_of(json_array_get(items, at - 1)) < score_of(memory))
            at--;
        if (memory && json_array_insert(items, at, memory) != 0)
            return mp_no_memory(c->txn->err);
    }
    return true;
}

static bool choose(mp_choice *c, reader *r, mp_buf *answers)
{
    size_t limit = c->limit;
    if (!note_held(c) || !mp_choice_add_news(c))
        return false;
    if (!r->candidates.size && !r->guess_count)
        return true;
    for (size_t i = 0; i < c->query->domain_count && !c->has_sources; i++) {
        if (!mp_sources_exist(c->txn, c->query->domain_ids[i], &c->has_sources))
            return false;
    }
    /* What the message asks for by name keeps a place. */
    c->limit -= limit > 1 && c->relevance.said.cues & MP_CUE_YOU_SAID;
    bool ok = take_candidates(c, r, answers) && take_guesses(c, r) && mp_choice_add_updates(c);
    c->limit = limit;
    return ok && take_answers(c, answers);
}

bool mp_recall_choose(mp_txn *txn, const mp_query *query, mp_reorder *order, json_t *items)
{
    mp_choice c = {txn, query, .limit = (size_t)mp_json_int(txn->task->args, "limit"),
                   .session = json_object_get(txn->task->dialogue, "session")};
    reader r = {0};
    mp_buf answers = {0};
    bool ok = mp_relevance_begin(&c.relevance, order->ranking, query, txn->err) &&
              draw(&c, order, &r) && choose(&c, &r, &answers) && list_chosen(&c, items);
    for (size_t i = 0; i < MP_LENGTH(mp_chosen, c.chosen); i++)
        json_decref(MP_ITEMS(mp_chosen, c.chosen)[i].memory);
    mp_buf_free(&c.chosen);
    mp_buf_free(&c.stale);
    mp_buf_free(&c.requests);
    mp_buf_free(&r.candidates);
    mp_buf_free(&answers);
    return ok;
}
