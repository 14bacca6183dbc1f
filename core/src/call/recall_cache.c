/* Under which name the process keeps a conversation's record: its store, its domain, and its
 * thread or else its messages so far. */
#include <stdio.h>

#include "call/recall.h"
#include "chat/given.h"

typedef struct {
    char text[3 * sizeof(mp_id_text)];
} name;

/* Ends after the first part that is NULL, and is then a prefix. */
static name name_of(const mp_config *config, const char *domain, const char *kind, const char *chat)
{
    const mp_target *target = &config->target;
    mp_id store = mp_id_derive_text(
        mp_id_derive_text(mp_id_derive_text(config->identity, target->location), target->account),
        target->base_url);
    name made;
    (void)snprintf(made.text, sizeof made.text, "%s%s%s",
                   mp_id_format(mp_id_derive_text(store, target->api_key)).text,
                   domain ? mp_id_format(mp_id_derive_text(store, domain)).text : "",
                   domain && kind
                       ? mp_id_format(mp_id_derive_text(mp_id_derive_text(store, kind), chat)).text
                       : "");
    return made;
}

/* Of the conversation as it was `back` of the user's messages ago. False if there was none. */
static bool name_conversation(const mp_call *call, size_t back, name *made)
{
    const json_t *users = json_object_get(call->dialogue, "users");
    const char *thread = mp_json_text(call->first.args, "thread");
    if (back >= json_array_size(users) || (thread && back))
        return false;
    const char *chain =
        mp_json_text(json_array_get(users, json_array_size(users) - 1 - back), "chain");
    *made = name_of(call->config, mp_recall_domain(call), thread ? "thread" : "chain",
                    thread ? thread : chain);
    return true;
}

bool mp_recall_find_cached(const mp_call *call, json_t **record)
{
    enum { FURTHEST = 4 }; /* A user may send several messages before an answer. */
    bool ok = true;
    name made;
    *record = NULL;
    for (size_t back = 0; ok && !*record && back < FURTHEST && name_conversation(call, back, &made);
         back++)
        *record = mp_given_cache_get(made.text, &ok);
    return ok;
}

/* Also drops the record of two messages ago. That of one ago stays, for an edit of the last
 * message, and so does that of the first message, which may open other chats too. */
void mp_recall_cache(const mp_call *call, const json_t *record)
{
    name made;
    if (name_conversation(call, 0, &made))
        mp_given_cache_put(made.text, record);
    if (name_conversation(call, 3, &made) && name_conversation(call, 2, &made))
        mp_given_cache_drop(made.text);
}

void mp_recall_uncache(const mp_call *call)
{
    name made;
    if (name_conversation(call, 0, &made))
        mp_given_cache_drop(made.text);
}

void mp_recall_note_removal(const mp_call *call)
{
    if (call->config->target.backend->service)
        mp_given_cache_drop_under(name_of(call->config, call->task.domain, NULL, NULL).text);
}
