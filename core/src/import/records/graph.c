#include "import/records/graph.h"

#include <string.h>

#include "import/records/keys.h"

enum { TYPE, NAME, ENTITY_TYPE, OBSERVATIONS, FROM, RELATION, TO, ID, REF, PARTS };

/* An entity's id and ref are set aside, since its several memories cannot all have them. */
static const struct {
    const char *key;
    int part;
} graph_keys[] = {
    {"type", TYPE}, {"name", NAME},   {"entity_type", ENTITY_TYPE}, {"observations", OBSERVATIONS},
    {"from", FROM}, {"source", FROM}, {"relation_type", RELATION},  {"relationship", RELATION},
    {"to", TO},     {"target", TO},   {"destination", TO},          {"id", ID},
    {"ref", REF},
};

typedef struct {
    const char *keys[PARTS]; /* As the record spells them. */
    json_t *values[PARTS];
    const char *rival; /* A later key for the same part, with another value. */
    int contested;
} parts;

static bool has_type(const parts *found, const char *type)
{
    const json_t *value = found->values[TYPE];
    return json_is_string(value) &&
           mp_key_is(json_string_value(value), json_string_length(value), type);
}

static mp_graph_kind find_parts(json_t *record, parts *found)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (record, key, value) {
        size_t size = strlen(key);
        const mp_key *known = mp_key_find(key, size);
        if (known && known->meaning == MP_KEY_CONTENT)
            return MP_GRAPH_NONE;
        for (size_t i = 0; i < MP_COUNT(graph_keys); i++) {
            int part = graph_keys[i].part;
            if (!mp_key_is(key, size, graph_keys[i].key))
                continue;
            if (!found->keys[part]) {
                found->keys[part] = key;
                found->values[part] = value;
            } else if (!json_equal(found->values[part], value)) {
                found->rival = key;
                found->contested = part;
            }
        }
    }
    const char *verb = found->keys[RELATION];
    if (mp_json_is(found->values[TYPE], "_aim"))
        return MP_GRAPH_MARK;
    if (found->keys[OBSERVATIONS] || found->keys[ENTITY_TYPE] || has_type(found, "entity"))
        return MP_GRAPH_ENTITY;
    if (verb && mp_key_is(verb, strlen(verb), "relationship"))
        return MP_GRAPH_MEM0_RELATION;
    return verb || has_type(found, "relation") ? MP_GRAPH_RELATION : MP_GRAPH_NONE;
}

bool mp_graph_is_part(json_t *object)
{
    parts found = {0};
    return find_parts(object, &found) != MP_GRAPH_NONE && (found.keys[NAME] || found.keys[FROM]);
}

static void add_text(mp_buf *out, const json_t *text)
{
    mp_buf_add(out, json_string_value(text), json_string_length(text));
}

static bool has_text(const json_t *value)
{
    return json_is_string(value) && !mp_json_is_blank(value);
}

/* Renames a part, or removes it if `as` is NULL. A name that is taken leaves it as it was. */
static bool move_part(json_t *shared, const parts *found, int part, const char *as)
{
    const char *key = found->keys[part];
    if (!key || (as && json_object_get(shared, as)))
        return true;
    json_object_del(shared, key);
    return !as || mp_json_put(shared, as, json_incref(found->values[part]));
}

/* Ana (person) */
static bool open_entity(mp_graph_item *item, const parts *found, mp_error *err)
{
    json_t *observations = found->values[OBSERVATIONS];
    if (!json_is_string(found->values[NAME]))
        return mp_fail(err, MP_INVALID_ARGUMENT, "an entity needs a \"name\" that is text");
    add_text(&item->subject, found->values[NAME]);
    if (has_text(found->values[ENTITY_TYPE])) {
        mp_buf_puts(&item->subject, " (");
        add_text(&item->subject, found->values[ENTITY_TYPE]);
        mp_buf_puts(&item->subject, ")");
    }
    item->observations = json_incref(observations);
    item->count = json_array_size(observations) ? json_array_size(observations) : 1;
    return (move_part(item->shared, found, NAME, "entity") &&
            move_part(item->shared, found, ENTITY_TYPE, "entity_type") &&
            move_part(item->shared, found, ID, "entity_id") &&
            move_part(item->shared, found, REF, "entity_ref") &&
            move_part(item->shared, found, OBSERVATIONS, NULL)) ||
           mp_no_memory(err);
}

/* Each observation gets a copy of the entity's fields, so a small file could grow to terabytes. */
static bool check_repeats(const mp_graph_item *item, mp_error *err)
{
    return mp_json_size(item->shared) <= MP_JSON_MAX_SIZE / item->count ||
           mp_fail(err, MP_TOO_LARGE,
                   "with its other fields repeated for each observation, the entity is over the "
                   "limit of 32 MiB; shorten those fields, or split it");
}

