/* A query's rows as JSON objects. */
#ifndef MP_OWN_TABLE_H
#define MP_OWN_TABLE_H

#include "backends/own/transaction/transact.h"

typedef enum { MP_AS_TEXT, MP_AS_INTEGER, MP_AS_FLAG, MP_AS_ID, MP_AS_TIME, MP_AS_JSON } mp_form;

/* A list of these ends with one that has no key. */
typedef struct {
    const char *key;
    mp_form form;
    bool is_optional; /* Left out when NULL. In any other column, NULL is damage. */
} mp_column;

json_t *mp_table_row(const mp_rows *rows, const mp_column *columns);

/* `{key: [every row]}`. */
json_t *mp_table_list(mp_txn *txn, const char *key, mp_sql query, const mp_column *columns);

bool mp_fail_as_damage(mp_error *err);

#endif
