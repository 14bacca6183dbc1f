#include "encoder/hub/fetch.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

void mp_fetch_aim(mp_fetch *fetch, const char *repository, const char *revision, const char *name)
{
    fetch->redirects = 0;
    mp_buf_truncate(&fetch->request.url, 0);
    mp_buf_printf(&fetch->request.url, "%s/%s/resolve/%s/%s", fetch->hub->endpoint, repository,
                  revision, name);
}

/* Of the scheme, the host and the port. */
static size_t origin_size(const char *url)
{
    const char *host = strstr(url, "://") + strlen("://");
    return (size_t)(host - url) + strcspn(host, "/");
}

static bool is_the_hubs(const mp_fetch *fetch, const char *url)
{
    size_t size = origin_size(fetch->hub->endpoint);
    return strncasecmp(url, fetch->hub->endpoint, size) == 0 && url[size] == '/';
}

bool mp_fetch_ask(mp_fetch *fetch, int64_t offset, int64_t size, mp_error *err)
{
    const mp_hub *hub = fetch->hub;
    mp_request *request = &fetch->request;
    mp_response_clear(&fetch->response);
    json_decref(request->headers);
    json_t *headers =
        json_pack("{s:s,s:s}", "User-Agent", "mempin/" MP_VERSION, "Accept-Encoding", "identity");
    *request =
        (mp_request){size ? "GET" : "HEAD",         request->url,        headers,
                     .timeout_ms = hub->timeout_ms, .route = hub->route, .is_download = true};
    bool ok = headers && !request->url.failed &&
              (!size || mp_json_put(headers, "Range",
                                    json_sprintf("bytes=%" PRId64 "-%" PRId64, offset,
                                                 offset + size - 1))) &&
              (!*hub->token || !is_the_hubs(fetch, request->url.data) ||
               mp_json_put(headers, "Authorization", json_sprintf("Bearer %s", hub->token)));
    return ok || mp_no_memory(err);
}

bool mp_fetch_header(const mp_fetch *fetch, const char *name, char *value, size_t size)
{
    size_t name_size = strlen(name);
    for (const char *line = mp_buf_text(&fetch->response.head); (line = strchr(line, '\n'));) {
        if (strncasecmp(++line, name, name_size) != 0 || line[name_size] != ':')
            continue;
        const char *start = line + name_size + 1;
        start += strspn(start, " \t");
        start += mp_text_starts_with(start, "W/") ? strlen("W/") : 0;
        start += *start == '"';
        size_t length = strcspn(start, "\"\r\n");
        if (length >= size)
            return false;
        memcpy(value, start, length);
        value[length] = '\0';
        return true;
    }
    return false;
}

bool mp_fetch_follow(mp_fetch *fetch, mp_error *err)
{
    enum { MOST_REDIRECTS = 5 };
    char place[4096];
    mp_buf *url = &fetch->request.url;
    if (++fetch->redirects > MOST_REDIRECTS ||
        !mp_fetch_header(fetch, "location", place, sizeof place) ||
        (*place != '/' && !mp_text_starts_with(place, "https://") && !is_the_hubs(fetch, place)))
        return mp_fail(
            err, MP_INSECURE_BASE_URL,
            "the hub redirected in a loop, or to an address that is not https; check HF_ENDPOINT");
    mp_buf_truncate(url, *place == '/' ? origin_size(url->data) : 0);
    mp_buf_puts(url, place);
    return true;
}

bool mp_fetch_fail(const mp_fetch *fetch, const char *name, mp_error *err)
{
    const mp_response *response = &fetch->response;
    int status = response->status;
    if (response->delivery == MP_NO_MEMORY)
        return mp_no_memory(err);
    if (response->delivery == MP_OVERSIZED || status / 100 == 2)
        return mp_fail(
            err, MP_UNREADABLE_ANSWER,
            "the hub did not give the part of %s that it was asked for; check HF_ENDPOINT", name);
    if (response->delivery != MP_ANSWERED)
        return mp_fail(err, response->delivery == MP_TIMED_OUT ? MP_TIMEOUT : MP_NETWORK_ERROR,
                       "the hub cannot be reached (%s); run `mempin model pull` where it can, and "
                       "copy its cache, or set HF_ENDPOINT to a mirror",
                       response->problem);
    if (status == 401 || status == 403 || status == 404)
        return mp_fail(err, MP_NOT_FOUND,
                       "the hub answered %d for %s; check the model's name, or its folder's, and "
                       "HF_TOKEN if it is private",
                       status, name);
    return mp_fail(err, status == 429 ? MP_RATE_LIMITED : MP_SERVICE_ERROR,
                   "the hub answered %d for %s; try again later", status, name);
}

void mp_fetch_free(mp_fetch *fetch)
{
    json_decref(fetch->request.headers);
    mp_request_clear(&fetch->request);
    mp_response_clear(&fetch->response);
}
