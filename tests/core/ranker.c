/* One test for each rule of docs/ranking.md. */
#include <stdlib.h>

#include "search/index/traits.h"
#include "search/ranking/block_max.h"
#include "support/corpus.h"
#include "support/suite.h"

#define FACT(seq, text)                                                                            \
    {                                                                                              \
        seq, CORPUS_NOON, .content = (text)                                                        \
    }
#define TURN(seq, who, text)                                                                       \
    {                                                                                              \
        seq, CORPUS_NOON, .content = (text), .speaker = (who)                                      \
    }
#define DATED(seq, days, text)                                                                     \
    {                                                                                              \
        seq, CORPUS_NOON + MP_DAY *(days), .content = (text)                                       \
    }
#define ADD(domain_id, ...)                                                                        \
    corpus_add(db, domain_id, (mp_document[]){__VA_ARGS__},                                        \
               sizeof((mp_document[]){__VA_ARGS__}) / sizeof(mp_document))
#define EXPECT(query, order) ck_assert_str_eq(corpus_order(db, CORPUS_QUERY(1, query)), order)

static mp_db *db;

static void open_index(void)
{
    db = corpus_open();
}

static void close_index(void)
{
    corpus_close(db);
}

static double coverage(const char *text)
{
    mp_error err;
    mp_ranking *ranking = mp_rank(db, CORPUS_QUERY(1, text), &err);
    ck_assert_ptr_nonnull(ranking);
    double share = mp_ranking_coverage(ranking);
    mp_ranking_free(ranking);
    return share;
}

START_TEST(rare_words_and_short_texts_come_first_and_ties_go_to_the_later)
{
    ADD(1, FACT(0, "oolong cup"), FACT(1, "tea cup"), FACT(2, "tea pot"),
        FACT(3, "tea from a small farm high in the hills"), FACT(4, "coffee"));
    EXPECT("oolong tea", "0 2 1 3");
}
END_TEST

START_TEST(labels_concepts_and_speakers_are_searched)
{
    json_t *concepts = json_pack("[ss]", "billing", "vip");
    ADD(1, {0, 0, "Pays late", "Ingrid", "Accounts", .concepts = concepts}, FACT(1, "Likes tea"));
    json_decref(concepts);
    EXPECT("vip", "0");
    EXPECT("account", "0");
    EXPECT("ingrid", "0");
}
END_TEST

START_TEST(an_answer_borrows_from_its_question)
{
    ADD(1, TURN(0, "ben", "Hello"), TURN(1, "ana", "Morning"), TURN(2, "ben", "Which editor?"),
        TURN(3, "ana", "Neovim"), TURN(4, "ben", "Nice"), TURN(5, "ana", "Bye"));
    EXPECT("editor", "2 3 4 0 1");
}
END_TEST

START_TEST(facts_neither_borrow_nor_lend_nor_part_turns)
{
    ADD(1, TURN(0, "ben", "Which editor?"), FACT(1, "Likes tea"), FACT(2, "Owns a kayak"),
        TURN(3, "ana", "Neovim"));
    EXPECT("tea", "1");
    EXPECT("editor", "0 3");
}
END_TEST

START_TEST(a_pause_ends_an_episode)
{
    ADD(1, TURN(0, "ben", "Which editor?"),
        {1, CORPUS_NOON + MP_HOUR + 1, .content = "Lunch", .speaker = "ana"});
    EXPECT("editor", "0");
}
END_TEST

START_TEST(turns_borrow_across_blocks)
{
    enum { EDGE = MP_TRAITS_PER_BLOCK };
    ADD(1, TURN(EDGE - 3, "ben", "Which editor?"), TURN(EDGE + 2, "ana", "Neovim"),
        TURN(EDGE * 100, "ana", "Neovim"));
    EXPECT("editor", "197 202");
    EXPECT("neovim", "20000 202 197");
}
END_TEST

static void add_short_talk(int64_t domain_id, int64_t first)
{
    ADD(domain_id, TURN(first, "ana", "Tea"), TURN(first + 1, "ben", "Yes"),
        TURN(first + 2, "ana", "Tea"), TURN(first + 3, "ben", "Green tea"));
}

