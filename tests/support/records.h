/* Files for the import reader, and what it makes of them. To spare backslashes, JSON is written
 * here with ' for ", and with ` for '. */
#ifndef TESTS_RECORDS_H
#define TESTS_RECORDS_H

#include "import/reader.h"

#define RECORDS_FILE "memories.json"

void save_bytes(const void *bytes, size_t size);
void save_records(const char *text);

/* Adds `text` with its quotes put right. */
void add_quoted(mp_buf *out, const char *text);

/* Every memory in the file, or NULL. Also checks that a second pass gives the same. */
json_t *read_records(mp_error *err);

/* `expected` is an array of the file's memories. */
void expect_records(const char *expected);

/* The reader refuses the file at `line`, with a message that holds `words`. */
void expect_refusal(mp_code code, int line, const char *words);

/* mp_reader_next(), past any gaps. */
bool next_record(mp_reader *reader, mp_record *record, mp_error *err);

#endif