/* Ana works at Acme */
static bool open_relation(mp_graph_item *item, const parts *found, mp_error *err)
{
    const json_t *type = found->values[RELATION];
    if (!json_is_string(found->values[FROM]) || !(json_is_string(type) || mp_key_is_unset(type)) ||
        !json_is_string(found->values[TO]))
        return mp_fail(err, MP_INVALID_ARGUMENT, "a relation needs %s, each as text",
                       item->kind == MP_GRAPH_RELATION
                           ? "\"from\", \"relationType\" and \"to\""
                           : "\"source\", \"relationship\" and \"target\"");
    mp_buf *subject = &item->subject;
    add_text(subject, found->values[FROM]);
    mp_buf_puts(subject, " ");
    size_t verb = subject->size;
    if (has_text(type))
        add_text(subject, type);
    else
        mp_buf_puts(subject, "is related to");
    for (; verb < subject->size; verb++) {
        if (subject->data[verb] == '_')
            subject->data[verb] = ' ';
    }
    mp_buf_puts(subject, " ");
    add_text(subject, found->values[TO]);
    item->count = 1;
    return (move_part(item->shared, found, FROM, "from") &&
            move_part(item->shared, found, RELATION, "relation_type") &&
            move_part(item->shared, found, TO, "to")) ||
           mp_no_memory(err);
}

bool mp_graph_open(mp_graph_item *item, json_t *record, mp_error *err)
{
    parts found = {0};
    mp_graph_close(item);
    if (json_object_get(record, "content"))
        return true;
    item->kind = find_parts(record, &found);
    if (item->kind == MP_GRAPH_NONE || item->kind == MP_GRAPH_MARK)
        return true;
    if (found.rival)
        return mp_key_clash(found.keys[found.contested], found.rival, err);
    item->shared = mp_json_shallow_copy(record);
    if (!item->shared)
        return mp_no_memory(err);
    if (has_type(&found, "entity") || has_type(&found, "relation"))
        json_object_del(item->shared, found.keys[TYPE]);
    return item->kind == MP_GRAPH_ENTITY
               ? open_entity(item, &found, err) && check_repeats(item, err)
               : open_relation(item, &found, err);
}

/* The key under which an observation that is an object has its text, or NULL. */
static const char *find_text_key(json_t *observation)
{
    static const char *const names[] = {"content", "text",        "body",  "memory",
                                        "fact",    "observation", "value", "contents"};
    for (size_t i = 0; i < MP_COUNT(names); i++) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (observation, key, value) {
            if (mp_key_is(key, strlen(key), names[i]))
                return key;
        }
    }
    return NULL;
}

static bool is_time(const char *key)
{
    const mp_key *known = mp_key_find(key, strlen(key));
    return known && known->meaning == MP_KEY_TIMESTAMP;
}

/* Its other keys are the memory's too, and its own time comes before the entity's. Its id need not
 * be unique beyond the entity. */
static bool add_details(json_t *record, json_t *observation, const char *text_key)
{
    const char *key = NULL;
    json_t *value = NULL;
    void *spare = NULL;
    bool is_dated = false;
    json_object_foreach (observation, key, value)
        is_dated = is_dated || (is_time(key) && !mp_key_is_unset(value));
    json_object_foreach_safe(record, spare, key, value)
    {
        if (is_dated && is_time(key))
            json_object_del(record, key);
    }
    json_object_foreach (observation, key, value) {
        const char *as = mp_key_is(key, strlen(key), "id")    ? "observation_id"
                         : mp_key_is(key, strlen(key), "ref") ? "observation_ref"
                                                              : key;
        if (key != text_key && !mp_key_is_unset(value) &&
            !mp_json_put(record, as, json_incref(value)))
            return false;
    }
    return true;
}

bool mp_graph_next(mp_graph_item *item, json_t **record, mp_error *err)
{
    json_t *all = item->observations;
    json_t *observation = json_is_array(all) ? json_array_get(all, item->next) : all;
    const char *text_key = find_text_key(observation);
    const json_t *text = text_key ? json_object_get(observation, text_key) : observation;
    item->next++;
    if (json_object_size(text) || json_array_size(text))
        return mp_fail(err, MP_INVALID_ARGUMENT,
                       "observation %zu must be text, or an object with \"content\"", item->next);
    bool says_something = has_text(text) || json_is_number(text);
    /* An entity of which nothing is said is a memory by itself. */
    if (!says_something && (item->has_given || item->next < item->count))
        return true;
    item->has_given = true;
    size_t subject_size = item->subject.size;
    mp_buf_puts(&item->subject, says_something ? ": " : "");
    if (json_is_number(text))
        mp_json_dump(&item->subject, text);
    else if (says_something)
        add_text(&item->subject, text);
    json_t *made = mp_json_shallow_copy(item->shared);
    bool ok = made && add_details(made, observation, text_key) &&
              mp_json_put(made, "content", mp_json_from_buf(&item->subject));
    mp_buf_truncate(&item->subject, subject_size);
    if (!ok)
        json_decref(made);
    *record = ok ? made : NULL;
    return ok || mp_no_memory(err);
}

void mp_graph_close(mp_graph_item *item)
{
    json_decref(item->shared);
    json_decref(item->observations);
    mp_buf_free(&item->subject);
    *item = (mp_graph_item){0};
}
