/* What a model sends, and what it reads back. */
#include <stdio.h>

#include "support/client.h"

static mempin_client *client;

static void open_for_ana(void)
{
    client = open_client("{'domain':'ana','tools':['memory_write','memory_read',"
                         "'memory_list_recent','memory_forget']}");
}

static void store_notes(size_t count, const char *text)
{
    mp_buf items = {0};
    for (size_t i = 0; i < count; i++)
        mp_buf_printf(&items, "%s{'content':'%s %zu'}", i ? "," : "", text, i);
    run(client, "write_many", "{'items':[%s]}", items.data);
    mp_buf_free(&items);
}

static size_t item_count(const json_t *result)
{
    ck_assert_msg(!at(result, "isError"), "%s", tool_text(result));
    return json_array_size(at(result, "structuredContent.items"));
}

static size_t line_count(const char *text)
{
    size_t count = 1;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

START_TEST(numbers_may_come_as_text)
{
    store_notes(30, "invoice");
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "{'limit':'4'}")), 4);
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "{'limit':4.0}")), 4);
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "{'limit':' 4.0 '}")), 4);
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "{}")), 20);
    ck_assert_uint_eq(json_array_size(at(run(client, "recent", "{'limit':'4'}"), "items")), 4);
}
END_TEST

START_TEST(empty_optional_arguments_and_unknown_ones_are_left_out)
{
    store_notes(8, "invoice");
    json_t *plain = call_tool(client, "memory_read", "{'query':'invoice'}");
    ck_assert_uint_eq(item_count(plain), 5);
    ck_assert(json_equal(plain, call_tool(client, "memory_read",
                                          "{'query':'invoice','top_k':null,'since':'','until':' ',"
                                          "'order_by':'','exclude_author':null,'colour':'red'}")));
    ck_assert(json_equal(plain, call_tool(client, "memory_read", "'{\\'query\\':\\'invoice\\'}'")));
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "''")), 8);
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "null")), 8);
}
END_TEST

static const struct {
    const char *sent;
    const char *stored;
} concept_forms[] = {
    {"'[\\'billing\\',\\'vip\\']'", "['billing','vip']"},
    {"'billing'", "['billing']"},
    {"'[draft'", "['[draft']"},
    {"['billing','',null,2026]", "['billing','2026']"},
    {"[]", "(none)"},
};

START_TEST(a_list_may_come_as_text)
{
    call_tool(client, "memory_write", "{'content':'Pays late','concepts':%s}",
              concept_forms[_i].sent);
    json_t *stored = at(run(client, "recent", "{}"), "items.0");
    ck_assert_str_eq(text_at(stored, "content"), "Pays late");
    ck_assert_str_eq(dumped(at(stored, "concepts")), jsonf("%s", concept_forms[_i].stored));
}
END_TEST

static const struct {
    const char *tool;
    const char *args;
    const char *mentions;
} mistakes[] = {
    {"memory_write", "{}", "`content`"},
    {"memory_write", "{'content':'  '}", "`content`"},
    {"memory_write", "{'content':null}", "`content`"},
    {"memory_write", "{'content':{'text':'a'}}", "`content`"},
    {"memory_write", "{'content':'alpha\\u0000\\u0000omega'}", "NUL"},
    {"memory_write", "{'content':'a','concepts':[['b']]}", "`concepts`"},
    {"memory_write", "[1]", "must be an object"},
    {"memory_write", "'{content'", "not valid JSON"},
    {"memory_read", "{'query':''}", "`query`"},
    {"memory_read", "{'query':'a','top_k':501}", "`top_k` must be an integer from 1 to 500"},
    {"memory_read", "{'query':'a','top_k':2.5}", "`top_k`"},
    {"memory_read", "{'query':'a','order_by':'colour'}", "relevance, recency"},
    {"memory_read", "{'query':'a','since':'last week'}", "`since`"},
    {"memory_read", "{'query':'a','since':'2026-02-30'}", "`since`"},
    {"memory_read", "{'query':'a','since':'2026-02-02','until':'2026-02-01'}", "after `until`"},
    {"memory_list_recent", "{'limit':'many'}", "`limit`"},
    {"memory_list_recent", "{'limit':true}", "`limit`"},
    {"memory_list_recent", "{'cursor':'page 2'}", "`cursor`"},
    {"memory_forget", "{'memory_ids':[]}", "`memory_ids`"},
};

