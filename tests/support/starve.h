/* An allocator for jansson that fails once, when `allocations_left` counts down to zero. */
#ifndef TESTS_STARVE_H
#define TESTS_STARVE_H

#include <stddef.h>

extern long allocations_left;

void *failing_once(size_t size);

#endif
