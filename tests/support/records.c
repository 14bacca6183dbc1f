#include "support/records.h"

#include <check.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void save_bytes(const void *bytes, size_t size)
{
    FILE *file = fopen(RECORDS_FILE, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void add_quoted(mp_buf *out, const char *text)
{
    for (; *text; text++)
        mp_buf_add(out, *text == '\'' ? "\"" : *text == '`' ? "'" : text, 1);
}

void save_records(const char *text)
{
    mp_buf bytes = {0};
    add_quoted(&bytes, text);
    save_bytes(mp_buf_text(&bytes), bytes.size);
    mp_buf_free(&bytes);
}

bool next_record(mp_reader *reader, mp_record *record, mp_error *err)
{
    bool ok = mp_reader_next(reader, record, err);
    while (ok && record->is_gap)
        ok = mp_reader_next(reader, record, err);
    return ok;
}

static json_t *read_pass(mp_reader *reader, mp_error *err)
{
    json_t *memories = json_array();
    for (mp_record record; next_record(reader, &record, err);) {
        if (!record.memory)
            return memories;
        json_array_append_new(memories, record.memory);
    }
    json_decref(memories);
    return NULL;
}

json_t *read_records(mp_error *err)
{
    mp_reader *reader = mp_reader_open(RECORDS_FILE, (mp_reader_options){0}, err);
    json_t *memories = reader ? read_pass(reader, err) : NULL;
    if (memories) {
        ck_assert_int_eq(mp_reader_position(reader), mp_reader_size(reader));
        ck_assert(mp_reader_rewind(reader, err));
        json_t *again = read_pass(reader, err);
        ck_assert(json_equal(memories, again));
        json_decref(again);
    }
    mp_reader_close(reader);
    return memories;
}

void expect_records(const char *expected)
{
    mp_error err = {0};
    mp_buf text = {0};
    add_quoted(&text, expected);
    json_t *wanted = json_loads(mp_buf_text(&text), JSON_ALLOW_NUL, NULL);
    ck_assert_msg(wanted, "the test's own JSON is wrong: %.900s", expected);
    json_t *memories = read_records(&err);
    ck_assert_msg(memories, "refused: %s", err.message);
    mp_buf_truncate(&text, 0);
    mp_json_dump(&text, memories);
    ck_assert_msg(json_equal(memories, wanted), "got %.900s\nnot %.900s", text.data, expected);
    json_decref(memories);
    json_decref(wanted);
    mp_buf_free(&text);
}

void expect_refusal(mp_code code, int line, const char *words)
{
    mp_error err = {0};
    char place[32];
    (void)snprintf(place, sizeof place, "line %d: ", line);
    ck_assert_msg(!read_records(&err), "accepted, rather than: %s", words);
    ck_assert_msg(mp_text_starts_with(err.message, place) && strstr(err.message, words),
                  "got \"%s\", not %s%s", err.message, place, words);
    ck_assert_str_eq(mp_code_name(err.code), mp_code_name(code));
}
