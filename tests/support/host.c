#include "support/host.h"

#include <dirent.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/sqlite/vfs.h"

mempin_client *open_store(void)
{
    return open_client("{'path':'" STORE "','deadline_ms':100000}");
}

void close_client(mempin_client *client)
{
    run(client, "close", "{}");
    mempin_client_free(client);
}

uint64_t submit(mempin_queue *queue, mempin_client *client, const char *request)
{
    const char *text = jsonf("%s", request);
    uint64_t id = mempin_submit(queue, client, text, strlen(text));
    require(id != 0);
    return id;
}

uint64_t submit_write(mempin_queue *queue, mempin_client *client, const char *text, int number)
{
    return submit(queue, client, jsonf("{'op':'write','args':{'content':'%s %d'}}", text, number));
}

const char *next_outcome(mempin_queue *queue, uint64_t *id)
{
    mempin_event *event = mempin_wait(queue, -1);
    if (id)
        *id = mempin_event_id(event);
    json_t *value = consume(event);
    return at(value, "error") ? text_at(value, "error.code")
                              : json_object_iter_key(json_object_iter(value));
}

void write_numbered(mempin_client *client, const char *text, int number)
{
    run(client, "write", "{'content':'%s %d'}", text, number);
}

int count_memories(mempin_client *client)
{
    return (int)json_integer_value(at(run(client, "stats", "{}"), "memories"));
}

void require_intact(mempin_client *client)
{
    json_t *report = run(client, "check", "{}");
    if (!json_is_true(at(report, "ok")))
        ck_abort_msg("the store is not intact: %.900s", dumped(report));
}

const char *failure_of_write(mempin_client *client)
{
    return text_at(run_failing(client, "write", "{'content':'refused'}"), "code");
}

void make_records(const char *path, int count)
{
    mp_buf lines = {0};
    for (int i = 0; i < count; i++)
        mp_buf_printf(&lines, "{\"content\":\"record %d\"}\n", i);
    write_bytes(path, lines.data, lines.size);
    mp_buf_free(&lines);
}

pid_t fork_child(void)
{
    pid_t child = fork();
    require(child >= 0);
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

void join_child(pid_t child)
{
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        ck_abort_msg("a child ended with status %#x", status);
}

void kill_child(pid_t child)
{
    int status = 0;
    require(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
    require(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static sqlite3 *connect_and_run(const char *path, const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_file *file = NULL;
    require(sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                            mp_sqlite_vfs()) == SQLITE_OK);
    sqlite3_busy_timeout(db, 60000);
    /* What it changes in a store gets true checksums, as if a fault of mempin's own had done it. */
    require(sqlite3_exec(db, "PRAGMA user_version", NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_file_control(db, NULL, SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    mp_sqlite_vfs_seal(file, mp_sqlite_vfs_verifies(file));
    require(sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
    return db;
}

pid_t hold_with_sql(const char *path, const char *sql)
{
    int ready[2];
    char byte = 0;
    require(pipe(ready) == 0);
    pid_t child = fork_child();
    if (child == 0) {
        connect_and_run(path, sql);
        require(write(ready[1], "", 1) == 1);
        for (;;)
            pause();
    }
    close(ready[1]);
    require(read(ready[0], &byte, 1) == 1);
    close(ready[0]);
    return child;
}

void run_sql(const char *path, const char *sql)
{
    pid_t child = fork_child();
    if (child == 0)
        _exit(sqlite3_close(connect_and_run(path, sql)));
    join_child(child);
}

int count_entries(const char *folder)
{
    int count = -2;
    DIR *entries = opendir(folder);
    while (entries && readdir(entries))
        count++;
    require(entries && closedir(entries) == 0);
    return count;
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

mp_buf read_bytes(const char *path)
{
    mp_buf bytes = {0};
    char chunk[65536];
    FILE *file = fopen(path, "rb");
    if (!file)
        return bytes;
    for (size_t size = 0; (size = fread(chunk, 1, sizeof chunk, file));)
        mp_buf_add(&bytes, chunk, size);
    fclose(file);
    return bytes;
}

void write_bytes(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

int draw(uint64_t *seed, int bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)bound);
}

mp_buf read_store(void)
{
    static const char *const paths[] = {STORE, STORE "-wal", STORE "-shm", STORE "-journal"};
    mp_buf all = {0};
    for (size_t i = 0; i < MP_COUNT(paths); i++) {
        mp_buf bytes = read_bytes(paths[i]);
        mp_buf_add(&all, mp_buf_text(&bytes), bytes.size);
        mp_buf_free(&bytes);
    }
    return all;
}

bool store_holds(const char *word)
{
    mp_buf all = read_store();
    bool found = memmem(all.data, all.size, word, strlen(word));
    mp_buf_free(&all);
    return found;
}
