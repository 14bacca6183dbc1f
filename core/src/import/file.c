#include "import/file.h"

#include <stdlib.h>
#include <string.h>

#include "import/chats/exports.h"
#include "import/chats/letta.h"
#include "import/chats/transcript.h"
#include "import/files/format.h"
#include "import/notes/note.h"
#include "import/records/records.h"
#include "import/tables/sheet.h"

/* How far a file is searched for the first turn of a transcript. */
enum { PROBE_RECORDS = 500, PROBE_SIZE = 4 << 20 };

/* What a pass has in hand. All of it starts as zero. */
typedef struct {
    bool has_started;
    bool is_done;
    bool is_transcript;
    int64_t skipped;
    mp_records records;
    mp_sheet *sheet;
    mp_note note;
    mp_chat chat;
    mp_transcript transcript;
    mp_letta letta;
    json_t *held; /* The record that ended a transcript's session, and starts the next. */
} pass;

struct mp_file {
    const mp_reader_options *options;
    const char *resolved;
    const char *name; /* The same, or what an upload is called. */
    bool in_folder;
    mp_format named; /* What its name suggests. */
    mp_format format;
    mp_source source;
    mp_date_style dates;
    pass pass;
};

static mp_file *file_new(const char *name, const mp_reader_options *options, mp_error *err)
{
    mp_file *file = calloc(1, sizeof *file);
    if (!file) {
        mp_no_memory(err);
        return NULL;
    }
    file->options = options;
    file->named = name ? mp_format_by_name(name, strlen(name)) : MP_FORMAT_UNKNOWN;
    file->dates.order = mp_date_order_named(options->date_order);
    return file;
}

mp_file *mp_file_open(const char *path, const char *resolved, bool in_folder,
                      const mp_reader_options *options, mp_error *err)
{
    mp_file *file = file_new(path, options, err);
    if (!file)
        return NULL;
    file->name = file->resolved = resolved;
    file->in_folder = in_folder;
    if (file->named == MP_FORMAT_UNKNOWN && resolved)
        file->named = mp_format_by_name(resolved, strlen(resolved));
    if (mp_source_open(&file->source, path, options->encoding, !in_folder, err))
        return file;
    mp_file_close(file);
    return NULL;
}

mp_file *mp_file_open_bytes(mp_span bytes, const char *name, const mp_reader_options *options,
                            mp_error *err)
{
    mp_file *file = file_new(name, options, err);
    if (!file)
        return NULL;
    file->name = name;
    if (mp_source_open_bytes(&file->source, bytes, options->encoding, err))
        return file;
    mp_file_close(file);
    return NULL;
}

bool mp_file_check_version(const mp_file *file, int64_t size, struct timespec modified,
                           mp_error *err)
{
    return mp_source_check_version(&file->source, size, modified, err);
}

static bool skip_file(mp_file *file)
{
    file->pass.is_done = true;
    file->pass.skipped++;
    return true;
}

/* The content comes before the name, which a download or a pipe may not have. */
static bool choose_format(mp_file *file, mp_error *err)
{
    const char *given = file->options->format;
    mp_source *source = &file->source;
    file->format = file->named;
    if (file->in_folder)
        return true;
    if (!mp_format_check_is_text(source, err))
        return false;
    if (given)
        file->format = strcmp(given, "json") == 0  ? MP_FORMAT_JSON
                       : strcmp(given, "csv") == 0 ? MP_FORMAT_CSV
                                                   : MP_FORMAT_MARKDOWN;
    else if ((file->named == MP_FORMAT_UNKNOWN || file->named == MP_FORMAT_TEXT) &&
             !mp_format_looks_like_json(source, file->named) &&
             (file->options->column || mp_sheet_has_header(source)))
        file->format = MP_FORMAT_CSV;
    else if (file->named == MP_FORMAT_UNKNOWN || mp_format_looks_like_json(source, file->named))
        file->format = MP_FORMAT_JSON;
    return true;
}

/* A transcript opens with records of many types, so its first turn has to be looked for. A fault
 * ends the look, and is reported when its record is read. */
static bool start_json(mp_file *file, mp_error *err)
{
    mp_splitter splitter = {0};
    mp_error fault = {0};
    mp_transcript_clue clue = MP_MAYBE_TRANSCRIPT;
    bool has_chats = false;
    for (int i = 0; clue == MP_MAYBE_TRANSCRIPT && i < PROBE_RECORDS; i++) {
        json_t *object = NULL;
        if (!mp_split_next(&splitter, &file->source, &object, &(bool){false}, &fault) || !object)
            break;
        has_chats = mp_is_exported_chat(object) || mp_is_letta_file(object);
        clue = mp_transcript_recognise(object);
        json_decref(object);
        if (mp_file_position(file) > PROBE_SIZE)
            break;
    }
    mp_split_reset(&splitter);
    if (fault.code == MP_OUT_OF_MEMORY)
        return mp_no_memory(err);
    file->pass.is_transcript = clue == MP_TRANSCRIPT;
    /* In a folder, any JSON Lines might be a transcript. The others are known by their names. */
    has_chats = has_chats || (fault.code != MP_OK && file->named != MP_FORMAT_JSON_LINES);
    if (file->in_folder && !has_chats && !file->pass.is_transcript)
        return skip_file(file);
    return mp_source_rewind(&file->source, err);
}

