#include "server/parse.h"

#include <sodium.h>
#include <stdlib.h>

static const char REPLACEMENT[] = {'\\', 'u', 'f', 'f', 'f', 'd'};
enum { ESCAPE_SIZE = sizeof REPLACEMENT, HIGH_HALF = 0xD8, LOW_HALF = 0xDC };

static _Thread_local bool has_run_out;

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    has_run_out |= !memory;
    return memory;
}

void parse_set_up(void)
{
    json_set_alloc_funcs(allocate, free);
}

/* When an allocation fails, jansson may leave a byte out of a string and go on, which could turn
 * one account's name into another's. */
json_t *parse_whole(const char *text, size_t size, size_t flags, json_error_t *failure)
{
    has_run_out = false;
    json_t *value = json_loadb(text, size, flags, failure);
    if (!has_run_out)
        return value;
    json_decref(value);
    if (failure)
        *failure = (json_error_t){0};
    return NULL;
}

/* HIGH_HALF or LOW_HALF if the text starts with the escape of one, or else 0. */
static int half_at(const char *text, size_t size)
{
    unsigned char unit[2];
    if (size < ESCAPE_SIZE || text[0] != '\\' || text[1] != 'u' ||
        sodium_hex2bin(unit, sizeof unit, text + 2, 4, NULL, NULL, NULL) != 0)
        return 0;
    int half = unit[0] & 0xFC;
    return half == HIGH_HALF || half == LOW_HALF ? half : 0;
}

static bool mend(char *text, size_t size)
{
    bool is_mended = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\\')
            continue;
        int half = half_at(text + i, size - i);
        size_t next = i + ESCAPE_SIZE;
        if (half == HIGH_HALF && half_at(text + next, size - next) == LOW_HALF) {
            i = next;
        } else if (half) {
            memcpy(text + i, REPLACEMENT, ESCAPE_SIZE);
            is_mended = true;
        }
        i++; /* What is escaped may be a backslash. */
    }
    return is_mended;
}

json_t *parse_sent(const char *text, size_t size, size_t flags, bool *is_mended,
                   json_error_t *failure)
{
    *is_mended = false;
    json_t *value = parse_whole(text, size, flags, failure);
    if (!value && size && json_error_code(failure) == json_error_invalid_syntax) {
        char *copy = malloc(size);
        *is_mended = copy && mend(memcpy(copy, text, size), size);
        if (*is_mended)
            value = parse_whole(copy, size, flags, failure);
        if (!copy)
            failure->text[0] = '\0';
        free(copy);
    }
    return value;
}

size_t parse_count_values(const char *text, size_t size)
{
    size_t count = 0;
    bool is_in_string = false;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            i += text[i] == '\\';
        else
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count;
}

bool may_be_mended(const json_t *value)
{
    return json_is_string(value) && strstr(json_string_value(value), "\xEF\xBF\xBD");
}
