#include "import/records/keys.h"

#include <string.h>

/* Among fallbacks, the earlier row wins. */
const mp_key mp_keys[] = {
    {"id", MP_KEY_ID, false},
    {"content", MP_KEY_CONTENT, false},
    {"domain", MP_KEY_DOMAIN, false},
    {"timestamp", MP_KEY_TIMESTAMP, false},
    {"speaker", MP_KEY_SPEAKER, false},
    {"author", MP_KEY_AUTHOR, false},
    {"concepts", MP_KEY_CONCEPTS, false},
    {"label", MP_KEY_LABEL, false},
    {"metadata", MP_KEY_METADATA, false},
    {"ref", MP_KEY_REF, false},
    {"memory", MP_KEY_CONTENT, false},
    {"text", MP_KEY_CONTENT, false},
    {"fact", MP_KEY_CONTENT, true},
    {"body", MP_KEY_CONTENT, true},
    {"user_id", MP_KEY_DOMAIN, false},
    {"uid", MP_KEY_DOMAIN, false},
    {"owner_id", MP_KEY_DOMAIN, false},
    {"customer_id", MP_KEY_DOMAIN, false},
    {"person_id", MP_KEY_DOMAIN, false},
    {"member_id", MP_KEY_DOMAIN, false},
    {"tenant", MP_KEY_DOMAIN, false},
    {"tenant_id", MP_KEY_DOMAIN, false},
    {"account_id", MP_KEY_DOMAIN, false},
    {"org_id", MP_KEY_DOMAIN, false},
    {"organization_id", MP_KEY_DOMAIN, false},
    {"workspace_id", MP_KEY_DOMAIN, false},
    {"namespace", MP_KEY_DOMAIN, false},
    {"created_at", MP_KEY_TIMESTAMP, false},
    {"created", MP_KEY_TIMESTAMP, true},
    {"datetime", MP_KEY_TIMESTAMP, true},
    {"date", MP_KEY_TIMESTAMP, true},
    {"time", MP_KEY_TIMESTAMP, true},
    {"ts", MP_KEY_TIMESTAMP, true},
    {"role", MP_KEY_SPEAKER, true},
    {"tags", MP_KEY_CONCEPTS, false},
    {"categories", MP_KEY_CONCEPTS, true},
    {"keywords", MP_KEY_CONCEPTS, true},
    {"title", MP_KEY_LABEL, true},
    {"meta", MP_KEY_METADATA, true},
    {"user", MP_KEY_PERSON, false},
    {"user_uuid", MP_KEY_PERSON, false},
    {"end_user_id", MP_KEY_PERSON, false},
    {"external_user_id", MP_KEY_PERSON, false},
    {"username", MP_KEY_PERSON, false},
    {"user_email", MP_KEY_PERSON, false},
    {"owner", MP_KEY_PERSON, false},
    {"customer", MP_KEY_PERSON, false},
    {"account", MP_KEY_PERSON, false},
    {"app_id", MP_KEY_SCOPE, false},
    {"agent_id", MP_KEY_SCOPE, false},
    {"run_id", MP_KEY_SCOPE, false},
    {"session_id", MP_KEY_SCOPE, false},
    {"hash", MP_KEY_AS_METADATA, false},
    {"score", MP_KEY_AS_METADATA, false},
    {"updated_at", MP_KEY_AS_METADATA, false},
    {"actor_id", MP_KEY_AS_METADATA, false},
    {"attributed_to", MP_KEY_AS_METADATA, false},
    {"expiration_date", MP_KEY_AS_METADATA, false},
    {"memory_type", MP_KEY_AS_METADATA, false},
    {"structured_attributes", MP_KEY_AS_METADATA, false},
    {"immutable", MP_KEY_AS_METADATA, false},
};
_Static_assert(MP_COUNT(mp_keys) == MP_KEY_ROWS, "MP_KEY_ROWS must count the rows");

static bool is_separator(char c)
{
    return c == '_' || c == '-' || c == ' ' || c == '.' || c == '@';
}

bool mp_key_is(const char *key, size_t size, const char *name)
{
    for (const char *end = key + size; key < end; key++) {
        if (is_separator(*key))
            continue;
        name += *name == '_';
        if (!*name || *name != (*key >= 'A' && *key <= 'Z' ? *key | 0x20 : *key))
            return false;
        name++;
    }
    return !*name;
}

json_t *mp_key_get(const json_t *object, const char *name)
{
    json_t *members = (json_t *)object;
    json_t *found = json_object_get(members, name);
    for (void *it = found ? NULL : json_object_iter(members); it && !found;
         it = json_object_iter_next(members, it)) {
        if (mp_key_is(json_object_iter_key(it), json_object_iter_key_len(it), name))
            found = json_object_iter_value(it);
    }
    return found;
}

bool mp_key_says(const json_t *object, const char *name, const char *word)
{
    const char *text = mp_key_text(object, name);
    return text && mp_key_is(text, strlen(text), word);
}

const mp_key *mp_key_find(const char *key, size_t size)
{
    for (; size && is_separator(*key); size--)
        key++;
    for (size_t row = 0; size && row < MP_KEY_ROWS; row++) {
        if (mp_keys[row].name[0] == (*key | 0x20) && mp_key_is(key, size, mp_keys[row].name))
            return &mp_keys[row];
    }
    return NULL;
}

bool mp_key_names_owner(const mp_key *key)
{
    return key && (key->meaning == MP_KEY_DOMAIN || key->meaning == MP_KEY_PERSON ||
                   key->meaning == MP_KEY_SCOPE);
}

bool mp_key_is_unset(const json_t *value)
{
    return !value || json_is_null(value) || mp_json_is(value, "") ||
           (json_is_array(value) && !json_array_size(value));
}

bool mp_key_clash(const char *first, const char *second, mp_error *err)
{
    return mp_fail(err, MP_INVALID_ARGUMENT,
                   "\"%.60s\" and \"%.60s\" mean the same but differ in value; keep one, and "
                   "remove the other or move it into metadata",
                   first, second);
}
