/* The import operation, through the public ABI. */
#include "support/client.h"
#include "support/records.h"

#define FROM_FILE "{'path':'" RECORDS_FILE "'}"
#define ID "7c1e0b52-aaaa-4bbb-8ccc-000000000009"

enum { SEVERAL_BATCHES = 4500 };

static mempin_client *open_store(void)
{
    return open_client("{'path':'store.db'}");
}

static mempin_client *open_pinned(const char *domain)
{
    return open_client("{'path':'store.db','domain':'%s'}", domain);
}

static json_t *exported(mempin_client *client)
{
    return at(run(client, "export", "{}"), "items");
}

static int64_t count(mempin_client *client)
{
    return mp_json_int(run(client, "stats", "{}"), "memories");
}

static void expect_import(mempin_client *client, int imported, int duplicates)
{
    json_t *result = run(client, "import", FROM_FILE);
    ck_assert_int_eq(mp_json_int(result, "imported"), imported);
    ck_assert_int_eq(mp_json_int(result, "duplicates"), duplicates);
}

static void expect_nothing_stored(mempin_client *client, const char *code, const char *words)
{
    int64_t before = count(client);
    json_t *error = run_failing(client, "import", FROM_FILE);
    assert_contains(text_at(error, "message"), words);
    ck_assert_str_eq(text_at(error, "code"), code);
    ck_assert_int_eq(count(client), before);
}

/* Good records on the lines from 1 to SEVERAL_BATCHES, then `last`. */
static void save_long_file(const char *last)
{
    mp_buf text = {0};
    mp_buf_puts(&text, "{'id':'" ID "','content':'first'}\n");
    for (int line = 2; line <= SEVERAL_BATCHES; line++)
        mp_buf_printf(&text, "{'content':'note %d','ref':'r%d'}\n", line, line);
    mp_buf_puts(&text, last);
    save_records(text.data);
    mp_buf_free(&text);
}

static const struct {
    const char *record;
    const char *code;
    const char *words;
} bad[] = {
    {"{'content':'  '}", "invalid_argument", "content"},
    {"{'contnet':'x'}", "invalid_argument", "content"},
    {"{'content':'a\\u0000b'}", "invalid_argument", "content"},
    {"{'content':'x','tags':[{}]}", "invalid_argument", "concepts"},
    {"{'content':'x','date':'01/02/2024'}", "invalid_argument", "ambiguous"},
    {"{'content':'cut", "invalid_argument", "cut short"},
    {"{'content':'x','user_id':null}", "invalid_domain", "domain"},
    {"{'content':'x','user_id':'a\\ud83c'}", "invalid_domain", "domain"},
    {"{'content':'other','ref':'r2'}", "conflict", "ref"},
    {"{'content':'other','id':'r2'}", "conflict", "ref"},
    {"{'content':'other','id':'m1','ref':'new'}", "invalid_argument", "not a UUID"},
    {"{'content':'other','id':'" ID "'}", "conflict", "id"},
    {"{'content':'other','ref':'stored'}", "conflict", "ref"},
};

START_TEST(a_bad_record_names_its_line_and_nothing_is_stored)
{
    mempin_client *client = open_store();
    run(client, "write", "{'content':'Already here','ref':'stored'}");
    save_long_file(bad[_i].record);
    json_t *error = run_failing(client, "import", FROM_FILE);
    assert_contains(text_at(error, "message"), jsonf("line %d: ", SEVERAL_BATCHES + 1));
    assert_contains(text_at(error, "message"), bad[_i].words);
    ck_assert_str_eq(text_at(error, "code"), bad[_i].code);
    ck_assert_int_eq(count(client), 1);
}
END_TEST

START_TEST(an_import_stopped_by_the_limit_is_finished_by_a_second_run)
{
    mempin_client *client = open_client("{'path':'store.db','max_memories':3000}");
    save_long_file("");
    json_t *error = run_failing(client, "import", FROM_FILE);
    ck_assert_str_eq(text_at(error, "code"), "limit_reached");
    assert_contains(text_at(error, "message"), "line 3001: ");
    int stored = (int)count(client);
    expect_import(open_store(), SEVERAL_BATCHES - stored, stored);
}
END_TEST

START_TEST(a_missing_file_is_not_found_and_an_empty_one_is_fine)
{
    mempin_client *client = open_store();
    expect_nothing_stored(client, "not_found", RECORDS_FILE);
    save_records("");
    expect_import(client, 0, 0);
}
END_TEST

START_TEST(importing_twice_stores_nothing_new)
{
    mempin_client *client = open_store();
    save_long_file("{'content':'A plain fact'}\n{'id':41,'memory':'From elsewhere'}\n"
                   "{'role':'user','text':'Yes'}\n{'role':'user','text':'Yes'}\n"
                   "{'type':'entity','name':'Ana','entityType':'person','observations':['Runs']}");
    expect_import(client, SEVERAL_BATCHES + 5, 0);
    expect_import(client, 0, SEVERAL_BATCHES + 5);
    ck_assert_int_eq(count(client), SEVERAL_BATCHES + 5);
}
END_TEST

