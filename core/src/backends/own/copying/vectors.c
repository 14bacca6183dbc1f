/* Vectors in a copy. Each is read and stored in its memory's own transaction, under the model,
 * recipe and probe that it had, so it can never meet other text or another model's query. */
#include <stdlib.h>

#include "backends/own/copying/copy.h"
#include "backends/own/embedding/embed.h"
#include "backends/own/transaction/table.h"
#include "search/vectors/passage_table.h"

static bool model_of(const json_t *space, mp_model *model, mp_error *err)
{
    *model = (mp_model){.name = mp_json_text(space, "model"),
                        .recipe = mp_json_int(space, "recipe"),
                        .dimensions = (size_t)mp_json_int(space, "dimensions")};
    return (model->name && model->dimensions && model->dimensions <= MP_MAX_DIMENSIONS) ||
           mp_fail_as_altered_part(err);
}

bool mp_copy_list_spaces(mp_txn *txn, int64_t domain_id, json_t *part)
{
    static const char sql[] = "SELECT model, recipe, dimensions, probe FROM vector_space"
                              " WHERE domain_id = $1 AND dimensions BETWEEN 1 AND $2 ORDER BY id";
    static const mp_column columns[] = {
        {.key = "model"},
        {"recipe", .form = MP_AS_INTEGER},
        {"dimensions", .form = MP_AS_INTEGER},
        {0},
    };
    json_t *spaces = json_array();
    if (!mp_json_put(part, "spaces", spaces))
        return mp_no_memory(txn->err);
    mp_sql query = MP_SQL(sql, mp_int(domain_id), mp_int(MP_MAX_DIMENSIONS));
    mp_rows rows = mp_db_query(txn->db, query, txn->err);
    bool ok = true;
    while (ok && mp_rows_next(&rows)) {
        const mp_value *probe = &rows.column[3];
        bool has_probe = probe->type == MP_BLOB && (int64_t)probe->size == rows.column[2].number;
        json_t *space = mp_table_row(&rows, columns);
        ok = space && ((mp_json_push(spaces, space) &&
                        (!has_probe ||
                         mp_json_put(space, "probe", mp_copy_encode(probe->data, probe->size)))) ||
                       mp_no_memory(txn->err));
    }
    return mp_rows_end(&rows) && ok;
}

static bool add_vector(json_t *item, const int8_t *vector, size_t dimensions)
{
    size_t zeros = 0;
    while (zeros < dimensions && !vector[zeros])
        zeros++;
    return (json_object_get(item, "vectors") || mp_json_put(item, "vectors", json_array())) &&
           mp_json_push(json_object_get(item, "vectors"),
                        zeros < dimensions ? mp_copy_encode(vector, dimensions) : json_null());
}

static bool read_space(mp_txn *txn, int64_t domain_id, const mp_model *model, const json_t *items)
{
    size_t count = json_array_size(items);
    int64_t *seqs = calloc(count, sizeof *seqs);
    int8_t *vectors = calloc(count, model->dimensions);
    mp_space space;
    bool ok = (seqs && vectors) || mp_no_memory(txn->err);
    for (size_t i = 0; ok && i < count; i++)
        seqs[i] = mp_json_int(json_array_get(items, i), "seq");
    ok = ok && mp_space_look_up(txn->db, domain_id, model, &space, txn->err) &&
         (!space.id || mp_space_read(txn->db, &space, seqs, count, vectors, txn->err));
    for (size_t i = 0; ok && i < count; i++)
        ok = add_vector(json_array_get(items, i), vectors + i * model->dimensions,
                        model->dimensions) ||
             mp_no_memory(txn->err);
    free(seqs);
    free(vectors);
    return ok;
}

bool mp_copy_read_vectors(mp_txn *txn, int64_t domain_id, json_t *part)
{
    const json_t *spaces = json_object_get(part, "spaces");
    const json_t *items = json_object_get(part, "items");
    bool ok = true;
    for (size_t i = 0; ok && json_array_size(items) && i < json_array_size(spaces); i++) {
        mp_model model;
        ok = model_of(json_array_get(spaces, i), &model, txn->err) &&
             read_space(txn, domain_id, &model, items);
    }
    return ok;
}

static bool read_probe(const json_t *space, mp_model *model, mp_buf *probe, mp_error *err)
{
    const json_t *hex = json_object_get(space, "probe");
    if (hex && !mp_copy_decode(hex, probe, err))
        return false;
    model->probe = (const int8_t *)probe->data;
    return !hex || probe->size == model->dimensions || mp_fail_as_altered_part(err);
}

/* Their vectors do not travel, and are made again as the backlog is. */
static bool enqueue_passages(mp_txn *txn, int64_t domain_id, const mp_model *model, int64_t seq)
{
    mp_space space;
    return mp_space_look_up(txn->db, domain_id, model, &space, txn->err) &&
           (!space.id || mp_passages_enqueue(txn->db, &space, (mp_passage_key){seq, 0}, txn->err));
}

bool mp_copy_store_vectors(mp_txn *txn, int64_t domain_id, int64_t seq, const json_t *item)
{
    const json_t *spaces = json_object_get(txn->task->args, "spaces");
    const json_t *vectors = json_object_get(item, "vectors");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(vectors); i++) {
        mp_model model;
        mp_buf vector = {0};
        mp_buf probe = {0};
        ok = json_is_null(json_array_get(vectors, i)) ||
             (model_of(json_array_get(spaces, i), &model, txn->err) &&
              read_probe(json_array_get(spaces, i), &model, &probe, txn->err) &&
              mp_copy_decode(json_array_get(vectors, i), &vector, txn->err) &&
              (vector.size == model.dimensions || mp_fail_as_altered_part(txn->err)) &&
              mp_vectors_put(txn->db, domain_id, &model, seq, (void *)vector.data, txn->err) &&
              (!mp_memory_is_long(json_object_get(item, "memory")) ||
               enqueue_passages(txn, domain_id, &model, seq)));
        mp_buf_free(&vector);
        mp_buf_free(&probe);
    }
    return ok;
}
