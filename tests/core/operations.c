/* The operations, as application code sees them. */
#include <stdlib.h>

#include "support/client.h"

static mempin_client *client;

static void open_unpinned(void)
{
    client = open_client("{}");
}

static const char *contents(const json_t *result)
{
    return joined(at(result, "items"), "content");
}

START_TEST(a_memory_comes_back_whole)
{
    const char *fields = "'content':' Likes tea\\n','domain':'ana','speaker':'user','author':'bot',"
                         "'concepts':['drinks'],'label':'Tea','ref':'r/1',"
                         "'metadata':{'a':[0.1,null,{'b':'\\u0000'}],'big':9007199254740993}";
    const char *id = text_at(
        run(client, "write", "{%s,'timestamp':'2026-03-02 10:15:00.000123+02:00'}", fields), "id");
    json_t *expected = parsed(jsonf(
        "{%s,'timestamp':'2026-03-02T08:15:00.000123Z','kind':'turn','id':'%s'}", fields, id));
    ck_assert(json_equal(run(client, "get", "{'id':'%s'}", id), expected));
    ck_assert(json_equal(at(run(client, "recent", "{}"), "items.0"), expected));
    ck_assert(json_equal(at(run(client, "export", "{}"), "items.0"), expected));
}
END_TEST

static const struct {
    const char *stored;
    const char *query;
} findable[] = {
    {"下周三把发票寄到新办公室", "发票"},
    {"請求書は毎月末に送ってください", "請求書"},
    {"Доставка только по субботам", "доставка"},
    {"환불은 카드로 받습니다", "환불"},
    {"Aime la crème brûlée", "creme"},
    {"plan: gold, can\\u0027t use wi-fi v2.1", "plan: gold"},
    {"plan: gold, can\\u0027t use wi-fi v2.1", "wi-fi"},
    {"plan: gold, can\\u0027t use wi-fi v2.1", "v2.1"},
    {"plan: gold, can\\u0027t use wi-fi v2.1", "\\u0022gold"},
    {"plan: gold, can\\u0027t use wi-fi v2.1", "gold AND"},
    {"locker is blue", "zebra\\u0000locker"},
};

START_TEST(each_query_finds_its_own_memory_and_no_other)
{
    for (size_t i = 0; i < MP_COUNT(findable); i++)
        run(client, "write", "{'content':'%s'}", findable[i].stored);
    for (size_t i = 0; i < MP_COUNT(findable); i++)
        ck_assert_str_eq(contents(run(client, "search", "{'query':'%s'}", findable[i].query)),
                         json_string_value(parsed(jsonf("'%s'", findable[i].stored))));
    ck_assert_str_eq(contents(run(client, "search", "{'query':'(*)'}")), "");
}
END_TEST

START_TEST(half_a_surrogate_pair_is_mended_in_text_and_refused_in_names)
{
    run(client, "write", "{'content':'gift wrap \\ud83c please \\ud83c\\udf81 \\udf81 \\\\ud83c'}");
    ck_assert_str_eq(contents(run(client, "search", "{'query':'gift \\ud83c'}")),
                     "gift wrap \uFFFD please 🎁 \uFFFD \\ud83c");
    ck_assert_str_eq(
        text_at(run_failing(client, "write", "{'content':'a','domain':'b\\ud83c'}"), "code"),
        "invalid_domain");
    assert_contains(dumped(run_failing(client, "write", "{'content':'a','ref':'\\ud83c'}")),
                    "`ref`");
}
END_TEST

START_TEST(a_fact_is_stored_once_and_a_turn_may_repeat)
{
    const char *id = text_at(run(client, "write", "{'content':'Caf\\u00e9 at nine'}"), "id");
    ck_assert_str_eq(dumped(run(client, "write", "{'content':'\\n Cafe\\u0301 at nine\\u00a0'}")),
                     jsonf("{'stored':false,'id':'%s'}", id));
    static const char *const distinct[] = {
        "{'content':'caf\\u00e9 at nine'}",
        "{'content':'Caf\\u00e9 at nine','domain':'ben'}",
        "{'content':'Caf\\u00e9 at nine','ref':'a'}",
        "{'content':'Caf\\u00e9 at nine','speaker':'user'}",
        "{'content':'Caf\\u00e9 at nine','speaker':'user'}",
    };
    for (size_t i = 0; i < MP_COUNT(distinct); i++)
        ck_assert(mp_json_flag(run(client, "write", "%s", distinct[i]), "stored"));
    run(client, "forget", "{'id':'%s'}", id);
    ck_assert(mp_json_flag(run(client, "write", "{'content':'Caf\\u00e9 at nine'}"), "stored"));
}
END_TEST

