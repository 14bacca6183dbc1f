#include "import/records/mapping.h"

#include <string.h>

#include "import/records/exported.h"
#include "import/records/keys.h"
#include "import/records/literal.h"

typedef struct {
    const char *key; /* As the record spells it. */
    json_t *value;
    bool inherited; /* It is the wrapper's. */
    bool used;      /* It fills a field, so metadata need not keep it. */
} cell;

typedef struct {
    cell cells[MP_KEY_ROWS];
    mp_date_style *dates;
    json_t *memory;
    json_t *extras; /* For metadata. */
} mapping;

/* Most records need no mapping at all. */
static bool is_already_a_memory(json_t *record, const mp_date_style *dates)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (record, key, value) {
        size_t field = 0;
        while (field < MP_KEY_FIELDS && strcmp(key, mp_keys[field].name) != 0)
            field++;
        mp_time time = 0;
        if ((field == MP_KEY_FIELDS && !mp_is_exported_field(record, key, value)) ||
            (field == MP_KEY_METADATA && !json_is_object(value)) ||
            (field == MP_KEY_TIMESTAMP && !(!dates->zone && json_is_string(value) &&
                                            mp_time_parse(json_string_value(value), &time, NULL))))
            return false;
    }
    return true;
}

static bool is_name(const json_t *value)
{
    return json_is_string(value) || json_is_integer(value);
}

static void add_name(mp_buf *out, const json_t *name)
{
    if (json_is_integer(name))
        mp_buf_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(name));
    else
        mp_buf_add(out, json_string_value(name), json_string_length(name));
}

/* 7 and "7" are one domain, and two spellings of an instant are one time. */
static bool check_agree(const mapping *m, mp_key_meaning meaning, const cell *a, const cell *b,
                        mp_error *err)
{
    if (json_equal(a->value, b->value))
        return true;
    if (meaning == MP_KEY_TIMESTAMP) {
        mp_given_date dates[2] = {0};
        return mp_date_read(a->key, a->value, m->dates, &dates[0], err) &&
               mp_date_read(b->key, b->value, m->dates, &dates[1], err) &&
               (dates[0].time == dates[1].time || mp_key_clash(a->key, b->key, err));
    }
    if (meaning != MP_KEY_DOMAIN)
        return mp_key_clash(a->key, b->key, err);
    if (is_name(a->value) && is_name(b->value)) {
        mp_buf names = {0};
        add_name(&names, a->value);
        size_t half = names.size;
        add_name(&names, b->value);
        bool failed = names.failed;
        bool same =
            !failed && names.size == 2 * half && memcmp(names.data, names.data + half, half) == 0;
        mp_buf_free(&names);
        if (same || failed)
            return same || mp_no_memory(err);
    }
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "\"%.60s\" and \"%.60s\" both say whose the memory is, and differ; replace "
                   "them with one \"domain\" that joins both",
                   a->key, b->key);
}

static bool sort_keys(mapping *m, json_t *record, mp_error *err)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (record, key, value) {
        const mp_key *known = mp_key_find(key, strlen(key));
        bool is_field = mp_is_exported_field(record, key, value);
        if (!known || is_field) {
            if (!mp_json_put(is_field ? m->memory : m->extras, key, json_incref(value)))
                return mp_no_memory(err);
            continue;
        }
        cell *slot = &m->cells[known - mp_keys];
        cell found = {.key = key, .value = value};
        if (mp_key_is_unset(slot->value))
            *slot = found;
        else if (!mp_key_is_unset(value) && !check_agree(m, known->meaning, slot, &found, err))
            return false;
    }
    return true;
}

static void inherit_owners(mapping *m, json_t *owners)
{
    for (size_t row = 0; row < MP_KEY_ROWS; row++) {
        json_t *value = json_object_get(owners, mp_keys[row].name);
        if (value && mp_key_is_unset(m->cells[row].value))
            m->cells[row] = (cell){.key = mp_keys[row].name, .value = value, .inherited = true};
    }
}

