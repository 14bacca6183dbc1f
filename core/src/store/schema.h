#ifndef MP_SCHEMA_H
#define MP_SCHEMA_H

/* Raise it, and add a migration, whenever released code could misread what new code writes. */
enum { MP_FORMAT_VERSION = 1 };

/* The statements that make an empty SQLite store of that format. */
extern const char mp_sqlite_schema[];

#endif
