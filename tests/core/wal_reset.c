/* SQLite's WAL-reset race, forced: a checkpoint is paused once it has read the WAL's header, while
 * another process commits. CMake links this twice, once with the system's SQLite. */
#include <sqlite3.h>
#include <unistd.h>

#include "support/memories.h"

enum { CHECKPOINT_LOCK = 1, EARLIER_WRITES = 20, LATER_WRITES = 20, MOST_WRITES = 2000 };

typedef enum { AFTER_A_COMMIT, AFTER_A_FORGET, BY_A_VISITOR } checkpoint_kind;

/* A visitor is another program with plain SQLite. A forget's checkpoint keeps writers out, unless
 * one has begun already, and only a visitor can be held there. */
static const struct {
    checkpoint_kind checkpoint;
    bool is_visitor_writing;
} races[] = {
    {AFTER_A_COMMIT, false},
    {AFTER_A_COMMIT, true},
    {AFTER_A_FORGET, true},
    {BY_A_VISITOR, false},
};

/* Another program can change only what the checksums leave out. */
#define VISITORS_WRITE "PRAGMA schema_version = 777; COMMIT"
#define VISITORS_CHECK                                                                             \
    "CREATE TEMP TABLE t (n CHECK (n = 777)); INSERT INTO t SELECT * FROM pragma_schema_version"

static sqlite3 *visit(void)
{
    sqlite3 *db = NULL;
    require(sqlite3_open(STORE, &db) == SQLITE_OK);
    require(sqlite3_exec(db, "PRAGMA user_version", NULL, NULL, NULL) == SQLITE_OK);
    return db;
}

static int orders[2];
static int reports[2];

static void send_byte(int fd)
{
    require(write(fd, "", 1) == 1);
}

static void await_byte(int fd)
{
    char byte = 0;
    require(read(fd, &byte, 1) == 1);
}

/* The other process. Its first turn leaves a WAL that is wholly copied, which its second resets. */
static void be_the_rival(bool is_visitor_writing)
{
    int frames = 0;
    int copied = 0;
    await_byte(orders[0]);
    mempin_client *client = open_store();
    write_numbered(client, "rival", 0);
    sqlite3 *db = visit();
    sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_PASSIVE, &frames, &copied);
    require(frames > 0 && copied == frames);
    if (is_visitor_writing)
        require(sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK);
    send_byte(reports[1]);

    await_byte(orders[0]);
    if (is_visitor_writing)
        require(sqlite3_exec(db, VISITORS_WRITE, NULL, NULL, NULL) == SQLITE_OK);
    else
        write_numbered(client, "rival", 1);
    require(sqlite3_close(db) == SQLITE_OK);
    close_client(client);
    send_byte(reports[1]);
    _exit(0);
}

static _Atomic enum { IDLE, ARMED, STARTING, RACED } stage;
static int (*system_open)(sqlite3_vfs *, const char *, sqlite3_file *, int, int *);
static const sqlite3_io_methods *system_methods;
static sqlite3_io_methods pausing_methods;

static void let_the_rival_go(void)
{
    send_byte(orders[1]);
    await_byte(reports[0]);
}

static int lock(sqlite3_file *file, int offset, int count, int flags)
{
    if (stage == ARMED && offset == CHECKPOINT_LOCK && count == 1 && (flags & SQLITE_SHM_LOCK)) {
        let_the_rival_go();
        stage = STARTING;
    }
    return system_methods->xShmLock(file, offset, count, flags);
}

/* A checkpoint calls this between reading a header that has changed and acting on it. */
static int unfetch(sqlite3_file *file, sqlite3_int64 offset, void *page)
{
    if (stage == STARTING) {
        let_the_rival_go();
        stage = RACED;
    }
    return system_methods->xUnfetch(file, offset, page);
}

static int open_pausing(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                        int *granted)
{
    int rc = system_open(vfs, name, file, flags, granted);
    if (rc == SQLITE_OK && (flags & SQLITE_OPEN_MAIN_DB)) {
        system_methods = file->pMethods;
        pausing_methods = *system_methods;
        pausing_methods.xShmLock = lock;
        pausing_methods.xUnfetch = unfetch;
        file->pMethods = &pausing_methods;
    }
    return rc;
}

/* Gives the number of memories that it adds. */
static int cause_checkpoint(mempin_client *client, checkpoint_kind kind)
{
    int added = 0;
    const char *id = remember(client, "{'content':'passing'}");
    if (kind != AFTER_A_FORGET)
        added++;
    sqlite3 *db = visit();
    stage = ARMED;
    if (kind == AFTER_A_FORGET)
        run(client, "forget", "{'ids':['%s']}", id);
    if (kind == BY_A_VISITOR)
        require(sqlite3_wal_checkpoint(db, NULL) == SQLITE_OK);
    while (kind == AFTER_A_COMMIT && stage == ARMED && added < MOST_WRITES)
        write_numbered(client, "filler", added++);
    require(sqlite3_close(db) == SQLITE_OK);
    return added;
}

START_TEST(a_commit_during_the_start_of_a_checkpoint_loses_nothing)
{
    require(pipe(orders) == 0 && pipe(reports) == 0);
    pid_t rival = fork_child();
    if (rival == 0)
        be_the_rival(races[_i].is_visitor_writing);
    close(reports[1]);
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    system_open = vfs->xOpen;
    vfs->xOpen = open_pausing;

    mempin_client *client = open_store();
    int acknowledged = races[_i].is_visitor_writing ? 1 : 2;
    for (int i = 0; i < EARLIER_WRITES; i++, acknowledged++)
        write_numbered(client, "earlier", i);
    acknowledged += cause_checkpoint(client, races[_i].checkpoint);
    ck_assert_int_eq(stage, RACED);
    join_child(rival);
    for (int i = 0; i < LATER_WRITES; i++, acknowledged++)
        write_numbered(client, "later", i);
    close_client(client);

    client = open_store();
    ck_assert_int_eq(count_memories(client), acknowledged);
    require_intact(client);
    if (races[_i].is_visitor_writing)
        run_sql(STORE, VISITORS_CHECK);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wal_reset");
    TCase *tests = add_case(suite, "wal_reset");
    tcase_add_loop_test(tests, a_commit_during_the_start_of_a_checkpoint_loses_nothing, 0,
                        MP_COUNT(races));
    return suite;
}
