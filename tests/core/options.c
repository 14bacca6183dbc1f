#include <stdlib.h>
#include <unistd.h>

#include "support/client.h"

static const struct {
    const char *options;
    const char *code;
    const char *mentions;
} refusals[] = {
    {"null", "invalid_option", "must be an object"},
    {"[]", "invalid_option", "must be an object"},
    {"{'domain':", "invalid_option", "not valid JSON"},
    {"{'domian':'ana'}", "invalid_option", "`domian`"},
    {"{'backend':'redis'}", "invalid_option", "local"},
    {"{'toolset':'Past'}", "invalid_option", "`toolset`"},
    {"{'room_approval':'false'}", "invalid_option", "`room_approval`"},
    {"{'limit':'4'}", "invalid_option", "`limit`"},
    {"{'limit':0}", "invalid_option", "1 to 500"},
    {"{'deadline_ms':1.5}", "invalid_option", "`deadline_ms`"},
    {"{'deadline_ms':2147483648}", "invalid_option", "`deadline_ms`"},
    {"{'max_memories':0}", "invalid_option", "`max_memories`"},
    {"{'metadata':[]}", "invalid_option", "`metadata`"},
    {"{'path':''}", "invalid_option", "`path`"},
    {"{'path':'a\\u0000b'}", "invalid_option", "NUL"},
    {"{'account':null}", "invalid_option", "`account` is given but has no value"},
    {"{'url':'postgres://db/app'}", "invalid_option", "`backend: \"postgres\"`"},
    {"{'url':'postgres://db/app','path':'a.db'}", "invalid_option", "`backend: \"postgres\"`"},
    {"{'api_key':'k'}", "invalid_option", "`api_key` is for a hosted service"},
    {"{'base_url':'http://127.0.0.1'}", "invalid_option", "`base_url` is for a hosted service"},
    {"{'path':'${HOME}/a.db'}", "invalid_option", "only a shell"},
    {"{'path':'$HOME/a.db'}", "invalid_option", "only a shell"},
    {"{'account':' '}", "invalid_option", "`account`"},
    {"{'account':'a\\ud83c'}", "invalid_option", "broken Unicode"},
    {"{'tools':'memory_read'}", "invalid_option", "`tools`"},
    {"{'descriptions':{'memory_read':7}}", "invalid_option", "memory_read"},
    {"{'domain':null}", "invalid_domain", "`domain`"},
    {"{'domain':''}", "invalid_domain", "`domain`"},
    {"{'domain':' \\t\\u00a0\\ufeff'}", "invalid_domain", "`domain`"},
    {"{'domain':false}", "invalid_domain", "`domain`"},
    {"{'domain':1.5}", "invalid_domain", "`domain`"},
    {"{'domain':9007199254740993.0}", "invalid_domain", "`domain`"},
    {"{'domain':{'id':1}}", "invalid_domain", "`domain`"},
    {"{'domain':'ana\\u0000ben'}", "invalid_domain", "NUL"},
    {"{'domain':'ana\\ud83c'}", "invalid_domain", "broken Unicode"},
    {"{'toolset':'past'}", "invalid_domain", "`domain`"},
    {"{'toolset':'supermemory'}", "invalid_domain", "`domain`"},
    {"{'tools':[]}", "empty_tools", "`tools`"},
    {"{'tools':['memory_delete']}", "unknown_tool", "memory_forget"},
    {"{'tools':[7]}", "unknown_tool", "`tools`"},
    {"{'tools':['memory_read\\u0000']}", "unknown_tool", "`tools`"},
    {"{'tools':['recall']}", "unknown_tool", "recall"},
    {"{'descriptions':{'memory_reed':'Search.'}}", "unknown_tool", "`descriptions`"},
    {"{'domain':'ana','tools':['memory_stats']}", "tool_not_allowed_with_domain", "memory_stats"},
    {"{'domain':'xroom:a','tools':['vault_list']}", "tool_not_allowed_with_domain", "vault_list"},
    {"{'domain':'a','tools':['memory_join_room']}", "tool_not_allowed_with_domain", "join_room"},
    {"{'backend':'past','api_key':'k','tools':['memory_graph']}", "unsupported", "memory_graph"},
};

