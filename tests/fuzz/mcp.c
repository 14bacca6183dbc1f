/* A conversation with the MCP server, one message a line, as on stdio. An empty line lets the calls
 * in flight finish. */
#include "server/mcp/protocol.h"
#include "support/worlds.h"

static size_t open_dispatches;

static void send_message(void *context, const json_t *message)
{
    (void)context;
    srv_buffer text = {0};
    fuzz_require(mcp_write(&text, "", message, ""), "a message cannot be written");
    fuzz_require(!memchr(buffer_data(&text), '\n', text.size), "a message is not one line");
    json_t *read = json_loadb(buffer_data(&text), text.size, JSON_ALLOW_NUL, NULL);
    const json_t *first = json_is_array(read) ? json_array_get(read, 0) : read;
    fuzz_require(same_text(text_of(first, "jsonrpc"), "2.0"), "not JSON-RPC: %s",
                 buffer_data(&text));
    driver_record(buffer_data(&text), text.size);
    json_decref(read);
    buffer_free(&text);
}

static void finish(void *context, const mcp_outcome *outcome)
{
    fuzz_require(open_dispatches--, "a dispatch finished twice");
    if (outcome->verdict != MCP_ACCEPTED && outcome->verdict != MCP_WITHDRAWN)
        send_message(context, outcome->reply);
}

static void settle(srv_calls *calls)
{
    while (calls_in_flight(calls))
        calls_deliver(calls);
}

static void play(fuzz_input input)
{
    enum { ALLOWANCE = 1 << 20 };
    /* The second is a room's, so that calls need approval. */
    static const char *const clients[] = {
        "{\"domain\":\"ana\"}",
        "{\"domain\":\"xroom:room_1\"}",
        "{\"domain\":\"ana\",\"toolset\":\"supermemory\"}",
    };
    size_t allowance = ALLOWANCE;
    mcp_peer peer = {0};
    mcp_channel channel = {.calls = calls_new(),
                           .client = driver_open(clients[fuzz_choose(&input, COUNT(clients))]),
                           .approvals = driver_open("{\"path\":\":memory:\"}"),
                           .secret = FUZZ_KEY,
                           .allowance = &allowance,
                           .send = send_message,
                           .finish = finish};
    for (mp_buf line = {0}; fuzz_take(&input, "\n", &line);) {
        worlds_fill(&line);
        open_dispatches += line.size > 0;
        if (line.size)
            mcp_receive(&peer, mcp_read(line.data, line.size), NULL, &channel);
        else
            settle(channel.calls);
    }
    mcp_peer_stop_asking(&peer);
    settle(channel.calls);
    fuzz_require(!open_dispatches && !mcp_peer_is_busy(&peer), "a message was never answered");
    fuzz_require(allowance == ALLOWANCE, "a call kept some of the allowance");
    calls_free(channel.calls);
    mempin_client_free(channel.client);
    mempin_client_free(channel.approvals);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    worlds_compare(play, data, size);
    return 0;
}