/* Picks for each field the first key that has a value, or else one that is there without. */
static bool choose(mapping *m, cell *chosen[MP_KEY_FIELDS], mp_error *err)
{
    for (size_t row = 0; row < MP_KEY_ROWS; row++) {
        cell *found = &m->cells[row];
        const mp_key *known = &mp_keys[row];
        if (!found->value || known->meaning >= MP_KEY_FIELDS)
            continue;
        cell **best = &chosen[known->meaning];
        if (known->meaning == MP_KEY_METADATA && known->fallback && !json_is_object(found->value))
            continue;
        if (!*best || mp_key_is_unset((*best)->value))
            *best = found;
        else if (mp_key_is_unset(found->value))
            found->used = true;
        else if (!known->fallback && !check_agree(m, known->meaning, *best, found, err))
            return false;
        found->used = found->used || *best == found || !known->fallback;
    }
    return true;
}

/* Escaped, so that no two sets of names join into the same domain. */
static void add_owner(mp_buf *domain, const char *key, const json_t *name)
{
    mp_buf_printf(domain, "%s%s:", domain->size ? "/" : "", key);
    if (json_is_integer(name))
        add_name(domain, name);
    const char *text = json_string_value(name);
    for (size_t i = 0; i < json_string_length(name); i++) {
        if (text[i] == '/' || text[i] == '%')
            mp_buf_printf(domain, "%%%02X", (unsigned)text[i]);
        else
            mp_buf_add(domain, &text[i], 1);
    }
}

/* Elsewhere than in mem0, a session is one of a user's many conversations, and owns nothing. */
static bool is_lesser_owner(const mapping *m, size_t row, const cell *content)
{
    if (mp_keys[row].meaning != MP_KEY_PERSON && mp_keys[row].meaning != MP_KEY_SCOPE)
        return false;
    return m->cells[row].value &&
           (strcmp(mp_keys[row].name, "session_id") != 0 ||
            (content && mp_key_is(content->key, strlen(content->key), "memory")));
}

/* With no user id, a person's name alone is the domain; otherwise it is every owner that is named,
 * joined: agent_id:helper/run_id:7. A person left blank stays blank, for `write` to refuse. */
static bool put_lesser_owners(mapping *m, const cell *content, mp_error *err)
{
    mp_buf joined = {0};
    cell *person = NULL;
    int named = 0;
    bool ok = true;
    for (size_t row = 0; ok && row < MP_KEY_ROWS; row++) {
        cell *found = &m->cells[row];
        if (!is_lesser_owner(m, row, content))
            continue;
        if (mp_keys[row].meaning == MP_KEY_PERSON && (!person || mp_key_is_unset(person->value)))
            person = found;
        if (mp_key_is_unset(found->value))
            continue;
        ok = is_name(found->value) ||
             mp_fail(err, MP_INVALID_ARGUMENT,
                     "\"%.60s\" says whose the memory is, so it must be text or a whole number",
                     found->key);
        add_owner(&joined, mp_keys[row].name, found->value);
        named++;
    }
    if (ok && person && named == !mp_key_is_unset(person->value)) {
        person->used = true;
        ok = mp_json_put(m->memory, "domain", json_incref(person->value)) || mp_no_memory(err);
    } else if (ok && named) {
        ok = mp_json_put(m->memory, "domain", mp_json_from_buf(&joined)) || mp_no_memory(err);
    }
    mp_buf_free(&joined);
    return ok;
}

/* Beside the record's own user id, a person's name describes the same user. Beside anything wider,
 * such as a tenant or a "domain" that means a topic, it tells users apart and must not be passed
 * over. */
static bool check_people(const mapping *m, const cell *domain, mp_error *err)
{
    if (!domain->inherited && strcmp(mp_keys[domain - m->cells].name, "user_id") == 0)
        return true;
    for (size_t row = 0; row < MP_KEY_ROWS; row++) {
        if (mp_keys[row].meaning == MP_KEY_PERSON && !mp_key_is_unset(m->cells[row].value) &&
            !check_agree(m, MP_KEY_DOMAIN, domain, &m->cells[row], err))
            return false;
    }
    return true;
}

