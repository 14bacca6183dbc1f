/* Streams memories out of a file, whichever of the supported formats and encodings it has. */
#ifndef MP_READER_H
#define MP_READER_H

#include "base/json.h"

typedef struct {
    /* The caller's to release; NULL at the end of the file. It has only a memory's own keys, with
     * `timestamp` in ISO 8601. Types and limits are left to the rules of `write`. */
    json_t *memory;
    bool repaired; /* As mp_json_parse() sets it. */
    int64_t line;  /* Where the record starts, from 1. */

    /* These last until the next record is read. */
    json_t *given;  /* The record with its own keys. */
    json_t *owners; /* Those of its wrapper, or NULL: see wrapper.h. */
    json_t *extras;
    bool is_entity;
} mp_record;

typedef struct mp_reader mp_reader;

/* Refuses anything but a regular file: a pipe could block, and cannot be read twice. */
mp_reader *mp_reader_open(const char *path, mp_error *err);

/* Does a bounded amount of work in bounded memory. A failure's message starts "line N: ". */
bool mp_reader_next(mp_reader *reader, mp_record *record, mp_error *err);

/* Starts again, to give the same records. Fails if the file has changed since it was opened. */
bool mp_reader_rewind(mp_reader *reader, mp_error *err);

int64_t mp_reader_position(const mp_reader *reader);
int64_t mp_reader_size(const mp_reader *reader);

void mp_reader_close(mp_reader *reader);

#endif
