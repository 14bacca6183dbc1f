/* One model's vectors are never compared with another's, even behind the same name. */
#include "search/vectors/vector.h"
#include "support/embedder.h"

START_TEST(a_changed_model_is_noticed_and_mended)
{
    mempin_client *client = open_filled();
    if (_i)
        fake.dimensions = 150;
    else
        client = open_with("newer", "");
    assert_contains(text_at(op(client, "check", "{}"), "problems.0"),
                    "\"fake\", with 384 dimensions");
    ck_assert_str_eq(found(client, "editor"), "(degraded)");
    op(client, "reindex", "{}");
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert(mp_json_flag(op(client, "check", "{}"), "ok"));
    pid_t holder = hold_with_sql(STORE, "CREATE TEMP TABLE t (n CHECK (n = 1));"
                                        "INSERT INTO t SELECT count(*) FROM vector_space");
    kill_child(holder);
}
END_TEST

/* As format 1 left them. */
static mempin_client *reopen_without_probes(mempin_client *client)
{
    close_client(client);
    run_sql(STORE, "UPDATE vector_space SET probe = NULL");
    mp_buf_truncate(&fake.seen, 0);
    fake.requests = 0;
    return open_fake();
}

START_TEST(a_model_swapped_behind_its_name_is_noticed_at_once_and_mended)
{
    mempin_client *client = open_filled();
    client = _i ? reopen_without_probes(client) : client;
    fake.weights = 1;
    remember(client, "A beagle");
    ck_assert(!store_holds_vector("A beagle"));
    fake.requests = 0;
    ck_assert_str_eq(found(client, "editor"), "(degraded)");
    ck_assert_int_eq(fake.requests, 1);
    assert_contains(text_at(op(client, "check", "{}"), "problems.0"), "behind the name \"fake\"");

    fake.weights = 0;
    ck_assert_str_eq(found(client, "pet"), "A beagle");
    fake.weights = 1;
    ck_assert_int_eq(mp_json_int(op(client, "reindex", "{}"), "embedded"), 42);
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert(mp_json_flag(op(client, "check", "{}"), "ok"));
}
END_TEST

START_TEST(a_swap_in_the_midst_of_a_call_stores_nothing)
{
    mempin_client *client = open_fake();
    remember(open_store(), "A beagle");
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, "{'op':'reindex'}");
    answer(queue, id, at(next_event(queue), "embed"));
    fake.weights = 1;
    ck_assert_str_eq(text_at(serve(queue, id), "error.code"), "conflict");
    ck_assert(!store_holds_vector("A beagle"));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(noise_is_no_swap)
{
    fake.jitter = 0.01; /* A cosine of about 0.99. */
    mempin_client *client = open_filled();
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert_str_eq(found(reopen_without_probes(client), "editor"), "Switched to Neovim");
}
END_TEST

START_TEST(vectors_with_no_probe_are_verified_once_and_kept)
{
    static const char *const calls[][2] = {{"search", "{'query':'pet'}"},
                                           {"write", "{'content':'oolong'}"},
                                           {"check", "{}"},
                                           {"reindex", "{}"}};
    mempin_client *client = reopen_without_probes(open_filled());
    json_t *result = op(client, calls[_i][0], calls[_i][1]);
    ck_assert(!mp_json_flag(result, "degraded") && !at(result, "problems.0"));
    assert_contains(fake.seen.data, jsonf("['record 0','Switched to Neovim','memory']"));
    assert_lacks(fake.seen.data, "record 1");
    fake.requests = 0;
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert_int_eq(fake.requests, 1);
}
END_TEST

START_TEST(vectors_with_no_probe_serve_a_store_that_is_locked)
{
    mempin_client *client = reopen_without_probes(open_filled());
    pid_t holder = hold_with_sql(STORE, "BEGIN IMMEDIATE");
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    kill_child(holder);
}
END_TEST

