/* `mempin mcp`: one message a line, on standard input and output. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/signals.h"
#include "server/mcp/protocol.h"
#include "server/random.h"

enum {
    MIB = 1024 * 1024,
    MAX_LINE = 32 * MIB,
    ALLOWANCE = 256 * MIB,
    /* Past either, no more is read for now. A client may send this far ahead of its reading. */
    MAX_UNSENT = 64 * MIB,
    MAX_RUNNING = 256,
    POLL_MS = 1000, /* For a signal that lands before the wait, and then for the reader. */
};

typedef struct {
    cli_run *run;
    mcp_peer peer;
    mcp_channel channel;
    srv_buffer line, unsent;
    bool is_overlong; /* The rest of this line is thrown away. */
    bool is_reading, is_writing;
} conversation;

static void send_message(void *context, const json_t *message)
{
    conversation *c = context;
    if (!mcp_write(&c->unsent, "", message, "\n"))
        c->is_reading = fail_no_memory(c->run); /* Or the client would wait for ever. */
}

static void finish(void *context, const mcp_outcome *outcome)
{
    if (mcp_needs_reply(outcome))
        send_message(context, outcome->reply);
}

static void end_line(conversation *c)
{
    const char *text = buffer_data(&c->line);
    if (c->is_overlong) {
        json_t *refusal =
            mcp_error(NULL, MCP_INVALID_REQUEST, "the message is over the limit of 32 MiB");
        send_message(c, refusal);
        json_decref(refusal);
    } else if (strspn(text, " \t\r") < c->line.size) {
        mcp_receive(&c->peer, mcp_read(text, c->line.size), NULL, &c->channel);
    }
    c->is_overlong = false;
    buffer_free(&c->line);
}

static void take_input(conversation *c, const char *at, const char *end)
{
    while (at < end && c->is_reading) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        size_t size = (size_t)((line_end ? line_end : end) - at);
        c->is_overlong |= c->line.size + size > MAX_LINE;
        if (!c->is_overlong && !buffer_add(&c->line, at, size))
            c->is_reading = fail_no_memory(c->run);
        else if (line_end)
            end_line(c);
        at += size + (line_end != NULL);
    }
}

static bool is_transient(void)
{
    return errno == EINTR || errno == EAGAIN;
}

static void read_some(conversation *c)
{
    char block[64 * 1024];
    ssize_t size = read(STDIN_FILENO, block, sizeof block);
    if (size > 0) {
        take_input(c, block, block + size);
    } else if (size == 0 || errno == ECONNRESET) {
        end_line(c);
        c->is_reading = false;
    } else if (!is_transient()) {
        c->is_reading =
            fail(c->run, "input_failed", "cannot read standard input: %s", strerror(errno));
    }
}

/* No more than a ready pipe takes without waiting. Its flags are shared, and not ours to set. */
static void write_some(conversation *c)
{
    ssize_t size = write(STDOUT_FILENO, buffer_data(&c->unsent),
                         c->unsent.size < PIPE_BUF ? c->unsent.size : PIPE_BUF);
    if (size >= 0) {
        buffer_skip(&c->unsent, (size_t)size);
    } else if (!is_transient()) {
        if (errno != EPIPE && errno != ECONNRESET)
            fail(c->run, "output_failed", "cannot write to standard output: %s", strerror(errno));
        c->is_reading = c->is_writing = false;
    }
}

/* False if nothing happened for a while. */
static bool poll_once(conversation *c)
{
    srv_calls *calls = c->channel.calls;
    bool has_room = c->unsent.size < MAX_UNSENT && calls_in_flight(calls) < MAX_RUNNING;
    struct pollfd watched[] = {
        {c->is_writing && c->unsent.size ? STDOUT_FILENO : -1, POLLOUT, 0},
        {calls_fd(calls), POLLIN, 0},
        {c->is_reading && has_room ? STDIN_FILENO : -1, POLLIN, 0},
    };
    int ready = poll(watched, COUNT(watched), POLL_MS);
    if (watched[0].revents)
        write_some(c);
    if (watched[1].revents)
        calls_deliver(calls);
    if (watched[2].revents)
        read_some(c);
    return ready != 0;
}

static void converse(conversation *c)
{
    while (c->is_reading && !signals_pending())
        poll_once(c);
    c->is_reading = false;
    mcp_peer_stop_asking(&c->peer);
    while (mcp_peer_is_busy(&c->peer))
        poll_once(c);
    while (c->is_writing && c->unsent.size && (poll_once(c) || !signals_pending()))
        continue;
}

/* An approval holds only in the process that asked for it, so its use need not outlast that. */
static mempin_client *open_approvals(cli_run *run)
{
    json_t *error = NULL;
    json_t *options = json_pack("{ssss}", "backend", "local", "path", ":memory:");
    mempin_client *client = client_from(options, &error);
    json_decref(options);
    if (!client)
        fail_with(run, error);
    return client;
}

bool command_mcp(cli_run *run)
{
    mempin_client *approvals = open_approvals(run);
    if (!approvals)
        return false;
    srv_calls *calls = sodium_init() >= 0 ? calls_new() : NULL;
    if (!calls) {
        mempin_client_free(approvals);
        return fail_no_memory(run);
    }
    char secret[64 + 1];
    random_hex(secret, sizeof secret);
    size_t allowance = ALLOWANCE;
    conversation c = {
        .run = run,
        .channel = {.calls = calls,
                    .client = run->client,
                    .approvals = approvals,
                    .secret = secret,
                    .allowance = &allowance,
                    .context = &c,
                    .send = send_message,
                    .finish = finish},
        .is_reading = true,
        .is_writing = true,
    };
    if (isatty(STDIN_FILENO))
        fputs("Waiting for an MCP client's messages. Ctrl-D ends it.\n", stderr);
    signals_serve();
    if (json_object_get(run->options, "embedder") && !client_is_hosted(run->options))
        calls_catch_up(calls, run->client);
    converse(&c);
    calls_free(calls);
    mempin_client_free(approvals);
    buffer_free(&c.line);
    buffer_free(&c.unsent);
    return run->status == STATUS_OK;
}
