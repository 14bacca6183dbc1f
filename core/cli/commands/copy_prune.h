/* Counts what the target of a copy holds and the source lacks, and with --prune removes it. */
#ifndef CLI_COPY_PRUNE_H
#define CLI_COPY_PRUNE_H

#include "cli/commands/copy_ends.h"

typedef struct {
    long long memories, domains, keys, secrets;
    long long spared; /* Memories of accounts and rooms that the source never had. */
    long long shared; /* Memories that both have. */
} copy_surplus;

/* Finds nothing where a service is at either end. */
bool copy_count_surplus(cli_run *run, const copy_ends *ends, copy_surplus *found);

/* Removes nothing in a dry run, but fails as the real one would. */
bool copy_prune(cli_run *run, const copy_ends *ends, const copy_surplus *found);

#endif
