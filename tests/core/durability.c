/* An acknowledged write is never lost. */
#include <dlfcn.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "support/host.h"

static void await_byte(int fd)
{
    char byte = 0;
    require(read(fd, &byte, 1) == 1);
}

static void send_byte(int fd)
{
    require(write(fd, "", 1) == 1);
}

START_TEST(parallel_writes_by_one_path_or_two_are_all_kept)
{
    require(symlink(".", "alias") == 0);
    mempin_client *clients[] = {open_store(),
                                open_client("{'path':'%s" STORE "'}", _i ? "alias/" : "")};
    mempin_queue *queue = mempin_queue_new();
    for (int i = 0; i < 10; i++)
        submit_write(queue, clients[i % 2], "note", i);
    for (int i = 0; i < 10; i++)
        ck_assert_str_eq(next_outcome(queue, NULL), "result");
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(count_memories(clients[i]), 10);
        close_client(clients[i]);
    }
    ck_assert(!exists(STORE "-wal"));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(a_symlink_to_the_file_is_the_same_store)
{
    require(symlink(STORE, "link.db") == 0);
    mempin_client *direct = open_store();
    mempin_client *linked = open_client("{'path':'link.db'}");
    write_numbered(direct, "note", 0);
    write_numbered(linked, "note", 1);
    close_client(direct);
    write_numbered(linked, "note", 2);
    close_client(linked);
    ck_assert_int_eq(count_entries("."), 2);
    ck_assert_int_eq(count_memories(open_store()), 3);
}
END_TEST

START_TEST(processes_that_start_together_on_a_new_file_lose_nothing)
{
    enum { PROCESSES = 3 };
    int each = _i ? 2 : 200;
    int gate[2];
    pid_t children[PROCESSES];
    require(pipe(gate) == 0);
    for (int i = 0; i < PROCESSES; i++) {
        if ((children[i] = fork_child()))
            continue;
        mempin_client *client = open_store();
        await_byte(gate[0]);
        for (int n = 0; n < each; n++)
            write_numbered(client, "note", i * each + n);
        close_client(client);
        _exit(0);
    }
    require(write(gate[1], "...", PROCESSES) == PROCESSES);
    for (int i = 0; i < PROCESSES; i++)
        join_child(children[i]);
    ck_assert_int_eq(count_memories(open_store()), PROCESSES * each);
    require_intact(open_store());
}
END_TEST

static void write_for_ever(mempin_client *client, int domain, int acks)
{
    for (int i = 0;; i++) {
        run(client, "write", "{'content':'note %d','domain':'%d'}", i, domain);
        send_byte(acks);
    }
}

START_TEST(a_kill_during_writes_keeps_those_acknowledged)
{
    uint64_t seed = 3;
    mempin_client *client = open_store();
    for (int round = 0; round < 12; round++) {
        int acks[2];
        char bytes[65536];
        require(pipe(acks) == 0);
        pid_t child = fork_child();
        if (child == 0)
            write_for_ever(client, round, acks[1]);
        close(acks[1]);
        usleep(draw(&seed, 5000 * (round + 1)));
        kill_child(child);
        int acknowledged = (int)read(acks[0], bytes, sizeof bytes);
        close(acks[0]);
        int kept = count_memories(open_client("{'path':'" STORE "','domain':'%d'}", round));
        ck_assert(kept == acknowledged || kept == acknowledged + 1);
        require_intact(client);
    }
}
END_TEST

/* Kills a child once the store shows that its request has taken effect, and a little later. */
static void kill_during(mempin_client *client, const char *request, int delay)
{
    int before = count_memories(client);
    pid_t child = fork_child();
    if (child == 0) {
        submit(mempin_queue_new(), client, request);
        for (;;)
            pause();
    }
    while (count_memories(client) == before)
        usleep(500);
    usleep(delay);
    kill_child(child);
}

START_TEST(a_killed_import_or_erase_is_finished_by_running_it_again)
{
    enum { RECORDS = 8100 };
    uint64_t seed = 4 + _i;
    mempin_client *client = open_store();
    run(client, "write", "{'content':'bystander','domain':'other'}");
    make_records("records.jsonl", RECORDS);
    kill_during(client, "{'op':'import','args':{'path':'records.jsonl'}}", draw(&seed, 50000));
    require_intact(client);
    run(client, "import", "{'path':'records.jsonl'}");
    ck_assert_int_eq(count_memories(client), RECORDS + 1);

    kill_during(client, "{'op':'erase','args':{'domain':'general'}}", _i * draw(&seed, 10000));
    ck_assert_int_eq(count_memories(client), 1);
    json_t *problems = at(run(client, "check", "{}"), "problems");
    for (size_t i = 0; i < json_array_size(problems); i++)
        assert_contains(json_string_value(json_array_get(problems, i)), "erase has not finished");
    run(client, "erase", "{'domain':'general'}");
    require_intact(client);
    ck_assert_int_eq(count_memories(client), 1);
}
END_TEST

