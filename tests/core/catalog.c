/* The tools' definitions, as a model's provider will judge them. */
#include "tools/catalog.h"

#include <regex.h>
#include <stdlib.h>

#include "base/text.h"
#include "support/client.h"
#include "support/starve.h"
#include "tools/definition.h"

static json_t *tools_of(const char *options)
{
    return at(ask(open_client("%s", options), "{'ask':'tools'}"), "tools");
}

static const struct {
    const char *options;
    const char *names;
} offers[] = {
    {"{}",
     "memory_write|memory_read|memory_list_recent|memory_feedback|memory_stats|memory_list_rooms|"
     "vault_list|memory_graph"},
    {"{'domain':'ana','tools':'all'}",
     "memory_write|memory_read|memory_list_recent|memory_feedback|memory_graph"},
    {"{'domain':'ana','tools':['memory_forget','memory_read','memory_read']}",
     "memory_read|memory_forget"},
    {"{'domain':'ana','tools':['all','memory_forget']}",
     "memory_write|memory_read|memory_list_recent|memory_feedback|memory_graph|memory_forget"},
    {"{'domain':'ana','toolset':'past'}", "recall|ingest"},
    {"{'domain':'ana','toolset':'past','tools':['recall']}", "recall"},
    {"{'domain':'ana','toolset':'supermemory'}", "addToSupermemory|searchSupermemory"},
};

START_TEST(only_the_tools_on_offer_are_listed_or_mentioned)
{
    mempin_client *client = open_client("%s", offers[_i].options);
    json_t *tools = tools_of(offers[_i].options);
    const char *instructions = text_at(ask(client, "{'ask':'instructions'}"), "instructions");
    ck_assert_str_eq(joined(tools, "name"), offers[_i].names);
    for (const mp_tool *tool = mp_tools; tool < mp_tools + mp_tool_count; tool++) {
        bool is_offered = strstr(offers[_i].names, tool->name) != NULL;
        ck_assert_int_eq(strstr(instructions, tool->name) != NULL, is_offered);
        ck_assert_int_eq(strstr(dumped(tools), tool->name) != NULL, is_offered);
    }
}
END_TEST

static json_t *whole_catalog(void)
{
    json_t *definitions = mp_offer_definitions(&(mp_offer){.tools = ~0U, .features = ~0U});
    json_t *kept = parsed(dumped(definitions));
    json_decref(definitions);
    return kept;
}

static void assert_matches(const char *text, const char *pattern)
{
    regex_t compiled;
    ck_assert_int_eq(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    ck_assert_msg(regexec(&compiled, text, 0, NULL, 0) == 0, "%s is not %s", text, pattern);
    regfree(&compiled);
}

static void assert_safe_name(const char *name, const json_t *described)
{
    assert_matches(name, "^[A-Za-z][A-Za-z0-9_]{0,63}$");
    assert_lacks(name, "__");
    ck_assert_uint_gt(json_string_length(at(described, "description")), 0);
    ck_assert_uint_le(json_string_length(at(described, "description")), 1024);
}

static void assert_keys_match(json_t *object, const char *pattern)
{
    for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it))
        assert_matches(json_object_iter_key(it), pattern);
}

START_TEST(every_input_schema_keeps_to_the_safe_dialect)
{
    json_t *tools = whole_catalog();
    ck_assert_uint_eq(json_array_size(tools), 16);
    for (size_t i = 0; i < json_array_size(tools); i++) {
        json_t *tool = json_array_get(tools, i);
        json_t *properties = at(tool, "inputSchema.properties");
        assert_safe_name(text_at(tool, "name"), tool);
        assert_keys_match(at(tool, "inputSchema"), "^(type|properties|required)$");
        ck_assert_str_eq(text_at(tool, "inputSchema.type"), "object");
        ck_assert_str_eq(text_at(tool, "outputSchema.type"), "object");
        ck_assert_uint_eq(json_object_size(at(tool, "annotations")), 5);
        ck_assert(json_is_object(properties));
        const char *name = NULL;
        json_t *property = NULL;
        json_object_foreach (properties, name, property) {
            assert_safe_name(name, property);
            assert_matches(text_at(property, "type"), "^(string|integer|number|boolean|array)$");
            assert_keys_match(property,
                              "^(type|description|enum|items|(min|max)(imum|Length|Items))$");
        }
    }
}
END_TEST

