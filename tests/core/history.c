/* Superseding, updating, and what may happen only once. */
#include "support/memories.h"

static mempin_client *ana;
static const char *lisbon;

static void live_in_lisbon(void)
{
    ana = open_pinned("ana");
    lisbon = remember(ana, "{'content':'Lives in Lisbon'}");
}

static json_t *move_to(const char *city, const char *from)
{
    return run(ana, "write", "{'content':'Lives in %s','supersedes':['%s']}", city, from);
}

static const char *successor_of(const char *id)
{
    return text_at(run(ana, "get", "{'id':'%s'}", id), "superseded_by");
}

START_TEST(history_is_left_out_unless_asked_for)
{
    json_t *porto = move_to("Porto", lisbon);
    ck_assert_str_eq(text_at(porto, "superseded.0"), lisbon);
    ck_assert_str_eq(successor_of(lisbon), text_at(porto, "id"));
    const char *both = "Lives in Porto|Lives in Lisbon";
    ck_assert_str_eq(listed(ana, "search", "{'query':'lives'}"), "Lives in Porto");
    ck_assert_str_eq(listed(ana, "recent", "{}"), "Lives in Porto");
    ck_assert_str_eq(listed(ana, "context", "{'query':'lives'}"), "Lives in Porto");
    ck_assert_str_eq(listed(ana, "search", "{'query':'lives','include_superseded':true}"), both);
    ck_assert_str_eq(listed(ana, "recent", "{'include_superseded':true}"), both);
    ck_assert_str_eq(listed(ana, "context", "{'query':'lives','skip_superseded':false}"), both);

    const char *read = tool_text(call_tool(ana, "memory_read", "{'query':'Lisbon'}"));
    assert_contains(read, "Lives in Porto");
    assert_lacks(read, "Lives in Lisbon");
    mempin_client *past = open_client("{'path':'" STORE "','domain':'ana','toolset':'past'}");
    assert_contains(tool_text(call_tool(past, "recall", "{'query':'Lisbon'}")), "superseded");
    json_t *stats = run(ana, "stats", "{}");
    ck_assert(number_at(stats, "memories") == 2 && number_at(stats, "superseded") == 1);
}
END_TEST

START_TEST(a_refused_write_changes_nothing_and_tells_nothing)
{
    const char *bens = remember(open_pinned("ben"), "{'content':'Lives in Oslo'}");
    const char *ask = "{'items':[{'content':'First'},{'content':'x','supersedes':['%s','%s']}]}";
    json_t *foreign = run_failing(ana, "write_many", ask, lisbon, bens);
    ck_assert_str_eq(text_at(foreign, "code"), "not_found");
    ck_assert(json_equal(foreign, run_failing(ana, "write_many", ask, lisbon, UNKNOWN_ID)));
    ck_assert(json_equal(foreign, run_failing(ana, "write_many", ask, lisbon, "nonsense")));
    ck_assert_str_eq(
        failure_code(open_store(), "write", "{'content':'x','supersedes':['%s']}", bens),
        "not_found");
    ck_assert_str_eq(
        failure_code(ana, "write", "{'content':'x','supersedes':[%s'a']}", repeated("'a',", 32)),
        "invalid_argument");
    ck_assert_str_eq(listed(ana, "recent", "{}"), "Lives in Lisbon");
    require_intact(ana);
}
END_TEST

START_TEST(a_retry_agrees_and_a_rival_is_told_the_successor)
{
    json_t *first = move_to("Porto", lisbon);
    json_t *again = move_to("Porto", lisbon);
    ck_assert(json_is_false(at(again, "stored")));
    ck_assert_str_eq(text_at(again, "id"), text_at(first, "id"));
    ck_assert(json_equal(at(again, "superseded"), at(first, "superseded")));
    json_t *rival = run_failing(ana, "write", "{'content':'In Faro','supersedes':['%s']}", lisbon);
    ck_assert_str_eq(text_at(rival, "code"), "conflict");
    assert_contains(text_at(rival, "message"), text_at(first, "id"));
}
END_TEST

START_TEST(only_a_live_fact_is_a_duplicate)
{
    ck_assert_str_eq(dumped(at(move_to("Lisbon", lisbon), "superseded")), "[]");
    const char *porto = remember(ana, "{'content':'Lives in Porto'}");
    ck_assert_str_eq(text_at(move_to("Porto", lisbon), "id"), porto);
    ck_assert_str_eq(successor_of(lisbon), porto);
    ck_assert(mp_json_flag(move_to("Lisbon", porto), "stored"));
    ck_assert_str_eq(listed(ana, "recent", "{}"), "Lives in Lisbon");
}
END_TEST

START_TEST(two_memories_cannot_supersede_each_other)
{
    const char *desk = remember(ana, "{'content':'Desk 4','ref':'desk'}");
    const char *next = remember(ana, "{'content':'Desk 5','supersedes':['%s']}", desk);
    ck_assert_str_eq(
        failure_code(ana, "write", "{'content':'Desk 4','ref':'desk','supersedes':['%s']}", next),
        "conflict");
}
END_TEST

