#include "search/index/pending.h"

#include "base/array.h"
#include "search/text/tokenizer.h"

static const uint8_t *after_field(const uint8_t *field)
{
    return field + 1 + *field;
}

static void step(mp_pending *pending)
{
    pending->at = after_field(after_field(pending->at));
}

bool mp_pending_is_sound(mp_value column)
{
    const uint8_t *bytes = column.data;
    size_t at = 0;
    size_t fields = 0;
    for (; at < column.size && bytes[at] && bytes[at] <= MP_WORD_MAX; fields++)
        at += 1 + (size_t)bytes[at];
    return column.type == MP_NULL ||
           (column.type == MP_BLOB && at == column.size && fields % 2 == 0);
}

/* As the tables sort their terms. Most differ in their first byte. */
static int compare(mp_value a, mp_value b)
{
    int order = *(const uint8_t *)a.data - *(const uint8_t *)b.data;
    order = order ? order : memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

bool mp_pending_is_at(mp_pending pending, mp_value term)
{
    return pending.at < pending.end && compare(mp_pending_term(pending), term) == 0;
}

void mp_pending_seek(mp_pending *pending, mp_value term)
{
    while (pending->at < pending->end && compare(mp_pending_term(*pending), term) < 0)
        step(pending);
}

void mp_pending_skip_term(mp_pending *pending)
{
    for (mp_value term = mp_pending_term(*pending); mp_pending_is_at(*pending, term);)
        step(pending);
}

bool mp_pending_take(mp_pending *pending, mp_buf *postings, mp_error *err)
{
    const uint8_t *block = after_field(pending->at);
    size_t count = MP_LENGTH(mp_posting, *postings);
    step(pending);
    return mp_postings_decode((mp_value[]){mp_int(0), mp_blob(block + 1, *block)}, postings, err) &&
           (MP_LENGTH(mp_posting, *postings) == count + 1 || mp_index_damaged(err));
}

static void add_field(mp_buf *out, const void *bytes, size_t size)
{
    mp_buf_add(out, &(uint8_t){(uint8_t)size}, 1);
    mp_buf_add(out, bytes, size);
}

void mp_pending_merge(mp_buf *merged, mp_pending *rest, mp_value term, const mp_posting *postings,
                      size_t count)
{
    const uint8_t *first = rest->at;
    mp_pending_seek(rest, term);
    if (mp_pending_is_at(*rest, term))
        mp_pending_skip_term(rest);
    mp_buf_add(merged, first, (size_t)(rest->at - first));
    for (size_t i = 0; i < count; i++) {
        mp_posting_block block;
        mp_posting_block_start(&block, 0);
        mp_posting_block_fill(&block, &postings[i], 1);
        add_field(merged, term.data, term.size);
        add_field(merged, block.data, block.size);
    }
}

static bool take_term(mp_pending *pending, mp_buf *postings, mp_error *err)
{
    mp_buf_truncate(postings, 0);
    for (mp_value term = mp_pending_term(*pending); mp_pending_is_at(*pending, term);) {
        if (!mp_pending_take(pending, postings, err))
            return false;
        const mp_posting *first = MP_ITEMS(mp_posting, *postings);
        const mp_posting *last = first + MP_LENGTH(mp_posting, *postings) - 1;
        if (last > first && last[-1].seq >= last->seq)
            return mp_index_damaged(err);
    }
    return true;
}

bool mp_pending_drain(mp_buf *all, mp_posting_table *table, mp_error *err)
{
    mp_buf postings = {0};
    bool ok = true;
    for (mp_pending next = mp_pending_of(all);
         ok && table->db->driver->remote && next.at < next.end;) {
        mp_value term = mp_pending_term(next);
        if ((ok = take_term(&next, &postings, err)))
            mp_postings_expect(table, term, MP_ITEMS(mp_posting, postings));
    }
    for (mp_pending next = mp_pending_of(all); ok && next.at < next.end;) {
        mp_value term = mp_pending_term(next);
        ok = take_term(&next, &postings, err) &&
             mp_postings_append(table, term, MP_ITEMS(mp_posting, postings),
                                MP_LENGTH(mp_posting, postings), err);
    }
    mp_buf_free(&postings);
    mp_buf_truncate(all, 0);
    return ok;
}
