/* Writing, rating and deleting. */
#include <sodium.h>

#include "server/rest/endpoints.h"

enum { MAX_BATCH = 500, MAX_IDEMPOTENCY_KEY = 240 };

static const rest_field memory_fields[] = {
    {"content", "content"},   {"concepts", "concepts"},     {"domain", "domain"},
    {"metadata", "metadata"}, {"external_ref", "ref"},      {"supersedes", "supersedes"},
    {"fingerprint", NULL},    {"thread", "thread"},         {"kind", "kind"},
    {"speaker", "speaker"},   {"expires_at", "expires_at"}, {0},
};

static json_t *written(const rest_request *request, json_t *outcome)
{
    (void)request;
    bool is_stored = is_set(outcome, "stored");
    json_t *superseded = json_object_get(outcome, "superseded");
    return json_pack("{sbsOssso}", "stored", is_stored, "atom_id", json_object_get(outcome, "id"),
                     "reason", is_stored ? "" : "this memory was already stored", "superseded",
                     superseded ? json_incref(superseded) : json_array());
}

/* Gives the memory at `index` its own key, from a hash of the header, which may be any bytes. */
static bool add_idempotency_key(const rest_request *request, json_t *memory, size_t index,
                                json_t **error)
{
    const char *header = exchange_header(request->exchange, "Idempotency-Key");
    if (!header || !*header)
        return true;
    if (strlen(header) > MAX_IDEMPOTENCY_KEY)
        return rest_fail(error, error_new("invalid_request",
                                          "`Idempotency-Key` is over %d characters; use a UUID",
                                          MAX_IDEMPOTENCY_KEY));
    unsigned char hash[crypto_generichash_BYTES];
    char hex[2 * sizeof hash + 1];
    crypto_generichash(hash, sizeof hash, (const unsigned char *)header, strlen(header), NULL, 0);
    sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);
    return json_object_set_new(memory, "idempotency_key", json_sprintf("%s.%zu", hex, index)) == 0;
}

static bool read_memory(rest_request *request, json_t *args, json_t **error)
{
    return add_idempotency_key(request, args, 0, error);
}

void rest_write(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"write", memory_fields, .refine = read_memory,
                                           .reply = written};
    rest_serve(x, &endpoint);
}

static bool read_items(rest_request *request, json_t *args, json_t **error)
{
    json_t *items = json_object_get(args, "items");
    if (!json_array_size(items) || json_array_size(items) > MAX_BATCH)
        return rest_fail(error,
                         error_new("invalid_request",
                                   "`items` must be an array of 1 to %d memories", MAX_BATCH));
    request->fields = memory_fields;
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *cause = NULL;
        json_t *item = rest_arguments(request, json_array_get(items, i), &cause);
        if (json_array_set_new(items, i, item) != 0) {
            *error = error_new(error_code(cause), "items[%zu]: %s", i, error_message(cause));
            json_decref(cause);
            return false;
        }
        if (!add_idempotency_key(request, item, i, error))
            return false;
    }
    return true;
}

static json_t *batch_written(const rest_request *request, json_t *result)
{
    json_t *items = json_object_get(result, "items");
    json_int_t stored = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *row = written(request, json_array_get(items, i));
        stored += is_set(row, "stored");
        if (json_array_set_new(items, i, row) != 0 ||
            json_object_set_new(row, "index", json_integer((json_int_t)i)) != 0)
            return NULL;
    }
    return json_pack("{sIsIsO}", "total_count", (json_int_t)json_array_size(items), "stored_count",
                     stored, "results", items);
}

void rest_write_batch(srv_exchange *x)
{
    static const rest_field fields[] = {{"items", "items"}, {0}};
    static const rest_endpoint endpoint = {"write_many", fields, .refine = read_items,
                                           .reply = batch_written};
    rest_serve(x, &endpoint);
}

/* Clients send the default domain with the ids of any other. */
static bool widen_default_domain(rest_request *request, json_t *args, json_t **error)
{
    (void)request;
    (void)error;
    if (same_text(text_of(args, "domain"), REST_DEFAULT_DOMAIN))
        json_object_del(args, "domain");
    return true;
}

void rest_feedback(srv_exchange *x)
{
    static const rest_field fields[] = {
        {"atom_ids", "ids"}, {"outcome", "outcome"},   {"domain", "domain"},
        {"concepts", NULL},  {"query_concepts", NULL}, {0},
    };
    static const rest_endpoint endpoint = {"feedback", fields, .refine = widen_default_domain};
    rest_serve(x, &endpoint);
}

static json_t *deleted(const rest_request *request, json_t *result)
{
    (void)request;
    return json_pack("{sO}", "deleted", json_object_get(result, "erased"));
}

static json_t *domain_deleted(const rest_request *request, json_t *result)
{
    (void)request;
    return json_pack("{sOsi}", "deleted", json_object_get(result, "erased"), "skipped_secrets", 0);
}

void rest_delete_memory(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"forget", .segment = "id", .reply = deleted};
    rest_serve(x, &endpoint);
}

/* Here the default domain's name stands for no other. */
void rest_delete_domain(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"erase", .segment = "domain",
                                           .refine = rest_check_domain, .reply = domain_deleted};
    rest_serve(x, &endpoint);
}
