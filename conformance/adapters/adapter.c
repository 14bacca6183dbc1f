/* The conformance adapter for mempin.h. ../README.md gives the protocol. */
#include <jansson.h>
#include <mempin.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CLIENTS = 16, NAME_SIZE = 64 };

typedef struct {
    char name[NAME_SIZE];
    mempin_client *client;
} slot;

static const char done[] = "{\"result\":{}}";

static slot *slot_named(slot *slots, const char *name)
{
    slot *unused = NULL;
    for (slot *at = slots; at < slots + MAX_CLIENTS; at++) {
        if (!at->client)
            unused = at;
        else if (strcmp(at->name, name) == 0)
            return at;
    }
    if (unused)
        (void)snprintf(unused->name, sizeof unused->name, "%s", name);
    return unused;
}

static bool print_event(mempin_event *event)
{
    bool ok = event && puts(mempin_event_json(event)) >= 0;
    mempin_event_free(event);
    return ok;
}

static bool set_variable(const char *name, const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    const char *string = json_string_value(value);
    int status = string ? setenv(name, string, 1) : unsetenv(name);
    json_decref(value);
    return status == 0 && puts(done) >= 0;
}

static bool open_client(slot *to, const char *options)
{
    mempin_event *refusal = NULL;
    to->client = mempin_client_new(options, strlen(options), &refusal);
    return to->client ? puts(done) >= 0 : print_event(refusal);
}

static bool open_preview(slot *to, const char *text)
{
    json_t *options = json_loads(text, 0, NULL);
    char *with_fetch =
        json_object_set_new(options, "fetch", json_true()) == 0 ? json_dumps(options, 0) : NULL;
    bool ok = with_fetch && open_client(to, with_fetch);
    free(with_fetch);
    json_decref(options);
    return ok;
}

static bool print_request(mempin_event *event)
{
    json_t *parsed = json_loads(mempin_event_json(event), 0, NULL);
    json_t *http = json_object_get(parsed, "http");
    json_t *answer =
        json_pack("{s:{s:O,s:O,s:O?}}", "result", "method", json_object_get(http, "method"), "url",
                  json_object_get(http, "url"), "body", json_object_get(http, "body"));
    bool ok = answer && json_dumpf(answer, stdout, 0) == 0 && puts("") >= 0;
    json_decref(answer);
    json_decref(parsed);
    mempin_event_free(event);
    return ok;
}

static bool call(mempin_client *client, const char *request)
{
    static const char http[] = "{\"http\"";
    mempin_queue *queue = mempin_queue_new();
    mempin_event *event =
        mempin_submit(queue, client, request, strlen(request)) ? mempin_wait(queue, -1) : NULL;
    mempin_queue_free(queue);
    bool is_request = event && strncmp(mempin_event_json(event), http, strlen(http)) == 0;
    return is_request ? print_request(event) : print_event(event);
}

static bool obey(slot *slots, char *line)
{
    const char *verb = strsep(&line, " ");
    const char *name = strsep(&line, " ");
    slot *at = line ? slot_named(slots, name) : NULL;
    if (!at)
        return false;
    if (strcmp(verb, "env") == 0)
        return set_variable(name, line);
    if (strcmp(verb, "open") == 0)
        return open_client(at, line);
    if (strcmp(verb, "preview") == 0)
        return open_preview(at, line);
    if (strcmp(verb, "ask") == 0)
        return print_event(mempin_client_ask(at->client, line, strlen(line)));
    if (strcmp(verb, "call") == 0)
        return call(at->client, line);
    bool ok = strcmp(verb, "free") == 0 && call(at->client, "{\"op\":\"close\"}");
    mempin_client_free(at->client);
    at->client = NULL;
    return ok;
}

int main(void)
{
    slot slots[MAX_CLIENTS] = {0};
    char *line = NULL;
    size_t room = 0;
    bool ok = true;
    while (ok && getline(&line, &room, stdin) > 0)
        ok = obey(slots, line) && fflush(stdout) == 0;
    for (slot *at = slots; at < slots + MAX_CLIENTS; at++)
        mempin_client_free(at->client);
    free(line);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
