#include "import/people.h"

#include <string.h>

#include "backends/backend.h"
#include "base/text.h"
#include "import/records/keys.h"

/* How surely a field names the record's owner, and not someone whom the record is about. */
typedef enum { NOBODY, ADDRESS, OWNER, USER_ID } certainty;

/* Which of an object's members to look at. */
enum { PLAIN = 1, NESTED = 2, ALL = PLAIN | NESTED };

/* A key's letters and digits, in lower case. */
typedef struct {
    char text[48];
} name;

typedef struct {
    const mp_record *record;
    bool skips_metadata;
    bool skips_seen;
    certainty least;
    json_t *kinds; /* Those that the record has shown so far. */
    mp_buf path;   /* With a dot before each key. */
    mp_person_visitor *visit;
    void *context;
    mp_error *err;
} walk;

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

static name extend(name start, const char *key)
{
    for (size_t size = strlen(start.text); *key && size < sizeof start.text - 1; key++) {
        char c = lower(*key);
        if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80))
            start.text[size++] = c;
    }
    return start;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What follows the first of `words` that `text` starts with, or all of it. */
static const char *after(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if (**words == *text && mp_text_starts_with(text, *words))
            return text + strlen(*words);
    }
    return text;
}

static bool is_any(const char *text, const char *const *words)
{
    return *text && !*after(text, words);
}

/* In these lists a word comes before any that it starts with. */
static const char *const emails[] = {"emailaddress", "emailid", "email", "mail", NULL};
static const char *const phones[] = {"phonenumber", "phone", "mobile", NULL};
static const char *const ids[] = {"identifier", "id", "uuid", "guid", "uid", NULL};

/* Sets `*kind` to a spelling that the field shares with its synonyms. */
static certainty classify(const name *key, const char **kind)
{
    const char *text = after(key->text, WORDS("metadata", "meta"));
    *kind = text;
    if (is_any(text, emails) || is_any(text, phones)) {
        *kind = is_any(text, emails) ? "email" : "phone";
        return ADDRESS;
    }
    if (is_any(text, WORDS("uid", "namespace", "login", "identity", "containertags", "containertag",
                           "resourceid")))
        return OWNER;
    const char *role = after(text, WORDS("end", "external", "app", "auth"));
    const char *rest = after(role, WORDS("user", "tenant"));
    if (rest > role && is_any(rest, ids))
        return USER_ID;
    rest = after(role, WORDS("user", "tenant", "owner", "customer", "account"));
    if (rest > role && (!*rest || is_any(rest, WORDS("name", "login", "handle", "key", "number"))))
        return OWNER;
    if (rest == role)
        rest = after(role,
                     WORDS("person", "member", "organization", "organisation", "org", "workspace",
                           "profile", "patient", "student", "employee", "subscriber"));
    if (rest > role && is_any(rest, emails))
        *kind = "email";
    return rest > role && (is_any(rest, ids) || is_any(rest, emails) || is_any(rest, phones))
               ? OWNER
               : NOBODY;
}

bool mp_names_person(const char *key)
{
    name spelt = extend((name){0}, key);
    const char *kind = NULL;
    return classify(&spelt, &kind) != NOBODY;
}

/* 7, 7.0 and "7" are one person, and so are Ana@example.com and ana@example.com. */
static void spell(mp_buf *out, const char *kind, const json_t *value)
{
    size_t size = json_string_length(value);
    const char *text = json_string_value(value);
    if (!text) {
        mp_json_dump(out, value);
        if (json_is_real(value) && out->size > 2 && !strcmp(out->data + out->size - 2, ".0"))
            mp_buf_truncate(out, out->size - 2);
    } else if (strcmp(kind, "email") == 0) {
        text = mp_text_trim(text, &size);
        for (size_t i = 0; i < size; i++)
            mp_buf_add(out, (char[]){lower(text[i])}, 1);
    } else {
        mp_buf_add(out, text, size);
    }
}

/* A record may have two fields of a kind. The second is compared only with fields at the same path.
 */
