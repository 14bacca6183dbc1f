/* Prints the two public tables that the product cannot be asked for. */
#include <stdio.h>

#include "base/error.h"
#include "server/http/routes.h"

#define NAME(code, name) name,

int main(void)
{
    static const char *const codes[] = {MP_CODES(NAME)};
    for (size_t i = MP_OK + 1; i < MP_COUNT(codes); i++)
        printf("error %s\n", codes[i]);
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        for (const srv_route *route = srv_services[i]->routes; route->path; route++)
            printf("route %s %s\n", route->method, route->path);
    }
    return 0;
}
