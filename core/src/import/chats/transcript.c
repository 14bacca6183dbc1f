#include "import/chats/transcript.h"

#include "base/id.h"
#include "base/text.h"
#include "import/records/keys.h"

enum { MOST_RECORDS = 50000, MOST_TEXT = 8 << 20 };

static bool is_turn(const json_t *record)
{
    return (mp_key_says(record, "type", "user") || mp_key_says(record, "type", "assistant")) &&
           json_is_object(mp_key_get(record, "message"));
}

mp_transcript_clue mp_transcript_recognise(const json_t *record)
{
    if (!mp_key_text(record, "type"))
        return MP_NO_TRANSCRIPT;
    bool has_link = mp_key_get(record, "session_id") || mp_key_get(record, "uuid");
    if (is_turn(record) && has_link)
        return MP_TRANSCRIPT;
    /* A session may have ended before its first turn. */
    return mp_key_get(record, "leaf_uuid") || mp_key_says(record, "type", "file_history_snapshot")
               ? MP_TRANSCRIPT
               : MP_MAYBE_TRANSCRIPT;
}

static const char *session_of(const json_t *record)
{
    const char *session = mp_key_text(record, "session_id");
    return session ? session : "claude-code";
}

bool mp_transcript_is_break(const mp_transcript *transcript, const mp_chat *chat,
                            const json_t *record)
{
    return transcript->lengths && is_turn(record) &&
           (json_object_size(transcript->lengths) > MOST_RECORDS || chat->size > MOST_TEXT ||
            !mp_json_is(json_object_get(transcript->lengths, ""), session_of(record)));
}

/* A subagent's records, and what the program wrote in the user's or the model's name. */
static bool is_aside(const json_t *record)
{
    static const char *const flags[] = {"is_meta", "is_sidechain", "is_compact_summary",
                                        "is_api_error_message"};
    for (size_t i = 0; i < MP_COUNT(flags); i++) {
        if (json_is_true(mp_key_get(record, flags[i])))
            return true;
    }
    const json_t *message = mp_key_get(record, "message");
    const json_t *blocks = mp_key_get(message, "content");
    return mp_key_says(message, "model", "<synthetic>") ||
           mp_key_says(json_array_get(blocks, 0), "type", "tool_result");
}

/* A message that follows an earlier record than the last is a rewind. What the user said from there
 * on was taken back, with its answers. */
static bool note_rewind(const mp_transcript *transcript, mp_chat *chat, const json_t *record,
                        size_t own, mp_error *err)
{
    const char *parent = mp_key_text(record, "parent_uuid");
    const json_t *length = parent ? json_object_get(transcript->lengths, parent) : NULL;
    size_t first = json_is_integer(length) ? (size_t)json_integer_value(length) : own;
    while (first < own &&
           !mp_key_says(json_object_get(json_array_get(chat->entries, first), "memory"), "speaker",
                        "user"))
        first++;
    return mp_chat_abandon(chat, first, own, own, err);
}

static bool add_turn(const mp_transcript *transcript, mp_chat *chat, const json_t *record,
                     int64_t line, mp_date_style *dates, mp_error *err)
{
    mp_buf text = {0};
    mp_chat_add_blocks(&text, mp_key_get(mp_key_get(record, "message"), "content"));
    mp_id_text stand_in = mp_id_format(mp_id_derive((mp_id){{0}}, mp_buf_text(&text), text.size));
    const char *id = mp_key_text(record, "uuid");
    mp_chat_turn turn = {mp_key_says(record, "type", "user"), id ? id : stand_in.text, &text,
                         mp_key_get(record, "timestamp"), line};
    size_t own = mp_chat_length(chat);
    bool ok =
        mp_text_starts_with(mp_buf_text(&text), "[Request interrupted by user") ||
        (mp_chat_add(chat, turn, dates, err) && (!turn.is_users || own == mp_chat_length(chat) ||
                                                 note_rewind(transcript, chat, record, own, err)));
    mp_buf_free(&text);
    return ok;
}

/* The session is kept among the lengths, under an id that no record has. */
static bool begin(mp_transcript *transcript, mp_chat *chat, const json_t *record,
                  mp_date_style *dates, mp_error *err)
{
    transcript->lengths = json_pack("{s:s}", "", session_of(record));
    return (transcript->lengths || mp_no_memory(err)) &&
           mp_chat_begin(chat, session_of(record), NULL, NULL, dates, err);
}

bool mp_transcript_add(mp_transcript *transcript, mp_chat *chat, const json_t *record, int64_t line,
                       mp_date_style *dates, mp_error *err)
{
    const char *id = mp_key_text(record, "uuid");
    bool is_said = is_turn(record) && !is_aside(record);
    if (!transcript->lengths && !is_turn(record))
        return true;
    if (!transcript->lengths && !begin(transcript, chat, record, dates, err))
        return false;
    if (id && (!*id || json_object_get(transcript->lengths, id))) /* A resumed session repeats. */
        return true;
    return (!is_said || add_turn(transcript, chat, record, line, dates, err)) &&
           (!id ||
            mp_json_put(transcript->lengths, id, json_integer((json_int_t)mp_chat_length(chat))) ||
            mp_no_memory(err));
}

void mp_transcript_finish(mp_transcript *transcript, mp_chat *chat)
{
    chat->is_ready |= transcript->lengths != NULL;
    json_decref(transcript->lengths);
    transcript->lengths = NULL;
}
