#include "torture/rig/stage.h"

#include <sodium.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "net/host.h"
#include "support/host.h"
#include "torture/rig/heap.h"
#include "torture/rig/service.h"

int read_clock(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");
__typeof__(read_clock) system_read_clock __asm__("__real_clock_gettime");

int read_clock(clockid_t clock, struct timespec *now)
{
    if (clock != CLOCK_REALTIME)
        return system_read_clock(clock, now);
    *now = (struct timespec){.tv_sec = 1800000000};
    return 0;
}

static uint32_t next_number(void)
{
    static uint64_t seed = 1;
    return (uint32_t)draw(&seed, INT32_MAX);
}

static void next_bytes(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)next_number();
}

void stage_set_up(void)
{
    static randombytes_implementation seeded = {.random = next_number, .buf = next_bytes};
    randombytes_set_implementation(&seeded);
}

static void note_reply(transcript *out, const char *reply)
{
    require(snprintf(out->reply, TRANSCRIPT_SIZE, "%s", reply) < TRANSCRIPT_SIZE);
}

static mempin_event *final_event(const stage *on, mempin_queue *queue, transcript *out)
{
    for (;;) {
        mempin_event *event = mempin_wait(queue, -1);
        require(event);
        const char *text = mempin_event_json(event);
        if (mp_text_starts_with(text, "{\"result\"") || mp_text_starts_with(text, "{\"error\""))
            return event;
        mp_buf feed = {0};
        if (!mp_text_starts_with(text, "{\"progress\"")) {
            service_answer(on, text, out, &feed);
            mempin_feed(queue, mempin_event_id(event), feed.data, feed.size);
        }
        mp_buf_free(&feed);
        mempin_event_free(event);
    }
}

static void play_as_host(const stage *on, const char *options, const char *request, transcript *out)
{
    require(!strstr(options, "url\"") || strstr(options, "\"fetch\":true"));
    mempin_event *event = NULL;
    mempin_client *client = mempin_client_new(options, strlen(options), &event);
    mempin_queue *queue = mempin_queue_new();
    require(client || event);
    if (client && mp_text_starts_with(request, "{\"ask\""))
        event = mempin_client_ask(client, request, strlen(request));
    else if (client && mempin_submit(queue, client, request, strlen(request)))
        event = final_event(on, queue, out);
    note_reply(out, event ? mempin_event_json(event) : MP_NO_MEMORY_EVENT);
    mempin_event_free(event);
    mempin_queue_free(queue);
    mempin_client_free(client);
}

static void exchange(const stage *on, mp_call *call, transcript *out)
{
    mp_buf event = {0};
    mp_buf feed = {0};
    mp_host_write_request(mp_call_request(call), 1, &event);
    if (event.failed) {
        mp_call_response(call)->delivery = MP_NO_MEMORY;
    } else {
        service_answer(on, event.data, out, &feed);
        mp_host_read_response(feed.data, feed.size, mp_call_response(call));
    }
    mp_buf_free(&event);
    mp_buf_free(&feed);
}

static void run_to_end(stage *on, mp_call *call, transcript *out)
{
    enum { MOST_STEPS = 200 };
    json_t *recalls = NULL;
    _Atomic int64_t removals = 0;
    mp_step_context context = {&on->link, &on->notes, &removals, &recalls, .time_left_ms = 30000};
    mp_step step = MP_STEP_MORE;
    for (int steps = 0; step != MP_STEP_DONE && step != MP_STEP_FAILED; steps++) {
        require(steps < MOST_STEPS);
        step = mp_call_step(call, &context);
        mp_buf progress = {0};
        mp_call_write_progress(call, &progress);
        mp_buf_free(&progress);
        if (step == MP_STEP_HTTP)
            exchange(on, call, out);
    }
    json_decref(recalls);
}

static void play_by_hand(stage *on, const char *options, const char *request, transcript *out)
{
    mp_config config = {0};
    mp_error err;
    mp_buf reply = {0};
    mp_call *call = NULL;
    if (!mp_config_load(&config, options, strlen(options), &err))
        mp_write_outcome(&reply, NULL, &err);
    else if (mp_text_starts_with(request, "{\"ask\""))
        mp_ask(&config, request, strlen(request), &reply);
    else
        call = mp_call_new(&config, request, strlen(request));
    if (call) {
        run_to_end(on, call, out);
        mp_call_write_reply(call, &reply);
    }
    note_reply(out, reply.failed || !reply.size ? MP_NO_MEMORY_EVENT : reply.data);
    mp_buf_free(&reply);
    mp_call_free(call);
    mp_config_free(&config);
}

void stage_play(stage *on, const char *options, const char *request, transcript *out)
{
    out->requests[0] = '\0';
    if (on->link.driver)
        play_by_hand(on, options, request, out);
    else
        play_as_host(on, options, request, out);
}