START_TEST(vectors_that_two_models_made_before_probes_are_not_adopted)
{
    mempin_client *client = open_filled();
    fake.weights = 1;
    int8_t probe[384];
    json_t *numbers = vector_of("memory");
    mp_buf sql = {0};
    require(mp_vector_quantize(numbers, probe));
    mp_buf_puts(&sql, "UPDATE vector_space SET probe = x'");
    for (size_t i = 0; i < sizeof probe; i++)
        mp_buf_printf(&sql, "%02x", (uint8_t)probe[i]);
    mp_buf_puts(&sql, "'");
    close_client(client);
    run_sql(STORE, sql.data);
    client = open_fake();
    remember(client, "A beagle");
    ck_assert(store_holds_vector("A beagle"));
    client = reopen_without_probes(client);
    for (fake.weights = 0; fake.weights < 2; fake.weights++)
        ck_assert_str_eq(found(client, "pet"), "(degraded)");
    json_decref(numbers);
    mp_buf_free(&sql);
}
END_TEST

START_TEST(a_vector_of_a_short_form_is_verified_by_that)
{
    mempin_client *client = open_fake();
    fake.rejects = "tail";
    remember(client, jsonf("Neovim %s tail", repeated("é", 1000)));
    assert_contains(found(reopen_without_probes(client), "editor"), "Neovim");
}
END_TEST

START_TEST(two_models_keep_their_own_vectors)
{
    mempin_client *clients[] = {open_fake(), open_with("other", "")};
    remember(clients[0], "Neovim");
    remember(clients[1], "A beagle");
    search(clients[0], "pet");
    fake.requests = 0;
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(found(clients[i % 2], "pet"), "A beagle");
    ck_assert_int_eq(fake.requests, 4);
}
END_TEST

START_TEST(only_its_owner_drops_a_rooms_other_models)
{
    mempin_client *owner = open_with("fake", ",'account':'ana'");
    mempin_client *guest = open_with("other", ",'account':'bo'");
    json_t *room = op(owner, "create_room", "{'name':'team'}");
    const char *in_room = jsonf("{'domain':'%s'}", text_at(room, "address"));
    json_t *invite = op(owner, "invite_to_room",
                        jsonf("{'room_id':'%s','scope':'read'}", text_at(room, "room_id")));
    op(guest, "join_room", jsonf("{'code':'%s'}", text_at(invite, "code")));
    op(owner, "write", jsonf("{'content':'A beagle','domain':'%s'}", text_at(room, "address")));

    ck_assert_int_eq(mp_json_int(op(guest, "reindex", in_room), "embedded"), 1);
    ck_assert_int_eq(mp_json_int(op(owner, "reindex", in_room), "embedded"), 0);
    ck_assert_int_eq(mp_json_int(op(guest, "reindex", in_room), "embedded"), 1);

    fake.weights = 1;
    assert_contains(
        text_at(request(guest, jsonf("{'op':'reindex','args':%s}", in_room)), "error.message"),
        "the room's owner");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("model_swaps");
    TCase *tests = add_case(suite, "model_swaps");
    tcase_add_loop_test(tests, a_changed_model_is_noticed_and_mended, 0, 2);
    tcase_add_loop_test(tests, a_model_swapped_behind_its_name_is_noticed_at_once_and_mended, 0, 2);
    tcase_add_test(tests, a_swap_in_the_midst_of_a_call_stores_nothing);
    tcase_add_test(tests, noise_is_no_swap);
    tcase_add_loop_test(tests, vectors_with_no_probe_are_verified_once_and_kept, 0, 4);
    tcase_add_test(tests, vectors_with_no_probe_serve_a_store_that_is_locked);
    tcase_add_test(tests, vectors_that_two_models_made_before_probes_are_not_adopted);
    tcase_add_test(tests, a_vector_of_a_short_form_is_verified_by_that);
    tcase_add_test(tests, two_models_keep_their_own_vectors);
    tcase_add_test(tests, only_its_owner_drops_a_rooms_other_models);
    return suite;
}