START_TEST(a_uuid_stays_the_id_and_any_other_id_becomes_the_ref)
{
    mempin_client *client = open_store();
    save_records("{'id':'" ID
                 "','content':'a'}\n{'id':'m7','content':'b'}\n{'id':8,'content':'c'}");
    expect_import(client, 3, 0);
    json_t *items = exported(client);
    ck_assert_str_eq(text_at(items, "0.id"), ID);
    ck_assert_str_eq(text_at(items, "1.ref"), "m7");
    ck_assert_str_eq(text_at(items, "2.ref"), "8");
}
END_TEST

START_TEST(a_pin_takes_a_file_of_one_domain)
{
    save_records("{'memory':'Likes tea','user_id':'old'}\n{'memory':'Cycles','user_id':'old'}");
    expect_import(open_pinned("ana"), 2, 0);
    ck_assert_str_eq(joined(exported(open_store()), "domain"), "ana|ana");
}
END_TEST

START_TEST(a_pin_refuses_a_file_of_several_domains)
{
    save_records("{'memory':'Likes tea','user_id':'ana'}\n{'memory':'Cycles','user_id':'ben'}");
    expect_nothing_stored(open_pinned("ana"), "invalid_domain", "line 2: ");
    ck_assert_int_eq(count(open_store()), 0);
}
END_TEST

START_TEST(two_users_may_import_the_same_file)
{
    save_records("{'id':'" ID "','content':'Likes tea'}\n{'speaker':'user','content':'Hello'}");
    mempin_client *ana = open_pinned("ana");
    mempin_client *ben = open_pinned("ben");
    expect_import(ana, 2, 0);
    expect_import(ben, 2, 0);
    expect_import(ben, 0, 2);
    run(ben, "erase", "{}");
    ck_assert_str_eq(text_at(run(ana, "get", "{'id':'" ID "'}"), "content"), "Likes tea");
}
END_TEST

START_TEST(users_of_a_mem0_export_stay_apart)
{
    save_records("{'results':[{'memory':'Locker is blue','user_id':'u1','agent_id':'a'},"
                 "{'memory':'Locker is red','user_id':'u10','agent_id':'a'},"
                 "{'memory':'Locker is green','user_id':null,'agent_id':'u1'}]}");
    expect_import(open_store(), 3, 0);
    json_t *found = run(open_pinned("u1"), "search", "{'query':'locker'}");
    ck_assert_str_eq(joined(at(found, "items"), "content"), "Locker is blue");
}
END_TEST

START_TEST(a_graph_is_found_by_the_names_of_its_entities)
{
    mempin_client *client = open_store();
    save_records(
        "{'type':'entity','name':'Ana_Silva','entityType':'person','observations':['Runs']}\n"
        "{'type':'entity','name':'Ben','entityType':'person','observations':['Runs']}\n"
        "{'type':'relation','from':'Ben','to':'Acme','relationType':'works_at'}");
    expect_import(client, 3, 0);
    ck_assert_str_eq(joined(at(run(client, "search", "{'query':'silva'}"), "items"), "content"),
                     "Ana_Silva (person): Runs");
    ck_assert_str_eq(joined(at(run(client, "search", "{'query':'acme'}"), "items"), "content"),
                     "Ben works at Acme");
}
END_TEST

START_TEST(an_export_comes_back_whole)
{
    mempin_client *from = open_client("{'path':'from.db'}");
    run(from, "write_many",
        "{'items':[{'content':' Crème 🍵\\r\\n\\u2028 ','domain':'a/b','author':'app','ref':'r',"
        "'concepts':['Food','发票'],'label':'T','timestamp':'2024-03-15T15:04:00.000001+01:00',"
        "'metadata':{'user_id':'x','Created At':'01/02/2024','n':[0.1,9007199254740993,null]}},"
        "{'content':'Yes','speaker':'Ana','timestamp':'2020-01-01'},"
        "{'content':'Yes','speaker':'Ana','timestamp':'2020-01-01'},"
        "{'content':'Yes','domain':0,'timestamp':'0001-01-01'},{'content':'%s'}]}",
        repeated("long ", 100000));
    json_t *items = exported(from);
    ck_assert_uint_eq(json_array_size(items), 5);
    const char *text = dumped(items);
    save_bytes(text, strlen(text));

    /* The new client's defaults must not leak into what is restored. */
    mempin_client *to = open_client("{'path':'to.db','author':'other','metadata':{'k':1}}");
    expect_import(to, 5, 0);
    ck_assert(json_equal(exported(to), items));
    expect_import(from, 0, 5);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("import");
    TCase *tests = add_case(suite, "import");
    tcase_add_loop_test(tests, a_bad_record_names_its_line_and_nothing_is_stored, 0, MP_COUNT(bad));
    tcase_add_test(tests, an_import_stopped_by_the_limit_is_finished_by_a_second_run);
    tcase_add_test(tests, a_missing_file_is_not_found_and_an_empty_one_is_fine);
    tcase_add_test(tests, importing_twice_stores_nothing_new);
    tcase_add_test(tests, a_uuid_stays_the_id_and_any_other_id_becomes_the_ref);
    tcase_add_test(tests, a_pin_takes_a_file_of_one_domain);
    tcase_add_test(tests, a_pin_refuses_a_file_of_several_domains);
    tcase_add_test(tests, two_users_may_import_the_same_file);
    tcase_add_test(tests, users_of_a_mem0_export_stay_apart);
    tcase_add_test(tests, a_graph_is_found_by_the_names_of_its_entities);
    tcase_add_test(tests, an_export_comes_back_whole);
    return suite;
}
