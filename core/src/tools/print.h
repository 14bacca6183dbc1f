/* Stored text inside text for a model. A memory is one line whatever it holds, so it can never
 * pass for another entry or for the words around the list. */
#ifndef MP_PRINT_H
#define MP_PRINT_H

#include "base/json.h"

/* About how many characters of memories one answer holds, and how much it shows of each. */
enum { MP_ANSWER_LENGTH = 24000, MP_CONTENT_LENGTH = 10000, MP_CONCEPTS_SHOWN = 12 };

typedef enum {
    MP_SHOW_ID = 1,
    MP_SHOW_DOMAIN = 2,
    MP_SHOW_EXCERPTS = 4,
} mp_showing;

/* On one line, and saying so if it is cut after `max_length` characters. */
void mp_print_text(mp_buf *out, const char *text, size_t max_length);

/* What stands in place of the rest of a text. */
void mp_print_cut(mp_buf *out, const char *rest, size_t size);

/* Whole, in quotes, and with all that cannot be seen escaped. */
void mp_print_quoted(mp_buf *out, const char *text, size_t size);

/* The same but cut if it is long, for names that a model may need to send back exactly. */
void mp_print_name(mp_buf *out, const char *name);

/* Bare if it is made of what ids and addresses are made of, and otherwise as a name. */
void mp_print_id(mp_buf *out, const char *id);

/* The label, then the number to two decimals. Nothing if `number` is not one. */
void mp_print_figure(mp_buf *out, const char *label, const json_t *number);

/* A room's name, if it has one, and its address. */
void mp_print_room(mp_buf *out, const json_t *room);

/* A line for each item while the answer has room, and then how many are left. */
void mp_print_list(mp_buf *out, const json_t *items, void (*print)(mp_buf *, const json_t *));

/* One line: what is known about the memory, in brackets, and then its text. */
void mp_print_memory(mp_buf *out, const json_t *memory, unsigned showing);

/* A tool's structured result as JSON, with its strings cleaned as prose is. */
void mp_print_json(mp_buf *out, json_t *structured);

/* The characters in a value's JSON. */
size_t mp_json_length(const json_t *value);

#endif
