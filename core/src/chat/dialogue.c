#include "chat/dialogue.h"

#include <string.h>
#include <strings.h>

#include "base/id.h"
#include "base/sentences.h"
#include "base/text.h"
#include "chat/message.h"
#include "chat/secrets.h"
#include "chat/spoken.h"
#include "chat/utterance.h"

typedef struct {
    json_t *users;
    json_t *said;
    json_t *keys; /* Those so far. */
    mp_id chain;
    mp_id last_words;

    /* The user's last three runs of messages, the latest first, and the answer before that one. */
    mp_buf runs[3];
    const json_t *answer;
    bool is_in_run;
} reading;

static mp_id extend(mp_id hash, const json_t *text)
{
    return mp_id_derive(hash, json_string_value(text), json_string_length(text));
}

static json_t *words_of(const json_t *message, bool is_user)
{
    mp_buf raw = {0};
    mp_buf text = {0};
    mp_message_add_text(&raw, message);
    mp_spoken_add(&text, mp_buf_text(&raw), raw.size, is_user ? MP_BY_USER : MP_BY_MODEL);
    json_t *words = raw.failed ? NULL : mp_json_from_buf(&text);
    mp_buf_free(&raw);
    mp_buf_free(&text);
    return words;
}

/* A message's key covers the user's previous message too. That tells one "yes" from another, and
 * unlike a position it stays the same when a host drops old messages. */
static bool add_user(reading *r, const json_t *words, size_t index)
{
    mp_id own = extend((mp_id){{0}}, words);
    mp_id key = mp_id_derive(r->last_words, &own, sizeof own);
    mp_id_text first = mp_id_format(key);
    json_int_t before = mp_json_int(r->keys, first.text);
    r->last_words = own;
    r->chain = mp_id_derive(r->chain, &own, sizeof own);
    if (!r->is_in_run) {
        mp_buf_free(&r->runs[2]);
        memmove(r->runs + 1, r->runs, 2 * sizeof *r->runs);
        r->runs[0] = (mp_buf){0};
    }
    mp_buf_puts(&r->runs[0], r->runs[0].size && json_string_length(words) ? "\n" : "");
    mp_buf_add(&r->runs[0], json_string_value(words), json_string_length(words));
    return mp_json_put(r->keys, first.text, json_integer(before + 1)) &&
           mp_json_push(r->users,
                        json_pack("{s:I,s:s,s:s}", "index", (json_int_t)index, "key",
                                  mp_id_format(mp_id_derive(key, &before, sizeof before)).text,
                                  "chain", mp_id_format(r->chain).text));
}

static bool add_message(reading *r, const json_t *message, size_t index, const json_t **last_answer)
{
    enum { TELLING_START = 256 };
    mp_role role = mp_message_role(message);
    json_t *last_user = mp_json_last(r->users);
    if (role == MP_ROLE_OTHER)
        return true;
    bool ok = role == MP_ROLE_USER || !r->is_in_run ||
              mp_json_put(last_user, "was_answered", json_true());
    json_t *words = role == MP_ROLE_TOOL ? NULL : words_of(message, role == MP_ROLE_USER);
    ok = role == MP_ROLE_TOOL ? ok : mp_json_push(r->said, words) && ok;
    if (ok && role == MP_ROLE_USER) {
        r->answer = *last_answer;
        ok = add_user(r, words, index);
    } else if (ok && words) {
        size_t size = json_string_length(words);
        r->chain = mp_id_derive(r->chain, json_string_value(words),
                                size < TELLING_START ? size : TELLING_START);
        *last_answer = words;
    }
    r->is_in_run = role == MP_ROLE_USER;
    return ok;
}

static mp_span span_of(const mp_buf *text)
{
    return (mp_span){mp_buf_text(text), text->size};
}

