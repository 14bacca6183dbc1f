/* A file of memories, imported twice under a pin. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/worlds.h"

static void write_file(fuzz_input input)
{
    static char path[32];
    static int fd;
    if (!*path) {
        fd = memfd_create("memories", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        driver_file = path;
    }
    mp_buf text = {0};
    mp_buf_add(&text, input.at, input.size);
    worlds_note_import(&text);
    worlds_fill(&text);
    fuzz_require(ftruncate(fd, 0) == 0 && pwrite(fd, text.data, text.size, 0) == (ssize_t)text.size,
                 "the file cannot be written");
    mp_buf_free(&text);
}

static void play(fuzz_input input)
{
    char request[96];
    write_file(input);
    snprintf(request, sizeof request, "{\"op\":\"import\",\"args\":{\"path\":\"%s\"}}",
             driver_file);
    mempin_client *client = driver_open("{\"domain\":\"ana\"}");
    json_t *first = driver_send(client, request, strlen(request));
    if (json_object_get(first, "result")) {
        json_t *again = driver_expect(client, "%s", request);
        fuzz_require(!mp_json_int(again, "imported"), "the same file was imported twice");
        json_decref(again);
        json_decref(driver_expect(client, "{\"op\":\"export\"}"));
    }
    json_decref(first);
    mempin_client_free(client);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worlds_compare(play, data, size);
    return 0;
}
