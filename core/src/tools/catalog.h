/* Every tool that a model can be offered, as rows of data. */
#ifndef MP_CATALOG_H
#define MP_CATALOG_H

#include "base/fields.h"
#include "tools/answer.h"

typedef enum { MP_TOOLSET_MEMORY, MP_TOOLSET_PAST, MP_TOOLSET_SUPERMEMORY } mp_toolset;

/* What a tool can reach, which decides what a pin allows. */
typedef enum {
    MP_UNCLASSIFIED,      /* Never offered. */
    MP_CLASS_DOMAIN,      /* One domain. */
    MP_CLASS_ROOM_ROUTED, /* One room, but on some backends the whole account otherwise. */
    MP_CLASS_ACCOUNT,     /* The whole account. */
    MP_CLASS_ROOM_ADMIN,  /* Who else can see a room. */
} mp_class;

typedef enum { MP_READS, MP_ADDS, MP_ADDS_ONCE, MP_DELETES } mp_effect;

typedef struct {
    const char *name;
    const char *title;
    const char *description; /* Names no other tool, since that one may not be on offer. */
    const char *advice;      /* Its sentence in the instructions. */
    mp_toolset toolset;
    mp_class class;
    mp_effect effect;
    bool only_by_name;
    bool shows_superseded;
    const char *operation;
    int hits;              /* A search's own default, if it has one. */
    const mp_field *input; /* Checked, these are the operation's arguments. */
    const mp_field *output;
    bool (*answer)(mp_answer *answer);
} mp_tool;

/* In the order in which they are listed. A set of tools is MP_BIT() of each one's index. */
extern const mp_tool mp_tools[];
extern const size_t mp_tool_count;

const mp_tool *mp_tool_find(const json_t *name);

/* The longest domain that a tool can write to. */
enum { MP_TOOL_DOMAIN_LENGTH = 100 };

#endif
