#include <stdlib.h>
#include <unistd.h>

#include "support/host.h"

static mempin_client *ana, *ben, *eve;
static const char *room, *address;

static mempin_client *open_as(const char *account)
{
    return open_client("{'path':'" STORE "','account':'%s'}", account);
}

static void create_anas_room(void)
{
    ana = open_as("ana");
    ben = open_as("ben");
    eve = open_as("eve");
    json_t *created = run(ana, "create_room", "{'name':'Launch'}");
    room = text_at(created, "room_id");
    address = text_at(created, "address");
}

static const char *invite(const char *terms)
{
    return text_at(run(ana, "invite_to_room", "{'room_id':'%s'%s}", room, terms), "code");
}

static json_t *join(mempin_client *guest, const char *terms)
{
    return run(guest, "join_room", "{'code':'%s'}", invite(terms));
}

static const char *say(mempin_client *member, const char *text)
{
    return text_at(run(member, "write", "{'content':'%s','domain':'%s'}", text, address), "id");
}

/* "ok", or the error's code. */
static const char *outcome(mempin_client *client, const char *op, const char *args)
{
    const char *request = jsonf("{'op':'%s','args':%s}", op, args);
    json_t *event = send_raw(client, request, strlen(request));
    return at(event, "result") ? "ok" : text_at(event, "error.code");
}

static const char *try_code(mempin_client *guest, const char *code)
{
    return outcome(guest, "join_room", jsonf("{'code':'%s'}", code));
}

/* One letter for each way into the room: + if it is allowed, - if it is forbidden. */
static const char *rights_of(mempin_client *client, const char *id)
{
    const char *by_room = jsonf("{'room_id':'%s'}", room);
    const char *by_address = jsonf("{'domain':'%s'}", address);
    const char *tries[][2] = {
        {"search", jsonf("{'query':'date','domain':'%s'}", address)},
        {"context", jsonf("{'query':'date','domain':'%s'}", address)},
        {"get", jsonf("{'id':'%s','domain':'%s'}", id, address)},
        {"recent", by_address},
        {"export", by_address},
        {"stats", by_address},
        {"write", jsonf("{'content':'a','domain':'%s'}", address)},
        {"import", jsonf("{'items':[{'content':'b','domain':'%s'}]}", address)},
        {"invite_to_room", by_room},
        {"list_invites", by_room},
        {"list_members", by_room},
        {"forget", jsonf("{'id':'%s','domain':'%s'}", id, address)},
        {"erase", by_address},
        {"archive_room", by_room},
    };
    char rights[MP_COUNT(tries) + 1] = "";
    for (size_t i = 0; i < MP_COUNT(tries); i++) {
        const char *code = outcome(client, tries[i][0], tries[i][1]);
        ck_assert_msg(strstr("ok forbidden", code), "%s: %s", tries[i][0], code);
        rights[i] = strcmp(code, "ok") == 0 ? '+' : '-';
    }
    return jsonf("%s", rights);
}

START_TEST(each_kind_of_member_has_exactly_its_rights)
{
    const char *id = say(ana, "The date is June 3");
    ck_assert_str_eq(rights_of(eve, id), "--------------");
    join(eve, ",'scope':'read'");
    ck_assert_str_eq(rights_of(eve, id), "++++++--------");
    join(ben, "");
    ck_assert_str_eq(rights_of(ben, id), "++++++++------");
    run(ben, "leave_room", "{'room_id':'%s'}", room);
    ck_assert_str_eq(rights_of(ben, id), "--------------");
    run(ana, "remove_member", "{'room_id':'%s','account':'eve'}", room);
    ck_assert_str_eq(rights_of(eve, id), "--------------");
    ck_assert_str_eq(rights_of(ana, id), "++++++++++++++");
    ck_assert_str_eq(rights_of(ana, id), "---------++-++");
}
END_TEST

START_TEST(a_room_is_read_only_by_its_address)
{
    const char *id = say(ana, "The date is June 3");
    ck_assert_uint_eq(json_array_size(at(run(ana, "search", "{'query':'date'}"), "items")), 0);
    ck_assert_uint_eq(json_array_size(at(run(ana, "export", "{}"), "items")), 0);
    ck_assert_int_eq(mp_json_int(run(ana, "stats", "{}"), "memories"), 0);
    ck_assert_int_eq(mp_json_int(run(ana, "forget", "{'id':'%s'}", id), "erased"), 0);
    ck_assert_str_eq(outcome(ana, "get", jsonf("{'id':'%s','domain':' %s'}", id, address)),
                     "not_found");
    ck_assert_str_eq(outcome(ana, "recent", "{'domain':'xroom:room_0'}"), "not_found");
    ck_assert(mp_json_flag(run(eve, "check", "{}"), "ok"));
}
END_TEST

