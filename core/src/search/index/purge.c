/* Deletes an erased domain's index in steps. */
#include "search/index/index.h"
#include "search/index/traits.h"

bool mp_index_purge(mp_db *db, int64_t domain_id, bool *done, mp_error *err)
{
    static const char *const statements[] = {
        (MP_DELETE_SOME("posting", "term, block", "1 DESC, 2 DESC")),
        (MP_DELETE_SOME("trait", "block", "1 DESC")),
    };
    return mp_db_revise(db, domain_id, err) &&
           mp_db_delete_some(db, statements, MP_COUNT(statements), domain_id, done, err) &&
           (!*done || mp_totals_save(db, domain_id, (mp_totals){0}, &(mp_buf){0}, err));
}