/* What a bare "yes" agrees to. */
static void add_offer(mp_buf *query, const json_t *answer)
{
    mp_sentences reader =
        mp_sentences_of(answer ? json_string_value(answer) : "", json_string_length(answer));
    mp_span last = {0};
    for (mp_sentence next; mp_sentences_next(&reader, &next);)
        last = next.text;
    if (last.size && last.start[last.size - 1] == '?')
        mp_buf_printf(query, "%.*s\n", (int)last.size, last.start);
}

static bool add_query(const reading *r, json_t *dialogue)
{
    enum { MOST_OF_EARLIER = 500 };
    mp_utterance last = mp_utterance_of(span_of(&r->runs[0]));
    bool is_follow_up = r->runs[1].size && last.words && mp_is_follow_up(&last);
    mp_utterance before = mp_utterance_of(span_of(&r->runs[is_follow_up]));
    mp_buf query = {0};
    for (size_t i = is_follow_up ? 1 + (size_t)mp_is_follow_up(&before) : 0; i > 0; i--) {
        mp_span run = span_of(&r->runs[i]);
        mp_buf_printf(&query, "%.*s\n", (int)mp_text_prefix(run.start, run.size, MOST_OF_EARLIER),
                      run.start);
    }
    if (is_follow_up && last.is_small_talk)
        add_offer(&query, r->answer);
    mp_buf_add(&query, r->runs[0].data, r->runs[0].size);
    query.failed |= r->runs[0].failed || r->runs[1].failed || r->runs[2].failed;
    bool ok = !query.failed && (mp_text_is_blank(mp_buf_text(&query), query.size) ||
                                mp_json_put(dialogue, "query", mp_json_from_buf(&query)));
    mp_buf_free(&query);
    return ok;
}

json_t *mp_dialogue_read(const json_t *messages, mp_error *err)
{
    for (size_t i = 0; i < json_array_size(messages); i++) {
        if (!mp_message_check(json_array_get(messages, i), err))
            return NULL;
    }
    json_t *dialogue = json_pack("{s:[],s:[]}", "users", "said");
    reading r = {json_object_get(dialogue, "users"), json_object_get(dialogue, "said"),
                 .keys = json_object()};
    const json_t *last_answer = NULL;
    bool ok = dialogue && r.keys;
    for (size_t i = 0; ok && i < json_array_size(messages); i++)
        ok = add_message(&r, json_array_get(messages, i), i, &last_answer);
    ok = ok && add_query(&r, dialogue);
    for (size_t i = 0; i < MP_COUNT(r.runs); i++)
        mp_buf_free(&r.runs[i]);
    json_decref(r.keys);
    if (ok)
        return dialogue;
    json_decref(dialogue);
    mp_no_memory(err);
    return NULL;
}

json_t *mp_dialogue_of_query(json_t *query)
{
    return json_pack("{s:[],s:[O*],s:O*}", "users", "said", query, "query", query);
}

/* The size of a text without the spaces and punctuation that end it. */
static size_t size_of_words(const json_t *text)
{
    size_t size = json_string_length(text);
    while (size && strchr(" \t\r\n.?!", json_string_value(text)[size - 1]))
        size--;
    return size;
}

bool mp_texts_say_the_same(const json_t *a, const json_t *b)
{
    size_t size = size_of_words(a);
    return a && b && size == size_of_words(b) &&
           strncasecmp(json_string_value(a), json_string_value(b), size) == 0;
}

bool mp_dialogue_holds(const json_t *dialogue, const json_t *text)
{
    const json_t *said = json_object_get(dialogue, "said");
    const char *stored = json_string_value(text);
    const char *secret = stored ? strstr(stored, MP_SECRET_MARK) : NULL;
    bool holds = false;
    for (size_t i = 0; !holds && i < json_array_size(said); i++) {
        json_t *words = json_array_get(said, i);
        bool starts_alike =
            secret && strncmp(json_string_value(words), stored, (size_t)(secret - stored)) == 0;
        json_t *redacted = starts_alike ? mp_redacted(words) : NULL;
        holds = mp_texts_say_the_same(words, text) || mp_texts_say_the_same(redacted, text);
        json_decref(redacted);
    }
    return holds;
}
