#include <stdlib.h>

#include "api/runtime.h"

const char *mempin_version(void)
{
    return MP_VERSION;
}

static mempin_event *error_event(const mp_error *err)
{
    mp_buf text = {0};
    mp_write_outcome(&text, NULL, err);
    return mp_event_from(&text);
}

static bool set_up(mempin_client *client, const char *options, size_t size, mp_error *err)
{
    if (!mp_config_load(&client->config, options, size, err))
        return false;
    client->references = 1;
    const mp_config *config = &client->config;
    bool has_url = config->target.backend->service || config->embedder.target.base_url ||
                   config->extractor.target.base_url;
    bool needs_curl = (has_url && !config->uses_host_fetch) || config->target.hub.endpoint;
    mp_lock();
    bool ok = (!needs_curl || mp_process_set_up_curl(err)) &&
              mp_process_set_up_remote(&config->target, err);
    if (ok)
        client->pool = mp_pool_join(&config->target);
    mp_unlock();
    return ok && (client->pool || mp_no_memory(err));
}

mempin_client *mempin_client_new(const char *options, size_t size, mempin_event **refusal)
{
    mp_error err;
    mempin_client *client = calloc(1, sizeof *client);
    bool ok = client ? set_up(client, options, size, &err) : mp_no_memory(&err);
    if (refusal)
        *refusal = ok ? NULL : error_event(&err);
    if (ok)
        return client;
    if (client)
        mp_config_free(&client->config);
    free(client);
    return NULL;
}

mempin_event *mempin_client_ask(mempin_client *client, const char *question, size_t size)
{
    mp_buf text = {0};
    if (!client)
        return error_event(
            &(mp_error){.code = MP_INVALID_REQUEST, .message = "the client is NULL"});
    mp_ask(&client->config, question, size, &text);
    return mp_event_from(&text);
}

void mp_client_mark_closed(mempin_client *client)
{
    client->pool->open_clients -= !client->is_closed;
    client->is_closed = true;
}

void mp_client_release(mempin_client *client)
{
    if (--client->references)
        return;
    mp_client_mark_closed(client);
    mp_pool_leave(client->pool);
    mp_config_free(&client->config);
    json_decref(client->recalls);
    free(client);
}

void mempin_client_free(mempin_client *client)
{
    if (!client)
        return;
    mp_lock();
    mp_client_release(client);
    mp_unlock();
}
