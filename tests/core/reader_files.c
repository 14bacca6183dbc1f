/* The import reader: layouts, encodings, damage and limits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "support/records.h"
#include "support/suite.h"

#define BOM "\xEF\xBB\xBF"
#define TEA "{'content':'Thé 🍵 \\'}]\\\\','concepts':['a']}"
#define MAIL "{'content':'发票','metadata':{'items':[{'x':1}]}}"
#define BOTH "[" TEA "," MAIL "]"

static const struct {
    const char *before, *between, *after;
} layouts[] = {
    {"", "\n", "\n"},
    {"", "\n", ""},
    {"", "\r\n", "\r\n"},
    {"", "\r", "\r"},
    {"\n \t\n", "  \n\n\n", "\n\n"},
    {"", "", ""},
    {"", ",\n", ",\n"},
    {"", "\n" BOM, ""},
    {"[", ",", "]"},
    {"[\r\n  ", ",\r\n  ", "\r\n]\r\n"},
    {"[", "]\n[]\n[", "]"},
    {"{'items':[", ",", "],'next_cursor':null}"},
    {"{ 'count' : 2 ,\n 'Results' :\n[", ",", "] }"},
    {"{'info':{'v':[1]},'MEMORIES':[", ",", "],'errors':[]}"},
    {"{'items':[", "]}\n{'items':[]}\n{'items':[", "]}"},
};

typedef enum { UTF8, UTF16_LE, UTF16_BE, ENCODINGS } encoding;

static void add_unit(mp_buf *out, int32_t unit, encoding to)
{
    uint8_t bytes[] = {unit & 0xFF, unit >> 8, unit & 0xFF};
    mp_buf_add(out, bytes + (to == UTF16_BE), 2);
}

/* In UTF-16, ^ stands for half a surrogate pair. */
static void save_encoded(const char *quoted, encoding to, bool bom)
{
    mp_buf text = {0};
    mp_buf wide = {0};
    mp_buf_puts(&text, bom ? BOM : "");
    add_quoted(&text, quoted);
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        int32_t c = mp_text_next(&at, end);
        if (c >= 0x10000) {
            add_unit(&wide, 0xD800 + ((c - 0x10000) >> 10), to);
            c = 0xDC00 + (c & 0x3FF);
        }
        add_unit(&wide, c == '^' ? 0xD83C : c, to);
    }
    const mp_buf *bytes = to == UTF8 ? &text : &wide;
    save_bytes(mp_buf_text(bytes), bytes->size);
    mp_buf_free(&text);
    mp_buf_free(&wide);
}

static void repeat(mp_buf *out, const char *text, int times)
{
    while (times-- > 0)
        mp_buf_puts(out, text);
}

START_TEST(every_layout_reads_the_same_in_every_encoding)
{
    mp_buf text = {0};
    mp_buf_printf(&text, "%s" TEA "%s" MAIL "%s", layouts[_i].before, layouts[_i].between,
                  layouts[_i].after);
    for (int form = 0; form < 2 * ENCODINGS; form++) {
        save_encoded(text.data, form / 2, form % 2);
        expect_records(BOTH);
    }
    mp_buf_free(&text);
}
END_TEST

START_TEST(an_empty_file_has_no_records)
{
    static const char *const empty[] = {"", "\n", " \r\n", "[]", "{'results': []}"};
    for (size_t i = 0; i < MP_COUNT(empty); i++) {
        for (int form = 0; form < 2 * ENCODINGS; form++) {
            save_encoded(empty[i], form / 2, form % 2);
            expect_records("[]");
        }
    }
}
END_TEST

/* Each shift puts another byte of the repeated text at the edge of a read. */
START_TEST(characters_and_escapes_survive_the_edge_of_a_read)
{
    mp_buf text = {0};
    mp_buf_printf(&text, "[{'content':'%*s", _i, "");
    repeat(&text, "🍵\\'\\\\", 20000);
    mp_buf_puts(&text, "'}," TEA "]");
    for (encoding to = UTF8; to < ENCODINGS; to++) {
        save_encoded(text.data, to, false);
        expect_records(text.data);
    }
    mp_buf_free(&text);
}
END_TEST

START_TEST(records_know_their_line_and_whether_they_were_repaired)
{
    save_encoded("\r\n{'content':'a ^'}\r\n\r\n{\n'content':'b'\n}\r{'content':'c \\udc00'}", _i,
                 true);
    expect_records("[{'content':'a \\ufffd'},{'content':'b'},{'content':'c \\ufffd'}]");
    mp_error err = {0};
    mp_reader *reader = mp_reader_open(RECORDS_FILE, (mp_reader_options){0}, &err);
    static const int lines[] = {2, 4, 7};
    for (size_t i = 0; i < MP_COUNT(lines); i++) {
        mp_record record;
        ck_assert(next_record(reader, &record, &err));
        ck_assert_int_eq(record.line, lines[i]);
        ck_assert_int_eq(record.repaired, i != 1);
        json_decref(record.memory);
    }
    mp_reader_close(reader);
}
END_TEST