START_TEST(a_short_episode_scores_the_same_across_the_edge_of_a_block)
{
    mp_hit within[4];
    mp_hit across[4];
    add_short_talk(1, 100);
    add_short_talk(2, MP_TRAITS_PER_BLOCK - 1);
    ck_assert_uint_eq(corpus_rank(db, CORPUS_QUERY(1, "tea"), within, 4), 4);
    ck_assert_uint_eq(corpus_rank(db, CORPUS_QUERY(2, "tea"), across, 4), 4);
    for (int i = 0; i < 4; i++)
        ck_assert_double_eq(across[i].score, within[i].score);
}
END_TEST

/* The same chat in each of several threads, turn by turn. Only the first is about tea. */
static size_t rank_among_threads(int64_t domain_id, int threads, mp_hit *hits)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h",
                                        "i", "j", "k", "l", "m", "n", "o", "p"};
    static const char *const texts[][4] = {{"Tea?", "Yes", "Tea", "Green tea"},
                                           {"Rum?", "Yes", "Rum", "Brown rum"}};
    mp_document turns[4 * MP_COUNT(names)];
    int count = 0;
    for (int place = 0; place < 4; place++) {
        for (int i = 0; i < (int)MP_COUNT(names); i++) {
            int64_t seq = i < threads ? 1000 + place * threads + i : 3000 + i * 4 + place;
            turns[count] = (mp_document)TURN(seq, place % 2 ? "ben" : "ana", texts[i > 0][place]);
            turns[count++].thread = names[i];
        }
    }
    for (int64_t seq = 0; seq < 4000; seq++) {
        for (int i = 0; i < count; i++) {
            if (turns[i].seq == seq)
                corpus_add(db, domain_id, &turns[i], 1);
        }
    }
    return corpus_rank(db, CORPUS_QUERY(domain_id, "tea"), hits, 8);
}

START_TEST(a_chat_scores_the_same_with_others_between_its_turns)
{
    mp_hit alone[8];
    mp_hit among[8];
    ck_assert_uint_eq(rank_among_threads(1, 1, alone), 4);
    ck_assert_uint_eq(rank_among_threads(2, _i, among), 4);
    for (int i = 0; i < 4; i++) {
        ck_assert_int_eq(among[i].seq - 1000, (alone[i].seq - 1000) * _i);
        ck_assert_double_eq(among[i].score, alone[i].score);
    }
}
END_TEST

START_TEST(an_episode_is_summed_whole_while_another_has_the_word_too)
{
#define IN(name, seq, text) {seq, CORPUS_NOON, text, "ana", .thread = (name)}
    mp_hit apart[5];
    mp_hit mixed[5];
    ADD(1, IN("a", 0, "Tea"), IN("a", 1, "Tea cup"), IN("a", 2, "Tea"), IN("b", 3, "Tea"),
        IN("b", 4, "Tea tea"));
    ADD(2, IN("a", 0, "Tea"), IN("b", 1, "Tea"), IN("a", 2, "Tea cup"), IN("b", 3, "Tea tea"),
        IN("a", 4, "Tea"));
    ck_assert_uint_eq(corpus_rank(db, CORPUS_QUERY(1, "tea"), apart, 5), 5);
    ck_assert_uint_eq(corpus_rank(db, CORPUS_QUERY(2, "tea"), mixed, 5), 5);
    for (int i = 0; i < 5; i++)
        ck_assert_double_eq(mixed[i].score, apart[i].score);
}
END_TEST

