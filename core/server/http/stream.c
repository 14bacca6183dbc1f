/* Responses of unknown length. While there is nothing to send, the connection is suspended. */
#include "server/http/wire.h"

enum {
    BLOCK = 4 * 1024,
    MAX_BEHIND = 8 * 1024 * 1024,
    KEEP_ALIVE_MS = 15000, /* Well under the minute after which proxies give up. */
};

void stream_notify_drained(srv_request *r)
{
    void (*next)(srv_exchange * x) = r->after_drain;
    r->after_drain = NULL;
    if (!next || r->is_ended)
        return;
    if (r->connection)
        access_recheck(r);
    next(&r->x);
}

/* A download's reader is timed for each part, and not while the store makes the next. */
static void set_reader_timeout(srv_request *r, bool has_part)
{
    srv_connection *c = r->connection;
    if (r->is_event_stream)
        return;
    if (!has_part)
        connection_serve(c);
    else if (c->list != &r->http->sending)
        connection_send(c);
}

static ssize_t read_stream(void *request, uint64_t position, char *out, size_t capacity)
{
    (void)position;
    srv_request *r = request;
    if (!r->unsent.size)
        stream_notify_drained(r);
    if (!r->connection->list)
        return MHD_CONTENT_READER_END_WITH_ERROR;

    set_reader_timeout(r, r->unsent.size || r->is_ended);
    size_t size = r->unsent.size < capacity ? r->unsent.size : capacity;
    if (size) {
        memcpy(out, buffer_data(&r->unsent), size);
        buffer_skip(&r->unsent, size);
        budget_return(r, size);
    } else if (r->is_ended) {
        return r->is_broken ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
    } else if (!r->after_drain) {
        connection_suspend(r->connection);
    }
    return (ssize_t)size;
}

void exchange_stream(srv_exchange *x, const char *type)
{
    srv_request *r = request_of(x);
    r->is_event_stream = same_text(type, "text/event-stream");
    exchange_add_header(x, "X-Accel-Buffering", "no");
    response_set(r, MHD_HTTP_OK, type,
                 mhd.create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK, read_stream, r, NULL));
}

void exchange_send(srv_exchange *x, const char *data, size_t size)
{
    srv_request *r = request_of(x);
    if (exchange_is_hung_up(x))
        return;
    bool is_taken =
        r->unsent.size <= MAX_BEHIND && budget_take(r, size) && buffer_add(&r->unsent, data, size);
    (is_taken ? connection_resume : connection_drop)(r->connection);
}

void exchange_when_drained(srv_exchange *x, void (*next)(srv_exchange *x))
{
    srv_request *r = request_of(x);
    r->after_drain = next;
    if (r->connection)
        connection_resume(r->connection);
    else
        stream_notify_drained(r);
}

bool exchange_is_hung_up(const srv_exchange *x)
{
    const srv_connection *c = ((const srv_request *)x)->connection;
    return !c || !c->list;
}

void exchange_hang_up(srv_exchange *x)
{
    connection_drop(request_of(x)->connection);
}

void exchange_end(srv_exchange *x, bool is_whole)
{
    srv_request *r = request_of(x);
    r->is_broken = !is_whole;
    (r->status ? connection_resume : connection_drop)(r->connection);
    response_end(r);
}

void stream_keep_alive(srv_request *r)
{
    int64_t timeout = connections_timeout_ms(r->http);
    if (!r->is_event_stream || r->is_ended ||
        clock_ms() - r->checked < (timeout < KEEP_ALIVE_MS ? timeout : KEEP_ALIVE_MS))
        return;
    r->checked = clock_ms();
    access_recheck(r);
    exchange_send(&r->x, ":\n\n", strlen(":\n\n"));
}
