/* One page of a store's file: its checksum, and the unused gap in its middle. */
#ifndef MP_SQLITE_PAGE_H
#define MP_SQLITE_PAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bytes.h"

/* The last bytes of each page are ours. A store of format 1 has none such. */
enum { MP_PAGE_SIZE = 4096, MP_PAGE_RESERVE = 16 };

/* The driver's `max_page_count`, which page.c relies on to tell a page's kind. */
enum { MP_MOST_PAGES = 33554431 };

/* Places in the first page: sqlite.org/fileformat.html. */
enum {
    MP_HEADER_JOURNAL = 18,
    MP_HEADER_RESERVE = 20,
    MP_HEADER_PAGE_COUNT = 28,
    MP_HEADER_USER_VERSION = 60,
    MP_HEADER_APPLICATION_ID = 68,
    MP_HEADER_SIZE = 100
};

/* Whether it is a file's first page, by its first 16 bytes. */
bool mp_page_is_first(const uint8_t *page);

void mp_page_zero_gap(uint8_t *page, size_t size);

/* Gives a page its checksum, without changing the one that SQLite has worked out for its frame. It
 * covers the page's number, or one that landed in another's place could show another user's text.
 */
void mp_page_seal(uint8_t *page, int64_t number);

/* The number with which it was sealed, or 0 if it is damaged or has no checksum. */
int64_t mp_page_number(const uint8_t *page);

#endif
