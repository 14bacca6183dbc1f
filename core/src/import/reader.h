/* Streams memories out of a file or a folder, whichever of the supported formats it has. */
#ifndef MP_READER_H
#define MP_READER_H

#include "base/json.h"
#include "base/zone.h"

typedef enum {
    MP_AS_RECORD,   /* A row or a JSON record: other content under its id is a conflict. */
    MP_AS_NOTE,     /* Its file decides what its `ref` holds. */
    MP_AS_TURN,     /* Of a chat. Once stored, it stays as it is. */
    MP_AS_ABANDONED /* A turn that was edited or regenerated away, and is not to be stored. */
} mp_record_role;

typedef struct {
    /* The caller's to release, or NULL. It has only a memory's own keys, with `timestamp` in
     * ISO 8601. Types and limits are left to the rules of `write`. */
    json_t *memory;
    bool is_gap;   /* There is no memory this time, but the end has not come. */
    bool repaired; /* As mp_json_parse() sets it. */
    int64_t line;  /* Where the record starts, from 1. */
    size_t file;   /* Which of a folder's. */
    mp_record_role role;
    const char *successor; /* The `ref` of what an abandoned turn gave way to. */

    /* These last until the next record is read. */
    json_t *given;  /* The record with its own keys, or as much of it as says whose it is. */
    json_t *owners; /* Those of its wrapper, or NULL: see wrapper.h. */
    json_t *extras;
    bool is_entity;
} mp_record;

/* How much of a text one memory takes. */
size_t mp_record_part(const char *text, size_t size);

/* The arguments of `import` that say how to read. Each may be NULL, and must outlast the reader. */
typedef struct {
    const char *format;
    const char *encoding;
    const char *column;
    const char *date_order;
    const mp_zone *zone;
} mp_reader_options;

typedef struct mp_reader mp_reader;

/* Refuses all but a regular file or a folder: a pipe could block, and cannot be read twice. */
mp_reader *mp_reader_open(const char *path, mp_reader_options options, mp_error *err);

/* The same for a file in memory. `name` may be NULL. Both must outlast the reader. */
mp_reader *mp_reader_open_bytes(mp_span bytes, const char *name, mp_reader_options options,
                                mp_error *err);

/* Does a bounded amount of work in bounded memory. A failure's message starts with its place. */
bool mp_reader_next(mp_reader *reader, mp_record *record, mp_error *err);

/* Starts again, to give the same records. Fails if a file has changed since it was opened. */
bool mp_reader_rewind(mp_reader *reader, mp_error *err);

/* Puts a record's place before the message: "line 7: ", or "trips/oslo.md, line 7: ". */
void mp_reader_blame(const mp_reader *reader, size_t file, int64_t line, mp_error *err);

/* In bytes. */
int64_t mp_reader_position(const mp_reader *reader);
int64_t mp_reader_size(const mp_reader *reader);

/* The files and rows that this pass has had no use for. */
int64_t mp_reader_skipped(const mp_reader *reader);

bool mp_reader_is_folder(const mp_reader *reader);

/* After a pass: how the `ref` of each note from this path starts, or NULL if it can hold none. */
const char *mp_reader_note_prefix(const mp_reader *reader);

/* Whether the note with this `ref` would have been read, were it still there. */
bool mp_reader_covers(const mp_reader *reader, const char *ref);

void mp_reader_close(mp_reader *reader);

#endif
