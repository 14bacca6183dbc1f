/* Searching, listing and counting. A figure that no operation gives is 0: clients need a number. */
#include "server/rest/endpoints.h"

/* clang-format off */
#define FILTERS \
    {"domain", "domain"}, {"since", "since"}, {"until", "until"}, \
    {"exclude_author", "exclude_author"}, {"include_history", "include_superseded"}, \
    {"offset", "offset"}, {"thread", "thread"}, {"kind", "kind"}, {"speaker", "speaker"}, \
    {"ref_prefix", "ref_prefix"}, {"where", "where"}
/* clang-format on */

static json_t *member_or(const json_t *object, const char *key, json_t *(*fallback)(void))
{
    json_t *value = json_object_get(object, key);
    return value ? json_incref(value) : fallback();
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* Clients trust this as the server's stamp, so a room's `writer` goes before a claimed `author`. */
static json_t *provenance_of(const json_t *memory)
{
    const char *writer = text_of(memory, "writer");
    const char *name = writer ? writer : text_of(memory, "author");
    return name ? json_pack("{ss*ss}", "principal", writer, "agent_name", name) : json_null();
}

/* The API has no names for these, so they keep ours. */
static const char *const own_fields[] = {"kind",       "thread",  "speaker", "updated_at",
                                         "expires_at", "passage", "heading", NULL};

/* Takes `more`, the members that are the route's own. */
static json_t *atom_of(const json_t *memory, const char *id_name, json_t *more)
{
    json_t *atom =
        json_pack("{sOsOsOsOsosososO*sO*}", id_name, json_object_get(memory, "id"), "content",
                  json_object_get(memory, "content"), "domain", json_object_get(memory, "domain"),
                  "created_at", json_object_get(memory, "timestamp"), "concepts",
                  member_or(memory, "concepts", json_array), "metadata",
                  member_or(memory, "metadata", json_object), "provenance", provenance_of(memory),
                  "external_ref", json_object_get(memory, "ref"), "superseded_by",
                  json_object_get(memory, "superseded_by"));
    if (json_is_null(json_object_get(atom, "provenance")))
        json_object_del(atom, "provenance");
    if (json_object_update_new(atom, more) == 0 && copy_members(atom, memory, own_fields))
        return atom;
    json_decref(atom);
    return NULL;
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

static bool ask_for_valence(rest_request *request, json_t *args, json_t **error)
{
    (void)request;
    (void)error;
    return json_object_set_new(args, "with_valence", json_true()) == 0;
}

/* These two narrow the hits afterwards, so no operation checks them. */
static bool refine_read(rest_request *request, json_t *args, json_t **error)
{
    const json_t *least = json_object_get(request->body, "min_relevance");
    const json_t *linked = json_object_get(request->body, "include_associations");
    if (is_given(least) &&
        !(json_is_number(least) && json_number_value(least) >= 0 && json_number_value(least) <= 1))
        return rest_fail(
            error, error_new("invalid_request", "`min_relevance` must be a number from 0 to 1"));
    if (is_given(linked) && !json_is_boolean(linked))
        return rest_fail(
            error, error_new("invalid_request", "`include_associations` must be true or false"));
    return ask_for_valence(request, args, error);
}

static bool add_hit(json_t *hits, const json_t *memory, const json_t *asked)
{
    double score = number_of(memory, "score");
    bool is_linked = json_object_get(memory, "via") != NULL;
    if (score < number_of(asked, "min_relevance") ||
        (is_linked && json_is_false(json_object_get(asked, "include_associations"))))
        return true;
    json_t *ranking = json_pack("{sfsfsfsiss}", "relevance", score, "similarity", score, "valence",
                                number_of(memory, "valence"), "importance", 0, "source",
                                is_linked ? "hebbian_retrieval" : "match");
    return json_array_append_new(hits, atom_of(memory, "atom_id", ranking)) == 0;
}

static json_t *found(const rest_request *request, json_t *result)
{
    const json_t *items = json_object_get(result, "items");
    json_t *hits = json_array();
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!add_hit(hits, json_array_get(items, i), request->body)) {
            json_decref(hits);
            return NULL;
        }
    }
    return json_pack("{sosbs[]s[]sIsb}", "items", hits, "episodic_hit", false, "query_concepts",
                     "expanded_concepts", "search_time_ms",
                     (json_int_t)(clock_ms() - request->started_ms), "degraded",
                     is_set(result, "degraded"));
}

void rest_read(srv_exchange *x)
{
    static const rest_field fields[] = {
        {"query", "query"},
        {"top_k", "limit"},
        {"order_by", "order_by"},
        {"diversity", "diversity"},
        FILTERS,
        {"min_relevance", NULL},
        {"include_associations", NULL},
        /* Hints on how to search. None says whose memories are wanted. */
        {"concepts", NULL},
        {"fingerprint", NULL},
        {"strategy", NULL},
        {"two_pass", NULL},
        {"include_timings", NULL},
        {0},
    };
    static const rest_endpoint endpoint = {"search", fields, .refine = refine_read, .reply = found};
    rest_serve(x, &endpoint);
}

static json_t *listed(const rest_request *request, json_t *page)
{
    (void)request;
    json_t *items = json_object_get(page, "items");
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *entry = atom_of(json_array_get(items, i), "atom_id", json_object());
        if (json_array_set_new(items, i, entry) != 0)
            return NULL;
    }
    return json_incref(page);
}

void rest_recent(srv_exchange *x)
{
    static const rest_field fields[] = {{"limit", "limit"}, {"cursor", "cursor"}, FILTERS, {0}};
    static const rest_endpoint endpoint = {"recent", fields, .reply = listed};
    rest_serve(x, &endpoint);
}

static json_t *fetched(const rest_request *request, json_t *memory)
{
    (void)request;
    return atom_of(memory, "id",
                   json_pack("{sssOsisisfsisb}", "atom_type", "episode", "last_accessed_at",
                             json_object_get(memory, "timestamp"), "access_count", 0, "importance",
                             0, "valence", number_of(memory, "valence"), "outcome_count", 0,
                             "is_protected", false));
}

void rest_get_memory(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"get", .segment = "id", .refine = ask_for_valence,
                                           .reply = fetched};
    rest_serve(x, &endpoint);
}

void rest_graph(srv_exchange *x)
{
    static const rest_field fields[] = {
        {"seeds", "seeds"},           {"depth", "depth"}, {"domain", "domain"},
        {"min_weight", "min_weight"}, {"limit", "limit"}, {0},
    };
    static const rest_endpoint endpoint = {"graph", .fields = fields};
    rest_serve(x, &endpoint);
}

static json_t *counted(const rest_request *request, json_t *stats)
{
    (void)request;
    json_t *domains = json_object_get(stats, "domains");
    for (size_t i = 0; i < json_array_size(domains); i++) {
        if (json_array_set(domains, i, json_object_get(json_array_get(domains, i), "name")) != 0)
            return NULL;
    }
    json_int_t memories = count_of(stats, "memories");
    return json_pack("{sIsIsisisIsisOsfsi}", "total_atoms", memories, "episodes", memories,
                     "prototypes", 0, "singletons", 0, "hebbian_edges",
                     count_of(stats, "hebbian_edges"), "episodic_fingerprints", 0, "domains",
                     domains, "avg_valence", number_of(stats, "avg_valence"), "avg_importance", 0);
}

void rest_stats(srv_exchange *x)
{
    static const rest_endpoint endpoint = {"stats", .refine = ask_for_valence, .reply = counted};
    rest_serve(x, &endpoint);
}
