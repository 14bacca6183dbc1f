#include "import/chats/letta.h"

#include <string.h>

#include "base/id.h"
#include "import/records/keys.h"

/* The earlier layout is one agent, with its blocks inside. */
bool mp_is_letta_file(const json_t *object)
{
    return !json_object_get(object, "content") &&
           (json_is_array(mp_key_get(object, "agents"))
                ? mp_key_get(object, "blocks") != NULL
                : json_is_array(mp_key_get(object, "core_memory")));
}

void mp_letta_open(mp_letta *letta, json_t *file, int64_t line)
{
    *letta = (mp_letta){json_incref(file), .line = line};
}

static bool open_block(const json_t *block, mp_note *note, mp_date_style *dates, mp_error *err)
{
    const char *label = mp_key_text(block, "label");
    const char *value = mp_key_text(block, "value");
    if (!label || !value || !(strstr(label, "human") || strstr(label, "user")))
        return true;
    return mp_note_open(
        note, &(mp_note_source){value, strlen(value), .form = MP_NOTE_FACTS, .dates = dates}, err);
}

/* Appends the `message` of JSON text. False if it is not JSON with such a `key`. */
static bool add_message_in(mp_buf *out, const char *text, size_t size, const char *key)
{
    mp_error fault = {0};
    json_t *object =
        *text == '{' ? mp_json_parse(text, size, NULL, MP_INVALID_ARGUMENT, &fault) : NULL;
    bool is_found = json_object_get(object, key) != NULL;
    bool is_event = json_object_get(object, "type") && !mp_key_says(object, "type", "user_message");
    if (is_found && !is_event)
        mp_chat_add_blocks(out, json_object_get(object, "message"));
    out->failed |= fault.code == MP_OUT_OF_MEMORY;
    json_decref(object);
    return is_found;
}

/* Letta wraps a user's words in an event, and sends its own events in the user's name. */
static void read_users(const json_t *message, mp_buf *out)
{
    mp_buf text = {0};
    mp_chat_add_blocks(&text, mp_key_get(message, "content"));
    if (!add_message_in(out, mp_buf_text(&text), text.size, "type"))
        mp_buf_add(out, text.data, text.size);
    out->failed |= text.failed;
    mp_buf_free(&text);
}

/* An agent that speaks through `send_message` only thinks in its `content`. */
static void read_agents(const json_t *message, const json_t *agent, mp_buf *out)
{
    const json_t *calls = mp_key_get(message, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *function = mp_key_get(json_array_get(calls, i), "function");
        const char *arguments = mp_key_text(function, "arguments");
        if (arguments && mp_key_says(function, "name", "send_message"))
            add_message_in(out, arguments, strlen(arguments), "message");
    }
    const char *type = mp_key_text(agent, "agent_type");
    if (!json_array_size(calls) && !(type && strstr(type, "memgpt")))
        mp_chat_add_blocks(out, mp_key_get(message, "content"));
}

/* Ids repeat from file to file, so a turn is known by its time and its words too. */
static bool add_turn(const mp_letta *letta, mp_chat *chat, const json_t *agent, size_t place,
                     mp_date_style *dates, mp_error *err)
{
    const json_t *message = json_array_get(mp_key_get(agent, "messages"), place);
    const char *time = mp_key_text(message, "created_at");
    bool is_users = mp_key_says(message, "role", "user");
    mp_buf text = {0};
    if (is_users)
        read_users(message, &text);
    else if (mp_key_says(message, "role", "assistant"))
        read_agents(message, agent, &text);
    mp_id name = time ? mp_id_derive_text((mp_id){{0}}, time)
                      : mp_id_derive((mp_id){{0}}, &(uint64_t){place}, sizeof(uint64_t));
    mp_id_text id = mp_id_format(mp_id_derive(name, mp_buf_text(&text), text.size));
    mp_chat_turn turn = {is_users, id.text, &text, mp_key_get(message, "created_at"), letta->line};
    bool ok = mp_chat_add(chat, turn, dates, err);
    mp_buf_free(&text);
    return ok;
}

static bool read_agent(const mp_letta *letta, mp_chat *chat, const json_t *agent,
                       mp_date_style *dates, mp_error *err)
{
    const char *name = mp_key_text(agent, "name");
    mp_buf thread = {0};
    mp_buf_printf(&thread, "letta:%s", name ? name : "agent");
    bool ok = (!thread.failed || mp_no_memory(err)) &&
              mp_chat_begin(chat, thread.data, NULL, NULL, dates, err);
    mp_buf_free(&thread);
    for (size_t i = 0; ok && i < json_array_size(mp_key_get(agent, "messages")); i++)
        ok = add_turn(letta, chat, agent, i, dates, err);
    chat->is_ready = ok;
    return ok;
}

bool mp_letta_step(mp_letta *letta, mp_note *note, mp_chat *chat, mp_date_style *dates,
                   mp_error *err)
{
    const json_t *agents = mp_key_get(letta->file, "agents");
    const json_t *blocks = mp_key_get(letta->file, agents ? "blocks" : "core_memory");
    if (letta->block < json_array_size(blocks))
        return open_block(json_array_get(blocks, letta->block++), note, dates, err);
    const json_t *agent = agents         ? json_array_get(agents, letta->agent)
                          : letta->agent ? NULL
                                         : letta->file;
    letta->agent++;
    if (agent)
        return read_agent(letta, chat, agent, dates, err);
    mp_letta_close(letta);
    return true;
}

void mp_letta_close(mp_letta *letta)
{
    json_decref(letta->file);
    *letta = (mp_letta){0};
}
