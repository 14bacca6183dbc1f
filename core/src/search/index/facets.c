#include "search/index/facets.h"

#include <math.h>

#include "base/hash.h"
#include "search/text/tokenizer.h"

/* Bounds what large metadata costs a write. A filter then has to read those memories' rows. */
enum { MOST_MEMBERS = 32 };

/* A longer text is cut, and a hash tells it from others that start alike. */
enum { TEXT_KEPT = 32 };

_Static_assert((int)MP_FACET_SIZE <= (int)MP_WORD_MAX, "a sweep takes a longer term for damage");

static void add(mp_facet *facet, const void *bytes, size_t size)
{
    memcpy(facet->bytes + facet->size, bytes, size);
    facet->size = (uint8_t)(facet->size + size);
}

static void add_byte(mp_facet *facet, unsigned byte)
{
    facet->bytes[facet->size++] = (uint8_t)byte;
}

/* The high byte first, so that bytes compare as numbers do. */
static void add_word(mp_facet *facet, uint64_t word)
{
    for (int shift = 56; shift >= 0; shift -= 8)
        add_byte(facet, (uint8_t)(word >> shift));
}

int mp_facet_compare(const mp_facet *a, const mp_facet *b)
{
    int order = memcmp(a->bytes, b->bytes, a->size < b->size ? a->size : b->size);
    return order ? order : a->size - b->size;
}

mp_facet_span mp_facet_only(mp_facet facet)
{
    mp_facet_span span = {facet, facet};
    add_byte(&span.end, 0);
    return span;
}

mp_facet_span mp_facet_family(mp_facet facet)
{
    mp_facet_span span = {facet, facet};
    while (span.end.size < MP_FACET_SIZE)
        add_byte(&span.end, UINT8_MAX);
    return span;
}

mp_facet mp_facet_of_kind(const char *kind, const char *speaker)
{
    mp_facet facet = {3, {MP_FACET_MARK, 'k', (uint8_t)kind[0]}};
    if (speaker)
        add_word(&facet, mp_hash(0, speaker, strlen(speaker)));
    return facet;
}

mp_facet mp_facet_of_hidden(void)
{
    return (mp_facet){2, {MP_FACET_MARK, 'u'}};
}

mp_path mp_path_into(mp_path path, const char *key, size_t size)
{
    return mp_hash(mp_hash(path, "/", 1) + size, key, size);
}

mp_facet mp_facet_of_path(mp_path path)
{
    mp_facet facet = {2, {MP_FACET_MARK, 'm'}};
    add_word(&facet, path);
    return facet;
}

mp_facet mp_facet_of_sort(mp_path path, mp_sort sort)
{
    mp_facet facet = mp_facet_of_path(path);
    add_byte(&facet, sort);
    return facet;
}

/* From there on, several integers round to one double. */
static bool is_huge(const json_t *number)
{
    return fabs(json_number_value(number)) >= 0x1p53;
}

static mp_facet of_double(mp_path path, double number)
{
    const uint64_t sign = UINT64_C(1) << 63;
    mp_facet facet = mp_facet_of_sort(path, MP_SORT_NUMBER);
    uint64_t bits = 0;
    if (number != 0) /* Minus zero is zero. */
        memcpy(&bits, &number, sizeof bits);
    add_word(&facet, bits & sign ? ~bits : bits | sign);
    return facet;
}

static mp_facet of_number(mp_path path, const json_t *value)
{
    double number = json_number_value(value);
    mp_facet facet = of_double(path, number);
    if (json_is_integer(value) &&
        (number >= 0x1p63 || (json_int_t)number != json_integer_value(value)))
        add_word(&facet, (uint64_t)json_integer_value(value));
    return facet;
}

static mp_facet of_instant(mp_path path, mp_time time)
{
    mp_facet facet = mp_facet_of_sort(path, MP_SORT_TIME);
    add_word(&facet, (uint64_t)(time - MP_TIME_MIN));
    return facet;
}

static mp_facet of_text_start(mp_path path, const json_t *text)
{
    size_t size = json_string_length(text);
    mp_facet facet = mp_facet_of_sort(path, MP_SORT_TEXT);
    add(&facet, json_string_value(text), size < TEXT_KEPT ? size : TEXT_KEPT);
    return facet;
}

