/* The paths, edits and views of Anthropic's memory tool. A file is a document whose `ref` is its
 * path, and a folder exists while a file is below it. The model was trained on answers like these.
 *
 * What the model got wrong is an `invalid_argument`, with a message for it to read. */
#ifndef MP_FILES_H
#define MP_FILES_H

#include "base/json.h"

#define MP_FILES_ROOT "/memories"

/* path.c */

/* `input[key]` as a string, or NULL. */
json_t *mp_file_text(const json_t *input, const char *key, mp_error *err);

/* A new string with the one spelling of that path, or NULL. */
json_t *mp_file_path(const json_t *input, const char *key, mp_error *err);

/* edit.c. Each gives `text` as the command changes it, and sets the place of the change. */

typedef bool mp_file_editor(mp_span text, const json_t *input, mp_buf *edited, size_t *changed_at,
                            mp_error *err);
mp_file_editor mp_file_replace, mp_file_insert;

/* view.c */

size_t mp_file_line_count(mp_span text);

/* Where the line after the first `lines` starts, or the text's end. */
size_t mp_file_skip_lines(mp_span text, size_t lines);

/* `range` may be NULL. */
bool mp_file_view(mp_buf *out, const char *path, mp_span text, const json_t *range, mp_error *err);

/* The numbered lines around a place. */
void mp_file_view_around(mp_buf *out, mp_span text, size_t at);

/* Adds a page of the files below `folder` to `sizes`, which is by path. */
bool mp_folder_add(json_t *sizes, const char *folder, const json_t *files);
void mp_folder_view(mp_buf *out, const char *folder, json_t *sizes);

#endif