/* Turns with facts and gaps between them, in episodes of a few and of hundreds, some at once. */
static void add_long_talk(void)
{
    enum { COUNT = 5000, WORDS = 400 };
    static const char *const speakers[] = {"Ana", "Ben", "user", NULL};
    static const char *const endings[] = {".", "?", " yesterday", " w1 w1 w1 w1"};
    static mp_document documents[COUNT];
    static char texts[COUNT][48];
    unsigned seed = 1;
    mp_document next = {0, CORPUS_NOON, .content = ""};
    for (int i = 0; i < COUNT; i++) {
        int one = rand_r(&seed) % WORDS;
        int other = rand_r(&seed) % (one + 1);
        (void)snprintf(texts[i], sizeof texts[i], "w%d w%d%s", one, other,
                       endings[rand_r(&seed) % 4]);
        next.content = texts[i];
        next.speaker = speakers[rand_r(&seed) % 4];
        next.seq += i > 4000 ? 1 + rand_r(&seed) % 18 : 1;
        next.timestamp += i > 3000 && rand_r(&seed) % 10 == 0 ? 2 * MP_HOUR : 0;
        next.thread = i % 1000 < 500 ? NULL : speakers[rand_r(&seed) % 4];
        documents[i] = next;
    }
    corpus_add(db, 1, documents, COUNT);
}

static void assert_cache_changes_nothing(const mp_query *query)
{
    static mp_hit by_table[5000];
    static mp_hit by_cache[5000];
    mp_cache_drop(&db->slot_cache);
    size_t count = corpus_rank(db, query, by_table, MP_COUNT(by_table));
    ck_assert(count > 10 && !db->slot_cache.data.size);
    ck_assert_uint_eq(corpus_rank(db, query, by_cache, MP_COUNT(by_cache)), count);
    ck_assert(db->slot_cache.data.size);
    for (size_t k = 0; k < count; k++)
        ck_assert_mem_eq(&by_cache[k], &by_table[k], offsetof(mp_hit, is_in_period) + 1);
}

START_TEST(the_slot_cache_gives_every_hit_in_the_order_that_the_table_does)
{
    static char long_query[(MP_BLOCK_MAX_TERMS + 1) * sizeof "w100 "];
    static const char *const queries[] = {
        "w399", "w0",      "w1 w2 w3", "Ana w7 w300", "When did I w5?", "w390 w391 w392 w393",
        "Ben",  long_query};
    for (int i = 0, size = 0; i <= MP_BLOCK_MAX_TERMS; i++)
        size += snprintf(long_query + size, sizeof long_query - size, "w%d ", 100 + i);
    add_long_talk();
    for (size_t i = 0; i < MP_COUNT(queries); i++)
        assert_cache_changes_nothing(CORPUS_QUERY(1, queries[i]));
}
END_TEST

START_TEST(the_slot_cache_serves_dates_and_limits_of_time_alike)
{
    static const char *const queries[] = {"w1 w2", "w3 on 9 March 2024", "w4 on 20 March 2024"};
    static uint64_t odd[1000];
    memset(odd, 0xAA, sizeof odd);
    add_long_talk();
    ck_assert(corpus_sql(db, "INSERT INTO domain (id, account_id, next_seq) VALUES (1, 1, 20000)"
                             " RETURNING 1"));
    for (size_t i = 0; i < MP_COUNT(queries); i++) {
        mp_query *query = CORPUS_QUERY(1, queries[i]);
        assert_cache_changes_nothing(query);
        query->since = CORPUS_NOON + 3 * MP_DAY;
        assert_cache_changes_nothing(query);
        query->until = CORPUS_NOON + 13 * MP_DAY;
        query->allowed = &(mp_seq_set){odd, MP_COUNT(odd)};
        assert_cache_changes_nothing(query);
    }
}
END_TEST

static const struct {
    int memories;
    int written;
    bool is_cached;
} sizes[] = {
    {2047, 5000, false},  {2048, 5000, true},       {5000, 80000, true},
    {5000, 80001, false}, {1000000, 2700000, true}, {1000000, 2800000, false},
};

START_TEST(the_slot_cache_is_for_a_large_domain_that_is_not_mostly_forgotten)
{
    static const char add_domain[] =
        "INSERT INTO domain (id, account_id, next_seq) VALUES (1, 1, $1)";
    mp_error err;
    ADD(1, FACT(0, "tea"));
    ck_assert(mp_db_run(
        db, MP_SQL("UPDATE collection SET memories = $1", mp_int(sizes[_i].memories)), &err));
    ck_assert(mp_db_run(db, MP_SQL(add_domain, mp_int(sizes[_i].written)), &err));
    EXPECT("tea", "0");
    EXPECT("tea", "0");
    ck_assert_int_eq(db->slot_cache.data.size > 0, sizes[_i].is_cached);
}
END_TEST

