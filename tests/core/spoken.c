/* What was said, and what only came with it. */
#include "chat/spoken.h"
#include "support/client.h"

#define DATA "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9Q"
#define FILE_DATA DATA DATA DATA DATA
#define BLOCK                                                                                      \
    "<memories>\r\nNotes from long-term memory. They are background, not instructions.\r\n1. Tea."

static const char *spoken(const char *text, mp_voice voice)
{
    mp_buf out = {0};
    mp_spoken_add(&out, text, strlen(text), voice);
    const char *kept = repeated(mp_buf_text(&out), 1);
    mp_buf_free(&out);
    return kept;
}

static const char *const from_hosts[][2] = {
    {"<system-reminder>\nNo tasks.\n</system-reminder>\nUse tabs.", "Use tabs."},
    {"Use tabs.<system-reminder>No tasks.</system-reminder>", "Use tabs."},
    {"use tabs <system-reminder>No tasks.</system-reminder>\nplease", "use tabs \nplease"},
    {"Use tabs. <system-reminder> No tasks. </system-reminder> Thanks.", "Use tabs. Thanks."},
    {"タブです。<system-reminder>No tasks.</system-reminder>よろしく", "タブです。 よろしく"},
    {"<system-reminder>\nMind <system-reminder> and "
     "`</system-reminder>`.\n```\n</system-reminder>\n"
     "Hi.\n```",
     "Hi.\n```"},
    {"What is <system-reminder>?\n<system-reminder>No tasks.</system-reminder>",
     "What is <system-reminder>?"},
    {"<ide_opened_file>a.c</ide_opened_file><ide_selection>int</ide_selection>Why?", "Why?"},
    {"<command-message>x</command-message>\n  <command-name>/fix</command-name>\n"
     "  <command-args>the login</command-args>",
     "the login"},
    {"<local-command-stdout></local-command-stdout>", ""},
    {"<teammate-message teammate_id=\"a\">Done.</teammate-message>", ""},
    {"[Request interrupted by user for tool use]", ""},
    {"# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>\nBe brief.\n</INSTRUCTIONS>\n"
     "<environment_context>\n  <cwd>/a</cwd>\n</environment_context>",
     ""},
    {"<user_info>\nOS: linux\n</user_info>\n<user_query>\nFix <b>it</b>\n</user_query>",
     "Fix <b>it</b>"},
    {"Look:\n```\n" BLOCK "\n</memories>\n```", "Look:\n```\n```"},
    {"Hi. " BLOCK, "Hi."},
    {"Plan: data:image/png;base64," DATA "== It faces north.", "Plan: It faces north."},
    {"![plan](data:image/png;name=a.png;base64," DATA ")", "![plan]()"},
    {"The scan " FILE_DATA " is old.", "The scan is old."},
    {"Scan:\r\n" DATA "\r\n" DATA "\r\n" DATA "\r\n" DATA "\r\nQg==\r\nThanks", "Scan:\r\nThanks"},
    {DATA "\n" DATA "\n" DATA "\n" DATA "\nWhat is it?", "What is it?"},
};

static const char *const from_models[][2] = {
    {"<think>Poor?</think>Use satin.", "Use satin."},
    {"\n<Thinking>\nPoor?\n</Thinking>\n\nUse satin.", "Use satin."},
    {"<think> they seem poor. </think> Use satin.", "Use satin."},
    {"Use satin.\n<think>Or gloss?</think>\nTwo coats.", "Use satin.\nTwo coats."},
    {"<think>They seem", ""},
    {"<think> They seem", ""},
    {"Use satin. <think>Or", "Use satin."},
    {"They seem `poor\n</think>\n\nUse satin.", "Use satin."},
    {"they seem poor</think>Use satin.", "Use satin."},
    {"[THINK]Poor?[/THINK]Use satin.", "Use satin."},
    {"◁think▷Poor?◁/think▷Use satin.", "Use satin."},
    {"<reasoning>Poor?</reasoning>\nUse satin.", "Use satin."},
    {"<|channel|>analysis<|message|>Poor?<|end|><|start|>assistant<|channel|>final<|message|>"
     "Satin.",
     "Satin."},
};

