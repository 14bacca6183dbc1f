/* From a file's objects or rows to memories: one for most, and several for an entity. */
#ifndef MP_RECORDS_H
#define MP_RECORDS_H

#include "import/reader.h"
#include "import/records/date.h"
#include "import/records/graph.h"
#include "import/records/split.h"

/* Starts as {0}. */
typedef struct {
    mp_splitter splitter;
    bool repaired; /* The splitter's last object. */
    mp_graph_item graph;
    json_t *given;

    /* Whose the memories in the current wrapper have been. */
    struct {
        int64_t wrapper;
        json_t *domain;
        bool several;
    } seen;
} mp_records;

/* Takes the splitter's last object, and gives its first memory, if it has one. */
bool mp_records_open(mp_records *records, json_t *object, mp_date_style *dates, mp_record *record,
                     mp_error *err);

bool mp_records_have_more(const mp_records *records);
bool mp_records_next(mp_records *records, mp_date_style *dates, mp_record *record, mp_error *err);

/* Takes an object that stands for one memory, and gives that. */
bool mp_records_map(mp_records *records, json_t *object, mp_date_style *dates, mp_record *record,
                    mp_error *err);

void mp_records_close(mp_records *records);

#endif