static bool has_run_down(void *context)
{
    return (*(int *)context)-- <= 0;
}

/* Takes every hit. Gives how often that asked whether to stop, which it is told to after `most`. */
static int rank_until_stopped(const char *text, int most, mp_code outcome)
{
    int left = most;
    mp_error err = {0};
    mp_hit hit;
    db->should_stop = has_run_down;
    db->stop_context = &left;
    mp_ranking *ranking = mp_rank(db, CORPUS_QUERY(1, text), &err);
    while (ranking && mp_ranking_next(ranking, &hit))
        continue;
    ck_assert_int_eq(err.code, outcome);
    ck_assert_int_eq(!ranking || mp_ranking_has_failed(ranking), outcome != MP_OK);
    mp_ranking_free(ranking);
    db->should_stop = NULL;
    return most - left;
}

START_TEST(scoring_stops_when_asked)
{
    enum { PLENTY = 1000000 };
    add_long_talk();
    for (int i = 0; i < 2; i++)
        rank_until_stopped("w1", PLENTY, MP_OK);
    ck_assert(db->slot_cache.data.size);
    int chances = rank_until_stopped("w1", PLENTY, MP_OK);
    ck_assert_int_gt(chances, 100);
    for (int most = 0; most < chances; most += 1 + most / 2)
        rank_until_stopped("w1", most, MP_CANCELLED);
}
END_TEST

START_TEST(a_forgotten_turn_neither_borrows_nor_lends)
{
    mp_document secret = TURN(1, "ana", "Zanzibar");
    ADD(1, TURN(0, "ben", "Where to?"), secret, TURN(2, "ben", "Lovely"));
    corpus_remove(db, 1, &secret, 1);
    EXPECT("zanzibar", "");
    EXPECT("lovely", "2 0");
    EXPECT("on 10 March 2024", "0 2");
}
END_TEST

START_TEST(the_speaker_that_is_named_comes_first)
{
    ADD(1, TURN(0, "Ana", "Ben paints"), TURN(100, "Ben", "Ana paints"),
        TURN(200, "user", "Sails often"), TURN(300, "assistant", "Sails often"));
    EXPECT("What does Ana paint?", "0 100");
    EXPECT("What does Ben paint?", "100 0");
    EXPECT("Who sails?", "300 200");
    EXPECT("Do I sail?", "200 300");
    ADD(1, TURN(400, "HUMAN", "Rows often"), TURN(500, "AI", "Rows often"));
    EXPECT("Do I row?", "400 500");
}
END_TEST

START_TEST(when_prefers_a_memory_that_tells_the_time)
{
    ADD(1, FACT(0, "Moved yesterday"), FACT(1, "Moved gladly"));
    EXPECT("Who moved?", "1 0");
    EXPECT("When did she move?", "0 1");
}
END_TEST

START_TEST(related_words_raise_hits_but_make_none)
{
    ADD(1, FACT(0, "Ana saw a film"), FACT(1, "Ana saw a fox"), FACT(2, "A long film"));
    EXPECT("Ana's movies", "0 1");
    ck_assert_double_lt(coverage("Ana's movies"), 0.5);
}
END_TEST

static const struct {
    const char *query;
    const char *order;
} dates[] = {
    {"on 10 March 2024", "1 2"},
    {"March 10th, 2024", "1 2"},
    {"the 10th of March, 2024", "1 2"},
    {"2024-03-10", "1 2"},
    {"2024-03-10T09:30:00Z", "1 2"},
    {"Mar 2024", "2 1 0"},
    {"in March", "4 2 1 0"},
    {"March 10", "4 1 2"},
    {"in 2024", "3 2 1 0"},
    {"in May", "3"},
    {"error 2024", ""},
    {"protest march", ""},
    {"31 February 2024", ""},
};

