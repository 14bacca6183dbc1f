/* Search by meaning: what it finds, what it sends, and how it gets by without its embedder. */
#include "search/vectors/vector.h"
#include "support/embedder.h"

START_TEST(finds_other_words_and_nothing_unrelated_at_any_scale)
{
    fake.bias = _i ? 2 : 0;
    mempin_client *client = open_filled();
    ck_assert_str_eq(found(client, "which editor"), "Switched to Neovim");
    ck_assert_str_eq(found(client, "which city"), "");
    ck_assert_str_eq(found(client, "17"), "record 17");
}
END_TEST

START_TEST(finds_the_only_memory)
{
    mempin_client *client = open_fake();
    ck_assert_str_eq(found(client, "which editor"), "");
    remember(client, "Switched to Neovim");
    ck_assert_str_eq(found(client, "which editor"), "Switched to Neovim");
    ck_assert_str_eq(found(client, "which city"), "");
}
END_TEST

START_TEST(filters_apply_to_hits_by_meaning)
{
    mempin_client *client = open_filled();
    op(client, "write", "{'content':'A beagle','timestamp':'2020-01-01','author':'bot'}");
    ck_assert_str_eq(found(client, "pet"), "A beagle");
    ck_assert(!at(op(client, "search", "{'query':'pet','since':'2021-01-01'}"), "items.0"));
    ck_assert(!at(op(client, "search", "{'query':'pet','exclude_author':'bot'}"), "items.0"));
}
END_TEST

START_TEST(feedback_and_superseding_apply_to_hits_by_meaning)
{
    mempin_client *client = open_filled();
    remember(client, "Neovim, with plugins");
    json_t *before = search(client, "editor");
    const char *second = text_at(before, "items.1.id");
    for (int i = 0; i < 10; i++) {
        op(client, "feedback", jsonf("{'ids':['%s'],'outcome':-1}", text_at(before, "items.0.id")));
        op(client, "feedback", jsonf("{'ids':['%s'],'outcome':1}", second));
    }
    ck_assert_str_eq(text_at(search(client, "editor"), "items.0.id"), second);
    op(client, "write", jsonf("{'content':'Gave that up','supersedes':['%s']}", second));
    ck_assert_str_eq(found(client, "editor"), text_at(before, "items.0.content"));
}
END_TEST

START_TEST(an_outage_degrades_search_and_is_made_up_for)
{
    mempin_client *client = open_fake();
    fake.is_down = true;
    ck_assert(mp_json_flag(remember(client, "Switched to Neovim"), "stored"));
    json_t *result = search(client, "Neovim");
    ck_assert(mp_json_flag(result, "degraded") && at(result, "items.0"));
    assert_contains(text_at(request(client, "{'tool':'memory_read','args':{'query':'editor'}}"),
                            "result.content.0.text"),
                    "by words only");
    assert_contains(dumped(op(client, "check", "{}")), "no model");
    ck_assert(at(request(client, "{'op':'reindex'}"), "error"));
    fake.is_down = false;
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
}
END_TEST

START_TEST(searches_fill_in_an_import_a_batch_at_a_time)
{
    mempin_client *client = open_fake();
    remember(open_store(), "Switched to Neovim");
    import_filler(client, 40);
    ck_assert_int_eq(fake.requests, 0);
    ck_assert_str_eq(found(client, "editor"), "(degraded)");
    ck_assert_int_le(fake.requests, 2);
    for (int i = 0; i < 200 && mp_json_flag(search(client, "editor"), "degraded"); i++)
        continue;
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
}
END_TEST

START_TEST(a_rejected_text_blocks_no_other)
{
    mempin_client *client = open_fake();
    fake.rejects = "record 7\"";
    import_filler(client, 40);
    ck_assert_str_eq(dumped(op(client, "reindex", "{}")),
                     jsonf("{'rebuilt':0,'embedded':39,'refused':1}"));
    fake.requests = 0;
    ck_assert_str_eq(found(client, "7"), "record 7");
    ck_assert_int_eq(fake.requests, 1);
    fake.rejects = "tail";
    remember(client, jsonf("Neovim %s tail", repeated("é", 1000)));
    assert_contains(found(client, "editor"), "Neovim");
    ck_assert_int_eq(mp_json_int(op(client, "reindex", "{}"), "embedded"), 1);
}
END_TEST

