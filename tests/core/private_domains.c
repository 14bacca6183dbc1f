/* What a model with no pin reaches in a store that an application uses too. */
#include "support/memories.h"

#define TOOLS                                                                                      \
    "'tools':['memory_write','memory_read','memory_list_recent','memory_forget',"                  \
    "'memory_feedback','memory_graph','memory_stats']"
#define SECRET "{'content':'The locker code is walrus','concepts':['locker','walrus']"

static mempin_client *model;

static void open_model(void)
{
    model = open_client("{'path':'" STORE "'," TOOLS "}");
}

static const char *all_that_is_shown(mempin_client *to, const char *domain)
{
    static const char *const calls[][2] = {
        {"memory_read", "'query':'locker'"}, {"memory_read", "'query':'zebra'"},
        {"memory_list_recent", "'limit':9"}, {"memory_graph", "'seeds':['locker']"},
        {"memory_stats", "'x':1"},
    };
    const char *shown = "";
    for (size_t i = 0; i < MP_COUNT(calls); i++)
        shown = jsonf("%s%s", shown,
                      dumped(call_tool(to, calls[i][0], "{%s,'domain':%s}", calls[i][1], domain)));
    return shown;
}

START_TEST(an_applications_domain_does_not_exist_for_it)
{
    const char *id = _i ? remember(open_pinned("ana"), SECRET "}")
                        : remember(open_store(), SECRET ",'domain':'ana'}");
    const char *shown = all_that_is_shown(model, "null");
    assert_lacks(shown, "walrus");
    assert_lacks(shown, "\"ana");
    ck_assert_str_eq(all_that_is_shown(model, "'ana'"), all_that_is_shown(model, "'nobody'"));
    for (int rates = 0; rates < 2; rates++) {
        const char *tool = rates ? "memory_feedback" : "memory_forget";
        const char *args = "{'memory_ids':['%s'],'outcome':1}";
        ck_assert(
            json_equal(call_tool(model, tool, args, id), call_tool(model, tool, args, UNKNOWN_ID)));
    }
    json_t *refusal = call_tool(model, "memory_write", "{'content':'Planted','domain':'ana'}");
    assert_contains(tool_text(refusal), "(forbidden)");
    ck_assert_str_eq(listed(model, "export", "{}"), "The locker code is walrus");
    assert_contains(
        all_that_is_shown(open_client("{'path':'" STORE "','all_domains':true," TOOLS "}"), "null"),
        "walrus");
}
END_TEST

START_TEST(an_empty_answer_says_how_to_open_them_if_there_are_any)
{
    assert_lacks(all_that_is_shown(model, "null"), "all_domains");
    remember(open_pinned("ana"), SECRET "}");
    assert_contains(tool_text(call_tool(model, "memory_read", "{'query':'locker'}")),
                    "--all-domains");
    assert_contains(tool_text(call_tool(model, "memory_list_recent", "{}")), "--all-domains");
    assert_contains(tool_text(call_tool(model, "memory_stats", "{}")), "--all-domains");
    assert_contains(tool_text(call_tool(model, "memory_graph", "{'seeds':['a']}")),
                    "--all-domains");
}
END_TEST

START_TEST(general_is_open_whoever_writes_to_it)
{
    remember(open_pinned("general"), SECRET "}");
    assert_contains(all_that_is_shown(model, "null"), "walrus");
}
END_TEST

static const struct {
    const char *pin;
    const char *op;
    const char *args;
} users_words[] = {
    {",'domain':'work'", "write", "{'content':'Mine'}"},
    {",'domain':'work'", "import", "{'items':[{'content':'Mine'}]}"},
    {",'domain':'work'", "update", "{'id':'%s','label':'Mine'}"},
    {"", "capture", "{'messages':[{'role':'user','text':'Mine'}],'domain':'work'}"},
};

START_TEST(its_own_domain_is_open_until_it_holds_a_users_words)
{
    json_t *written = call_tool(model, "memory_write", SECRET ",'domain':'work'}");
    const char *id = text_at(written, "structuredContent.memory_id");
    rate(open_pinned("work"), id, 1);
    assert_contains(all_that_is_shown(model, "'work'"), "walrus");
    run(open_client("{'path':'" STORE "'%s}", users_words[_i].pin), users_words[_i].op,
        users_words[_i].args, id);
    assert_lacks(all_that_is_shown(model, "'work'"), "walrus");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("private_domains");
    TCase *tests = add_case(suite, "private_domains");
    tcase_add_checked_fixture(tests, open_model, NULL);
    tcase_add_loop_test(tests, an_applications_domain_does_not_exist_for_it, 0, 2);
    tcase_add_test(tests, an_empty_answer_says_how_to_open_them_if_there_are_any);
    tcase_add_test(tests, general_is_open_whoever_writes_to_it);
    tcase_add_loop_test(tests, its_own_domain_is_open_until_it_holds_a_users_words, 0,
                        MP_COUNT(users_words));
    return suite;
}
