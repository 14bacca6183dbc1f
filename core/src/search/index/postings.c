/* A posting is a varint of its distance from the one before, doubled. If that is odd, a second
 * follows: the count, doubled, plus 1 when the term is in the speaker's name. */
#include "search/index/postings.h"

#include "base/array.h"

enum { LONGEST_POSTING = 9 + 5 };

static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline bool take_varint(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 63 && *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

void mp_posting_block_start(mp_posting_block *block, int64_t key)
{
    block->key = key;
    block->last = key;
    block->size = 0;
}

size_t mp_posting_block_fill(mp_posting_block *block, const mp_posting *postings, size_t count)
{
    size_t taken = 0;
    for (; taken < count && block->size + LONGEST_POSTING <= sizeof block->data; taken++) {
        const mp_posting *posting = &postings[taken];
        bool has_more = posting->count != 1 || posting->in_speaker;
        uint8_t *at = block->data + block->size;
        at = put_varint(at, (uint64_t)(posting->seq - block->last) * 2 + has_more);
        if (has_more)
            at = put_varint(at, (uint64_t)posting->count * 2 + posting->in_speaker);
        block->size = (size_t)(at - block->data);
        block->last = posting->seq;
    }
    return taken;
}

bool mp_postings_decode(const mp_value row[2], mp_buf *postings, mp_error *err)
{
    int64_t seq = row[0].number;
    int64_t most = mp_is_place(seq) ? MP_LAST_PLACE : MP_SEQ_MAX;
    if (row[0].type != MP_INT || seq < 0 || seq > most || row[1].type != MP_BLOB || !row[1].size ||
        row[1].size > MP_POSTING_BLOCK_SIZE)
        return mp_index_damaged(err);
    mp_posting *first = MP_EXTEND(mp_posting, *postings, row[1].size);
    if (!first)
        return mp_no_memory(err);
    mp_posting *out = first;
    const uint8_t *at = row[1].data;
    for (const uint8_t *end = at + row[1].size; at < end;) {
        uint64_t step = 0;
        uint64_t more = 2;
        if (!take_varint(&at, end, &step) || ((step & 1) && !take_varint(&at, end, &more)))
            return mp_index_damaged(err);
        seq += (int64_t)(step / 2);
        if (seq > most || (step < 2 && out > first) || more < 2 || more > UINT32_MAX)
            return mp_index_damaged(err);
        *out++ = (mp_posting){seq, .count = (uint32_t)(more / 2), .in_speaker = more & 1};
    }
    mp_buf_truncate(postings, (size_t)((char *)out - postings->data));
    return true;
}

size_t mp_postings_seek(const mp_posting *postings, size_t count, int64_t seq)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (postings[middle].seq < seq)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