START_TEST(forgetting_a_memory_takes_the_versions_that_it_replaced)
{
    const char *porto = text_at(move_to("Porto", lisbon), "id");
    const char *faro = text_at(move_to("Faro", porto), "id");
    const char *braga = text_at(move_to("Braga", faro), "id");
    ck_assert(number_at(run(ana, "forget", "{'id':'%s'}", porto), "erased") == 1);
    ck_assert_str_eq(listed(ana, "export", "{}"), "Lives in Faro|Lives in Braga");
    ck_assert(!store_holds("Lisbon") && store_holds("Faro"));

    const char *tent = remember(ana, "{'content':'Lives in a tent'}");
    const char *last =
        remember(ana, "{'content':'Moved away','supersedes':['%s','%s']}", braga, tent);
    ck_assert(number_at(run(ana, "forget", "{'ids':['%s','%s']}", last, tent), "erased") == 2);
    ck_assert(count_memories(ana) == 0 && !store_holds("Lives"));
    require_intact(ana);
}
END_TEST

START_TEST(forgetting_ends_on_a_history_that_was_imported_as_a_circle)
{
    const char *other = "0194c2f0-5b1e-7c3a-9d42-000000000001";
    run(ana, "import",
        "{'items':[{'id':'%s','content':'Hen','superseded_by':'" UNKNOWN_ID "'},"
        "{'id':'" UNKNOWN_ID "','content':'Egg','superseded_by':'%s'}]}",
        other, other);
    run(ana, "forget", "{'id':'%s'}", other);
    ck_assert_str_eq(listed(ana, "export", "{}"), "Lives in Lisbon");
}
END_TEST

START_TEST(a_retry_under_its_key_revives_nothing)
{
    const char *write =
        jsonf("{'content':'Lives in Porto','supersedes':['%s'],'idempotency_key':'k'}", lisbon);
    json_t *first = run(ana, "write", "%s", write);
    json_object_set(first, "stored", json_false());
    run(ana, _i ? "erase" : "forget", _i ? "{}" : "{'id':'%s'}", text_at(first, "id"));
    ck_assert(json_equal(run(ana, "write", "%s", write), first));
    ck_assert(count_memories(ana) == 0 && !store_holds("Porto"));

    ck_assert_str_eq(failure_code(ana, "write", "{'content':'Other','idempotency_key':'k'}"),
                     "conflict");
    require(mp_json_flag(
        run(open_pinned("ben"), "write", "{'content':'Other','idempotency_key':'k'}"), "stored"));
    run_sql(STORE, "UPDATE nonce SET expires_at = expires_at - 86400000000");
    require(mp_json_flag(run(ana, "write", "{'content':'Other','idempotency_key':'k'}"), "stored"));
}
END_TEST

START_TEST(an_approval_has_one_use)
{
    run(open_store(), "use_approval", "{'token':'a'}");
    run(open_store(), "use_approval", "{'token':'b'}");
    ck_assert_str_eq(failure_code(open_store(), "use_approval", "{'token':'a'}"), "conflict");
}
END_TEST

START_TEST(an_update_keeps_the_id_and_leaves_no_old_text)
{
    const char *id = remember(ana, "{'content':'Has a quokka','label':'wombat','ref':'pet',"
                                   "'concepts':['numbat','pets'],'metadata':{'a':'dingo'}}");
    remember(ana, "{'content':'Has a bike'}");
    rate(ana, id, 1);
    json_t *changed = run(ana, "update",
                          "{'id':'%s','content':'Has a cat','label':'','concepts':['cats','pets'],"
                          "'metadata':{}}",
                          id);
    ck_assert(json_equal(changed, run(ana, "get", "{'id':'%s'}", id)));
    ck_assert(!at(changed, "label") && !at(changed, "metadata") && at(changed, "ref"));
    ck_assert_str_eq(listed(ana, "export", "{}"), "Lives in Lisbon|Has a cat|Has a bike");
    ck_assert_str_eq(listed(ana, "search", "{'query':'cat quokka'}"), "Has a cat");
    ck_assert(number_at(run(ana, "graph", "{'seeds':['cats']}"), "edges.0.count") == 2);
    const char *const gone[] = {"quokka", "wombat", "numbat", "dingo"};
    for (size_t i = 0; i < MP_COUNT(gone); i++)
        ck_assert_msg(!store_holds(gone[i]), "%s is still in the files", gone[i]);
    require_intact(ana);
}
END_TEST

START_TEST(an_update_is_refused_with_its_cause)
{
    const char *id = remember(ana, "{'content':'Likes tea'}");
    ck_assert_str_eq(failure_code(ana, "update", "{'id':'%s'}", id), "invalid_argument");
    ck_assert_str_eq(failure_code(ana, "update", "{'id':'%s','ref':'r'}", id), "invalid_argument");
    ck_assert_str_eq(failure_code(ana, "update", "{'id':'%s','content':'Lives in Lisbon '}", id),
                     "conflict");
    ck_assert_str_eq(failure_code(open_pinned("ben"), "update", "{'id':'%s','content':'x'}", id),
                     "not_found");
    ck_assert_str_eq(
        failure_code(open_store(), "update", "{'id':'%s','content':'x','domain':'ben'}", id),
        "not_found");
    run(ana, "update", "{'id':'%s','content':'Likes rum'}", id);
    ck_assert_str_eq(remember(ana, "{'content':'Likes rum'}"), id);
    ck_assert_str_ne(remember(ana, "{'content':'Likes tea'}"), id);
}
END_TEST

