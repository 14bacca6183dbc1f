/* What the WebAssembly build and its host, bindings/node/src/wasm, ask of each other.
 *
 * It stands in for mempin.h where there are no threads. The JSON is the same, but the host holds
 * each call and its one timer: Cloudflare Workers drop a request's timers with the request, so no
 * call may depend on another's. */
#ifndef MP_WASM_HOST_H
#define MP_WASM_HOST_H

#include <stddef.h>
#include <stdint.h>

#ifdef __wasm__
#define MP_IMPORT(name) __attribute__((import_module("host"), import_name(name)))
#define MP_EXPORT(name) __attribute__((export_name(name)))
#else
#define MP_IMPORT(name)
#define MP_EXPORT(name)
#endif

/* Hands over an event of the function that is running. The host copies it. */
MP_IMPORT("post") void mp_host_post(const char *json, size_t size);

/* Both in milliseconds. */
MP_IMPORT("now") double mp_host_now(void);
MP_IMPORT("monotonic") double mp_host_monotonic(void);

MP_IMPORT("random") void mp_host_random(void *bytes, size_t size);

/* A variable of the environment, or NULL. It lasts until the host's call returns. */
MP_IMPORT("variable") char *mp_host_variable(const char *name, size_t size);

/* Adds to the count of removals, and returns the total. All instances share it, so that a forget
 * on one voids the recalls that another has kept. */
MP_IMPORT("removals") double mp_host_count_removals(double added);

typedef struct mp_wasm_client mp_wasm_client;
typedef struct mp_wasm_job mp_wasm_job;

/* Comes first. `seed` is for hash tables. */
MP_EXPORT("start") void mp_wasm_start(uint32_t seed);

/* NULL, once the refusal is posted. A client lasts as long as its instance. */
MP_EXPORT("open") mp_wasm_client *mp_wasm_open(const char *options, size_t size);
MP_EXPORT("ask") void mp_wasm_ask(mp_wasm_client *client, const char *question, size_t size);

/* NULL when memory has run out. The job takes no step yet. */
MP_EXPORT("submit")
mp_wasm_job *mp_wasm_submit(mp_wasm_client *client, const char *request, size_t size);

/* Each of these returns the milliseconds until the job should next be advanced, or MP_WASM_ENDED
 * once its final event is posted and it is gone. To advance it early does no harm. */
enum { MP_WASM_ENDED = -1 };
MP_EXPORT("advance") int32_t mp_wasm_advance(mp_wasm_job *job);
MP_EXPORT("feed") int32_t mp_wasm_feed(mp_wasm_job *job, const char *answer, size_t size);
MP_EXPORT("cancel") int32_t mp_wasm_cancel(mp_wasm_job *job);

#endif
