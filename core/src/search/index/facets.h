/* Facets: the terms by which a filter finds memories, for their kind, speaker and metadata. They
 * are postings like those of words, under terms that start with a byte which UTF-8 lacks.
 * All of this is part of the format. */
#ifndef MP_FACETS_H
#define MP_FACETS_H

#include "search/index/index.h"

enum { MP_FACET_MARK = 0xFF, MP_FACET_SIZE = 55 };

/* Compared as bytes. */
typedef struct {
    uint8_t size;
    uint8_t bytes[MP_FACET_SIZE];
} mp_facet;

/* From `first`, and short of `end`. */
typedef struct {
    mp_facet first;
    mp_facet end;
} mp_facet_span;

int mp_facet_compare(const mp_facet *a, const mp_facet *b);

/* The facet alone, and with all that start with it. */
mp_facet_span mp_facet_only(mp_facet facet);
mp_facet_span mp_facet_family(mp_facet facet);

/* With no speaker, what the facets of that kind start with. `kind` is "fact", "turn" or "document".
 */
mp_facet mp_facet_of_kind(const char *kind, const char *speaker);

mp_facet mp_facet_of_hidden(void);

/* Names a place in the metadata. The whole of it is MP_PATH_ROOT. */
typedef uint64_t mp_path;
#define MP_PATH_ROOT UINT64_C(0)
mp_path mp_path_into(mp_path path, const char *key, size_t size);

/* A value has one facet, except that null has none. Within the first three sorts, facets are in the
 * order of their values. */
typedef enum {
    MP_SORT_NUMBER = 'n',
    MP_SORT_TEXT = 's',
    MP_SORT_TIME = 't', /* A text in ISO 8601. */
    MP_SORT_BOOLEAN = 'b',
    MP_SORT_LIST = 'l',     /* With no list or object in it. */
    MP_SORT_COMPOUND = 'c', /* Any other list, or an object. */
    MP_SORT_UNREAD = 'u',   /* Also held by an object whose members were too many to get facets. */
} mp_sort;

/* What all of a place's facets start with, and all of one sort. */
mp_facet mp_facet_of_path(mp_path path);
mp_facet mp_facet_of_sort(mp_path path, mp_sort sort);

/* Whether only values that equal this one have its facet. */
bool mp_facet_identifies(const json_t *value);
mp_facet mp_facet_of_value(mp_path path, const json_t *value);

/* Covers the values of its sort that lie on one side of a number or a text, and perhaps a few more.
 */
mp_facet_span mp_facets_beyond(mp_path path, const json_t *bound, bool is_upward, bool is_strict);
mp_facet_span mp_facets_during(mp_path path, mp_time since, mp_time until);

bool mp_value_as_time(const json_t *value, mp_time *time);

typedef struct {
    int64_t seq;
    mp_facet facet;
} mp_facet_posting;

/* Appends the memory's facets to an array of mp_facet_posting. */
void mp_facets_of(const mp_document *document, mp_buf *postings);

#endif