START_TEST(updates_land_in_the_middle_of_full_blocks_of_the_index)
{
    uint64_t seed = 5;
    mp_buf items = {0};
    for (int i = 0; i < 1900; i++)
        mp_buf_printf(&items, "%s{'content':'%s %d'}", i ? "," : "", i % 20 ? "tea" : "rum", i);
    json_t *written = run(ana, "write_many", "{'items':[%s]}", items.data);
    mp_buf_free(&items);
    for (int i = 0; i < 40; i++)
        run(ana, "update", "{'id':'%s','content':'tea tea lives n%d','timestamp':'%d-01-01'}",
            text_at(written, jsonf("items.%d.id", 20 * draw(&seed, 95))), i, 2000 + i);
    ck_assert_str_eq(listed(ana, "search", "{'query':'in 2039'}"), "tea tea lives n39");
    require_intact(ana);
}
END_TEST

START_TEST(a_member_changes_only_their_own_and_the_owner_any)
{
    mempin_client *owner = open_store();
    json_t *room = run(owner, "create_room", "{'name':'Launch'}");
    mempin_client *members[2];
    for (int i = 0; i < 2; i++) {
        json_t *invite = run(owner, "invite_to_room", "{'room_id':'%s','scope':'%s'}",
                             text_at(room, "room_id"), i ? "read" : "read_write");
        run(open_client("{'path':'" STORE "','account':'m%d'}", i), "join_room", "{'code':'%s'}",
            text_at(invite, "code"));
        members[i] = open_client("{'path':'" STORE "','account':'m%d','domain':'%s'}", i,
                                 text_at(room, "address"));
    }
    mempin_client *writer = members[0];
    mempin_client *reader = members[1];
    mempin_client *stranger =
        open_client("{'path':'" STORE "','account':'eve','domain':'%s'}", text_at(room, "address"));
    owner = open_pinned(text_at(room, "address"));
    const char *owners = remember(owner, "{'content':'May','concepts':['launch','date']}");
    const char *own = remember(writer, "{'content':'June'}");
    const char *change = "{'id':'%s','content':'July'}";
    const char *replace = "{'content':'Never','supersedes':['%s']}";
    const char *praise = "{'ids':['%s'],'outcome':1}";
    ck_assert_str_eq(failure_code(writer, "update", change, owners), "forbidden");
    ck_assert_str_eq(failure_code(writer, "write", replace, owners), "forbidden");
    ck_assert_str_eq(failure_code(reader, "update", change, own), "forbidden");
    ck_assert_str_eq(failure_code(reader, "feedback", praise, own), "forbidden");
    ck_assert_str_eq(failure_code(reader, "feedback", praise, UNKNOWN_ID), "forbidden");
    ck_assert_str_eq(failure_code(stranger, "graph", "{'seeds':['date']}"), "forbidden");
    ck_assert(at(run(reader, "graph", "{'seeds':['date']}"), "edges.0"));
    ck_assert(!at(run(open_store(), "graph", "{'seeds':['date']}"), "edges.0"));
    ck_assert(number_at(rate(writer, owners, 1), "updated_count") == 1);
    ck_assert(number_at(rate(open_store(), owners, 1), "updated_count") == 0);
    run(writer, "update", change, own);
    run(owner, "write", replace, own);
    ck_assert_str_eq(listed(reader, "recent", "{}"), "Never|May");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("history");
    TCase *tests = add_case(suite, "history");
    tcase_add_checked_fixture(tests, live_in_lisbon, NULL);
    tcase_add_test(tests, history_is_left_out_unless_asked_for);
    tcase_add_test(tests, a_refused_write_changes_nothing_and_tells_nothing);
    tcase_add_test(tests, a_retry_agrees_and_a_rival_is_told_the_successor);
    tcase_add_test(tests, only_a_live_fact_is_a_duplicate);
    tcase_add_test(tests, two_memories_cannot_supersede_each_other);
    tcase_add_test(tests, forgetting_a_memory_takes_the_versions_that_it_replaced);
    tcase_add_test(tests, forgetting_ends_on_a_history_that_was_imported_as_a_circle);
    tcase_add_loop_test(tests, a_retry_under_its_key_revives_nothing, 0, 2);
    tcase_add_test(tests, an_approval_has_one_use);
    tcase_add_test(tests, an_update_keeps_the_id_and_leaves_no_old_text);
    tcase_add_test(tests, an_update_is_refused_with_its_cause);
    tcase_add_test(tests, updates_land_in_the_middle_of_full_blocks_of_the_index);
    tcase_add_test(tests, a_member_changes_only_their_own_and_the_owner_any);
    return suite;
}