static void read_with_another_sqlite(void)
{
    union {
        void *symbol;
        __typeof__(sqlite3_open) *open;
        __typeof__(sqlite3_exec) *exec;
        __typeof__(sqlite3_close) *close;
    } function;
    sqlite3 *db = NULL;
    void *library = dlopen("libsqlite3.so.0", RTLD_NOW | RTLD_LOCAL);
    require(library);
    function.symbol = dlsym(library, "sqlite3_open");
    require(function.open != sqlite3_open && function.open(STORE, &db) == SQLITE_OK);
    function.symbol = dlsym(library, "sqlite3_exec");
    require(function.exec(db, "SELECT * FROM memory", NULL, NULL, NULL) == SQLITE_OK);
    function.symbol = dlsym(library, "sqlite3_close");
    require(function.close(db) == SQLITE_OK);
}

/* With POSIX locks the host's close() would drop ours, and the visitor would delete a live WAL. */
START_TEST(the_host_may_open_and_close_the_file)
{
    int from_host[2];
    int to_host[2];
    require(pipe(from_host) == 0 && pipe(to_host) == 0);
    pid_t host = fork_child();
    if (host == 0) {
        mempin_client *client = open_store();
        write_numbered(client, "note", 0);
        if (_i)
            read_with_another_sqlite();
        else
            close(open(STORE, O_RDONLY));
        send_byte(from_host[1]);
        await_byte(to_host[0]);
        write_numbered(client, "note", 1);
        write_numbered(client, "note", 2);
        send_byte(from_host[1]);
        pause();
    }
    close(from_host[1]);
    await_byte(from_host[0]);
    run_sql(STORE, "SELECT * FROM memory");
    send_byte(to_host[1]);
    await_byte(from_host[0]);
    kill_child(host);
    ck_assert_int_eq(count_memories(open_store()), 3);
    require_intact(open_store());
}
END_TEST

START_TEST(a_deleted_store_starts_afresh_even_while_another_process_has_it_open)
{
    mempin_client *client = open_store();
    write_numbered(client, "old", 0);
    pid_t holder = hold_with_sql(STORE, "SELECT * FROM memory");
    if (_i)
        write_numbered(client, "old", 1);
    require(unlink(STORE) == 0);
    write_numbered(client, "new", 0);
    kill_child(holder);
    require_intact(client);
    close_client(client);
    ck_assert_str_eq(joined(at(run(open_store(), "export", "{}"), "items"), "content"), "new 0");
}
END_TEST

START_TEST(a_replaced_store_takes_nothing_from_the_old_one)
{
    mempin_client *backup = open_client("{'path':'backup.db'}");
    write_numbered(backup, "restored", 0);
    close_client(backup);
    mempin_client *client = open_store();
    for (int i = 0; i < 5; i++)
        write_numbered(client, "old", i);
    require(rename(STORE, "old.db") == 0 && rename("backup.db", STORE) == 0);
    if (_i) {
        close_client(client);
        client = open_store();
    }
    write_numbered(client, "new", 0);
    ck_assert_str_eq(joined(at(run(client, "export", "{}"), "items"), "content"),
                     "restored 0|new 0");
    require_intact(client);
    ck_assert_int_eq(count_memories(open_client("{'path':'old.db'}")), 5);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("durability");
    TCase *tests = add_case(suite, "durability");
    tcase_add_loop_test(tests, parallel_writes_by_one_path_or_two_are_all_kept, 0, 2);
    tcase_add_test(tests, a_symlink_to_the_file_is_the_same_store);
    tcase_add_loop_test(tests, processes_that_start_together_on_a_new_file_lose_nothing, 0, 8);
    tcase_add_test(tests, a_kill_during_writes_keeps_those_acknowledged);
    tcase_add_loop_test(tests, a_killed_import_or_erase_is_finished_by_running_it_again, 0, 2);
    tcase_add_loop_test(tests, the_host_may_open_and_close_the_file, 0, 2);
    tcase_add_loop_test(tests, a_deleted_store_starts_afresh_even_while_another_process_has_it_open,
                        0, 2);
    tcase_add_loop_test(tests, a_replaced_store_takes_nothing_from_the_old_one, 0, 2);
    return suite;
}