START_TEST(a_date_surfaces_its_period_and_the_days_after)
{
    ADD(1, DATED(0, -1, "Rowed"), DATED(1, 0, "Swam"), DATED(2, 2, "Ran"), DATED(3, 60, "Hiked"),
        DATED(4, 365, "Skied"));
    EXPECT(dates[_i].query, dates[_i].order);
}
END_TEST

START_TEST(time_limits_are_inclusive)
{
    ADD(1, DATED(0, 0, "tea"), DATED(1, 1, "tea"), DATED(2, 2, "tea"), DATED(3, 3, "tea"));
    mp_query *query = CORPUS_QUERY(1, "tea");
    query->since = CORPUS_NOON + MP_DAY;
    query->until = CORPUS_NOON + 2 * MP_DAY;
    ck_assert_str_eq(corpus_order(db, query), "2 1");
}
END_TEST

START_TEST(several_domains_rank_as_one_but_lend_nothing_across)
{
    ADD(1, FACT(0, "tea"), FACT(1, "tea"), TURN(2, "ana", "oolong"));
    ADD(2, TURN(3, "ana", "hello"), FACT(4, "tea"));
    mp_query query = {"oolong tea", (int64_t[]){1, 7, 2}, 3, .since = MP_TIME_MIN,
                      .until = MP_TIME_MAX};
    mp_hit hits[8];
    ck_assert_str_eq(corpus_order(db, &query), "2 4 1 0");
    corpus_rank(db, &query, hits, 8);
    ck_assert(hits[0].score == 1 && hits[1].domain_id == 2 && hits[1].score == hits[2].score);
}
END_TEST

START_TEST(coverage_is_the_share_that_the_best_hit_holds)
{
    ADD(1, FACT(0, "The locker is blue, with wi fi"), FACT(1, "The door is red"));
    ck_assert(coverage("Is the locker blue?") == 1);
    ck_assert(coverage("wi-fi") == 1);
    ck_assert(coverage("blue door") == 0.5);
    ck_assert(coverage("blue kayak") > 0 && coverage("blue kayak") < 0.5);
    ck_assert(coverage("kayak") == 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("ranker");
    TCase *tests = add_case(suite, "ranker");
    tcase_add_checked_fixture(tests, open_index, close_index);
    tcase_add_test(tests, rare_words_and_short_texts_come_first_and_ties_go_to_the_later);
    tcase_add_test(tests, labels_concepts_and_speakers_are_searched);
    tcase_add_test(tests, an_answer_borrows_from_its_question);
    tcase_add_test(tests, facts_neither_borrow_nor_lend_nor_part_turns);
    tcase_add_test(tests, a_pause_ends_an_episode);
    tcase_add_test(tests, turns_borrow_across_blocks);
    tcase_add_test(tests, a_short_episode_scores_the_same_across_the_edge_of_a_block);
    tcase_add_loop_test(tests, a_chat_scores_the_same_with_others_between_its_turns, 2, 17);
    tcase_add_test(tests, an_episode_is_summed_whole_while_another_has_the_word_too);
    tcase_add_test(tests, the_slot_cache_gives_every_hit_in_the_order_that_the_table_does);
    tcase_add_test(tests, the_slot_cache_serves_dates_and_limits_of_time_alike);
    tcase_add_loop_test(tests, the_slot_cache_is_for_a_large_domain_that_is_not_mostly_forgotten, 0,
                        MP_COUNT(sizes));
    tcase_add_test(tests, scoring_stops_when_asked);
    tcase_add_test(tests, a_forgotten_turn_neither_borrows_nor_lends);
    tcase_add_test(tests, the_speaker_that_is_named_comes_first);
    tcase_add_test(tests, when_prefers_a_memory_that_tells_the_time);
    tcase_add_test(tests, related_words_raise_hits_but_make_none);
    tcase_add_loop_test(tests, a_date_surfaces_its_period_and_the_days_after, 0, MP_COUNT(dates));
    tcase_add_test(tests, time_limits_are_inclusive);
    tcase_add_test(tests, several_domains_rank_as_one_but_lend_nothing_across);
    tcase_add_test(tests, coverage_is_the_share_that_the_best_hit_holds);
    return suite;
}
