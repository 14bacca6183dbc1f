#include "policy/location.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/ascii.h"
#include "base/text.h"
#include "policy/environment.h"

#define DEFAULT_PATH ".mempin/memory.db"
#define IN_DATA_FOLDER "/mempin/memory.db"

static bool variable_is(const char *name, const char *value)
{
    return mp_getenv(name) && strcmp(mp_getenv(name), value) == 0;
}

/* The name of the host, if the environment shows one whose disk does not last. Otherwise NULL. */
static const char *ephemeral_host(void)
{
    static const struct {
        const char *sign;
        const char *name;
    } hosts[] = {
        {"VERCEL", "Vercel"},
        {"NETLIFY", "Netlify"},
        {"AWS_LAMBDA_FUNCTION_NAME", "AWS Lambda"},
        {"K_SERVICE", "Cloud Run"},
        {"CLOUD_RUN_JOB", "Cloud Run"},
        {"FUNCTION_TARGET", "Google Cloud Functions"},
        {"GAE_SERVICE", "App Engine"},
        {"FUNCTIONS_WORKER_RUNTIME", "Azure Functions"},
        {"CONTAINER_APP_NAME", "Azure Container Apps"},
        {"DENO_DEPLOYMENT_ID", "Deno Deploy"},
        {"DYNO", "Heroku"},
    };
    /* These hosts' tools set the same variables on a developer's own machine. */
    if (variable_is("VERCEL_ENV", "development") || mp_getenv("NETLIFY_DEV") ||
        variable_is("AZURE_FUNCTIONS_ENVIRONMENT", "Development"))
        return NULL;
    for (size_t i = 0; i < MP_COUNT(hosts); i++) {
        if (mp_getenv(hosts[i].sign))
            return hosts[i].name;
    }
    return NULL;
}

/* Each would be taken for a folder's name, and that folder would be made. */
static bool check_path(const char *path, const char *name, mp_error *err)
{
    if (mp_text_starts_with(path, "~/"))
        return mp_fail(err, MP_INVALID_OPTION,
                       "%s starts with ~, which only a shell expands; give the whole path", name);
    if (strstr(path, "${") || (path[0] == '$' && strchr(path, '/')))
        return mp_fail(err, MP_INVALID_OPTION,
                       "%s holds a variable, which only a shell expands; give the whole path",
                       name);
    if (mp_text_starts_with(path + strspn(path, MP_LOWER MP_DIGITS "+"), "://"))
        return mp_fail(err, MP_INVALID_OPTION,
                       "%s is a URL; name a file, or give a database's `url` with the postgres "
                       "`backend`",
                       name);
    return true;
}

/* Nothing says that a file is meant, and something says that it is not. */
static bool check_default_path(const json_t *options, mp_error *err)
{
    const char *host = ephemeral_host();
    const char *hosted = json_object_get(options, "base_url") ? "base_url" : "api_key";
    bool has_backend = json_object_get(options, "backend") != NULL;
    if (!has_backend && mp_getenv("MEMPIN_URL"))
        return mp_fail(err, MP_INVALID_OPTION,
                       "MEMPIN_URL names a database, but memories would go to a local file; add "
                       "`backend: \"postgres\"`, or `backend: \"local\"` if the file is meant");
    if (!has_backend && json_object_get(options, hosted))
        return mp_fail(err, MP_INVALID_OPTION,
                       "`%s` is for a hosted service, but memories would go to a local file; name "
                       "the service as `backend`, or add `backend: \"local\"` if the file is meant",
                       hosted);
    return !host ||
           mp_fail(
               err, MP_INVALID_OPTION,
               "the disk on %s does not last, so memories at the default `path` would be lost; "
               "use `backend: \"postgres\"` or a hosted one, or give a `path` on a lasting volume",
               host);
}

static bool is_in_data_folder(const char *path)
{
    static const char usual[] = "/.local/share" IN_DATA_FOLDER;
    const char *folder = mp_getenv("XDG_DATA_HOME");
    size_t size = strlen(path);
    return (size >= strlen(usual) && strcmp(path + size - strlen(usual), usual) == 0) ||
           (folder && mp_text_starts_with(path, folder) &&
            strcmp(path + strlen(folder), IN_DATA_FOLDER) == 0);
}

/* Made absolute now, so that a later chdir() cannot split one client's memories over two files. */
static bool locate_file(mp_config *config, mp_error *err)
{
    char folder[PATH_MAX];
    const char *path = mp_json_text(config->options, "path");
    const char *name = path ? "`path`" : "MEMPIN_PATH";
    path = path ? path : mp_getenv("MEMPIN_PATH");
    if (!(path ? check_path(path, name, err) : check_default_path(config->options, err)))
        return false;
    path = path ? path : DEFAULT_PATH;
    if (path[0] != '/' && strcmp(path, MP_IN_MEMORY) != 0) {
        if (!getcwd(folder, sizeof folder))
            return mp_fail(err, MP_INVALID_OPTION,
                           "the working folder cannot be found (%s); give an absolute `path`",
                           mp_strerror(errno));
        mp_buf_printf(&config->location, "%s/", strcmp(folder, "/") == 0 ? "" : folder);
    }
    mp_buf_puts(&config->location, path);
    config->target.location = config->location.data;
    config->target.is_programs_own = is_in_data_folder(mp_buf_text(&config->location));
    return !config->location.failed || mp_no_memory(err);
}

static bool locate_database(mp_config *config, mp_error *err)
{
    const char *url = mp_json_text(config->options, "url");
    url = url ? url : mp_getenv("MEMPIN_URL");
    /* libpq would take a blank for the local server, and a bare word for a database's name. */
    if (!url || !(mp_text_starts_with(url, "postgres://") ||
                  mp_text_starts_with(url, "postgresql://") || strchr(url, '=')))
        return mp_fail(err, MP_INVALID_OPTION,
                       "the postgres backend needs a `url`, or MEMPIN_URL, such as "
                       "postgres://USER:PASSWORD@HOST/DATABASE");
    mp_buf_puts(&config->location, url);
    config->target.location = config->location.data;
    config->target.pool_size = (size_t)mp_json_int(config->options, "pool_size");
    return !config->location.failed || mp_no_memory(err);
}

/* With any `backend` it is accepted, so that changing that one option is enough. */
static bool check_url(const json_t *options, mp_error *err)
{
    return json_object_get(options, "backend") || !json_object_get(options, "url") ||
           mp_fail(err, MP_INVALID_OPTION,
                   "`url` names a database, but memories would go to a local file; add "
                   "`backend: \"postgres\"`");
}

bool mp_location_choose(mp_config *config, mp_error *err)
{
    const mp_backend *backend = config->target.backend;
    if (!backend->driver)
        return true;
    if (mp_getenv("TMPDIR"))
        mp_buf_puts(&config->temporary_folder, mp_getenv("TMPDIR"));
    return (!config->temporary_folder.failed || mp_no_memory(err)) &&
           check_url(config->options, err) &&
           (backend->is_database_server ? locate_database : locate_file)(config, err);
}