START_TEST(bad_options_are_refused_with_a_code_and_a_cause)
{
    json_t *error = refusal_of("%s", refusals[_i].options);
    ck_assert_str_eq(text_at(error, "code"), refusals[_i].code);
    assert_contains(text_at(error, "message"), refusals[_i].mentions);
}
END_TEST

START_TEST(a_refusal_never_repeats_a_value)
{
    static const char *const holders[] = {
        "{'backend':'%s'}", "{'tools':['%s']}", "{'limit':'%s'}",
        "{'%s':1}",         "{'path':%s}",      "{'descriptions':{'%s':'x'}}",
    };
    for (size_t i = 0; i < MP_COUNT(holders); i++) {
        json_t *error = refusal_of(holders[i], "mk_live_0f1e2d3c");
        ck_assert_ptr_nonnull(error);
        assert_lacks(dumped(error), "0f1e2d3c");
    }
}
END_TEST

START_TEST(null_means_left_out)
{
    ck_assert_ptr_null(refusal_of("{'backend':null,'tools':null,'path':null,'limit':null}"));
}
END_TEST

START_TEST(a_pin_must_fit_the_write_tool_only_while_that_is_offered)
{
    ck_assert_ptr_null(refusal_of("{'domain':'%s'}", repeated("é", 100)));
    ck_assert_str_eq(text_at(refusal_of("{'domain':'%s'}", repeated("e", 101)), "code"),
                     "invalid_domain");
    ck_assert_ptr_null(refusal_of("{'domain':'%s','tools':['memory_read']}", repeated("e", 1024)));
    json_t *error = refusal_of("{'domain':'%s','tools':['memory_read']}", repeated("e", 1025));
    assert_contains(text_at(error, "message"), "1024 bytes");
}
END_TEST

START_TEST(the_path_comes_from_the_option_then_the_environment_at_creation)
{
    mempin_client *by_default = open_client("{}");
    setenv("MEMPIN_PATH", "from-env.db", 1);
    mempin_client *by_variable = open_client("{}");
    mempin_client *by_option = open_client("{'path':'from-option.db'}");
    const char *folder = jsonf("%s", getcwd((char[256]){0}, 256));
    setenv("MEMPIN_PATH", "too-late.db", 1);
    ck_assert_int_eq(chdir("/"), 0);

    ck_assert_str_eq(text_at(run(by_default, "check", "{}"), "path"),
                     jsonf("%s/.mempin/memory.db", folder));
    ck_assert_str_eq(text_at(run(by_variable, "check", "{}"), "path"),
                     jsonf("%s/from-env.db", folder));
    ck_assert_str_eq(text_at(run(by_option, "check", "{}"), "path"),
                     jsonf("%s/from-option.db", folder));
}
END_TEST

START_TEST(a_path_that_only_looks_like_one_is_refused)
{
    assert_contains(text_at(refusal_of("{'path':'~/memory.db'}"), "message"), "only a shell");
    assert_contains(text_at(refusal_of("{'path':'sqlite:///a.db'}"), "message"), "`path` is a URL");
    ck_assert_ptr_null(refusal_of("{'path':'./~/memory.db'}"));
    ck_assert_ptr_null(refusal_of("{'path':'~memory:1.db'}"));
    setenv("MEMPIN_PATH", "~/memory.db", 1);
    assert_contains(text_at(refusal_of("{}"), "message"), "MEMPIN_PATH starts with ~");
}
END_TEST

START_TEST(another_backends_address_is_unused_once_the_file_is_asked_for)
{
    setenv("MEMPIN_URL", "postgres://db/app", 1);
    assert_contains(text_at(refusal_of("{}"), "message"), "MEMPIN_URL names a database");
    ck_assert_ptr_null(refusal_of("{'backend':'local','url':'postgres://db/app','api_key':'k'}"));
    ck_assert_ptr_null(refusal_of("{'path':'a.db','api_key':'k'}"));
}
END_TEST

static const struct {
    const char *variable;
    const char *name;
} ephemeral_hosts[] = {
    {"VERCEL", "Vercel"},       {"NETLIFY", "Netlify"}, {"AWS_LAMBDA_FUNCTION_NAME", "AWS Lambda"},
    {"K_SERVICE", "Cloud Run"}, {"DYNO", "Heroku"},
};

