/* The record of what a conversation's model has been given, which keeps its prompt append-only.
 *
 *   {at, changes, profile?: [line], blocks: {key: {lines: [line], cut?: {changes, after}}}}
 *
 * A block is under the key of the user's message that it ends: see dialogue.h. A line is
 * `{id?, digest, text, why?, item?}`. `changes` counts the times that what was given before could
 * not be given again. A cut says that this was last noticed `after` so many further messages, so
 * the reasoning before there was done on another prompt.
 *
 * With no thread, chats that open with the same words share a record. It `is_mixed` once two have
 * been given different things, since the one that goes on may be either. */
#ifndef MP_GIVEN_H
#define MP_GIVEN_H

#include "base/id.h"
#include "base/json.h"

/* A hash of all the text that a memory's line can show. */
mp_id_text mp_given_digest(const json_t *memory);

/* Stops when `each` gives false. */
bool mp_given_visit(json_t *record, bool (*each)(void *context, json_t *line), void *context);

/* The record to go on with, in place of `old`, which may be NULL. Lines with no `text` are gone
 * from it, and so is a profile that had one. It has the last message's block only if that is to be
 * given again. */
json_t *mp_given_resume(json_t *old, const json_t *dialogue, bool has_thread, mp_time now);

/* The lines of a message's block, or NULL. The second is for the last message. */
json_t *mp_given_lines(const json_t *record, const json_t *user);
json_t *mp_given_block(const json_t *record, const json_t *dialogue);

/* The lines that the prompt has already. */
json_t *mp_given_held(const json_t *record, const json_t *dialogue);

/* Gives the last message its block, unless it has one, and a cut if one is due. Takes over `lines`.
 * `count` is that of all the messages. */
bool mp_given_close(json_t *record, const json_t *dialogue, json_t *lines, size_t count);

/* The place of the first message whose reasoning still holds, or 0. */
int64_t mp_given_cut(const json_t *record, const json_t *dialogue);

/* The process's own records, the latest few megabytes of them. `name` is a path of hashes. */
json_t *mp_given_cache_get(const char *name, bool *ok);
void mp_given_cache_put(const char *name, const json_t *record);
void mp_given_cache_drop(const char *name);
void mp_given_cache_drop_under(const char *prefix);

#endif
