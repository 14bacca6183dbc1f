#include "store/sqlite/recovery/damaged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "store/schema.h"
#include "store/sqlite/file.h"
#include "store/sqlite/wal.h"

enum { LOCK_BYTES = 1 << 30 };

/* Every connection holds a shared lock on some of these. */
static bool keep_others_out(int fd, const char *path, mp_error *err)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = LOCK_BYTES, .l_len = 512};
#ifdef F_OFD_SETLK
    int rc = fcntl(fd, F_OFD_SETLK, &lock);
#else
    int rc = fcntl(fd, F_SETLK, &lock);
#endif
    return rc == 0 ||
           mp_fail(err, MP_CONFLICT, "%s is in use; stop every process that has it open", path);
}

static void add_to_sums(uint32_t sums[2], const uint8_t *bytes, size_t size, bool is_big_endian)
{
    for (size_t i = 0; i < size; i += 4) {
        uint32_t word = (uint32_t)mp_big_endian(bytes + i, 4);
        sums[i / 4 % 2] += (is_big_endian ? word : __builtin_bswap32(word)) + sums[(i / 4 + 1) % 2];
    }
}

static bool note_frame(mp_damaged_file *damaged, int64_t number, int64_t offset)
{
    while (MP_LENGTH(int64_t, damaged->frames) <= (size_t)number && !damaged->frames.failed)
        mp_buf_add(&damaged->frames, &(int64_t){0}, sizeof(int64_t));
    if (!damaged->frames.failed)
        MP_ITEMS(int64_t, damaged->frames)[number] = offset;
    return !damaged->frames.failed;
}

/* Up to the last commit whose frames all add up, as SQLite reads it after a crash. */
static bool read_wal(mp_damaged_file *damaged)
{
    uint8_t header[MP_WAL_HEADER_SIZE];
    uint8_t frame[MP_FRAME_SIZE];
    uint32_t sums[2] = {0};
    int64_t end = 0;
    if (pread(damaged->wal_fd, header, sizeof header, 0) != sizeof header)
        return true;
    add_to_sums(sums, header, 24, header[3] & 1);
    for (int64_t at = sizeof header;
         pread(damaged->wal_fd, frame, MP_FRAME_SIZE, at) == MP_FRAME_SIZE; at += MP_FRAME_SIZE) {
        add_to_sums(sums, frame, 8, header[3] & 1);
        add_to_sums(sums, frame + MP_FRAME_HEADER_SIZE, MP_PAGE_SIZE, header[3] & 1);
        if (memcmp(frame + 8, header + 16, 8) != 0 || sums[0] != mp_big_endian(frame + 16, 4) ||
            sums[1] != mp_big_endian(frame + 20, 4) || mp_big_endian(frame, 4) > MP_MOST_PAGES ||
            mp_big_endian(frame + 4, 4) > MP_MOST_PAGES)
            break;
        if (mp_big_endian(frame + 4, 4)) {
            damaged->page_count = mp_big_endian(frame + 4, 4);
            end = at + MP_FRAME_SIZE;
        }
    }
    for (int64_t at = sizeof header; at < end && pread(damaged->wal_fd, frame, 4, at) == 4;
         at += MP_FRAME_SIZE) {
        if (!note_frame(damaged, mp_big_endian(frame, 4), at + MP_FRAME_HEADER_SIZE))
            return false;
    }
    return true;
}

bool mp_damaged_file_read(const mp_damaged_file *damaged, int64_t number,
                          uint8_t page[MP_PAGE_SIZE])
{
    if (number < 1 || number > damaged->page_count)
        return false;
    bool is_listed = (size_t)number < MP_LENGTH(int64_t, damaged->frames);
    int64_t frame = is_listed ? MP_ITEMS(int64_t, damaged->frames)[number] : 0;
    return pread(frame ? damaged->wal_fd : damaged->fd, page, MP_PAGE_SIZE,
                 frame ? frame : (number - 1) * MP_PAGE_SIZE) == MP_PAGE_SIZE &&
           (!damaged->has_checksums || mp_page_number(page) == number);
}

/* The header may be what is damaged, so the pages themselves say whether they have checksums. */
static bool survey(mp_damaged_file *damaged, const char *path, mp_db *caller, mp_error *err)
{
    uint8_t page[MP_PAGE_SIZE];
    int64_t sealed = 0;
    int64_t all = damaged->page_count - (damaged->page_count > LOCK_BYTES / MP_PAGE_SIZE);
    for (int64_t number = 1; number <= damaged->page_count; number++) {
        if (!mp_db_may_continue(caller, err))
            return false;
        sealed += mp_damaged_file_read(damaged, number, page) && mp_page_number(page) == number;
    }
    damaged->has_checksums = sealed > 0;
    damaged->damaged_pages = sealed ? all - sealed : 0;
    bool has_header = mp_damaged_file_read(damaged, 1, page) && mp_page_is_first(page);
    int64_t format = has_header ? mp_big_endian(page + MP_HEADER_USER_VERSION, 4) : 1;
    int64_t owner = has_header && !sealed ? mp_big_endian(page + MP_HEADER_APPLICATION_ID, 4)
                                          : MP_APPLICATION_ID;
    /* No checksum covers the format, and one that no mempin will reach is damage. */
    return mp_sqlite_file_accept(path, owner, format && format < 64 ? format : 1, false, err);
}

bool mp_damaged_file_open(mp_damaged_file *damaged, const char *path, mp_db *caller, mp_error *err)
{
    char resolved[PATH_MAX];
    char wal[PATH_MAX + sizeof "-wal"];
    struct stat status;
    *damaged = (mp_damaged_file){.fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK), .wal_fd = -1};
    if (damaged->fd < 0 || fstat(damaged->fd, &status) != 0 || !realpath(path, resolved))
        return mp_sqlite_file_fail(path, errno, err);
    (void)snprintf(wal, sizeof wal, "%s-wal", resolved);
    if (!keep_others_out(damaged->fd, path, err))
        return false;
    damaged->wal_fd = open(wal, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (damaged->wal_fd < 0 && errno != ENOENT)
        return mp_sqlite_file_fail(wal, errno, err);
    damaged->page_count = (status.st_size + MP_PAGE_SIZE - 1) / MP_PAGE_SIZE;
    return (read_wal(damaged) || mp_no_memory(err)) && survey(damaged, path, caller, err);
}

void mp_damaged_file_close(mp_damaged_file *damaged)
{
    if (damaged->fd >= 0)
        close(damaged->fd);
    if (damaged->wal_fd >= 0)
        close(damaged->wal_fd);
    mp_buf_free(&damaged->frames);
    mp_buf_free(&damaged->payload);
}
