#include "import/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/records/graph.h"
#include "import/records/keys.h"
#include "import/records/mapping.h"
#include "import/records/split.h"

/* Whose the memories in the current wrapper have been. */
typedef struct {
    int64_t wrapper;
    json_t *domain;
    bool several;
} ownership;

struct mp_reader {
    mp_source source;
    mp_splitter splitter;
    mp_graph_item graph;
    ownership seen;
    json_t *given;
    bool repaired;
};

mp_reader *mp_reader_open(const char *path, mp_error *err)
{
    mp_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        mp_no_memory(err);
        return NULL;
    }
    if (mp_source_open(&reader->source, path, err))
        return reader;
    mp_reader_close(reader);
    return NULL;
}

static bool next_record(mp_reader *reader, json_t **record, mp_error *err)
{
    if (reader->graph.next == reader->graph.count) {
        if (!mp_split_next(&reader->splitter, &reader->source, record, &reader->repaired, err))
            return false;
        if (!*record)
            return true;
        if (!mp_graph_open(&reader->graph, *record, err))
            return false;
        if (reader->graph.kind == MP_GRAPH_NONE)
            return true;
        json_decref(*record);
    }
    *record = mp_graph_next(&reader->graph, err);
    return *record != NULL;
}

static bool names_one_user(json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        const mp_key *known = mp_key_find(key, strlen(key));
        if (known && known->meaning == MP_KEY_DOMAIN && !mp_json_is(value, "*"))
            return true;
    }
    return false;
}

/* mem0's program strips user_id from what it lists, so a list of everyone looks like one user's. */
static bool check_user_is_known(const mp_wrapper *wrapper, json_t *record, mp_error *err)
{
    return !wrapper->from_program || names_one_user(wrapper->owners) || names_one_user(record) ||
           mp_fail(err, MP_INVALID_ARGUMENT,
                   "this list does not say whose each memory is; export one user at a time with "
                   "`mem0 list --user-id`, or if it is all one user's, add \"domain\" beside "
                   "\"data\"");
}

/* mem0 lists a user's relations after their memories, and names the user only on the memories.
 * Left without a domain, the relations would land in the one that everybody shares. */
static bool settle_owner(mp_reader *reader, json_t *memory, mp_error *err)
{
    ownership *seen = &reader->seen;
    json_t *domain = json_object_get(memory, "domain");
    if (seen->wrapper != reader->splitter.wrappers) {
        json_decref(seen->domain);
        *seen = (ownership){.wrapper = reader->splitter.wrappers};
    }
    if (reader->graph.kind == MP_GRAPH_MEM0_RELATION && !domain) {
        if (!seen->domain || seen->several)
            return mp_fail(err, MP_INVALID_ARGUMENT,
                           "nothing says whose this relation is; add \"user_id\" to it, or beside "
                           "\"relations\"");
        return mp_json_put(memory, "domain", json_incref(seen->domain)) || mp_no_memory(err);
    }
    if (!seen->domain)
        seen->domain = json_incref(domain);
    seen->several = seen->several || !json_equal(seen->domain, domain);
    return true;
}

bool mp_reader_next(mp_reader *reader, mp_record *record, mp_error *err)
{
    const mp_wrapper *wrapper = &reader->splitter.wrapper;
    json_t *found = NULL;
    json_t *memory = NULL;
    json_decref(reader->given);
    bool ok = next_record(reader, &found, err);
    reader->given = found;
    if (ok && found) {
        if (check_user_is_known(wrapper, found, err))
            memory = mp_map_record(found, wrapper, err);
        ok = memory && (!wrapper->owners || settle_owner(reader, memory, err));
    }
    *record = (mp_record){
        .memory = ok ? memory : NULL,
        .repaired = reader->repaired,
        .line = reader->splitter.line,
        .given = found,
        .owners = wrapper->owners,
        .extras = wrapper->extras,
        .is_entity = reader->graph.kind == MP_GRAPH_ENTITY,
    };
    if (!ok) {
        json_decref(memory);
        mp_error_prefix(err, "line %" PRId64 ": ", record->line);
    }
    return ok;
}

static void forget_progress(mp_reader *reader)
{
    mp_split_reset(&reader->splitter);
    mp_graph_close(&reader->graph);
    json_decref(reader->given);
    reader->given = NULL;
    json_decref(reader->seen.domain);
    reader->seen = (ownership){0};
}

bool mp_reader_rewind(mp_reader *reader, mp_error *err)
{
    forget_progress(reader);
    return mp_source_rewind(&reader->source, err);
}

int64_t mp_reader_position(const mp_reader *reader)
{
    const mp_source *source = &reader->source;
    /* The window of a UTF-16 file is not measured in the file's bytes. */
    return source->offset - (source->encoding == MP_UTF8 ? (int64_t)mp_source_ready(source) : 0);
}

int64_t mp_reader_size(const mp_reader *reader)
{
    return reader->source.size;
}

void mp_reader_close(mp_reader *reader)
{
    if (!reader)
        return;
    forget_progress(reader);
    mp_source_close(&reader->source);
    free(reader);
}
