/* Trying a message. It is posted, so that it is in no address, and asked as a `query` with no
 * thread, of which `context` keeps no record. */
#include "server/page/handlers.h"
#include "server/page/list.h"
#include "server/page/words.h"

static void show_try(srv_exchange *x)
{
    view_show(x, 200, "try");
}

static void on_recalled(srv_exchange *x, json_t *context)
{
    const json_t *items = json_object_get(context, "items");
    const json_t *lines = json_object_get(context, "lines");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *why = text_of(json_array_get(lines, i), "why");
        view_of(x)->is_whole &= !why || json_object_set_new(json_array_get(items, i), "why",
                                                            words_as_sentence(why)) == 0;
    }
    list_set_memories(x, "items", context);
    view_set(x, "given",
             json_pack("{ssss}", "start", text_of(context, "profile"), "block",
                       text_of(context, "text")));
    view_set(x, "is_degraded", json_boolean(is_set(context, "degraded")));
    page_gather_profile(x, show_try);
}

static void recall(srv_exchange *x)
{
    const char *message = view_field(x, "message");
    if (!message) {
        show_try(x);
        return;
    }
    view_of(x)->retry = "try";
    view_set(x, "message", json_string(message));
    view_operate(x, "context", json_pack("{ss}", "query", message), on_recalled);
}

void page_try(srv_exchange *x)
{
    view_enter(x, recall);
}
