#include <unistd.h>

#include "policy/operations.h"
#include "support/client.h"

static mempin_client *pinned(const char *domain)
{
    return open_client("{'domain':'%s','tools':['memory_write','memory_read',"
                       "'memory_list_recent','memory_forget']}",
                       domain);
}

static const char *found(mempin_client *client, const char *query)
{
    return joined(at(run(client, "search", "{'query':'%s'}", query), "items"), "content");
}

START_TEST(domains_are_compared_byte_for_byte)
{
    static const char *const domains[] = {
        "7c1e0b52-aaaa-4bbb-8ccc-000000000009",
        "*",
        "%",
        "_",
        "a/b",
        "a.b@example.com",
        "a-b@example.com",
        "u",
        "u1",
        "u10",
        "U1",
        "u1 ",
        " u1",
        "general",
        "caf\\u00e9",
        "cafe\\u0301",
        "x\\ufffd",
        "007",
        "7",
        "7.0",
        "x\\u0027 OR 1=1 --",
        "$1",
    };
    for (size_t i = 0; i < MP_COUNT(domains); i++)
        run(pinned(domains[i]), "write", "{'content':'locker %zu'}", i);
    for (size_t i = 0; i < MP_COUNT(domains); i++) {
        mempin_client *client = pinned(domains[i]);
        const char *own = jsonf("locker %zu", i);
        ck_assert_str_eq(found(client, "locker"), own);
        ck_assert_str_eq(joined(at(run(client, "recent", "{}"), "items"), "content"), own);
        ck_assert_str_eq(joined(at(run(client, "export", "{}"), "items"), "content"), own);
        ck_assert_int_eq(mp_json_int(run(client, "erase", "{}"), "erased"), 1);
    }
}
END_TEST

START_TEST(an_integer_is_its_digits_and_zero_is_a_pin)
{
    run(open_client("{'domain':7}"), "write", "{'content':'locker is blue'}");
    ck_assert_str_eq(found(pinned("7"), "locker"), "locker is blue");
    ck_assert_str_eq(found(open_client("{'domain':7.0}"), "locker"), "locker is blue");
    ck_assert_str_eq(found(open_client("{'domain':0}"), "locker"), "");
}
END_TEST

static const char *const supplied[] = {
    "'ben'", "'xroom:a'", "null", "''", "7", "['ben']", "{'$ne':1}", "'ben\\u0000'", "'b\\ud83c'",
};

START_TEST(whatever_domain_a_model_supplies_the_pin_replaces_it)
{
    const char *domain = supplied[_i];
    mempin_client *ana = pinned("ana");
    run(pinned("ben"), "write", "{'content':'locker is red'}");

    call_tool(ana, "memory_write", "{'content':'locker a','domain':%s}", domain);
    ck_assert_str_eq(joined(at(run(ana, "export", "{}"), "items"), "domain"), "ana");
    const json_t *answers[] = {
        call_tool(ana, "memory_read", "{'query':'locker','domain':%s}", domain),
        call_tool(ana, "memory_read", "{'query':'zebra','domain':%s}", domain),
        call_tool(ana, "memory_list_recent", "{'domain':%s}", domain),
    };
    for (size_t i = 0; i < MP_COUNT(answers); i++) {
        assert_contains(dumped(answers[i]), "locker a");
        assert_lacks(dumped(answers[i]), "is red");
    }
}
END_TEST

START_TEST(every_operation_refuses_another_domains_name)
{
    const char *domain = supplied[_i];
    mempin_client *ana = pinned("ana");
    if (strcmp(domain, "null") == 0 || strcmp(domain, "''") == 0) {
        run(ana, "write", "{'content':'locker','domain':%s}", domain);
        ck_assert_str_eq(found(ana, "locker"), "locker");
        return;
    }
    for (const mp_operation *each = mp_operations; each < mp_operations + mp_operation_count;
         each++) {
        const char *code = text_at(run_failing(ana, each->name, "{'domain':%s}", domain), "code");
        bool needs_no_pin = each->scope != MP_SCOPE_DOMAIN;
        ck_assert_msg(strcmp(code, needs_no_pin ? "unsupported" : "invalid_domain") == 0,
                      "%s gave %s", each->name, code);
    }
    json_t *error = run_failing(ana, "write_many",
                                "{'items':[{'content':'a'},{'content':'b','domain':%s}]}", domain);
    assert_contains(text_at(error, "message"), "items[1]: `domain` is not the pinned one");
    ck_assert_int_eq(mp_json_int(run(open_client("{}"), "stats", "{}"), "memories"), 0);
}
END_TEST