START_TEST(the_default_path_is_refused_where_the_disk_does_not_last)
{
    setenv(ephemeral_hosts[_i].variable, "1", 1);
    assert_contains(text_at(refusal_of("{'backend':'local'}"), "message"),
                    ephemeral_hosts[_i].name);
    ck_assert_ptr_null(refusal_of("{'path':'/mnt/volume/memory.db'}"));
    ck_assert_ptr_null(refusal_of("{'backend':'past','api_key':'k'}"));
    setenv("VERCEL_ENV", "development", 1);
    ck_assert_ptr_null(refusal_of("{}"));
}
END_TEST

START_TEST(each_in_memory_client_has_a_store_of_its_own)
{
    mempin_client *first = open_client("{'path':':memory:'}");
    run(first, "write", "{'content':'Likes tea'}");
    ck_assert_int_eq(mp_json_int(run(first, "stats", "{}"), "memories"), 1);
    ck_assert_int_eq(
        mp_json_int(run(open_client("{'path':':memory:'}"), "stats", "{}"), "memories"), 0);
    ck_assert_int_ne(access(":memory:", F_OK), 0);
}
END_TEST

START_TEST(author_and_metadata_go_with_each_write_and_a_writes_own_win)
{
    mempin_client *client = open_client("{'author':'bot','metadata':{'app':'kite','tier':1}}");
    call_tool(client, "memory_write", "{'content':'Likes tea'}");
    run(client, "write", "{'content':'Likes jam','author':'ana','metadata':{'tier':2}}");
    json_t *items = at(run(client, "export", "{}"), "items");
    ck_assert_str_eq(joined(items, "author"), "bot|ana");
    ck_assert(json_equal(at(items, "0.metadata"), parsed(jsonf("{'app':'kite','tier':1}"))));
    ck_assert(json_equal(at(items, "1.metadata"), parsed(jsonf("{'app':'kite','tier':2}"))));
    assert_lacks(dumped(call_tool(client, "memory_read", "{'query':'likes'}")), "kite");
    assert_lacks(dumped(call_tool(client, "memory_list_recent", "{}")), "kite");
}
END_TEST

static void assert_full(mempin_client *client, const char *operation, const char *args)
{
    assert_contains(text_at(run_failing(client, operation, "%s", args), "message"), "`max_bytes`");
}

/* Each memory counts 256 besides its texts, so two of ten bytes fill it. */
START_TEST(max_bytes_holds_on_every_way_to_grow)
{
    mempin_client *ana = open_client("{'domain':'ana','max_bytes':532}");
    run(ana, "write", "{'content':'0123456789','ref':'a'}");
    assert_full(ana, "write", "{'content':'0123456789!','ref':'b'}");
    assert_full(ana, "write", "{'content':'b','metadata':{'key':['more']}}");
    assert_full(ana, "write_many", "{'items':[{'content':'b'},{'content':'c'}]}");
    run(ana, "put", "{'content':'01234','label':'56789','ref':'b'}");
    run(ana, "write", "{'content':'0123456789','ref':'a'}");
    assert_full(ana, "write", "{'content':'c'}");
    assert_full(ana, "put", "{'content':'0123456789!','ref':'b'}");
    assert_full(ana, "update", "{'ref':'a','concepts':['x']}");
    assert_full(ana, "import", "{'items':[{'content':'c'}]}");
    assert_full(ana, "capture", "{'messages':[{'role':'user','content':'I sail on Sundays.'}]}");
    run(open_client("{'domain':'ben','max_bytes':532}"), "write", "{'content':'c'}");

    run(open_client("{'domain':'ana','max_bytes':1}"), "update", "{'ref':'a','content':'01234'}");
    run(ana, "put", "{'content':'012345678901234','ref':'b'}");
    run(ana, "forget", "{'ref':'a'}");
    run(ana, "write", "{'content':'01234'}");
    ck_assert(json_is_true(at(run(ana, "check", "{}"), "ok")));
}
END_TEST

START_TEST(the_count_of_bytes_follows_a_forget_that_edits_turns)
{
    mempin_client *ana = open_client("{'domain':'ana'}");
    const char *fact = text_at(run(ana, "write", "{'content':'Keeps bees in Porto.'}"), "id");
    const char *turn = text_at(
        run(ana, "write", "{'content':'Hello. You keep bees in Porto.','speaker':'assistant'}"),
        "id");
    run(open_client("{'domain':'ana','max_bytes':1}"), "forget", "{'id':'%s'}", fact);
    ck_assert_ptr_null(strstr(text_at(run(ana, "get", "{'id':'%s'}", turn), "content"), "bees"));
    ck_assert(json_is_true(at(run(ana, "check", "{}"), "ok")));
}
END_TEST