static bool put_field(mapping *m, size_t field, const cell *found, mp_error *err)
{
    json_t *value = NULL;
    mp_given_date date;
    if (field == MP_KEY_METADATA) {
        if (!mp_literal_read_metadata(found->value, &value, err))
            return false;
        if (!value)
            return true;
    } else if (field == MP_KEY_TIMESTAMP && !mp_key_is_unset(found->value)) {
        if (!mp_date_read(found->key, found->value, m->dates, &date, err))
            return false;
        value = mp_date_json(date);
    } else {
        value = json_incref(found->value);
    }
    return mp_json_put(m->memory, mp_keys[field].name, value) || mp_no_memory(err);
}

/* What metadata already holds stays as it is: a newcomer of the same name gains an underscore. */
static bool keep(json_t *metadata, const char *key, json_t *value, mp_error *err)
{
    enum { MOST_MARKS = 8 };
    mp_buf name = {0};
    const json_t *there = json_object_get(metadata, key);
    for (size_t marks = 1; there && !json_equal(there, value) && !name.failed; marks++) {
        if (marks > MOST_MARKS) {
            mp_buf_free(&name);
            return mp_fail(err, MP_INVALID_ARGUMENT,
                           "metadata has \"%.60s\" too, and has it with each number of underscores "
                           "up to the limit of %d; rename one",
                           key, MOST_MARKS);
        }
        mp_buf_truncate(&name, marks - 1);
        mp_buf_printf(&name, "_%s", key);
        there = json_object_get(metadata, mp_buf_text(&name));
    }
    bool ok =
        !name.failed && mp_json_put(metadata, name.size ? name.data : key, json_incref(value));
    mp_buf_free(&name);
    return ok || mp_no_memory(err);
}

static bool keep_all(json_t *metadata, json_t *extras, mp_error *err)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (extras, key, value) {
        if (!keep(metadata, key, value, err))
            return false;
    }
    return true;
}

static bool put_extras(mapping *m, const mp_wrapper *wrapper, mp_error *err)
{
    for (size_t row = 0; row < MP_KEY_ROWS; row++) {
        const cell *found = &m->cells[row];
        if (found->value && !found->used &&
            !mp_json_put(m->extras, mp_keys[row].name, json_incref(found->value)))
            return mp_no_memory(err);
    }
    if (!keep_all(m->extras, wrapper->extras, err))
        return false;
    json_t *given = json_object_get(m->memory, "metadata");
    if (!json_object_size(m->extras))
        return true;
    if (!given)
        return mp_json_put(m->memory, "metadata", json_incref(m->extras)) || mp_no_memory(err);
    /* A copy, as the memories of one entity share what was given. */
    json_t *metadata = mp_json_shallow_copy(given);
    return (mp_json_put(m->memory, "metadata", metadata) || mp_no_memory(err)) &&
           keep_all(metadata, m->extras, err);
}

static bool map(mapping *m, json_t *record, const mp_wrapper *wrapper, mp_error *err)
{
    cell *chosen[MP_KEY_FIELDS] = {0};
    if (!sort_keys(m, record, err))
        return false;
    if (json_object_size(wrapper->owners))
        inherit_owners(m, wrapper->owners);
    if (!choose(m, chosen, err))
        return false;
    for (size_t field = 0; field < MP_KEY_FIELDS; field++) {
        if (chosen[field] && !put_field(m, field, chosen[field], err))
            return false;
    }
    const cell *domain = chosen[MP_KEY_DOMAIN];
    bool owned = domain && !mp_key_is_unset(domain->value)
                     ? check_people(m, domain, err)
                     : put_lesser_owners(m, chosen[MP_KEY_CONTENT], err);
    return owned && put_extras(m, wrapper, err);
}

json_t *mp_map_record(json_t *record, const mp_wrapper *wrapper, mp_date_style *dates,
                      mp_error *err)
{
    if (!json_object_size(wrapper->owners) && !json_object_size(wrapper->extras) &&
        is_already_a_memory(record, dates))
        return json_incref(record);
    mapping m = {.dates = dates, .memory = json_object(), .extras = json_object()};
    bool ok = m.memory && m.extras ? map(&m, record, wrapper, err) : mp_no_memory(err);
    json_decref(m.extras);
    if (ok)
        return m.memory;
    json_decref(m.memory);
    return NULL;
}
