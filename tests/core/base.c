/* The small pieces that everything else trusts. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/id.h"
#include "base/text.h"
#include "import/spill_map.h"
#include "support/client.h"

static const char *normalised(const char *text)
{
    mp_time time = 0;
    return mp_time_parse(text, &time, NULL) ? jsonf("%s", mp_time_format(time).text) : "refused";
}

START_TEST(times_are_read_in_iso_8601_and_written_in_utc)
{
    static const char *const cases[][2] = {
        {"2024-02-29", "2024-02-29T00:00:00Z"},
        {"2026-03-02t08:15z", "2026-03-02T08:15:00Z"},
        {"2026-03-02 08:15:00,5", "2026-03-02T08:15:00.500Z"},
        {"2026-03-02T08:15:00.1234567-0530", "2026-03-02T13:45:00.123456Z"},
        {"2026-01-01T00:00:00+14", "2025-12-31T10:00:00Z"},
        {"0001-01-01", "0001-01-01T00:00:00Z"},
        {"9999-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z"},
        {"0001-01-01T00:00+01:00", "refused"},
        {"2100-02-29", "refused"},
        {"2026-03-02T24:00", "refused"},
        {"2026-03-02T08:15:00.", "refused"},
        {"2026-03-02T08:15Z ", "refused"},
        {"2026-3-2", "refused"},
        {"", "refused"},
    };
    for (size_t i = 0; i < MP_COUNT(cases); i++)
        ck_assert_str_eq(normalised(cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(the_calendar_agrees_with_libc)
{
    unsigned seed = 1;
    for (int i = 0; i < 5000; i++) {
        time_t seconds = ((time_t)rand_r(&seed) - 200000000) * 97;
        char expected[32];
        mp_time back = 0;
        (void)strftime(expected, sizeof expected, "%FT%TZ", gmtime(&seconds));
        ck_assert_str_eq(jsonf("%s", mp_time_format(seconds * MP_SECOND).text), expected);
        ck_assert(mp_time_parse(expected, &back, NULL) && back == seconds * MP_SECOND);
    }
}
END_TEST

START_TEST(only_a_well_formed_uuid_is_an_id)
{
    mp_id id;
    ck_assert(mp_id_parse("7C1E0B52-aaaa-4bbb-8ccc-000000000009", &id));
    ck_assert_str_eq(jsonf("%s", mp_id_format(id).text), "7c1e0b52-aaaa-4bbb-8ccc-000000000009");
    ck_assert(!mp_id_parse("7c1e0b52aaaa-4bbb-8ccc-000000000009-", &id));
    ck_assert(!mp_id_parse("7c1e0b52-aaaa-4bbb-8ccc-00000000000g", &id));
    ck_assert(!mp_id_parse("7c1e0b52-aaaa-4bbb-8ccc-0000000000091", &id));
}
END_TEST

START_TEST(numbers_are_written_with_the_digits_they_need)
{
    static const char *const texts[] = {"[0.1,1.5]", "[0.30000000000000004]"};
    for (size_t i = 0; i < MP_COUNT(texts); i++) {
        mp_buf out = {0};
        mp_json_dump(&out, parsed(texts[i]));
        ck_assert_str_eq(out.data, texts[i]);
        mp_buf_free(&out);
    }
}
END_TEST

START_TEST(an_error_message_is_always_printable)
{
    mp_error err;
    mp_error_set(&err, MP_CONFLICT, "a\n\x1b\xff%s", repeated("é", 1000));
    mp_error_prefix(&err, "line %d: ", 7);
    ck_assert(mp_text_is_valid(err.message, strlen(err.message)));
    ck_assert(mp_text_starts_with(err.message, "line 7: a???é"));
}
END_TEST

START_TEST(a_spill_map_of_any_size_finds_the_same_clashes)
{
    mp_spill_map map = mp_spill_map_new((size_t)4 << _i, NULL);
    mp_error err;
    for (uint64_t i = 0; i < 2000; i++) {
        bool clashes = false;
        uint64_t key = i % 1000;
        ck_assert(mp_spill_map_add(&map, key * UINT64_C(0x9E3779B97F4A7C15), key % 10 ? key : i,
                                   &clashes, &err));
        ck_assert_int_eq(clashes, i >= 1000 && key % 10 == 0);
        ck_assert_uint_le(map.slot_count, map.max_slots);
    }
    ck_assert_int_eq(map.file >= 0, map.max_slots < 2000);
    mp_spill_map_free(&map);
}
END_TEST

START_TEST(a_spill_map_that_cannot_have_its_file_says_what_to_do)
{
    mp_spill_map map = mp_spill_map_new(4, "/dev/null");
    mp_error err;
    bool clashes = false;
    ck_assert(mp_spill_map_add(&map, 1, 0, &clashes, &err));
    ck_assert(mp_spill_map_add(&map, 2, 0, &clashes, &err));
    ck_assert(!mp_spill_map_add(&map, 3, 0, &clashes, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "set TMPDIR"));
    mp_spill_map_free(&map);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("base");
    TCase *tests = add_case(suite, "base");
    tcase_add_test(tests, times_are_read_in_iso_8601_and_written_in_utc);
    tcase_add_test(tests, the_calendar_agrees_with_libc);
    tcase_add_test(tests, only_a_well_formed_uuid_is_an_id);
    tcase_add_test(tests, numbers_are_written_with_the_digits_they_need);
    tcase_add_test(tests, an_error_message_is_always_printable);
    tcase_add_loop_test(tests, a_spill_map_of_any_size_finds_the_same_clashes, 0, 11);
    tcase_add_test(tests, a_spill_map_that_cannot_have_its_file_says_what_to_do);
    return suite;
}
