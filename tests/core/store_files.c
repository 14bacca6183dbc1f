/* Files that are new, full, read-only, damaged or someone else's. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/host.h"

static void make_store(int memories)
{
    mempin_client *client = open_store();
    make_records("records.jsonl", memories);
    run(client, "import", "{'path':'records.jsonl'}");
    close_client(client);
    unlink("records.jsonl");
}

static int mode_of(const char *path)
{
    struct stat status = {0};
    require(stat(path, &status) == 0);
    return (int)(status.st_mode & 0777);
}

START_TEST(the_first_call_makes_private_files_that_git_ignores)
{
    umask(0);
    close_client(open_client("{}"));
    mempin_client *client = open_client("{}");
    ck_assert_int_eq(count_entries("."), 0);
    write_numbered(client, "note", 0);
    ck_assert_int_eq(mode_of(".mempin"), 0700);
    ck_assert_int_eq(mode_of(".mempin/memory.db"), 0600);
    ck_assert_int_eq(mode_of(".mempin/memory.db-wal"), 0600);
    ck_assert_int_eq(mode_of(".mempin/memory.db-shm"), 0600);
    mp_buf ignored = read_bytes(".mempin/.gitignore");
    ck_assert_str_eq(mp_buf_text(&ignored), "*\n");
    mp_buf_free(&ignored);
    write_numbered(open_client("{'path':'a/b/c.db'}"), "note", 0);
    ck_assert(mode_of("a") == 0700 && mode_of("a/b") == 0700 && !exists("a/b/.gitignore"));
}
END_TEST

static const char *const odd_paths[] = {"my notes/a b.db", "a.db?mode=memory", "a#b%41.db",
                                        "file:a.db?mode=ro", "file::memory:"};

START_TEST(a_path_is_never_a_uri)
{
    mempin_client *client = open_client("{'path':'%s'}", odd_paths[_i]);
    write_numbered(client, "note", 0);
    close_client(client);
    ck_assert(exists(odd_paths[_i]) && count_entries(".") == 1);
    ck_assert_int_eq(count_memories(open_client("{'path':'%s'}", odd_paths[_i])), 1);
}
END_TEST

/* The limit also binds Check's own log, so nothing is asserted under it. */
static void limit_file_size(rlim_t size)
{
    struct rlimit limit;
    require(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    require(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static const rlim_t room[] = {0, 50, 4096, 20000, 70000, 300000};

START_TEST(a_full_disk_loses_nothing_and_the_store_recovers)
{
    mempin_client *client = open_store();
    mempin_queue *queue = mempin_queue_new();
    const char *outcome = "result";
    int acknowledged = -1;
    limit_file_size(room[_i]);
    while (!strcmp(outcome, "result")) {
        submit_write(queue, client, "note", ++acknowledged);
        outcome = next_outcome(queue, NULL);
    }
    const char *again = failure_of_write(client);
    limit_file_size(RLIM_INFINITY);
    ck_assert_str_eq(outcome, "store_full");
    ck_assert_str_eq(again, "store_full");
    write_numbered(client, "later", 0);
    ck_assert_int_eq(count_memories(client), acknowledged + 1);
    require_intact(client);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(a_full_disk_is_reported_when_an_existing_store_opens_or_is_scrubbed)
{
    make_store(500);
    mempin_client *client = open_store();
    limit_file_size(1000);
    const char *at_opening = failure_of_write(client);
    limit_file_size(RLIM_INFINITY);
    ck_assert_str_eq(at_opening, "store_full");

    const char *id =
        text_at(run(client, "write", "{'content':'%s'}", repeated("long ", 9000)), "id");
    run(client, "forget", "{'id':'%s'}", id);
    run(client, "write", "{'content':'%s'}", repeated("longer ", 20000));
    limit_file_size(4096);
    json_t *at_scrubbing = run_failing(client, "forget", "{'id':'%s'}", id);
    limit_file_size(RLIM_INFINITY);
    ck_assert_str_eq(text_at(at_scrubbing, "code"), "store_full");
    ck_assert_int_eq(count_memories(client), 501);
    require_intact(client);
}
END_TEST

static void assert_refused_untouched(const char *code)
{
    int entries = count_entries(".");
    mp_buf before[] = {read_bytes(STORE), read_bytes(STORE "-wal")};
    mempin_client *client = open_store();
    const char *of_write = failure_of_write(client);
    ck_assert_str_eq(of_write, code);
    ck_assert_str_eq(text_at(run_failing(client, "stats", "{}"), "code"), code);
    close_client(client);
    mp_buf after[] = {read_bytes(STORE), read_bytes(STORE "-wal")};
    for (int i = 0; i < 2; i++) {
        ck_assert_uint_eq(after[i].size, before[i].size);
        ck_assert(!memcmp(mp_buf_text(&after[i]), mp_buf_text(&before[i]), after[i].size));
        mp_buf_free(&before[i]);
        mp_buf_free(&after[i]);
    }
    ck_assert_int_eq(count_entries("."), entries);
}

START_TEST(a_read_only_file_or_folder_is_refused)
{
    enum { NOBODY = 65534 };
    make_store(1);
    require(chmod("..", 0711) == 0 && chmod(".", _i ? 0555 : 0777) == 0);
    require(chmod(STORE, _i ? 0666 : 0444) == 0);
    bool is_root = geteuid() == 0;
    require(!is_root || seteuid(NOBODY) == 0);
    assert_refused_untouched("store_read_only");
    if (_i) {
        ck_assert_str_eq(failure_of_write(open_client("{'path':'new.db'}")), "store_read_only");
        ck_assert_str_eq(failure_of_write(open_client("{}")), "store_read_only");
    }
    require((!is_root || seteuid(0) == 0) && chmod(".", 0700) == 0);
}
END_TEST

START_TEST(a_text_file_is_left_alone)
{
    const char *text = repeated("Dear diary.\n", _i ? 1000 : 1);
    write_bytes(STORE, text, strlen(text));
    assert_refused_untouched("store_foreign");
}
END_TEST

static const char *const foreign_scripts[] = {
    "CREATE TABLE memory (x)",
    "PRAGMA application_id = 7",
    "PRAGMA journal_mode = WAL; CREATE TABLE t (x)",
};

START_TEST(another_database_is_left_alone)
{
    run_sql(STORE, foreign_scripts[_i]);
    assert_refused_untouched("store_foreign");
}
END_TEST

START_TEST(a_database_with_everything_in_its_wal_is_left_alone)
{
    kill_child(hold_with_sql(STORE, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)"));
    require(unlink(STORE "-shm") == 0);
    assert_refused_untouched("store_foreign");
}
END_TEST

START_TEST(a_folder_or_a_pipe_is_refused)
{
    require(mkdir("folder", 0700) == 0 && mkfifo("pipe", 0600) == 0);
    ck_assert_str_eq(failure_of_write(open_client("{'path':'folder'}")), "store_unavailable");
    ck_assert_str_eq(failure_of_write(open_client("{'path':'pipe'}")), "store_foreign");
    ck_assert_str_eq(failure_of_write(open_client("{'path':'pipe/a.db'}")), "store_unavailable");
    ck_assert(count_entries(".") == 2 && count_entries("folder") == 0);
}
END_TEST

START_TEST(a_newer_format_is_left_alone_even_if_only_the_wal_says_so)
{
    make_store(1);
    if (_i)
        kill_child(hold_with_sql(STORE, "PRAGMA user_version = 999"));
    else
        run_sql(STORE, "PRAGMA user_version = 999");
    assert_refused_untouched("store_too_new");
}
END_TEST

START_TEST(a_format_that_changes_under_a_connection_is_noticed)
{
    int gate[2];
    char byte = 0;
    require(pipe(gate) == 0);
    /* Forked first, since a fork would close the connection. */
    pid_t upgrader = fork_child();
    if (upgrader == 0) {
        require(read(gate[0], &byte, 1) == 1);
        run_sql(STORE, "PRAGMA user_version = 999");
        _exit(0);
    }
    mempin_client *client = open_store();
    write_numbered(client, "note", 0);
    require(write(gate[1], "", 1) == 1);
    join_child(upgrader);
    assert_refused_untouched("store_too_new");
}
END_TEST

START_TEST(a_truncated_store_is_corrupt)
{
    static const off_t sizes[] = {50, 200, 4096, 40000};
    make_store(500);
    require(truncate(STORE, sizes[_i]) == 0);
    ck_assert_str_eq(failure_of_write(open_store()), "store_corrupt");
}
END_TEST

START_TEST(a_scribbled_store_gives_an_answer_or_is_corrupt)
{
    static const char *const requests[] = {
        "{'op':'check'}",
        "{'op':'search','args':{'query':'record 7'}}",
        "{'op':'recent'}",
        "{'op':'stats'}",
        "{'op':'export'}",
        "{'op':'write','args':{'content':'record new'}}",
        "{'op':'erase','args':{'domain':'general'}}",
    };
    enum { HEADER = 105 };
    uint64_t seed = 6;
    int refusals = 0;
    make_store(150);
    require(rename(STORE, "sound.db") == 0);
    mempin_queue *queue = mempin_queue_new();
    for (int round = 0; round < 60; round++) {
        mp_buf bytes = read_bytes("sound.db");
        for (int i = 0; i < 2 * round; i++)
            bytes.data[HEADER + draw(&seed, (int)bytes.size - HEADER)] = (char)draw(&seed, 256);
        write_bytes(jsonf("%d.db", round), bytes.data, bytes.size);
        mp_buf_free(&bytes);
        mempin_client *client = open_client("{'path':'%d.db'}", round);
        for (size_t i = 0; i < MP_COUNT(requests); i++) {
            submit(queue, client, requests[i]);
            json_t *event = consume(mempin_wait(queue, -1));
            if (at(event, "error") && strcmp(text_at(event, "error.code"), "store_corrupt") != 0)
                ck_abort_msg("round %d: %s gave %s", round, requests[i], dumped(event));
            refusals += at(event, "error") != NULL;
        }
        close_client(client);
    }
    ck_assert_int_gt(refusals, 0);
    mempin_queue_free(queue);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("store_files");
    TCase *tests = add_case(suite, "store_files");
    tcase_add_test(tests, the_first_call_makes_private_files_that_git_ignores);
    tcase_add_loop_test(tests, a_path_is_never_a_uri, 0, MP_COUNT(odd_paths));
    tcase_add_loop_test(tests, a_full_disk_loses_nothing_and_the_store_recovers, 0, MP_COUNT(room));
    tcase_add_test(tests, a_full_disk_is_reported_when_an_existing_store_opens_or_is_scrubbed);
    tcase_add_loop_test(tests, a_read_only_file_or_folder_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_text_file_is_left_alone, 0, 2);
    tcase_add_loop_test(tests, another_database_is_left_alone, 0, MP_COUNT(foreign_scripts));
    tcase_add_test(tests, a_database_with_everything_in_its_wal_is_left_alone);
    tcase_add_test(tests, a_folder_or_a_pipe_is_refused);
    tcase_add_loop_test(tests, a_newer_format_is_left_alone_even_if_only_the_wal_says_so, 0, 2);
    tcase_add_test(tests, a_format_that_changes_under_a_connection_is_noticed);
    tcase_add_loop_test(tests, a_truncated_store_is_corrupt, 0, 4);
    tcase_add_test(tests, a_scribbled_store_gives_an_answer_or_is_corrupt);
    return suite;
}
