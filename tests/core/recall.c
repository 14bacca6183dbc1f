/* What reaches the recall block after a question has been asked many times. */
#include "support/memories.h"

#define FACT "My daughter Mia is allergic to peanuts."

static const struct {
    const char *question;
    const char *answer;
} chats[] = {
    {"What is Mia allergic to?", "Let me check."},
    {"what is mia allergic to", "Let me check, for time number %d."},
    {"Again (%d): what is Mia allergic to?", "I will look up what Mia is allergic to (%d)."},
};

START_TEST(captured_turns_do_not_crowd_out_the_fact)
{
    mempin_client *ana = open_client("{'path':':memory:','domain':'ana'}");
    remember(ana, "{'content':'" FACT "'}");
    for (int chat = 0; chat < 120; chat++) {
        run(ana, "capture",
            "{'messages':[{'role':'user','text':'%s'}],'thread':'%d','answer':'%s'}",
            jsonf(chats[_i].question, chat), chat, jsonf(chats[_i].answer, chat));
        const char *block =
            text_at(run(ana, "context", "{'query':'What is Mia allergic to?'}"), "text");
        assert_contains(block, FACT);
        assert_lacks(block, "What is Mia");
        assert_lacks(block, "what is mia");
    }
    if (_i == 0)
        ck_assert_str_eq(listed(ana, "context", "{'query':'What is Mia allergic to?'}"), FACT);
}
END_TEST

START_TEST(a_fact_that_barely_matches_takes_no_turns_place)
{
    mempin_client *ana = open_client("{'path':':memory:','domain':'ana'}");
    for (int i = 0; i < 20; i++)
        remember(ana, "{'content':'Bought pencil number %d in town'}", i);
    for (int i = 0; i < 5; i++)
        remember(ana, "{'content':'The ferry to town leaves pier %d','speaker':'user'}", i);
    assert_lacks(listed(ana, "context", "{'query':'which pier does the ferry to town leave'}"),
                 "pencil");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("recall");
    TCase *tests = add_case(suite, "recall");
    tcase_add_loop_test(tests, captured_turns_do_not_crowd_out_the_fact, 0, MP_COUNT(chats));
    tcase_add_test(tests, a_fact_that_barely_matches_takes_no_turns_place);
    return suite;
}
