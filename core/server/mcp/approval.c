#include "server/mcp/approval.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "server/mcp/message.h"
#include "server/random.h"

#define QUESTION_KEY "approval"
enum {
    LIFETIME_SECONDS = 10 * 60,
    MAC_DIGITS = 2 * crypto_auth_hmacsha256_BYTES,
    NONCE_DIGITS = 32,
};

/* EXPIRY.NONCE.MAC. The nonce tells apart two approvals of equal calls. */
typedef struct {
    char text[sizeof "-9223372036854775808.." + NONCE_DIGITS + MAC_DIGITS];
} request_state;

/* An empty object stands for forms. A client that lists only `url` has none. */
bool approval_can_be_asked(const json_t *capabilities)
{
    const json_t *modes = json_object_get(capabilities, "elicitation");
    return json_is_object(modes) &&
           (json_object_get(modes, "form") || !json_object_get(modes, "url"));
}

json_t *approval_question(const json_t *message)
{
    return json_pack("{sss{sOs{sss{}}}}", "method", "elicitation/create", "params", "message",
                     message, "requestedSchema", "type", "object", "properties");
}

approval approval_in_answer(const json_t *answer)
{
    const char *action = mcp_name_in(answer, "action");
    if (!action)
        return APPROVAL_NONE;
    return same_text(action, "accept") ? APPROVAL_GIVEN : APPROVAL_WITHHELD;
}

/* The message names the tool and each argument that counts, in an order of its own. So a client
 * may spell the arguments differently when it repeats them, but cannot change what they do. */
static request_state seal(long long expiry, const char *nonce, const json_t *message,
                          const char *secret)
{
    char heading[64 + NONCE_DIGITS], digits[MAC_DIGITS + 1];
    unsigned char mac[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_state hash;
    snprintf(heading, sizeof heading, "mempin approval %.*s until %lld\n", NONCE_DIGITS, nonce,
             expiry);
    crypto_auth_hmacsha256_init(&hash, (const unsigned char *)secret, strlen(secret));
    crypto_auth_hmacsha256_update(&hash, (const unsigned char *)heading, strlen(heading));
    crypto_auth_hmacsha256_update(&hash, (const unsigned char *)json_string_value(message),
                                  json_string_length(message));
    crypto_auth_hmacsha256_final(&hash, mac);

    request_state state;
    snprintf(state.text, sizeof state.text, "%lld.%.*s.%s", expiry, NONCE_DIGITS, nonce,
             sodium_bin2hex(digits, sizeof digits, mac, sizeof mac));
    return state;
}

json_t *approval_required(const json_t *message, const char *secret)
{
    char nonce[NONCE_DIGITS + 1];
    random_hex(nonce, sizeof nonce);
    request_state state = seal((long long)time(NULL) + LIFETIME_SECONDS, nonce, message, secret);
    return json_pack("{sss{so}ss}", "resultType", "input_required", "inputRequests", QUESTION_KEY,
                     approval_question(message), "requestState", state.text);
}

approval approval_in_repeat(const json_t *params, const json_t *message, const char *secret)
{
    const char *given = mcp_name_in(params, "requestState");
    char *dot = NULL;
    long long expiry = given ? strtoll(given, &dot, 10) : 0;
    if (!given || *dot != '.' || expiry < (long long)time(NULL))
        return APPROVAL_NONE;
    request_state state = seal(expiry, dot + 1, message, secret);
    if (strlen(given) != strlen(state.text) || sodium_memcmp(given, state.text, strlen(given)) != 0)
        return APPROVAL_NONE;
    return approval_in_answer(
        json_object_get(json_object_get(params, "inputResponses"), QUESTION_KEY));
}
