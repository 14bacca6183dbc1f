/* Messages for text that is not a record, each naming the likeliest cause. All return false. */
#ifndef MP_EXPLAIN_H
#define MP_EXPLAIN_H

#include "import/files/source.h"

bool mp_explain_cut(const char *inside, mp_error *err);

/* For what stands at the start of the window, where a record should. */
bool mp_explain_stray(const mp_source *source, bool in_list, mp_error *err);

/* For the value `at` bytes into the window. Moves the source on to the line at fault. */
bool mp_explain_fault(mp_source *source, size_t at, const mp_json_reading *reading, mp_error *err);

#endif
