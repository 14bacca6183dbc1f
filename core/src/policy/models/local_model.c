#include "policy/models/local_model.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "policy/environment.h"
#include "policy/service.h"
#include "policy/tables.gen.h"

static bool is_on(const char *name)
{
    const char *value = mp_getenv(name);
    return value && (strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0 ||
                     strcasecmp(value, "yes") == 0 || strcasecmp(value, "on") == 0);
}

static bool find_cache(mp_config *config, mp_error *err)
{
    static const char *const places[][2] = {
        {"HF_HUB_CACHE", ""},
        {"HF_HOME", "/hub"},
        {"XDG_CACHE_HOME", "/huggingface/hub"},
        {"HOME", "/.cache/huggingface/hub"},
    };
    for (size_t i = 0; i < MP_COUNT(places); i++) {
        const char *start = mp_getenv(places[i][0]);
        if (!start)
            continue;
        mp_buf path = {0};
        const char *home = mp_text_starts_with(start, "~/") ? mp_getenv("HOME") : NULL;
        mp_buf_printf(&path, "%s%s%s", home ? home : "", start + (home != NULL), places[i][1]);
        json_t *kept = path.failed ? NULL : json_stringn_nocheck(path.data, path.size);
        mp_buf_free(&path);
        config->target.hub.cache = json_string_value(kept);
        return mp_json_push(config->owned, kept) || mp_no_memory(err);
    }
    return true;
}

/* Only for a model that is missing, since libcurl costs time and memory to load. */
static bool allow_download(mp_config *config, mp_error *err)
{
    mp_hub *hub = &config->target.hub;
    const char *endpoint = mp_getenv("HF_ENDPOINT");
    const char *token = mp_getenv("HF_TOKEN");
    const char *seconds = mp_getenv("HF_HUB_DOWNLOAD_TIMEOUT");
    int64_t asked_ms = seconds ? INT64_C(1000) * (int32_t)strtol(seconds, NULL, 10) : 0;
    size_t size = 0;
    endpoint = mp_url_trim(endpoint ? endpoint : "https://huggingface.co", &size);
    config->hub.backend = &mp_embedder_backend;
    if (!mp_service_configure_extra(config, &config->hub, endpoint, size, MP_HTTP_REFUSED,
                                    token ? token : "", err)) {
        if (err->code != MP_OUT_OF_MEMORY)
            mp_error_prefix(err, "HF_ENDPOINT serves as `url` and HF_TOKEN as `api_key`, and ");
        return false;
    }
    *hub = (mp_hub){hub->cache,
                    config->hub.base_url,
                    config->hub.api_key,
                    &config->hub.route,
                    asked_ms > 0 ? asked_ms : config->target.timeout_ms,
                    false};
    return true;
}

/* As in Hugging Face's libraries, a folder that exists goes before a repository of that name. */
static bool resolve(json_t *settings, mp_error *err)
{
    const char *name = mp_json_text(settings, "local");
    const mp_hub_model *pinned = mp_hub_model_named(name);
    char path[PATH_MAX];
    struct stat found;
    bool is_alias = pinned->alias && strcmp(name, pinned->alias) == 0;
    if (!is_alias && realpath(name, path) && stat(path, &found) == 0 && S_ISDIR(found.st_mode)) {
        if (!mp_text_is_valid(path, strlen(path)))
            return mp_fail(err, MP_INVALID_OPTION,
                           "the path of the folder in `local` is not UTF-8; move the folder");
        return mp_json_put_text(settings, "local", path) || mp_no_memory(err);
    }
    if (pinned->repository)
        return mp_json_put_text(settings, "local", pinned->repository) || mp_no_memory(err);
    return mp_hub_is_repository(name) ||
           mp_fail(err, MP_INVALID_OPTION,
                   "`local` is neither a folder nor a model on Hugging Face; give a folder with "
                   "model.safetensors in it, or a name such as intfloat/e5-small-v2");
}

bool mp_local_model_configure(mp_config *config, const json_t *given, mp_error *err)
{
    mp_embedder *embedder = &config->embedder;
    mp_hub *hub = &config->target.hub;
    json_t *settings = json_is_string(given)
                           ? json_pack("{s:s}", "local", json_string_value(given))
                           : mp_fields_check(mp_local_embedder_fields, given,
                                             (mp_checking){.source = MP_FROM_SETTINGS}, err);
    if (!settings && !json_is_string(given))
        return false;
    if (!(mp_json_push(config->owned, settings) || mp_no_memory(err)) || !resolve(settings, err) ||
        !find_cache(config, err))
        return false;
    if (!mp_embedder_make_local(embedder, settings))
        return mp_fail(err, MP_INVALID_OPTION,
                       "`query_prefix` and `document_prefix` must be strings");
    embedder->target.timeout_ms = config->target.timeout_ms;
    config->target.embedder = embedder;
    hub->is_offline = is_on("HF_HUB_OFFLINE");
    if (*embedder->local == '/' || hub->is_offline || !hub->cache)
        return true;
    mp_buf folder = {0};
    bool is_here = mp_hub_find(&(mp_hub){hub->cache, .endpoint = ""}, embedder->local, &folder);
    mp_buf_free(&folder);
    return (is_here && !mp_json_flag(settings, "verify")) || allow_download(config, err);
}

bool mp_local_model_allow_stored(mp_config *config, mp_error *err)
{
    config->target.adopts_model = true;
    return find_cache(config, err);
}