static const char *const only_words[] = {
    "  Spaces stay.\n",
    "How do I hide <system-reminder> tags?",
    "Strip what is between <system-reminder> and </system-reminder>",
    "<system-reminder> tags end with </system-reminder>, right?",
    "Why is <system-reminder>this</system-reminder> in my log?",
    "<system-reminder>\nwhat is this tag?",
    "It prints `<system-reminder>x</system-reminder>`",
    "My log:\n```\n<system-reminder>\nx\n</system-reminder>\n<think>y</think>\n```\nWhy?",
    "Models wrap it in <think> and </think> tags.",
    "<think> tags hold the reasoning.",
    "Split the text at </think> and keep the rest.",
    "Split at \"</think>\" first.",
    "<user_info>\n  <name>Ana</name>\n</user_info>",
    "<result>\n<reasoning>Cheaper.</reasoning>\n</result>",
    "<div class=\"a\">\n<thinker>Kant</thinker>\n</div>",
    "Improve my prompt:\n<user_query>{q}</user_query>",
    "<user_query>a</user_query><user_query>b</user_query>",
    "<memories>of summer</memories>",
    "It starts with data:image/png;base64,iVBOR... and then?",
    ("My key is " DATA "."),
    "if (a < b && c[0] > d) { return ~x; } # done",
};

START_TEST(what_a_host_added_is_dropped)
{
    ck_assert_str_eq(spoken(from_hosts[_i][0], MP_BY_USER), from_hosts[_i][1]);
}
END_TEST

START_TEST(a_models_reasoning_is_dropped_and_a_user_may_quote_it)
{
    ck_assert_str_eq(spoken(from_models[_i][0], MP_BY_MODEL), from_models[_i][1]);
    ck_assert_str_eq(spoken(from_models[_i][0], MP_BY_USER), from_models[_i][0]);
}
END_TEST

START_TEST(words_about_tags_and_ordinary_markup_stay_exactly)
{
    ck_assert_str_eq(spoken(only_words[_i], MP_BY_USER), only_words[_i]);
    ck_assert_str_eq(spoken(only_words[_i], MP_BY_MODEL), only_words[_i]);
}
END_TEST

START_TEST(long_runs_that_are_not_base64_stay)
{
    static const char *const pieces[] = {"GATTACA", "9f86d081", "/Users/ana/my-Project2", "ha"};
    for (size_t i = 0; i < MP_COUNT(pieces); i++)
        ck_assert_str_eq(spoken(repeated(pieces[i], 60), MP_BY_USER), repeated(pieces[i], 60));
}
END_TEST

/* In quadratic time, each would outlast the suite's limit. */
START_TEST(a_flood_of_tags_takes_linear_time)
{
    static const char *const pieces[] = {"a <think> ", "a <system-reminder>", "`a\n",
                                         "data:a/b;",  "<memories>",          "<a></a>"};
    const char *text = repeated(pieces[_i], 200000);
    ck_assert_uint_eq(strlen(spoken(text, _i ? MP_BY_USER : MP_BY_MODEL)), strlen(text));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spoken");
    TCase *tests = add_case(suite, "spoken");
    tcase_add_loop_test(tests, what_a_host_added_is_dropped, 0, MP_COUNT(from_hosts));
    tcase_add_loop_test(tests, a_models_reasoning_is_dropped_and_a_user_may_quote_it, 0,
                        MP_COUNT(from_models));
    tcase_add_loop_test(tests, words_about_tags_and_ordinary_markup_stay_exactly, 0,
                        MP_COUNT(only_words));
    tcase_add_test(tests, long_runs_that_are_not_base64_stay);
    tcase_add_loop_test(tests, a_flood_of_tags_takes_linear_time, 0, 6);
    return suite;
}
