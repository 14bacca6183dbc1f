/* The part of libpq that mempin uses. Declared here so that a build needs none of PostgreSQL. */
#ifndef MP_LIBPQ_H
#define MP_LIBPQ_H

#include "base/error.h"

typedef struct pg_conn PGconn;
typedef struct pg_result PGresult;
typedef struct {
    char *keyword, *envvar, *compiled, *val, *label, *dispchar;
    int dispsize;
} PQconninfoOption;

enum { PQ_CONNECTION_BAD = 1 };
enum { PQ_POLLING_FAILED, PQ_POLLING_READING, PQ_POLLING_WRITING, PQ_POLLING_OK };
enum { PQ_COMMAND_OK = 1, PQ_TUPLES_OK = 2, PQ_PIPELINE_SYNC = 10, PQ_PIPELINE_ABORTED = 11 };
enum { PQ_ERRORS_VERBOSE = 2 };
enum { PQ_FIELD_SEVERITY = 'V', PQ_FIELD_SQLSTATE = 'C', PQ_FIELD_MESSAGE = 'M' };

/* clang-format off */
#define MP_PQ_FUNCTIONS(X)                                                                         \
    X(void, clear, PGresult *)                                                                     \
    X(int, connectPoll, PGconn *)                                                                  \
    X(PGconn *, connectStartParams, const char *const *, const char *const *, int)                 \
    X(int, connectionNeedsPassword, const PGconn *)                                                \
    X(PQconninfoOption *, conninfo, PGconn *)                                                      \
    X(void, conninfoFree, void *)                                                                  \
    X(void *, conninfoParse, const char *, char **)                                                \
    X(int, consumeInput, PGconn *)                                                                 \
    X(int, backendPID, const PGconn *)                                                             \
    X(int, enterPipelineMode, PGconn *)                                                            \
    X(char *, errorMessage, const PGconn *)                                                        \
    X(void, finish, PGconn *)                                                                      \
    X(int, flush, PGconn *)                                                                        \
    X(unsigned, ftype, const PGresult *, int)                                                      \
    X(PGresult *, getResult, PGconn *)                                                             \
    X(int, getisnull, const PGresult *, int, int)                                                  \
    X(int, getlength, const PGresult *, int, int)                                                  \
    X(char *, getvalue, const PGresult *, int, int)                                                \
    X(int, isBusy, PGconn *)                                                                       \
    X(int, nfields, const PGresult *)                                                              \
    X(int, ntuples, const PGresult *)                                                              \
    X(int, pipelineSync, PGconn *)                                                                 \
    X(char *, resultErrorField, const PGresult *, int)                                             \
    X(int, resultStatus, const PGresult *)                                                         \
    X(int, sendPrepare, PGconn *, const char *, const char *, int, const unsigned *)               \
    X(int, sendQueryParams, PGconn *, const char *, int, const unsigned *, const char *const *,    \
      const int *, const int *, int)                                                               \
    X(int, sendQueryPrepared, PGconn *, const char *, int, const char *const *, const int *,       \
      const int *, int)                                                                            \
    X(int, setErrorVerbosity, PGconn *, int)                                                       \
    X(void *, setNoticeProcessor, PGconn *, void (*)(void *, const char *), void *)                \
    X(int, setnonblocking, PGconn *, int)                                                          \
    X(int, socket, const PGconn *)                                                                 \
    X(int, status, const PGconn *)
/* clang-format on */

typedef struct {
#define MP_PQ_MEMBER(type, name, ...) type (*name)(__VA_ARGS__);
    MP_PQ_FUNCTIONS(MP_PQ_MEMBER)
#undef MP_PQ_MEMBER
} mp_libpq;

extern mp_libpq libpq;

/* Fills in `libpq`, the first time. */
bool mp_libpq_load(mp_error *err);

#endif
