/* Delete this file when the service lands. */
#include "server/http/service.h"

static void refuse(srv_exchange *x, unsigned status, const json_t *error)
{
    exchange_respond_json(x, status, json_incref((json_t *)error));
}

static const srv_route routes[] = {{0}};
const srv_service page_service = {.routes = routes, .refuse = refuse};
