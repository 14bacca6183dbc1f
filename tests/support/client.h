/* The public ABI, made short for tests. JSON is written with ' for ", as a printf format.
 * What these return lives until the test ends, and so do clients. */
#ifndef TESTS_CLIENT_H
#define TESTS_CLIENT_H

#include <string.h>

#include "base/json.h"
#include "mempin.h"
#include "support/suite.h"

/* Formats text and turns each ' into ". Write a real apostrophe as \\u0027. */
const char *jsonf(const char *format, ...) MP_PRINTF(1, 2);
json_t *parsed(const char *json);
const char *dumped(const json_t *value);

/* `count` copies of `text`. */
const char *repeated(const char *text, size_t count);

/* Fails the test if the options are refused. */
mempin_client *open_client(const char *options, ...) MP_PRINTF(1, 2);

/* The error that refuses the options, or NULL if they are accepted. */
json_t *refusal_of(const char *options, ...) MP_PRINTF(1, 2);

/* Parses and frees an event. */
json_t *consume(mempin_event *event);

/* Sends a request as it is, and waits for its final event. */
json_t *send_raw(mempin_client *client, const char *request, size_t size);

/* An operation's result, its error, and a tool's MCP result. Each fails the test on the other. */
json_t *run(mempin_client *client, const char *op, const char *args, ...) MP_PRINTF(3, 4);
json_t *run_failing(mempin_client *client, const char *op, const char *args, ...) MP_PRINTF(3, 4);
json_t *call_tool(mempin_client *client, const char *tool, const char *args, ...) MP_PRINTF(3, 4);

json_t *ask(mempin_client *client, const char *question, ...) MP_PRINTF(2, 3);

/* Follows a path such as "items.0.content". NULL if it leads nowhere. */
json_t *at(const json_t *value, const char *path);

/* The string there, or "(none)". */
const char *text_at(const json_t *value, const char *path);

/* The value of `key` in each object of an array, joined by "|". */
const char *joined(const json_t *array, const char *key);

#define tool_text(result) text_at(result, "content.0.text")

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "\"%s\" is not in: %.900s", part, text)
#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(strstr(text, part) == NULL, "\"%s\" is in: %.900s", part, text)

#endif
