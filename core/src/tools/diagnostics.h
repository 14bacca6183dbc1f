/* Wording what a backend found out beside its result. A task's `diagnostics` may hold:
 *
 *   is_indirect     The best hit holds none of the query's words.
 *   is_empty        Whether all that was read holds no memory at all.
 *   domain_exists   Whether the named domain does, and `similar_domain` if one differs in case.
 *   rooms           The account's, as `list_rooms` gives them.
 *   is_unchecked    The backend tried to find out why nothing came back, and could not.
 *   ended_early     The code of the error that cut a page short.
 *
 * Under a pin, those that tell of other domains are not worded, whatever the backend found. */
#ifndef MP_DIAGNOSTICS_H
#define MP_DIAGNOSTICS_H

#include "tools/answer.h"

/* `outcome` starts the first sentence, such as "No memory matches". */
void mp_explain_empty(mp_answer *answer, const char *outcome);

/* Says how to open the domains that were out of reach, if there were any. */
void mp_explain_private(mp_answer *answer);

/* Goes before whatever was read, if that came from a room. */
void mp_warn_of_room(mp_answer *answer);

#endif