START_TEST(an_operation_may_name_the_pin_itself)
{
    run(pinned("7"), "write", "{'content':'locker a','domain':7}");
    run(pinned("7"), "write_many", "{'items':[{'content':'locker b','domain':'7'}],'domain':7.0}");
    ck_assert_int_eq(mp_json_int(run(pinned("7"), "stats", "{'domain':'7'}"), "memories"), 2);
}
END_TEST

START_TEST(another_users_id_is_answered_as_an_unknown_one)
{
    const char *unknown = "7c1e0b52-aaaa-4bbb-8ccc-000000000009";
    mempin_client *ben = pinned("ben");
    const char *id = text_at(run(ben, "write", "{'content':'locker is red'}"), "id");
    mempin_client *others[] = {
        pinned("ana"),
        open_client("{'account':'other','tools':['memory_forget']}"),
        open_client("{'account':'other','domain':'ben','tools':['memory_forget']}"),
    };
    for (size_t i = 0; i < MP_COUNT(others); i++) {
        mempin_client *other = others[i];
        run(other, "write", "{'content':'locker is blue'}");
        ck_assert(json_equal(run_failing(other, "get", "{'id':'%s'}", id),
                             run_failing(other, "get", "{'id':'%s'}", unknown)));
        ck_assert_str_eq(dumped(run(other, "forget", "{'id':'%s'}", id)), jsonf("{'erased':0}"));
        ck_assert(json_equal(call_tool(other, "memory_forget", "{'memory_ids':['%s']}", id),
                             call_tool(other, "memory_forget", "{'memory_ids':['%s']}", unknown)));
        assert_lacks(found(other, "locker"), "red");
    }
    ck_assert_str_eq(text_at(run(ben, "get", "{'id':'%s'}", id), "content"), "locker is red");
}
END_TEST

START_TEST(answers_under_a_pin_do_not_depend_on_other_domains)
{
    const char *seen[2];
    for (int crowded = 0; crowded < 2; crowded++) {
        mempin_client *all = open_client("{'path':'%d.db'}", crowded);
        for (int i = 0; i < 5 * crowded; i++)
            run(all, "write", "{'content':'tea number %d','domain':'Ana%d'}", i, i % 2);
        mempin_client *ana = open_client("{'path':'%d.db','domain':'ana'}", crowded);
        const char *empty = dumped(call_tool(ana, "memory_read", "{'query':'tea'}"));
        run(ana, "import",
            "{'items':[{'content':'green tea','speaker':'a','timestamp':'2026-01-01'},"
            "{'content':'tea and jam','speaker':'b','timestamp':'2026-01-02'}]}");
        seen[crowded] = jsonf(
            "%s %s %s %s", empty, dumped(run(ana, "search", "{'query':'tea jam'}")),
            dumped(run(ana, "recent", "{'limit':1}")), dumped(run(ana, "export", "{'limit':1}")));
    }
    ck_assert_str_eq(seen[0], seen[1]);
}
END_TEST

START_TEST(a_cursor_from_elsewhere_stays_inside_the_pin)
{
    mempin_client *all = open_client("{}");
    for (int i = 0; i < 6; i++)
        run(all, "write", "{'content':'note %d','domain':'%s'}", i, i % 2 ? "ana" : "ben");
    const char *newest = text_at(run(all, "recent", "{'limit':1}"), "next_cursor");
    const char *oldest = text_at(run(all, "export", "{'limit':1}"), "next_cursor");
    assert_lacks(dumped(run(pinned("ana"), "recent", "{'cursor':'%s'}", newest)), "ben");
    assert_lacks(dumped(run(pinned("ana"), "export", "{'cursor':'%s'}", oldest)), "ben");
}
END_TEST

