/* A full disk, and kill -9, at each change to a file in turn, while a store of format 1 that takes
 * several transactions is migrated. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/host.h"
#include "torture/rig/disk.h"
#include "torture/rig/long.h"

#define ACME "{'path':'" STORE "','account':'acme'}"

static mp_buf old_store;

static void enlarge_format_1(void)
{
    mp_buf released = read_bytes(FORMAT_1);
    write_bytes("old.db", released.data, released.size);
    mp_buf_free(&released);
    run_sql("old.db",
            "INSERT INTO domain (account_id, name) WITH RECURSIVE n (i) AS"
            " (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5100) SELECT 1, i FROM n");
    /* Text enough for the index to be made in two batches, which part within a domain. */
    run_sql("old.db",
            "INSERT INTO memory (domain_id, seq, id, timestamp, writer, content)"
            " WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 3)"
            " SELECT 101, i, CAST(printf('%016d', i) AS BLOB), i, '',"
            " printf('Part %d starts. %.400000c It ends.', i, ' ') FROM n;"
            "UPDATE domain SET memories = 4, next_seq = 4 WHERE id = 101");
    old_store = read_bytes("old.db");
}

static void lay_out_old_store(void)
{
    unlink(STORE "-wal");
    unlink(STORE "-shm");
    write_bytes(STORE, old_store.data, old_store.size);
}

/* Everything that the store holds, as it is once this has finished the migration. */
static const char *contents(void)
{
    mempin_client *client = open_client(ACME);
    const char *all = "";
    require_intact(client);
    for (json_t *cursor = json_null();;) {
        json_t *page = run(client, "copy_out", "{'all_accounts':true,'cursor':%s}", dumped(cursor));
        all = jsonf("%s%s", all, dumped(at(page, "parts")));
        cursor = at(page, "next_cursor");
        if (json_is_null(cursor))
            break;
    }
    close_client(client);
    run_sql(STORE,
            "CREATE TABLE open_users (n CHECK (n = 0));"
            "INSERT INTO open_users SELECT count(*) FROM domain WHERE id > 100 AND NOT is_private");
    return all;
}

static void (*const mishaps[])(long nth) = {disk_fill, disk_fill_utterly, disk_kill};

/* In a child, which exits with this if the migration had fewer changes than `nth`. */
enum { NEVER_STRUCK = 77 };

static void migrate(void (*strike)(long nth), long nth)
{
    const char *request = "{\"op\":\"stats\"}";
    mempin_client *client = open_client(ACME);
    strike(nth);
    json_t *event = send_raw(client, request, strlen(request));
    if (!at(event, "result"))
        assert_contains(dumped(event), "store_full");
    close_client(client);
    _exit(disk_relieve() < nth ? NEVER_STRUCK : 0);
}

START_TEST(the_store_opens_whole_afterwards)
{
    enlarge_format_1();
    lay_out_old_store();
    const char *whole = contents();
    int trials = 0;
    for (long nth = 1;; nth += is_long() ? 1 : 53, trials++) {
        int status = 0;
        lay_out_old_store();
        pid_t child = fork_child();
        if (child == 0)
            migrate(mishaps[_i], nth);
        require(waitpid(child, &status, 0) == child);
        require(WIFEXITED(status) ? WEXITSTATUS(status) % NEVER_STRUCK == 0
                                  : WTERMSIG(status) == SIGKILL);
        ck_assert_msg(strcmp(contents(), whole) == 0, "the store differs after a mishap at %ld",
                      nth);
        if (WIFEXITED(status) && WEXITSTATUS(status) == NEVER_STRUCK)
            break;
    }
    printf("migration: %d trials\n", trials);
    (void)fflush(stdout);
    ck_assert_int_gt(trials, 5);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("migration");
    tcase_add_loop_test(add_case(suite, "migration"), the_store_opens_whole_afterwards, 0,
                        MP_COUNT(mishaps));
    return suite;
}