/* Putting these in canonical order would take a quarter of an hour, with the store locked. */
START_TEST(a_mebibyte_of_combining_marks_is_stored_once)
{
    const char *text = jsonf("a%s%s", repeated("\u0301", 250000), repeated("\u0316", 250000));
    ck_assert(mp_json_flag(run(client, "write", "{'content':'%s'}", text), "stored"));
    ck_assert(!mp_json_flag(run(client, "write", "{'content':'%s'}", text), "stored"));

    run(client, "write", "{'content':'q\u0316%s'}", repeated("\u0301", 29));
    json_t *reordered = run(client, "write", "{'content':'q%s\u0316'}", repeated("\u0301", 29));
    ck_assert(!mp_json_flag(reordered, "stored"));
}
END_TEST

START_TEST(a_search_of_large_memories_ends_early_and_says_so)
{
    const char *padding = repeated("-", 1000000);
    for (int i = 0; i < 5; i++)
        run(client, "write", "{'content':'tea %d %s'}", i, padding);
    json_t *result = run(client, "search", "{'query':'tea','limit':500}");
    ck_assert_uint_eq(json_array_size(at(result, "items")), 4);
    ck_assert(mp_json_flag(result, "more"));
}
END_TEST

START_TEST(a_ref_names_one_content_in_one_domain)
{
    const char *id = text_at(run(client, "write", "{'content':'a','ref':7}"), "id");
    ck_assert_str_eq(dumped(run(client, "write", "{'content':'a','ref':'7'}")),
                     jsonf("{'stored':false,'id':'%s'}", id));
    ck_assert_str_eq(text_at(run_failing(client, "write", "{'content':'b','ref':'7'}"), "code"),
                     "conflict");
    ck_assert(mp_json_flag(run(client, "write", "{'content':'b','ref':7,'domain':'x'}"), "stored"));
}
END_TEST

START_TEST(write_many_keeps_order_and_is_all_or_nothing)
{
    json_t *items = at(run(client, "write_many",
                           "{'domain':'z','items':[{'content':'1'},{'content':'2','domain':'a'},"
                           "{'content':'1'},{'content':'3','ref':'r'}]}"),
                       "items");
    ck_assert_str_eq(text_at(run(client, "get", "{'id':'%s'}", text_at(items, "1.id")), "content"),
                     "2");
    ck_assert_str_eq(text_at(items, "2.id"), text_at(items, "0.id"));
    ck_assert(json_is_false(at(items, "2.stored")));

    static const char *const spoilers[] = {"{'content':''}", "7", "{'content':'5','ref':'r'}"};
    for (size_t i = 0; i < MP_COUNT(spoilers); i++)
        assert_contains(
            dumped(run_failing(client, "write_many", "{'domain':'z','items':[{'content':'4'},%s]}",
                               spoilers[i])),
            "items[1]: ");
    ck_assert_str_eq(contents(run(client, "export", "{'domain':'z'}")), "1|3");
    ck_assert_str_eq(dumped(run(client, "write_many", "{'items':[]}")), jsonf("{'items':[]}"));
}
END_TEST

START_TEST(filters_apply_before_the_limit)
{
    run(client, "write_many",
        "{'items':[{'content':'tea tea','timestamp':'2026-01-01T00:00:00Z','author':'bot'},"
        "{'content':'tea with some milk','timestamp':'2026-01-02T23:59:59Z'},"
        "{'content':'tea with a slice of lemon cake','timestamp':'2026-01-03T00:00:00Z'}]}");
    static const char *const cases[][2] = {
        {"'since':'2026-01-02','until':'2026-01-02'", "tea with some milk"},
        {"'since':'2026-01-03T00:00:00'", "tea with a slice of lemon cake"},
        {"'until':'2026-01-01T01:00:00+01:00'", "tea tea"},
        {"'exclude_author':'bot','until':'2026-01-02'", "tea with some milk"},
    };
    for (size_t i = 0; i < MP_COUNT(cases); i++) {
        json_t *hits = run(client, "search", "{'query':'tea','limit':1,%s}", cases[i][0]);
        ck_assert_str_eq(contents(hits), cases[i][1]);
        ck_assert(json_is_false(at(hits, "more")));
        ck_assert_str_eq(contents(run(client, "recent", "{%s}", cases[i][0])), cases[i][1]);
    }
    json_t *hits = run(client, "search", "{'query':'tea','limit':2,'order_by':'recency'}");
    ck_assert_str_eq(contents(hits), "tea with some milk|tea tea");
    ck_assert(mp_json_flag(hits, "more"));
}
END_TEST

