/* Which memory a question finds first, when they share no exact word. */
#include "support/memories.h"

static const struct {
    const char *memory;
    const char *query;
} pairs[] = {
    {"Wir haben zwei Katzen", "Wie heisst meine Katze?"},
    {"Je travaille dans les hôpitaux", "Quel est mon hôpital ?"},
    {"Estoy aprendiendo japonés con mi hermana", "¿Qué quiero aprender?"},
    {"Ho comprato due biciclette", "Dove è la mia bicicletta?"},
    {"Minulla on kaksi koiraa", "Mikä on minun koira?"},
    {"Meine Krankenversicherung ist bei der AOK", "Welche Versicherung habe ich?"},
    {"Ich habe eine Allergie gegen Nüsse", "Habe ich eine Nussallergie?"},
    {"Mijn fietsverzekering is duur", "Wat kost mijn verzekering?"},
    {"Min bilförsäkring är dyr", "Vad kostar min försäkring?"},
    {"The bug is in parseInvoiceTotal", "invoice"},
    {"Set max_retry_count to 5", "retry"},
    {"Runs Kubernetes at work", "kuberentes"},
    {"Is allergic to penicillin", "penicilin"},
};

static mempin_client *open_with_others(void)
{
    mempin_client *ana = open_client("{'path':':memory:','domain':'ana'}");
    run(ana, "write_many",
        "{'items':[{'content':'Das ist mein Haus'},{'content':'Es mi casa'},"
        "{'content':'Ceci est mon vélo'}]}");
    return ana;
}

START_TEST(another_form_of_a_word_is_found)
{
    mempin_client *ana = open_with_others();
    remember(ana, "{'content':'%s'}", pairs[_i].memory);
    ck_assert_str_eq(listed(ana, "search", "{'query':'%s'}", pairs[_i].query), pairs[_i].memory);
}
END_TEST

START_TEST(a_short_word_or_one_that_matches_is_no_typo)
{
    mempin_client *ana = open_client("{'path':':memory:','domain':'ana'}");
    remember(ana, "{'content':'Has a batter recipe'}");
    ck_assert_str_eq(listed(ana, "search", "{'query':'butter'}"), "");
    remember(ana, "{'content':'Is a complement'}");
    remember(ana, "{'content':'Got a compliment'}");
    ck_assert_str_eq(listed(ana, "search", "{'query':'compliment'}"), "Got a compliment");
}
END_TEST

START_TEST(a_memorys_tomorrow_counts_from_when_it_was_said)
{
    mempin_client *ana = open_with_others();
    remember(ana, "{'content':'The dentist is tomorrow','timestamp':'2024-03-09T10:00:00Z'}");
    remember(ana, "{'content':'The vet is tomorrow','timestamp':'2024-06-01T10:00:00Z'}");
    ck_assert_str_eq(listed(ana, "search", "{'query':'What is on 10 March 2024?'}"),
                     "The dentist is tomorrow");
    ck_assert_str_eq(listed(ana, "search", "{'query':'What is on tomorrow?','until':'2025-01-01'}"),
                     "");
}
END_TEST

START_TEST(of_two_facts_that_answer_alike_the_much_newer_is_first)
{
    mempin_client *ana = open_with_others();
    remember(ana, "{'content':'Works at a small bakery in Ghent','timestamp':'2026-03-01'}");
    remember(ana, "{'content':'Works at Acme','timestamp':'2024-03-01'}");
    ck_assert_str_eq(listed(ana, "search", "{'query':'Where does she work?'}"),
                     "Works at a small bakery in Ghent|Works at Acme");
}
END_TEST

START_TEST(a_budget_counts_ideographs_and_splits_no_grapheme)
{
    static const char family[] = "👩‍👩‍👧";
    mempin_client *ana = open_with_others();
    remember(ana, "{'content':'茶%s'}", repeated("很好喝", 100));
    remember(ana, "{'content':'tea %s'}", repeated(family, 50));
    const char *block = text_at(run(ana, "context", "{'query':'茶','max_tokens':60}"), "text");
    assert_contains(block, repeated("很好喝", 10));
    assert_lacks(block, repeated("很好喝", 21));
    for (int chars = 200; chars < 210; chars++) {
        block = text_at(run(ana, "context", "{'query':'tea','max_chars':%d}", chars), "text");
        assert_contains(block, jsonf("%s …", family));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("words");
    TCase *tests = add_case(suite, "words");
    tcase_add_loop_test(tests, another_form_of_a_word_is_found, 0, MP_COUNT(pairs));
    tcase_add_test(tests, a_short_word_or_one_that_matches_is_no_typo);
    tcase_add_test(tests, a_memorys_tomorrow_counts_from_when_it_was_said);
    tcase_add_test(tests, of_two_facts_that_answer_alike_the_much_newer_is_first);
    tcase_add_test(tests, a_budget_counts_ideographs_and_splits_no_grapheme);
    return suite;
}
