#include "support/corpus.h"

#include <check.h>
#include <stdio.h>

mp_db *corpus_open(void)
{
    mp_error err = {0};
    mp_db *db = mp_sqlite_driver.open(MP_IN_MEMORY, &err);
    ck_assert_msg(db, "%s", err.message);
    return db;
}

void corpus_close(mp_db *db)
{
    mp_db_close(db, MP_CLOSE_QUICK);
}

static void change(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count,
                   bool (*apply)(mp_indexer *, const mp_document *, mp_error *))
{
    mp_error err = {0};
    mp_indexer *indexer = mp_indexer_new(db, domain_id, &err);
    bool ok = indexer && db->driver->begin(db, MP_WRITING, &err);
    for (size_t i = 0; ok && i < count; i++)
        ok = apply(indexer, &documents[i], &err);
    ok = ok && mp_indexer_flush(indexer, &err) && db->driver->commit(db, &err);
    ck_assert_msg(ok, "%s", err.message);
    mp_indexer_free(indexer);
}

void corpus_add(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count)
{
    change(db, domain_id, documents, count, mp_indexer_add);
}

void corpus_remove(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count)
{
    change(db, domain_id, documents, count, mp_indexer_remove);
}

bool corpus_agrees(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count)
{
    mp_error err = {0};
    bool agrees = false;
    mp_auditor *auditor = mp_auditor_new(db, domain_id, &err);
    bool ok = auditor != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = mp_auditor_add(auditor, &documents[i], &err);
    ok = ok && mp_auditor_finish(auditor, &agrees, &err);
    ck_assert_msg(ok, "%s", err.message);
    mp_auditor_free(auditor);
    return agrees;
}

size_t corpus_rank(mp_db *db, const mp_query *query, mp_hit *hits, size_t most)
{
    mp_error err = {0};
    mp_ranking *ranking = mp_rank(db, query, &err);
    ck_assert_msg(ranking, "%s", err.message);
    size_t count = 0;
    while (count < most && mp_ranking_next(ranking, &hits[count]))
        count++;
    mp_ranking_free(ranking);
    return count;
}

const char *corpus_order(mp_db *db, const mp_query *query)
{
    enum { MOST = 16 };
    static char order[MOST * 24];
    mp_hit hits[MOST];
    size_t count = corpus_rank(db, query, hits, MOST);
    order[0] = '\0';
    for (size_t i = 0, size = 0; i < count; i++)
        size += snprintf(order + size, sizeof order - size, "%s%lld", i ? " " : "",
                         (long long)hits[i].seq);
    return order;
}

int64_t corpus_sql(mp_db *db, const char *sql)
{
    mp_error err = {0};
    int64_t number = 0;
    bool ok = mp_db_int(db, MP_SQL_PLAIN(sql), &number, &err);
    ck_assert_msg(ok, "%s", err.message);
    return number;
}
