/* Most changes to the bytes of JSON only break its syntax, so half of them stay inside a value. */
#include "support/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* clang-format off */
static const char *const odd_values[] = {
    "null", "true", "false", "0", "-1", "1", "0.5", "1e308", "-1e308", "2147483648",
    "9223372036854775807", "-9223372036854775808", "[]", "{}", "[null]", "[{}]", "[[]]", "\"\"",
    "\" \"", "\"\\u0000\"", "\"\\ud800\"", "\"ana\"", "\"ben\"", "\"xroom:a\"", "\"${key}\"",
    "\"${mine}\"", "\"${theirs}\"", "[\"${mine}\",\"${theirs}\"]", "\"0001-01-01\"",
    "\"9999-12-31T23:59:59.999999Z\"",
};
/* clang-format on */

/* Where the value that starts at `at` ends, near enough. */
static size_t end_of_value(const uint8_t *data, size_t size, size_t at)
{
    bool in_string = false;
    for (int depth = 0; at < size && data[at] != '\n'; at++) {
        if (in_string && data[at] == '\\')
            at++;
        else if (data[at] == '"')
            in_string = !in_string;
        else if (!in_string && (data[at] == '[' || data[at] == '{'))
            depth++;
        else if (!in_string && !depth && strchr(",]}", data[at]))
            break;
        else if (!in_string && (data[at] == ']' || data[at] == '}'))
            depth--;
    }
    return at < size ? at : size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint8_t value[512];
    size_t from = size ? (seed >> 10) % size : 0;
    const uint8_t *colon = seed & 1 ? memmem(data + from, size - from, "\":", 2) : NULL;
    if (!colon)
        return LLVMFuzzerMutate(data, size, capacity);

    size_t start = (size_t)(colon - data) + 2, end = end_of_value(data, size, start);
    size_t length = end - start;
    if (seed & 2 && length > 2 && length < sizeof value && data[start] == '"') {
        length = --end - ++start;
        length = LLVMFuzzerMutate(memcpy(value, data + start, length), length, sizeof value);
    } else {
        const char *odd = odd_values[(seed >> 2) % MP_COUNT(odd_values)];
        length = strlen(odd);
        memcpy(value, odd, length);
    }
    if (start + length + size - end > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, value, length);
    return start + length + size - end;
}
