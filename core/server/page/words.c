#include "server/page/words.h"

#include <ctype.h>
#include <stdlib.h>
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

const char *words_for_page(const char *template)
{
    static const phrase titles[] = {
        {"memories", "Your memory"},
        {"results", "Search"},
        {"versions", "History"},
        {"chats", "Chats"},
        {"chat", "Chat"},
        {"documents", "Documents"},
        {"compose", "Write"},
        {"try", "Try a message"},
        {"connect", "Connect"},
        {"data", "Your data"},
        {"domains", "Spaces"},
        {"personal_url", "Your personal URL"},
        {"problem", "A problem"},
        {NULL, ""},
    };
    return find(titles, template);
}

static json_t *words_for_import(const char *counts)
{
    long long numbers[3] = {0};
    for (size_t i = 0; i < COUNT(numbers) && counts[0] == '.' && isdigit((unsigned char)counts[1]);
         i++) {
        char *end;
        numbers[i] = strtoll(counts + 1, &end, 10);
        counts = end;
    }
    json_t *added = words_for_memories(numbers[0]);
    json_t *known = words_for_count(numbers[1], "was", "were");
    json_t *skipped = words_for_count(numbers[2], "row", "rows");
    json_t *text = NULL;
    if (added && known && skipped)
        text = json_sprintf("Imported %s.%s%s%s%s%s%s", json_string_value(added),
                            numbers[1] ? " " : "", numbers[1] ? json_string_value(known) : "",
                            numbers[1] ? " here already." : "", numbers[2] ? " " : "",
                            numbers[2] ? json_string_value(skipped) : "",
                            numbers[2] ? " had no text." : "");
    json_decref(added);
    json_decref(known);
    json_decref(skipped);
    return text;
}

json_t *words_for_notice(const char *done)
{
    static const phrase notices[] = {
        {"created", "Your memory is ready. Save your key now: it is the only way back in."},
        {"added", "Remembered."},
        {"sent", "Sent. The service may take a moment to show it."},
        {"known", "That was already remembered."},
        {"declined", "The service chose not to keep that."},
        {"saved", "Saved."},
        {"starred", "Starred. Starred facts come first in your profile."},
        {"unstarred", "The star is off."},
        {"restored", "That version is in use again."},
        {"outdated", "That version is outdated. Bring it back to use or edit it."},
        {"deleted", "Deleted."},
        {"gone", "That was already gone."},
        {"chat-deleted", "The chat was deleted."},
        {"erased", "The memories were erased."},
        {"new-key", "This is your new key. Save it, then turn off the old one below."},
        {"revoked", "Only this key opens your memory now. Give your assistants its URL."},
        {"closed",
         "Your account is closed. Its memories were erased, and its keys no longer work."},
        {"signed-out", "You are signed out."},
        {NULL, ""},
    };
    if (done && strncmp(done, "imported", strlen("imported")) == 0)
        return words_for_import(done + strlen("imported"));
    return json_string(find(notices, done));
}

const char *words_for_status(unsigned status)
{
    return status == 404   ? "Nothing here"
           : status == 429 ? "Too much at once"
           : status < 500  ? "That did not work"
                           : "Something went wrong";
}

json_t *words_as_sentence(const char *clause)
{
    if (!islower((unsigned char)*clause))
        return json_sprintf("%s.", clause);
    return json_sprintf("%c%s.", toupper((unsigned char)*clause), clause + 1);
}

static const char *reword(unsigned status, const json_t *error, bool is_signup)
{
    static const phrase reworded[] = {
        {"missing_key", "Sign in with your key to go on."},
        {"revoked_key", "That key has been turned off. Sign in with a newer one."},
        {"limit_reached", "Your memory is full. Delete something to make room."},
        {"not_found", "It may have been deleted, or the address may be wrong."},
        {"unsupported", "That cannot be done on this server."},
        {"too_large", "That is more than this server takes at once. Send it in smaller parts."},
        {0},
    };
    /* Its own words would be about the operator's key and settings. */
    if (status == 502 || count_of(error, "status"))
        return is_set(error, "outcome_unknown")
                   ? "The service that holds your memories did not confirm that. Check whether it "
                     "was done before you try again."
                   : "The service that holds your memories failed or refused. Try again later, or "
                     "tell whoever runs this server.";
    if (is_signup && same_text(error_code(error), "too_large"))
        return "That is more than this server takes at once from a sign-up. Send it in smaller "
               "parts.";
    if (strstr(error_message(error), "this key is over") == error_message(error))
        return "You have sent a lot in a short time. Wait a minute, and try again.";
    return find(reworded, status == 401 ? text_of(error, "service_code") : error_code(error));
}

json_t *words_for_error(unsigned status, const json_t *error, bool is_signup)
{
    const char *message = error_message(error), *plain = text_of(error, "plain");
    const char *reworded = plain ? NULL : reword(status, error, is_signup);
    bool is_technical = strchr(message, '`') || strstr(message, "--");
    if (reworded)
        return json_pack("{ssss}", "text", reworded, "detail", "");
    if (plain || is_technical)
        return json_pack("{ssss}", "text", plain ? plain : "The server could not do that.",
                         "detail", message);
    return json_pack("{soss}", "text", words_as_sentence(message), "detail", "");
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

json_t *words_for_count(long long count, const char *one, const char *several)
{
    json_t *number = words_for_number(count);
    json_t *text =
        number ? json_sprintf("%s %s", json_string_value(number), count == 1 ? one : several)
               : NULL;
    json_decref(number);
    return text;
}

json_t *words_for_memories(long long count)
{
    return words_for_count(count, "memory", "memories");
}

/* A date with no time is kept as its midnight in UTC. Not every backend or result says which it
 * was, and a real time is all but never that one to the microsecond. */
static bool is_day(const char *time_of_day)
{
    const char *rest = time_of_day + strspn(time_of_day, "T0:.");
    return !*rest || same_text(rest, "Z");
}

json_t *words_for_date(const char *timestamp)
{
    struct tm date = {0};
    char month[16];
    const char *rest = timestamp ? strptime(timestamp, "%Y-%m-%d", &date) : NULL;
    if (!rest || !strftime(month, sizeof month, "%b", &date))
        return json_null();
    size_t size = is_day(rest) ? (size_t)(rest - timestamp) : strlen(timestamp);
    return json_pack("{ss%so}", "iso", timestamp, size, "text",
                     json_sprintf("%d %s %d", date.tm_mday, month, date.tm_year + 1900));
}

json_t *words_cut(const char *text, size_t size)
{
    if (strnlen(text, size + 1) <= size)
        return json_string(text);
    size_t end = size;
    while (end > size / 2 && text[end] != ' ')
        end--;
    end = text[end] == ' ' ? end : size;
    while (end && ((unsigned char)text[end] & 0xC0) == 0x80)
        end--;
    return json_sprintf("%.*s…", (int)end, text);
}
