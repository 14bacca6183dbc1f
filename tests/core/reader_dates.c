/* The import reader: spellings of a date. */
#include "support/records.h"
#include "support/suite.h"

#define DAY "2024-03-15"
#define MINUTE "2024-03-15T15:04:00Z"

static const struct {
    const char *json;
    const char *instant;
} spellings[] = {
    {"'2024-03-15'", DAY},
    {"'2024/03/15'", DAY},
    {"'2024-3-15'", DAY},
    {"' 2024.03.15 '", DAY},
    {"'15 March 2024'", DAY},
    {"'15-MAR-2024'", DAY},
    {"'Friday, March 15th, 2024'", DAY},
    {"'15.03.2024'", DAY},
    {"'15/3/2024'", DAY},
    {"'03/15/2024'", DAY},
    {"'2024年3月15日'", DAY},
    {"'20240315'", DAY},
    {"20240315", DAY},
    {"'3/15/2024 12:00:00 AM'", "2024-03-15T00:00:00Z"},
    {"'Mar 15, 2024 3:04 PM'", MINUTE},
    {"'Mar. 15, 2024, 3:04\\u202fp.m.'", MINUTE},
    {"'3:04 pm on 15 March, 2024'", MINUTE},
    {"'15:04 15-03-2024'", MINUTE},
    {"'Fri, 15 Mar 2024 15:04:00 GMT'", MINUTE},
    {"'Fri, 15 Mar 2024 08:04:00 -0700'", MINUTE},
    {"'15 Mar 2024 11:04 EDT'", MINUTE},
    {"'Fri Mar 15 15:04:00 2024'", MINUTE},
    {"'Fri Mar 15 14:04:00 -0100 2024'", MINUTE},
    {"'Fri Mar 15 2024 16:04:00 GMT+0100 (Central European Standard Time)'", MINUTE},
    {"'2024-03-15 15:04:00 UTC'", MINUTE},
    {"'2024-03-15 20:34:00 +05:30'", MINUTE},
    {"'2024-03-15 16:04:00 +0100 CET'", MINUTE},
    {"'2024-03-15 17:04 UTC+2'", MINUTE},
    {"'2024-03-15T16:04:00+01:00[Europe/Paris]'", MINUTE},
    {"'20240315T150400Z'", MINUTE},
    {"20240315150400", MINUTE},
    {"1710515040", MINUTE},
    {"'1710515040'", MINUTE},
    {"1710515040000", MINUTE},
    {"1710515040000000", MINUTE},
    {"1710515040000000000", MINUTE},
    {"'1710515040000000000'", MINUTE},
    {"1710515040.25", "2024-03-15T15:04:00.250Z"},
    {"'1710515040.123456'", "2024-03-15T15:04:00.123456Z"},
    {"'2024-03-15T08:04:00.123456-07:00'", "2024-03-15T15:04:00.123456Z"},
    {"'15 March 2024 12 PM'", "2024-03-15T12:00:00Z"},
    {"'03/03/2024'", "2024-03-03"},
    {"'1 Sept 2024'", "2024-09-01"},
};

static const struct {
    const char *json;
    const char *words;
} refused[] = {
    {"'01/02/2024'", "\"01/02/2024\" is ambiguous, as the day or the month"},
    {"'1.2.2024 10:00'", "the day or the month"},
    {"'15/03/24'", "four-digit year"},
    {"'15 Mar 24'", "four-digit year"},
    {"'2023-02-29'", "not a date"},
    {"'13/13/2024'", "not a date"},
    {"'2024-15-03'", "not a date"},
    {"'March 2024'", "not a date"},
    {"'May June 2024'", "not a date"},
    {"'yesterday'", "not a date"},
    {"'2024-03-15 25:00'", "not a date"},
    {"'2024-03-15 15:04 AM'", "not a date"},
    {"'2024-03-15 15:04 CST'", "not a date"},
    {"'15 March 2024 3:00-5:00'", "not a date"},
    {"'15 March 2024 44 BC'", "not a date"},
    {"'2024-03-15\\u0000x'", "not a date"},
    {"'0001-01-01 00:00 +0100'", "not a date"},
    {"2024", "not a date"},
    {"45366", "not a date"},
    {"-5", "not a date"},
    {"1e300", "not a date"},
    {"true", "not a date"},
    {"'999999999999999999999999'", "not a date"},
};

static void save_date(const char *json)
{
    mp_buf text = {0};
    mp_buf_printf(&text, "{'content':'x','created_at':%s}", json);
    save_records(text.data);
    mp_buf_free(&text);
}

START_TEST(a_date_with_one_meaning_is_read)
{
    mp_buf expected = {0};
    mp_buf_printf(&expected, "[{'content':'x','timestamp':'%s'}]", spellings[_i].instant);
    save_date(spellings[_i].json);
    expect_records(expected.data);
    mp_buf_free(&expected);
}
END_TEST

START_TEST(any_other_date_is_refused)
{
    save_date(refused[_i].json);
    expect_refusal(MP_INVALID_ARGUMENT, 1, refused[_i].words);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reader_dates");
    TCase *tests = add_case(suite, "dates");
    tcase_add_loop_test(tests, a_date_with_one_meaning_is_read, 0, MP_COUNT(spellings));
    tcase_add_loop_test(tests, any_other_date_is_refused, 0, MP_COUNT(refused));
    return suite;
}
