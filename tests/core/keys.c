#include <stdlib.h>
#include <unistd.h>

#include "support/host.h"
#include "support/starve.h"

static mempin_client *open_as(const char *account)
{
    return open_client("{'path':'" STORE "','account':'%s'}", account);
}

static mempin_client *open_pinned(const char *account, const char *domain)
{
    return open_client("{'path':'" STORE "','account':'%s','domain':'%s'}", account, domain);
}

static json_t *create(mempin_client *client, const char *args)
{
    return run(client, "create_key", "%s", args);
}

static void revoke_key(mempin_client *client, const json_t *key)
{
    run(client, "revoke_key", "{'id':'%s'}", text_at(key, "id"));
}

/* "ok", or why the key is refused. */
static const char *verdict_on(const json_t *key, bool is_exclusive)
{
    const char *request = jsonf("{'op':'check_key','args':{'key':'%s','exclusive':%s}}",
                                text_at(key, "key"), is_exclusive ? "true" : "false");
    json_t *answer = send_raw(open_store(), request, strlen(request));
    if (at(answer, "result"))
        return "ok";
    return text_at(answer, at(answer, "error.service_code") ? "error.service_code" : "error.code");
}

static const char *labels(mempin_client *client, const char *args)
{
    return joined(at(run(client, "list_keys", "%s", args), "keys"), "label");
}

#define assert_fails(code, ...) ck_assert_str_eq(text_at(run_failing(__VA_ARGS__), "code"), code)

START_TEST(the_file_holds_no_key_and_what_it_holds_is_not_one)
{
    mempin_client *ana = open_as("ana");
    json_t *created = create(ana, "{'label':'zanzibar'}");
    const char *digits = text_at(created, "key") + strlen("mpk_");
    unsigned char random[24];
    ck_assert_uint_eq(strspn(digits, "0123456789abcdef"), 2 * sizeof random);
    for (size_t i = 0; i < sizeof random; i++)
        random[i] = strtoul(jsonf("%.2s", digits + 2 * i), NULL, 16);

    ck_assert(store_holds("zanzibar"));
    ck_assert(!store_holds(digits));
    mp_buf file = read_store();
    ck_assert_ptr_null(memmem(file.data, file.size, random, sizeof random));
    mp_buf_free(&file);
    assert_lacks(dumped(run(ana, "list_keys", "{}")), digits);
    assert_fails("unauthorized", ana, "check_key", "{'key':'%s'}", text_at(created, "id"));
    ck_assert_str_ne(text_at(create(ana, "{}"), "key"), text_at(created, "key"));
}
END_TEST

START_TEST(only_the_exact_key_passes_and_no_refusal_repeats_it)
{
    mempin_client *ana = open_as("ana");
    const char *key = text_at(create(ana, "{}"), "key");
    const char *const others[] = {
        jsonf("'%.51s'", key),
        jsonf("'%s0'", key),
        jsonf("'%s '", key),
        jsonf("'%s\\u0000'", key),
        jsonf("'MPK_%s'", key + 4),
        jsonf("['%s']", key),
        "''",
        "null",
        "true",
        "7",
    };
    for (size_t i = 0; i < MP_COUNT(others); i++) {
        json_t *error = run_failing(ana, "check_key", "{'key':%s}", others[i]);
        ck_assert_str_eq(text_at(error, "service_code"), "invalid_key");
        assert_lacks(dumped(error), jsonf("%.20s", key + 4));
    }
    assert_lacks(dumped(run_failing(ana, "revoke_key", "{'id':'%s'}", key)), key);
    run(ana, "check_key", "{'key':'%s'}", key);
}
END_TEST

START_TEST(another_process_revokes_one_key_at_once)
{
    mempin_client *ana = open_as("ana");
    json_t *lost = create(ana, "{'domain':'home'}");
    json_t *kept = create(ana, "{'domain':'home'}");
    run(ana, "write", "{'content':'Likes tea','domain':'home'}");
    ck_assert_str_eq(verdict_on(lost, false), "ok");
    pid_t child = fork_child();
    if (child == 0) {
        revoke_key(open_as("ana"), lost);
        _exit(0);
    }
    join_child(child);
    ck_assert_str_eq(verdict_on(lost, false), "revoked_key");
    ck_assert_str_eq(verdict_on(kept, false), "ok");
    ck_assert_int_eq(count_memories(ana), 1);
}
END_TEST

