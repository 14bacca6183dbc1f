#include "support/client.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Keeps test data reachable, so that the leak checker reports only the library's own leaks. */
static void *keep(void *pointer)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static mp_buf kept;
    pthread_mutex_lock(&lock);
    mp_buf_add(&kept, (const void *)&pointer, sizeof pointer);
    pthread_mutex_unlock(&lock);
    return pointer;
}

static const char *format_json(const char *format, va_list args)
{
    char *text = NULL;
    if (vasprintf(&text, format, args) < 0)
        ck_abort_msg("out of memory");
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return keep(text);
}

#define FORMAT(text, format)                                                                       \
    va_list rest;                                                                                  \
    va_start(rest, format);                                                                        \
    const char *(text) = format_json(format, rest);                                                \
    va_end(rest)

const char *jsonf(const char *format, ...)
{
    FORMAT(text, format);
    return text;
}

json_t *parsed(const char *json)
{
    json_t *value = json_loads(json, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (!value)
        ck_abort_msg("not JSON: %.900s", json);
    return keep(value);
}

const char *dumped(const json_t *value)
{
    return value ? keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY)) : "(none)";
}

const char *repeated(const char *text, size_t count)
{
    mp_buf all = {0};
    while (count--)
        mp_buf_puts(&all, text);
    keep(all.data);
    return mp_buf_text(&all);
}

json_t *consume(mempin_event *event)
{
    if (!event)
        ck_abort_msg("there is no event");
    json_t *value = parsed(mempin_event_json(event));
    mempin_event_free(event);
    return value;
}

mempin_client *open_client(const char *options, ...)
{
    FORMAT(text, options);
    mempin_event *refusal = NULL;
    mempin_client *client = mempin_client_new(text, strlen(text), &refusal);
    if (!client)
        ck_abort_msg("refused: %s", mempin_event_json(refusal));
    return keep(client);
}

json_t *refusal_of(const char *options, ...)
{
    FORMAT(text, options);
    mempin_event *refusal = NULL;
    mempin_client_free(mempin_client_new(text, strlen(text), &refusal));
    return refusal ? at(consume(refusal), "error") : NULL;
}

json_t *send_raw(mempin_client *client, const char *request, size_t size)
{
    mempin_queue *queue = mempin_queue_new();
    mempin_submit(queue, client, request, size);
    mempin_event *event = mempin_wait(queue, -1);
    mempin_queue_free(queue);
    return consume(event);
}

static json_t *expect(const char *outcome, mempin_client *client, const char *kind,
                      const char *name, const char *args)
{
    mp_buf request = {0};
    mp_buf_printf(&request, "{\"%s\":\"%s\",\"args\":%s}", kind, name, args);
    json_t *event = send_raw(client, request.data, request.size);
    mp_buf_free(&request);
    if (!at(event, outcome))
        ck_abort_msg("%s %.300s gave no %s: %.600s", name, args, outcome, dumped(event));
    return at(event, outcome);
}

json_t *run(mempin_client *client, const char *op, const char *args, ...)
{
    FORMAT(text, args);
    return expect("result", client, "op", op, text);
}

json_t *run_failing(mempin_client *client, const char *op, const char *args, ...)
{
    FORMAT(text, args);
    return expect("error", client, "op", op, text);
}

json_t *call_tool(mempin_client *client, const char *tool, const char *args, ...)
{
    FORMAT(text, args);
    return expect("result", client, "tool", tool, text);
}

json_t *ask(mempin_client *client, const char *question, ...)
{
    FORMAT(text, question);
    return at(consume(mempin_client_ask(client, text, strlen(text))), "result");
}

json_t *at(const json_t *value, const char *path)
{
    while (value && *path) {
        size_t size = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, size);
        path += size + (path[size] == '.');
    }
    return (json_t *)value;
}

const char *text_at(const json_t *value, const char *path)
{
    const char *text = json_string_value(at(value, path));
    return text ? text : "(none)";
}

const char *joined(const json_t *array, const char *key)
{
    mp_buf all = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        mp_buf_printf(&all, "%s%s", i ? "|" : "", text_at(json_array_get(array, i), key));
    keep(all.data);
    return mp_buf_text(&all);
}
