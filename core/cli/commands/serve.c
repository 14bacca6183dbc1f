/* `mempin serve`: from flags to the server's settings. */
#include <stdio.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/signals.h"
#include "server/server.h"

enum { MIB = 1024 * 1024, MILLION = 1000000, SHORTEST_TOKEN = 16 };

static bool read_numbers(cli_run *run, srv_settings *settings)
{
    const struct {
        int64_t *setting;
        const char *option;
        int usual, least, most;
    } numbers[] = {
        {&settings->port, "--port", 8642, 0, 65535},
        {&settings->max_body, "--max-body", 8 * MIB, 1024, 32 * MIB},
        {&settings->max_connections, "--max-connections", 4096, 1, MILLION},
        {&settings->max_sessions, "--max-sessions", 10000, 1, MILLION},
        {&settings->idle_seconds, "--idle-seconds", 1800, 1, MILLION},
        {&settings->requests_per_minute, "--rate-limit", 6000, 0, MILLION},
        {&settings->bytes_per_minute, "--byte-limit", 64 * MIB, 0, 1024 * MIB},
        {&settings->bad_keys_per_minute, "--bad-key-limit", 120, 0, MILLION},
        {&settings->signups_per_hour, "--signups-per-hour", 5, 1, MILLION},
    };
    for (size_t i = 0; i < COUNT(numbers); i++) {
        const cli_option *option = find_option(run->command->options, numbers[i].option);
        const json_t *given = json_object_get(run->flags, option->key);
        int64_t value = given ? json_integer_value(given) : numbers[i].usual;
        if (value < numbers[i].least || value > numbers[i].most)
            return fail_usage(run, "%s needs a number from %d to %d", option->name,
                              numbers[i].least, numbers[i].most);
        *numbers[i].setting = value;
    }
    return true;
}

/* An address is often copied from a browser, which adds the slash. */
static void drop_final_slash(json_t *url)
{
    size_t size = json_string_length(url);
    if (size && json_string_value(url)[size - 1] == '/')
        json_string_setn(url, json_string_value(url), size - 1);
}

static bool check_settings(cli_run *run, const srv_settings *settings)
{
    if (!settings->tls_cert != !settings->tls_key)
        return fail_usage(run, "give both --tls-cert and --tls-key");
    if (settings->is_behind_proxy && !settings->public_url)
        return fail_usage(run, "--behind-proxy needs --public-url, the proxy's own address");
    if (json_object_get(run->options, "also_read") && !json_object_get(run->options, "domain"))
        return fail_usage(run, "--also-read needs --domain, and never widens a confined key");
    if (same_text(text_of(settings->key_options, "path"), ":memory:"))
        return fail_usage(run, "a store in memory could hold no key; give --path a file");
    if (settings->allows_signup &&
        (json_object_get(run->options, "domain") || json_object_get(run->options, "account")))
        return fail_usage(run, "--signup gives each visitor an account and a domain; leave out "
                               "--account and --domain");
    if (settings->metrics_token && strlen(settings->metrics_token) < SHORTEST_TOKEN)
        return fail_usage(run,
                          "MEMPIN_METRICS_TOKEN needs at least %d characters; make one with "
                          "`openssl rand -hex 24`",
                          SHORTEST_TOKEN);
    return true;
}

static bool read_settings(cli_run *run, srv_settings *settings)
{
    const json_t *flags = run->flags;
    drop_final_slash(json_object_get(flags, "public_url"));
    for (size_t i = 0; i < json_array_size(json_object_get(flags, "origins")); i++)
        drop_final_slash(json_array_get(json_object_get(flags, "origins"), i));

    settings->options = run->options;
    settings->is_hosted = client_is_hosted(run->options);
    settings->host = text_of(flags, "host") ? text_of(flags, "host") : "127.0.0.1";
    settings->public_url = text_of(flags, "public_url");
    settings->origins = json_object_get(flags, "origins");
    settings->tls_cert = text_of(flags, "tls_cert");
    settings->tls_key = text_of(flags, "tls_key");
    settings->is_behind_proxy = is_set(flags, "behind_proxy");
    settings->allows_signup = is_set(flags, "signup");
    settings->metrics_token = variable("MEMPIN_METRICS_TOKEN");
    return read_numbers(run, settings) && check_settings(run, settings);
}

static bool announce(cli_run *run, const srv_server *server)
{
    printf(run->json ? "{\"url\":\"%s\"}\n" : "Serving at %s\n", server->url);
    return flush_output(run);
}

static bool serve(cli_run *run, const srv_settings *settings)
{
    json_t *error = NULL;
    srv_server *server = server_open(settings, &error);
    if (!server) {
        bool is_usage = !error_is_the_stores(error) &&
                        !same_text(error_code(error), "network_error") &&
                        !same_text(error_code(error), "unsupported") &&
                        !same_text(error_code(error), "out_of_memory");
        fail_with(run, error);
        run->status = is_usage ? STATUS_USAGE : STATUS_FAILED;
        return false;
    }
    signals_serve();
    bool is_announced = announce(run, server);
    if (is_announced)
        server_run(server, signals_pending);
    server_close(server);
    return is_announced;
}

bool command_serve(cli_run *run)
{
    if (!client_complete_options(run))
        return false;
    json_t *key_options = client_key_options(run->options);
    srv_settings settings = {.key_options = key_options};
    bool is_served =
        key_options ? read_settings(run, &settings) && serve(run, &settings) : fail_no_memory(run);
    json_decref(key_options);
    return is_served;
}
