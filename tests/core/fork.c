/* fork() and exit(). */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/host.h"

#define IMPORT "{'op':'import','args':{'path':'records.jsonl'},'progress':true}"
enum { RECORDS = 4500, FORKERS = 3, FORKS_EACH = 4 };

static pid_t fork_writer(mempin_client *client, int count)
{
    pid_t child = fork_child();
    if (child)
        return child;
    for (int i = 0; i < count; i++)
        write_numbered(client, jsonf("child %d wrote", getpid()), i);
    _exit(0);
}

START_TEST(a_client_works_on_both_sides)
{
    pid_t children[3];
    mempin_client *client = open_store();
    write_numbered(client, "before", 0);
    for (int i = 0; i < 3; i++)
        children[i] = fork_writer(client, 20);
    write_numbered(client, "after", 0);
    for (int i = 0; i < 3; i++)
        join_child(children[i]);
    ck_assert_int_eq(count_memories(client), 62);
    require_intact(client);
}
END_TEST

START_TEST(close_after_a_fork_still_leaves_one_file)
{
    mempin_client *client = open_store();
    write_numbered(client, "note", 0);
    join_child(fork_writer(client, 0));
    close_client(client);
    ck_assert_int_eq(count_entries("."), 1);
}
END_TEST

static void count_wake(void *count)
{
    ++*(atomic_int *)count;
}

START_TEST(calls_in_flight_go_on_in_the_parent_and_are_cancelled_in_the_child)
{
    atomic_int wakes = 0;
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    write_numbered(client, "note", 0);
    pid_t holder = hold_with_sql(STORE, "BEGIN IMMEDIATE");
    struct pollfd parents = {mempin_queue_fd(queue), POLLIN, 0};
    mempin_queue_notify(queue, count_wake, &wakes);
    submit_write(queue, client, "note", 1);
    pid_t child = fork_child();
    if (child == 0) {
        /* The queue is not empty, but nobody here has been told so. */
        require(wakes == 0);
        submit(queue, client, "{'op':'stats'}");
        /* Reads pass each other, but a `close` waits for them. */
        close_client(client);
        require(wakes == 1);
        require(poll(&(struct pollfd){mempin_queue_fd(queue), POLLIN, 0}, 1, 0) == 1);
        require(!strcmp(next_outcome(queue, NULL), "cancelled"));
        _exit(0);
    }
    join_child(child);
    ck_assert_int_eq(poll(&parents, 1, 0), 0);
    kill_child(holder);
    ck_assert_int_eq(poll(&parents, 1, -1), 1);
    ck_assert_str_eq(next_outcome(queue, NULL), "result");
    mempin_queue_free(queue);
}
END_TEST

START_TEST(an_import_survives_forks)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    const char *outcome = NULL;
    make_records("records.jsonl", RECORDS);
    submit(queue, client, IMPORT);
    while (!strcmp(outcome = next_outcome(queue, NULL), "progress"))
        join_child(fork_writer(client, 0));
    ck_assert_str_eq(outcome, "result");
    ck_assert_int_eq(count_memories(client), RECORDS);
    mempin_queue_free(queue);
}
END_TEST

/* Keeps threads from starting or ending during a fork, which a sanitizer's heap cannot bear. */
static pthread_barrier_t together;

static void *fork_writers(void *client)
{
    pthread_barrier_wait(&together);
    for (int i = 0; i < FORKS_EACH; i++)
        join_child(fork_writer(client, 1));
    pthread_barrier_wait(&together);
    return NULL;
}

/* Asks the kernel, since trying to take SQLite's write lock would get in the writer's way. */
static bool is_being_written(int wal_index)
{
    enum { WRITE_LOCK_BYTE = 120 };
    struct flock lock = {.l_type = F_WRLCK, .l_start = WRITE_LOCK_BYTE, .l_len = 1};
    require(fcntl(wal_index, F_OFD_GETLK, &lock) == 0);
    return lock.l_type != F_UNLCK;
}

