/* The import operation, through the public ABI. */
#include <stdlib.h>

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
    {"{'note':'Met the vet','data':[]}", "invalid_argument", "note"},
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

/* What two records have beside their content, and the field that tells their owners apart. */
static const char *const two_people[][3] = {
    {"'email':'ana@a.b'", "'email':'ben@a.b'", "`email`"},
    {"'E-Mail':'ana@a.b'", "'emailAddress':'ben@a.b'", "`emailAddress`"},
    {"'email':'ana@a.b'", "'metadata':{'Email':'ben@a.b'}", "`metadata.Email`"},
    {"'metadata':{'user_id':1}", "'metadata':{'user_id':2}", "`metadata.user_id`"},
    {"'meta':{'USER-ID':'a'}", "'Metadata':{'userId':'b'}", "`Metadata.userId`"},
    {"'metadata.user_id':1", "'metadata.user_id':2", "`metadata.user_id`"},
    {"'metadata':'{\\'uid\\':1}'", "'metadata':'{\\'uid\\':2}'", "`metadata.uid`"},
    {"'metadata':{'user':{'id':1}}", "'metadata':{'user':{'id':2}}", "`metadata.user.id`"},
    {"'context':{'user_id':1}", "'context':{'user_id':2}", "`context.user_id`"},
    {"'containerTags':['a']", "'containerTags':['b']", "`containerTags`"},
    {"'meta':{'identity':'a'}", "'meta':{'identity':'b'}", "`meta.identity`"},
    {"'resourceId':'a'", "'resourceId':'b'", "`resourceId`"},
    {"'patient_id':1,'role':'user'", "'patient_id':2,'role':'user'", "`patient_id`"},
    {"'tenant':'t','email':'a@a.b'", "'tenant':'t','email':'b@a.b'", "`email`"},
    {"'agent_id':'t','phone':'1'", "'agent_id':'t','phone':'2'", "`phone`"},
    {"'user_id':'app','metadata':{'user_id':1}", "'user_id':'app','metadata':{'user_id':2}",
     "`metadata.user_id`"},
    {"'user_id':1,'metadata':{'tenant_id':1}", "'user_id':1,'metadata':{'tenant_id':2}",
     "`metadata.tenant_id`"},
    {"'domain':'general','metadata':{'owner':'a'}", "'metadata':{'owner':'b'}", "`metadata.owner`"},
};

static void expect_people_refused(const char *args, const char *place, const char *field)
{
    mempin_client *client = open_store();
    json_t *errors[] = {
        run_failing(open_pinned("ana"), "import", "{%s}", args),
        run_failing(client, "import", "{%s,'domain':'ana'}", args),
        run_failing(client, "import", "{%s}", args),
    };
    for (size_t i = 0; i < MP_COUNT(errors); i++) {
        ck_assert_str_eq(text_at(errors[i], "code"), "invalid_domain");
        assert_contains(text_at(errors[i], "message"), jsonf("%s: %s", place, field));
    }
    ck_assert_int_eq(count(client), 0);
}

START_TEST(two_people_are_never_merged)
{
    save_records(
        jsonf("{'content':'Tea',%s}\n{'content':'Milk',%s}", two_people[_i][0], two_people[_i][1]));
    expect_people_refused("'path':'" RECORDS_FILE "'", "line 2", two_people[_i][2]);
}
END_TEST

START_TEST(nor_are_they_in_items_or_in_wrappers)
{
    expect_people_refused("'items':[{'content':'Tea','metadata':{'userId':1}},"
                          "{'content':'Milk','metadata':{'userId':2}}]",
                          "items[1]", "`metadata.userId`");
    save_records("{'email':'ana@a.b','items':[{'content':'Tea'}]}\n"
                 "{'items':[{'content':'Milk'}],'email':'ben@a.b'}");
    expect_people_refused("'path':'" RECORDS_FILE "'", "line 2", "`email`");
    save_records("{'content':'Tea','user_id':1}\n{'content':'Milk','metadata':{'user_id':2}}");
    expect_nothing_stored(open_pinned("ana"), "invalid_domain", "line 2: `metadata.user_id`");
}
END_TEST

