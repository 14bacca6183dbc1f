/* One file's memories. It finds the format, and drives that format's reader. */
#ifndef MP_FILE_H
#define MP_FILE_H

#include <time.h>

#include "import/reader.h"

typedef struct mp_file mp_file;

/* `resolved` is its absolute path, or NULL if it has none. It and `options` must outlast the file.
 * One that was found `in_folder` is skipped unless it is a note or holds chats. */
mp_file *mp_file_open(const char *path, const char *resolved, bool in_folder,
                      const mp_reader_options *options, mp_error *err);

/* The same for one in memory. `name` may be NULL. All must outlast the file. */
mp_file *mp_file_open_bytes(mp_span bytes, const char *name, const mp_reader_options *options,
                            mp_error *err);

/* Fails if it has changed since it had this size and time. */
bool mp_file_check_version(const mp_file *file, int64_t size, struct timespec modified,
                           mp_error *err);

/* These are as for a reader, except that a failure leaves its line in `record`. */
bool mp_file_next(mp_file *file, mp_record *record, mp_error *err);
bool mp_file_rewind(mp_file *file, mp_error *err);
int64_t mp_file_position(const mp_file *file);
int64_t mp_file_size(const mp_file *file);
int64_t mp_file_skipped(const mp_file *file);

/* Known once it has been read. */
bool mp_file_is_note(const mp_file *file);

void mp_file_close(mp_file *file);

#endif
