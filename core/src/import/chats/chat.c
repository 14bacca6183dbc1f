#include "import/chats/chat.h"

#include <string.h>

#include "backends/backend.h"
#include "base/fields.h"
#include "base/id.h"
#include "base/text.h"
#include "chat/spoken.h"
#include "import/records/keys.h"

static bool note_time(mp_chat *chat, const json_t *time, mp_date_style *dates, mp_error *err)
{
    mp_given_date date;
    if (mp_key_is_unset(time) || (json_is_number(time) && json_number_value(time) == 0))
        return true;
    if (!mp_date_read("the time", time, dates, &date, err))
        return false;
    json_decref(chat->time);
    chat->time = mp_date_json(date);
    return chat->time || mp_no_memory(err);
}

bool mp_chat_begin(mp_chat *chat, const char *thread, json_t *title, const json_t *time,
                   mp_date_style *dates, mp_error *err)
{
    mp_chat_close(chat);
    chat->thread = mp_thread_name(thread);
    chat->title = json_string_length(title) ? json_incref(title) : NULL;
    chat->owner = json_object();
    chat->entries = json_array();
    return ((chat->thread && chat->owner && chat->entries) || mp_no_memory(err)) &&
           note_time(chat, time, dates, err);
}

static bool add_entry(mp_chat *chat, const mp_chat_turn *turn, const char *text, size_t size,
                      mp_id name)
{
    json_t *memory =
        json_pack("{s:s%,s:s,s:O,s:s+,s:O*}", "content", text, size, "speaker",
                  turn->is_users ? "user" : "assistant", "thread", chat->thread, "ref",
                  MP_CAPTURED_PREFIX, mp_id_format(name).text, "timestamp", chat->time);
    chat->size += size;
    return mp_json_push(chat->entries,
                        json_pack("{s:o,s:I}", "memory", memory, "line", (json_int_t)turn->line)) &&
           (!chat->title ||
            mp_json_put(memory, "metadata", json_pack("{s:O}", "title", chat->title)));
}

bool mp_chat_add(mp_chat *chat, mp_chat_turn turn, mp_date_style *dates, mp_error *err)
{
    if (turn.text->failed)
        return mp_no_memory(err);
    if (!note_time(chat, turn.time, dates, err))
        return false;
    mp_buf said = {0};
    mp_spoken_add(&said, mp_buf_text(turn.text), turn.text->size,
                  turn.is_users ? MP_BY_USER : MP_BY_MODEL);
    mp_id name = mp_id_derive((mp_id){{0}}, json_string_value(chat->thread),
                              json_string_length(chat->thread));
    bool ok = !said.failed;
    for (size_t at = 0, size = 0; ok && at < said.size; at += size) {
        size = mp_record_part(said.data + at, said.size - at);
        name = mp_id_derive_text(name, turn.id);
        ok = mp_text_is_blank(said.data + at, size) ||
             add_entry(chat, &turn, said.data + at, size, name);
    }
    mp_buf_free(&said);
    return ok || mp_no_memory(err);
}

bool mp_chat_abandon(mp_chat *chat, size_t first, size_t end, size_t successor, mp_error *err)
{
    const json_t *heir = json_object_get(json_array_get(chat->entries, successor), "memory");
    json_t *ref = json_object_get(heir, "ref");
    for (size_t i = first; i < end; i++) {
        if (!mp_json_put(json_array_get(chat->entries, i), "successor",
                         ref ? json_incref(ref) : json_null()))
            return mp_no_memory(err);
    }
    return true;
}

bool mp_chat_has_more(const mp_chat *chat)
{
    return chat->is_ready && chat->next < 2 * mp_chat_length(chat);
}

bool mp_chat_next(mp_chat *chat, mp_record *record, mp_error *err)
{
    bool wants_abandoned = chat->next >= mp_chat_length(chat);
    const json_t *entry = json_array_get(chat->entries, chat->next++ % mp_chat_length(chat));
    const json_t *successor = json_object_get(entry, "successor");
    if (wants_abandoned ? !json_is_string(successor) : successor != NULL)
        return true;
    json_t *memory = json_object_get(entry, "memory");
    if (!mp_json_carry(memory, "domain", record->owners, "user_id"))
        return mp_no_memory(err);
    record->memory = json_incref(memory);
    record->line = mp_json_int(entry, "line");
    record->role = successor ? MP_AS_ABANDONED : MP_AS_TURN;
    record->successor = json_string_value(successor);
    record->given = chat->owner;
    return true;
}

void mp_chat_close(mp_chat *chat)
{
    json_decref(chat->thread);
    json_decref(chat->title);
    json_decref(chat->owner);
    json_decref(chat->time);
    json_decref(chat->entries);
    *chat = (mp_chat){0};
}

static void add_text(mp_buf *out, const json_t *text)
{
    if (!json_string_length(text))
        return;
    mp_buf_puts(out, out->size ? "\n\n" : "");
    mp_buf_add(out, json_string_value(text), json_string_length(text));
}

void mp_chat_add_blocks(mp_buf *out, const json_t *content)
{
    add_text(out, content);
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *block = json_array_get(content, i);
        bool is_text = mp_key_says(block, "type", "text") ||
                       mp_key_says(block, "content_type", "audio_transcription");
        add_text(out, is_text ? mp_key_get(block, "text") : block);
    }
}
