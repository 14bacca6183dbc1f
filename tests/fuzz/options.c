/* Options, with ${key} for a credential. A client that they make is then put to work. */
#include <stdlib.h>

#include "support/driver.h"

static const char *const secret_options[] = {"api_key", "vault_key", "url", "base_url", "headers"};

static const char *const requests[] = {
    "{\"ask\":\"tools\"}",
    "{\"ask\":\"instructions\"}",
    "{\"op\":\"write\",\"args\":{\"content\":\"Likes tea\",\"domain\":\"ben\"}}",
    "{\"op\":\"search\",\"args\":{\"query\":\"tea\",\"domain\":\"ben\"},\"raw\":true}",
};

static const mp_config *config;

static void refuse_and_echo(const mp_request *request, mp_response *response)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (request->headers, name, value) {
        fuzz_require(!strpbrk(name, "\r\n: ") && !strpbrk(json_string_value(value), "\r\n") &&
                         strlen(json_string_value(value)) == json_string_length(value),
                     "the header %s can break out of its line", name);
    }
    const mp_target *target = config->target.embedder ? &config->embedder.target : &config->target;
    json_t *body = json_pack("{s:s?}", "message", target->api_key);
    response->status = 401;
    mp_json_dump(&response->body, body);
    json_decref(body);
}

/* Only in the options that hold secrets, since an error may well repeat a misspelt name. */
static void plant_key(json_t *value, bool is_secret)
{
    const char *name = NULL;
    json_t *member = NULL;
    if (is_secret && json_is_string(value)) {
        mp_buf text = {0};
        mp_buf_add(&text, json_string_value(value), json_string_length(value));
        fuzz_fill(&text, "${key}", FUZZ_KEY);
        json_string_setn(value, mp_buf_text(&text), text.size);
        mp_buf_free(&text);
    }
    json_object_foreach (value, name, member) {
        bool holds_secret = is_secret;
        for (size_t i = 0; i < MP_COUNT(secret_options); i++)
            holds_secret |= strcmp(name, secret_options[i]) == 0;
        if (holds_secret || strcmp(name, "embedder") == 0)
            plant_key(member, holds_secret);
    }
}

static void check_pin(const json_t *domain)
{
    json_t *spelt = json_is_integer(domain)
                        ? json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(domain))
                        : json_incref((json_t *)domain);
    fuzz_require(!domain == !config->pin, "a `domain` gave no pin, or a pin came from nowhere");
    fuzz_require(!domain || json_is_real(domain) || mp_json_is(spelt, config->pin),
                 "the pin %s is not the `domain`", config->pin);
    json_decref(spelt);
}

static void work(mempin_client *client)
{
    for (size_t i = 0; i < MP_COUNT(requests); i++) {
        json_t *event = driver_send(client, requests[i], strlen(requests[i]));
        json_t *hit = json_array_get(json_object_get(json_object_get(event, "result"), "items"), 0);
        fuzz_require(!hit || !config->pin ||
                         mp_json_is(json_object_get(hit, "domain"), config->pin),
                     "a memory went outside the pin %s", config->pin);
        json_decref(event);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fuzz_contains(data, size, FUZZ_KEY))
        return 0;
    /* With no model to find, no input needs the encoder's threads, which this driver lacks. */
    setenv("HF_HUB_OFFLINE", "1", 1);
    setenv("HF_HUB_CACHE", "/dev/null", 1);
    mp_buf text = {0};
    bool repaired = false;
    json_t *given =
        mp_json_parse((const char *)data, size, &repaired, MP_INVALID_OPTION, &(mp_error){0});
    plant_key(given, false);
    if (given && !repaired)
        mp_json_dump(&text, given);
    else
        mp_buf_add(&text, data, size);
    if (!given)
        fuzz_fill(&text, "${key}", FUZZ_KEY);

    mempin_event *refusal = NULL;
    mempin_client *client = mempin_client_new(text.data, text.size, &refusal);
    if (client) {
        config = driver_config(client);
        driver_service = refuse_and_echo;
        check_pin(json_object_get(given, "domain"));
        work(client);
    }
    mempin_client_free(client);
    mempin_event_free(refusal);
    json_decref(given);
    mp_buf_free(&text);
    driver_reset(0);
    return 0;
}
