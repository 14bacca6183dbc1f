#include "backends/mnemoverse/atom.h"

#include <stdio.h>

#include "backends/hosted/record.h"
#include "backends/mnemoverse/shape.h"
#include "base/text.h"

#define ALIAS_PREFIX "mempin-hash-"
enum { LONGEST_DOMAIN = 100 };

const char *mp_atom_domain(const char *domain, mp_alias *alias)
{
    if (!domain || mp_domain_is_room(domain) ||
        (mp_text_length(domain, strlen(domain)) <= LONGEST_DOMAIN &&
         !mp_text_starts_with(domain, ALIAS_PREFIX)))
        return domain;
    (void)snprintf(alias->text, sizeof alias->text, ALIAS_PREFIX "%s",
                   mp_digest_of(domain, NULL).text);
    return alias->text;
}

bool mp_atom_is_within(const mp_task *task, const json_t *atom)
{
    mp_alias alias;
    return !task->domain ||
           mp_json_is(json_object_get(atom, "domain"), mp_atom_domain(task->domain, &alias));
}

json_t *mp_atom_filtered(const mp_task *task, json_t *body)
{
    static const char *const filters[] = {"since", "until", "exclude_author"};
    mp_alias alias;
    bool ok = !task->domain ||
              mp_json_put(body, "domain", json_string(mp_atom_domain(task->domain, &alias)));
    for (size_t i = 0; ok && i < MP_COUNT(filters); i++)
        ok = mp_json_carry(body, filters[i], task->args, filters[i]);
    return mp_json_keep_if(ok, body);
}

/* Never `principal`, which may be a person's e-mail address. In a room anyone can claim any name
 * in metadata, so there only the service's own stamp counts. */
static bool put_author(json_t *memory, const json_t *provenance)
{
    static const char *const names[] = {"agent_name", "agent", "client_env"};
    const char *mark = mp_json_flag(provenance, "is_external") ? " \u00B7 external" : "";
    if (mp_domain_is_room(mp_json_text(memory, "domain")))
        json_object_del(memory, "author");
    for (size_t i = 0; i < MP_COUNT(names) && !json_object_get(memory, "author"); i++) {
        const char *name = mp_json_text(provenance, names[i]);
        if (name && *name)
            return mp_json_put(memory, "author", json_pack("s+", name, mark));
    }
    return true;
}

json_t *mp_atom_memory(const mp_task *task, const json_t *atom, const char *id_key)
{
    static const mp_field extras[] = {
        {"concepts", .type = MP_STRINGS},
        {"relevance", MP_NUMBER, .as = "score"},
        {"superseded_by", .type = MP_NAME},
        {0},
    };
    json_t *more = mp_shape_pick(extras, atom);
    json_t *memory =
        mp_record_memory(mp_json_text(atom, id_key), json_object_get(atom, "content"),
                         task->domain ? task->domain : mp_json_text(atom, "domain"),
                         mp_json_text(atom, "created_at"), json_object_get(atom, "metadata"));
    if (!json_array_size(json_object_get(more, "concepts")))
        json_object_del(more, "concepts");
    return mp_json_keep_if(json_object_update_new(memory, more) == 0 &&
                               put_author(memory, json_object_get(atom, "provenance")),
                           memory);
}

/* The service compares `exclude_author` with the principal, which a caller is never shown. */
static bool add_unless_excluded(const mp_task *task, json_t *memories, json_t *memory)
{
    if (!json_equal(json_object_get(memory, "author"),
                    json_object_get(task->args, "exclude_author")))
        return mp_json_push(memories, memory);
    json_decref(memory);
    return true;
}

json_t *mp_atom_list(mp_task *task, json_t *answer)
{
    static const mp_field atom[] = {
        {"atom_id", MP_STRING, .required = true},
        {"content", MP_STRING, .required = true},
        {"domain", MP_STRING, .required = true},
        {0},
    };
    static const mp_field page[] = {{"items", MP_ARRAY, .required = true, .items = atom}, {0}};
    if (!mp_shape_check(task, page, answer))
        return NULL;
    const json_t *atoms = json_object_get(answer, "items");
    json_t *within = json_array();
    json_t *memories = json_array();
    bool ok = memories != NULL;
    for (size_t i = 0; ok && i < json_array_size(atoms); i++) {
        json_t *next = json_array_get(atoms, i);
        ok = !mp_atom_is_within(task, next) ||
             (mp_json_push(within, json_incref(next)) &&
              add_unless_excluded(task, memories, mp_atom_memory(task, next, "atom_id")));
    }
    /* Strays leave the answer too, since a caller can ask to see that. */
    if (mp_json_put(answer, "items", within) && ok)
        return memories;
    json_decref(memories);
    mp_no_memory(task->err);
    return NULL;
}
