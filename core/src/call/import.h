/* What the files of an import share. */
#ifndef MP_CALL_IMPORT_H
#define MP_CALL_IMPORT_H

#include "base/id.h"
#include "call/flow.h"
#include "import/reader.h"
#include "import/spill_map.h"

/* A batch is one transaction, and other calls wait for it. */
enum { MP_BATCH_RECORDS = 5000 };

typedef struct {
    size_t file;
    int64_t line; /* Or an index in the list. */
} mp_record_place;

typedef struct mp_import {
    json_t *domains;   /* As keys, those whose memories a local model has yet to embed. */
    json_t *args;      /* The operation's. The task's own are one batch. */
    mp_reader *reader; /* NULL when the records are the list in `args`. */
    mp_buf upload;     /* The reader's file, if that is in memory. */
    bool redacts;
    bool limits_quotes;
    json_t *chat;        /* For redacting: `{thread, seen, said?}`, as of the last turn. */
    const mp_zone *zone; /* For a list's times. A reader has seen to its own. */
    size_t listed;       /* How many of that list have been read. */

    bool is_storing;
    bool is_at_end;
    bool has_notes;
    json_t *first_domain;
    mp_spill_map seen; /* Each domain's ids, refs and owners so far. */
    mp_id chain;       /* A hash of the turns so far that have no id or ref. */
    mp_id whole;       /* And of them all, once they have been checked. */
    mp_record_place places[MP_BATCH_RECORDS];
    json_t *cursor; /* Among the stored notes. */

    int64_t imported;
    int64_t duplicates;
    int64_t updated;
    int64_t removed;
} mp_import;

/* import_records.c */

/* Puts the place before the message. Returns false. */
bool mp_import_blame(const mp_import *import, mp_record_place place, mp_error *err);

/* Checks a record, by itself and against those before it, and makes it an item of a batch. */
bool mp_import_prepare(mp_import *import, const mp_record *record, mp_error *err);

/* Whether a note that was read had this stored memory's `ref`. */
bool mp_import_has_note(mp_import *import, const json_t *memory, bool *has, mp_error *err);

/* import_notes.c */

/* Forgets the notes that an earlier import of this path stored, and that are no longer there. */
mp_step mp_import_remove_missing(mp_call *call);

/* import.c */

mp_step mp_import_finish(mp_call *call);

#endif
