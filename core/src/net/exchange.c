#include "net/exchange.h"

#include <string.h>
#include <strings.h>

void mp_response_note_header(mp_response *response, const char *name, const char *value)
{
    /* A value that does not fit is dropped: cut short, it could end in part of an echoed key. */
    size_t size = strlen(value) + 1;
    if (strcasecmp(name, "retry-after") == 0 && size <= sizeof response->retry_after)
        memcpy(response->retry_after, value, size);
    if (strcasecmp(name, "x-request-id") == 0 && size <= sizeof response->request_id)
        memcpy(response->request_id, value, size);
}

void mp_request_clear(mp_request *request)
{
    mp_buf_free(&request->url);
    mp_buf_free(&request->body);
    *request = (mp_request){0};
}

void mp_response_clear(mp_response *response)
{
    mp_buf_free(&response->head);
    mp_buf_free(&response->body);
    json_decref(response->value);
    *response = (mp_response){0};
}
