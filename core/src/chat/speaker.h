/* Which turns are the user's. Files and frameworks call that speaker by either name, in any case.
 */
#ifndef MP_SPEAKER_H
#define MP_SPEAKER_H

#include <stdbool.h>
#include <strings.h>

static inline bool mp_speaker_is_user(const char *speaker)
{
    return strcasecmp(speaker, "user") == 0 || strcasecmp(speaker, "human") == 0;
}

/* The same in SQL, of the memory `m`. */
#define MP_IS_USERS "lower(m.speaker) IN ('user', 'human')"

#endif
