#include "import/records/records.h"

#include <string.h>

#include "import/records/keys.h"
#include "import/records/mapping.h"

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
static bool settle_owner(mp_records *records, json_t *memory, mp_error *err)
{
    json_t *domain = json_object_get(memory, "domain");
    if (records->seen.wrapper != records->splitter.wrappers) {
        json_decref(records->seen.domain);
        records->seen.wrapper = records->splitter.wrappers;
        records->seen.domain = NULL;
        records->seen.several = false;
    }
    if (records->graph.kind == MP_GRAPH_MEM0_RELATION && !domain) {
        if (!records->seen.domain || records->seen.several)
            return mp_fail(err, MP_INVALID_ARGUMENT,
                           "nothing says whose this relation is; add \"user_id\" to it, or beside "
                           "\"relations\"");
        return mp_json_put(memory, "domain", json_incref(records->seen.domain)) ||
               mp_no_memory(err);
    }
    if (!records->seen.domain)
        records->seen.domain = json_incref(domain);
    records->seen.several = records->seen.several || !json_equal(records->seen.domain, domain);
    return true;
}

bool mp_records_map(mp_records *records, json_t *object, mp_date_style *dates, mp_record *record,
                    mp_error *err)
{
    const mp_wrapper *wrapper = &records->splitter.wrapper;
    json_decref(records->given);
    records->given = object;
    if (!check_user_is_known(wrapper, object, err))
        return false;
    json_t *memory = mp_map_record(object, wrapper, dates, err);
    if (!memory || (wrapper->owners && !settle_owner(records, memory, err))) {
        json_decref(memory);
        return false;
    }
    record->memory = memory;
    record->repaired = records->repaired;
    record->given = object;
    record->owners = wrapper->owners;
    record->extras = wrapper->extras;
    record->is_entity = records->graph.kind == MP_GRAPH_ENTITY;
    return true;
}

bool mp_records_open(mp_records *records, json_t *object, mp_date_style *dates, mp_record *record,
                     mp_error *err)
{
    bool ok = mp_graph_open(&records->graph, object, err);
    if (ok && records->graph.kind == MP_GRAPH_NONE)
        return mp_records_map(records, object, dates, record, err);
    json_decref(object);
    return ok && (!mp_records_have_more(records) || mp_records_next(records, dates, record, err));
}

bool mp_records_have_more(const mp_records *records)
{
    return records->graph.next < records->graph.count;
}

bool mp_records_next(mp_records *records, mp_date_style *dates, mp_record *record, mp_error *err)
{
    json_t *object = NULL;
    return mp_graph_next(&records->graph, &object, err) &&
           (!object || mp_records_map(records, object, dates, record, err));
}

void mp_records_close(mp_records *records)
{
    mp_split_reset(&records->splitter);
    mp_graph_close(&records->graph);
    json_decref(records->given);
    json_decref(records->seen.domain);
    *records = (mp_records){0};
}
