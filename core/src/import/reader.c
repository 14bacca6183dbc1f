#include "import/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/text.h"
#include "import/file.h"
#include "import/files/folder.h"
#include "import/notes/note.h"

struct mp_reader {
    mp_reader_options options;
    char *path;    /* Resolved. NULL for a file with no name, such as a copy of standard input. */
    mp_buf prefix; /* Of its notes' refs. */
    bool has_own_prefix;
    mp_file *file;

    bool is_folder;
    mp_folder folder;
    size_t current; /* Among the folder's files. */
    int64_t passed; /* The size of those before it. */
    int64_t skipped;
};

size_t mp_record_part(const char *text, size_t size)
{
    if (size <= MP_MAX_CONTENT_SIZE)
        return size;
    size_t end = MP_MAX_CONTENT_SIZE;
    while (end > MP_MAX_CONTENT_SIZE / 2 && text[end - 1] != '\n')
        end--;
    return text[end - 1] == '\n' ? end : mp_text_prefix(text, size, MP_MAX_CONTENT_SIZE / 4);
}

static bool open_folder(mp_reader *reader, const char *path, mp_error *err)
{
    const char *format = reader->options.format;
    if (format && (strcmp(format, "json") == 0 || strcmp(format, "csv") == 0))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "%.400s is a folder, of which only notes and chats are read; name a file in "
                       "it, or leave out `format`",
                       path);
    if (reader->options.encoding)
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "`encoding` is for one file, since it would garble a folder's others; save "
                       "that file as UTF-8, or import it by its own name");
    if (!reader->path)
        return mp_fail(err, MP_INVALID_ARGUMENT, "cannot open %.400s; check the path", path);
    reader->has_own_prefix = mp_note_add_path(&reader->prefix, reader->path);
    mp_buf_puts(&reader->prefix, reader->path[1] ? "/" : "");
    return mp_folder_open(&reader->folder, reader->path, err);
}

static bool open_path(mp_reader *reader, const char *path, mp_error *err)
{
    struct stat found;
    if (stat(path, &found) == 0 && found.st_nlink) {
        reader->is_folder = S_ISDIR(found.st_mode);
        reader->path = realpath(path, NULL);
        if (!reader->path && errno == ENOMEM)
            return mp_no_memory(err);
    }
    if (reader->is_folder)
        return open_folder(reader, path, err);
    if (reader->path) {
        mp_note_add_path(&reader->prefix, reader->path);
        mp_buf_puts(&reader->prefix, "#");
        reader->has_own_prefix = true;
    }
    reader->file = mp_file_open(path, reader->path, false, &reader->options, err);
    return reader->file != NULL;
}

static mp_reader *reader_new(mp_reader_options options, mp_error *err)
{
    mp_reader *reader = calloc(1, sizeof *reader);
    if (reader)
        reader->options = options;
    else
        mp_no_memory(err);
    return reader;
}

mp_reader *mp_reader_open(const char *path, mp_reader_options options, mp_error *err)
{
    mp_reader *reader = reader_new(options, err);
    if (reader && open_path(reader, path, err) && (!reader->prefix.failed || mp_no_memory(err)))
        return reader;
    mp_reader_close(reader);
    return NULL;
}

mp_reader *mp_reader_open_bytes(mp_span bytes, const char *name, mp_reader_options options,
                                mp_error *err)
{
    mp_reader *reader = reader_new(options, err);
    if (reader && (reader->file = mp_file_open_bytes(bytes, name, &reader->options, err)))
        return reader;
    mp_reader_close(reader);
    return NULL;
}

static const mp_listed *listed(const mp_reader *reader, size_t index)
{
    return MP_ITEMS(mp_listed, reader->folder.files) + index;
}

/* What is stored must be what was checked, so it has to be as it was listed. */
static bool open_listed(mp_reader *reader, mp_error *err)
{
    const mp_listed *next = listed(reader, reader->current);
    reader->file = mp_file_open(next->path, next->path, true, &reader->options, err);
    return reader->file && mp_file_check_version(reader->file, next->size, next->modified, err);
}

static void close_listed(mp_reader *reader)
{
    reader->skipped += mp_file_skipped(reader->file);
    reader->passed += listed(reader, reader->current++)->size;
    mp_file_close(reader->file);
    reader->file = NULL;
}

static bool next_in_file(mp_reader *reader, mp_record *record, mp_error *err)
{
    bool ok = (reader->file || open_listed(reader, err)) && mp_file_next(reader->file, record, err);
    record->file = reader->current;
    if (!ok)
        mp_reader_blame(reader, record->file, record->line, err);
    return ok;
}

bool mp_reader_next(mp_reader *reader, mp_record *record, mp_error *err)
{
    *record = (mp_record){.line = 1};
    if (!reader->is_folder)
        return next_in_file(reader, record, err);
    if (!mp_folder_is_listed(&reader->folder)) {
        record->is_gap = true;
        return mp_folder_list_more(&reader->folder, err);
    }
    if (reader->current == MP_LENGTH(mp_listed, reader->folder.files))
        return true;
    if (!next_in_file(reader, record, err))
        return false;
    if (!record->memory && !record->is_gap) {
        close_listed(reader);
        record->is_gap = true;
    }
    return true;
}

bool mp_reader_rewind(mp_reader *reader, mp_error *err)
{
    if (!reader->is_folder)
        return mp_file_rewind(reader->file, err);
    mp_file_close(reader->file);
    reader->file = NULL;
    reader->current = 0;
    reader->passed = reader->skipped = 0;
    return true;
}

void mp_reader_blame(const mp_reader *reader, size_t file, int64_t line, mp_error *err)
{
    mp_error_prefix(err, "line %" PRId64 ": ", line);
    if (reader->is_folder)
        mp_error_prefix(err, "%.200s, ", listed(reader, file)->path + reader->folder.root_size);
}

int64_t mp_reader_position(const mp_reader *reader)
{
    return reader->passed + (reader->file ? mp_file_position(reader->file) : 0);
}

int64_t mp_reader_size(const mp_reader *reader)
{
    return reader->is_folder ? reader->folder.size : mp_file_size(reader->file);
}

int64_t mp_reader_skipped(const mp_reader *reader)
{
    return reader->is_folder ? reader->skipped + reader->folder.skipped
                             : mp_file_skipped(reader->file);
}

bool mp_reader_is_folder(const mp_reader *reader)
{
    return reader->is_folder;
}

const char *mp_reader_note_prefix(const mp_reader *reader)
{
    bool has_notes = reader->is_folder || mp_file_is_note(reader->file);
    return has_notes && reader->has_own_prefix ? reader->prefix.data : NULL;
}

/* A hidden note below the folder may have been imported by its own name, and is not this import's
 * to remove. */
bool mp_reader_covers(const mp_reader *reader, const char *ref)
{
    if (!mp_text_starts_with(ref, reader->prefix.data))
        return false;
    const char *rest = ref + reader->prefix.size;
    const char *mark = strrchr(rest, '#');
    return reader->is_folder ? mark && mp_folder_reads_note(rest, (size_t)(mark - rest)) : !mark;
}

void mp_reader_close(mp_reader *reader)
{
    if (!reader)
        return;
    mp_file_close(reader->file);
    mp_folder_close(&reader->folder);
    mp_buf_free(&reader->prefix);
    free(reader->path);
    free(reader);
}