START_TEST(erase_takes_exactly_the_domain_that_was_meant)
{
    mempin_client *all = open_client("{}");
    run(pinned("ana"), "write", "{'content':'locker is blue'}");
    run(pinned("ben"), "write", "{'content':'locker is red'}");
    static const char *const vague[] = {"{}", "{'domain':''}", "{'domain':null}", "{'domain':' '}"};
    for (size_t i = 0; i < MP_COUNT(vague); i++)
        ck_assert_str_eq(text_at(run_failing(all, "erase", "%s", vague[i]), "code"),
                         "invalid_domain");
    ck_assert_str_eq(text_at(run_failing(pinned("ana"), "erase", "{'domain':'ben'}"), "code"),
                     "invalid_domain");
    ck_assert_int_eq(mp_json_int(run(all, "erase", "{'domain':'*'}"), "erased"), 0);
    ck_assert_int_eq(mp_json_int(run(all, "erase", "{'domain':'%%'}"), "erased"), 0);
    run(open_client("{'account':'other'}"), "erase", "{'domain':'ana'}");
    ck_assert_int_eq(mp_json_int(run(all, "stats", "{}"), "memories"), 2);

    ck_assert_int_eq(mp_json_int(run(pinned("ana"), "erase", "{'domain':'ana'}"), "erased"), 1);
    ck_assert_str_eq(found(all, "locker"), "locker is red");
    ck_assert(mp_json_flag(run(pinned("ana"), "write", "{'content':'locker is blue'}"), "stored"));
}
END_TEST

START_TEST(with_no_pin_a_missing_user_id_never_widens_a_read)
{
    mempin_client *all = open_client("{}");
    run(pinned("ana"), "write", "{'content':'locker is blue'}");
    ck_assert_str_eq(
        text_at(run_failing(all, "search", "{'query':'locker','domain':null}"), "code"),
        "invalid_domain");
    ck_assert_str_eq(text_at(run_failing(all, "recent", "{'domain':''}"), "code"),
                     "invalid_domain");
    ck_assert_str_eq(text_at(run_failing(all, "write", "{'content':'a','domain':null}"), "code"),
                     "invalid_domain");
}
END_TEST

START_TEST(a_call_outside_the_set_reaches_no_backend)
{
    static const char *const names[] = {"memory_stats", "memory_forget", "recall", "erase", ""};
    mempin_client *client = open_client("{'domain':'ana'}");
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        json_t *result = call_tool(client, names[i], "{'query':'a','memory_ids':['a']}");
        ck_assert(mp_json_flag(result, "isError"));
        assert_contains(tool_text(result), "unknown_tool");
    }
    ck_assert_int_ne(access(".mempin", F_OK), 0);
}
END_TEST

static const struct {
    const char *options;
    const char *tool;
    const char *args;
    bool needed;
} approvals[] = {
    {"{}", "memory_write", "{'content':'a','domain':'xroom:a'}", true},
    {"{}", "memory_write", "{'content':'a','domain':' \\u200b\\ufeffXRoom:a'}", true},
    {"{}", "memory_write", "'{\\'content\\':\\'a\\',\\'domain\\':\\'xroom:a\\'}'", true},
    {"{}", "memory_write", "{'content':'a','domain':'xroom:a','approved':true}", true},
    {"{}", "memory_write", "{'content':'a','domain':'my xroom:a'}", false},
    {"{}", "memory_write", "{'content':'xroom:a'}", false},
    {"{}", "memory_write", "[1]", false},
    {"{}", "memory_read", "{'query':'a','domain':'xroom:a'}", false},
    {"{'room_approval':false}", "memory_write", "{'content':'a','domain':'xroom:a'}", false},
    {"{'domain':'ana'}", "memory_write", "{'content':'a','domain':'xroom:a'}", false},
    {"{'domain':'xroom:a'}", "memory_write", "{'content':'a','domain':'ana'}", true},
    {"{'domain':' XROOM:a'}", "memory_write", "{'content':'a'}", true},
    {"{'domain':'xroom:a','toolset':'past'}", "ingest", "{'content':'a'}", true},
    {"{'domain':'xroom:a','tools':['memory_forget']}", "memory_forget", "{'memory_ids':['a']}",
     true},
};

