#ifndef MP_OWN_MIGRATE_H
#define MP_OWN_MIGRATE_H

#include "store/migration.h"

/* The migration's context is an mp_txn. */
mp_migration_indexer mp_own_index_for_migration;

#endif