START_TEST(a_member_changes_only_their_own_words_and_cannot_sign_for_another)
{
    join(ben, "");
    const char *own =
        text_at(run(ben, "write",
                    "{'content':'Budget is 9','domain':'%s','author':'ana','ref':'r'}", address),
                "id");
    run(ana, "write", "{'content':'Budget is 5','domain':'%s','ref':'r'}", address);
    run(ben, "import", "{'items':[{'content':'Budget is 7','writer':'ana'}],'domain':'%s'}",
        address);
    ck_assert_str_eq(joined(at(run(ana, "export", "{'domain':'%s'}", address), "items"), "writer"),
                     "ben|ana|ben");

    const char *text =
        tool_text(call_tool(ana, "memory_read", "{'query':'budget','domain':'%s'}", address));
    assert_contains(text, "other people");
    assert_contains(text, "from the account \"ben\"] Budget is 9");
    json_t *hit = at(call_tool(ana, "memory_read", "{'query':'9','domain':'%s'}", address),
                     "structuredContent.items.0");
    ck_assert_str_eq(text_at(hit, "writer"), "ben");
    json_t *others = run(ana, "recent", "{'domain':'%s','exclude_author':'ben'}", address);
    ck_assert_str_eq(joined(at(others, "items"), "content"), "Budget is 5");

    const char *anas = text_at(others, "items.0.id");
    ck_assert_str_eq(
        outcome(ben, "forget", jsonf("{'ids':['%s','%s'],'domain':'%s'}", own, anas, address)),
        "forbidden");
    ck_assert_int_eq(
        mp_json_int(run(ben, "forget", "{'id':'%s','domain':'%s'}", own, address), "erased"), 1);
}
END_TEST

START_TEST(an_invitation_keeps_to_its_terms)
{
    const char *code = invite(",'max_uses':2,'scope':'read'");
    ck_assert(mp_json_flag(run(ana, "join_room", "{'code':'%s'}", code), "already_member"));
    ck_assert_str_eq(text_at(run(ben, "join_room", "{'code':'%s'}", code), "scope"), "read");
    ck_assert_str_eq(text_at(join(ben, ""), "scope"), "read");
    ck_assert_str_eq(try_code(eve, code), "ok");
    ck_assert_str_eq(try_code(open_as("zoe"), code), "conflict");
    ck_assert_str_eq(try_code(eve, code), "ok");
    ck_assert_str_eq(try_code(eve, jsonf("%s ", code)), "not_found");

    json_t *made = run(ana, "invite_to_room", "{'room_id':'%s'}", room);
    const char *by_id = jsonf("{'invite_id':'%s'}", text_at(made, "invite_id"));
    assert_contains(text_at(made, "share_message"), text_at(made, "code"));
    ck_assert_str_eq(outcome(ben, "revoke_invite", by_id), "not_found");
    ck_assert_str_eq(outcome(ana, "revoke_invite", by_id), "ok");
    ck_assert_str_eq(try_code(open_as("zoe"), text_at(made, "code")), "conflict");

    json_t *listed = at(run(ana, "list_invites", "{'room_id':'%s'}", room), "invites");
    ck_assert_int_eq(mp_json_int(at(listed, "0"), "uses"), 2);
    ck_assert_int_eq(mp_json_int(at(listed, "1"), "uses"), 0);
    ck_assert(mp_json_flag(at(listed, "2"), "revoked"));
    assert_lacks(dumped(listed), code);
    ck_assert(!store_holds(code + strlen("mnvr_")));
}
END_TEST

START_TEST(an_invitation_expires)
{
    const char *brief = invite(",'expires_in_days':1");
    const char *usual = invite("");
    run_sql(STORE, "UPDATE invite SET expires_at = expires_at - 86400000000");
    ck_assert_str_eq(try_code(ben, brief), "conflict");
    ck_assert_str_eq(try_code(ben, usual), "ok");
}
END_TEST

