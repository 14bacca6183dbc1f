/* Whether the user said what a model claims. */
#include <stdlib.h>
#include <utf8proc.h>

#include "backends/own/extraction/extraction.h"
#include "base/array.h"
#include "base/ascii.h"
#include "base/text.h"
#include "chat/words.h"
#include "search/text/date_words.h"
#include "search/text/words.h"

/* A text without its case and its spaces. */
typedef struct {
    mp_buf letters; /* Of int32_t. */
    mp_buf places;  /* Of mp_span: where each stands. */
} squeezed;

static void squeeze(squeezed *out, mp_span text)
{
    mp_buf_truncate(&out->letters, 0);
    mp_buf_truncate(&out->places, 0);
    for (const char *at = text.start, *end = at + text.size; at < end;) {
        const char *start = at;
        int32_t c = mp_text_next(&at, end);
        if (c < 0 || mp_is_space(c))
            continue;
        c = c == u'’' || c == u'‘' ? '\'' : c == u'“' || c == u'”' ? '"' : utf8proc_tolower(c);
        mp_buf_add(&out->letters, &c, sizeof c);
        mp_buf_add(&out->places, &(mp_span){start, (size_t)(at - start)}, sizeof(mp_span));
    }
}

static bool release(squeezed *text)
{
    bool ok = !text->letters.failed && !text->places.failed;
    mp_buf_free(&text->letters);
    mp_buf_free(&text->places);
    return ok;
}

/* Letters without case do not count, since in Chinese no space ends a word. */
static bool is_in_word(int32_t c)
{
    utf8proc_category_t kind = utf8proc_category(c);
    return kind == UTF8PROC_CATEGORY_LL || kind == UTF8PROC_CATEGORY_ND;
}

static bool is_inside_word(const squeezed *text, size_t at)
{
    const int32_t *letters = MP_ITEMS(int32_t, text->letters);
    const mp_span *places = MP_ITEMS(mp_span, text->places);
    return at && at < MP_LENGTH(int32_t, text->letters) &&
           places[at - 1].start + places[at - 1].size == places[at].start &&
           is_in_word(letters[at - 1]) && is_in_word(letters[at]);
}

static bool find(const squeezed *text, const squeezed *quote, mp_span *words)
{
    size_t length = MP_LENGTH(int32_t, quote->letters);
    const mp_span *places = MP_ITEMS(mp_span, text->places);
    for (size_t at = 0; !text->letters.failed && !text->places.failed &&
                        at + length <= MP_LENGTH(int32_t, text->letters);
         at++) {
        if (memcmp(MP_ITEMS(int32_t, text->letters) + at, quote->letters.data,
                   quote->letters.size) != 0 ||
            is_inside_word(text, at) || is_inside_word(text, at + length))
            continue;
        const mp_span *last = &places[at + length - 1];
        *words = (mp_span){places[at].start, (size_t)(last->start - places[at].start) + last->size};
        return true;
    }
    return false;
}

bool mp_brief_find_quote(const json_t *brief, const json_t *quote, const json_t **turn,
                         mp_span *words)
{
    const json_t *turns = json_object_get(brief, "turns");
    squeezed wanted = {0};
    squeezed text = {0};
    size_t telling = 0;
    squeeze(&wanted, (mp_span){json_is_string(quote) ? json_string_value(quote) : "",
                               json_string_length(quote)});
    for (size_t i = 0; i < MP_LENGTH(int32_t, wanted.letters); i++)
        telling += utf8proc_category(MP_ITEMS(int32_t, wanted.letters)[i]) <= UTF8PROC_CATEGORY_NO;
    *turn = NULL;
    /* A letter or a full stop stands in any turn. */
    for (size_t i = json_array_size(turns); telling > 1 && !*turn && i-- > 0;) {
        if (!mp_json_flag(json_array_get(turns, i), "is_users"))
            continue;
        squeeze(&text, mp_json_span(json_array_get(turns, i), "text"));
        *turn = find(&text, &wanted, words) ? json_array_get(turns, i) : NULL;
    }
    bool ok = release(&wanted);
    return release(&text) && ok;
}

enum { MOST_DIGITS = 40 };

/* A run of digits, with any marks between them: 1,200.50 or 9:45 or 2026-03-02. */
typedef struct {
    mp_span span;
    char digits[MOST_DIGITS + 1]; /* Without the marks, and without zeros before them. */
} number;

