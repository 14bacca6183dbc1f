/* Cuts a file into its records: objects that stand alone, in arrays, or in the lists of a wrapper
 * such as {"results": [...]}. */
#ifndef MP_SPLIT_H
#define MP_SPLIT_H

#include "base/json.h"
#include "import/files/source.h"
#include "import/records/wrapper.h"

/* Starts as {0}. */
typedef struct {
    bool in_list;
    mp_wrapper wrapper;
    int64_t wrappers; /* How many have opened. */
    int64_t line;     /* Of the last record, or of the failure. */
} mp_splitter;

/* `*object` is the caller's, and NULL at the end of the file. */
bool mp_split_next(mp_splitter *splitter, mp_source *source, json_t **object, bool *repaired,
                   mp_error *err);

void mp_split_reset(mp_splitter *splitter);

#endif
