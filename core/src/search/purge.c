/* Deletes an erased domain's index in steps. */
#include "search/index.h"
#include "search/traits.h"

/* Runs a DELETE that returns a row for each that it deleted. */
static bool delete_some(mp_db *db, const char *sql, int64_t domain_id, bool *done, mp_error *err)
{
    int64_t deleted = 0;
    bool ok = mp_db_int(db, MP_SQL(sql, mp_int(domain_id)), &deleted, err);
    *done = ok && !deleted;
    return ok;
}

bool mp_index_purge(mp_db *db, int64_t domain_id, bool *done, mp_error *err)
{
    static const char postings[] =
        "DELETE FROM posting WHERE (domain_id, term, block) IN"
        " (SELECT domain_id, term, block FROM posting WHERE domain_id = $1 LIMIT 1000) RETURNING 1";
    static const char traits[] =
        "DELETE FROM trait WHERE (domain_id, block) IN"
        " (SELECT domain_id, block FROM trait WHERE domain_id = $1 LIMIT 200) RETURNING 1";
    return delete_some(db, postings, domain_id, done, err) &&
           (!*done || delete_some(db, traits, domain_id, done, err)) &&
           (!*done || mp_totals_save(db, domain_id, (mp_totals){0}, err));
}
