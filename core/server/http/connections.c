/* Who is connected, and who has to go: the slow, the departed, and the idle when room is short. */
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "server/http/wire.h"
#include "server/share.h"

#ifndef POLLRDHUP
#define POLLRDHUP POLLHUP
#endif

enum {
    TIMEOUT_MS = 75000, /* Longer than a load balancer usually keeps an idle connection. */
    CROWDED_TIMEOUT_MS = 1000,
    WATCHED_AT_ONCE = 256,
};

static srv_connection *connection_at(srv_link *link)
{
    return link ? LIST_MEMBER(link, srv_connection, link) : NULL;
}

static void unlist(srv_connection *c)
{
    if (c->list)
        list_remove(c->list, &c->link);
    c->list = NULL;
}

static void move(srv_connection *c, srv_list *list)
{
    if (!c->list)
        return;
    unlist(c);
    list_append(c->list = list, &c->link);
    c->since = clock_ms();
}

void connection_expect(srv_connection *c)
{
    move(c, &c->http->waiting);
}

void connection_serve(srv_connection *c)
{
    move(c, &c->http->busy);
}

void connection_send(srv_connection *c)
{
    move(c, &c->http->sending);
}

void connection_queue(srv_connection *c)
{
    move(c, &c->http->queued);
}

void connection_suspend(srv_connection *c)
{
    mhd.suspend_connection(c->handle);
    c->is_suspended = true;
    c->http->suspended++;
}

void connection_resume(srv_connection *c)
{
    if (!c || !c->is_suspended)
        return;
    mhd.resume_connection(c->handle);
    c->is_suspended = false;
    c->http->suspended--;
}

void connection_drop(srv_connection *c)
{
    if (!c || !c->list)
        return;
    unlist(c);
    shutdown(c->socket, SHUT_RDWR);
    connection_resume(c);
}

int64_t connections_timeout_ms(const srv_http *http)
{
    int64_t idle_ms = http->server.settings.idle_seconds * 1000;
    return idle_ms < TIMEOUT_MS ? idle_ms : TIMEOUT_MS;
}

size_t connections_count(const srv_http *http)
{
    return http->waiting.count + http->busy.count + http->sending.count + http->queued.count;
}

bool connections_are_too_many(const srv_http *http)
{
    return connections_count(http) > (size_t)http->server.settings.max_connections;
}

/* A session's stream has a share of its own, and must leave room for that session's calls. */
static bool is_call(const srv_request *r)
{
    return r->is_handed_over && !(r->is_event_stream && same_text(r->x.method, "GET"));
}

/* A busy connection gives way to nobody, so these are what keys have to share. */
bool connections_have_room_for(const srv_request *r)
{
    const srv_list *busy = &r->http->busy;
    int64_t most = r->http->server.settings.max_connections;
    size_t taken = busy->count - 1, own = 0;
    if (!r->x.key || taken < (size_t)most / 2)
        return true;
    for (srv_link *link = busy->first; link; link = link->next) {
        const srv_request *other = connection_at(link)->request;
        own += is_call(other) && have_same_key(other, r);
    }
    return !own || is_within_share(own, taken, most);
}

static bool drop_oldest(srv_list *list, int64_t timeout_ms)
{
    srv_connection *c = connection_at(list->first);
    if (!c || clock_ms() - c->since < timeout_ms)
        return false;
    connection_drop(c);
    return true;
}

/* The time runs for all of the headers, then all of the body, so a trickle does not extend it.
 * An answer may be read slowly, for as long as nobody needs its place. */
static void drop_overdue(srv_http *http)
{
    while (drop_oldest(&http->waiting, connections_timeout_ms(http))) {
    }
    while (connections_are_too_many(http) &&
           (drop_oldest(&http->queued, 0) || drop_oldest(&http->waiting, CROWDED_TIMEOUT_MS) ||
            drop_oldest(&http->sending, CROWDED_TIMEOUT_MS))) {
    }
}

void connection_notice(void *http, struct MHD_Connection *handle, void **connection,
                       enum MHD_ConnectionNotificationCode what)
{
    srv_connection *c = *connection;
    if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
        if (c)
            unlist(c);
        free(c);
        return;
    }
    int socket = mhd.get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    *connection = c = malloc(sizeof *c);
    if (!c) {
        shutdown(socket, SHUT_RDWR);
        return;
    }
    *c = (srv_connection){.http = http, .handle = handle, .socket = socket, .since = clock_ms()};
    list_append(c->list = &c->http->waiting, &c->link);
    drop_overdue(http);
}

/* libmicrohttpd does not watch a suspended connection. Returns where to go on. */
static srv_link *drop_departed(srv_link *link)
{
    struct pollfd sockets[WATCHED_AT_ONCE];
    srv_connection *watched[WATCHED_AT_ONCE];
    nfds_t count = 0;
    for (; link && count < WATCHED_AT_ONCE; link = link->next) {
        srv_connection *c = connection_at(link);
        if (c->is_suspended) {
            watched[count] = c;
            sockets[count++] = (struct pollfd){.fd = c->socket, .events = POLLRDHUP};
        }
    }
    poll(sockets, count, 0);
    for (nfds_t i = 0; i < count; i++) {
        if (sockets[i].revents)
            connection_drop(watched[i]);
    }
    return link;
}

/* Runs `visit`, which may drop its connection, on each of a list's. */
static void each(srv_list *list, void (*visit)(srv_connection *c))
{
    for (srv_link *link = list->first, *next; link; link = next) {
        next = link->next;
        visit(connection_at(link));
    }
}

static void keep_alive(srv_connection *c)
{
    stream_keep_alive(c->request);
}

static void drop_if_unused(srv_connection *c)
{
    if (!c->request)
        connection_drop(c);
}

void connections_sweep(srv_http *http)
{
    drop_overdue(http);
    for (srv_link *link = http->busy.first; link;)
        link = drop_departed(link);
    each(&http->busy, keep_alive);
    if (http->server.is_stopping)
        each(&http->waiting, drop_if_unused);
}

void connections_drop_all(srv_http *http)
{
    each(&http->waiting, connection_drop);
    each(&http->busy, connection_drop);
    each(&http->sending, connection_drop);
    each(&http->queued, connection_drop);
}
