/* mempin.h on the caller's thread. It sends nothing, opens no file that an input names, and keeps
 * every store in one database in memory. Each event and each request is checked on its way out. */
#ifndef FUZZ_DRIVER_H
#define FUZZ_DRIVER_H

#include <mempin.h>

#include "call/call.h"
#include "support/fuzz.h"

/* Plays the service. Without one, nothing can be reached. */
extern void (*driver_service)(const mp_request *request, mp_response *response);

/* The one `path` that a request may name. */
extern const char *driver_file;

/* Every event since the last reset, and what else was given to driver_record(). */
extern mp_buf driver_transcript;
void driver_record(const char *text, size_t size);

/* Closes the store, empties the transcript and rewinds the system. */
void driver_reset(uint64_t seed);

mempin_client *driver_open(const char *options);
const mp_config *driver_config(const mempin_client *client);

/* Runs a request to its end, or answers a question. Returns the event. */
json_t *driver_send(mempin_client *client, const char *text, size_t size);

/* The same for one that must succeed. Returns its result. */
json_t *driver_expect(mempin_client *client, const char *format, ...) MP_PRINTF(2, 3);

#endif
