/* What conformance cases cannot say of these two backends. Calls are stepped by hand, so nothing is
 * ever sent. */
#include <stdlib.h>

#include "call/call.h"
#include "support/client.h"
#include "support/starve.h"

typedef struct {
    const char *backend;
    const char *request;
    const char *answers[5]; /* Each a status, a space and a body. */
} script;

static mp_buf sent;

static void answer(mp_call *call, const char *text)
{
    char *body = NULL;
    ck_assert_msg(text, "one request too many, after %s", mp_buf_text(&sent));
    mp_buf_printf(&sent, "%s %s\n", mp_call_request(call)->url.data,
                  mp_buf_text(&mp_call_request(call)->body));
    mp_call_response(call)->status = (int)strtol(text, &body, 10);
    for (; *body; body++)
        mp_buf_add(&mp_call_response(call)->body, *body == '\'' ? "\"" : body, 1);
}

/* The reply, with the requests left in `sent`. `request` is the script's, as real JSON. */
static const char *play(const script *scene, const char *request)
{
    static mp_buf reply;
    mp_buf options = {0};
    mp_config config = {0};
    mp_error err;
    _Atomic int64_t removals = 0;
    mp_step_context context = {.removals = &removals, .time_left_ms = 30000};
    mp_buf_printf(&options,
                  "{\"backend\":\"%s\",\"api_key\":\"test-key-7f3a\",\"domain\":\"ana\","
                  "\"toolset\":\"past\",\"base_url\":\"http://127.0.0.1\"}",
                  scene->backend);
    mp_buf_free(&reply);
    mp_buf_free(&sent);
    mp_call *call = mp_config_load(&config, options.data, options.size, &err)
                        ? mp_call_new(&config, request, strlen(request))
                        : NULL;
    for (size_t i = 0; call && mp_call_step(call, &context) == MP_STEP_HTTP; i++)
        answer(call, scene->answers[i]);
    if (call)
        mp_call_write_reply(call, &reply);
    mp_call_free(call);
    mp_config_free(&config);
    mp_buf_free(&options);
    return reply.failed ? "" : mp_buf_text(&reply);
}

START_TEST(a_batch_over_the_services_limit_is_refused_before_any_request)
{
    const char *request = jsonf("{'op':'write_many','args':{'items':[%s{'content':'a'}]}}",
                                repeated("{'content':'a'},", _i ? 600 : 1000));
    assert_contains(play(&(script){.backend = _i ? "supermemory" : "past"}, request), "too_large");
}
END_TEST

START_TEST(supermemory_forgets_a_hundred_at_a_time)
{
    const char *ids = "'last'";
    for (int i = 0; i < 100; i++)
        ids = jsonf("'d%d',%s", i, ids);
    script twice = {"supermemory", .answers = {"200 {'count':100}", "200 {'count':1}"}};
    assert_contains(play(&twice, jsonf("{'op':'forget','args':{'ids':[%s]}}", ids)), ":101}");
    assert_contains(sent.data, jsonf("{'ids':['last']}"));
}
END_TEST

START_TEST(a_raw_answer_names_no_other_namespace)
{
    script absent = {"supermemory", .answers = {"404 ", "200 {'namespaces':[{'namespace':'b'}]}"}};
    ck_assert_str_eq(play(&absent, jsonf("{'op':'erase','raw':true}")),
                     jsonf("{'result':{'erased':0,'raw':{}}}"));
}
END_TEST

#define ITEM(ref)                                                                                  \
    "{'content':'a','ref':'" ref "','timestamp':'2026-03-02','metadata':{'n':{},'mempin_x':'y'}}"
#define BATCH "{'op':'write_many','args':{'items':[" ITEM("r") "," ITEM("s") "]}}"
#define RECALL "{'tool':'recall','args':{'query':'a'}}"
#define DOCUMENT "{'id':'d','content':'a','metadata':{'mempin_json':'{}','k':'v'}}"

static const script scripts[] = {
    {"past",
     BATCH,
     {"400 {'code':'audience-unknown'}", "201 {}",
      "202 {'items':[{'sourceId':'a'},{'sourceId':'b'}]}"}},
    {"past",
     RECALL,
     {"200 {'results':[{'content':'a','artifact':{'kind':'claim'},"
      "'sources':[{'sourceId':'s','label':'l','excerpts':['e'],'metadata':{'k':'v'}}]}]}"}},
    {"supermemory", BATCH, {"404 ", "404 ", "200 {'results':[{'id':'a'},{'id':'b'}]}"}},
    {"supermemory",
     RECALL,
     {"200 {'results':[{'chunk':'a','included':{'document':" DOCUMENT "}}]}"}},
    {"supermemory",
     "{'op':'recent'}",
     {"200 {'pagination':{'totalItems':2},'documents':[{'id':'d'}]}", "200 " DOCUMENT}},
    {"supermemory",
     "{'op':'forget','args':{'id':'m'}}",
     {"200 {'count':0,'errors':[{'id':'m'}]}", "404 ", "200 {'count':1}"}},
    {"supermemory", "{'op':'stats'}", {"200 {'pagination':{'totalItems':2}}"}},
};

START_TEST(a_failed_allocation_changes_no_request_and_no_result)
{
    const char *request = jsonf("%s", scripts[_i].request);
    char *whole = strdup(play(&scripts[_i], request));
    char *all_sent = strdup(mp_buf_text(&sent));
    assert_lacks(whole, "rror");
    json_set_alloc_funcs(failing_once, free);
    for (long nth = 1; allocations_left <= 0; nth++) {
        allocations_left = nth;
        const char *reply = play(&scripts[_i], request);
        ck_assert_msg(!*reply || strstr(reply, "out_of_memory") || strcmp(reply, whole) == 0,
                      "allocation %ld gave %s", nth, reply);
        ck_assert_msg(strncmp(all_sent, mp_buf_text(&sent), sent.size) == 0,
                      "allocation %ld sent %s", nth, sent.data);
    }
    free(whole);
    free(all_sent);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("past_and_supermemory");
    TCase *tests = add_case(suite, "past_and_supermemory");
    tcase_add_loop_test(tests, a_batch_over_the_services_limit_is_refused_before_any_request, 0, 2);
    tcase_add_test(tests, supermemory_forgets_a_hundred_at_a_time);
    tcase_add_test(tests, a_raw_answer_names_no_other_namespace);
    tcase_add_loop_test(tests, a_failed_allocation_changes_no_request_and_no_result, 0,
                        MP_COUNT(scripts));
    return suite;
}
