#ifndef MP_SCHEMA_H
#define MP_SCHEMA_H

#include <stdint.h>

#include "base/buf.h"

/* Raise it, and add to migration_steps.c, whenever released code could misread what new code
 * writes. */
enum { MP_FORMAT_VERSION = 2 };

/* A store that is part of the way to a format gives that format plus this, which any version that
 * could not finish the work refuses as too new. */
enum { MP_MIGRATING_TO = 1000 };

static inline bool mp_format_is_too_new(int64_t format)
{
    return (format > MP_MIGRATING_TO ? format - MP_MIGRATING_TO : format) > MP_FORMAT_VERSION;
}

/* The statements that make an empty SQLite store of that format. */
extern const char mp_sqlite_schema[];

/* Adds the same for PostgreSQL, in its schema `mempin`. Each statement ends in a semicolon. */
void mp_schema_for_postgres(mp_buf *script);

/* For PostgreSQL alone: keeps users' text out of the planner's statistics. */
extern const char mp_schema_without_samples[];

/* For PostgreSQL alone: gives a new table the owner and the grants that `memory` has, since whoever
 * migrates a store may not be who uses it. */
#define MP_SCHEMA_SHARE(table)                                                                     \
    "DO $$ DECLARE g record; BEGIN"                                                                \
    " EXECUTE format('ALTER TABLE " table " OWNER TO %s',"                                         \
    "  (SELECT relowner::regrole FROM pg_class WHERE oid = 'memory'::regclass));"                  \
    " FOR g IN SELECT (aclexplode(relacl)).* FROM pg_class WHERE oid = 'memory'::regclass LOOP"    \
    "  EXECUTE format('GRANT %s ON " table " TO %s', g.privilege_type,"                            \
    "   CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END);"                   \
    " END LOOP; END $$;"

/* Adds any such statements for SQLite, in PostgreSQL's dialect. */
void mp_schema_translate(mp_buf *script, const char *statements);

#endif
