/* Prints the server's routes, which the product cannot be asked for. */
#include <stdio.h>

#include "server/http/routes.h"

int main(void)
{
    for (size_t i = 0; i < SERVICE_COUNT; i++) {
        for (const srv_route *route = srv_services[i]->routes; route->path; route++)
            printf("route %s %s\n", route->method, route->path);
    }
    return 0;
}
