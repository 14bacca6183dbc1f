/* A host of the public ABI that the tests steer. Each line of stdin is "COMMAND NUMBER TEXT", and
 * gets one line of JSON in reply. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mempin.h"

static mempin_client *clients[8];
static mempin_queue *queue;

static void print_event(mempin_event *event)
{
    if (event)
        printf("[%" PRIu64 ",%s]\n", mempin_event_id(event), mempin_event_json(event));
    else
        puts("null");
    mempin_event_free(event);
}

/* The child takes the commands until `exit`, to which the parent replies with its status. */
static void run_child(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        printf("%d\n", getpid());
        return;
    }
    waitpid(child, &status, 0);
    printf("%d\n", status);
}

static void obey(const char *command, uint64_t number, const char *text)
{
    mempin_client **client = &clients[number % (sizeof clients / sizeof(mempin_client *))];
    mempin_event *event = NULL;
    if (strcmp(command, "submit") == 0) {
        printf("%" PRIu64 "\n", mempin_submit(queue, *client, text, strlen(text)));
        return;
    }
    if (strcmp(command, "fork") == 0) {
        run_child();
        return;
    }
    if (strcmp(command, "client") == 0) {
        mempin_client_free(*client);
        *client = mempin_client_new(text, strlen(text), &event);
    } else if (strcmp(command, "wait") == 0) {
        event = mempin_wait(queue, (int)number);
    } else if (strcmp(command, "cancel") == 0) {
        mempin_cancel(queue, number);
    } else if (strcmp(command, "feed") == 0) {
        mempin_feed(queue, number, text, strlen(text));
    } else if (strcmp(command, "new_queue") == 0) {
        mempin_queue_free(queue);
        queue = mempin_queue_new();
    }
    print_event(event);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    queue = mempin_queue_new();
    while (getline(&line, &capacity, stdin) > 0 && strncmp(line, "exit", strlen("exit")) != 0) {
        char *text = line + strcspn(line, " ");
        *text = '\0';
        uint64_t number = strtoull(text + 1, &text, 10);
        obey(line, number, text);
        (void)fflush(stdout);
    }
    /* Calls may be in flight, as they may when any host exits. */
    free(line);
    return EXIT_SUCCESS;
}