START_TEST(a_check_does_not_wait_for_a_writer)
{
    json_t *key = create(open_as("ana"), "{}");
    pid_t writer = hold_with_sql(STORE, "BEGIN IMMEDIATE");
    ck_assert_str_eq(verdict_on(key, false), "ok");
    kill_child(writer);
}
END_TEST

START_TEST(a_pin_reaches_only_the_keys_confined_to_it)
{
    mempin_client *home = open_pinned("ana", "home");
    json_t *outside[] = {
        create(open_as("ana"), "{'label':'whole'}"),
        create(open_as("ana"), "{'label':'work','domain':'work'}"),
        create(open_as("ana"), "{'label':'upper','domain':'Home'}"),
        create(open_as("ben"), "{'label':'ben','domain':'home'}"),
    };
    json_t *own = create(home, "{'label':'own'}");
    ck_assert_str_eq(
        text_at(run(open_store(), "check_key", "{'key':'%s'}", text_at(own, "key")), "domain"),
        "home");
    assert_fails("invalid_domain", home, "create_key", "{'domain':'work'}");
    assert_fails("invalid_domain", home, "create_key", "{'domain':null}");
    ck_assert_str_eq(labels(home, "{}"), "own");

    const char *unknown = dumped(run_failing(home, "revoke_key", "{'id':'key_0'}"));
    for (size_t i = 0; i < MP_COUNT(outside); i++) {
        const char *id = text_at(outside[i], "id");
        ck_assert_str_eq(dumped(run_failing(home, "revoke_key", "{'id':'%s'}", id)), unknown);
        assert_fails("invalid_argument", home, "revoke_key", "{'id':'%s','all_accounts':true}", id);
        ck_assert_str_eq(verdict_on(outside[i], false), "ok");
    }
    revoke_key(home, own);
    ck_assert_str_eq(verdict_on(own, false), "revoked_key");
}
END_TEST

START_TEST(an_account_reaches_the_keys_of_others_only_by_asking)
{
    mempin_client *ben = open_as("ben");
    json_t *key = create(open_as("ana"), "{'label':'ana'}");
    create(ben, "{'label':'ben'}");
    ck_assert_str_eq(labels(ben, "{}"), "ben");
    ck_assert_str_eq(labels(open_as("new"), "{}"), "");
    ck_assert_str_eq(labels(ben, "{'all_accounts':true}"), "ana|ben");
    assert_fails("not_found", ben, "revoke_key", "{'id':'%s'}", text_at(key, "id"));
    ck_assert_str_eq(verdict_on(key, false), "ok");
    run(ben, "revoke_key", "{'id':'%s','all_accounts':true}", text_at(key, "id"));
    ck_assert_str_eq(verdict_on(key, false), "revoked_key");
}
END_TEST

START_TEST(a_key_to_a_room_does_not_make_a_member)
{
    const char *room = text_at(run(open_as("ana"), "create_room", "{'name':'Launch'}"), "address");
    json_t *key = create(open_as("ben"), jsonf("{'domain':'%s'}", room));
    assert_fails("forbidden", open_pinned(text_at(key, "account"), text_at(key, "domain")),
                 "recent", "{}");
}
END_TEST

START_TEST(exclusive_rules_hold_for_keys_that_were_made_without_them)
{
    json_t *whole = create(open_as("ana"), "{}");
    json_t *first = create(open_as("ana"), "{'domain':'home'}");
    json_t *second = create(open_as("ben"), "{'domain':'home'}");
    ck_assert_str_eq(verdict_on(whole, true), "forbidden");
    ck_assert_str_eq(verdict_on(first, true), "ok");
    ck_assert_str_eq(verdict_on(second, true), "forbidden");
    ck_assert_str_eq(verdict_on(second, false), "ok");
}
END_TEST

