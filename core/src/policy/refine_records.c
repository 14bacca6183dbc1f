/* What the operations on keyed records and on a thread's items check beyond their fields. */
#include "policy/memory.h"
#include "policy/pin.h"
#include "policy/tables.gen.h"

/* Users' keys and chats' ids are alike, so one that fell to a default would be every user's. */
bool mp_refine_named_domain(mp_admission *a)
{
    return json_object_get(a->args, "domain") ||
           mp_fail(a->err, MP_INVALID_DOMAIN, "with no pin, this call must name its `domain`");
}

bool mp_refine_by_ref(mp_admission *a)
{
    return !json_object_get(a->args, "ref") || mp_refine_named_domain(a);
}

bool mp_refine_put(mp_admission *a)
{
    if (json_object_get(a->args, "if_match") && mp_json_flag(a->args, "if_absent"))
        return mp_fail(a->err, MP_INVALID_ARGUMENT, "give either `if_absent` or `if_match`");
    return mp_refine_named_domain(a) && mp_memory_complete(a->config, a->args, NULL, a->err);
}

static bool add_item(const mp_admission *a, json_t *items, json_t *content)
{
    const char *text = json_string_value(content);
    if (!text || strlen(text) != json_string_length(content))
        return mp_fail(a->err, MP_INVALID_ARGUMENT,
                       "it must be a string with no NUL; give an object as its JSON text");
    json_t *item = json_pack(
        "{s:O,s:O,s:O*,s:s,s:b}", "content", content, "thread", json_object_get(a->args, "thread"),
        "expires_at", json_object_get(a->args, "expires_at"), "kind", "document", "hidden", true);
    return (mp_json_push(items, item) || mp_no_memory(a->err)) &&
           mp_memory_complete(a->config, item, mp_json_text(a->args, "domain"), a->err);
}

/* They become the `items` of a write. */
bool mp_refine_append_items(mp_admission *a)
{
    const json_t *contents = json_object_get(a->args, "contents");
    json_t *items = json_array();
    if (!mp_json_put(a->args, "items", items))
        return mp_no_memory(a->err);
    if (!json_is_array(contents))
        return mp_fail(a->err, MP_INVALID_ARGUMENT, "`contents` must be an array of strings");
    if (!mp_refine_named_domain(a))
        return false;
    for (size_t i = 0; i < json_array_size(contents); i++) {
        if (!add_item(a, items, json_array_get(contents, i))) {
            mp_error_prefix(a->err, "contents[%zu]: ", i);
            return false;
        }
    }
    return true;
}

/* The tool has no step at which a person could approve a write that others will read. */
bool mp_refine_file_command(mp_admission *a)
{
    return mp_refine_named_domain(a) &&
           (!a->config->room_approval || !mp_domain_may_be_room(mp_json_text(a->args, "domain")) ||
            mp_fail(a->err, MP_APPROVAL_REQUIRED,
                    "the memory tool cannot ask for approval, so it works in a room only when "
                    "`room_approval` is false"));
}
