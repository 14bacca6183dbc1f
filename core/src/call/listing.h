/* The answer to the question `tools`. */
#ifndef MP_LISTING_H
#define MP_LISTING_H

#include "policy/config.h"

/* Appends the whole event. Any thread may call it. */
void mp_write_tool_listing(const mp_config *config, mp_buf *out);

#endif