START_TEST(a_repaired_owner_marks_the_records_that_inherit_it)
{
    save_records("{'user_id':'a\\ud83c','items':[{'content':'x'}]}");
    mp_error err = {0};
    mp_record record;
    mp_reader *reader = mp_reader_open(RECORDS_FILE, (mp_reader_options){0}, &err);
    ck_assert(next_record(reader, &record, &err));
    ck_assert(record.repaired);
    json_decref(record.memory);
    mp_reader_close(reader);
}
END_TEST

static const struct {
    const char *text;
    int line;
    const char *words;
} damaged[] = {
    {"content,domain\ntea,ana\n", 1, "looks like CSV"},
    {"'content';'domain'\n", 1, "looks like CSV"},
    {"Likes tea\n", 1, "expected a JSON object"},
    {"[\n'tea', 'milk']", 2, "expected a JSON object"},
    {"[[" TEA "]]", 1, "expected a JSON object"},
    {TEA "\n]", 2, "expected a JSON object"},
    {"\x1F\x8B\x08\x08", 1, "compressed"},
    {"SQLite format 3", 1, "database"},
    {TEA "\n// more\n" MAIL, 2, "no comments"},
    {"{'content':'NaN, }',\n'score':NaN}", 2, "no NaN"},
    {"{'content':'x',\n'concepts':['a',\n]}", 2, "a comma has nothing after it"},
    {"{'content':'a\tb'}", 1, "raw tab"},
    {"{`results`: []}", 1, "json.dump"},
    {TEA "\n{'content':'cut sh", 2, "cut short"},
    {"[" TEA ",\n" MAIL, 2, "cut short"},
    {"{'items':[\n" TEA "]", 2, "cut short"},
    {TEA "\n{'content':'open'\n" MAIL "\n", 2, "closing brace"},
    {TEA "\n{'content':'open}\n" MAIL "\n", 2, "closing quote"},
    {"{'items':[\n" TEA ",\n{'content':tea}]}", 3, "not valid JSON"},
    {"{'items':[" TEA "],\n7}", 2, "expected a key"},
    {TEA "\n{\n'content':'cr\xE8me'}", 3, "0xE8 is not valid UTF-8"},
    {"{'content':'x','domain':'ana','domain':'ben'}", 1, "same key twice"},
    {"{'items':[" TEA "],'archived':[" MAIL "]}", 1, "\"archived\" would be left out"},
};

START_TEST(damage_is_refused_with_its_line)
{
    save_records(damaged[_i].text);
    expect_refusal(MP_INVALID_ARGUMENT, damaged[_i].line, damaged[_i].words);
}
END_TEST

START_TEST(a_code_fence_is_named)
{
    static const char fenced[] = "```json\n[]\n```";
    save_bytes(fenced, strlen(fenced));
    expect_refusal(MP_INVALID_ARGUMENT, 1, "Markdown code fence");
}
END_TEST

START_TEST(broken_wide_text_is_refused)
{
    save_bytes("\xFF\xFE\n\0{\0}\0\n\0{", 11);
    expect_refusal(MP_INVALID_ARGUMENT, 3, "middle of a UTF-16 character");
    save_bytes("\xFF\xFE\0\0{\0\0\0", 8);
    expect_refusal(MP_INVALID_ARGUMENT, 1, "UTF-32");
    save_encoded("{'content':'\\^'}", UTF16_LE, true);
    expect_refusal(MP_INVALID_ARGUMENT, 1, "not valid");
}
END_TEST

START_TEST(no_part_of_a_file_passes_for_the_whole)
{
    mp_buf text = {0};
    add_quoted(&text, "{'count':2,'results':" BOTH ",'user_id':'ana'}");
    for (size_t size = 1; size < text.size; size++) {
        save_bytes(text.data, size);
        expect_refusal(MP_INVALID_ARGUMENT, 1, "cut short");
    }
    mp_buf_free(&text);
}
END_TEST

