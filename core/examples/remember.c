/* Stores a fact for one user, then recalls it.
 *
 *     cc remember.c $(pkg-config --cflags --libs mempin) -o remember && ./remember
 *
 * The JSON here is constant. Build any that holds a user's text with a JSON library. */
#include <mempin.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Submits one request, waits for its answer and prints it. A program with an event loop would
 * watch mempin_queue_fd() and call mempin_next(), where this one blocks. */
static bool run(mempin_queue *queue, mempin_client *client, const char *request)
{
    if (!mempin_submit(queue, client, request, strlen(request)))
        return false;

    mempin_event *event = NULL;
    while (!event) /* A signal ends the wait early. */
        event = mempin_wait(queue, -1);

    /* An event has one key: "result" or "error". */
    const char *json = mempin_event_json(event);
    bool ok = strncmp(json, "{\"result\"", strlen("{\"result\"")) == 0;
    fprintf(ok ? stdout : stderr, "%s\n", json);
    mempin_event_free(event);
    return ok;
}

int main(void)
{
    /* The pin: no request through this client can reach another user's memory. */
    const char *options = "{\"domain\": \"ana\"}";
    mempin_event *refusal = NULL;
    mempin_client *client = mempin_client_new(options, strlen(options), &refusal);
    if (!client) {
        fprintf(stderr, "%s\n", mempin_event_json(refusal));
        mempin_event_free(refusal);
        return EXIT_FAILURE;
    }

    /* First an operation, as your own code would make. Then a tool call, as a model would. */
    const char *store = "{\"op\": \"write\", \"args\": {\"content\": \"Uses Neovim.\"}}";
    const char *recall = "{\"tool\": \"memory_read\", \"args\": {\"query\": \"neovim\"}}";
    mempin_queue *queue = mempin_queue_new();
    bool ok = queue && run(queue, client, store) && run(queue, client, recall);

    mempin_queue_free(queue);
    mempin_client_free(client);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
