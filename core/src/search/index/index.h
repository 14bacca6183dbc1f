/* The search index: postings and statistics per domain, in ordinary tables.
 * Everything here runs inside the caller's transaction. */
#ifndef MP_INDEX_H
#define MP_INDEX_H

#include "base/time.h"
#include "store/db.h"

/* What the index needs of a memory. The strings are valid UTF-8; all but `content` may be NULL. */
typedef struct {
    int64_t seq; /* From 0, rising with each write to the domain. An update keeps it. */
    mp_time timestamp;
    const char *content;
    const char *speaker;
    const char *label;
    const json_t *concepts; /* An array of strings. */
    const char *thread;
    const json_t *metadata;
    bool is_document;
    bool is_date;   /* Its timestamp stands for a date, in any zone. */
    bool is_hidden; /* Only a filter finds it: it has facets, and neither words nor traits. */
} mp_document;

/* Gathers changes to one domain, so that a batch touches each of the index's rows once. */
typedef struct mp_indexer mp_indexer;

mp_indexer *mp_indexer_new(mp_db *db, int64_t domain_id, mp_error *err);

/* A `seq` that was removed earlier may be added again, by an indexer that adds nothing else. */
bool mp_indexer_add(mp_indexer *indexer, const mp_document *document, mp_error *err);

/* `document` is as it was added. No word of it stays behind, nor its speaker's name. */
bool mp_indexer_remove(mp_indexer *indexer, const mp_document *document, mp_error *err);

/* Writes what was gathered. After it, or after any failure, only free is allowed. */
bool mp_indexer_flush(mp_indexer *indexer, mp_error *err);
void mp_indexer_free(mp_indexer *indexer);

/* Deletes some of an erased domain's index, a few milliseconds' worth. Sets `*done` at the end. */
bool mp_index_purge(mp_db *db, int64_t domain_id, bool *done, mp_error *err);

/* Compares a domain's index with its memories, given in order of `seq`. */
typedef struct mp_auditor mp_auditor;

mp_auditor *mp_auditor_new(mp_db *db, int64_t domain_id, mp_error *err);
bool mp_auditor_add(mp_auditor *auditor, const mp_document *document, mp_error *err);
bool mp_auditor_finish(mp_auditor *auditor, bool *agrees, mp_error *err);
void mp_auditor_free(mp_auditor *auditor);

#endif
