/* The index stays true to its memories through any history, and fails cleanly when damaged. */
#include <stdio.h>
#include <stdlib.h>

#include "support/corpus.h"
#include "support/suite.h"

enum { MEMORIES = 2000 };

static const char *const words[] = {"tea",   "kayak", "went", "the",  "yesterday",
                                    "wi-fi", "发票",  "ana",  "why?", "film"};
static const char *const queries[] = {"tea",       "When did Ana go?", "my kayak movie",      "the",
                                      "发票 wifi", "n7 n150 n299",     "tea on 12 March 2024"};

static mp_document documents[MEMORIES];
static char contents[MEMORIES][128];
static unsigned seed;

static size_t below(size_t limit)
{
    return rand_r(&seed) % limit;
}

static void invent_memories(unsigned from_seed)
{
    static const char *const speakers[] = {NULL, "Ana", "user", "assistant"};
    mp_time time = CORPUS_NOON;
    int64_t seq = 0;
    seed = from_seed;
    for (size_t i = 0; i < MEMORIES; i++) {
        int size = snprintf(contents[i], sizeof contents[i], "tea n%zu", below(300));
        for (size_t count = below(8); count > 0; count--)
            size += snprintf(contents[i] + size, sizeof contents[i] - size, " %s",
                             words[below(MP_COUNT(words))]);
        time += below(30) ? MP_MINUTE : 5 * MP_HOUR;
        seq += below(200) ? 1 : 1 + (int64_t)below(20000);
        documents[i] = (mp_document){seq, time, contents[i], .speaker = speakers[below(4)]};
    }
}

static void assert_same_hits(mp_db *one, mp_db *other)
{
    static mp_hit expected[MEMORIES];
    static mp_hit found[MEMORIES];
    for (size_t i = 0; i < MP_COUNT(queries); i++) {
        size_t count = corpus_rank(one, CORPUS_QUERY(1, queries[i]), expected, MEMORIES);
        ck_assert_uint_gt(count, 0);
        ck_assert_uint_eq(corpus_rank(other, CORPUS_QUERY(1, queries[i]), found, MEMORIES), count);
        bool same = true;
        for (size_t k = 0; k < count; k++)
            same &= found[k].seq == expected[k].seq && found[k].score == expected[k].score &&
                    (k ? found[k].score <= found[k - 1].score : found[k].score == 1);
        ck_assert_msg(same, "the hits for '%s' differ", queries[i]);
    }
}

static int64_t index_rows(mp_db *db)
{
    return corpus_sql(db, "SELECT (SELECT count(*) FROM posting) + (SELECT count(*) FROM trait)"
                          " + (SELECT count(*) FROM collection)");
}

START_TEST(any_history_ranks_as_a_rebuilt_index_does)
{
    static mp_document kept[MEMORIES];
    size_t count = 0;
    mp_error err = {0};
    mp_db *db = corpus_open();
    invent_memories(_i);
    for (size_t next = 0; next < MEMORIES;) {
        mp_indexer *indexer = mp_indexer_new(db, 1, &err);
        bool ok = true;
        for (size_t steps = 1 + below(below(4) ? 3 : 300); steps > 0 && next < MEMORIES; steps--) {
            if (!count || below(4)) {
                kept[count] = documents[next++];
                ok &= mp_indexer_add(indexer, &kept[count++], &err);
                continue;
            }
            size_t at = below(count--);
            ok &= mp_indexer_remove(indexer, &kept[at], &err);
            memmove(&kept[at], &kept[at + 1], (count - at) * sizeof *kept);
        }
        ck_assert_msg(ok && mp_indexer_flush(indexer, &err), "%s", err.message);
        mp_indexer_free(indexer);
    }
    mp_db *rebuilt = corpus_open();
    corpus_add(rebuilt, 1, kept, count);
    ck_assert(corpus_agrees(db, 1, kept, count));
    assert_same_hits(rebuilt, db);

    corpus_remove(db, 1, kept, count);
    ck_assert_int_eq(index_rows(db), 0);
    corpus_close(rebuilt);
    corpus_close(db);
}
END_TEST