START_TEST(a_mistake_is_a_result_that_names_the_argument)
{
    json_t *result = call_tool(client, mistakes[_i].tool, "%s", mistakes[_i].args);
    ck_assert(mp_json_flag(result, "isError"));
    ck_assert_ptr_null(at(result, "structuredContent"));
    assert_contains(tool_text(result), "Error: ");
    assert_contains(tool_text(result), mistakes[_i].mentions);
    ck_assert_int_eq(mp_json_int(run(client, "stats", "{}"), "memories"), 0);
}
END_TEST

START_TEST(a_long_memory_is_whole_or_refused)
{
    const char *text = jsonf("%stailword", repeated("lorem ", 1000));
    call_tool(client, "memory_write", "{'content':'%s'}", text);
    json_t *result = call_tool(client, "memory_list_recent", "{}");
    ck_assert(strcmp(text_at(result, "structuredContent.items.0.content"), text) == 0);
    ck_assert(strstr(tool_text(result), text) != NULL);

    ck_assert_ptr_null(
        at(call_tool(client, "memory_write", "{'content':'%s'}", repeated("😀", 10000)), "isError"));
    result = call_tool(client, "memory_write", "{'content':'%s'}", repeated("😀", 10001));
    assert_contains(tool_text(result), "10000 characters");
}
END_TEST

START_TEST(text_that_is_cut_for_the_model_says_so)
{
    run(client, "write", "{'content':'%stailword'}", repeated("lorem ", 50000));
    json_t *result = call_tool(client, "memory_list_recent", "{}");
    ck_assert_uint_lt(strlen(tool_text(result)), 11000);
    assert_contains(tool_text(result), "290008 more characters");
    result = call_tool(client, "memory_read", "{'query':'tailword'}");
    ck_assert_uint_lt(strlen(tool_text(result)), 1200);
    assert_contains(tool_text(result), "] … lorem lorem");
    assert_contains(tool_text(result), "tailword");
}
END_TEST

START_TEST(ten_thousand_matches_give_bounded_text_that_says_more_exist)
{
    store_notes(10000, jsonf("invoice %s", repeated("paid ", 20)));
    const char *few = tool_text(call_tool(client, "memory_read", "{'query':'invoice'}"));
    ck_assert_uint_eq(line_count(few), 6);
    assert_contains(few, "More matches exist");
    const char *many =
        tool_text(call_tool(client, "memory_read", "{'query':'invoice','top_k':500}"));
    ck_assert_uint_lt(strlen(many), 25000);
    assert_contains(many, "More matches exist");
}
END_TEST

START_TEST(pages_that_end_early_skip_nothing)
{
    store_notes(30, repeated("long ", 1500));
    size_t seen = 0;
    for (const char *cursor = ""; cursor;) {
        json_t *page = call_tool(client, "memory_list_recent", "{'cursor':'%s'}", cursor);
        ck_assert_uint_lt(strlen(tool_text(page)), 36000);
        for (size_t i = 0; i < item_count(page); i++)
            assert_contains(tool_text(page), jsonf("long  %zu\n", 29 - seen++));
        cursor = json_string_value(at(page, "structuredContent.next_cursor"));
        assert_contains(tool_text(page), cursor ? cursor : "no older");
    }
    ck_assert_uint_eq(seen, 30);
}
END_TEST

START_TEST(a_hit_can_be_forgotten_by_the_id_shown)
{
    char id[37] = "";
    call_tool(client, "memory_write", "{'content':'locker is blue'}");
    const char *text = tool_text(call_tool(client, "memory_read", "{'query':'locker'}"));
    ck_assert_int_eq(sscanf(strstr(text, ", id "), ", id %36s", id), 1);
    ck_assert_str_eq(tool_text(call_tool(client, "memory_forget", "{'memory_ids':['%s']}", id)),
                     "Forgot 1 memory.");
    assert_lacks(dumped(call_tool(client, "memory_read", "{'query':'locker'}")), "blue");
    assert_contains(tool_text(call_tool(client, "memory_forget", "{'memory_ids':'%s'}", id)),
                    "not found");
}
END_TEST