static const char *const one_person[][2] = {
    {"'content':'Write to ben@a.b'", "'content':'Write to cy@a.b'"},
    {"'text':'a','contact_email':'ben@a.b'", "'text':'b','contact_email':'cy@a.b'"},
    {"'text':'a','meta':{'contact':{'email':'b@a.b'}}",
     "'text':'b','meta':{'contact':{'email':'c@a.b'}}"},
    {"'text':'a','user_id':1,'email':'ben@a.b'", "'text':'b','user_id':1,'email':'cy@a.b'"},
    {"'text':'a','email':'Ana@a.b '", "'text':'b','email':'ana@a.b'"},
    {"'text':'a','email':'ana@a.b'", "'text':'b','email':null"},
    {"'text':'a','metadata':{'user_id':7}", "'text':'b','metadata':{'user_id':'7'}"},
    {"'text':'a','user_id':1,'metadata':{'user_id':'x'}", "'text':'b','user_id':1"},
    {"'text':'a','speaker':'Ana','actor_id':1", "'text':'b','speaker':'Ben','actor_id':2"},
    {"'text':'a','session_id':1,'meta':{'agent_id':1}",
     "'text':'b','session_id':2,'meta':{'agent_id':2}"},
    {"'text':'a','meta':{'person':'Mia','user_agent':'x'}",
     "'text':'b','meta':{'person':'Bo','user_agent':'y'}"},
    {"'meta':{'user_id':'x'},'user_id':1,'text':'a'", "'text':'b','user_id':1"},
    {"'meta':{'email':'ben@a.b'},'email':'ana@a.b','text':'a'", "'text':'b','email':'ana@a.b'"},
    {"'user_id':1,'items':[{'text':'a','user_id':3}]",
     "'user_id':2,'items':[{'text':'b','user_id':3}]"},
    {"'type':'entity','name':'Ben','email':'b@a.b'", "'type':'entity','name':'Cy','email':'c@a.b'"},
};

START_TEST(one_persons_file_is_imported)
{
    save_records(jsonf("{%s}\n{%s}", one_person[_i][0], one_person[_i][1]));
    expect_import(open_pinned("ana"), 2, 0);
    expect_import(open_store(), 2, 0);
}
END_TEST

START_TEST(an_export_of_several_people_goes_only_to_the_domain_that_it_had)
{
    mempin_client *from = open_client("{'path':'from.db'}");
    run(from, "write_many",
        "{'items':[{'content':'Tea','metadata':{'user_id':1,'email':'ana@a.b'}},"
        "{'content':'Milk','metadata':{'user_id':2,'email':'ben@a.b'}}]}");
    const char *page = dumped(run(from, "export", "{}"));
    save_bytes(page, strlen(page));
    expect_nothing_stored(open_pinned("ana"), "invalid_domain", "`metadata.user_id`");
    expect_import(open_pinned("general"), 2, 0);
    expect_import(open_store(), 0, 2);
}
END_TEST

#define NEXT_ID "7c1e0b52-aaaa-4bbb-8ccc-00000000000a"

/* All that a pinned client sees of some imports that name two ids. */
static const char *seen_by_ben(const char *path)
{
    mempin_client *ben = open_client("{'path':'%s','domain':'ben'}", path);
    const char *items =
        "{'items':[{'id':'" ID
        "','content':'Tea','timestamp':'2024-01-01','superseded_by':'" NEXT_ID "'},"
        "{'id':'" NEXT_ID "','content':'Milk','timestamp':'2024-01-02','feedback':[{'valence':1,"
        "'count':1,'rated_at':'2024-01-03','with':'" ID "'}]}]}";
    const char *seen = dumped(run(ben, "import", "%s", items));
    seen = jsonf("%s%s", seen, dumped(run(ben, "import", "%s", items)));
    seen =
        jsonf("%s%s", seen,
              dumped(run_failing(ben, "import", "{'items':[{'id':'" ID "','content':'Secret'}]}")));
    seen = jsonf("%s%s", seen, dumped(run(ben, "get", "{'id':'" NEXT_ID "'}")));
    ck_assert_str_eq(joined(exported(ben), "id"), ID "|" NEXT_ID);
    return jsonf("%s%s", seen, dumped(exported(ben)));
}

START_TEST(a_pinned_import_does_not_show_that_another_domain_holds_an_id)
{
    mempin_client *ana = open_pinned("ana");
    run(ana, "import",
        "{'items':[{'id':'" ID "','content':'Secret'},{'id':'" NEXT_ID "','content':'Milk'}]}");
    json_t *before = exported(ana);
    const char *alone = seen_by_ben("empty.db");
    const char *beside_ana = seen_by_ben("store.db");
    ck_assert_str_eq(beside_ana, alone);
    ck_assert(json_equal(exported(ana), before));
}
END_TEST

