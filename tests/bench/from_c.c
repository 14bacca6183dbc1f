/* Times calls to mempin and to SQLite with no other language in between. See from_c.py.
 * Both functions set each call's milliseconds by the clock, and stop at the first failure. */
#include <sqlite3.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "mempin.h"

bool time_requests(mempin_queue *queue, mempin_client *client, const char **requests, size_t count,
                   double *times);

/* `values` has each call's parameters in turn. */
bool time_statements(sqlite3 *db, const char *sql, const char **values, size_t count,
                     double *times);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

bool time_requests(mempin_queue *queue, mempin_client *client, const char **requests, size_t count,
                   double *times)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        double start = now();
        mempin_submit(queue, client, requests[i], strlen(requests[i]));
        mempin_event *event = mempin_wait(queue, -1);
        ok = event && strstr(mempin_event_json(event), "\"result\":");
        mempin_event_free(event);
        times[i] = now() - start;
    }
    return ok;
}

bool time_statements(sqlite3 *db, const char *sql, const char **values, size_t count, double *times)
{
    sqlite3_stmt *statement = NULL;
    bool ok = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK;
    for (size_t i = 0; ok && i < count; i++) {
        double start = now();
        for (int k = 1; k <= sqlite3_bind_parameter_count(statement); k++)
            sqlite3_bind_text(statement, k, *values++, -1, SQLITE_STATIC);
        while (sqlite3_step(statement) == SQLITE_ROW) {
            for (int k = 0; k < sqlite3_column_count(statement); k++)
                sqlite3_column_text(statement, k);
        }
        ok = sqlite3_reset(statement) == SQLITE_OK;
        times[i] = now() - start;
    }
    sqlite3_finalize(statement);
    return ok;
}
