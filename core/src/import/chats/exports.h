/* A conversation in ChatGPT's or Claude's conversations.json. */
#ifndef MP_CHAT_EXPORTS_H
#define MP_CHAT_EXPORTS_H

#include "import/chats/chat.h"

bool mp_is_exported_chat(const json_t *object);

/* Leaves `chat` ready. */
bool mp_read_exported_chat(mp_chat *chat, json_t *object, int64_t line, mp_date_style *dates,
                           mp_error *err);

#endif
