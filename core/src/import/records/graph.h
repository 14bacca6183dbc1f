/* The entities and relations of a knowledge graph, as records that each stand on their own. */
#ifndef MP_GRAPH_H
#define MP_GRAPH_H

#include "base/json.h"

typedef enum {
    MP_GRAPH_NONE,
    MP_GRAPH_ENTITY,        /* {name, entityType, observations} */
    MP_GRAPH_RELATION,      /* {from, relationType, to} */
    MP_GRAPH_MEM0_RELATION, /* {source, relationship, target} */
    MP_GRAPH_MARK,          /* {"type": "_aim"}, by which one MCP memory server marks its files. */
} mp_graph_kind;

/* Starts as {0}, and is done once `next` reaches `count`. */
typedef struct {
    mp_graph_kind kind;
    json_t *shared; /* The keys that all of its records have. */
    json_t *observations;
    mp_buf subject; /* How each record's content starts. */
    size_t next;
    size_t count;
    bool has_given;
} mp_graph_item;

/* Whether the object is an entity or a relation. */
bool mp_graph_is_part(json_t *object);

/* Leaves `item` done, with no kind, if `record` is not part of a graph. */
bool mp_graph_open(mp_graph_item *item, json_t *record, mp_error *err);

/* The next record, with its `content`, or NULL for an observation that says nothing. */
bool mp_graph_next(mp_graph_item *item, json_t **record, mp_error *err);

void mp_graph_close(mp_graph_item *item);

#endif
