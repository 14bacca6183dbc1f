/* A search index in memory, with the memories that went into it. */
#ifndef TESTS_CORPUS_H
#define TESTS_CORPUS_H

#include "search/index/index.h"
#include "search/ranking/rank.h"

/* 2024-03-10, at noon. */
#define CORPUS_NOON (INT64_C(1710072000) * MP_SECOND)

mp_db *corpus_open(void);
void corpus_close(mp_db *db);

/* Each is one batch. */
void corpus_add(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count);
void corpus_remove(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count);
bool corpus_agrees(mp_db *db, int64_t domain_id, const mp_document *documents, size_t count);

/* Fills `hits` with up to `most` of them, and returns how many. */
size_t corpus_rank(mp_db *db, const mp_query *query, mp_hit *hits, size_t most);

/* A query of one domain, over all time. It lives until the end of the enclosing block. */
#define CORPUS_QUERY(domain_id, text)                                                              \
    (&(mp_query){text, (int64_t[]){domain_id}, 1, .since = MP_TIME_MIN, .until = MP_TIME_MAX})

/* The seqs of the first hits, as in "2 0 1". The text lasts until the next call. */
const char *corpus_order(mp_db *db, const mp_query *query);

/* Runs SQL, and returns its first integer or 0. */
int64_t corpus_sql(mp_db *db, const char *sql);

#endif
