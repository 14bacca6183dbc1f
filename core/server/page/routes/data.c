/* "Your data", and erasing all of a domain. */
#include <strings.h>

#include "server/page/handlers.h"

static void show_data(srv_exchange *x)
{
    page_describe_import(x);
    view_show(x, 200, "data");
}

void page_data(srv_exchange *x)
{
    view_enter(x, show_data);
}

void page_retry_on_data(srv_exchange *x)
{
    page_describe_import(x);
    view_of(x)->retry = "data";
}

static void on_erased(srv_exchange *x, json_t *result)
{
    (void)result;
    view_redirect(x, view_is(x, "is_archived") ? "/domains" : "/memories", "erased");
}

static void erase_if_confirmed(srv_exchange *x)
{
    page_retry_on_data(x);
    const char *typed = view_field(x, "confirm");
    if (typed && strcasecmp(typed, "erase") == 0)
        view_operate(x, "erase", json_object(), on_erased);
    else
        exchange_refuse(
            x, 0, error_new("invalid_argument", "nothing was erased; type “erase” to confirm"));
}

void page_erase(srv_exchange *x)
{
    view_enter(x, erase_if_confirmed);
}
