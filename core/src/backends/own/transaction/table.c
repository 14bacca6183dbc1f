#include "backends/own/transaction/table.h"

#include "base/id.h"
#include "base/text.h"

bool mp_fail_as_damage(mp_error *err)
{
    return mp_fail(err, MP_STORE_CORRUPT,
                   "a row in the store is damaged or missing; restore the store from a backup");
}

static json_t *decode(const mp_value *column, mp_form form, mp_error *err)
{
    mp_id id;
    json_t *value = NULL;
    if (form == MP_AS_JSON && column->type == MP_TEXT) {
        value = mp_json_parse(column->data, column->size, NULL, MP_STORE_CORRUPT, err);
        if (!value && err->code != MP_OUT_OF_MEMORY)
            mp_fail_as_damage(err);
        return value;
    }
    if (form == MP_AS_ID && column->size == sizeof id) {
        memcpy(&id, column->data, sizeof id);
        value = json_string(mp_id_format(id).text);
    } else if (form == MP_AS_TIME && column->type == MP_INT) {
        value = json_string(mp_time_format(column->number).text);
    } else if ((form == MP_AS_INTEGER || form == MP_AS_FLAG) && column->type == MP_INT) {
        value = form == MP_AS_FLAG ? json_boolean(column->number) : json_integer(column->number);
    } else if (form == MP_AS_TEXT && column->data && mp_text_is_valid(column->data, column->size)) {
        value = json_stringn_nocheck(column->data, column->size);
    } else {
        mp_fail_as_damage(err);
        return NULL;
    }
    if (!value)
        mp_no_memory(err);
    return value;
}

json_t *mp_table_row(const mp_rows *rows, const mp_column *columns)
{
    json_t *object = json_object();
    bool ok = object || mp_no_memory(rows->err);
    for (size_t i = 0; ok && columns[i].key; i++) {
        if (rows->column[i].type == MP_NULL && columns[i].is_optional)
            continue;
        json_t *value = decode(&rows->column[i], columns[i].form, rows->err);
        ok = value && (mp_json_put(object, columns[i].key, value) || mp_no_memory(rows->err));
    }
    return mp_json_keep_if(ok, object);
}

json_t *mp_table_list(mp_txn *txn, const char *key, mp_sql query, const mp_column *columns)
{
    json_t *result = mp_own_made(txn, json_pack("{s:[]}", key));
    if (!result)
        return NULL;
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        json_t *row = mp_table_row(&rows, columns);
        ok = row && (mp_json_push(json_object_get(result, key), row) || mp_no_memory(txn->err));
    }
    return mp_json_keep_if(mp_rows_end(&rows) && ok, result);
}
