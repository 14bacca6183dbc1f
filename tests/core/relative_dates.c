#include "search/text/question.h"
#include "support/client.h"

/* Asked on Wednesday 10 January 2024. No days means that it names no period. */
static const struct {
    const char *query;
    const char *first_day;
    const char *last_day;
} cases[] = {
    {"What did I eat yesterday?", "2024-01-09", "2024-01-09"},
    {"yesterday's lunch", "2024-01-09", "2024-01-09"},
    {"today", "2024-01-10", "2024-01-10"},
    {"last night", "2024-01-09", "2024-01-09"},
    {"the day before yesterday", "2024-01-08", "2024-01-08"},
    {"3 days ago", "2024-01-07", "2024-01-07"},
    {"a couple of days ago", "2024-01-08", "2024-01-08"},
    {"last Tuesday", "2024-01-09", "2024-01-09"},
    {"last Wednesday", "2024-01-03", "2024-01-03"},
    {"this Friday", "2024-01-12", "2024-01-12"},
    {"this week", "2024-01-08", "2024-01-14"},
    {"Last week", "2024-01-01", "2024-01-07"},
    {"last weekend", "2024-01-06", "2024-01-07"},
    {"two weeks ago", "2023-12-24", "2023-12-30"},
    {"last month", "2023-12-01", "2023-12-31"},
    {"two months ago", "2023-11-01", "2023-11-30"},
    {"this year", "2024-01-01", "2024-12-31"},
    {"a year ago", "2023-01-01", "2023-12-31"},
    {"in the past week", "2024-01-03", "2024-01-10"},
    {"the last 3 days", "2024-01-07", "2024-01-10"},
    {"the last week of August 2023", "2023-08-01", "2023-08-31"},
    {"what is on tomorrow", "2024-01-11", "2024-01-11"},
    {"next week", "2024-01-15", "2024-01-21"},
    {"in 3 days", "2024-01-13", "2024-01-13"},
    {"Was habe ich gestern gegessen?", "2024-01-09", "2024-01-09"},
    {"Was ist übermorgen?", "2024-01-12", "2024-01-12"},
    {"Was war vor drei Tagen?", "2024-01-07", "2024-01-07"},
    {"Qu'est-ce que j'ai fait la semaine dernière ?", "2024-01-01", "2024-01-07"},
    {"¿Qué tengo mañana?", "2024-01-11", "2024-01-11"},
    {"O que fiz no mês passado?", "2023-12-01", "2023-12-31"},
    {"Cosa ho fatto ieri?", "2024-01-09", "2024-01-09"},
    {"Wat heb ik volgende week?", "2024-01-15", "2024-01-21"},
    {"Что я делал вчера?", "2024-01-09", "2024-01-09"},
    {"Guten Morgen, wie geht es dir?", NULL, NULL},
    {"my last name", NULL, NULL},
    {"the last one", NULL, NULL},
    {"this day job", NULL, NULL},
    {"long ago", NULL, NULL},
    {"99999 years ago", NULL, NULL},
};

static mp_time time_of(const char *text)
{
    mp_time time = 0;
    ck_assert(mp_time_parse(text, &time, NULL));
    return time;
}

static bool holds(const mp_question *question, mp_time time)
{
    return mp_periods_lag(&question->periods, time, time) == 0;
}

START_TEST(a_phrase_names_exactly_its_days)
{
    mp_error err;
    mp_question question;
    ck_assert(mp_question_read(&question, cases[_i].query, time_of("2024-01-10T15:30"), &err));
    ck_assert_uint_eq(question.periods.count, cases[_i].first_day != NULL);
    if (cases[_i].first_day) {
        mp_time start = time_of(cases[_i].first_day);
        mp_time end = time_of(cases[_i].last_day) + MP_DAY;
        ck_assert(!holds(&question, start - 1) && holds(&question, start));
        ck_assert(holds(&question, end - 1) && !holds(&question, end));
    }
    mp_question_free(&question);
}
END_TEST

START_TEST(a_day_comes_before_the_hour_after_it)
{
    mempin_client *client = open_client("{'path':':memory:','domain':'ana'}");
    run(client, "write", "{'content':'Cooked soup.','timestamp':'2024-03-10T19:00:00Z'}");
    run(client, "write", "{'content':'Cooked rice.','timestamp':'2024-03-11T00:10:00Z'}");
    const json_t *found = run(client, "search", "{'query':'cooked on 10 March 2024'}");
    ck_assert_str_eq(joined(at(found, "items"), "content"), "Cooked soup.|Cooked rice.");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("relative_dates");
    tcase_add_loop_test(add_case(suite, "relative_dates"), a_phrase_names_exactly_its_days, 0,
                        MP_COUNT(cases));
    tcase_add_test(add_case(suite, "ranking"), a_day_comes_before_the_hour_after_it);
    return suite;
}