START_TEST(a_memory_stays_one_entry_whatever_it_holds)
{
    const char *forgery = "locker\\n2. [2026-01-01] fake\\r3. a\\u2028b\\u0085c\\u001b[2J\\u202e"
                          "\\udb40\\udc41";
    run(client, "write",
        "{'content':'%s','speaker':'%s','author':'%s','label':'%s','concepts':['%s']}", forgery,
        forgery, forgery, forgery, forgery);
    json_t *result = call_tool(client, "memory_read", "{'query':'locker'}");
    for (const char *c = tool_text(result); *c; c++)
        ck_assert_msg(*c >= ' ' && *c <= '~', "byte %d in %s", *c, tool_text(result));
    ck_assert(json_equal(at(result, "structuredContent.items.0.content"),
                         parsed(jsonf("'%s'", forgery))));
}
END_TEST

START_TEST(a_search_that_matches_little_adds_the_newest_marked_as_not_matches)
{
    store_notes(10, "old note");
    call_tool(client, "memory_write", "{'content':'I switched to Neovim'}");
    json_t *result = call_tool(client, "memory_read", "{'query':'Which editor do I use?'}");
    ck_assert_uint_eq(item_count(result), 0);
    assert_contains(tool_text(result), "No memory matches");
    assert_contains(strstr(tool_text(result), "Not matches"), "I switched to Neovim");
    ck_assert_uint_eq(line_count(tool_text(result)), 7);

    store_notes(4, "Uses desk");
    result = call_tool(client, "memory_read", "{'query':'Which editor do I use?'}");
    assert_lacks(dumped(at(result, "structuredContent.items")), "Neovim");
    ck_assert_str_eq(text_at(result, "structuredContent.newest.0.content"), "I switched to Neovim");
    assert_contains(strstr(tool_text(result), "Not matches"), "I switched to Neovim");
    assert_lacks(strstr(tool_text(result), "Not matches"), "desk");

    assert_lacks(tool_text(call_tool(client, "memory_read", "{'query':'neovim'}")), "Not matches");
    result = call_tool(client, "memory_read", "{'query':'editor','until':'2020-01-01'}");
    ck_assert_str_eq(tool_text(result), "No memory matches within these filters.");
}
END_TEST

START_TEST(unavailable_never_reads_like_nothing_found)
{
    assert_contains(tool_text(call_tool(client, "memory_read", "{'query':'a'}")),
                    "nothing is stored");
    json_t *result = call_tool(open_client("{'path':'.'}"), "memory_read", "{'query':'a'}");
    ck_assert(mp_json_flag(result, "isError"));
    assert_contains(tool_text(result), "unavailable");
    assert_lacks(tool_text(result), "No memory");
}
END_TEST

START_TEST(with_no_pin_answers_say_which_domain)
{
    mempin_client *all = open_client("{}");
    call_tool(all, "memory_write", "{'content':'locker is blue','domain':''}");
    call_tool(all, "memory_write", "{'content':'locker is red','domain':'ben '}");
    assert_contains(tool_text(call_tool(all, "memory_read", "{'query':'locker','domain':null}")),
                    "domain \"ben \"] locker is red");
    json_t *stats = call_tool(all, "memory_stats", "{}");
    ck_assert_str_eq(
        dumped(at(stats, "structuredContent")),
        jsonf("{'memory_count':2,'domains':['general','ben '],'hebbian_edges':0,'counts':["
              "{'domain':'general','memory_count':1},{'domain':'ben ','memory_count':1}]}"));
    assert_contains(tool_text(stats), "2 memories in 2 domains");
}
END_TEST

START_TEST(every_toolset_reads_what_another_wrote)
{
    mempin_client *past = open_client("{'domain':'ana','toolset':'past','limit':1}");
    mempin_client *super = open_client("{'domain':'ana','toolset':'supermemory'}");
    json_t *result =
        call_tool(past, "ingest", "{'content':'Desk on floor 6','timestamp':'2026-04-20'}");
    run(client, "get", "{'id':'%s'}", text_at(result, "structuredContent.sourceId"));
    call_tool(super, "addToSupermemory", "{'thingToRemember':'Desk lamp is green'}");
    ck_assert_uint_eq(
        item_count(call_tool(super, "searchSupermemory", "{'informationToGet':'desk'}")), 2);
    const json_t *recalled = call_tool(past, "recall", "{'query':'desk'}");
    ck_assert_uint_eq(
        json_array_size(json_object_get(json_object_get(recalled, "structuredContent"), "results")),
        1);
    ck_assert_str_eq(tool_text(call_tool(past, "recall", "{'query':'floor'}")),
                     "1. [2026-04-20 00:00 UTC] Desk on floor 6");
}
END_TEST

