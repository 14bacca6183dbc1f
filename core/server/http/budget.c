/* The memory that requests hold for their clients: bodies, and answers that are not yet read. */
#include "server/http/wire.h"
#include "server/share.h"

enum { ALL_REQUESTS = 256 * 1024 * 1024 };

/* Requests with no key have one share between them. */
static size_t held_by_key_of(const srv_request *r)
{
    size_t bytes = 0;
    for (srv_link *link = r->http->holding.first; link; link = link->next) {
        const srv_request *other = LIST_MEMBER(link, srv_request, holding);
        if (have_same_key(other, r) || (!other->x.key && !r->x.key))
            bytes += other->held;
    }
    return bytes;
}

static bool has_room_for(const srv_request *r)
{
    size_t taken = r->http->held;
    return taken < ALL_REQUESTS / 2 || is_within_share(held_by_key_of(r), taken, ALL_REQUESTS);
}

bool budget_take(srv_request *r, size_t size)
{
    if (r->held + size > SMALL_MESSAGE && !has_room_for(r))
        return false;
    if (size && !r->held)
        list_append(&r->http->holding, &r->holding);
    r->held += size;
    r->http->held += size;
    return true;
}

void budget_return(srv_request *r, size_t size)
{
    r->held -= size;
    r->http->held -= size;
    if (size && !r->held)
        list_remove(&r->http->holding, &r->holding);
}

json_t *budget_refusal(void)
{
    return error_new("rate_limited", "the server holds too many large requests and unread "
                                     "answers; let some finish, and try again");
}