START_TEST(a_domain_stays_with_its_account_through_revoking_and_erasing)
{
    static const char home[] = "{'domain':'home','exclusive':true,'label':'home'}";
    mempin_client *ana = open_as("ana");
    mempin_client *ben = open_as("ben");
    revoke_key(ana, create(ana, home));
    run(ana, "erase", "{'domain':'home'}");
    run(ben, "erase", "{'domain':'home'}");
    assert_fails("forbidden", ben, "create_key", "%s", home);
    assert_fails("forbidden", ben, "create_key", "{'exclusive':true}");
    ck_assert_str_eq(labels(ben, "{}"), "");
    ck_assert_str_eq(verdict_on(create(ana, home), true), "ok");
}
END_TEST

START_TEST(erasing_keeps_working_keys_and_leaves_nothing_of_revoked_ones)
{
    mempin_client *user = open_pinned("ana", "zanzibar");
    mempin_client *ana = open_as("ana");
    if (_i)
        run(user, "write", "{'content':'Likes tea'}");
    json_t *key = create(user, "{'label':'timbuktu'}");
    run(user, "erase", "{}");
    ck_assert_str_eq(verdict_on(key, false), "ok");
    ck_assert(store_holds("zanzibar") && store_holds("timbuktu"));

    revoke_key(ana, create(ana, "{'domain':'work','label':'work'}"));
    revoke_key(user, key);
    run(open_pinned("ben", "zanzibar"), "erase", "{}");
    ck_assert_str_eq(verdict_on(key, false), "revoked_key");
    run(user, "erase", "{}");
    ck_assert_str_eq(verdict_on(key, false), "invalid_key");
    ck_assert(!store_holds("zanzibar"));
    ck_assert(!store_holds("timbuktu"));
    ck_assert_str_eq(labels(ana, "{}"), "work");
}
END_TEST

/* A field lost on the way would turn a confined key into one to the whole account. */
START_TEST(a_failed_allocation_never_widens_a_key)
{
    mempin_client *ana = open_as("ana");
    const char *key = text_at(create(ana, "{'domain':'home','max_memories':5}"), "key");
    const char *request =
        _i ? jsonf("{'op':'check_key','args':{'key':'%s'}}", key)
           : jsonf("{'op':'create_key','args':{'domain':'home','max_memories':5}}");
    mempin_queue *queue = mempin_queue_new();
    bool was_starved = true;
    for (long allowed = 1; was_starved; allowed++) {
        allocations_left = allowed;
        json_set_alloc_funcs(failing_once, free);
        bool was_taken = mempin_submit(queue, ana, request, strlen(request)) != 0;
        mempin_event *event = was_taken ? mempin_wait(queue, -1) : NULL;
        json_set_alloc_funcs(malloc, free);
        was_starved = allocations_left <= 0;
        json_t *result = event ? at(consume(event), "result") : NULL;
        ck_assert(result || was_starved);
        if (result)
            ck_assert_str_eq(text_at(result, "domain"), "home");
        if (result && _i)
            ck_assert_int_eq(mp_json_int(result, "max_memories"), 5);
    }
    mempin_queue_free(queue);
    const json_t *keys = at(run(ana, "list_keys", "{}"), "keys");
    for (size_t i = 0; i < json_array_size(keys); i++) {
        ck_assert_str_eq(text_at(json_array_get(keys, i), "domain"), "home");
        ck_assert_int_eq(mp_json_int(json_array_get(keys, i), "max_memories"), 5);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("keys");
    TCase *tests = add_case(suite, "keys");
    tcase_add_test(tests, the_file_holds_no_key_and_what_it_holds_is_not_one);
    tcase_add_test(tests, only_the_exact_key_passes_and_no_refusal_repeats_it);
    tcase_add_test(tests, another_process_revokes_one_key_at_once);
    tcase_add_test(tests, a_check_does_not_wait_for_a_writer);
    tcase_add_test(tests, a_pin_reaches_only_the_keys_confined_to_it);
    tcase_add_test(tests, an_account_reaches_the_keys_of_others_only_by_asking);
    tcase_add_test(tests, a_key_to_a_room_does_not_make_a_member);
    tcase_add_test(tests, exclusive_rules_hold_for_keys_that_were_made_without_them);
    tcase_add_test(tests, a_domain_stays_with_its_account_through_revoking_and_erasing);
    tcase_add_loop_test(tests, erasing_keeps_working_keys_and_leaves_nothing_of_revoked_ones, 0, 2);
    tcase_add_loop_test(tests, a_failed_allocation_never_widens_a_key, 0, 2);
    return suite;
}
