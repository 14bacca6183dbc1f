#include "server/upkeep.h"

#include "server/errors.h"
#include "server/stderr.h"

/* A sweep looks at every domain, so a large store rests for longer. */
enum { LEAST_REST_MS = 5000, REST_PER_MS = 50, REST_AFTER_FAILURE_MS = 60000 };

/* A failure is for the next sweep to meet again, and for the requests to report. */
static void end_sweep(void *context, json_t *result, json_t *error)
{
    srv_job *job = context;
    int64_t now = clock_ms();
    (void)result;
    job->call = 0;
    job->next_ms = now + LEAST_REST_MS + (error ? 0 : (now - job->started_ms) * REST_PER_MS);
}

/* Time that was spent waiting for the model is no reason to rest. No request would report this. */
static void end_extraction(void *context, json_t *result, json_t *error)
{
    srv_job *job = context;
    end_sweep(context, result, error);
    if (count_of(result, "calls"))
        job->next_ms = clock_ms();
    if (!error || same_text(error_code(error), "cancelled"))
        return;
    job->next_ms = clock_ms() + REST_AFTER_FAILURE_MS;
    stderr_warn("extraction failed (%s): %s", error_code(error), error_message(error));
}

/* Its options must not reach beyond the account or the domain that it was started for. */
static mempin_client *open_client(const srv_settings *settings, bool extracts)
{
    static const char *const scope[] = {"account", "domain", "retain_days", NULL};
    static const char *const extraction[] = {"extractor", "embedder", "redact", "time_zone", NULL};
    json_t *options = json_copy((json_t *)settings->key_options);
    json_t *error = NULL;
    bool ok = copy_members(options, settings->options, scope) &&
              (!extracts || copy_members(options, settings->options, extraction));
    mempin_client *client = ok ? client_from(options, &error) : NULL;
    json_decref(error);
    json_decref(options);
    return client;
}

static void tick(srv_job *job, const srv_server *server, bool extracts)
{
    const srv_settings *settings = &server->settings;
    if (server->is_stopping && job->call)
        calls_cancel(server->calls, job->call);
    if (server->is_stopping || settings->is_hosted || job->call || clock_ms() < job->next_ms)
        return;
    if (!job->client && !(job->client = open_client(settings, extracts)))
        return;
    bool is_whole = !json_object_get(settings->options, "account") &&
                    !json_object_get(settings->options, "domain");
    job->started_ms = clock_ms();
    job->call = calls_start(server->calls, job->client,
                            json_pack("{sss{sbsb}}", "op", extracts ? "extract" : "sweep", "args",
                                      "all_accounts", is_whole,
                                      extracts ? "when_due" : "in_background", true),
                            extracts ? end_extraction : end_sweep, job);
}

void upkeep_tick(srv_upkeep *upkeep, const srv_server *server)
{
    tick(&upkeep->sweep, server, false);
    if (json_object_get(server->settings.options, "extractor"))
        tick(&upkeep->extraction, server, true);
}

void upkeep_free(srv_upkeep *upkeep)
{
    mempin_client_free(upkeep->sweep.client);
    mempin_client_free(upkeep->extraction.client);
}
