/* Which store a run works on. The library's default follows the working folder, and a person's own
 * memory should not, so the program has a default of its own. */
#ifndef CLI_STORE_H
#define CLI_STORE_H

#include "cli/cli.h"

/* Gives the run's options a `path`, unless --path or MEMPIN_PATH has. */
bool store_choose(cli_run *run);

/* NULL for a backend that has no file. */
const char *store_path(const cli_run *run);

/* Any call would create such a store, and then find it empty. `path` may be NULL. */
bool store_is_missing(const char *path);

/* Fails if --path names a missing store. Any other may be missing, and reads as empty, unless the
 * run needs certainty. */
bool store_require(cli_run *run, const json_t *options);

/* The whole path of the file in `options`, or else the backend's name, and so never a URL. NULL if
 * memory ran out. */
json_t *store_name(const json_t *options);

#endif
