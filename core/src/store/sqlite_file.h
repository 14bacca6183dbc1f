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

/* Fails with the code and advice that fit a system call's `errno`. */
bool mp_sqlite_file_fail(const char *path, int number, mp_error *err);

#endif
