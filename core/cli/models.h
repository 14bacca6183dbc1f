#ifndef CLI_MODELS_H
#define CLI_MODELS_H

#include "cli/cli.h"

/* Makes the options `embedder` and `extractor` of their flags and variables. */
bool models_configure(cli_run *run);

#endif