START_TEST(the_three_domain_tools_take_at_most_3000_characters)
{
    json_t *tools = whole_catalog();
    size_t length = 0;
    for (size_t i = 0; i < 3; i++) {
        json_t *tool = json_array_get(tools, i);
        ck_assert_int_eq(mp_tools[i].class, MP_CLASS_DOMAIN);
        json_object_del(tool, "title");
        json_object_del(tool, "outputSchema");
        json_object_del(tool, "annotations");
        length += mp_text_length(dumped(tool), strlen(dumped(tool)));
    }
    ck_assert_uint_le(length, 3000);
}
END_TEST

START_TEST(under_a_pin_no_input_speaks_of_domains)
{
    json_t *tools = tools_of("{'domain':'ana'}");
    assert_contains(dumped(at(tools_of("{}"), "0.inputSchema")), "domain");
    for (size_t i = 0; i < json_array_size(tools); i++)
        assert_lacks(dumped(at(json_array_get(tools, i), "inputSchema")), "domain");
    assert_lacks(dumped(tools), "ana");
}
END_TEST

START_TEST(only_forget_is_marked_destructive)
{
    json_t *tools = whole_catalog();
    for (size_t i = 0; i < json_array_size(tools); i++) {
        json_t *tool = json_array_get(tools, i);
        ck_assert_int_eq(json_is_true(at(tool, "annotations.destructiveHint")),
                         strcmp(text_at(tool, "name"), "memory_forget") == 0);
    }
}
END_TEST

START_TEST(a_description_can_be_replaced)
{
    json_t *tools = tools_of("{'descriptions':{'memory_read':'Look up orders.'}}");
    ck_assert_str_eq(text_at(tools, "1.description"), "Look up orders.");
    ck_assert_str_eq(text_at(tools, "0.description"), mp_tools[0].description);
}
END_TEST

START_TEST(only_the_supermemory_toolset_has_a_prompt)
{
    mempin_client *client = open_client("%s", offers[_i].options);
    bool has_one = strstr(offers[_i].options, "supermemory") != NULL;
    ck_assert_str_eq(joined(at(ask(client, "{'ask':'prompts'}"), "prompts"), "name"),
                     has_one ? "Supermemory Prompt" : "");
}
END_TEST

START_TEST(an_approval_is_worded_whole_or_not_at_all)
{
    const char *question = jsonf("{'ask':'approval','tool':'memory_invite_to_room',"
                                 "'args':{'max_uses':'3','room_id':'r1','other':1}}");
    mempin_client *client = open_client("{'tools':['memory_invite_to_room']}");
    bool has_failed = true;
    for (long count = 1; has_failed; count++) {
        allocations_left = count;
        json_set_alloc_funcs(failing_once, free);
        mempin_event *event = mempin_client_ask(client, question, strlen(question));
        json_set_alloc_funcs(malloc, free);
        has_failed = allocations_left <= 0;
        json_t *answer = consume(event);
        if (has_failed && at(answer, "error"))
            ck_assert_str_eq(text_at(answer, "error.code"), "out_of_memory");
        else
            ck_assert_str_eq(strchr(text_at(answer, "result.message"), '\n'),
                             "\nroom_id: \"r1\"\nmax_uses: 3");
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("catalog");
    TCase *tests = add_case(suite, "catalog");
    tcase_add_loop_test(tests, only_the_tools_on_offer_are_listed_or_mentioned, 0,
                        MP_COUNT(offers));
    tcase_add_test(tests, every_input_schema_keeps_to_the_safe_dialect);
    tcase_add_test(tests, the_three_domain_tools_take_at_most_3000_characters);
    tcase_add_test(tests, under_a_pin_no_input_speaks_of_domains);
    tcase_add_test(tests, only_forget_is_marked_destructive);
    tcase_add_test(tests, a_description_can_be_replaced);
    tcase_add_loop_test(tests, only_the_supermemory_toolset_has_a_prompt, 0, MP_COUNT(offers));
    tcase_add_test(tests, an_approval_is_worded_whole_or_not_at_all);
    return suite;
}
