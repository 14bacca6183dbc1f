/* Calls while another process holds the write lock. */
#include "support/host.h"

static pid_t lock_store(mempin_client *client)
{
    write_numbered(client, "turn", 0);
    return hold_with_sql(STORE, "BEGIN IMMEDIATE");
}

START_TEST(reads_go_on_and_waiting_writes_keep_their_order)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    pid_t holder = lock_store(client);
    for (int i = 1; i <= 4; i++) {
        submit_write(queue, client, "turn", i);
        ck_assert_int_eq(count_memories(client), 1);
    }
    ck_assert_ptr_null(mempin_wait(queue, 30));
    kill_child(holder);
    for (int i = 5; i <= 7; i++)
        submit_write(queue, client, "turn", i);
    for (int i = 1; i <= 7; i++)
        ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_str_eq(joined(at(run(client, "export", "{}"), "items"), "content"),
                     "turn 0|turn 1|turn 2|turn 3|turn 4|turn 5|turn 6|turn 7");
    mempin_queue_free(queue);
}
END_TEST

START_TEST(any_waiting_write_can_be_cancelled)
{
    uint64_t ids[3];
    uint64_t answered = 0;
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    mempin_queue *stranger = mempin_queue_new();
    pid_t holder = lock_store(client);
    for (int i = 0; i < 3; i++)
        ids[i] = submit_write(queue, client, "waiting", i);
    count_memories(client);
    mempin_cancel(stranger, ids[(_i + 1) % 3]);
    mempin_cancel(queue, ids[_i]);
    ck_assert_str_eq(next_outcome(queue, &answered), "cancelled");
    ck_assert_uint_eq(answered, ids[_i]);
    kill_child(holder);
    ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_int_eq(count_memories(client), 3);
    mempin_queue_free(queue);
    mempin_queue_free(stranger);
}
END_TEST

START_TEST(the_deadline_ends_a_wait_anywhere_in_the_queue)
{
    mempin_client *patient = open_store();
    mempin_client *hasty = open_client("{'path':'" STORE "','deadline_ms':100}");
    mempin_queue *queue = mempin_queue_new();
    pid_t holder = lock_store(patient);
    json_t *error = run_failing(hasty, "write", "{'content':'Uses Neovim.'}");
    ck_assert_str_eq(text_at(error, "code"), "timeout");
    assert_lacks(text_at(error, "message"), STORE); /* A server passes this on to its callers. */
    submit_write(queue, patient, "turn", 1);
    ck_assert_str_eq(failure_of_write(hasty), "timeout");
    json_t *result = call_tool(hasty, "memory_write", "{'content':'Uses Neovim.'}");
    ck_assert(json_is_true(at(result, "isError")));
    assert_contains(tool_text(result), "deadline_ms");
    kill_child(holder);
    ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_int_eq(count_memories(patient), 2);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(close_waits_for_a_waiting_write_and_queue_free_drops_one)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    mempin_queue *dropped = mempin_queue_new();
    pid_t holder = lock_store(client);
    submit_write(dropped, client, "dropped", 1);
    submit_write(queue, client, "turn", 1);
    submit(queue, client, "{'op':'close'}");
    ck_assert_ptr_null(mempin_wait(queue, 30));
    mempin_queue_free(dropped);
    kill_child(holder);
    ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_int_eq(count_entries("."), 1);
    ck_assert_int_eq(count_memories(open_store()), 2);
    mempin_queue_free(queue);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("locks");
    TCase *tests = add_case(suite, "locks");
    tcase_add_test(tests, reads_go_on_and_waiting_writes_keep_their_order);
    tcase_add_loop_test(tests, any_waiting_write_can_be_cancelled, 0, 3);
    tcase_add_test(tests, the_deadline_ends_a_wait_anywhere_in_the_queue);
    tcase_add_test(tests, close_waits_for_a_waiting_write_and_queue_free_drops_one);
    return suite;
}
