/* A model's files are read and never mapped: a mapped one that shrinks would kill the process. */
#ifndef MP_MODEL_FILE_H
#define MP_MODEL_FILE_H

#include "base/json.h"
#include "json/text.h"

typedef struct {
    int fd; /* -1 if there is no such file. */
    int64_t size;
    const char *name;
    int64_t changed_at;
} mp_model_file;

/* Close it even after a failure. One that is optional may be missing. */
bool mp_model_file_open(mp_model_file *file, const char *folder, const char *name, bool is_optional,
                        mp_error *err);
bool mp_model_file_read(const mp_model_file *file, int64_t offset, void *bytes, size_t size,
                        mp_error *err);
/* Fails if it has been written over since it was opened. */
bool mp_model_file_check(const mp_model_file *file, mp_error *err);
void mp_model_file_close(mp_model_file *file);

/* Appends all of it, if that is at most `most` bytes. */
bool mp_model_file_load(const char *folder, const char *name, bool is_optional, size_t most,
                        mp_buf *out, mp_error *err);

/* A small file of settings. One that is optional and missing gives null. */
json_t *mp_model_file_json(const char *folder, const char *name, bool is_optional, mp_error *err);

/* These two return false. `problem` follows "it". */
bool mp_fail_as_damaged(const char *file, const char *problem, mp_error *err);
bool mp_fail_as_foreign(const char *file, const char *needed, mp_error *err);

#endif
