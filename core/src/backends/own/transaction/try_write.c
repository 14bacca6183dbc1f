/* `try_write`: commits one small row, which a read-only store refuses. A full disk does not, since
 * the row fits in space that the store already has. So it also takes a MiB, and gives it back. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "backends/own/transaction/transact.h"
#include "store/sqlite/file.h"

/* Returns 0, or an `errno`. The file loses its name at once, so its bytes need never be synced. */
static int fill_scratch_file(char *pattern)
{
    static const char zeros[16 * 1024];
    int fd = mkostemp(pattern, O_CLOEXEC);
    if (fd < 0)
        return errno;
    int failure = unlink(pattern) == 0 ? 0 : errno;
    for (ssize_t left = 1 << 20, size; !failure && left > 0; left -= size) {
        size = write(fd, zeros, sizeof zeros);
        failure = size < 0 ? errno : 0;
    }
    return close(fd) == 0 || failure ? failure : errno;
}

static bool check_space_beside(const char *path, mp_error *err)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        return errno == ENOMEM ? mp_no_memory(err) : mp_sqlite_file_fail(path, errno, err);
    mp_buf pattern = {0};
    mp_buf_printf(&pattern, "%s-XXXXXX", resolved);
    int failure = pattern.failed ? ENOMEM : fill_scratch_file(pattern.data);
    mp_buf_free(&pattern);
    free(resolved);
    return !failure ||
           (failure == ENOMEM ? mp_no_memory(err) : mp_sqlite_file_fail(path, failure, err));
}

/* With so little memory, PostgreSQL spills the series to a file in the database's tablespace. That
 * needs no privilege, and leaves nothing to vacuum. */
static bool check_space_on_server(mp_txn *txn)
{
    static const char spill[] =
        "SELECT set_config('work_mem', '64kB', true), set_config('temp_tablespaces', '', true)";
    static const char series[] = "SELECT count(*) FROM generate_series(1, 75000)";
    return mp_db_run(txn->db, MP_SQL_PLAIN(spill), txn->err) &&
           mp_db_run(txn->db, MP_SQL_PLAIN(series), txn->err);
}

static bool check_space(mp_txn *txn)
{
    const char *location = txn->task->target->location;
    if (txn->db->driver->remote)
        return check_space_on_server(txn);
    return strcmp(location, MP_IN_MEMORY) == 0 || check_space_beside(location, txn->err);
}

/* The value changes each time, since SQLite skips a write that changes nothing. */
static json_t *try_write(mp_txn *txn)
{
    static const char sql[] =
        "INSERT INTO setting (name, value) VALUES ('probe', '0') ON CONFLICT (name)"
        " DO UPDATE SET value = CASE setting.value WHEN '0' THEN '1' ELSE '0' END";
    bool ok = mp_db_run(txn->db, MP_SQL_PLAIN(sql), txn->err) && check_space(txn);
    return ok ? mp_own_made(txn, json_object()) : NULL;
}

mp_step mp_own_try_write(mp_task *task)
{
    return mp_own_transact(task, MP_WRITING, try_write);
}
