#include "torture/rig/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRAP(name, wrapper)                                                                        \
    __typeof__(wrapper) system_##name __asm__("__real_" #name);                                    \
    __typeof__(wrapper)(wrapper) __asm__("__wrap_" #name)

ssize_t write_at(int fd, const void *data, size_t size, off_t offset);
int open_file(const char *path, int flags, mode_t mode);
int set_size(int fd, off_t size);
int remove_file(const char *path);
int sync_file(int fd);
int sync_data(int fd) __asm__("__wrap_fdatasync");
WRAP(pwrite64, write_at);
WRAP(open64, open_file);
WRAP(ftruncate64, set_size);
WRAP(unlink, remove_file);
WRAP(fsync, sync_file);

enum { BLOCK = 4096 };
typedef enum { SOUND, FULL, UTTERLY_FULL, FATAL } state;

static _Atomic long asked;
static _Atomic long doomed;
static _Atomic state fate;

static void arrange(state then, long nth)
{
    asked = 0;
    fate = then;
    doomed = nth;
}

void disk_fill(long nth)
{
    arrange(FULL, nth);
}

void disk_fill_utterly(long nth)
{
    arrange(UTTERLY_FULL, nth);
}

void disk_kill(long nth)
{
    arrange(FATAL, nth);
}

long disk_relieve(void)
{
    doomed = 0;
    return asked;
}

static state count_call(void)
{
    return ++asked >= doomed && doomed ? fate : SOUND;
}

static state unless_fatal(state now)
{
    if (now == FATAL)
        kill(getpid(), SIGKILL);
    return now;
}

static int no_space(void)
{
    errno = ENOSPC;
    return -1;
}

static ssize_t write_up_to(off_t end, int fd, const void *data, size_t size, off_t offset)
{
    if (end <= offset)
        return no_space();
    return system_pwrite64(fd, data, end - offset < (off_t)size ? (size_t)(end - offset) : size,
                           offset);
}

static off_t end_of_block(off_t offset)
{
    return (offset + BLOCK - 1) / BLOCK * BLOCK;
}

ssize_t write_at(int fd, const void *data, size_t size, off_t offset)
{
    struct stat status;
    state now = count_call();
    if (now == FATAL)
        write_up_to(end_of_block(offset), fd, data, size, offset);
    if (unless_fatal(now) == SOUND)
        return system_pwrite64(fd, data, size, offset);
    if (now == UTTERLY_FULL || fstat(fd, &status) != 0)
        return no_space();
    return write_up_to(end_of_block(status.st_size), fd, data, size, offset);
}

int open_file(const char *path, int flags, mode_t mode)
{
    bool creates = flags & O_CREAT && access(path, F_OK) != 0;
    return creates && unless_fatal(count_call()) != SOUND ? no_space()
                                                          : system_open64(path, flags, mode);
}

int set_size(int fd, off_t size)
{
    unless_fatal(count_call());
    return system_ftruncate64(fd, size);
}

int remove_file(const char *path)
{
    unless_fatal(count_call());
    return system_unlink(path);
}

/* What was written outlives a process without this, and waiting would be most of the time. */
int sync_file(int fd)
{
    (void)fd;
    return unless_fatal(count_call()) == UTTERLY_FULL ? no_space() : 0;
}

int sync_data(int fd)
{
    return sync_file(fd);
}
