/* Tool calls, operations and questions on a pinned store: a digit for the client, then one a line.
 */
#include "support/worlds.h"

static const char *const clients[] = {
    "{\"domain\":\"ana\"}",
    "{\"domain\":\"ana\",\"toolset\":\"past\"}",
    "{\"domain\":\"ana\",\"toolset\":\"supermemory\",\"max_memories\":5}",
    "{\"domain\":\"ana\",\"tools\":[\"memory_forget\",\"memory_read\"],\"model_output\":\"json\"}",
};

static void play(fuzz_input input)
{
    mempin_client *client = driver_open(clients[fuzz_choose(&input, MP_COUNT(clients))]);
    for (mp_buf line = {0}; fuzz_take(&input, "\n", &line);) {
        if (fuzz_contains(line.data, line.size, "\"import\""))
            worlds_note_import(&line);
        worlds_fill(&line);
        json_decref(driver_send(client, line.data, line.size));
    }
    mempin_client_free(client);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worlds_compare(play, data, size);
    return 0;
}
