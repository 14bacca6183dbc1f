#include "server/page/words.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

#include "server/errors.h"

typedef struct {
    const char *name, *text;
} phrase;

static const char *find(const phrase *phrases, const char *name)
{
    while (phrases->name && !same_text(phrases->name, name))
        phrases++;
    return phrases->text;
}

const char *words_for_notice(const char *done)
{
    static const phrase notices[] = {
        {"created", "Your memory is ready. Save your key now: it is the only way back in."},
        {"added", "Remembered."},
        {"sent", "Sent. The service may take a moment to show it."},
        {"known", "That was already remembered."},
        {"declined", "The service chose not to keep that."},
        {"saved", "Saved."},
        {"deleted", "Deleted."},
        {"gone", "That memory was already gone."},
        {"erased", "Everything was erased."},
        {"new-key", "This is your new key. Save it, then turn off the old one below."},
        {"revoked", "Only this key opens your memory now. Give your assistants its URL."},
        {"closed", "Your account is closed. Its memories and keys are gone."},
        {"signed-out", "You are signed out."},
        {NULL, ""},
    };
    return find(notices, done);
}

const char *words_for_status(unsigned status)
{
    return status == 404   ? "Nothing here"
           : status == 429 ? "Too much at once"
           : status < 500  ? "That did not work"
                           : "Something went wrong";
}

/* The library's messages are clauses, joined by semicolons. */
static json_t *as_sentence(const char *message)
{
    if (!islower((unsigned char)*message))
        return json_sprintf("%s.", message);
    return json_sprintf("%c%s.", toupper((unsigned char)*message), message + 1);
}

json_t *words_for_error(unsigned status, const json_t *error)
{
    static const phrase reworded[] = {
        {"missing_key", "Sign in with your key to go on."},
        {"limit_reached", "Your memory is full. Delete something to make room."},
        {"conflict", "Another memory already says exactly that."},
        {0},
    };
    /* Its own words would be about the operator's key and settings. */
    if (status == 502 || count_of(error, "status"))
        return json_string(is_set(error, "outcome_unknown")
                               ? "The service that holds your memories did not confirm that. Check "
                                 "whether it was done before you try again."
                               : "The service that holds your memories failed or refused. Try "
                                 "again later, or tell whoever runs this server.");
    const char *text =
        find(reworded, status == 401 ? text_of(error, "service_code") : error_code(error));
    return text ? json_string(text) : as_sentence(error_message(error));
}

json_t *words_for_number(long long number)
{
    if (number < 1000)
        return json_sprintf("%lld", number);
    json_t *thousands = words_for_number(number / 1000);
    json_t *text =
        thousands ? json_sprintf("%s,%03lld", json_string_value(thousands), number % 1000) : NULL;
    json_decref(thousands);
    return text;
}

json_t *words_for_memories(long long count)
{
    json_t *number = words_for_number(count);
    json_t *text = number ? json_sprintf("%s %s", json_string_value(number),
                                         count == 1 ? "memory" : "memories")
                          : NULL;
    json_decref(number);
    return text;
}

json_t *words_for_date(const char *timestamp)
{
    struct tm date = {0};
    char month[16];
    if (!timestamp || !strptime(timestamp, "%Y-%m-%d", &date) ||
        !strftime(month, sizeof month, "%b", &date))
        return json_string("");
    return json_sprintf("%d %s %d", date.tm_mday, month, date.tm_year + 1900);
}