static bool next_number(const char **at, const char *marks, number *found)
{
    const char *start = *at + strcspn(*at, MP_DIGITS);
    const char *end = start + strspn(start, MP_DIGITS);
    while (*end && strchr(marks, *end) && strspn(end + 1, MP_DIGITS))
        end += 1 + strspn(end + 1, MP_DIGITS);
    size_t size = 0;
    for (const char *c = start; c < end && size < MOST_DIGITS; c++) {
        if (strchr(MP_DIGITS, *c) && (size || *c != '0'))
            found->digits[size++] = *c;
    }
    found->digits[size] = '\0';
    found->span = (mp_span){start, (size_t)(end - start)};
    *at = end;
    return end > start;
}

/* 1200 stands in "1,200" and in "1 200", and 45 in "9:45". */
static bool stands_in(const number *wanted, const char *text)
{
    static const char *const readings[] = {"", ".,':", ".,': -"};
    number next;
    for (size_t i = 0; i < MP_COUNT(readings); i++) {
        for (const char *at = text; next_number(&at, readings[i], &next);) {
            if (strcmp(next.digits, wanted->digits) == 0)
                return true;
        }
    }
    return false;
}

static bool is_backed(const number *wanted, const json_t *brief, const json_t *replaced)
{
    const json_t *lists[] = {json_object_get(brief, "turns"), replaced};
    for (size_t k = 0; k < MP_COUNT(lists); k++) {
        for (size_t i = 0; i < json_array_size(lists[k]); i++) {
            if (stands_in(wanted, mp_json_text(json_array_get(lists[k], i), "text")))
                return true;
        }
    }
    return false;
}

static bool is_month(const char *word)
{
    int month = mp_word_month(word) - 1;
    for (const mp_date_words *in = NULL;
         month < 0 && (in = mp_date_words_next(in, ~(mp_languages)0));)
        mp_phrase_find(in->months, (const char *const[]){word, "", ""}, &month);
    return month >= 0;
}

static bool is_beside_month(const char *text, mp_span digits)
{
    enum { NEAR = 6 }; /* "2nd of ", " 14, " */
    const char *end = text + strlen(text);
    mp_plain_word word;
    for (const char *at = text; mp_plain_word_next(&at, end, &word);) {
        ptrdiff_t gap =
            at <= digits.start ? digits.start - at : word.span.start - (digits.start + digits.size);
        if (gap >= 0 && gap <= NEAR && is_month(word.text))
            return true;
    }
    return false;
}

/* 2026-03-02, 2026-03, 2.3.2026 or 3/2/2026. */
static bool is_whole_date(mp_span run)
{
    long parts[4] = {0};
    size_t count = 0;
    for (const char *at = run.start; at < run.start + run.size && count < MP_COUNT(parts);
         at += strspn(at, MP_DIGITS) + 1)
        parts[count++] = strspn(at, MP_DIGITS) <= 4 ? strtol(at, NULL, 10) : 0;
    bool is_iso = parts[0] >= 1900 && parts[0] <= 2200 && run.start[4] == '-' && parts[1] >= 1 &&
                  parts[1] <= 12;
    return (is_iso && (count == 2 || (count == 3 && parts[2] <= 31))) ||
           (count == 3 && parts[0] <= 31 && parts[1] <= 31 && parts[2] >= 1900 && parts[2] <= 2200);
}

static bool is_part_of_date(const char *text, const number *part, mp_time said_at)
{
    enum { NEAR_YEARS = 10 };
    static const char *const units[] = {"年", "月", "日", "년", "월", "일"};
    long value = part->span.size <= 4 ? strtol(part->digits, NULL, 10) : 0;
    bool may_be = (value >= 1 && value <= 31) || (value >= 1900 && value <= 2200);
    for (size_t i = 0; may_be && i < MP_COUNT(units); i++) {
        if (mp_text_starts_with(part->span.start + part->span.size, units[i]))
            return true;
    }
    return may_be && (labs(value - mp_time_date(said_at).year) <= NEAR_YEARS ||
                      is_beside_month(text, part->span));
}

bool mp_brief_backs_numbers(const json_t *brief, const json_t *replaced, const char *text,
                            mp_time said_at)
{
    number run;
    number part;
    for (const char *at = text; next_number(&at, ".,':/-", &run);) {
        if (is_whole_date(run.span) || is_backed(&run, brief, replaced))
            continue;
        for (const char *in = run.span.start; in < at && next_number(&in, ".,'", &part);) {
            bool is_full_hour =
                !*part.digits && part.span.start > run.span.start; /* "At 9" is 9:00. */
            if (!is_full_hour && !is_backed(&part, brief, replaced) &&
                !is_part_of_date(text, &part, said_at))
                return false;
        }
    }
    return true;
}
