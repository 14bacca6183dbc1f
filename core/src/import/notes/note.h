/* A Markdown or text file: one document, or a fact for each of its entries.
 *
 * Each has the `ref` "file:PATH#NAME", so that importing again finds what has changed or gone. */
#ifndef MP_NOTE_H
#define MP_NOTE_H

#include "import/reader.h"
#include "import/records/date.h"

typedef enum { MP_NOTE_BY_SHAPE, MP_NOTE_FACTS, MP_NOTE_DOCUMENT } mp_note_form;

typedef struct {
    const char *text; /* Valid UTF-8, with LF for line ends. */
    size_t size;
    const char *path; /* Absolute, or NULL. */
    const char *name; /* A path or a file's name, for the title and the format, or NULL. */
    mp_note_form form;
    mp_date_style *dates;
} mp_note_source;

/* Starts as {0}. */
typedef struct {
    json_t *entries; /* Each is `{memory, line}`. */
    json_t *front_matter;
    json_t *owner; /* Its `user_id` alone: an `email` there is more likely a contact's. */
    size_t next;
} mp_note;

/* Drops any earlier note. */
bool mp_note_open(mp_note *note, const mp_note_source *source, mp_error *err);

bool mp_note_has_more(const mp_note *note);
void mp_note_next(mp_note *note, mp_record *record);
void mp_note_close(mp_note *note);

/* Appends how the refs of a path's notes start. False if the path was too long, and its end has
 * become a hash. */
bool mp_note_add_path(mp_buf *ref, const char *path);

#endif
