#include "backends/own/copying/copy.h"
#include "backends/own/memories/migrate.h"

#define FEATURES                                                                                   \
    (MP_FEATURE_PERIOD | MP_FEATURE_AUTHOR_FILTER | MP_FEATURE_COUNTING | MP_FEATURE_DIVERSITY |   \
     MP_FEATURE_HISTORY | MP_FEATURE_IDEMPOTENCY | MP_FEATURE_OPEN_DOMAINS | MP_FEATURE_OWN)

const mp_backend mp_local_backend = {
    .name = "local",
    .driver = &mp_sqlite_driver,
    .steps = {[MP_OP_BACKUP] = mp_own_backup, [MP_OP_RECOVER] = mp_own_recover, MP_OWN_STEPS},
    .index_for_migration = mp_own_index_for_migration,
    .confines = UINT64_MAX,
    .features = FEATURES,
};

const mp_backend mp_postgres_backend = {
    .name = "postgres",
    .driver = &mp_postgres_driver,
    .is_database_server = true,
    .steps = {MP_OWN_STEPS},
    .index_for_migration = mp_own_index_for_migration,
    .confines = UINT64_MAX,
    .features = FEATURES,
};
