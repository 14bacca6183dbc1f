#include "store/sqlite/page.h"

#include <string.h>

#include "base/bytes.h"
#include "base/error.h"

enum { COVERED = MP_PAGE_SIZE - MP_PAGE_RESERVE };

bool mp_page_is_first(const uint8_t *page)
{
    static const char magic[] = "SQLite format 3";
    return memcmp(page, magic, sizeof magic) == 0;
}

/* A b-tree page has one, between its cell pointers and its cells. Other pages start with a page
 * number, whose first byte is below 2 since the driver caps the file's size. */
void mp_page_zero_gap(uint8_t *page, size_t size)
{
    bool is_interior = page[0] == 2 || page[0] == 5;
    size_t start = (is_interior ? 12U : 8U) + 2 * (size_t)mp_big_endian(page + 3, 2);
    size_t end = (size_t)mp_big_endian(page + 5, 2);
    if ((is_interior || page[0] == 10 || page[0] == 13) && start < end && end <= size)
        memset(page + start, 0, end - start);
}

/* What other tools rewrite as they copy a database, and no answer rests on. The format and the
 * application's id are checked by their values. */
static void zero_changing_fields(uint8_t *page)
{
    static const uint8_t fields[][2] = {
        {MP_HEADER_JOURNAL, 3}, {24, 8}, {40, 4}, {MP_HEADER_USER_VERSION, 12}, {92, 8}};
    for (size_t i = 0; i < MP_COUNT(fields); i++)
        memset(page + fields[i][0], 0, fields[i][1]);
}

/* Each round can be undone, so a change within one word always changes the sum. */
static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return state << 29 | state >> 35;
}

/* Six sums side by side keep the multiplier busy. */
static uint64_t checksum(const uint8_t *page)
{
    enum { LANES = 6 };
    _Static_assert(COVERED % (8 * LANES) == 0, "the lanes cover the page");
    uint8_t copy[COVERED];
    uint64_t sums[LANES] = {1, 2, 3, 4, 5, 6};
    memcpy(copy, page, COVERED);
    if (mp_page_is_first(copy))
        zero_changing_fields(copy);
    mp_page_zero_gap(copy, COVERED);
    for (const uint8_t *at = copy; at < copy + COVERED; at += 8 * LANES) {
#pragma GCC unroll 6
        for (size_t i = 0; i < LANES; i++)
            sums[i] = mix(sums[i], mp_little_endian(at + 8 * i));
    }
    for (size_t i = 1; i < LANES; i++)
        sums[0] = mix(sums[0], sums[i]);
    return sums[0];
}

/* A page is sealed on its way into the WAL, so that any program may copy it on into the file.
 * SQLite has summed it by then, as `a += x + b; b += y + a` over pairs of words. The last two words
 * take back what the checksum adds to that. */
void mp_page_seal(uint8_t *page, int64_t number)
{
    uint32_t old[4];
    uint32_t new[4];
    uint64_t sum = checksum(page) ^ (uint64_t)number;
    memcpy(old, page + COVERED, sizeof old);
    for (size_t i = 0; i < sizeof sum; i++)
        page[COVERED + i] = (uint8_t)(sum >> 8 * i);
    memcpy(new, page + COVERED, sizeof new);
    uint32_t x = new[0] - old[0];
    uint32_t y = new[1] - old[1];
    new[2] -= 2 * x + y;
    new[3] -= x + y;
    memcpy(page + COVERED, new, sizeof new);
}

int64_t mp_page_number(const uint8_t *page)
{
    uint64_t number = mp_little_endian(page + COVERED) ^ checksum(page);
    return number <= MP_MOST_PAGES ? (int64_t)number : 0;
}
