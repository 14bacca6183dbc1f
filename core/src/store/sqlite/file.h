/* The store's file, before SQLite sees it. */
#ifndef MP_SQLITE_FILE_H
#define MP_SQLITE_FILE_H

#include <stdint.h>

#include "base/error.h"

/* SQLite's header field that says whose file it is: "mpin". */
enum { MP_APPLICATION_ID = 0x6D70696E };

/* Creates the file and its folders, private to their owner, or checks the one that is there.
 * Merely opening a database can change it, so one that is not ours is refused from its header. */
bool mp_sqlite_file_prepare(const char *path, mp_error *err);

/* Accepts a store that this version can read, and a database with nothing in it yet. */
bool mp_sqlite_file_accept(const char *path, int64_t application_id, int64_t format, bool is_empty,
                           mp_error *err);

/* SQLite finds a store's WAL and its index by name, so those of a file that has gone would be
 * applied to the next one at `path`. These three take the path with its links resolved. */

/* The WAL's inode, or 0. */
uint64_t mp_sqlite_file_wal(const char *path);

/* Removes the WAL and its index, unless the name has passed to a WAL other than `wal`. */
void mp_sqlite_file_drop_wal(const char *path, uint64_t wal);

/* Removes the index beside a file of no bytes. Only while holding that file's write lock. */
void mp_sqlite_file_drop_orphan(const char *path);

#define MP_FAILS_CHECKSUM                                                                          \
    "a page fails its checksum, as it also does after another program has written to it"
bool mp_sqlite_file_damaged(const char *path, const char *symptom, mp_error *err);

/* Fails with the code and advice that fit a system call's `errno`. */
bool mp_sqlite_file_fail(const char *path, int number, mp_error *err);

#endif