static bool start_note(mp_file *file, mp_record *record, mp_error *err)
{
    const char *form = file->options->format;
    mp_buf text = {0};
    bool is_binary = false;
    bool ok = mp_source_take_text(&file->source, &text, &is_binary, err);
    record->line = file->source.line;
    mp_note_source note = {
        .text = mp_buf_text(&text),
        .size = text.size,
        .path = file->resolved,
        .name = file->name,
        .form = !form                        ? MP_NOTE_BY_SHAPE
                : strcmp(form, "facts") == 0 ? MP_NOTE_FACTS
                                             : MP_NOTE_DOCUMENT,
        .dates = &file->dates,
    };
    if (ok) {
        record->line = 1;
        file->pass.is_done = true;
        ok = mp_note_open(&file->pass.note, &note, err);
    }
    mp_buf_free(&text);
    return ok || (is_binary && file->in_folder && skip_file(file));
}

bool mp_file_is_note(const mp_file *file)
{
    return mp_format_is_note(file->format);
}

static bool start(mp_file *file, mp_record *record, mp_error *err)
{
    file->pass.has_started = true;
    if (!choose_format(file, err))
        return false;
    if (!mp_file_is_note(file) && file->format != MP_FORMAT_CSV)
        return start_json(file, err);
    /* People write the times of their own zone. */
    file->dates.zone = file->options->zone;
    if (mp_file_is_note(file))
        return start_note(file, record, err);
    file->dates.infers_order = true;
    file->pass.sheet = mp_sheet_open(&file->source, file->options->column, err);
    record->line = file->source.line;
    return file->pass.sheet != NULL;
}

static bool read_row(mp_file *file, mp_record *record, mp_error *err)
{
    pass *now = &file->pass;
    mp_sheet_row row = {0};
    bool ok = mp_sheet_next(now->sheet, &file->source, &row, err);
    record->line = file->dates.line = row.line;
    now->skipped += row.has_no_text;
    now->is_done = row.is_end;
    if (ok && row.is_end && !mp_date_style_settle(&file->dates, err)) {
        record->line = file->dates.doubt_line;
        return false;
    }
    return ok &&
           (!row.cells || mp_records_map(&now->records, row.cells, &file->dates, record, err));
}

/* Takes `object`, which is NULL at the end of the file. */
static bool read_transcript(mp_file *file, json_t *object, int64_t line, mp_error *err)
{
    pass *now = &file->pass;
    if (!object || mp_transcript_is_break(&now->transcript, &now->chat, object)) {
        now->held = object;
        mp_transcript_finish(&now->transcript, &now->chat);
        return true;
    }
    bool ok = mp_transcript_add(&now->transcript, &now->chat, object, line, &file->dates, err);
    json_decref(object);
    return ok;
}

static bool read_object(mp_file *file, mp_record *record, mp_error *err)
{
    pass *now = &file->pass;
    mp_records *records = &now->records;
    json_t *object = now->held;
    now->held = NULL;
    bool ok = object ||
              mp_split_next(&records->splitter, &file->source, &object, &records->repaired, err);
    record->line = records->splitter.line;
    now->is_done = !object;
    if (!ok)
        return false;
    if (now->is_transcript)
        return read_transcript(file, object, record->line, err);
    if (mp_is_exported_chat(object))
        ok = mp_read_exported_chat(&now->chat, object, record->line, &file->dates, err);
    else if (mp_is_letta_file(object))
        mp_letta_open(&now->letta, object, record->line);
    else if (object && !file->in_folder)
        return mp_records_open(records, object, &file->dates, record, err);
    json_decref(object);
    return ok;
}

/* One object may stand for many memories, which are given out before the next is read. */
static bool step(mp_file *file, mp_record *record, mp_error *err)
{
    pass *now = &file->pass;
    if (!now->has_started)
        return start(file, record, err);
    if (mp_note_has_more(&now->note)) {
        mp_note_next(&now->note, record);
        return true;
    }
    if (mp_chat_has_more(&now->chat)) {
        record->owners = now->records.splitter.wrapper.owners;
        return mp_chat_next(&now->chat, record, err);
    }
    record->line = now->records.splitter.line;
    if (now->letta.file)
        return mp_letta_step(&now->letta, &now->note, &now->chat, &file->dates, err);
    if (mp_records_have_more(&now->records))
        return mp_records_next(&now->records, &file->dates, record, err);
    record->is_gap = !now->is_done;
    return now->is_done ||
           (now->sheet ? read_row(file, record, err) : read_object(file, record, err));
}

bool mp_file_next(mp_file *file, mp_record *record, mp_error *err)
{
    *record = (mp_record){.line = 1, .is_gap = true};
    bool ok = step(file, record, err);
    record->is_gap = record->is_gap && !record->memory;
    return ok;
}

static void end_pass(mp_file *file)
{
    pass *now = &file->pass;
    mp_records_close(&now->records);
    mp_sheet_close(now->sheet);
    mp_note_close(&now->note);
    mp_transcript_finish(&now->transcript, &now->chat);
    mp_chat_close(&now->chat);
    mp_letta_close(&now->letta);
    json_decref(now->held);
    *now = (pass){0};
}

bool mp_file_rewind(mp_file *file, mp_error *err)
{
    end_pass(file);
    return mp_source_rewind(&file->source, err);
}

int64_t mp_file_position(const mp_file *file)
{
    const mp_source *source = &file->source;
    /* The window of a converted file is not measured in the file's bytes. */
    return source->offset - (source->encoding == MP_UTF8 ? (int64_t)mp_source_ready(source) : 0);
}

int64_t mp_file_size(const mp_file *file)
{
    return file->source.size;
}

int64_t mp_file_skipped(const mp_file *file)
{
    return file->pass.skipped;
}

void mp_file_close(mp_file *file)
{
    if (!file)
        return;
    end_pass(file);
    mp_source_close(&file->source);
    free(file);
}
