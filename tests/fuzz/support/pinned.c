#include "support/pinned.h"

#include <stdio.h>

#include "backends/mnemoverse/atom.h"
#include "backends/past/past.h"
#include "backends/supermemory/supermemory.h"
#include "base/text.h"
#include "support/fuzz.h"

typedef struct {
    const char *pin;
    const char *method;
    const char *path;
    json_t *body;
    json_t *answer;
} exchange;

/* What follows `prefix`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    return text && mp_text_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* Whether the body, or else each of its `items`, has this member. */
static bool says(const json_t *body, const char *key, const char *value)
{
    const json_t *items = json_object_get(body, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!says(json_array_get(items, i), key, value))
            return false;
    }
    return items || mp_json_is(json_object_get(body, key), value);
}

static bool holds_on_mnemoverse(const exchange *x)
{
    static char seen_inside[64];
    mp_alias alias;
    const char *domain = mp_atom_domain(x->pin, &alias);
    const char *id = after(x->path, "/memory/atoms/");
    const char *erased = after(x->path, "/memory/domain/");
    /* It only reads, by a ref that is hashed with its domain. */
    if (id && strcmp(id, "by-external-ref") == 0)
        return after(mp_json_text(x->body, "external_ref"), "mempin-") != NULL;
    if (erased)
        return strcmp(erased, domain) == 0;
    if (!id)
        return says(x->body, "domain", domain);
    if (strcmp(x->method, "GET") != 0)
        return strcmp(id, seen_inside) == 0;
    bool is_inside = mp_json_is(json_object_get(x->answer, "domain"), domain);
    snprintf(seen_inside, sizeof seen_inside, "%s", is_inside ? id : "");
    return true;
}

static bool holds_on_past(const exchange *x)
{
    const char *id = after(x->path, "/api/v1/data-points/");
    const json_t *ids = json_object_get(x->body, "ids");
    const json_t *readers = json_object_get(x->body, "identities");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        if (!mp_past_owns(x->pin, json_string_value(json_array_get(ids, i))))
            return false;
    }
    if (id)
        return ids || mp_past_owns(x->pin, id);
    json_t *identity = mp_past_identity(x->pin);
    bool holds =
        readers ? json_array_size(readers) == 1 && json_equal(json_array_get(readers, 0), identity)
                : says(x->body, "identity", json_string_value(identity));
    json_decref(identity);
    return holds;
}

static bool holds_on_supermemory(const exchange *x)
{
    /* These two tell a missing namespace from a wrong URL, and their answer is dropped. */
    if (!strcmp(x->path, "/ns?page=1&limit=1") || !strcmp(x->path, "/namespaces?page=1&limit=1"))
        return true;
    const char *rest = after(after(x->path, "/ns/"), mp_supermemory_namespace(x->pin).text);
    return rest && (*rest == '/' || !*rest);
}

static bool climbs(const char *path)
{
    for (const char *at = path; (at = strstr(at, "/.")); at++) {
        size_t dots = strspn(at + 1, ".");
        if (dots <= 2 && strchr("/?#", at[1 + dots]))
            return true;
    }
    return false;
}

static json_t *read_body(const mp_buf *body)
{
    return mp_json_parse(body->data, body->size, NULL, MP_INVALID_REQUEST, &(mp_error){0});
}

void pinned_check(const mp_config *config, const mp_request *request, const mp_response *response)
{
    const mp_backend *backend = config->target.backend;
    if (!config->pin || !backend->service)
        return;
    exchange x = {config->pin, request->method, after(request->url.data, config->target.base_url),
                  read_body(&request->body), read_body(&response->body)};
    bool holds = x.path && !climbs(x.path) &&
                 (backend == &mp_mnemoverse_backend ? holds_on_mnemoverse(&x)
                  : backend == &mp_past_backend     ? holds_on_past(&x)
                                                    : holds_on_supermemory(&x));
    fuzz_require(holds, "not pinned to %s: %s %s %s", x.pin, x.method, request->url.data,
                 mp_buf_text(&request->body));
    json_decref(x.body);
    json_decref(x.answer);
}