static json_t *walk(const char *op, const char *scope, int page_size)
{
    json_t *all = parsed("[]");
    for (const char *cursor = ""; cursor;) {
        json_t *page = run(client, op, "{%s'limit':%d,'cursor':'%s'}", scope, page_size, cursor);
        ck_assert_uint_gt(json_array_size(at(page, "items")), 0);
        json_array_extend(all, at(page, "items"));
        cursor = mp_json_text(page, "next_cursor");
    }
    return all;
}

START_TEST(paging_gives_each_memory_once_whatever_the_page_size)
{
    unsigned seed = 7;
    for (int i = 0; i < 60; i++)
        run(client, "write", "{'content':'%d','domain':'d%d','timestamp':'1969-12-2%d'}", i,
            rand_r(&seed) % 3, rand_r(&seed) % 3);
    static const char *const scopes[] = {"", "'domain':'d1',"};
    for (size_t s = 0; s < MP_COUNT(scopes); s++) {
        json_t *newest = walk("recent", scopes[s], 1000);
        json_t *written = walk("export", scopes[s], 1000);
        size_t count =
            (size_t)mp_json_int(run(client, "stats", s ? "{'domain':'d1'}" : "{}"), "memories");
        ck_assert_uint_eq(json_array_size(newest), count);
        ck_assert_uint_eq(json_array_size(written), count);
        for (size_t i = 1; i < count; i++)
            ck_assert_str_ge(text_at(json_array_get(newest, i - 1), "timestamp"),
                             text_at(json_array_get(newest, i), "timestamp"));
        for (int size = 1; size <= 7; size++) {
            ck_assert(json_equal(walk("recent", scopes[s], size), newest));
            ck_assert(json_equal(walk("export", scopes[s], size), written));
        }
    }
}
END_TEST

/* Each has one memory. Their times are in another order, and every tenth has a speaker. */
static void add_domains(int count)
{
    mp_buf items = {0};
    for (int i = 0; i < count; i++) {
        int day = i * 7 % count / 2;
        mp_buf_printf(&items, "%s{'content':'tea %d','domain':'d%d','timestamp':'%s'%s}",
                      i ? "," : "", i, i, mp_time_format(day * MP_DAY).text,
                      i % 10 ? "" : ",'speaker':'Ana'");
    }
    run(client, "import", "{'items':[%s]}", items.data);
    mp_buf_free(&items);
}

START_TEST(paging_over_many_domains_gives_the_newest_first)
{
    static const char *const filters[] = {"", "'speaker':'Ana',"};
    add_domains(500);
    for (size_t i = 0; i < MP_COUNT(filters); i++) {
        json_t *newest = walk("recent", filters[i], 1000);
        ck_assert_uint_eq(json_array_size(newest), i ? 50 : 500);
        for (size_t k = 1; k < json_array_size(newest); k++)
            ck_assert_str_ge(text_at(json_array_get(newest, k - 1), "timestamp"),
                             text_at(json_array_get(newest, k), "timestamp"));
        ck_assert(json_equal(walk("recent", filters[i], 21), newest));
    }
}
END_TEST

START_TEST(a_search_of_too_many_domains_is_refused_and_nothing_else_is)
{
    add_domains(10000);
    ck_assert_str_eq(contents(run(client, "search", "{'query':'9999'}")), "tea 9999");
    run(client, "write", "{'content':'milk','domain':'last'}");
    const char *error = dumped(run_failing(client, "search", "{'query':'milk'}"));
    assert_contains(error, "invalid_domain");
    assert_contains(error, "10,000 domains");
    ck_assert_str_eq(contents(run(client, "search", "{'query':'milk','domain':'last'}")), "milk");
    ck_assert_str_eq(contents(run(client, "recent", "{'limit':1}")), "milk");
    ck_assert_int_eq(mp_json_int(run(client, "stats", "{}"), "memories"), 10001);
}
END_TEST

START_TEST(a_cursor_outlives_changes_around_it)
{
    run(client, "write_many", "{'items':[{'content':'1'},{'content':'2'},{'content':'3'}]}");
    json_t *page = run(client, "recent", "{'limit':1}");
    run(client, "forget", "{'id':'%s'}", text_at(page, "items.0.id"));
    run(client, "write", "{'content':'4'}");
    ck_assert_str_eq(
        contents(run(client, "recent", "{'cursor':'%s'}", text_at(page, "next_cursor"))), "2|1");
}
END_TEST

START_TEST(a_large_domain_is_erased_whole)
{
    const char *turn = "{'content':'hello there','speaker':'user'}";
    run(client, "write_many", "{'domain':'ana','items':[%s%s]}", repeated(jsonf("%s,", turn), 3499),
        turn);
    ck_assert_int_eq(mp_json_int(run(client, "erase", "{'domain':'ana'}"), "erased"), 3500);
    ck_assert_str_eq(dumped(run(client, "stats", "{}")),
                     jsonf("{'memories':0,'domains':[],'superseded':0,'hebbian_edges':0}"));
    ck_assert(mp_json_flag(run(client, "check", "{}"), "ok"));
}
END_TEST

