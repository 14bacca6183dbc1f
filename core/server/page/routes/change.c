/* What one press does to a memory: starring it, bringing it back and deleting it. */
#include "server/page/handlers.h"

static json_t *named_memory(srv_exchange *x)
{
    return json_pack("{ss*}", "id", view_field(x, "id"));
}

static void on_starred(srv_exchange *x, json_t *memory)
{
    const char *done = is_set(memory, "standing") ? "starred" : "unstarred";
    view_return(x, text_of(memory, "superseded_by") ? "outdated" : done);
}

void page_star(srv_exchange *x)
{
    if (view_open_in_domain(x))
        view_operate(x, "update",
                     json_pack("{ss*sb}", "id", view_field(x, "id"), "standing",
                               same_text(view_field(x, "standing"), "yes")),
                     on_starred);
}

static void on_restored(srv_exchange *x, json_t *memory)
{
    (void)memory;
    if (same_text(place_part(x, "in"), "memory")) /* There it has moved to the top. */
        json_object_del(view_of(x)->place, "at");
    view_return(x, "restored");
}

void page_restore(srv_exchange *x)
{
    if (view_open_in_domain(x))
        view_operate(x, "restore", named_memory(x), on_restored);
}

static void on_deleted(srv_exchange *x, json_t *result)
{
    const char *done = count_of(result, "erased") ? "deleted" : "gone";
    if (same_text(place_part(x, "in"), "memory")) /* That page may have gone with it. */
        view_redirect(x, "/memories", done);
    else
        view_return(x, done);
}

void page_delete(srv_exchange *x)
{
    if (view_open_in_domain(x))
        view_operate(x, "forget", named_memory(x), on_deleted);
}
