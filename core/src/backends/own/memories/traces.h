/* What a forgotten fact has left in turns: the user's words for it, and the assistant's. */
#ifndef MP_OWN_TRACES_H
#define MP_OWN_TRACES_H

#include "backends/own/rows/row.h"

/* In a locked domain whose index is up to date. The fact's row has gone, and its sources have not.
 */
bool mp_traces_erase_quotes(mp_txn *txn, const mp_domain *domain, int64_t seq, const json_t *fact);
bool mp_traces_erase_echoes(mp_txn *txn, const mp_domain *domain, const json_t *fact);

#endif