/* By a word, a slip, another form, a compound, and a word that has places too. */
START_TEST(pending_postings_rank_as_stored_ones_do)
{
    enum { FEW = 120 };
    static const char *const others[] = {"zanzibar", "zanzibra", "die Katzen und Versicherung",
                                         "tea"};
    static char long_text[2000];
    static mp_hit expected[FEW];
    static mp_hit found[FEW];
    invent_memories(3);
    for (size_t size = 0; size + 20 < sizeof long_text;)
        size += (size_t)snprintf(long_text + size, 20, "More tea, %zu. ", size);
    documents[10].content = long_text;
    documents[FEW - 2].content = "A trip to Zanzibar";
    documents[FEW - 1].content = "Die Katze hat eine Krankenversicherung und ist nicht alt";
    mp_db *db = corpus_open();
    mp_db *rebuilt = corpus_open();
    for (size_t i = 0; i < FEW; i++)
        corpus_add(db, 1, &documents[i], 1);
    corpus_add(rebuilt, 1, documents, FEW);
    static const char stored[] =
        "SELECT count(*) FROM posting WHERE term = CAST('zanzibar' AS BLOB)";
    ck_assert_int_eq(corpus_sql(db, stored), 0);
    ck_assert_int_eq(corpus_sql(rebuilt, stored), 1);
    ck_assert(corpus_agrees(db, 1, documents, FEW));
    for (size_t i = 0; i < MP_COUNT(others); i++) {
        size_t count = corpus_rank(rebuilt, CORPUS_QUERY(1, others[i]), expected, FEW);
        ck_assert_uint_gt(count, 0);
        ck_assert_uint_eq(corpus_rank(db, CORPUS_QUERY(1, others[i]), found, FEW), count);
        for (size_t k = 0; k < count; k++)
            ck_assert(found[k].seq == expected[k].seq && found[k].score == expected[k].score);
    }

    corpus_remove(db, 1, &documents[FEW - 2], 1);
    ck_assert_int_eq(corpus_sql(db, stored), 0);
    ck_assert_int_eq(corpus_sql(db, "SELECT count(pending) FROM collection"), 0);
    corpus_close(rebuilt);
    corpus_close(db);
}
END_TEST

START_TEST(another_domain_changes_no_score_and_purges_alone)
{
    mp_db *alone = corpus_open();
    mp_db *shared = corpus_open();
    invent_memories(1);
    corpus_add(alone, 1, documents, MEMORIES);
    corpus_add(shared, 1, documents, MEMORIES);
    invent_memories(2);
    corpus_add(shared, 2, documents, MEMORIES);
    corpus_remove(shared, 2, documents, 100);
    assert_same_hits(alone, shared);

    mp_error err;
    for (bool done = false; !done;)
        ck_assert(mp_index_purge(shared, 2, &done, &err));
    ck_assert_int_eq(index_rows(shared), index_rows(alone));
    assert_same_hits(alone, shared);
    corpus_close(alone);
    corpus_close(shared);
}
END_TEST

START_TEST(forgetting_finds_words_that_another_stemmer_filed)
{
    mp_document both[] = {{0, 0, "Zanzibar tea trips", .speaker = "Ingrid"},
                          {1, 0, .content = "tea"}};
    mp_db *db = corpus_open();
    corpus_add(db, 1, both, 2);
    corpus_sql(db, "UPDATE posting SET term = CAST(term || 'x' AS BLOB) WHERE length(term) > 4");
    corpus_remove(db, 1, both, 1);
    ck_assert_int_eq(corpus_sql(db, "SELECT count(*) FROM posting WHERE term < x'ff'"), 1);
    ck_assert(corpus_agrees(db, 1, both + 1, 1));
    corpus_close(db);
}
END_TEST