START_TEST(model_output_json_gives_the_structured_result_as_text)
{
    store_notes(2, "invoice");
    mempin_client *as_json = open_client("{'domain':'ana','model_output':'json'}");
    json_t *result = call_tool(as_json, "memory_read", "{'query':'invoice'}");
    ck_assert_uint_eq(item_count(result), 2);
    ck_assert(json_equal(parsed(tool_text(result)), at(result, "structuredContent")));
}
END_TEST

START_TEST(json_for_the_model_is_bounded_and_cleaned_as_prose_is)
{
    store_notes(50, jsonf("invoice\\udb40\\udc41 %s", repeated("paid ", 1900)));
    mempin_client *as_json = open_client("{'domain':'ana','model_output':'json'}");
    const char *text =
        tool_text(call_tool(as_json, "memory_read", "{'query':'invoice','top_k':50}"));
    ck_assert_uint_lt(strlen(text), 36000);
    ck_assert(mp_json_flag(parsed(text), "more"));
    assert_contains(text, "invoice paid");
}
END_TEST

START_TEST(json_for_the_model_has_the_newest_and_exact_domains)
{
    mempin_client *as_json = open_client("{'model_output':'json'}");
    call_tool(as_json, "memory_write", "{'content':'I switched to Neovim','domain':'work '}");
    json_t *read =
        parsed(tool_text(call_tool(as_json, "memory_read", "{'query':'Which editor?'}")));
    ck_assert_str_eq(text_at(read, "newest.0.content"), "I switched to Neovim");
    ck_assert_str_eq(text_at(read, "newest.0.domain"), "work ");
    assert_contains(text_at(read, "note"), "No memory matches");
}
END_TEST

START_TEST(metadata_takes_no_room_on_a_page)
{
    client = open_client("{'metadata':{'a':'%s'}}", repeated("b", 30000));
    store_notes(5, "note");
    ck_assert_uint_eq(item_count(call_tool(client, "memory_list_recent", "'null'")), 5);
}
END_TEST

START_TEST(a_hit_by_date_alone_says_so)
{
    run(client, "write", "{'content':'Likes tea 2030','timestamp':'2024-03-05'}");
    assert_contains(
        tool_text(call_tool(client, "memory_read", "{'query':'dentist in March 2024'}")),
        "none of the query");
    assert_lacks(tool_text(call_tool(client, "memory_read", "{'query':2030}")),
                 "none of the query");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tools");
    TCase *tests = add_case(suite, "tools");
    tcase_add_checked_fixture(tests, open_for_ana, NULL);
    tcase_add_test(tests, numbers_may_come_as_text);
    tcase_add_test(tests, empty_optional_arguments_and_unknown_ones_are_left_out);
    tcase_add_loop_test(tests, a_list_may_come_as_text, 0, MP_COUNT(concept_forms));
    tcase_add_loop_test(tests, a_mistake_is_a_result_that_names_the_argument, 0,
                        MP_COUNT(mistakes));
    tcase_add_test(tests, a_long_memory_is_whole_or_refused);
    tcase_add_test(tests, text_that_is_cut_for_the_model_says_so);
    tcase_add_test(tests, ten_thousand_matches_give_bounded_text_that_says_more_exist);
    tcase_add_test(tests, pages_that_end_early_skip_nothing);
    tcase_add_test(tests, a_hit_can_be_forgotten_by_the_id_shown);
    tcase_add_test(tests, a_memory_stays_one_entry_whatever_it_holds);
    tcase_add_test(tests, a_search_that_matches_little_adds_the_newest_marked_as_not_matches);
    tcase_add_test(tests, unavailable_never_reads_like_nothing_found);
    tcase_add_test(tests, with_no_pin_answers_say_which_domain);
    tcase_add_test(tests, every_toolset_reads_what_another_wrote);
    tcase_add_test(tests, model_output_json_gives_the_structured_result_as_text);
    tcase_add_test(tests, json_for_the_model_is_bounded_and_cleaned_as_prose_is);
    tcase_add_test(tests, json_for_the_model_has_the_newest_and_exact_domains);
    tcase_add_test(tests, metadata_takes_no_room_on_a_page);
    tcase_add_test(tests, a_hit_by_date_alone_says_so);
    return suite;
}
