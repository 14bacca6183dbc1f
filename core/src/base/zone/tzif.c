/* The format of the system's zone files: RFC 8536, from version 2, which is of 2005. */
#include <string.h>

#include "base/bytes.h"
#include "base/zone/table.h"

enum { HEADER_SIZE = 44, COUNTS_AT = 20, TYPE_SIZE = 6, LONGEST_RULE = 127 };

/* A header, and the data after it. */
typedef struct {
    size_t transitions;
    size_t types;
    const uint8_t *data;
    const uint8_t *end;
} section;

static bool find_section(const uint8_t *at, const uint8_t *end, size_t time_size, section *found)
{
    enum { UT_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, TRANSITIONS, TYPES, LETTERS, COUNTS };
    const size_t sizes[COUNTS] = {1, 1, time_size + 4, time_size + 1, TYPE_SIZE, 1};
    uint64_t counts[COUNTS];
    uint64_t size = HEADER_SIZE;
    if (end - at < HEADER_SIZE || memcmp(at, "TZif", 4) != 0 || at[4] < '2')
        return false;
    for (size_t i = 0; i < COUNTS; i++) {
        counts[i] = (uint64_t)mp_big_endian(at + COUNTS_AT + 4 * i, 4);
        size += counts[i] * sizes[i];
    }
    if (size > (uint64_t)(end - at) || !counts[TYPES])
        return false;
    *found = (section){(size_t)counts[TRANSITIONS], (size_t)counts[TYPES], at + HEADER_SIZE,
                       at + (size_t)size};
    return true;
}

static bool read_transitions(mp_zone *zone, section from)
{
    const uint8_t *type_numbers = from.data + 8 * from.transitions;
    const uint8_t *types = type_numbers + from.transitions;
    bool ok = mp_zone_add_transition(zone, INT64_MIN, (int32_t)mp_big_endian(types, 4));
    for (size_t i = 0; ok && i < from.transitions; i++)
        ok = type_numbers[i] < from.types &&
             mp_zone_add_transition(
                 zone, mp_big_endian(from.data + 8 * i, 8),
                 (int32_t)mp_big_endian(types + (size_t)type_numbers[i] * TYPE_SIZE, 4));
    return ok;
}

/* It stands on a line of its own. If that is empty, the last offset holds. */
static bool read_rule(mp_zone *zone, const uint8_t *at, const uint8_t *end)
{
    char text[LONGEST_RULE + 1] = "";
    const uint8_t *last = at < end && *at++ == '\n' ? memchr(at, '\n', (size_t)(end - at)) : NULL;
    if (!last || last - at > LONGEST_RULE)
        return false;
    memcpy(text, at, (size_t)(last - at));
    return !*text || mp_zone_rule_parse(text, &zone->rule);
}

bool mp_zone_from_tzif(const void *bytes, size_t size, mp_zone **zone, mp_error *err)
{
    const uint8_t *end = (const uint8_t *)bytes + size;
    section narrow;
    section wide;
    *zone = NULL;
    if (!find_section(bytes, end, 4, &narrow) || !find_section(narrow.end, end, 8, &wide))
        return true;
    mp_zone *made = mp_zone_new(1 + wide.transitions, 0, err);
    if (!made)
        return false;
    if (read_transitions(made, wide) && read_rule(made, wide.end, end))
        *zone = made;
    else
        mp_zone_free(made);
    return true;
}
