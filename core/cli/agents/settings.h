/* A client's file of settings, edited as text so that its comments, order and spacing stay. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include <limits.h>

#include "cli/cli.h"

/* Starts as {run, path}. */
typedef struct {
    cli_run *run;
    char path[PATH_MAX];
    char *text;      /* "" for a missing file. */
    json_t *changes; /* Of `{change: "add" or "remove", setting, value}`, for the user to see. */
} settings;

bool settings_load(settings *file);

/* Puts `text` in place of the bytes from `start` up to `end`. */
bool settings_splice(settings *file, size_t start, size_t end, const char *text);

/* Takes `value`, which is the setting's text. */
bool settings_note(settings *file, const char *change, const char *setting, json_t *value);

/* The file's own kind of line break. */
const char *settings_newline(const settings *file);

/* Says that the file was left as it is, and why. Returns false. */
bool settings_refuse(const settings *file, const char *why);

/* Replaces the file in one step, if it has changes. */
bool settings_save(const settings *file);

void settings_free(settings *file);

#endif
