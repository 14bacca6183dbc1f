#include "server/http/mhd.h"

#include <dlfcn.h>

#include "server/errors.h"

srv_mhd mhd;

#ifdef __APPLE__
#define INSTALL "brew install libmicrohttpd"
static const char *const names[] = {"libmicrohttpd.12.dylib",
                                    "/opt/homebrew/lib/libmicrohttpd.12.dylib"};
#else
#define INSTALL "apt-get install libmicrohttpd12, or dnf install libmicrohttpd"
static const char *const names[] = {"libmicrohttpd.so.12"};
#endif

static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

bool mhd_load(json_t **error)
{
    void *library = NULL;
    for (size_t i = 0; i < COUNT(names) && !library; i++)
        library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
#define FIND(name) &&find(library, "MHD_" #name, &mhd.name)
    if (library MHD_FUNCTIONS(FIND))
        return true;
    *error = error_new("unsupported", "serve needs the library libmicrohttpd: " INSTALL);
    return false;
}
