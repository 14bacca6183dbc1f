/* See test_cycles.py. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mempin.h"

static const char search[] = "{\"op\":\"search\",\"args\":{\"query\":\"tea\"}}";

static void call(mempin_client *client, const char *request, const char *expected)
{
    mempin_queue *queue = mempin_queue_new();
    mempin_submit(queue, client, request, strlen(request));
    mempin_event *event = mempin_queue_fd(queue) >= 0 ? mempin_wait(queue, -1) : NULL;
    if (!event || !strstr(mempin_event_json(event), expected))
        exit(EXIT_FAILURE);
    mempin_event_free(event);
    mempin_queue_free(queue);
}

static mempin_client *open_and_search(const char *path)
{
    char options[256];
    (void)snprintf(options, sizeof options, "{\"path\":\"%s\",\"domain\":\"ana\"}", path);
    mempin_client *client = mempin_client_new(options, strlen(options), NULL);
    call(client, search, "Likes tea");
    return client;
}

int main(void)
{
    char line[128];
    mempin_client *lasting = open_and_search("held.db");
    while (fgets(line, sizeof line, stdin)) {
        char *path = NULL;
        line[strcspn(line, "\n")] = '\0';
        for (long count = strtol(line, &path, 10); count > 0; count--) {
            mempin_client *client = open_and_search(path + 1);
            call(client, "{\"op\":\"close\"}", "result");
            mempin_client_free(client);
        }
        puts("done");
        (void)fflush(stdout);
    }
    mempin_client_free(lasting);
    return EXIT_SUCCESS;
}
