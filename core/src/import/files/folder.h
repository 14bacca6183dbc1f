/* Lists the notes and chats below a folder. It follows no link, and enters no hidden folder. */
#ifndef MP_FOLDER_H
#define MP_FOLDER_H

#include <dirent.h>
#include <stdint.h>
#include <time.h>

#include "base/buf.h"

typedef struct {
    char *path;
    int64_t size;
    struct timespec modified;
} mp_listed;

/* Starts as {0}. */
typedef struct {
    mp_buf files;     /* Of mp_listed, in the order of their paths once all are there. */
    int64_t size;     /* Of them all. */
    int64_t skipped;  /* Files of other kinds, and links. */
    size_t root_size; /* Of what every path starts with. */

    mp_buf folders; /* Of mp_listed: those yet to be opened. */
    char *path;     /* Of the open one. */
    DIR *open;
} mp_folder;

bool mp_folder_open(mp_folder *folder, const char *path, mp_error *err);

/* Looks at one more name. Fails for a folder that cannot be read, whose notes would seem gone. */
bool mp_folder_list_more(mp_folder *folder, mp_error *err);
bool mp_folder_is_listed(const mp_folder *folder);

/* Whether a note at this path below the folder would be listed. */
bool mp_folder_reads_note(const char *path, size_t size);

void mp_folder_close(mp_folder *folder);

#endif
