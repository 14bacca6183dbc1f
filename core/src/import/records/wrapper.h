/* What a wrapper such as {"user_id": 7, "results": [...]} holds beside its lists. */
#ifndef MP_WRAPPER_H
#define MP_WRAPPER_H

#include "base/json.h"

/* Starts as {0}, which is outside any wrapper. */
typedef struct {
    json_t *owners;      /* Its keys that say whose its records are. */
    json_t *extras;      /* Those that go into the metadata of each record. */
    bool owner_repaired; /* As mp_json_parse() sets it. */
    bool from_program;   /* It has a "command", as mem0's program prints it. */
    bool has_records;
    int64_t line;
} mp_wrapper;

bool mp_wrapper_open(mp_wrapper *wrapper, int64_t line, mp_error *err);

/* Takes in a member, which may be one that it has seen. `late` means that records have already been
 * given out without it. */
bool mp_wrapper_note(mp_wrapper *wrapper, const char *key, json_t *value, bool repaired, bool late,
                     mp_error *err);

/* Fails if it has text and no record to keep that in. */
bool mp_wrapper_check_end(const mp_wrapper *wrapper, mp_error *err);

void mp_wrapper_close(mp_wrapper *wrapper);

#endif
