#include "cli/commands/copy_ends.h"

#include "cli/client.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/store.h"

static void prefix_error(cli_run *run, const char *end)
{
    const char *message = text_of(run->error, "message");
    if (has_failed_with(run, "cancelled"))
        json_object_set_new(run->error, "message",
                            json_string("the copy was stopped; run it again to go on"));
    else if (message)
        json_object_set_new(run->error, "message", json_sprintf("%s: %s", end, message));
}

json_t *copy_perform(cli_run *run, const copy_ends *ends, mempin_client *client,
                     const char *operation, const char *key, json_t *more)
{
    json_t *result = NULL;
    run->client = client;
    if (!more || json_object_update(more, json_object_get(ends->plan, key)) != 0 ||
        (is_set(run->flags, "dry_run") && json_object_set_new(more, "rehearse", json_true()) != 0))
        fail_no_memory(run);
    else if (signals_pending())
        fail(run, "cancelled", "stopped");
    else
        result = client_request(run, json_pack("{sssO}", "op", operation, "args", more));
    json_decref(more);
    if (!result)
        prefix_error(run, client == ends->source ? "the source" : "the target");
    return result;
}

bool copy_each_part(cli_run *run, const copy_ends *ends, mempin_client *client, const char *key,
                    long long *total, copy_visit *visit, void *context)
{
    json_t *cursor = NULL;
    bool ok = true;
    while (ok && !json_is_null(cursor)) {
        json_t *page =
            copy_perform(run, ends, client, "copy_out", key, json_pack("{sO*}", "cursor", cursor));
        const json_t *parts = json_object_get(page, "parts");
        json_decref(cursor);
        cursor = json_incref(json_object_get(page, "next_cursor"));
        *total += count_of(page, "total");
        ok = page != NULL;
        for (size_t i = 0; ok && i < json_array_size(parts); i++)
            ok = visit(run, ends, context, json_array_get(parts, i));
        json_decref(page);
    }
    json_decref(cursor);
    progress_wipe();
    return ok;
}

/* Leaves `options[key]` as it is if `value` is NULL. */
static bool put_text(cli_run *run, json_t *options, const char *key, const char *value)
{
    return !value || set_member(run, options, key, json_string(value));
}

/* With no pin, since the plan names the domain. */
static json_t *place_of(const json_t *options)
{
    static const char *const keys[] = {"backend",  "path",    "url",         "pool_size",
                                       "base_url", "account", "deadline_ms", NULL};
    json_t *place = json_object();
    if (copy_members(place, options, keys))
        return place;
    json_decref(place);
    return NULL;
}

static const char *backend_of(const json_t *options)
{
    const char *backend = text_of(options, "backend");
    return backend ? backend : "local";
}

static bool choose_backend(cli_run *run, json_t *to)
{
    const char *backend = text_of(run->flags, "to_backend");
    bool has_path = text_of(run->flags, "to_path");
    bool has_url = text_of(run->flags, "to_url");
    if (!backend && (has_path || has_url))
        backend = has_path ? "local" : "postgres";
    if (!put_text(run, to, "backend", backend))
        return false;
    if (has_path && !same_text(backend, "local"))
        return fail_usage(run, "--to-path is for the local backend");
    if (has_url && !same_text(backend, "postgres"))
        return fail_usage(run, "--to-url is for the postgres backend");
    if (text_of(run->flags, "to_base_url") && !client_is_hosted(to))
        return fail_usage(run, "--to-base-url needs a hosted --to-backend");
    return true;
}

/* One service's key and address must never be used for another's. */
static bool choose_service(cli_run *run, json_t *to)
{
    const char *address = text_of(run->flags, "to_base_url");
    bool is_like_source = same_text(backend_of(to), backend_of(run->options));
    if (!is_like_source)
        json_object_del(to, "base_url");
    if (!client_is_hosted(to))
        return true;
    json_object_del(to, "account"); /* A service has none. */
    if (!put_text(run, to, "base_url", address) ||
        !set_from_variable(run, to, "api_key", "MEMPIN_TO_API_KEY"))
        return false;
    return !is_like_source || !address || text_of(to, "api_key") ||
           fail_usage(run, "the source's key is not sent to --to-base-url; set MEMPIN_TO_API_KEY");
}

/* `to` starts as the source's place. */
static bool choose_target(cli_run *run, json_t *to)
{
    const json_t *flags = run->flags;
    if (!choose_backend(run, to) || !choose_service(run, to))
        return false;
    if (same_text(text_of(flags, "to_path"), ":memory:"))
        return fail_usage(run, "a copy to :memory: would be gone at once; name a file");
    return put_text(run, to, "path", text_of(flags, "to_path")) &&
           put_text(run, to, "account", text_of(flags, "to_account")) &&
           (!same_text(backend_of(to), "postgres") ||
            (set_from_variable(run, to, "url", "MEMPIN_TO_URL") &&
             put_text(run, to, "url", text_of(flags, "to_url"))));
}

static bool open_end(cli_run *run, const json_t *options, const char *end, mempin_client **client)
{
    mempin_queue_free(run->queue);
    run->queue = NULL;
    bool ok = client_open_with(run, options);
    *client = run->client;
    if (!ok)
        prefix_error(run, end);
    return ok;
}

static bool ask_for_plan(cli_run *run, copy_ends *ends, json_t *to)
{
    json_t *question =
        json_pack("{sssOsO*sO*sbsb}", "ask", "copy", "to", to, "domain",
                  json_object_get(run->options, "domain"), "to_domain",
                  json_object_get(run->flags, "to_domain"), "all_accounts",
                  is_set(run->flags, "all_accounts"), "prune", is_set(run->flags, "prune"));
    run->client = ends->source;
    ends->plan = client_ask(run, question);
    if (has_failed_with(run, "invalid_argument") || has_failed_with(run, "invalid_domain"))
        run->status = STATUS_USAGE;
    return ends->plan != NULL;
}

bool copy_open(cli_run *run, copy_ends *ends)
{
    if (is_set(run->flags, "all_accounts") && text_of(run->options, "account"))
        return fail_usage(run, "give either --account or --all-accounts");
    if (!client_complete_options(run))
        return false;
    json_t *from = place_of(run->options);
    json_t *to = place_of(run->options);
    bool ok = ((from && to) || fail_no_memory(run)) && choose_target(run, to) &&
              open_end(run, from, "the source", &ends->source) &&
              open_end(run, to, "the target", &ends->target) && ask_for_plan(run, ends, to) &&
              (((ends->from = store_name(from)) != NULL && (ends->to = store_name(to)) != NULL) ||
               fail_no_memory(run));
    json_decref(from);
    json_decref(to);
    return ok;
}

void copy_close(cli_run *run, copy_ends *ends)
{
    run->client = NULL;
    mempin_client_free(ends->source);
    mempin_client_free(ends->target);
    json_decref(ends->plan);
    json_decref(ends->from);
    json_decref(ends->to);
}
