#include "cli/models.h"

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/paths.h"

/* Its option, and the names of its variables. */
typedef struct {
    const char *option, *url, *model, *key, *allow_http;
} endpoint;

#define ENDPOINT(option, prefix)                                                                   \
    (endpoint)                                                                                     \
    {                                                                                              \
        option, prefix "_URL", prefix "_MODEL", prefix "_KEY", prefix "_ALLOW_HTTP"                \
    }

static bool default_from(cli_run *run, json_t *settings, const char *key, const char *name)
{
    return json_object_get(settings, key) || set_from_variable(run, settings, key, name);
}

static bool default_allow_http(cli_run *run, json_t *settings, const char *name)
{
    const char *value = variable(name);
    if (!value || same_text(value, "0") || same_text(value, "false"))
        return true;
    if (!same_text(value, "1") && !same_text(value, "true"))
        return fail_usage(run, "%s must be 1, true, 0 or false", name);
    return set_member(run, settings, "allow_http", json_true());
}

/* The variables of its key and of http ask for no endpoint by themselves. */
static bool set_endpoint(cli_run *run, json_t *settings, endpoint e)
{
    if (!default_from(run, settings, "url", e.url) ||
        !default_from(run, settings, "model", e.model))
        return false;
    if (json_object_size(settings) == 0)
        return true;
    if (!text_of(settings, "url"))
        return fail_usage(run, "an %s needs --%s-url or %s", e.option, e.option, e.url);
    if (!text_of(settings, "model"))
        return fail_usage(run, "an %s needs --%s-model or %s", e.option, e.option, e.model);
    return default_from(run, settings, "api_key", e.key) &&
           default_allow_http(run, settings, e.allow_http) &&
           set_member(run, run->options, e.option, json_incref(settings));
}

/* Any other name is a repository's or a folder's. */
static bool set_local_model(cli_run *run)
{
    json_t *name = json_object_get(run->embedder, "local");
    if (json_object_size(run->embedder) > 1)
        return fail_usage(run, "give either --embedder or --embedder-url");
    const char *text = json_string_value(name);
    bool is_word = same_text(text, "local") || same_text(text, "local-multilingual") ||
                   same_text(text, "none");
    return set_member(run, run->options, "embedder", json_incref(is_word ? name : run->embedder));
}

static bool set_embedder(cli_run *run)
{
    if (!json_object_size(run->embedder) &&
        !default_from(run, run->embedder, "local", "MEMPIN_EMBEDDER"))
        return false;
    return json_object_get(run->embedder, "local")
               ? set_local_model(run)
               : set_endpoint(run, run->embedder, ENDPOINT("embedder", "MEMPIN_EMBEDDER"));
}

bool models_configure(cli_run *run)
{
    bool extracts =
        run->command->perform == command_extract || run->command->perform == command_serve;
    if (!extracts && json_object_size(run->extractor))
        return fail_usage(run, "only extract and serve use an extractor; leave its options out");
    return set_embedder(run) &&
           (!extracts ||
            set_endpoint(run, run->extractor, ENDPOINT("extractor", "MEMPIN_EXTRACTOR")));
}
