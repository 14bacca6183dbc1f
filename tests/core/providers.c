/* Definitions, calls and results in the providers' own formats. */
#include "support/client.h"

static mempin_client *client;

static void open_for_ana(void)
{
    client = open_client("{'domain':'ana'}");
}

static json_t *tools_for(const char *format, bool strict)
{
    return at(ask(client, "{'ask':'provider_tools','format':'%s','strict':%s}", format,
                  strict ? "true" : "false"),
              "tools");
}

static void assert_json(const json_t *actual, const char *expected)
{
    ck_assert_msg(json_equal(actual, parsed(expected)), "%.900s", dumped(actual));
}

START_TEST(each_format_wraps_the_same_definition)
{
    json_t *mcp = at(ask(client, "{'ask':'tools'}"), "tools.1");
    const char *head =
        jsonf("'name':'memory_read','description':%s", dumped(at(mcp, "description")));
    const char *schema = dumped(at(mcp, "inputSchema"));
    mp_buf expected = {0};
    mp_buf_printf(&expected,
                  "[{\"type\":\"function\",\"function\":{%s,\"parameters\":%s,\"strict\":false}},"
                  "{\"type\":\"function\",%s,\"parameters\":%s,\"strict\":false},"
                  "{%s,\"input_schema\":%s},{%s,\"parametersJsonSchema\":%s}]",
                  head, schema, head, schema, head, schema, head, schema);
    json_t *all = parsed(expected.data);
    mp_buf_free(&expected);
    ck_assert(json_equal(at(tools_for("openai_chat", false), "1"), at(all, "0")));
    ck_assert(json_equal(at(tools_for("openai_responses", false), "1"), at(all, "1")));
    ck_assert(json_equal(at(tools_for("anthropic", false), "1"), at(all, "2")));
    ck_assert(json_equal(at(tools_for("gemini", false), "0.functionDeclarations.1"), at(all, "3")));
}
END_TEST

START_TEST(openai_strict_requires_everything_and_lets_the_optional_be_null)
{
    json_t *tool = at(tools_for("openai_responses", true), "1");
    json_t *properties = at(tool, "parameters.properties");
    ck_assert(mp_json_flag(tool, "strict"));
    ck_assert(json_is_false(at(tool, "parameters.additionalProperties")));
    ck_assert_uint_eq(json_array_size(at(tool, "parameters.required")),
                      json_object_size(properties));
    assert_json(at(properties, "query.type"), "\"string\"");
    assert_json(at(properties, "top_k.type"), jsonf("['integer','null']"));
    assert_json(at(properties, "order_by.enum"), jsonf("['relevance','recency',null]"));
    assert_lacks(dumped(tools_for("openai_chat", true)), "maxLength");
}
END_TEST

START_TEST(anthropic_strict_has_no_bounds)
{
    json_t *tools = tools_for("anthropic", true);
    ck_assert(mp_json_flag(at(tools, "0"), "strict"));
    ck_assert(json_is_false(at(tools, "0.input_schema.additionalProperties")));
    assert_lacks(dumped(tools), "\"max");
    assert_lacks(dumped(tools), "\"minimum");
}
END_TEST

/* Any choice of tools is a part of one of these. */
static const char *const widest_offers[] = {
    "{'tools':['all','memory_forget','memory_create_room','memory_invite_to_room','memory_join_"
    "room']}",
    "{}",
    "{'domain':'ana','toolset':'past'}",
    "{'domain':'ana','toolset':'supermemory'}",
};

START_TEST(anthropic_strict_keeps_within_the_limits_of_a_request)
{
    client = open_client("%s", widest_offers[_i]);
    json_t *tools = tools_for("anthropic", true);
    size_t optional = 0;
    size_t unions = 0;
    for (size_t i = 0; i < json_array_size(tools); i++) {
        json_t *schema = at(json_array_get(tools, i), "input_schema");
        const char *name = NULL;
        json_t *property = NULL;
        optional +=
            json_object_size(at(schema, "properties")) - json_array_size(at(schema, "required"));
        json_object_foreach (at(schema, "properties"), name, property)
            unions += !json_is_string(at(property, "type"));
    }
    ck_assert_uint_le(json_array_size(tools), 20);
    ck_assert_uint_le(optional, 24);
    ck_assert_uint_le(unions, 16);
}
END_TEST

static const struct {
    const char *format;
    const char *call;
    const char *message;
} calls[] = {
    {"openai_chat", "{'id':'c','type':'function','function':{'name':'t','arguments':'{}'}}",
     "{'role':'tool','tool_call_id':'c','content':'No.'}"},
    {"openai_responses",
     "{'type':'function_call','id':'x','call_id':'c','name':'t','arguments':'{}'}",
     "{'type':'function_call_output','call_id':'c','output':'No.'}"},
    {"anthropic", "{'type':'tool_use','id':'c','name':'t','input':{}}",
     "{'type':'tool_result','tool_use_id':'c','content':'No.','is_error':true}"},
    {"gemini", "{'functionCall':{'id':'c','name':'t','args':{}}}",
     "{'functionResponse':{'id':'c','name':'t','response':{'error':'No.'}}}"},
    {"gemini", "{'text':null,'function_call':{'id':null,'name':'t','args':null}}",
     "{'functionResponse':{'name':'t','response':{'error':'No.'}}}"},
    {"gemini", "{'name':'t'}", "{'functionResponse':{'name':'t','response':{'error':'No.'}}}"},
};

START_TEST(a_call_is_read_and_answered_in_its_own_format)
{
    const char *about = jsonf("'format':'%s','call':%s", calls[_i].format, calls[_i].call);
    json_t *read = ask(client, "{'ask':'provider_call',%s}", about);
    ck_assert_str_eq(text_at(read, "tool"), "t");
    assert_contains(dumped(at(read, "args")), "{}");
    json_t *answer = ask(client,
                         "{'ask':'provider_message',%s,"
                         "'result':{'content':[{'type':'text','text':'No.'}],'isError':true}}",
                         about);
    assert_json(at(answer, "message"), jsonf("%s", calls[_i].message));
}
END_TEST

START_TEST(a_mistake_is_named)
{
    static const char *const cases[][2] = {
        {"{'ask':'provider_tools','format':'openai'}", "openai_chat"},
        {"{'ask':'provider_tools','format':'gemini','strict':true}", "no strict mode"},
        {"{'ask':'provider_call','format':'anthropic','call':{'type':'text'}}",
         "not one tool call"},
        {"{'ask':'provider_call','format':'openai_chat','call':[]}", "not one tool call"},
        {"{'ask':'provider_message','format':'gemini','call':{'name':'t'}}", "`result`"},
    };
    for (size_t i = 0; i < MP_COUNT(cases); i++) {
        const char *question = jsonf("%s", cases[i][0]);
        json_t *event = consume(mempin_client_ask(client, question, strlen(question)));
        assert_contains(text_at(event, "error.message"), cases[i][1]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("providers");
    TCase *tests = add_case(suite, "providers");
    tcase_add_checked_fixture(tests, open_for_ana, NULL);
    tcase_add_test(tests, each_format_wraps_the_same_definition);
    tcase_add_test(tests, openai_strict_requires_everything_and_lets_the_optional_be_null);
    tcase_add_test(tests, anthropic_strict_has_no_bounds);
    tcase_add_loop_test(tests, anthropic_strict_keeps_within_the_limits_of_a_request, 0,
                        MP_COUNT(widest_offers));
    tcase_add_loop_test(tests, a_call_is_read_and_answered_in_its_own_format, 0, MP_COUNT(calls));
    tcase_add_test(tests, a_mistake_is_named);
    return suite;
}
