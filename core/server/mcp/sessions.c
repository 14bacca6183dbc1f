#include "server/mcp/sessions.h"

#include <search.h>
#include <sodium.h>
#include <stdlib.h>

#include "server/share.h"

enum { KEY_ALLOWANCE = 64 * 1024 * 1024, RETRY_SECONDS = 30 };

struct mcp_sessions {
    const srv_server *server;
    void *owners, *by_id; /* Trees of tsearch(). */
    srv_list by_age;      /* The longest idle first. */
    size_t streams;
};

static int compare_ids(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void *find(void *const *tree, const char *id)
{
    void **node = tfind((const void *)&id, tree, compare_ids);
    return node ? *node : NULL;
}

mcp_sessions *sessions_new(const srv_server *server)
{
    mcp_sessions *sessions = sodium_init() >= 0 ? calloc(1, sizeof *sessions) : NULL;
    if (sessions)
        sessions->server = server;
    return sessions;
}

mcp_owner *owner_hold(srv_exchange *x)
{
    mcp_sessions *sessions = x->service;
    const char *key_id = text_of(x->key, "id");
    mcp_owner *owner = find(&sessions->owners, key_id);
    if (owner) {
        owner->holders++;
        return owner;
    }
    owner = malloc(sizeof *owner + strlen(key_id) + 1);
    if (!owner)
        return NULL;
    *owner = (mcp_owner){.key_id = memcpy(owner + 1, key_id, strlen(key_id) + 1),
                         .holders = 1,
                         .allowance = KEY_ALLOWANCE};
    if (tsearch(owner, &sessions->owners, compare_ids))
        return owner;
    free(owner);
    return NULL;
}

void owner_release(mcp_sessions *sessions, mcp_owner *owner)
{
    if (!owner || --owner->holders)
        return;
    tdelete(owner, &sessions->owners, compare_ids);
    free(owner);
}

static bool admit(srv_exchange *x, const mcp_owner *owner, bool is_stream)
{
    const mcp_sessions *sessions = x->service;
    const srv_settings *settings = &x->server->settings;
    const char *limit = NULL;
    if (!is_within_share(owner->sessions, sessions->by_age.count, settings->max_sessions))
        limit = "--max-sessions";
    else if (is_stream &&
             !is_within_share(owner->streams, sessions->streams, settings->max_connections))
        limit = "--max-connections";
    else
        return true;
    exchange_add_header(x, "Retry-After", "%d",
                        settings->idle_seconds < RETRY_SECONDS ? (int)settings->idle_seconds
                                                               : RETRY_SECONDS);
    exchange_refuse(x, 0,
                    error_new("rate_limited",
                              "this key has its share of the server's %s; end a session, or wait "
                              "for one to expire",
                              limit));
    return false;
}

static mcp_session *session_new(mcp_sessions *sessions, mcp_owner *owner, srv_exchange *stream)
{
    mcp_session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (mcp_session){.last_used = clock_ms(), .owner = owner, .stream = stream};
    unsigned char random[sizeof session->id_text / 2];
    randombytes_buf(random, sizeof random);
    session->id = sodium_bin2hex(session->id_text, sizeof session->id_text, random, sizeof random);
    if (!tsearch(session, &sessions->by_id, compare_ids)) {
        free(session);
        return NULL;
    }
    list_append(&sessions->by_age, &session->link);
    sessions->streams += stream != NULL;
    owner->streams += stream != NULL;
    owner->sessions++;
    return session;
}

mcp_session *session_open(srv_exchange *x, bool is_stream)
{
    mcp_sessions *sessions = x->service;
    mcp_owner *owner = owner_hold(x);
    if (owner && !admit(x, owner, is_stream)) {
        owner_release(sessions, owner);
        return NULL;
    }
    mcp_session *session = owner ? session_new(sessions, owner, is_stream ? x : NULL) : NULL;
    if (!session) {
        owner_release(sessions, owner);
        exchange_refuse(x, 0, NULL);
    }
    return session;
}

mcp_session *session_resume(srv_exchange *x, const char *id, bool is_stream)
{
    mcp_sessions *sessions = x->service;
    mcp_session *session = find(&sessions->by_id, id);
    if (!session || !same_text(session->owner->key_id, text_of(x->key, "id")) ||
        is_stream != (session->stream != NULL)) {
        exchange_refuse(x, 0,
                        error_new("not_found", "this session has ended or is unknown; %s",
                                  is_stream ? "open a new stream" : "send `initialize` again"));
        return NULL;
    }
    list_remove(&sessions->by_age, &session->link);
    list_append(&sessions->by_age, &session->link);
    session->last_used = clock_ms();
    return session;
}

void session_end(mcp_sessions *sessions, mcp_session *session)
{
    mcp_peer_cancel(&session->peer);
    if (session->stream) {
        exchange_end(session->stream, true);
        session->owner->streams--;
        sessions->streams--;
    }
    session->owner->sessions--;
    owner_release(sessions, session->owner);
    tdelete(session, &sessions->by_id, compare_ids);
    list_remove(&sessions->by_age, &session->link);
    free(session);
}

void sessions_tick(mcp_sessions *sessions)
{
    const srv_server *server = sessions->server;
    int64_t oldest_kept = clock_ms() - server->settings.idle_seconds * 1000;
    for (srv_link *link = sessions->by_age.first, *next; link; link = next) {
        next = link->next;
        mcp_session *session = LIST_MEMBER(link, mcp_session, link);
        bool is_idle = session->last_used < oldest_kept;
        if (!is_idle && !server->is_stopping)
            return;
        mcp_peer_stop_asking(&session->peer);
        /* Without a stream it holds up no exit, and a request for it may be half read. */
        if (!mcp_peer_is_busy(&session->peer) && (is_idle || session->stream))
            session_end(sessions, session);
    }
}

void sessions_free(mcp_sessions *sessions)
{
    for (srv_link *link = sessions->by_age.first, *next; link; link = next) {
        next = link->next;
        session_end(sessions, LIST_MEMBER(link, mcp_session, link));
    }
    free(sessions);
}
