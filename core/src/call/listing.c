/* A server makes a client for each request, and each would build the very same schemas. So the text
 * of a process's first few kinds of offer is kept. It holds nothing of any user's. */
#include "call/listing.h"

#include <stdatomic.h>

#include "call/call.h"
#include "policy/tools.h"

/* All that the text depends on, but for descriptions of the client's own. */
typedef struct {
    unsigned tools;
    unsigned features;
    unsigned is_pinned;
    unsigned may_need_approval;
} kind;

typedef struct {
    atomic_bool is_claimed;
    _Atomic size_t size; /* Set last, and then nothing changes. */
    kind key;
    char text[24 << 10];
} listing;

static listing kept[4];

static kind kind_of(const mp_config *config)
{
    kind key = {config->offer.tools, config->offer.features, config->offer.is_pinned, 0};
    for (size_t i = 0; i < mp_tool_count; i++)
        key.may_need_approval |= mp_tool_may_need_approval(config, &mp_tools[i]) ? MP_BIT(i) : 0;
    return key;
}

static bool recall(kind key, mp_buf *out)
{
    for (const listing *next = kept; next < kept + MP_COUNT(kept); next++) {
        size_t size = next->size;
        if (size && memcmp(&next->key, &key, sizeof key) == 0) {
            mp_buf_add(out, next->text, size);
            return true;
        }
    }
    return false;
}

static void keep(kind key, const char *text, size_t size)
{
    for (listing *next = kept; size <= sizeof kept->text && next < kept + MP_COUNT(kept); next++) {
        if (!atomic_exchange(&next->is_claimed, true)) {
            next->key = key;
            memcpy(next->text, text, size);
            next->size = size;
            return;
        }
    }
}

static json_t *list_tools(const mp_offer *offer, unsigned may_need_approval)
{
    json_t *names = json_array();
    for (size_t i = 0; i < mp_tool_count; i++) {
        if ((may_need_approval & MP_BIT(i)) &&
            !mp_json_push(names, json_string(mp_tools[i].name))) {
            json_decref(names);
            return NULL;
        }
    }
    return json_pack("{s:o,s:o}", "tools", mp_offer_definitions(offer), "may_need_approval", names);
}

void mp_write_tool_listing(const mp_config *config, mp_buf *out)
{
    kind key = kind_of(config);
    bool is_usual = !json_object_size(config->offer.descriptions);
    size_t start = out->size;
    if (is_usual && recall(key, out))
        return;
    mp_error err;
    mp_no_memory(&err);
    json_t *result = list_tools(&config->offer, key.may_need_approval);
    mp_write_outcome(out, result, &err);
    if (is_usual && result && !out->failed)
        keep(key, out->data + start, out->size - start);
    json_decref(result);
}