START_TEST(a_write_to_a_room_is_refused_unless_approved)
{
    mempin_client *client = open_client("%s", approvals[_i].options);
    const char *call = jsonf("'tool':'%s','args':%s", approvals[_i].tool, approvals[_i].args);
    bool needed = approvals[_i].needed;
    ck_assert_int_eq(
        mp_json_flag(ask(client, "{'ask':'needs_approval',%s}", call), "needs_approval"), needed);
    if (needed)
        assert_contains(dumped(at(ask(client, "{'ask':'tools'}"), "may_need_approval")),
                        approvals[_i].tool);

    const char *plain = jsonf("{%s}", call);
    const char *answer = dumped(send_raw(client, plain, strlen(plain)));
    ck_assert_int_eq(strstr(answer, "approval_required") != NULL, needed);
    ck_assert(!needed || access(".mempin", F_OK) != 0);

    const char *granted = jsonf("{%s,'approved':true}", call);
    assert_lacks(dumped(send_raw(client, granted, strlen(granted))), "approval_required");
}
END_TEST

START_TEST(a_rooms_address_never_becomes_a_plain_domain)
{
    mempin_client *all = open_client("{}");
    json_t *error = run_failing(all, "write", "{'content':'a','domain':'xroom:a'}");
    ck_assert_str_eq(text_at(error, "code"), "not_found");
    ck_assert_int_eq(mp_json_int(run(all, "stats", "{}"), "memories"), 0);
}
END_TEST

static const char *admission_of(mempin_client *client, const char *domain)
{
    const char *question = jsonf("{'ask':'admit_domain','domain':%s}", domain);
    json_t *event = consume(mempin_client_ask(client, question, strlen(question)));
    return at(event, "result") ? "admitted" : text_at(event, "error.code");
}

START_TEST(a_caller_can_ask_whether_a_domain_would_be_taken_at_its_word)
{
    mempin_client *all = open_client("{}");
    mempin_client *ana = pinned("ana");
    ck_assert_str_eq(admission_of(ana, "'ana'"), "admitted");
    ck_assert_str_eq(admission_of(ana, "'ben'"), "forbidden");
    ck_assert_str_eq(admission_of(all, "'ben'"), "admitted");
    ck_assert_str_eq(admission_of(all, "'xroom:a'"), "admitted");
    ck_assert_str_eq(admission_of(all, "' XROOM:a'"), "invalid_domain");
    ck_assert_str_eq(admission_of(all, "null"), "invalid_domain");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pin");
    TCase *tests = add_case(suite, "pin");
    tcase_add_test(tests, domains_are_compared_byte_for_byte);
    tcase_add_test(tests, an_integer_is_its_digits_and_zero_is_a_pin);
    tcase_add_loop_test(tests, whatever_domain_a_model_supplies_the_pin_replaces_it, 0,
                        MP_COUNT(supplied));
    tcase_add_loop_test(tests, every_operation_refuses_another_domains_name, 0, MP_COUNT(supplied));
    tcase_add_test(tests, an_operation_may_name_the_pin_itself);
    tcase_add_test(tests, another_users_id_is_answered_as_an_unknown_one);
    tcase_add_test(tests, answers_under_a_pin_do_not_depend_on_other_domains);
    tcase_add_test(tests, a_cursor_from_elsewhere_stays_inside_the_pin);
    tcase_add_test(tests, erase_takes_exactly_the_domain_that_was_meant);
    tcase_add_test(tests, with_no_pin_a_missing_user_id_never_widens_a_read);
    tcase_add_test(tests, a_call_outside_the_set_reaches_no_backend);
    tcase_add_loop_test(tests, a_write_to_a_room_is_refused_unless_approved, 0,
                        MP_COUNT(approvals));
    tcase_add_test(tests, a_rooms_address_never_becomes_a_plain_domain);
    tcase_add_test(tests, a_caller_can_ask_whether_a_domain_would_be_taken_at_its_word);
    return suite;
}
