/* What the Mnemoverse API has no route for. The body is an operation's arguments, and the answer is
 * its result, both as the manual's reference has them. */
#include "server/rest/endpoints.h"

/* Those that name a file or reach other accounts are not among them. */
static const rest_endpoint endpoints[] = {
    {.operation = "write"},        {.operation = "write_many"}, {.operation = "put"},
    {.operation = "update"},       {.operation = "rename"},     {.operation = "get"},
    {.operation = "search"},       {.operation = "recent"},     {.operation = "export"},
    {.operation = "forget"},       {.operation = "history"},    {.operation = "restore"},
    {.operation = "context"},      {.operation = "capture"},    {.operation = "threads"},
    {.operation = "append_items"}, {.operation = "list_items"}, {.operation = "pop_items"},
    {.operation = "clear_items"},  {.operation = "sweep"},
};

void rest_operate(srv_exchange *x)
{
    const char *name = json_string_value(json_array_get(x->segments, 0));
    for (size_t i = 0; i < COUNT(endpoints); i++) {
        if (same_text(name, endpoints[i].operation)) {
            rest_serve_verbatim(x, &endpoints[i]);
            return;
        }
    }
    exchange_refuse(x, 404, error_new("not_found", "no such operation is served"));
}
