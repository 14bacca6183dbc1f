#include "import/spill_map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/buf.h"

mp_spill_map mp_spill_map_new(size_t max_slots, const char *folder)
{
    return (mp_spill_map){.max_slots = max_slots, .folder = folder ? folder : "/tmp", .file = -1};
}

static mp_spill_map_entry *slot_for(const mp_spill_map *map, uint64_t key)
{
    size_t mask = map->slot_count - 1;
    size_t at = key & mask;
    while (map->slots[at].key && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static bool double_table(mp_spill_map *map, mp_error *err)
{
    mp_spill_map next = *map;
    next.slot_count = next.slot_count ? 2 * next.slot_count : 4;
    next.slots = calloc(next.slot_count, sizeof *next.slots);
    if (!next.slots)
        return mp_no_memory(err);
    for (size_t i = 0; i < map->slot_count; i++) {
        if (map->slots[i].key)
            *slot_for(&next, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = next;
    return true;
}

static bool fail_in_file(int number, mp_error *err)
{
    return mp_fail(err, number == ENOSPC || number == EDQUOT ? MP_STORE_FULL : MP_STORE_UNAVAILABLE,
                   "checking so many ids takes a temporary file (%s); set TMPDIR to a folder with "
                   "room, or import the records in parts",
                   mp_strerror(number));
}

static bool open_file(mp_spill_map *map, mp_error *err)
{
    mp_buf path = {0};
    mp_buf_printf(&path, "%s/mempin-XXXXXX", map->folder);
    if (path.failed)
        return mp_no_memory(err);
    map->file = mkostemp(path.data, O_CLOEXEC);
    bool ok = (map->file >= 0 && unlink(path.data) == 0) || fail_in_file(errno, err);
    mp_buf_free(&path);
    return ok;
}

/* The file is a row of tables, each twice as large as the last, so none is ever rearranged. That
 * of `size` slots starts at slot `size`. What has not been written reads as free. */
static bool find_in_file(const mp_spill_map *map, size_t size, uint64_t key,
                         mp_spill_map_entry *found, off_t *place)
{
    for (size_t at = key;; at++) {
        *found = (mp_spill_map_entry){0};
        *place = (off_t)((size + at % size) * sizeof *found);
        if (pread(map->file, found, sizeof *found, *place) < 0)
            return false;
        if (!found->key || found->key == key)
            return true;
    }
}

/* Sets `*found` to what is noted under the entry's key, which may now be the entry itself. */
static bool note_in_file(mp_spill_map *map, mp_spill_map_entry entry, mp_spill_map_entry *found,
                         mp_error *err)
{
    off_t place = 0;
    if (map->file < 0 && !open_file(map, err))
        return false;
    /* The tables before one, with that in memory, take as many keys as it does. */
    for (size_t size = map->max_slots; size / 2 <= map->used; size *= 2) {
        if (!find_in_file(map, size, entry.key, found, &place))
            return fail_in_file(errno, err);
        if (found->key)
            return true;
    }
    *found = entry;
    map->used++;
    ssize_t written = pwrite(map->file, &entry, sizeof entry, place);
    return written == sizeof entry || fail_in_file(written < 0 ? errno : ENOSPC, err);
}

bool mp_spill_map_add(mp_spill_map *map, uint64_t key, uint64_t content, bool *clashes,
                      mp_error *err)
{
    mp_spill_map_entry entry = {key + !key, content};
    bool fits = 2 * map->used < map->max_slots;
    if (fits && 2 * map->used >= map->slot_count && !double_table(map, err))
        return false;
    mp_spill_map_entry *slot = slot_for(map, entry.key);
    if (fits && !slot->key) {
        *slot = entry;
        map->used++;
    }
    mp_spill_map_entry found = *slot;
    if (!found.key && !note_in_file(map, entry, &found, err))
        return false;
    *clashes = found.content != content;
    return true;
}

void mp_spill_map_free(mp_spill_map *map)
{
    free(map->slots);
    if (map->file >= 0)
        close(map->file);
    *map = mp_spill_map_new(map->max_slots, map->folder);
}
