/* Shorthands for tests that write a few memories and look at what comes back. */
#ifndef TESTS_MEMORIES_H
#define TESTS_MEMORIES_H

#include "support/host.h"

#define UNKNOWN_ID "0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9"

#define open_pinned(domain) open_client("{'path':'" STORE "','domain':'%s'}", domain)

/* The id of a new memory. */
#define remember(client, ...) text_at(run(client, "write", __VA_ARGS__), "id")

/* The contents that an operation lists, joined by "|". */
#define listed(client, op, ...) joined(at(run(client, op, __VA_ARGS__), "items"), "content")

#define failure_code(client, op, ...) text_at(run_failing(client, op, __VA_ARGS__), "code")
#define number_at(value, path) json_number_value(at(value, path))
#define rate(client, id, outcome)                                                                  \
    run(client, "feedback", "{'ids':['%s'],'outcome':%d}", id, outcome)

#endif
