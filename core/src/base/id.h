/* UUIDs, random or derived from other values. */
#ifndef MP_ID_H
#define MP_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[16];
} mp_id;

typedef struct {
    char text[37];
} mp_id_text;

/* Version 7: it starts with the time, so new ids land together in an index. */
mp_id mp_id_new(void);

/* Many at little more than the cost of one, and in ascending order. */
enum { MP_IDS_AT_ONCE = 256 };
void mp_ids_new(mp_id *ids, size_t count);

/* Version 8: a hash of `parent` and the bytes, the same on every machine. */
mp_id mp_id_derive(mp_id parent, const void *bytes, size_t size);

/* The same for a string. NULL counts as an empty one. */
mp_id mp_id_derive_text(mp_id parent, const char *text);

bool mp_id_parse(const char *text, mp_id *id);
mp_id_text mp_id_format(mp_id id);

#endif
