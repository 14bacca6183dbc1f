#include "support/starve.h"

#include <errno.h>
#include <stdlib.h>

long allocations_left;

void *failing_once(size_t size)
{
    if (--allocations_left)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}
