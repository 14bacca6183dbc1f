/* Drives calls on the host's one thread, in place of src/api. Only hosted backends get here, so a
 * job waits for an answer or for a time, and never for a lock. */
#include <stdlib.h>

#include "call/call.h"
#include "host.h"
#include "net/host.h"

#define CLOSE_PAUSE (5 * MP_MILLISECOND)

struct mp_wasm_client {
    mp_config config;
    json_t *recalls;
    mp_wasm_job *jobs;
    bool is_closed;
};

struct mp_wasm_job {
    mp_wasm_job *next;
    mp_wasm_job **pointed_from;
    mp_wasm_client *client;
    mp_call *call;
    int64_t wake_at;
    int64_t requests;
    bool awaits_host;
    bool is_closing;
};

/* This instance's view of the host's count, brought up to date around whatever uses it. */
static _Atomic int64_t removals;

static void share_removals(void)
{
    static int64_t last_shared;
    removals = last_shared = (int64_t)mp_host_count_removals((double)(removals - last_shared));
}

/* Frees `text`, and posts it unless memory ran out. */
static bool try_post(mp_buf *text)
{
    bool is_whole = text->size && !text->failed;
    if (is_whole)
        mp_host_post(text->data, text->size);
    mp_buf_free(text);
    return is_whole;
}

static void post_outcome(mp_buf *text)
{
    if (!try_post(text))
        mp_host_post(MP_NO_MEMORY_EVENT, sizeof MP_NO_MEMORY_EVENT - 1);
}

void mp_wasm_start(uint32_t seed)
{
    json_object_seed(seed | 1U);
}

mp_wasm_client *mp_wasm_open(const char *options, size_t size)
{
    mp_error err = {0};
    mp_buf refusal = {0};
    mp_wasm_client *client = calloc(1, sizeof *client);
    if (client ? mp_config_load(&client->config, options, size, &err) : mp_no_memory(&err))
        return client;
    if (client)
        mp_config_free(&client->config);
    free(client);
    mp_write_outcome(&refusal, NULL, &err);
    post_outcome(&refusal);
    return NULL;
}

void mp_wasm_ask(mp_wasm_client *client, const char *question, size_t size)
{
    mp_buf answer = {0};
    mp_ask(&client->config, question, size, &answer);
    post_outcome(&answer);
}

mp_wasm_job *mp_wasm_submit(mp_wasm_client *client, const char *request, size_t size)
{
    mp_wasm_job *job = malloc(sizeof *job);
    mp_call *call = job ? mp_call_new(&client->config, request, size) : NULL;
    if (!call) {
        free(job);
        return NULL;
    }
    *job = (mp_wasm_job){
        .next = client->jobs, .pointed_from = &client->jobs, .client = client, .call = call};
    mp_call_start_clock(call);
    if (job->next)
        job->next->pointed_from = &job->next;
    client->jobs = job;
    return job;
}

static int32_t finish(mp_wasm_job *job)
{
    mp_buf reply = {0};
    mp_call_write_reply(job->call, &reply);
    *job->pointed_from = job->next;
    if (job->next)
        job->next->pointed_from = job->pointed_from;
    mp_call_free(job->call);
    free(job);
    post_outcome(&reply);
    return MP_WASM_ENDED;
}

static int32_t abandon(mp_wasm_job *job, mp_code why)
{
    mp_call_abandon(job->call, why);
    share_removals();
    return finish(job);
}

static int32_t milliseconds(int64_t duration)
{
    return duration > 0 ? (int32_t)((duration + MP_MILLISECOND - 1) / MP_MILLISECOND) : 0;
}

static int32_t wait_of(const mp_wasm_job *job)
{
    int64_t deadline = mp_call_deadline(job->call);
    return milliseconds((job->wake_at < deadline ? job->wake_at : deadline) - mp_time_monotonic());
}

/* Waits for the client's other calls, but not past their deadlines: one may have lost its timer. */
static int32_t close_client(mp_wasm_job *job)
{
    int64_t now = mp_time_monotonic();
    job->is_closing = job->client->is_closed = true;
    for (const mp_wasm_job *other = job->client->jobs; other; other = other->next) {
        if (!other->is_closing && mp_call_deadline(other->call) > now)
            return milliseconds(CLOSE_PAUSE);
    }
    return finish(job);
}

static void ask_host(mp_wasm_job *job)
{
    const mp_request *request = mp_call_request(job->call);
    mp_buf event = {0};
    mp_host_write_request(request, ++job->requests, &event);
    job->awaits_host = try_post(&event);
    if (job->awaits_host)
        job->wake_at += mp_call_await_host(job->call);
    else
        mp_call_response(job->call)->delivery = MP_NO_MEMORY;
}

static mp_step take_step(mp_wasm_job *job)
{
    mp_buf progress = {0};
    mp_step_context context = {
        .removals = &removals,
        .recalls = &job->client->recalls,
        .time_left_ms = mp_call_time_left_ms(job->call),
        .is_closed = job->client->is_closed,
    };
    share_removals();
    mp_step step = mp_call_step(job->call, &context);
    share_removals();
    mp_call_write_progress(job->call, &progress);
    try_post(&progress);
    return step;
}

int32_t mp_wasm_advance(mp_wasm_job *job)
{
    int64_t now = mp_time_monotonic();
    if (job->is_closing)
        return close_client(job);
    if (now >= mp_call_deadline(job->call))
        return abandon(job, MP_TIMEOUT);
    if (now < job->wake_at)
        return wait_of(job);

    job->awaits_host = false;
    mp_step step = take_step(job);
    job->wake_at = mp_time_monotonic();
    if (step == MP_STEP_DONE || step == MP_STEP_FAILED)
        return finish(job);
    if (step == MP_STEP_CLOSE)
        return close_client(job);
    if (step == MP_STEP_HTTP)
        ask_host(job);
    else if (step == MP_STEP_SLEEP)
        job->wake_at += mp_call_sleep_time(job->call);
    return wait_of(job);
}

int32_t mp_wasm_feed(mp_wasm_job *job, const char *answer, size_t size)
{
    mp_response response = {0};
    int64_t number = mp_host_read_response(answer, size, &response);
    if (job->awaits_host && mp_host_answers(number, job->requests)) {
        *mp_call_response(job->call) = response;
        job->wake_at = 0;
    } else {
        mp_response_clear(&response);
    }
    return mp_wasm_advance(job);
}

int32_t mp_wasm_cancel(mp_wasm_job *job)
{
    return abandon(job, MP_CANCELLED);
}
