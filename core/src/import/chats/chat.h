/* One conversation from another program's file, on its way to becoming a thread. */
#ifndef MP_IMPORTED_CHAT_H
#define MP_IMPORTED_CHAT_H

#include "import/reader.h"
#include "import/records/date.h"

/* Starts as {0}. */
typedef struct {
    json_t *thread;
    json_t *title;
    json_t *owner;   /* What the file says of whose it is. */
    json_t *time;    /* The last that was given. A turn with none has it too. */
    json_t *entries; /* Each is `{memory, line, successor?}`. */
    size_t size;     /* Of their text. */
    bool is_ready;
    size_t next; /* Through the entries twice: the live ones, and then the abandoned. */
} mp_chat;

typedef struct {
    bool is_users;
    const char *id; /* Within the chat. */
    const mp_buf *text;
    const json_t *time; /* Or NULL. */
    int64_t line;
} mp_chat_turn;

/* Drops any earlier chat. `title` and `time` may be NULL. */
bool mp_chat_begin(mp_chat *chat, const char *thread, json_t *title, const json_t *time,
                   mp_date_style *dates, mp_error *err);

/* Adds no entry if nothing was said, and several if it is more than a memory holds. */
bool mp_chat_add(mp_chat *chat, mp_chat_turn turn, mp_date_style *dates, mp_error *err);

static inline size_t mp_chat_length(const mp_chat *chat)
{
    return json_array_size(chat->entries);
}

/* The entries from `first` and short of `end` gave way to the one at `successor`. */
bool mp_chat_abandon(mp_chat *chat, size_t first, size_t end, size_t successor, mp_error *err);

/* Once it `is_ready`. */
bool mp_chat_has_more(const mp_chat *chat);
bool mp_chat_next(mp_chat *chat, mp_record *record, mp_error *err);

void mp_chat_close(mp_chat *chat);

/* Appends a text, or the texts among a list of blocks, with an empty line between them. */
void mp_chat_add_blocks(mp_buf *out, const json_t *content);

#endif