/* jansson is the judge: whatever is accepted has one record for each element that it finds. */
START_TEST(random_damage_is_refused_or_loses_no_record)
{
    static const char marks[] = "{}[]\",:\\\n\0\xFF a1";
    unsigned seed = 1;
    int accepted = 0;
    for (int round = 0; round < 2000; round++) {
        mp_buf text = {0};
        add_quoted(&text, "[" TEA ",{'memory':'m','user_id':7,'date':'1 May 2024'}," MAIL "]");
        for (int hits = 1 + round % 2; hits > 0; hits--) {
            size_t at = rand_r(&seed) % text.size;
            text.data[at] = marks[rand_r(&seed) % (sizeof marks - 1)];
        }
        save_bytes(text.data, text.size);
        mp_error err = {0};
        json_t *memories = read_records(&err);
        json_t *whole = json_loadb(text.data, text.size, 0, NULL);
        if (!memories)
            ck_assert_msg(mp_text_starts_with(err.message, "line "), "%s", err.message);
        else if (whole)
            ck_assert_uint_eq(json_array_size(memories), json_array_size(whole));
        accepted += memories && whole;
        json_decref(memories);
        json_decref(whole);
        mp_buf_free(&text);
    }
    ck_assert_int_gt(accepted, 50);
}
END_TEST

static void save_large(const char *before, const char *between, const char *after)
{
    mp_buf text = {0};
    add_quoted(&text, before);
    for (int i = 0; i < 33; i++) {
        memset(mp_buf_grow(&text, 1 << 20), 'x', 1 << 20);
        add_quoted(&text, between);
    }
    add_quoted(&text, after);
    save_bytes(text.data, text.size);
    mp_buf_free(&text);
}

START_TEST(a_record_has_limits)
{
    save_large(TEA "\n{'content':'", "", "'}");
    expect_refusal(MP_TOO_LARGE, 2, "32 MiB");
    mp_buf text = {0};
    mp_buf_puts(&text, "{'content':'x','deep':");
    repeat(&text, "[", 100000);
    repeat(&text, "]", 100000);
    mp_buf_puts(&text, "}");
    save_records(text.data);
    expect_refusal(MP_TOO_LARGE, 1, "64 levels");
    mp_buf_free(&text);
}
END_TEST

START_TEST(a_wrapper_may_be_larger_than_a_record_but_may_not_hide_its_owner)
{
    save_large("{'items':[{'content':'", "'},\n{'content':'", "x'}],'user_id':'ana'}");
    expect_refusal(MP_INVALID_ARGUMENT, 34, "move it before the list");
}
END_TEST

START_TEST(a_pipe_is_not_opened)
{
    mp_error err = {0};
    ck_assert_ptr_null(mp_reader_open("missing.json", (mp_reader_options){0}, &err));
    ck_assert_int_eq(err.code, MP_NOT_FOUND);
    ck_assert_ptr_nonnull(strstr(err.message, "missing.json"));
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ck_assert_ptr_null(mp_reader_open("pipe", (mp_reader_options){0}, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "not a regular file"));
}
END_TEST

START_TEST(a_file_that_changes_is_refused)
{
    mp_error err = {0};
    mp_record record;
    save_records(TEA);
    mp_reader *reader = mp_reader_open(RECORDS_FILE, (mp_reader_options){0}, &err);
    save_records(TEA MAIL);
    ck_assert(!mp_reader_next(reader, &record, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "changed"));
    ck_assert(!mp_reader_rewind(reader, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "changed"));
    mp_reader_close(reader);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reader_files");
    TCase *tests = add_case(suite, "files");
    tcase_add_loop_test(tests, every_layout_reads_the_same_in_every_encoding, 0, MP_COUNT(layouts));
    tcase_add_test(tests, an_empty_file_has_no_records);
    tcase_add_loop_test(tests, characters_and_escapes_survive_the_edge_of_a_read, 0, 8);
    tcase_add_loop_test(tests, records_know_their_line_and_whether_they_were_repaired, UTF16_LE,
                        ENCODINGS);
    tcase_add_test(tests, a_repaired_owner_marks_the_records_that_inherit_it);
    tcase_add_loop_test(tests, damage_is_refused_with_its_line, 0, MP_COUNT(damaged));
    tcase_add_test(tests, a_code_fence_is_named);
    tcase_add_test(tests, broken_wide_text_is_refused);
    tcase_add_test(tests, no_part_of_a_file_passes_for_the_whole);
    tcase_add_test(tests, random_damage_is_refused_or_loses_no_record);
    tcase_add_test(tests, a_record_has_limits);
    tcase_add_test(tests, a_wrapper_may_be_larger_than_a_record_but_may_not_hide_its_owner);
    tcase_add_test(tests, a_pipe_is_not_opened);
    tcase_add_test(tests, a_file_that_changes_is_refused);
    return suite;
}