bool mp_value_as_time(const json_t *value, mp_time *time)
{
    const char *text = json_string_value(value);
    return text && mp_time_parse(text, time, NULL) && strlen(text) == json_string_length(value);
}

static mp_facet of_string(mp_path path, const json_t *value)
{
    size_t size = json_string_length(value);
    mp_time time = 0;
    bool is_time = mp_value_as_time(value, &time);
    mp_facet facet = is_time ? of_instant(path, time) : of_text_start(path, value);
    if (is_time || size >= TEXT_KEPT)
        add_word(&facet, mp_hash(size, json_string_value(value), size));
    return facet;
}

static mp_facet of_list(mp_path path, const json_t *list)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        mp_facet item = mp_facet_of_value(MP_PATH_ROOT, json_array_get(list, i));
        hash = mp_path_into(hash, (const char *)item.bytes, item.size);
    }
    mp_facet facet = mp_facet_of_sort(path, MP_SORT_LIST);
    add_word(&facet, hash);
    return facet;
}

static bool is_compound(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (json_is_array(json_array_get(value, i)) || json_is_object(json_array_get(value, i)))
            return true;
    }
    return json_is_object(value);
}

bool mp_facet_identifies(const json_t *value)
{
    return !json_is_null(value) && !is_compound(value);
}

mp_facet mp_facet_of_value(mp_path path, const json_t *value)
{
    if (json_is_number(value))
        return of_number(path, value);
    if (json_is_string(value))
        return of_string(path, value);
    if (is_compound(value))
        return mp_facet_of_sort(path, MP_SORT_COMPOUND);
    if (json_is_array(value))
        return of_list(path, value);
    if (json_is_null(value))
        return mp_facet_of_path(path);
    mp_facet facet = mp_facet_of_sort(path, MP_SORT_BOOLEAN);
    add_byte(&facet, json_is_true(value));
    return facet;
}

mp_facet_span mp_facets_beyond(mp_path path, const json_t *bound, bool is_upward, bool is_strict)
{
    bool is_text = json_is_string(bound);
    bool is_exact = is_text ? json_string_length(bound) < TEXT_KEPT : !is_huge(bound);
    mp_facet at = is_text ? of_text_start(path, bound) : of_double(path, json_number_value(bound));
    mp_facet_span equal = is_exact ? mp_facet_only(at) : mp_facet_family(at);
    mp_facet_span span =
        mp_facet_family(mp_facet_of_sort(path, is_text ? MP_SORT_TEXT : MP_SORT_NUMBER));
    if (is_upward)
        span.first = is_strict && is_exact ? equal.end : equal.first;
    else
        span.end = is_strict && is_exact ? equal.first : equal.end;
    return span;
}

mp_facet_span mp_facets_during(mp_path path, mp_time since, mp_time until)
{
    return (mp_facet_span){of_instant(path, since), of_instant(path, until + 1)};
}

typedef struct {
    mp_buf *postings;
    int64_t seq;
    size_t members_left;
} reading;

static void post(const reading *read, mp_facet facet)
{
    mp_buf_add(read->postings, &(mp_facet_posting){read->seq, facet}, sizeof(mp_facet_posting));
}

static mp_path path_of(mp_path path, void *member)
{
    return mp_path_into(path, json_object_iter_key(member), json_object_iter_key_len(member));
}

/* An object's own members go before any of theirs, so a large one costs its siblings nothing. */
static void read_object(reading *read, mp_path path, json_t *object)
{
    if (json_object_size(object) > read->members_left) {
        post(read, mp_facet_of_sort(path, MP_SORT_UNREAD));
        return;
    }
    read->members_left -= json_object_size(object);
    for (void *it = json_object_iter(object); it; it = json_object_iter_next(object, it)) {
        json_t *value = json_object_iter_value(it);
        if (!json_is_null(value))
            post(read, mp_facet_of_value(path_of(path, it), value));
        if (json_is_object(value))
            read_object(read, path_of(path, it), value);
    }
}

void mp_facets_of(const mp_document *document, mp_buf *postings)
{
    reading read = {postings, document->seq, MOST_MEMBERS};
    const char *kind = document->is_document ? "document" : document->speaker ? "turn" : "fact";
    post(&read, mp_facet_of_kind(kind, document->speaker));
    if (document->is_hidden)
        post(&read, mp_facet_of_hidden());
    read_object(&read, MP_PATH_ROOT, (json_t *)document->metadata);
}
