#include <poll.h>
#include <unistd.h>

#include "support/host.h"

static bool is_readable(mempin_queue *queue, int timeout_ms)
{
    return poll(&(struct pollfd){mempin_queue_fd(queue), POLLIN, 0}, 1, timeout_ms) == 1;
}

static void count_wake(void *count)
{
    ++*(int *)count;
}

START_TEST(the_descriptor_is_readable_exactly_while_events_wait)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    if (_i)
        ck_assert(!is_readable(queue, 0));
    for (int round = 0; round < 3; round++) {
        submit_write(queue, client, "first", round);
        submit_write(queue, client, "second", round);
        count_memories(client);
        for (int i = 0; i < 2; i++) {
            ck_assert(is_readable(queue, 0));
            consume(mempin_next(queue));
        }
        ck_assert(!is_readable(queue, 0));
        ck_assert_ptr_null(mempin_next(queue));
    }
    ck_assert_ptr_null(mempin_wait(queue, -1));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(wake_runs_once_each_time_the_queue_stops_being_empty)
{
    int wakes = 0;
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    for (int round = 1; round <= 3; round++) {
        submit_write(queue, client, "first", round);
        submit_write(queue, client, "second", round);
        count_memories(client);
        if (round == 1)
            mempin_queue_notify(queue, count_wake, &wakes);
        ck_assert_int_eq(wakes, round);
        consume(mempin_next(queue));
        consume(mempin_next(queue));
    }
    mempin_queue_free(queue);
}
END_TEST

START_TEST(a_cancelled_call_has_one_final_event_that_tells_the_truth)
{
    uint64_t seed = 1;
    int stored = 0;
    mempin_client *client = _i ? open_store() : open_client("{'path':':memory:'}");
    mempin_queue *queue = mempin_queue_new();
    for (int i = 0; i < 300; i++) {
        uint64_t answered = 0;
        uint64_t id = submit_write(queue, client, "note", i);
        if (i % 3)
            usleep(draw(&seed, 600));
        mempin_cancel(queue, id);
        mempin_cancel(queue, id);
        const char *outcome = next_outcome(queue, &answered);
        require(answered == id && !mempin_wait(queue, -1));
        require(!strcmp(outcome, "result") || !strcmp(outcome, "cancelled"));
        stored += !strcmp(outcome, "result");
    }
    ck_assert_int_eq(count_memories(client), stored);
    require_intact(client);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(calls_outlive_their_client_handle)
{
    mempin_client *client = _i ? open_store() : open_client("{'path':':memory:'}");
    mempin_queue *queue = mempin_queue_new();
    for (int i = 0; i < 20; i++)
        submit_write(queue, client, "note", i);
    mempin_client_free(client);
    for (int i = 0; i < 20; i++)
        ck_assert_str_eq(next_outcome(queue, NULL), "result");
    mempin_queue_free(queue);
}
END_TEST

START_TEST(a_queue_can_be_freed_during_calls)
{
    uint64_t seed = 2;
    mempin_client *client = open_store();
    for (int round = 0; round < 40; round++) {
        int wakes = 0;
        mempin_queue *queue = mempin_queue_new();
        mempin_queue_notify(queue, count_wake, &wakes);
        for (int i = 0; i < 5; i++)
            submit_write(queue, client, "note", round * 5 + i);
        usleep(draw(&seed, 1000));
        mempin_queue_free(queue);
        int wakes_when_freed = wakes;
        count_memories(client);
        ck_assert_int_eq(wakes, wakes_when_freed);
    }
    require_intact(client);
}
END_TEST

START_TEST(close_follows_earlier_calls_and_refuses_later_ones)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    for (int i = 0; i < 10; i++)
        submit_write(queue, client, "note", i);
    uint64_t closing = submit(queue, client, "{'op':'close'}");
    uint64_t late = submit_write(queue, client, "late", 0);
    for (int i = 0, written = 0; i < 12; i++) {
        uint64_t id = 0;
        const char *outcome = next_outcome(queue, &id);
        ck_assert_str_eq(outcome, id == late ? "closed" : "result");
        written += id < closing;
        ck_assert(id != closing || written == 10);
    }
    run(client, "close", "{}");
    ck_assert_int_eq(count_memories(open_store()), 10);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(the_last_close_leaves_one_file)
{
    mempin_client *first = open_store();
    mempin_client *second = open_store();
    write_numbered(first, "note", 0);
    close_client(first);
    ck_assert(exists(STORE "-wal"));
    close_client(second);
    ck_assert_int_eq(count_entries("."), 1);
}
END_TEST

START_TEST(null_handles_and_unknown_ids_are_harmless)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    ck_assert_uint_eq(mempin_submit(NULL, client, "{}", 2), 0);
    ck_assert_uint_eq(mempin_submit(queue, NULL, "{}", 2), 0);
    ck_assert_int_eq(mempin_queue_fd(NULL), -1);
    ck_assert_ptr_null(mempin_next(NULL));
    ck_assert_ptr_null(mempin_wait(NULL, -1));
    ck_assert_uint_eq(mempin_event_id(NULL), 0);
    ck_assert_uint_eq(mempin_event_size(NULL), strlen(mempin_event_json(NULL)));
    ck_assert_str_eq(text_at(consume(mempin_client_ask(NULL, "{}", 2)), "error.code"),
                     "invalid_request");
    mempin_queue_notify(NULL, count_wake, NULL);
    mempin_cancel(NULL, 1);
    mempin_cancel(queue, 12345);
    mempin_client_free(NULL);
    mempin_queue_free(NULL);
    mempin_event_free(NULL);
    ck_assert_uint_ne(mempin_submit(queue, client, NULL, 9), 0);
    ck_assert_str_eq(next_outcome(queue, NULL), "invalid_request");
    mempin_queue_free(queue);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("queue");
    TCase *tests = add_case(suite, "queue");
    tcase_add_loop_test(tests, the_descriptor_is_readable_exactly_while_events_wait, 0, 2);
    tcase_add_test(tests, wake_runs_once_each_time_the_queue_stops_being_empty);
    tcase_add_loop_test(tests, a_cancelled_call_has_one_final_event_that_tells_the_truth, 0, 2);
    tcase_add_loop_test(tests, calls_outlive_their_client_handle, 0, 2);
    tcase_add_test(tests, a_queue_can_be_freed_during_calls);
    tcase_add_test(tests, close_follows_earlier_calls_and_refuses_later_ones);
    tcase_add_test(tests, the_last_close_leaves_one_file);
    tcase_add_test(tests, null_handles_and_unknown_ids_are_harmless);
    return suite;
}
