/* A digit for the client, then lines: a request, and a reply to each request that the core yields.
 * A reply is a host's answer with no body (or nothing, for status 200), a tab, and the body. */
#include "net/host.h"
#include "support/driver.h"

#define SERVICE "\"base_url\":\"http://127.0.0.1\",\"api_key\":\"" FUZZ_KEY "\""
#define PIN ",\"domain\":\"ana\""

/* corpus.py counts on this order. */
static const char *const clients[] = {
    "{\"backend\":\"mnemoverse\"," SERVICE PIN "}",
    "{\"backend\":\"mnemoverse\"," SERVICE "}",
    "{\"backend\":\"past\",\"toolset\":\"past\"," SERVICE PIN "}",
    "{\"backend\":\"past\"," SERVICE "}",
    "{\"backend\":\"supermemory\",\"toolset\":\"supermemory\"," SERVICE PIN "}",
    "{\"backend\":\"supermemory\"," SERVICE "}",
    "{\"embedder\":{\"model\":\"m\",\"url\":\"http://127.0.0.1\",\"api_key\":\"" FUZZ_KEY "\"}" PIN
    "}",
    "{\"embedder\":{\"model\":\"m\",\"host\":true}" PIN "}",
};

static fuzz_input script;

static void reply(const mp_request *request, mp_response *response)
{
    fuzz_require(!fuzz_contains(request->url.data, request->url.size, FUZZ_KEY) &&
                     !fuzz_contains(request->body.data, request->body.size, FUZZ_KEY),
                 "the key is outside its header: %s", mp_buf_text(&request->url));
    mp_buf line = {0}, head = {0}, escaped = {0};
    if (!fuzz_take(&script, "\n", &line)) {
        response->delivery = MP_TIMED_OUT;
        return;
    }
    /* A host's function was given no key to echo. */
    if (request->url.size) {
        mp_buf_printf(&escaped, "\\u%04x%s", FUZZ_KEY[0], &FUZZ_KEY[1]);
        fuzz_fill(&line, "${key}", FUZZ_KEY);
        fuzz_fill(&line, "${escaped_key}", escaped.data);
    }
    fuzz_input rest = {line.data, line.size};
    if (fuzz_take(&rest, "\t", &head) && head.size)
        mp_host_read_response(head.data, head.size, response);
    else
        response->status = 200;
    if (response->delivery == MP_ANSWERED && rest.size)
        mp_buf_add(&response->body, rest.at, rest.size);
    mp_buf_free(&escaped);
    mp_buf_free(&head);
    mp_buf_free(&line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fuzz_contains(data, size, FUZZ_KEY))
        return 0;
    script = (fuzz_input){(const char *)data, size};
    driver_service = reply;
    mempin_client *client = driver_open(clients[fuzz_choose(&script, MP_COUNT(clients))]);
    for (mp_buf line = {0}; fuzz_take(&script, "\n", &line);)
        json_decref(driver_send(client, mp_buf_text(&line), line.size));
    mempin_client_free(client);
    driver_reset(0);
    return 0;
}
