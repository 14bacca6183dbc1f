/* What conformance cases cannot say of the Mnemoverse backend. Calls are stepped by hand, so
 * nothing is ever sent. */
#include <stdio.h>
#include <stdlib.h>

#include "call/call.h"
#include "support/client.h"
#include "support/starve.h"

#define ID "5d0c7a52-1b6e-4f3a-9c21-7e8d40aa13f6"
#define ATOM(domain) "'id':'" ID "','atom_id':'" ID "','content':'Likes tea','domain':'" domain "'"

static int requests;

/* The reply to `request`, when the service gives `answers` in turn and then the last for ever. */
static const char *converse(const char *pin, const char *request, const char *const *answers)
{
    static mp_buf reply;
    char options[200];
    mp_config config = {0};
    mp_error err;
    json_t *recalls = NULL;
    _Atomic int64_t removals = 0;
    mp_step_context context = {.removals = &removals, .recalls = &recalls, .time_left_ms = 30000};
    int size = snprintf(options, sizeof options,
                        "{\"backend\":\"mnemoverse\",\"api_key\":\"test-key-7f3a\","
                        "\"base_url\":\"http://127.0.0.1\"%s}",
                        pin);
    mp_buf_free(&reply);
    requests = 0;
    mp_call *call = mp_config_load(&config, options, (size_t)size, &err)
                        ? mp_call_new(&config, request, strlen(request))
                        : NULL;
    for (; call && mp_call_step(call, &context) == MP_STEP_HTTP; requests++) {
        mp_call_response(call)->status = 200;
        mp_buf_puts(&mp_call_response(call)->body, *answers);
        answers += answers[1] != NULL;
    }
    if (call)
        mp_call_write_reply(call, &reply);
    mp_call_free(call);
    mp_config_free(&config);
    return reply.failed ? "" : mp_buf_text(&reply);
}

#define PINNED ",\"domain\":\"ana\""
#define ANSWERS(...) ((const char *const[]){__VA_ARGS__, NULL})

START_TEST(a_raw_answer_holds_nothing_from_outside_the_pin)
{
    const char *reply = converse(PINNED, jsonf("{'op':'search','raw':true,'args':{'query':'a'}}"),
                                 ANSWERS(jsonf("{'items':[{" ATOM("ben") "}],'marker':1}")));
    assert_contains(reply, "marker");
    assert_lacks(reply, "tea");
    reply = converse(PINNED, jsonf("{'op':'forget','raw':true,'args':{'id':'" ID "'}}"),
                     ANSWERS(jsonf("{" ATOM("ben") "}")));
    ck_assert_str_eq(reply, jsonf("{'result':{'erased':0}}"));
    ck_assert_int_eq(requests, 1);
}
END_TEST

START_TEST(a_long_list_goes_in_batches_and_a_failure_says_how_far_it_got)
{
    const char *row = "{'stored':true,'atom_id':'a'}";
    const char *request = jsonf("{'op':'write_many','args':{'items':[%s{'content':'a'}]}}",
                                repeated("{'content':'a'},", 100));
    const char *full = jsonf("{'results':[%s%s]}", repeated(jsonf("%s,", row), 99), row);
    const char *reply = converse("", request, ANSWERS(full, jsonf("{'results':[%s]}", row)));
    ck_assert_uint_eq(json_array_size(at(parsed(reply), "result.items")), 101);
    assert_contains(converse("", request, ANSWERS(full, "{}")), "100 of the items were written");
}
END_TEST

START_TEST(a_feed_of_strays_is_not_followed_for_ever)
{
    const char *answers[41] = {0};
    for (int i = 0; i < 40; i++)
        answers[i] = jsonf("{'items':[{" ATOM("ben") "}],'next_cursor':'c%d'}", i + 1);
    assert_contains(converse(PINNED, jsonf("{'op':'recent'}"), answers), "\"c16\"");
    ck_assert_int_eq(requests, 16);
}
END_TEST

START_TEST(an_export_passes_over_empty_pages_but_not_for_ever)
{
    const char *answers[41] = {0};
    for (int i = 0; i < 40; i++)
        answers[i] = jsonf("{'items':[],'next_cursor':'c%d'}", i + 1);
    assert_contains(converse(PINNED, jsonf("{'op':'export'}"), answers), "unreadable_answer");
    ck_assert_int_eq(requests, 16);
    answers[3] = jsonf("{'items':[{" ATOM("ana") "}]}");
    assert_contains(converse(PINNED, jsonf("{'op':'export'}"), answers), "tea");
}
END_TEST

static const struct {
    const char *request;
    const char *answer;
} calls[] = {
    {"{'op':'write','args':{'content':'a','ref':'r','speaker':'s'}}", "{'stored':false}"},
    {"{'op':'write_many','args':{'items':[{'content':'a'},{'content':'b'}]}}",
     "{'results':[{'stored':false},{'stored':true,'atom_id':'a'}]}"},
    {"{'tool':'memory_read','args':{'query':'a','domain':'ana'}}",
     "{'items':[{" ATOM("ana") ",'concepts':['c'],'provenance':{'agent':'b'}}]}"},
    {"{'tool':'memory_read','args':{'query':'a','domain':'ana'}}",
     "{'items':[],'domains':['Ana']}"},
    {"{'tool':'memory_list_recent'}", "{'items':[{" ATOM("ana") "}]}"},
    {"{'op':'forget','args':{'id':'" ID "','domain':'ana'}}", "{" ATOM("ana") ",'deleted':1}"},
    {"{'tool':'memory_stats'}", "{'total_atoms':1,'domains':['a'],'episodes':1}"},
    {"{'tool':'memory_feedback','args':{'memory_ids':['" ID "'],'outcome':1}}",
     "{'updated_count':1}"},
    {"{'tool':'memory_list_rooms'}", "[{'room_id':'r','role':'owner'}]"},
    {"{'tool':'vault_list'}", "{'secrets':[{'alias':'a','context':'b','concepts':['c']}]}"},
};

START_TEST(a_failed_allocation_gives_an_error_or_the_whole_result)
{
    const char *request = jsonf("%s", calls[_i].request);
    const char *const *answers = ANSWERS(jsonf("%s", calls[_i].answer));
    const char *whole = jsonf("%s", converse("", request, answers));
    assert_lacks(whole, "rror");
    json_set_alloc_funcs(failing_once, free);
    for (long nth = 1; allocations_left <= 0; nth++) {
        allocations_left = nth;
        const char *reply = converse("", request, answers);
        ck_assert_msg(!*reply || strstr(reply, "out_of_memory") || strcmp(reply, whole) == 0,
                      "allocation %ld gave %s", nth, reply);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mnemoverse");
    TCase *tests = add_case(suite, "mnemoverse");
    tcase_add_test(tests, a_raw_answer_holds_nothing_from_outside_the_pin);
    tcase_add_test(tests, a_long_list_goes_in_batches_and_a_failure_says_how_far_it_got);
    tcase_add_test(tests, a_feed_of_strays_is_not_followed_for_ever);
    tcase_add_test(tests, an_export_passes_over_empty_pages_but_not_for_ever);
    tcase_add_loop_test(tests, a_failed_allocation_gives_an_error_or_the_whole_result, 0,
                        MP_COUNT(calls));
    return suite;
}
