#include "server/mcp/sessions.h"

#include <search.h>
#include <sodium.h>
#include <stdlib.h>

#include "server/random.h"
#include "server/share.h"

enum { KEY_ALLOWANCE = 64 * 1024 * 1024, RETRY_SECONDS = 30, MOST_DELETED = 10000 };

struct mcp_sessions {
    const srv_server *server;
    void *owners, *by_id; /* Trees of tsearch(). */
    srv_list by_age;      /* The longest idle first. */
    size_t streams;
    json_t *deleted; /* Ids as keys, the oldest first. */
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
    if (sessions && (sessions->deleted = json_object())) {
        sessions->server = server;
        return sessions;
    }
    free(sessions);
    return NULL;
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

static bool admit_stream(srv_exchange *x, const mcp_owner *owner)
{
    const mcp_sessions *sessions = x->service;
    const srv_settings *settings = &x->server->settings;
    const char *limit = NULL;
    if (!is_within_share(owner->streams, sessions->streams, settings->max_sessions))
        limit = "--max-sessions";
    else if (!is_within_share(owner->streams, sessions->streams, settings->max_connections))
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

static mcp_session *session_new(mcp_sessions *sessions, mcp_owner *owner, mcp_session_id id,
                                mcp_peer peer)
{
    mcp_session *session = owner ? malloc(sizeof *session) : NULL;
    if (session)
        *session = (mcp_session){.id = session->own_id.text,
                                 .last_used = clock_ms(),
                                 .owner = owner,
                                 .peer = peer,
                                 .own_id = id};
    if (session && tsearch(session, &sessions->by_id, compare_ids)) {
        list_append(&sessions->by_age, &session->link);
        return session;
    }
    free(session);
    owner_release(sessions, owner);
    return NULL;
}

mcp_session *session_open_stream(srv_exchange *x)
{
    mcp_sessions *sessions = x->service;
    mcp_owner *owner = owner_hold(x);
    if (owner && !admit_stream(x, owner)) {
        owner_release(sessions, owner);
        return NULL;
    }
    mcp_session_id id;
    random_hex(id.text, sizeof id.text);
    mcp_session *session = session_new(sessions, owner, id, (mcp_peer){0});
    if (!session) {
        exchange_refuse(x, 0, NULL);
        return NULL;
    }
    session->stream = x;
    session->owner->streams++;
    sessions->streams++;
    return session;
}

/* Its questions are numbered from anywhere, so that the answer to one that was asked before, or by
 * another server, approves nothing here. Some clients hold an id in 32 bits. */
static mcp_session *restore(srv_exchange *x, const char *text, mcp_peer peer)
{
    mcp_session_id id;
    memcpy(id.text, text, sizeof id.text);
    peer.last_question = randombytes_uniform(1U << 30);
    mcp_session *session = session_new(x->service, owner_hold(x), id, peer);
    if (!session)
        exchange_refuse(x, 0, NULL);
    return session;
}

mcp_session *session_resume(srv_exchange *x, const char *id, bool is_stream)
{
    mcp_sessions *sessions = x->service;
    mcp_session *session = find(&sessions->by_id, id);
    mcp_peer peer = {0};
    if (!session && !is_stream && session_id_read(id, x->secret, &peer) &&
        !json_object_get(sessions->deleted, id))
        return restore(x, id, peer);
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
    owner_release(sessions, session->owner);
    tdelete(session, &sessions->by_id, compare_ids);
    list_remove(&sessions->by_age, &session->link);
    free(session);
}

/* Only the latest ids are kept. Resuming an older one does no harm: its key could open another. */
void session_delete(mcp_sessions *sessions, mcp_session *session)
{
    json_t *deleted = sessions->deleted;
    if (json_object_size(deleted) == MOST_DELETED)
        json_object_del(deleted, json_object_iter_key(json_object_iter(deleted)));
    json_object_set_new(deleted, session->id, json_true());
    session_end(sessions, session);
}

void sessions_tick(mcp_sessions *sessions)
{
    const srv_server *server = sessions->server;
    int64_t oldest_kept = clock_ms() - server->settings.idle_seconds * 1000;
    for (srv_link *link = sessions->by_age.first, *next; link; link = next) {
        next = link->next;
        mcp_session *session = LIST_MEMBER(link, mcp_session, link);
        bool is_over = session->last_used < oldest_kept || server->is_stopping;
        if (is_over)
            mcp_peer_stop_asking(&session->peer);
        if (!mcp_peer_is_busy(&session->peer) && (is_over || !session->stream))
            session_end(sessions, session);
    }
}

void sessions_free(mcp_sessions *sessions)
{
    for (srv_link *link = sessions->by_age.first, *next; link; link = next) {
        next = link->next;
        session_end(sessions, LIST_MEMBER(link, mcp_session, link));
    }
    json_decref(sessions->deleted);
    free(sessions);
}
