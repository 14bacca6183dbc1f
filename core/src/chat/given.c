#include "chat/given.h"

/* With a thread, a message that has had no answer is a retry for this long. */
#define RETRY_TIME (10 * MP_MINUTE)

mp_id_text mp_given_digest(const json_t *memory)
{
    static const char *const keys[] = {"id", "content", "label", "speaker", "author"};
    const json_t *concepts = json_object_get(memory, "concepts");
    mp_id digest = {{0}};
    for (size_t i = 0; i < MP_COUNT(keys) + json_array_size(concepts); i++) {
        const json_t *text = i < MP_COUNT(keys) ? json_object_get(memory, keys[i])
                                                : json_array_get(concepts, i - MP_COUNT(keys));
        digest =
            text ? mp_id_derive(digest, json_string_value(text), json_string_length(text)) : digest;
    }
    return mp_id_format(digest);
}

static bool visit_lines(const json_t *lines, bool (*each)(void *, json_t *), void *context)
{
    for (size_t i = 0; i < json_array_size(lines); i++) {
        if (!each(context, json_array_get(lines, i)))
            return false;
    }
    return true;
}

bool mp_given_visit(json_t *record, bool (*each)(void *context, json_t *line), void *context)
{
    const char *key = NULL;
    json_t *block = NULL;
    json_object_foreach (json_object_get(record, "blocks"), key, block) {
        if (!visit_lines(json_object_get(block, "lines"), each, context))
            return false;
    }
    return visit_lines(json_object_get(record, "profile"), each, context);
}

static const json_t *last_user(const json_t *dialogue)
{
    const json_t *users = json_object_get(dialogue, "users");
    return mp_json_last(users);
}

static json_t *block_of(const json_t *record, const json_t *user)
{
    return user ? json_object_get(json_object_get(record, "blocks"), mp_json_text(user, "key"))
                : NULL;
}

static bool drop_dead(json_t *lines)
{
    size_t before = json_array_size(lines);
    for (size_t i = before; i-- > 0;) {
        if (!mp_json_text(json_array_get(lines, i), "text"))
            json_array_remove(lines, i);
    }
    return json_array_size(lines) < before;
}

static bool is_listed(const json_t *users, const char *key)
{
    for (size_t i = 0; i < json_array_size(users); i++) {
        if (mp_json_is(json_object_get(json_array_get(users, i), "key"), key))
            return true;
    }
    return false;
}

/* Whether any line has gone. Of the blocks that are not in this prompt, the last few stay, for a
 * user who returns to a branch. */
static bool tidy(json_t *record, const json_t *users)
{
    enum { SPARE_BLOCKS = 16 };
    json_t *blocks = json_object_get(record, "blocks");
    const char *key = NULL;
    json_t *block = NULL;
    void *next = NULL;
    bool has_lost = drop_dead(json_object_get(record, "profile"));
    if (has_lost)
        json_object_del(record, "profile");
    json_object_foreach_safe(blocks, next, key, block)
    {
        has_lost |= drop_dead(json_object_get(block, "lines"));
        if (json_object_size(blocks) > json_array_size(users) + SPARE_BLOCKS &&
            !is_listed(users, key))
            json_object_del(blocks, key);
    }
    return has_lost;
}

static bool add_to_hash(void *digest, json_t *line)
{
    mp_span text = mp_json_span(line, "text");
    *(mp_id *)digest = mp_id_derive(*(mp_id *)digest, text.size ? text.start : "", text.size);
    return true;
}

static mp_id_text hash_of_lines(json_t *record)
{
    mp_id digest = {{mp_json_flag(record, "is_mixed")}};
    mp_given_visit(record, add_to_hash, &digest);
    return mp_id_format(digest);
}