START_TEST(a_removed_member_needs_a_new_invitation)
{
    const char *open_door = invite(",'max_uses':100");
    ck_assert_str_eq(try_code(ben, open_door), "ok");
    run(ben, "leave_room", "{'room_id':'%s'}", room);
    ck_assert_str_eq(try_code(ben, open_door), "ok");
    run(ana, "remove_member", "{'room_id':'%s','account':'ben'}", room);
    ck_assert_str_eq(try_code(ben, open_door), "conflict");
    ck_assert_str_eq(try_code(eve, open_door), "ok");
    ck_assert_str_eq(text_at(join(ben, ",'scope':'read'"), "scope"), "read");
    json_t *members = at(run(ana, "list_members", "{'room_id':'%s'}", room), "members");
    ck_assert_str_eq(joined(members, "role"), "owner|member|member");

    ck_assert_str_eq(outcome(ana, "leave_room", jsonf("{'room_id':'%s'}", room)), "forbidden");
    ck_assert_str_eq(outcome(ana, "remove_member", jsonf("{'room_id':'%s','account':'ana'}", room)),
                     "forbidden");
    ck_assert_str_eq(outcome(ben, "remove_member", jsonf("{'room_id':'%s','account':'eve'}", room)),
                     "forbidden");
}
END_TEST

START_TEST(processes_that_race_for_the_last_use_admit_one)
{
    enum { RACERS = 4, ROUNDS = 10 };
    for (int round = 0; round < ROUNDS; round++) {
        const char *code = invite("");
        pid_t racers[RACERS];
        int start[2];
        require(pipe(start) == 0);
        for (int i = 0; i < RACERS; i++) {
            racers[i] = fork_child();
            if (racers[i])
                continue;
            mempin_client *guest = open_as(jsonf("guest %d.%d", round, i));
            run(guest, "list_rooms", "{}");
            close(start[1]);
            require(read(start[0], &(char){0}, 1) == 0);
            _exit(strstr("ok conflict", try_code(guest, code)) == NULL);
        }
        close(start[0]);
        close(start[1]);
        for (int i = 0; i < RACERS; i++)
            join_child(racers[i]);
        json_t *members = at(run(ana, "list_members", "{'room_id':'%s'}", room), "members");
        ck_assert_uint_eq(json_array_size(members), (size_t)round + 2);
    }
}
END_TEST

START_TEST(the_list_has_own_rooms_first_and_no_archived_room_of_another)
{
    ck_assert_uint_eq(strlen(room), strlen("room_") + 26);
    ck_assert_str_eq(outcome(ana, "create_room", "{'name':'Launch'}"), "conflict");
    const char *code = invite(",'max_uses':2");
    ck_assert_str_eq(try_code(ben, code), "ok");
    run(ben, "create_room", "{'name':'Launch'}");
    ck_assert_str_eq(joined(at(run(ben, "list_rooms", "{}"), "rooms"), "role"), "owner|member");

    say(ben, "zanzibar");
    run(ana, "archive_room", "{'room_id':'%s'}", room);
    ck_assert_str_eq(joined(at(run(ben, "list_rooms", "{}"), "rooms"), "role"), "owner");
    ck_assert(mp_json_flag(at(run(ana, "list_rooms", "{}"), "rooms.0"), "archived"));
    ck_assert_str_eq(try_code(eve, code), "forbidden");
    ck_assert(store_holds("zanzibar"));
    ck_assert_int_eq(mp_json_int(run(ana, "erase", "{'domain':'%s'}", address), "erased"), 1);
    ck_assert(!store_holds("zanzibar"));
}
END_TEST

START_TEST(a_pin_to_a_room_needs_membership_and_manages_nothing)
{
    mempin_client *pinned =
        open_client("{'path':'" STORE "','account':'ben','domain':'%s'}", address);
    assert_contains(tool_text(call_tool(pinned, "memory_read", "{'query':'a'}")),
                    "not an active member");
    ck_assert_str_eq(try_code(pinned, invite("")), "unsupported");
    ck_assert_str_eq(outcome(pinned, "list_rooms", "{}"), "unsupported");
    join(ben, "");
    say(ana, "The date is June 3");
    assert_contains(text_at(run(pinned, "context", "{'query':'date'}"), "text"), "account \"ana\"");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("rooms");
    TCase *tests = add_case(suite, "rooms");
    tcase_add_checked_fixture(tests, create_anas_room, NULL);
    tcase_add_test(tests, each_kind_of_member_has_exactly_its_rights);
    tcase_add_test(tests, a_room_is_read_only_by_its_address);
    tcase_add_test(tests, a_member_changes_only_their_own_words_and_cannot_sign_for_another);
    tcase_add_test(tests, an_invitation_keeps_to_its_terms);
    tcase_add_test(tests, an_invitation_expires);
    tcase_add_test(tests, a_removed_member_needs_a_new_invitation);
    tcase_add_test(tests, processes_that_race_for_the_last_use_admit_one);
    tcase_add_test(tests, the_list_has_own_rooms_first_and_no_archived_room_of_another);
    tcase_add_test(tests, a_pin_to_a_room_needs_membership_and_manages_nothing);
    return suite;
}
