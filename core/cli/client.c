#include "cli/client.h"

#include <stdlib.h>
#include <string.h>

#include "cli/agents/project.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/models.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/store.h"
#include "server/calls.h"
#include "server/parse.h"

/* A signal that lands just before the wait begins is noticed this late. */
enum { WAIT_MS = 100 };

/* Takes the body of a final event. */
static json_t *take_result(cli_run *run, json_t *body)
{
    json_t *result = json_incref(json_object_get(body, "result"));
    if (text_of(body, "warning"))
        fprintf(stderr, "mempin: %s\n", text_of(body, "warning"));
    if (!result)
        fail_with(run, json_incref(json_object_get(body, "error")));
    json_decref(body);
    return result;
}

bool client_is_local(const json_t *options)
{
    const char *backend = text_of(options, "backend");
    return !backend || strcmp(backend, "local") == 0;
}

bool client_is_hosted(const json_t *options)
{
    return !client_is_local(options) && !same_text(text_of(options, "backend"), "postgres");
}

json_t *client_key_options(const json_t *options)
{
    json_t *url = json_object_get(options, "url");
    const char *backend = text_of(options, "backend");
    if (client_is_hosted(options))
        backend = url ? "postgres" : NULL;
    return json_pack("{ss*sO*sO*sO*}", "backend", backend, "path", json_object_get(options, "path"),
                     "url", url, "pool_size", json_object_get(options, "pool_size"));
}

bool set_from_variable(cli_run *run, json_t *options, const char *key, const char *name)
{
    const char *value = variable(name);
    if (!value)
        return true;
    if (!is_utf8(value, strlen(value)))
        return fail_usage(run, "%s is not UTF-8", name);
    return set_member(run, options, key, json_string(value));
}

/* Takes `request`, and gives it to a client of the own store that has no pin. Whatever else goes
 * wrong there is for the command itself to meet. */
static bool request_unpinned(cli_run *run, json_t *request)
{
    json_t *options = client_key_options(run->options);
    json_t *refusal = NULL;
    cli_run visit = {.client = options ? client_from(options, &refusal) : NULL,
                     .queue = mempin_queue_new()};
    if (visit.client && visit.queue)
        json_decref(client_request(&visit, json_incref(request)));
    bool ok = (!has_failed_with(&visit, "not_found") && !has_failed_with(&visit, "cancelled")) ||
              fail_with(run, json_incref(visit.error));
    client_close(&visit);
    json_decref(visit.error);
    json_decref(refusal);
    json_decref(options);
    json_decref(request);
    return ok;
}

/* Every other operation would create a database's tables, and then find them empty. */
static bool require_database(cli_run *run)
{
    return !same_text(text_of(run->options, "backend"), "postgres") ||
           request_unpinned(run, json_pack("{sss{sssi}}", "op", "copy_out", "args", "domain",
                                           "general", "limit", 1));
}

/* A server's own calls show no progress, so at a terminal one of ours migrates its store. */
static bool migrate_for_server(cli_run *run)
{
    const char *path = store_path(run);
    bool is_server = run->command->perform == command_mcp || run->command->perform == command_serve;
    return !is_server || !progress_is_possible() || !path || store_is_missing(path) ||
           request_unpinned(run, json_pack("{ss}", "op", "list_rooms"));
}

/* A server's machine says nothing of where its users are. */
static bool set_time_zone(cli_run *run)
{
    return json_object_get(run->options, "time_zone") || run->command->perform == command_serve ||
           set_member(run, run->options, "time_zone", json_string("system"));
}

bool client_complete_options(cli_run *run)
{
    int deadline_ms = run->command->deadline_ms;
    if (client_is_local(run->options) && json_object_get(run->options, "url"))
        return fail_usage(run, "--url is a database's; add --backend postgres");
    if (deadline_ms && !set_member(run, run->options, "deadline_ms", json_integer(deadline_ms)))
        return false;
    return expand_system_variables(run) && project_pin(run) && store_choose(run) &&
           models_configure(run) && set_time_zone(run) && migrate_for_server(run);
}

bool client_open_with(cli_run *run, const json_t *options)
{
    json_t *refusal = NULL;
    run->client = client_from(options, &refusal);
    if (!run->client) {
        fail_with(run, refusal);
        if (!has_failed_with(run, "out_of_memory"))
            run->status = STATUS_USAGE;
        return false;
    }
    if (run->needs_store && !store_require(run, options))
        return false;
    run->queue = mempin_queue_new();
    return run->queue || fail_no_memory(run);
}

bool client_open(cli_run *run)
{
    return client_complete_options(run) && client_open_with(run, run->options) &&
           (!run->needs_certainty || (store_require(run, run->options) && require_database(run)));
}

void client_close(cli_run *run)
{
    mempin_queue_free(run->queue);
    mempin_client_free(run->client);
    run->queue = NULL;
    run->client = NULL;
}

json_t *client_ask(cli_run *run, json_t *question)
{
    json_t *error = NULL;
    json_t *result = client_answer(run->client, question, &error);
    if (!result)
        fail_with(run, error);
    return result;
}

static json_t *wait_for_final_event(cli_run *run, uint64_t id)
{
    for (;;) {
        if (signals_pending())
            mempin_cancel(run->queue, id);
        mempin_event *event = mempin_wait(run->queue, WAIT_MS);
        if (!event)
            continue;
        json_t *body = parse_text(mempin_event_json(event), mempin_event_size(event));
        mempin_event_free(event);
        const json_t *progress = json_object_get(body, "progress");
        if (!progress)
            return body;
        const char *phase = text_of(progress, "phase");
        if (same_text(phase, "migrating") || same_text(phase, "downloading"))
            progress_interject(phase, count_of(progress, "done"), count_of(progress, "total"));
        else
            progress_show(phase, count_of(progress, "done"), count_of(progress, "total"));
        json_decref(body);
    }
}

json_t *client_request(cli_run *run, json_t *request)
{
    json_object_set_new(request, "progress", json_boolean(progress_is_possible()));
    char *text = text_from(request);
    json_decref(request);
    signals_defer(true);
    uint64_t id = text ? mempin_submit(run->queue, run->client, text, strlen(text)) : 0;
    free(text);
    json_t *body = id ? wait_for_final_event(run, id) : NULL;
    signals_defer(false);
    progress_end_interjection();
    return take_result(run, body);
}

json_t *client_operate(cli_run *run, const char *operation)
{
    return client_request(run, json_pack("{sssO}", "op", operation, "args", run->args));
}
