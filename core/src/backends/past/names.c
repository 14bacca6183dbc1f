/* What a domain and its memories are called at the service. Stored data depends on every detail. */
#include "backends/past/past.h"
#include "base/id.h"
#include "base/text.h"

#define HASHED "mempin-"

/* A service that trimmed or cleaned a name would merge two users. */
static bool can_spell(const char *domain)
{
    enum { IDENTITY_LENGTH = 200 };
    size_t size = strlen(domain);
    size_t trimmed = size;
    mp_text_trim(domain, &trimmed);
    for (const char *at = domain; *at;) {
        if (mp_is_control(mp_text_next(&at, domain + size)))
            return false;
    }
    /* The service may count UTF-16 units, of which a four-byte character has two. */
    size_t length = mp_text_length(domain, size);
    for (size_t i = 0; i < size; i++)
        length += (unsigned char)domain[i] >= 0xF0;
    return trimmed == size && length <= IDENTITY_LENGTH && !mp_text_starts_with(domain, HASHED);
}

json_t *mp_past_private_audience(const char *domain)
{
    return json_sprintf(HASHED "%s", mp_digest_of(domain, NULL).text);
}

json_t *mp_past_identity(const char *domain)
{
    return can_spell(domain) ? json_string(domain) : mp_past_private_audience(domain);
}

static json_t *verbatim_id(const json_t *memory)
{
    const char *ref = mp_json_text(memory, "ref");
    const char *key = mp_json_text(memory, "idempotency_key");
    if (ref)
        return json_string(ref);
    /* With a fresh id, the same key would come back with another body. */
    return json_string(key ? mp_digest_of(key, NULL).text : mp_id_format(mp_id_new()).text);
}

/* The content is hashed with the ref, since the service would let other content replace what a
 * known id holds. Without a ref the id is fresh, since a deleted one can never be used again. */
json_t *mp_past_source_id(const mp_task *task, const json_t *memory)
{
    if (mp_past_is_verbatim(task))
        return verbatim_id(memory);
    const char *ref = mp_json_text(memory, "ref");
    return json_sprintf("%s-%s", mp_digest_of(mp_json_text(memory, "domain"), NULL).text,
                        ref ? mp_digest_of(ref, mp_json_text(memory, "content")).text
                            : mp_id_format(mp_id_new()).text);
}

bool mp_past_owns(const char *domain, const char *source_id)
{
    mp_digest owner = mp_digest_of(domain, NULL);
    return mp_text_starts_with(source_id, owner.text) && source_id[strlen(owner.text)] == '-';
}
