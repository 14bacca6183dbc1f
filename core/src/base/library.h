/* A shared library that is loaded when it is first needed, so that others do not pay for it. */
#ifndef MP_LIBRARY_H
#define MP_LIBRARY_H

#include <stdbool.h>

/* Opens the first of `files` that loads, for good. The list ends in NULL, as does a failure. */
void *mp_library_open(const char *const *files);

/* Sets the function pointer at `pointer`. */
bool mp_library_find(void *library, const char *name, void *pointer);

#endif