/* Each @ becomes a text that occurs once, and each # a record or two. */
static const char *const record_shapes[] = {
    "{'content':'@'}",
    "{'content':'Same'}",
    "{'memory':'@','note':'@'}",
    "{'text':'@','role':'user'}",
    "{'body':'@','fact':'@','data':[]}",
    "{'content':'@','metadata':{'k':'@'},'k':'@'}",
    "{'type':'entity','name':'@','observations':[]}",
    "{'name':'@','entityType':'@','observations':['@']}",
    "{'from':'@','relationType':'@','to':'@'}",
    "{'content':'@','title':'@','label':'@','tags':['@']}",
};
static const char *const layouts[] = {
    "#",
    "[#]",
    "{'items':[#],'count':2}",
    "{'results':[#],'data':[#]}",
    "{'items':[#],'items':[#]}",
    "{'items':[],'next':null}",
    "{'note':'@','data':[#]}",
    "{'data':[#],'info':{'notes':['@']}}",
    "{'entities':[],'relations':[#],'title':'@'}",
};
static const char *const doubtful[] = {
    "{'note':'@','data':[]}",
    "{'memories':[],'info':{'note':'@'}}",
    "{'data':[#],'pinned':#}",
    "{'data':[#],'old':[1,#]}",
    "{'data':[#],'old':{'items':[#]}}",
    "[{'items':[#]}]",
    "{'content':'@','metadata':{'k':'@','k':'@'}}",
    "{'content':'@','Text':'@'}",
    "{'items':[#],'records':['@']}",
    "{'note':'@','note':'@','items':[#]}",
};

typedef struct {
    unsigned seed;
    mp_buf text;
    int texts;
    int records;
} generator;

#define PICK(g, shapes) (shapes)[rand_r(&(g)->seed) % MP_COUNT(shapes)]

static void expand(generator *g, const char *shape)
{
    for (const char *at = shape; *at; at++) {
        if (*at == '@')
            mp_buf_printf(&g->text, "<%d>", g->texts++);
        else if (*at != '#')
            mp_buf_add(&g->text, at, 1);
        for (int left = *at == '#' ? 1 + (at[1] == ']' && rand_r(&g->seed) % 2) : 0; left--;) {
            g->records++;
            expand(g, PICK(g, record_shapes));
            mp_buf_puts(&g->text, left ? "," : "");
        }
    }
}

START_TEST(every_record_is_imported_or_a_duplicate_or_the_file_is_refused)
{
    mempin_client *client = open_store();
    for (unsigned seed = 0; seed < 200; seed++) {
        generator g = {.seed = seed};
        bool is_sound = true;
        for (int part = 0; part < 3; part++) {
            bool is_doubtful = rand_r(&g.seed) % 5 == 0;
            is_sound &= !is_doubtful;
            expand(&g, is_doubtful ? PICK(&g, doubtful) : PICK(&g, layouts));
            mp_buf_puts(&g.text, "\n");
        }
        save_records(g.text.data);
        mp_error err = {0};
        json_t *read = read_records(&err);
        const char *request =
            jsonf("{'op':'import','args':{'path':'" RECORDS_FILE "','domain':%u}}", seed);
        json_t *event = send_raw(client, request, strlen(request));
        json_t *items = at(run(client, "export", "{'domain':%u}", seed), "items");
        if (at(event, "error")) {
            ck_assert_msg(!is_sound, "%s: %s", dumped(event), g.text.data);
            assert_contains(text_at(event, "error.message"), "line ");
            ck_assert_uint_eq(json_array_size(items), 0);
        } else {
            int64_t imported = mp_json_int(at(event, "result"), "imported");
            ck_assert_msg(imported + mp_json_int(at(event, "result"), "duplicates") == g.records,
                          "%s", g.text.data);
            ck_assert_int_eq(json_array_size(items), imported);
            const char *kept = dumped(read);
            for (int text = 0; text < g.texts; text++)
                ck_assert_msg(strstr(kept, jsonf("<%d>", text)), "<%d> is lost: %s", text,
                              g.text.data);
        }
        json_decref(read);
        mp_buf_free(&g.text);
    }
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
    tcase_add_loop_test(tests, two_people_are_never_merged, 0, MP_COUNT(two_people));
    tcase_add_test(tests, nor_are_they_in_items_or_in_wrappers);
    tcase_add_loop_test(tests, one_persons_file_is_imported, 0, MP_COUNT(one_person));
    tcase_add_test(tests, an_export_of_several_people_goes_only_to_the_domain_that_it_had);
    tcase_add_test(tests, a_pinned_import_does_not_show_that_another_domain_holds_an_id);
    tcase_add_test(tests, every_record_is_imported_or_a_duplicate_or_the_file_is_refused);
    tcase_add_test(tests, two_users_may_import_the_same_file);
    tcase_add_test(tests, users_of_a_mem0_export_stay_apart);
    tcase_add_test(tests, a_graph_is_found_by_the_names_of_its_entities);
    tcase_add_test(tests, an_export_comes_back_whole);
    return suite;
}
