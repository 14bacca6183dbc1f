/* Finds a zone among the system's files. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/zone/table.h"

/* The largest zone's file has 4 KB. */
enum { LARGEST_FILE = 64 << 10 };

static const char *folder(void)
{
    const char *chosen = getenv("TZDIR");
    return chosen && *chosen ? chosen : "/usr/share/zoneinfo";
}

static bool fail_to_read(mp_error *err)
{
    return mp_fail(err, MP_INVALID_OPTION,
                   "`time_zone` could not be read from this machine's zone data: %s",
                   mp_strerror(errno));
}

static bool read_open_file(int file, mp_zone **zone, mp_error *err)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > LARGEST_FILE)
        return true;
    char *bytes = malloc((size_t)facts.st_size + 1);
    if (!bytes)
        return mp_no_memory(err);
    ssize_t size = read(file, bytes, (size_t)facts.st_size);
    bool ok = size < 0 ? fail_to_read(err) : mp_zone_from_tzif(bytes, (size_t)size, zone, err);
    free(bytes);
    return ok;
}

/* Leaves `*zone` NULL if there is no such zone, which is no failure. */
static bool read_file(const char *name, mp_zone **zone, mp_error *err)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", *name == '/' ? "" : folder(), name) >= PATH_MAX)
        return true;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return (errno != EMFILE && errno != ENFILE && errno != ENOMEM) || fail_to_read(err);
    bool ok = read_open_file(file, zone, err);
    close(file);
    return ok;
}

bool mp_zone_load_named(const char *name, mp_zone **zone, mp_error *err)
{
    mp_zone *any = NULL;
    if (!read_file(name, zone, err) || (!*zone && !read_file("Etc/UTC", &any, err)))
        return false;
    if (any) {
        mp_zone_free(any);
        return mp_zone_fail_as_unknown(err);
    }
    return *zone || mp_fail(err, MP_INVALID_OPTION,
                            "`time_zone` needs zone data, and %s has none; install the system's "
                            "tzdata package, set TZDIR to a folder of zone files, or give an "
                            "offset, such as +05:30",
                            folder());
}

/* As the C library finds it, for which a zone that cannot be read is UTC. */
bool mp_zone_load_system(mp_zone **zone, mp_error *err)
{
    const char *name = getenv("TZ");
    mp_zone_rule rule;
    if (!name)
        return read_file("/etc/localtime", zone, err);
    name += *name == ':';
    if (!read_file(name, zone, err))
        return false;
    if (*zone || !mp_zone_rule_parse(name, &rule))
        return true;
    *zone = mp_zone_new(0, 0, err);
    if (*zone)
        (*zone)->rule = rule;
    return *zone != NULL;
}