static bool report(walk *w, const char *kind, const json_t *value)
{
    bool is_second = json_object_get(w->kinds, kind) != NULL;
    if (is_second && w->skips_seen)
        return true;
    mp_buf text = {0};
    spell(&text, kind, value);
    if (!w->kinds)
        w->kinds = json_object();
    bool ok = !text.failed && !w->path.failed && mp_json_put(w->kinds, kind, json_true());
    ok = ok ? !text.size || w->visit(w->context, is_second ? w->path.data : kind, text.data,
                                     text.size, w->path.data + 1)
            : mp_no_memory(w->err);
    mp_buf_free(&text);
    return ok;
}

static bool is_metadata(const name *key)
{
    return is_any(key->text, WORDS("metadata", "meta"));
}

/* `parent` is the key of `object`, or NULL for the record and its metadata. Further down,
 * user.email and context.user_id name an owner, and contact.email does not. */
static bool walk_object(walk *w, json_t *object, const name *parent, unsigned wanted)
{
    size_t start = w->path.size;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        if (!start && json_is_string(value) && mp_key_is(key, strlen(key), "metadata"))
            value = json_object_get(w->record->memory, "metadata");
        bool is_object = json_is_object(value);
        if (!(wanted & (is_object ? NESTED : PLAIN)) || mp_key_is_unset(value) ||
            json_is_boolean(value))
            continue;
        name own = extend((name){0}, key);
        name whole = parent ? extend(*parent, key) : own;
        const char *kind = NULL;
        certainty found = is_object ? NOBODY : classify(&whole, &kind);
        if (parent && found == NOBODY && classify(&own, &kind) == USER_ID)
            found = USER_ID;
        if (is_object ? !start && w->skips_metadata && is_metadata(&own) : found < w->least)
            continue;
        mp_buf_puts(&w->path, ".");
        mp_buf_puts(&w->path, key);
        if (!(is_object ? walk_object(w, value, is_metadata(&whole) ? NULL : &own, ALL)
                        : report(w, kind, value)))
            return false;
        mp_buf_truncate(&w->path, start);
    }
    return true;
}

static bool has_user_id(json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        if (mp_key_is(key, strlen(key), "user_id") && !mp_key_is_unset(value))
            return true;
    }
    return false;
}

/* An export that goes back to its domain merges nobody, whatever its metadata holds. Nor does a
 * record which is put in a domain of its own on purpose. */
static bool is_placed(const json_t *given, const char *redirect)
{
    const json_t *domain = json_object_get(given, "domain");
    if (mp_key_is_unset(domain) || (redirect && !mp_json_is(domain, redirect)))
        return false;
    return (mp_json_text(given, "id") && json_object_get(given, "timestamp") &&
            json_object_get(given, "content")) ||
           (!redirect && !mp_json_is(domain, MP_DEFAULT_DOMAIN));
}

bool mp_people_visit(const mp_record *record, const char *redirect, mp_person_visitor *visit,
                     void *context, mp_error *err)
{
    /* Beside a user's id, a name or an address describes that user or someone whom they know. An
     * entity's address is the entity's. */
    bool is_known = has_user_id(record->given) || has_user_id(record->owners);
    walk w = {
        .record = record,
        .skips_metadata = is_placed(record->given, redirect),
        .least = is_known ? USER_ID : ADDRESS,
        .visit = visit,
        .context = context,
        .err = err,
    };
    /* The record's own keys come first, in whatever order it has them, and override the wrapper's.
     */
    certainty in_wrapper = w.least;
    if (record->is_entity && !is_known)
        w.least = OWNER;
    bool ok = walk_object(&w, record->given, NULL, PLAIN);
    w.skips_seen = true;
    ok = ok && walk_object(&w, record->owners, NULL, ALL);
    w.skips_seen = false;
    ok = ok && walk_object(&w, record->given, NULL, NESTED);
    w.skips_metadata = false;
    w.least = in_wrapper;
    ok = ok && walk_object(&w, record->extras, NULL, ALL);
    json_decref(w.kinds);
    mp_buf_free(&w.path);
    return ok;
}
