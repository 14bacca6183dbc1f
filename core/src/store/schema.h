#ifndef MP_SCHEMA_H
#define MP_SCHEMA_H

#include "base/buf.h"

/* Raise it, and add a migration, whenever released code could misread what new code writes. */
enum { MP_FORMAT_VERSION = 1 };

/* The statements that make an empty SQLite store of that format. */
extern const char mp_sqlite_schema[];

/* Adds the same for PostgreSQL, in its schema `mempin`. Each statement ends in a semicolon. */
void mp_schema_for_postgres(mp_buf *script);

#endif
