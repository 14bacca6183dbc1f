/* From a b-tree's page to its records. */
#include "base/text.h"
#include "store/sqlite/recovery/damaged_file.h"

typedef struct {
    const uint8_t *at, *end;
} bytes;

static size_t usable_size(const mp_damaged_file *damaged)
{
    return MP_PAGE_SIZE - (damaged->has_checksums ? MP_PAGE_RESERVE : 0U);
}

static bool is_branch(const mp_node *node)
{
    return node->kind == MP_INDEX_BRANCH || node->kind == MP_TABLE_BRANCH;
}

bool mp_node_read(const mp_damaged_file *damaged, int64_t number, mp_node *node)
{
    enum { MOST_CELLS = (MP_PAGE_SIZE - MP_HEADER_SIZE - 12) / 2 };
    if (!mp_damaged_file_read(damaged, number, node->bytes))
        return false;
    node->header = node->bytes + (number == 1 ? MP_HEADER_SIZE : 0);
    node->kind = node->header[0];
    node->cell_count = (size_t)mp_big_endian(node->header + 3, 2);
    return (is_branch(node) || node->kind == MP_INDEX_LEAF || node->kind == MP_TABLE_LEAF) &&
           node->cell_count <= MOST_CELLS;
}

static bytes cell_of(const mp_node *node, size_t cell)
{
    int64_t offset = mp_big_endian(node->header + (is_branch(node) ? 12 : 8) + 2 * cell, 2);
    const uint8_t *end = node->bytes + MP_PAGE_SIZE;
    return (bytes){offset < MP_PAGE_SIZE ? node->bytes + offset : end, end};
}

/* NULL if there are not that many. */
static const uint8_t *take(bytes *from, uint64_t size)
{
    if (size > (uint64_t)(from->end - from->at))
        return NULL;
    from->at += size;
    return from->at - size;
}

static bool take_varint(bytes *from, uint64_t *number)
{
    *number = 0;
    for (int i = 0; from->at < from->end; i++) {
        uint8_t next = *from->at++;
        *number = i == 8 ? *number << 8 | next : *number << 7 | (next & 0x7FU);
        if (i == 8 || next < 0x80)
            return true;
    }
    return false;
}

int64_t mp_node_child(const mp_node *node, size_t cell)
{
    if (!is_branch(node))
        return 0;
    bytes from = cell < node->cell_count ? cell_of(node, cell)
                                         : (bytes){node->header + 8, node->header + 12};
    const uint8_t *number = take(&from, 4);
    return number ? mp_big_endian(number, 4) : 0;
}

/* How much of a payload is in its cell. The rest is in a chain of pages. */
static size_t local_size(size_t usable, bool is_table, size_t size)
{
    size_t most = is_table ? usable - 35 : (usable - 12) * 64 / 255 - 23;
    size_t least = (usable - 12) * 32 / 255 - 23;
    size_t even = size <= most ? size : least + (size - least) % (usable - 4);
    return even <= most ? even : least;
}

static bool gather(mp_damaged_file *damaged, bytes cell, bool is_table, size_t size)
{
    mp_buf *payload = &damaged->payload;
    size_t usable = usable_size(damaged);
    size_t part = local_size(usable, is_table, size);
    const uint8_t *local = take(&cell, part);
    const uint8_t *next = take(&cell, 4);
    uint8_t page[MP_PAGE_SIZE];
    mp_buf_truncate(payload, 0);
    if (!local)
        return false;
    mp_buf_add(payload, local, part);
    for (; payload->size < size && !payload->failed; next = page) {
        if (!next || !mp_damaged_file_read(damaged, mp_big_endian(next, 4), page))
            return false;
        part = size - payload->size;
        mp_buf_add(payload, page + 4, part < usable - 4 ? part : usable - 4);
    }
    return size && !payload->failed;
}

/* No column of a store is a real number. */
static bool take_value(bytes *body, uint64_t type, mp_value *value)
{
    static const uint8_t widths[] = {0, 1, 2, 3, 4, 6, 8, 0, 0, 0};
    uint64_t size = type >= 12 ? (type - 12) / 2 : type < sizeof widths ? widths[type] : 0;
    const uint8_t *data = take(body, size);
    if (!data || type == 7 || type == 10 || type == 11)
        return false;
    if (type >= 12) {
        *value = (mp_value){type % 2 ? MP_TEXT : MP_BLOB, 0, data, (size_t)size};
        return value->type == MP_BLOB || mp_text_is_valid(value->data, value->size);
    }
    uint64_t sign = size && size < 8 && *data >= 0x80 ? UINT64_MAX << 8 * size : 0;
    *value =
        type ? mp_int(type == 9 ? 1 : (int64_t)(sign | (uint64_t)mp_big_endian(data, (size_t)size)))
             : mp_text(NULL);
    return true;
}

static bool decode(const mp_buf *payload, mp_cell_record *record)
{
    const uint8_t *start = (const uint8_t *)payload->data;
    bytes types = {start, start + payload->size};
    bytes body = types;
    uint64_t number = 0;
    if (!take_varint(&types, &number) || !take(&body, number))
        return false;
    types.end = body.at;
    for (record->count = 0; types.at < types.end; record->count++) {
        if (record->count == MP_MAX_COLUMNS || !take_varint(&types, &number) ||
            !take_value(&body, number, &record->columns[record->count]))
            return false;
    }
    return record->count && body.at == body.end;
}

bool mp_node_record(mp_damaged_file *damaged, const mp_node *node, size_t cell,
                    mp_cell_record *record)
{
    bytes from = cell_of(node, cell);
    bool is_table = node->kind == MP_TABLE_LEAF;
    uint64_t size = 0;
    uint64_t rowid = 0;
    bool ok = (!is_branch(node) || take(&from, 4)) && take_varint(&from, &size) &&
              size <= MP_JSON_MAX_SIZE && (!is_table || take_varint(&from, &rowid)) &&
              gather(damaged, from, is_table, (size_t)size) && decode(&damaged->payload, record);
    record->rowid = (int64_t)rowid;
    return ok;
}
