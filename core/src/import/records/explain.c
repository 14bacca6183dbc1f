#include "import/records/explain.h"

#include <string.h>

#include "base/text.h"

typedef struct {
    const char *start;
    const char *message;
} clue;

#define NO_COMMENTS "JSON has no comments; remove this one"
#define NO_NUMBER "JSON has no NaN or Infinity; write null instead"
#define PYTHON "this is a printed Python value, not JSON; write it with json.dump()"

static const clue not_records[] = {
    {"```", "this is a Markdown code fence; remove it and the one that closes it"},
    {"#", NO_COMMENTS},
    {"//", NO_COMMENTS},
    {"/*", NO_COMMENTS},
    {0},
};

static const clue not_values[] = {
    {"{'", PYTHON},     {"None", PYTHON},    {"NaN", NO_NUMBER},  {"Infinity", NO_NUMBER},
    {"#", NO_COMMENTS}, {"//", NO_COMMENTS}, {"/*", NO_COMMENTS}, {0},
};

static const char *recognise(const char *text, const clue *clues)
{
    while (clues->start && !mp_text_starts_with(text, clues->start))
        clues++;
    return clues->message;
}

bool mp_explain_cut(const char *inside, mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "the file ends inside %s, so it was cut short; export or copy it again", inside);
}

bool mp_explain_stray(const mp_source *source, bool in_list, mp_error *err)
{
    const char *text = mp_source_text(source);
    const char *message = recognise(text, not_records);
    if (message)
        return mp_fail(err, MP_INVALID_ARGUMENT, "%s", message);
    if (!in_list && strcspn(text, ",;\t") < strcspn(text, "\r\n"))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "this looks like CSV or plain text, not JSON; name its `format`: --format "
                       "csv, facts or document");
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "expected a JSON object; write each memory as {\"content\": \"...\"}%s",
                   in_list ? "" : ", or for text name a `format`: --format facts or document");
}

static const char *recognise_mistake(const char *at)
{
    if (*at != ',')
        return recognise(at, not_values);
    char next = at[1 + strspn(at + 1, " \t\r\n")];
    return next == '}' || next == ']' ? "a comma has nothing after it; remove it" : NULL;
}

static bool explain_syntax(mp_source *source, size_t start, const mp_json_reading *reading,
                           mp_error *err)
{
    const char *text = mp_source_text(source);
    const char *end = text + mp_source_ready(source);
    const char *fault = text + start + reading->position;
    bool in_string = false;
    bool escaped = false;
    for (const char *next = text + start; next <= fault && next < end;) {
        const char *at = next;
        int32_t c = mp_text_next(&next, end);
        const char *mistake = in_string ? NULL : recognise_mistake(at);
        if (in_string && c >= 0 && c < ' ' && c != '\n' && c != '\r')
            mistake = "a string holds a raw tab or control character; escape it, as in \\t";
        if (c < 0 || mistake) {
            mp_source_take(source, (size_t)(at - text));
            return mistake ? mp_fail(err, MP_INVALID_ARGUMENT, "%s", mistake)
                           : mp_fail_as_not_utf8(*at, err);
        }
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    mp_source_take(source, start);
    if (*fault == '{' || *fault == '\n' || *fault == '\r')
        mp_error_set(err, MP_INVALID_ARGUMENT,
                     "not valid JSON: a closing quote, a closing brace or a comma is missing");
    else
        mp_error_set(err, MP_INVALID_ARGUMENT, "not valid JSON at byte %zu: %s", reading->position,
                     mp_json_fault_text(reading->fault));
    mp_error_prefix(err, "correct or remove what starts here, which is ");
    return false;
}

bool mp_explain_fault(mp_source *source, size_t at, const mp_json_reading *reading, mp_error *err)
{
    if (reading->fault == MP_JSON_NO_MEMORY)
        return mp_no_memory(err);
    if (reading->fault == MP_JSON_TOO_DEEP)
        return mp_fail(err, MP_TOO_LARGE, "the JSON is nested over the limit of 64 levels");
    if (reading->fault == MP_JSON_REPEATED_KEY)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "an object in the record has the same key twice; keep one");
    if (reading->fault != MP_JSON_CUT_SHORT)
        return explain_syntax(source, at, reading, err);
    if (at + reading->position < MP_JSON_MAX_SIZE)
        return mp_explain_cut("the record that starts here", err);
    return mp_fail(err, MP_TOO_LARGE,
                   "the record is over the limit of 32 MiB; split it, or if it wraps a list of "
                   "memories, call the list \"items\"");
}
