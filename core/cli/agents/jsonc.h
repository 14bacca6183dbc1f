/* Edits JSON where it stands. It may have comments and trailing commas, as VS Code's has. */
#ifndef CLI_JSONC_H
#define CLI_JSONC_H

#include "cli/agents/settings.h"

typedef struct {
    settings *file;
    char *plain; /* The text as strict JSON, with the same offsets. */
} jsonc;

/* The offsets of a member or an element. An edit invalidates those after it. */
typedef struct {
    size_t start, value, end;
} jsonc_entry;

/* Fails unless the file is one object, or blank. Sets `*root` to where that starts. */
bool jsonc_open(jsonc *doc, settings *file, size_t *root);
void jsonc_close(jsonc *doc);

/* A container is the offset of an object or an array. `entry` starts as {0}. */
bool jsonc_next(const jsonc *doc, size_t container, jsonc_entry *entry);

/* Also false if `object` is no object. */
bool jsonc_find(const jsonc *doc, size_t object, const char *key, jsonc_entry *entry);

/* A new value, or NULL. */
json_t *jsonc_value(const jsonc *doc, jsonc_entry entry);

/* `key` is NULL for an array. */
bool jsonc_append(jsonc *doc, size_t container, const char *key, const json_t *value);
bool jsonc_replace(jsonc *doc, jsonc_entry entry, const json_t *value);
bool jsonc_remove(jsonc *doc, jsonc_entry entry);

#endif
