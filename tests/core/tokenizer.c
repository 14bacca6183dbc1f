/* Which spellings find which, from the stored text to the hit. */
#include <stdlib.h>

#include "base/text.h"
#include "search/text/fold.h"
#include "search/text/tokenizer.h"
#include "search/text/words.h"
#include "support/corpus.h"
#include "support/suite.h"

static const char *const texts[] = {
    [0] = "下周三把发票寄到新办公室",
    [1] = "請求書は毎月末に送ってください",
    [2] = "Доставка только по субботам",
    [3] = "환불은 카드로 받습니다",
    [4] = "Aime la crème brûlée",
    [5] = "plan: gold, can't use wi-fi v2.1",
    [6] = "gift wrap \xEF\xBF\xBD please",
    [7] = "ส่งใบแจ้งหนี้ทุกวันศุกร์",
    [8] = "Will prefers oolong",
    [9] = "To be or not to be",
    [10] = "Ana’s children went to Łódź via Hauptstraße",
    [11] = "Writes C++ for 1,000 hours 🍕",
    [12] = "Writes C and v2.4",
    [13] = "집에 고양이가 있다",
    [14] = "May lives in the US",
    [15] = "新しいiPhoneとガス",
    [16] = "मुझे किताब पसंद है",
    [17] = "مُحَمَّد Αθήνα",
    [18] = "理发在明天",
};

static const struct {
    const char *query;
    const char *order;
} searches[] = {
    {"发票", "0"},
    {"办公室", "0"},
    {"票", "0"},
    {"室", "0"},
    {"发票寄到哪里？", "0 18"},
    {"請求書", "1"},
    {"доставка", "2"},
    {"СУББОТА", "2"},
    {"환불", "3"},
    {"환불을", "3"},
    {"\u1112\u116A\u11AB\u1107\u116E\u11AF", "3"}, /* The same word, as separate letters. */
    {"집은", "13"},
    {"creme", "4"},
    {"CRE\u0300ME", "4"},
    {"plan: gold", "5"},
    {"wi-fi", "5"},
    {"WiFi", "5"},
    {"v2.1", "5 12 11"},
    {"v2.4", "12 5"},
    {"can't", "5"},
    {"can’t", "5"},
    {"\"gold", "5"},
    {"gold AND", "5"},
    {"ｇｏｌｄ", "5"},
    {"go\u00ADld", "5"},
    {"(*)", ""},
    {"", ""},
    {"\xEF\xBF\xBD", ""},
    {"gift", "6"},
    {"ใบแจ้งหนี้", "7"},
    {"Will", "8"},
    {"What does Will drink?", "8"},
    {"what does will drink", "8"},
    {"Will I drink?", ""},
    {"Who is May?", "14"},
    {"May I sing?", ""},
    {"taxes in the US", "14"},
    {"send us taxes", ""},
    {"not be", "9"},
    {"ana", "10"},
    {"child", "10"},
    {"going", "10"},
    {"lodz", "10"},
    {"hauptstrasse", "10"},
    {"c++", "11 12"},
    {"1000", "11"},
    {"🍕", "11"},
    {"iphone", "15"},
    {"ｶﾞｽ", "15"},
    {"カス", ""},
    {"किताब", "16"},
    {"محمد", "17"},
    {"ΑΘΗΝΑ", "17"},
};

START_TEST(a_query_finds_its_memory)
{
    mp_db *db = corpus_open();
    for (size_t i = 0; i < MP_COUNT(texts); i++)
        corpus_add(db, 1, &(mp_document){.seq = (int64_t)i, .content = texts[i]}, 1);
    const char *order = corpus_order(db, CORPUS_QUERY(1, searches[_i].query));
    ck_assert_msg(strcmp(order, searches[_i].order) == 0, "%s found [%s]", searches[_i].query,
                  order);
    corpus_close(db);
}
END_TEST

START_TEST(a_mebibyte_of_anything_is_findable_at_both_ends)
{
    static const char *const fillers[] = {"x", "é", "a-", "1.", "\u0301", "发", "ﷺ", "a'", "ab "};
    mp_buf text = {0};
    mp_buf_puts(&text, "headword ");
    while (text.size < 1 << 20)
        mp_buf_puts(&text, fillers[_i]);
    mp_buf_puts(&text, " tailword");
    mp_db *db = corpus_open();
    corpus_add(db, 1, &(mp_document){.content = text.data}, 1);
    corpus_add(db, 2, (mp_document[]){{0, 0, .content = "headword"}, {1, 0, .content = "tailword"}},
               2);
    ck_assert_str_eq(corpus_order(db, CORPUS_QUERY(1, "tailword")), "0");
    ck_assert_str_eq(corpus_order(db, CORPUS_QUERY(2, text.data)), "1 0");
    ck_assert_int_le(corpus_sql(db, "SELECT max(length(term)) FROM posting"), MP_WORD_MAX);
    corpus_close(db);
    mp_buf_free(&text);
}
END_TEST

static bool is_sound(void *context, const mp_token *token)
{
    (void)context;
    return token->size && token->size <= MP_WORD_MAX && strlen(token->text) == token->size &&
           mp_text_is_valid(token->text, token->size);
}

START_TEST(random_text_gives_only_sound_tokens)
{
    static const char *const pieces[] = {"a",
                                         "Z",
                                         "7",
                                         "-",
                                         ".",
                                         "'",
                                         "'t",
                                         "+",
                                         "#",
                                         " ",
                                         "é",
                                         "发",
                                         "の",
                                         "환",
                                         "은",
                                         "ก",
                                         "\u0E49",
                                         "\u0301",
                                         "\u200D",
                                         "㍿",
                                         "🍕",
                                         "и",
                                         "wwwwwwwwwwwwwwwwwwwww"};
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        mp_buf text = {0};
        mp_buf folded = {0};
        for (int count = rand_r(&seed) % 40; count > 0; count--)
            mp_buf_puts(&text, pieces[rand_r(&seed) % MP_COUNT(pieces)]);
        mp_fold(&folded, mp_buf_text(&text), text.size);
        ck_assert_msg(mp_tokenize(mp_buf_text(&folded), folded.size, is_sound, NULL), "%s",
                      text.data);
        mp_buf_free(&text);
        mp_buf_free(&folded);
    }
}
END_TEST

START_TEST(word_lists_match_whole_words)
{
    ck_assert(mp_word_is_stop("a") && mp_word_is_stop("yourselves") && !mp_word_is_stop("tea"));
    ck_assert(mp_word_in("is", "this is") && !mp_word_in("is", "this isle"));
    ck_assert_str_eq(mp_word_base("wrote"), "write");
    ck_assert_int_eq(mp_word_month("sept"), 9);
    ck_assert_int_eq(mp_word_month("marble"), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tokenizer");
    TCase *tests = add_case(suite, "tokenizer");
    tcase_add_loop_test(tests, a_query_finds_its_memory, 0, MP_COUNT(searches));
    tcase_add_loop_test(tests, a_mebibyte_of_anything_is_findable_at_both_ends, 0, 9);
    tcase_add_test(tests, random_text_gives_only_sound_tokens);
    tcase_add_test(tests, word_lists_match_whole_words);
    return suite;
}