json_t *mp_given_resume(json_t *old, const json_t *dialogue, bool has_thread, mp_time now)
{
    const json_t *users = json_object_get(dialogue, "users");
    const json_t *last = last_user(dialogue);
    bool is_retry = has_thread && now - mp_json_int(old, "at") < RETRY_TIME;
    bool has_begun = false;
    for (size_t i = 0; i < json_array_size(users); i++)
        has_begun |= mp_json_flag(json_array_get(users, i), "was_answered");
    json_t *record = json_is_object(json_object_get(old, "blocks")) && (has_begun || is_retry)
                         ? json_incref(old)
                         : json_pack("{s:{}}", "blocks");
    json_t *blocks = json_object_get(record, "blocks");
    bool has_lost = tidy(record, users) || mp_json_flag(record, "is_mixed");
    json_object_del(record, "is_mixed");
    bool ok = record && (has_thread || !old || old == record ||
                         mp_json_put_text(record, "rival", hash_of_lines(old).text));
    if (last && !mp_json_flag(last, "was_answered") && (!is_retry || has_lost))
        json_object_del(blocks, mp_json_text(last, "key"));
    /* A model has answered these, and nobody knows what it was given then. */
    for (size_t i = 0; ok && i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        if (!mp_json_flag(user, "was_answered") || block_of(record, user))
            continue;
        has_lost = true;
        ok = user == last ||
             mp_json_put(blocks, mp_json_text(user, "key"), json_pack("{s:[]}", "lines"));
    }
    if (ok &&
        mp_json_put(record, "changes", json_integer(mp_json_int(record, "changes") + has_lost)) &&
        mp_json_put(record, "at", json_integer(now)))
        return record;
    json_decref(record);
    return NULL;
}

json_t *mp_given_lines(const json_t *record, const json_t *user)
{
    return json_object_get(block_of(record, user), "lines");
}

json_t *mp_given_block(const json_t *record, const json_t *dialogue)
{
    return mp_given_lines(record, last_user(dialogue));
}

json_t *mp_given_held(const json_t *record, const json_t *dialogue)
{
    const json_t *users = json_object_get(dialogue, "users");
    json_t *held = json_array();
    bool ok = held != NULL;
    for (size_t i = 0; ok && json_array_size(users) && i <= json_array_size(users); i++) {
        json_t *lines = i ? mp_given_lines(record, json_array_get(users, i - 1))
                          : json_object_get(record, "profile");
        ok = !json_is_array(lines) || json_array_extend(held, lines) == 0;
    }
    return mp_json_keep_if(ok, held);
}

/* The user's last message whose block has a cut. */
static const json_t *find_cut(const json_t *record, const json_t *dialogue, const json_t **cut)
{
    const json_t *users = json_object_get(dialogue, "users");
    *cut = NULL;
    for (size_t i = json_array_size(users); i-- > 0;) {
        *cut = json_object_get(block_of(record, json_array_get(users, i)), "cut");
        if (*cut)
            return json_array_get(users, i);
    }
    return NULL;
}

bool mp_given_close(json_t *record, const json_t *dialogue, json_t *lines, size_t count)
{
    const json_t *last = last_user(dialogue);
    bool ok = lines && (!last || block_of(record, last) ||
                        mp_json_put(json_object_get(record, "blocks"), mp_json_text(last, "key"),
                                    json_pack("{s:O}", "lines", lines)));
    const json_t *cut = NULL;
    const json_t *rival = json_object_get(record, "rival");
    ok = ok && (!rival || mp_json_is(rival, hash_of_lines(record).text) ||
                mp_json_put(record, "is_mixed", json_true()));
    json_object_del(record, "rival");
    json_decref(lines);
    find_cut(record, dialogue, &cut);
    if (!ok || !last || mp_json_int(cut, "changes") == mp_json_int(record, "changes"))
        return ok;
    return mp_json_put(block_of(record, last), "cut",
                       json_pack("{s:O,s:I}", "changes", json_object_get(record, "changes"),
                                 "after", (json_int_t)count - mp_json_int(last, "index")));
}

int64_t mp_given_cut(const json_t *record, const json_t *dialogue)
{
    const json_t *cut = NULL;
    const json_t *user = find_cut(record, dialogue, &cut);
    return mp_json_int(user, "index") + mp_json_int(cut, "after");
}
