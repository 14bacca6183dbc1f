#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/host.h"

enum { THREADS = 8, WORKERS = 4, BURST = 4 };

static atomic_int stored;
static atomic_int last_number;

static void *submit_cancel_and_close(void *shared)
{
    uint64_t seed = (uint64_t)++last_number;
    for (int round = 0; round < 25; round++) {
        mempin_client *client = draw(&seed, 2) ? shared : open_store();
        mempin_queue *queue = mempin_queue_new();
        int calls = BURST;
        for (int i = 0; i < BURST; i++) {
            uint64_t id = submit_write(queue, client, "note", ++last_number);
            if (draw(&seed, 2))
                mempin_cancel(queue, id);
        }
        uint64_t closing = 0;
        if (client != shared) {
            closing = submit(queue, client, "{'op':'close'}");
            mempin_client_free(client);
            calls++;
        }
        while (calls--) {
            uint64_t id = 0;
            const char *outcome = next_outcome(queue, &id);
            require(!strcmp(outcome, "result") || !strcmp(outcome, "cancelled"));
            stored += id != closing && !strcmp(outcome, "result");
        }
        require(!mempin_wait(queue, -1));
        submit(queue, shared, "{'op':'search','args':{'query':'note'}}");
        mempin_queue_free(queue);
    }
    return NULL;
}

START_TEST(many_threads_submit_cancel_and_close)
{
    pthread_t threads[THREADS];
    mempin_client *shared = open_store();
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, submit_cancel_and_close, shared) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_gt(stored, 0);
    ck_assert_int_eq(count_memories(shared), stored);
    require_intact(shared);
}
END_TEST

START_TEST(thousands_of_clients_share_threads_and_descriptors)
{
    mempin_client *lasting = open_store();
    write_numbered(lasting, "note", 0);
    int descriptors = count_entries("/proc/self/fd");
    int threads = count_entries("/proc/self/task");
    for (int i = 0; i < 5000; i++) {
        mempin_client *client = open_client("{'path':'" STORE "','domain':'user-%d'}", i);
        if (i % 10 == 0)
            require(count_memories(client) == 0);
        close_client(client);
    }
    ck_assert_int_eq(count_entries("/proc/self/fd"), descriptors);
    ck_assert_int_lt(count_entries("/proc/self/task"), threads + WORKERS);
}
END_TEST

START_TEST(many_stores_keep_descriptors_bounded)
{
    enum { STORES = 80, IDLE_CONNECTIONS = 32, FILES_EACH = 3 };
    mempin_client *clients[STORES];
    int before = count_entries("/proc/self/fd");
    for (int i = 0; i < STORES; i++) {
        clients[i] = open_client("{'path':'%d.db'}", i);
        write_numbered(clients[i], "note", i);
    }
    ck_assert_int_le(count_entries("/proc/self/fd") - before,
                     (IDLE_CONNECTIONS + 2 * WORKERS) * FILES_EACH);
    for (int i = 0; i < STORES; i++) {
        ck_assert_int_eq(count_memories(clients[i]), 1);
        close_client(clients[i]);
    }
    ck_assert_int_eq(count_entries("/proc/self/fd"), before);
}
END_TEST

static uint64_t blocked_signals(const char *thread)
{
    mp_buf status = read_bytes(jsonf("/proc/self/task/%s/status", thread));
    uint64_t mask = strtoull(strstr(mp_buf_text(&status), "SigBlk:") + strlen("SigBlk:"), NULL, 16);
    mp_buf_free(&status);
    return mask;
}

START_TEST(signals_are_blocked_on_our_threads_alone)
{
    int ours = 0;
    uint64_t hosts = blocked_signals(jsonf("%d", getpid()));
    write_numbered(open_store(), "note", 0);
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry = NULL; threads && (entry = readdir(threads));) {
        long id = strtol(entry->d_name, NULL, 10);
        if (id == 0 || id == getpid())
            continue;
        uint64_t mask = blocked_signals(entry->d_name);
        for (int number = 1; number <= SIGSYS; number++)
            require(number == SIGKILL || number == SIGSTOP || (mask >> (number - 1) & 1));
        ours++;
    }
    require(threads && closedir(threads) == 0);
    ck_assert_int_gt(ours, 0);
    ck_assert_uint_eq(blocked_signals(jsonf("%d", getpid())), hosts);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("threads");
    TCase *tests = add_case(suite, "threads");
    tcase_add_test(tests, many_threads_submit_cancel_and_close);
    tcase_add_test(tests, thousands_of_clients_share_threads_and_descriptors);
    tcase_add_test(tests, many_stores_keep_descriptors_bounded);
    tcase_add_test(tests, signals_are_blocked_on_our_threads_alone);
    return suite;
}