START_TEST(a_long_transaction_gives_way_to_a_fork_and_is_then_stored_once)
{
    enum { TURNS = 20000 };
    const char *turn = "{'content':'one two three four five six','speaker':'user'}";
    const char *request = jsonf("{'op':'write_many','args':{'items':[%s%s]}}",
                                repeated(jsonf("%s,", turn), TURNS - 1), turn);
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    bool gave_way = false;
    int rounds = 0;
    /* On a busy machine the write may end before the fork begins, and then it is tried again. */
    for (; !gave_way && rounds < 5; rounds++) {
        ck_assert_int_eq(count_memories(client), rounds * TURNS);
        int wal_index = open(STORE "-shm", O_RDWR);
        struct pollfd answered = {.fd = mempin_queue_fd(queue), .events = POLLIN};
        mempin_submit(queue, client, request, strlen(request));
        while (!is_being_written(wal_index) && poll(&answered, 1, 1) == 0)
            continue;
        close(wal_index);
        pid_t child = fork_child();
        if (child == 0)
            _exit(strcmp(next_outcome(queue, NULL), "cancelled") != 0);
        int status = 1;
        waitpid(child, &status, 0);
        gave_way = status == 0;
        ck_assert_str_eq(next_outcome(queue, NULL), "result");
    }
    ck_assert(gave_way);
    ck_assert_int_eq(count_memories(client), rounds * TURNS);
    require_intact(client);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(several_threads_fork_during_calls)
{
    pthread_t threads[FORKERS];
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    pthread_barrier_init(&together, NULL, FORKERS + 1);
    for (int i = 0; i < FORKERS; i++)
        require(pthread_create(&threads[i], NULL, fork_writers, client) == 0);
    for (int i = 0; i < 100; i++)
        submit_write(queue, client, "parent", i);
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    for (int i = 0; i < FORKERS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < 100; i++)
        ck_assert_str_eq(next_outcome(queue, NULL), "result");
    ck_assert_int_eq(count_memories(client), 100 + FORKERS * FORKS_EACH);
    require_intact(client);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(each_side_has_its_own_copy_of_a_store_in_memory)
{
    mempin_client *client = open_client("{'path':':memory:'}");
    write_numbered(client, "note", 0);
    pid_t child = fork_child();
    if (child == 0) {
        write_numbered(client, "note", 1);
        _exit(count_memories(client) != 2);
    }
    join_child(child);
    ck_assert_int_eq(count_memories(client), 1);
}
END_TEST

START_TEST(exit_during_an_import_and_writes_leaves_a_closed_store)
{
    make_records("records.jsonl", 10001); /* Three batches, each checked and then stored. */
    pid_t child = fork_child();
    if (child == 0) {
        mempin_client *client = open_store();
        mempin_queue *queue = mempin_queue_new();
        write_numbered(client, "note", 0);
        submit(queue, client, IMPORT);
        for (int i = 0; i < 2 * _i; i++)
            next_outcome(queue, NULL);
        for (int i = 1; i < 20; i++)
            submit_write(queue, client, "note", i);
        exit(0);
    }
    join_child(child);
    ck_assert(!exists(STORE "-wal"));
    ck_assert_int_ge(count_memories(open_store()), 1);
    require_intact(open_store());
}
END_TEST

static void call_after_the_library_has_stopped(void)
{
    _exit(strcmp(failure_of_write(open_store()), "closed") != 0);
}

START_TEST(exit_does_not_wait_for_a_lock_and_later_calls_are_refused)
{
    pid_t holder = hold_with_sql(STORE, "BEGIN IMMEDIATE");
    pid_t child = fork_child();
    if (child == 0) {
        require(atexit(call_after_the_library_has_stopped) == 0);
        mempin_client *client = open_client("{'path':'" STORE "','deadline_ms':600000}");
        mempin_queue *queue = mempin_queue_new();
        submit_write(queue, client, "note", 0);
        require(!mempin_wait(queue, 30));
        exit(1);
    }
    join_child(child);
    kill_child(holder);
    ck_assert_int_eq(count_memories(open_store()), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fork");
    TCase *tests = add_case(suite, "fork");
    tcase_add_test(tests, a_client_works_on_both_sides);
    tcase_add_test(tests, close_after_a_fork_still_leaves_one_file);
    tcase_add_test(tests, calls_in_flight_go_on_in_the_parent_and_are_cancelled_in_the_child);
    tcase_add_test(tests, an_import_survives_forks);
    tcase_add_test(tests, a_long_transaction_gives_way_to_a_fork_and_is_then_stored_once);
    tcase_add_test(tests, several_threads_fork_during_calls);
    tcase_add_test(tests, each_side_has_its_own_copy_of_a_store_in_memory);
    tcase_add_loop_test(tests, exit_during_an_import_and_writes_leaves_a_closed_store, 0, 3);
    tcase_add_test(tests, exit_does_not_wait_for_a_lock_and_later_calls_are_refused);
    return suite;
}
