/* How long `context` reuses a hosted service's answer. Calls are stepped by hand, so nothing is
 * ever sent. */
#include "call/call.h"
#include "support/client.h"

static mp_config config;
static json_t *recalls;
static _Atomic int64_t removals;
static const mp_step_context context = {
    .removals = &removals, .recalls = &recalls, .time_left_ms = 30000};

static void set_up(void)
{
    mp_error err;
    const char *options = jsonf("{'backend':'supermemory','api_key':'test-key-7f3a',"
                                "'domain':'ana','base_url':'http://127.0.0.1'}");
    ck_assert(mp_config_load(&config, options, strlen(options), &err));
}

static void tear_down(void)
{
    json_decref(recalls);
    recalls = NULL;
    mp_config_free(&config);
}

static mp_call *new_call(const char *request)
{
    return mp_call_new(&config, request, strlen(request));
}

static bool recall_asks_the_service(void)
{
    mp_call *call = new_call(jsonf("{'op':'context','args':{'query':'tea'}}"));
    mp_step step = mp_call_step(call, &context);
    bool asks = step == MP_STEP_HTTP;
    if (asks) {
        mp_call_response(call)->status = 200;
        mp_buf_puts(&mp_call_response(call)->body, jsonf("{'results':[{'memory':'Likes tea'}]}"));
        step = mp_call_step(call, &context);
    }
    ck_assert_int_eq(step, MP_STEP_DONE);
    mp_buf reply = {0};
    mp_call_write_reply(call, &reply);
    assert_contains(mp_buf_text(&reply), "Likes tea");
    mp_buf_free(&reply);
    mp_call_free(call);
    return asks;
}

/* The clock cannot be set, so the one kept answer is made older. */
static void let_pass(int64_t seconds)
{
    json_t *time = json_object_get(json_object_iter_value(json_object_iter(recalls)), "time");
    int64_t earlier = json_integer_value(time) - (seconds * 1000 * MP_MILLISECOND);
    ck_assert_int_eq(json_integer_set(time, earlier), 0);
}

START_TEST(an_answer_lasts_a_minute_however_often_it_is_reused)
{
    set_up();
    ck_assert(recall_asks_the_service());
    let_pass(45);
    ck_assert(!recall_asks_the_service());
    let_pass(15);
    ck_assert(recall_asks_the_service());
    ck_assert(!recall_asks_the_service());
    tear_down();
}
END_TEST

/* The service may carry the removal out after it has answered the recall. */
START_TEST(an_abandoned_removal_voids_an_answer_given_meanwhile)
{
    set_up();
    mp_call *removal =
        new_call(jsonf("%s", _i < 2 ? "{'op':'forget','args':{'id':'d1'}}" : "{'op':'erase'}"));
    ck_assert_int_eq(mp_call_step(removal, &context), MP_STEP_HTTP);
    ck_assert(recall_asks_the_service());
    ck_assert(!recall_asks_the_service());
    mp_call_abandon(removal, _i % 2 ? MP_TIMEOUT : MP_CANCELLED);
    ck_assert(recall_asks_the_service());
    mp_call_free(removal);
    tear_down();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reuse");
    TCase *tests = add_case(suite, "reuse");
    tcase_add_test(tests, an_answer_lasts_a_minute_however_often_it_is_reused);
    tcase_add_loop_test(tests, an_abandoned_removal_voids_an_answer_given_meanwhile, 0, 4);
    return suite;
}
