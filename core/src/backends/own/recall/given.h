#ifndef MP_OWN_GIVEN_H
#define MP_OWN_GIVEN_H

#include "backends/own/transaction/transact.h"

/* Deletes the record of what a thread of the task's domain was given, or with NULL, all of them. */
bool mp_given_drop(mp_txn *txn, const char *thread);

#endif