static const char *refusal(const char *request)
{
    return dumped(at(send_raw(client, request, strlen(request)), "error"));
}

START_TEST(each_limit_is_refused_by_name)
{
    run(client, "write", "{'content':'%s'}", repeated("a", 1 << 20));
    assert_contains(
        dumped(run_failing(client, "write", "{'content':'%s!'}", repeated("a", 1 << 20))), "1 MiB");
    assert_contains(dumped(run_failing(client, "write", "{'content':'a','metadata':{'b':'%s'}}",
                                       repeated("c", 1 << 16))),
                    "64 KiB");
    assert_contains(refusal(repeated("        ", (4 << 20) + 1)), "32 MiB");
    assert_contains(refusal(repeated("[", 65)), "64 levels");
    run(client, "write", "{'content':'%s'}", repeated("[", 65));
}
END_TEST

START_TEST(a_malformed_request_gets_an_error)
{
    static const char *const requests[] = {
        "",
        "{",
        "[]",
        "{}",
        "{'op':'fly'}",
        "{'op':'stats','tool':'memory_stats'}",
        "{'op':'stats','colour':1}",
        "{'op':'stats'} {}",
        "{'op':'\xff'}",
    };
    for (size_t i = 0; i < MP_COUNT(requests); i++)
        assert_contains(refusal(jsonf("%s", requests[i])), "invalid_request");
    assert_contains(dumped(run_failing(client, "search", "{'query':'a','domian':'b'}")),
                    "`domian`");
    assert_contains(dumped(run_failing(client, "forget", "{}")), "`ids`");
    assert_contains(dumped(run_failing(client, "search", "{'query':'a','max_tokens':1}")),
                    "unsupported");
}
END_TEST

START_TEST(what_could_not_be_read_back_or_would_balloon_is_refused)
{
    const char *deep = jsonf("{'a':%s%s}", repeated("[", 32), repeated("]", 32));
    assert_contains(dumped(run_failing(client, "write", "{'content':'a','metadata':%s}", deep)),
                    "32 levels");
    mempin_client *heavy = open_client("{'metadata':{'a':'%s'}}", repeated("b", 60000));
    assert_contains(
        dumped(run_failing(heavy, "write_many", "{'items':[%s{}]}", repeated("{},", 600))),
        "32 MiB");
    assert_contains(dumped(run_failing(client, "forget", "{'ids':[null]}")), "`ids`");
}
END_TEST

START_TEST(undated_conversations_that_open_alike_are_both_imported_whole)
{
    static const char *const cities[] = {"Paris", "Rome", "Rome"};
    for (size_t i = 0; i < MP_COUNT(cities); i++)
        run(client, "import",
            "{'items':[{'speaker':'user','content':'Book'},{'speaker':'bot','content':'%s'}]}",
            cities[i]);
    ck_assert_str_eq(contents(run(client, "export", "{}")), "Book|Paris|Book|Rome");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("operations");
    TCase *tests = add_case(suite, "operations");
    tcase_add_checked_fixture(tests, open_unpinned, NULL);
    tcase_add_test(tests, a_memory_comes_back_whole);
    tcase_add_test(tests, each_query_finds_its_own_memory_and_no_other);
    tcase_add_test(tests, half_a_surrogate_pair_is_mended_in_text_and_refused_in_names);
    tcase_add_test(tests, a_fact_is_stored_once_and_a_turn_may_repeat);
    tcase_add_test(tests, a_mebibyte_of_combining_marks_is_stored_once);
    tcase_add_test(tests, a_search_of_large_memories_ends_early_and_says_so);
    tcase_add_test(tests, a_ref_names_one_content_in_one_domain);
    tcase_add_test(tests, write_many_keeps_order_and_is_all_or_nothing);
    tcase_add_test(tests, filters_apply_before_the_limit);
    tcase_add_test(tests, paging_gives_each_memory_once_whatever_the_page_size);
    tcase_add_test(tests, paging_over_many_domains_gives_the_newest_first);
    tcase_add_test(tests, a_search_of_too_many_domains_is_refused_and_nothing_else_is);
    tcase_add_test(tests, a_cursor_outlives_changes_around_it);
    tcase_add_test(tests, a_large_domain_is_erased_whole);
    tcase_add_test(tests, each_limit_is_refused_by_name);
    tcase_add_test(tests, a_malformed_request_gets_an_error);
    tcase_add_test(tests, what_could_not_be_read_back_or_would_balloon_is_refused);
    tcase_add_test(tests, undated_conversations_that_open_alike_are_both_imported_whole);
    return suite;
}