START_TEST(a_write_stands_when_cancelled_or_late)
{
    static const char *const requests[] = {
        "{'op':'write','args':{'content':'Neovim'}}",
        "{'tool':'memory_write','args':{'content':'Neovim'}}",
        "{'op':'capture','args':{'messages':[{'role':'user','text':'Neovim'}]}}",
    };
    mempin_client *client = open_fake();
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, requests[_i]);
    ck_assert(at(next_event(queue), "embed"));
    if (_i < 2)
        mempin_cancel(queue, id);
    json_t *event = next_event(queue);
    ck_assert_msg(at(event, "result") && !at(event, "result.isError"), "%s", dumped(event));
    ck_assert_int_eq(count_memories(client), 1);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(a_silent_embedder_costs_one_call_of_all_clients)
{
    mempin_client *client = open_fake();
    mempin_queue *queue = mempin_queue_new();
    remember(client, "Neovim");
    submit(queue, client, "{'op':'context','args':{'query':'Neovim'}}");
    ck_assert(at(next_event(queue), "embed"));
    assert_contains(text_at(next_event(queue), "result.text"), "Neovim");
    fake.requests = 0;
    ck_assert_str_eq(found(open_fake(), "Neovim"), "(degraded)");
    ck_assert_int_eq(fake.requests, 0);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(only_the_scope_is_sent)
{
    run(open_store(), "write", "{'content':'secret of ben','domain':'ben'}");
    run(open_client("{'path':'" STORE "','account':'other'}"), "write", "{'content':'foreign'}");
    run(open_store(), "write", "{'content':'a beagle','domain':'ana'}");
    mempin_client *client = open_with("fake", ",'domain':'ana'");
    remember(client, "oolong");
    search(client, "pet");
    ck_assert(at(request(client, "{'op':'reindex','args':{'domain':'ben'}}"), "error"));
    op(client, "reindex", "{}");
    op(client, "check", "{}");
    assert_contains(fake.seen.data, "a beagle");
    assert_lacks(fake.seen.data, "secret");
    op(open_fake(), "reindex", "{}");
    assert_contains(fake.seen.data, "secret");
    assert_lacks(fake.seen.data, "foreign");
}
END_TEST

static const char *const phrasings[][2] = {
    {"What does Ana paint?", "What does paint?"},
    {"Is Ana’s bill for Bill, Zoë or Eve?", "Is bill for , or Eve?"},
    {"Ana喜欢什么", "喜欢什么"},
    {"Can a user paint?", "Can a user paint?"},
    {"Who is Ana?", "Who is Ana?"},
    {"What does Ben paint?", "What does Ben paint?"}, /* He speaks in another domain. */
};

START_TEST(a_query_is_embedded_without_the_speakers_of_its_scope)
{
    static const char *const speakers[] = {"Ana Lima", "Bill", "Zoë", "user"};
    run(open_store(), "write", "{'content':'hello','speaker':'Ben','domain':'other'}");
    mempin_client *client = open_with("fake", ",'domain':'ours'");
    for (size_t i = 0; i < MP_COUNT(speakers); i++)
        op(client, "write", jsonf("{'content':'Eve is %zu','speaker':'%s'}", i, speakers[i]));
    mp_buf_truncate(&fake.seen, 0);
    search(client, phrasings[_i][0]);
    json_t *expected = json_pack("[s,s]", phrasings[_i][1], "memory");
    ck_assert_str_eq(fake.seen.data, dumped(expected));
    json_decref(expected);
}
END_TEST

static const char *const bad_vectors[] = {
    "[]",    "[[],[]]",       "[[0,0],[1,1]]", "[[1,'2'],[1,1]]", "[[1,1],[0,null]]",
    "[[1]]", "[[1],[2],[3]]", "[[1],[1,2]]",   "[[NaN],[1]]",     "[[1e999],[1]]",
    "7",
};

START_TEST(a_bad_answer_degrades)
{
    mempin_client *client = open_filled();
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, "{'op':'search','args':{'query':'Neovim'}}");
    next_event(queue);
    feed(queue, id, jsonf("{'request':1,'vectors':%s}", bad_vectors[_i]));
    ck_assert(mp_json_flag(at(next_event(queue), "result"), "degraded"));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(every_kernel_gives_the_same_integers)
{
    static int8_t query[MP_MAX_DIMENSIONS + 1];
    static int8_t stored[MP_MAX_DIMENSIONS + 1];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof query; i++) {
        query[i] = (int8_t)(draw(&seed, 255) - 127);
        stored[i] = (int8_t)(draw(&seed, 256) - 128);
    }
    for (size_t size = 0; size < 400; size++)
        require(mp_dot_fastest()(query + 1, stored, size) ==
                mp_dot_portable(query + 1, stored, size));
    memset(query, -127, sizeof query);
    memset(stored, -128, sizeof stored);
    ck_assert_int_eq(mp_dot_fastest()(query, stored, MP_MAX_DIMENSIONS),
                     127 * 128 * MP_MAX_DIMENSIONS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("meaning");
    TCase *tests = add_case(suite, "meaning");
    tcase_add_loop_test(tests, finds_other_words_and_nothing_unrelated_at_any_scale, 0, 2);
    tcase_add_test(tests, finds_the_only_memory);
    tcase_add_test(tests, filters_apply_to_hits_by_meaning);
    tcase_add_test(tests, feedback_and_superseding_apply_to_hits_by_meaning);
    tcase_add_test(tests, an_outage_degrades_search_and_is_made_up_for);
    tcase_add_test(tests, searches_fill_in_an_import_a_batch_at_a_time);
    tcase_add_test(tests, a_rejected_text_blocks_no_other);
    tcase_add_loop_test(tests, a_write_stands_when_cancelled_or_late, 0, 3);
    tcase_add_test(tests, a_silent_embedder_costs_one_call_of_all_clients);
    tcase_add_test(tests, only_the_scope_is_sent);
    tcase_add_loop_test(tests, a_query_is_embedded_without_the_speakers_of_its_scope, 0,
                        MP_COUNT(phrasings));
    tcase_add_loop_test(tests, a_bad_answer_degrades, 0, MP_COUNT(bad_vectors));
    tcase_add_test(tests, every_kernel_gives_the_same_integers);
    return suite;
}