START_TEST(max_memories_holds_on_the_true_count_of_each_domain)
{
    mempin_client *ana = open_client("{'domain':'ana','max_memories':2}");
    const char *first = text_at(run(ana, "write", "{'content':'one'}"), "id");
    json_t *error = run_failing(ana, "write_many", "{'items':[{'content':'2'},{'content':'3'}]}");
    ck_assert_str_eq(text_at(error, "code"), "limit_reached");
    run(ana, "write", "{'content':'two'}");
    ck_assert(json_is_false(at(run(ana, "write", "{'content':'two'}"), "stored")));
    assert_contains(tool_text(call_tool(ana, "memory_write", "{'content':'three'}")), "limit of 2");
    run(open_client("{'domain':'ben','max_memories':2}"), "write", "{'content':'three'}");
    run(ana, "forget", "{'id':'%s'}", first);
    run(ana, "write", "{'content':'three'}");
}
END_TEST

START_TEST(the_supermemory_toolset_stops_at_2000)
{
    mempin_client *client = open_client("{'domain':'ana','toolset':'supermemory'}");
    const char *turn = "{'content':'hello','speaker':'user'}";
    run(client, "write_many", "{'items':[%s%s]}", repeated(jsonf("%s,", turn), 1998), turn);
    ck_assert_ptr_null(
        at(call_tool(client, "addToSupermemory", "{'thingToRemember':'a'}"), "isError"));
    ck_assert(
        mp_json_flag(call_tool(client, "addToSupermemory", "{'thingToRemember':'b'}"), "isError"));
}
END_TEST

static const char *refusal_of_recall(const char *members)
{
    const char *question = jsonf("{'ask':'admit','op':'context',%s}", members);
    json_t *event = consume(mempin_client_ask(open_client("{}"), question, strlen(question)));
    return text_at(event, "error.code");
}

START_TEST(arguments_that_were_given_as_options_are_refused_as_options)
{
    ck_assert_str_eq(refusal_of_recall("'args':{'limit':0}"), "invalid_argument");
    ck_assert_str_eq(refusal_of_recall("'as_options':true,'args':{'limit':0}"), "invalid_option");
    ck_assert_str_eq(refusal_of_recall("'as_options':true,'args':{},'deadline_ms':0"),
                     "invalid_option");
    ck_assert_str_eq(refusal_of_recall("'as_options':true,'args':{'domain':''}"), "invalid_domain");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("options");
    TCase *tests = add_case(suite, "options");
    tcase_add_loop_test(tests, bad_options_are_refused_with_a_code_and_a_cause, 0,
                        MP_COUNT(refusals));
    tcase_add_test(tests, a_refusal_never_repeats_a_value);
    tcase_add_test(tests, null_means_left_out);
    tcase_add_test(tests, a_pin_must_fit_the_write_tool_only_while_that_is_offered);
    tcase_add_test(tests, the_path_comes_from_the_option_then_the_environment_at_creation);
    tcase_add_test(tests, a_path_that_only_looks_like_one_is_refused);
    tcase_add_test(tests, another_backends_address_is_unused_once_the_file_is_asked_for);
    tcase_add_loop_test(tests, the_default_path_is_refused_where_the_disk_does_not_last, 0,
                        MP_COUNT(ephemeral_hosts));
    tcase_add_test(tests, each_in_memory_client_has_a_store_of_its_own);
    tcase_add_test(tests, author_and_metadata_go_with_each_write_and_a_writes_own_win);
    tcase_add_test(tests, max_bytes_holds_on_every_way_to_grow);
    tcase_add_test(tests, the_count_of_bytes_follows_a_forget_that_edits_turns);
    tcase_add_test(tests, max_memories_holds_on_the_true_count_of_each_domain);
    tcase_add_test(tests, the_supermemory_toolset_stops_at_2000);
    tcase_add_test(tests, arguments_that_were_given_as_options_are_refused_as_options);
    return suite;
}
