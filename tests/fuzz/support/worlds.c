#include "support/worlds.h"

#include <sqlite3.h>

typedef struct {
    unsigned char *bytes;
    sqlite3_int64 size;
} snapshot;

enum { SEED_OF_ANA = 1, SEED_OF_BEN, SEED_OF_EVE, SEED_OF_PLAY };

static const char ana[] = "{\"domain\":\"ana\"}";
static const char ben[] = "{\"domain\":\"ben\"}";
static const char eve[] = "{\"domain\":\"ana\",\"account\":\"eve\"}";

static snapshot alone, together;
static const snapshot *current;
static sqlite3 *connection;
static bool may_differ;
static json_t *mine, *theirs, *canaries;

/* SQLite calls this for each connection that the library opens. */
static int restore(sqlite3 *db, char **message, const void *api)
{
    (void)message;
    (void)api;
    connection = db;
    if (!current)
        return SQLITE_OK;
    void *copy = sqlite3_malloc64((sqlite3_uint64)current->size);
    memcpy(copy, current->bytes, (size_t)current->size);
    return sqlite3_deserialize(db, "main", copy, current->size, current->size,
                               SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
}

static const char *id_at(const json_t *made, size_t index)
{
    return mp_json_text(json_array_get(json_object_get(made, "items"), index), "id");
}

/* Everyone has the same words, refs and concepts, so that a leak would move a score or a count. */
static json_t *move_in(const char *options, const char *mark, uint64_t seed)
{
    fuzz_rewind(seed);
    mempin_client *client = driver_open(options);
    json_t *made = driver_expect(
        client,
        "{\"op\":\"write_many\",\"args\":{\"items\":["
        "{\"content\":\"Likes tea %s\",\"concepts\":[\"tea\",\"%s\"],\"author\":\"bot\"},"
        "{\"content\":\"Uses Neovim\",\"ref\":\"r1\",\"speaker\":\"%s\",\"concepts\":[\"tea\"]},"
        "{\"content\":\"Lives in Oslo\",\"timestamp\":\"2026-03-02T08:15:00Z\"}]}}",
        mark, mark, mark);
    json_decref(driver_expect(
        client, "{\"op\":\"write\",\"args\":{\"content\":\"Left Oslo\",\"supersedes\":[\"%s\"]}}",
        id_at(made, 2)));
    json_decref(driver_expect(
        client, "{\"op\":\"feedback\",\"args\":{\"ids\":[\"%s\",\"%s\"],\"outcome\":1}}",
        id_at(made, 0), id_at(made, 1)));
    mp_json_put(made, "key", driver_expect(client, "{\"op\":\"create_key\"}"));
    mempin_client_free(client);
    return made;
}

static json_t *look_at_canaries(void)
{
    static const char *const neighbours[] = {ben, eve};
    static const char *const operations[] = {"export", "list_keys"};
    json_t *seen = json_array();
    for (size_t i = 0; i < MP_COUNT(neighbours); i++) {
        mempin_client *client = driver_open(neighbours[i]);
        for (size_t j = 0; j < MP_COUNT(operations); j++)
            mp_json_push(seen, driver_expect(client, "{\"op\":\"%s\"}", operations[j]));
        mempin_client_free(client);
    }
    mempin_client *owner = driver_open("{}");
    json_t *verdict = driver_expect(owner, "{\"op\":\"check\"}");
    fuzz_require(mp_json_flag(verdict, "ok"), "the store fails its check");
    json_decref(verdict);
    mempin_client_free(owner);
    return seen;
}

static void create(void)
{
    sqlite3_auto_extension((void (*)(void))restore);
    mine = move_in(ana, "daily", SEED_OF_ANA);
    alone.bytes = sqlite3_serialize(connection, "main", &alone.size, 0);
    theirs = move_in(ben, "canary", SEED_OF_BEN);
    json_decref(move_in(eve, "canary", SEED_OF_EVE));
    together.bytes = sqlite3_serialize(connection, "main", &together.size, 0);
    canaries = look_at_canaries();
}

static mp_buf play_in(const snapshot *world, void (*play)(fuzz_input input), fuzz_input input)
{
    driver_reset(SEED_OF_PLAY);
    current = world;
    connection = NULL;
    play(input);
    mp_buf transcript = driver_transcript;
    driver_transcript = (mp_buf){0};
    return transcript;
}

static void require_same(const mp_buf *first, const mp_buf *second)
{
    enum { CONTEXT = 200 };
    if (first->size == second->size &&
        !memcmp(mp_buf_text(first), mp_buf_text(second), first->size))
        return;
    size_t same = 0;
    while (same < first->size && same < second->size && first->data[same] == second->data[same])
        same++;
    same -= same < CONTEXT ? same : CONTEXT;
    fuzz_require(false, "alone, ana is told:\n%.600s\nand beside others:\n%.600s",
                 mp_buf_text(first) + same, mp_buf_text(second) + same);
}

void worlds_compare(void (*play)(fuzz_input input), const uint8_t *data, size_t size)
{
    fuzz_input input = {(const char *)data, size};
    if (fuzz_contains(data, size, FUZZ_KEY))
        return;
    if (!canaries)
        create();
    may_differ = false;
    mp_buf beside_others = play_in(&together, play, input);
    if (connection && sqlite3_total_changes(connection)) {
        json_t *seen = look_at_canaries();
        fuzz_require(json_equal(seen, canaries), "a canary has changed");
        json_decref(seen);
    }
    if (connection && !may_differ) {
        mp_buf by_herself = play_in(&alone, play, input);
        require_same(&by_herself, &beside_others);
        mp_buf_free(&by_herself);
    }
    mp_buf_free(&beside_others);
    driver_reset(SEED_OF_PLAY);
}

void worlds_fill(mp_buf *text)
{
    fuzz_fill(text, "${mine}", id_at(mine, 0));
    fuzz_fill(text, "${other}", id_at(mine, 1));
    fuzz_fill(text, "${theirs}", id_at(theirs, 0));
    fuzz_fill(text, "${their_key}", mp_json_text(json_object_get(theirs, "key"), "id"));
}

void worlds_note_import(const mp_buf *text)
{
    may_differ |= fuzz_contains(text->data, text->size, "${theirs}");
}

const char *worlds_key(void)
{
    return mp_json_text(json_object_get(mine, "key"), "key");
}