static const struct {
    const char *sql;
    bool stops_search;
} damages[] = {
    {"UPDATE posting SET data = x'80'", true},
    {"UPDATE posting SET data = x'ffffffffffffffffffffff'", true},
    {"UPDATE posting SET data = x'0100'", true},
    {"UPDATE posting SET data = zeroblob(5000)", true},
    {"UPDATE posting SET data = 7", true},
    {"UPDATE posting SET block = -1 - block", true},
    {"UPDATE trait SET data = x'00'", true},
    {"UPDATE trait SET data = zeroblob(16000)", true},
    {"UPDATE collection SET memories = -1", true},
    {"UPDATE collection SET pending = x'03746561'", true},
    {"UPDATE collection SET pending = x'037465610100'", true},
    {"UPDATE collection SET pending = x'037a7a7a0100'", false},
    {"UPDATE collection SET length = length + 1", false},
    {"UPDATE posting SET block = block + 1000000000000", false},
    {"UPDATE trait SET latest = 0", false},
    {"DELETE FROM trait", false},
    {"DELETE FROM posting WHERE term = CAST('kayak' AS BLOB)", false},
};

START_TEST(damage_is_reported)
{
    mp_error err = {0};
    mp_db *db = corpus_open();
    invent_memories(1);
    corpus_add(db, 1, documents, 300);
    corpus_sql(db, damages[_i].sql);
    ck_assert(!corpus_agrees(db, 1, documents, 300));
    mp_ranking_free(mp_rank(db, CORPUS_QUERY(1, "tea in March"), &err));
    ck_assert_int_eq(err.code, damages[_i].stops_search ? MP_STORE_CORRUPT : MP_OK);
    corpus_close(db);
}
END_TEST

static void take_every_hit(mp_db *db, const char *text)
{
    mp_error err = {0};
    mp_hit hit;
    mp_ranking *ranking = mp_rank(db, CORPUS_QUERY(1, text), &err);
    ck_assert(ranking || err.code == MP_STORE_CORRUPT);
    while (ranking && mp_ranking_next(ranking, &hit))
        ck_assert(hit.score > 0 && hit.score <= 1);
    mp_ranking_free(ranking);
}

/* By the table for a date, and by the slot cache when a domain that seems large is asked again. */
START_TEST(random_bytes_never_crash_a_search)
{
    static const char *const updates[] = {"UPDATE posting SET data = $1",
                                          "UPDATE trait SET data = $1"};
    mp_db *db = corpus_open();
    invent_memories(1);
    corpus_add(db, 1, documents, 100);
    corpus_sql(db, "UPDATE collection SET memories = 3000");
    for (int round = 0; round < 300; round++) {
        uint8_t noise[1600];
        mp_error err = {0};
        for (size_t i = 0; i < sizeof noise; i++)
            noise[i] = below(round % 3 ? 256 : 16);
        mp_value blob = mp_blob(noise, _i ? sizeof noise : below(12));
        ck_assert(mp_db_run(db, MP_SQL(updates[_i], blob), &err));
        mp_cache_drop(&db->slot_cache);
        take_every_hit(db, "my tea in March");
        take_every_hit(db, "my tea");
        take_every_hit(db, "my tea");
    }
    corpus_close(db);
}
END_TEST

static bool always(void *context)
{
    (void)context;
    return true;
}

START_TEST(work_stops_when_asked)
{
    mp_error err = {0};
    mp_document tea = {.content = "tea"};
    mp_db *db = corpus_open();
    corpus_add(db, 1, &tea, 1);
    db->should_stop = always;
    ck_assert(!mp_rank(db, CORPUS_QUERY(1, "tea"), &err) && err.code == MP_CANCELLED);
    mp_indexer *indexer = mp_indexer_new(db, 1, &err);
    ck_assert(!mp_indexer_add(indexer, &tea, &err));
    mp_indexer_free(indexer);
    corpus_close(db);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("index");
    TCase *tests = add_case(suite, "index");
    tcase_add_loop_test(tests, any_history_ranks_as_a_rebuilt_index_does, 1, 6);
    tcase_add_test(tests, pending_postings_rank_as_stored_ones_do);
    tcase_add_test(tests, another_domain_changes_no_score_and_purges_alone);
    tcase_add_test(tests, forgetting_finds_words_that_another_stemmer_filed);
    tcase_add_loop_test(tests, damage_is_reported, 0, MP_COUNT(damages));
    tcase_add_loop_test(tests, random_bytes_never_crash_a_search, 0, 2);
    tcase_add_test(tests, work_stops_when_asked);
    return suite;
}
