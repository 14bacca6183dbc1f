#include <stdlib.h>

#include "support/host.h"

#define KEY "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define VALUE "sk_test_4eC39HqLyjWD"

static mempin_client *open_with(const char *options)
{
    return open_client("{'path':'" STORE "'%s}", options);
}

static mempin_client *stock(const char *key)
{
    mempin_client *client = open_with(jsonf(",'vault_key':'%s'", key));
    run(client, "put_secret",
        "{'alias':'shop','value':'" VALUE "','context':'Refunds at zanzibar'}");
    return client;
}

static const char *failure_of_get(mempin_client *client, const char *alias)
{
    return text_at(run_failing(client, "get_secret", "{'alias':'%s'}", alias), "code");
}

static const char *const keys[] = {KEY, "correct horse battery"};

START_TEST(only_the_key_opens_a_secret_and_neither_is_in_the_file)
{
    mempin_client *client = stock(keys[_i]);
    ck_assert_str_eq(text_at(run(client, "get_secret", "{'alias':'shop'}"), "value"), VALUE);
    ck_assert(store_holds("Refunds"));
    ck_assert(!store_holds(VALUE));
    ck_assert(!store_holds(keys[_i]));
    ck_assert_str_eq(failure_of_get(open_with(jsonf(",'vault_key':'%s0'", keys[_i])), "shop"),
                     "wrong_vault_key");
    ck_assert_str_eq(failure_of_get(open_with(""), "shop"), "missing_key");
    ck_assert_str_eq(failure_of_get(client, "Shop"), "not_found");
}
END_TEST

START_TEST(the_variable_counts_only_when_the_option_is_absent)
{
    stock(KEY);
    setenv("MEMPIN_VAULT_KEY", KEY, 1);
    run(open_with(""), "get_secret", "{'alias':'shop'}");
    ck_assert_str_eq(failure_of_get(open_with(",'vault_key':null"), "shop"), "missing_key");
}
END_TEST

START_TEST(nothing_but_get_secret_gives_a_value)
{
    mempin_client *client = stock(KEY);
    assert_contains(tool_text(call_tool(client, "vault_list", "{}")), "\"shop\": Refunds");
    const json_t *answers[] = {
        call_tool(client, "vault_list", "{}"),
        call_tool(client, "get_secret", "{'alias':'shop'}"),
        call_tool(client, "memory_read", "{'query':'shop refunds'}"),
        run(client, "list_secrets", "{}"),
        run(client, "export", "{}"),
        run(client, "check", "{}"),
    };
    for (size_t i = 0; i < MP_COUNT(answers); i++) {
        assert_lacks(dumped(answers[i]), VALUE);
        assert_lacks(dumped(answers[i]), KEY);
    }
    mempin_client *other = open_with(",'account':'ben','vault_key':'" KEY "'");
    ck_assert_str_eq(failure_of_get(other, "shop"), "not_found");
    ck_assert_uint_eq(json_array_size(at(run(other, "list_secrets", "{}"), "secrets")), 0);
    ck_assert_int_eq(mp_json_int(run(other, "delete_secret", "{'alias':'shop'}"), "erased"), 0);
    ck_assert_str_eq(failure_of_get(open_with(",'domain':'a','vault_key':'" KEY "'"), "shop"),
                     "unsupported");
}
END_TEST

static const char *const tamperings[] = {
    "UPDATE secret SET sealed = (SELECT sealed FROM secret WHERE alias = 'other') WHERE alias = "
    "'shop'",
    "UPDATE secret SET sealed = substr(sealed, 1, length(sealed) - 1)",
    "UPDATE secret SET sealed = x'01'",
};

START_TEST(a_row_that_was_moved_or_altered_does_not_open)
{
    mempin_client *client = stock(KEY);
    run(client, "put_secret", "{'alias':'other','value':'b'}");
    run_sql(STORE, tamperings[_i]);
    ck_assert_str_eq(failure_of_get(client, "shop"), "wrong_vault_key");
}
END_TEST

START_TEST(replacing_or_deleting_leaves_nothing_behind)
{
    mempin_client *client = stock(KEY);
    run(client, "put_secret", "{'alias':'shop','value':' two\\nlines ','context':'timbuktu'}");
    ck_assert_str_eq(text_at(run(client, "get_secret", "{'alias':'shop'}"), "value"),
                     " two\nlines ");
    ck_assert(!store_holds("zanzibar"));
    ck_assert_int_eq(mp_json_int(run(open_with(""), "delete_secret", "{'alias':'shop'}"), "erased"),
                     1);
    ck_assert(!store_holds("timbuktu"));
    ck_assert_str_eq(failure_of_get(client, "shop"), "not_found");
}
END_TEST

START_TEST(a_refusal_names_the_argument_and_not_the_secret)
{
    static const char *const cases[][2] = {
        {"{'alias':'a b','value':'" VALUE "'}", "`alias`"},
        {"{'alias':'a','value':'" VALUE "\\ud83c'}", "`value`"},
        {"{'alias':'a','value':'" VALUE "\\u0000'}", "`value`"},
        {"{'alias':'a'}", "`value`"},
    };
    mempin_client *client = open_with(",'vault_key':'" KEY "'");
    for (size_t i = 0; i < MP_COUNT(cases); i++) {
        const char *error = dumped(run_failing(client, "put_secret", "%s", cases[i][0]));
        assert_contains(error, cases[i][1]);
        assert_lacks(error, VALUE);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("vault");
    TCase *tests = add_case(suite, "vault");
    tcase_add_loop_test(tests, only_the_key_opens_a_secret_and_neither_is_in_the_file, 0,
                        MP_COUNT(keys));
    tcase_add_test(tests, the_variable_counts_only_when_the_option_is_absent);
    tcase_add_test(tests, nothing_but_get_secret_gives_a_value);
    tcase_add_loop_test(tests, a_row_that_was_moved_or_altered_does_not_open, 0,
                        MP_COUNT(tamperings));
    tcase_add_test(tests, replacing_or_deleting_leaves_nothing_behind);
    tcase_add_test(tests, a_refusal_names_the_argument_and_not_the_secret);
    return suite;
}
