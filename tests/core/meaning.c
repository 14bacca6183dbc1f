/* Search by meaning, with a host's function for the embedder. It knows a few topics, and gives
 * every other text a direction of its own. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "search/vectors/vector.h"
#include "support/host.h"

enum { TOPICS = 4 };

static struct {
    size_t dimensions;
    double bias;      /* Shared by all vectors, as in models whose similarities are all high. */
    uint64_t weights; /* Another value makes it another model. */
    double jitter;
    bool is_down;
    const char *rejects;
    int requests;
    mp_buf seen;
} fake = {.dimensions = 384};

static json_t *vector_of(const char *text)
{
    static const char *const topics[TOPICS][2] = {
        {"editor", "Neovim"}, {"pet", "beagle"}, {"drink", "oolong"}, {"city", "Porto"}};
    uint64_t seed = mp_hash(fake.weights, text, strlen(text));
    static uint64_t chance = 1;
    json_t *vector = json_array();
    for (size_t i = 0; i < fake.dimensions; i++) {
        bool is_topic = i < TOPICS && (strstr(text, topics[i][0]) || strstr(text, topics[i][1]));
        double noise =
            (draw(&seed, 201) - 100) / 1000.0 + fake.jitter * (draw(&chance, 201) - 100) / 100;
        json_array_append_new(vector, json_real(is_topic + noise + (i == TOPICS) * fake.bias));
    }
    return vector;
}

static void feed(mempin_queue *queue, uint64_t id, const char *answer)
{
    mempin_feed(queue, id, answer, strlen(answer));
}

static void answer(mempin_queue *queue, uint64_t id, const json_t *request)
{
    const json_t *texts = at(request, "texts");
    json_t *vectors = json_array();
    int number = (int)mp_json_int(request, "request");
    fake.requests++;
    mp_buf_puts(&fake.seen, dumped(texts));
    for (size_t i = 0; i < json_array_size(texts); i++)
        json_array_append_new(vectors, vector_of(json_string_value(json_array_get(texts, i))));
    if (fake.is_down || (fake.rejects && strstr(dumped(texts), fake.rejects)))
        feed(queue, id, jsonf("{'request':%d,'failure':'cut_off','message':'no model'}", number));
    else
        feed(queue, id, jsonf("{'request':%d,'vectors':%s}", number, dumped(vectors)));
    json_decref(vectors);
}

static json_t *next_event(mempin_queue *queue)
{
    return consume(mempin_wait(queue, -1));
}

/* Answers every request until the call ends, and gives its last event. */
static json_t *serve(mempin_queue *queue, uint64_t id)
{
    json_t *event = next_event(queue);
    for (; at(event, "embed"); event = next_event(queue))
        answer(queue, id, at(event, "embed"));
    return event;
}

static json_t *request(mempin_client *client, const char *text)
{
    mempin_queue *queue = mempin_queue_new();
    json_t *event = serve(queue, submit(queue, client, text));
    mempin_queue_free(queue);
    return event;
}

static json_t *op(mempin_client *client, const char *name, const char *args)
{
    json_t *event = request(client, jsonf("{'op':'%s','args':%s}", name, args));
    ck_assert_msg(at(event, "result"), "%s", dumped(event));
    return at(event, "result");
}

static mempin_client *open_with(const char *model, const char *options)
{
    return open_client("{'path':'" STORE "','embedder':{'host':true,'model':'%s'}%s}", model,
                       options);
}

static mempin_client *open_fake(void)
{
    return open_with("fake", ",'timeout_ms':100000,'deadline_ms':200000");
}

static json_t *remember(mempin_client *client, const char *content)
{
    return op(client, "write", jsonf("{'content':'%s'}", content));
}

static json_t *search(mempin_client *client, const char *query)
{
    return op(client, "search", jsonf("{'query':'%s'}", query));
}

static const char *found(mempin_client *client, const char *query)
{
    json_t *result = search(client, query);
    return mp_json_flag(result, "degraded") ? "(degraded)" : joined(at(result, "items"), "content");
}

static void import_filler(mempin_client *client, int count)
{
    make_records("filler.jsonl", count);
    op(client, "import", "{'path':'filler.jsonl'}");
}

static mempin_client *open_filled(void)
{
    mempin_client *client = open_fake();
    import_filler(client, 40);
    op(client, "reindex", "{}");
    remember(client, "Switched to Neovim");
    return client;
}

START_TEST(finds_other_words_and_nothing_unrelated_at_any_scale)
{
    fake.bias = _i ? 2 : 0;
    mempin_client *client = open_filled();
    ck_assert_str_eq(found(client, "which editor"), "Switched to Neovim");
    ck_assert_str_eq(found(client, "which city"), "");
    ck_assert_str_eq(found(client, "17"), "record 17");
}
END_TEST

static pthread_t test_thread;
static atomic_int growths_left;

/* Fails one of the library's allocations of the size to which a JSON array first grows. */
static void *failing_to_grow_once(size_t size)
{
    bool is_growth = size == 16 * sizeof(json_t *) && !pthread_equal(pthread_self(), test_thread);
    return is_growth && --growths_left == 0 ? NULL : malloc(size);
}

START_TEST(running_out_of_memory_gives_no_memory_the_vector_of_another)
{
    static const char items[] =
        "[{'content':'a1'},{'content':'a2'},{'content':'a3'},{'content':'a4'},{'content':'a5'},"
        "{'content':'a6'},{'content':'a7'},{'content':'a8'},{'content':'Has a beagle'},"
        "{'content':'Switched to Neovim'}]";
    mempin_client *client = open_fake();
    test_thread = pthread_self();
    json_set_alloc_funcs(failing_to_grow_once, free);

    for (int nth = 1; growths_left <= 0; nth++) {
        op(client, "erase", "{'domain':'general'}");
        growths_left = nth;
        json_t *event = request(client, jsonf("{'op':'write_many','args':{'items':%s}}", items));
        int left = atomic_exchange(&growths_left, 0);
        op(client, "reindex", "{}");
        if (at(event, "result")) {
            ck_assert_str_eq(found(client, "which pet"), "Has a beagle");
            ck_assert_str_eq(found(client, "which editor"), "Switched to Neovim");
        }
        growths_left = left;
    }
    json_set_alloc_funcs(malloc, free);
}
END_TEST

START_TEST(finds_the_only_memory)
{
    mempin_client *client = open_fake();
    ck_assert_str_eq(found(client, "which editor"), "");
    remember(client, "Switched to Neovim");
    ck_assert_str_eq(found(client, "which editor"), "Switched to Neovim");
    ck_assert_str_eq(found(client, "which city"), "");
}
END_TEST

START_TEST(filters_apply_to_hits_by_meaning)
{
    mempin_client *client = open_filled();
    op(client, "write", "{'content':'A beagle','timestamp':'2020-01-01','author':'bot'}");
    ck_assert_str_eq(found(client, "pet"), "A beagle");
    ck_assert(!at(op(client, "search", "{'query':'pet','since':'2021-01-01'}"), "items.0"));
    ck_assert(!at(op(client, "search", "{'query':'pet','exclude_author':'bot'}"), "items.0"));
}
END_TEST

START_TEST(feedback_and_superseding_apply_to_hits_by_meaning)
{
    mempin_client *client = open_filled();
    remember(client, "Neovim, with plugins");
    json_t *before = search(client, "editor");
    const char *second = text_at(before, "items.1.id");
    for (int i = 0; i < 10; i++) {
        op(client, "feedback", jsonf("{'ids':['%s'],'outcome':-1}", text_at(before, "items.0.id")));
        op(client, "feedback", jsonf("{'ids':['%s'],'outcome':1}", second));
    }
    ck_assert_str_eq(text_at(search(client, "editor"), "items.0.id"), second);
    op(client, "write", jsonf("{'content':'Gave that up','supersedes':['%s']}", second));
    ck_assert_str_eq(found(client, "editor"), text_at(before, "items.0.content"));
}
END_TEST

START_TEST(an_outage_degrades_search_and_is_made_up_for)
{
    mempin_client *client = open_fake();
    fake.is_down = true;
    ck_assert(mp_json_flag(remember(client, "Switched to Neovim"), "stored"));
    json_t *result = search(client, "Neovim");
    ck_assert(mp_json_flag(result, "degraded") && at(result, "items.0"));
    assert_contains(text_at(request(client, "{'tool':'memory_read','args':{'query':'editor'}}"),
                            "result.content.0.text"),
                    "by words only");
    assert_contains(dumped(op(client, "check", "{}")), "no model");
    ck_assert(at(request(client, "{'op':'reindex'}"), "error"));
    fake.is_down = false;
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
}
END_TEST

START_TEST(searches_fill_in_an_import_a_batch_at_a_time)
{
    mempin_client *client = open_fake();
    remember(open_store(), "Switched to Neovim");
    import_filler(client, 40);
    ck_assert_int_eq(fake.requests, 0);
    ck_assert_str_eq(found(client, "editor"), "(degraded)");
    ck_assert_int_le(fake.requests, 2);
    for (int i = 0; i < 200 && mp_json_flag(search(client, "editor"), "degraded"); i++)
        continue;
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
}
END_TEST

START_TEST(a_rejected_text_blocks_no_other)
{
    mempin_client *client = open_fake();
    fake.rejects = "record 7\"";
    import_filler(client, 40);
    ck_assert_str_eq(dumped(op(client, "reindex", "{}")),
                     jsonf("{'rebuilt':0,'embedded':39,'refused':1}"));
    fake.requests = 0;
    ck_assert_str_eq(found(client, "7"), "record 7");
    ck_assert_int_eq(fake.requests, 1);
    fake.rejects = "tail";
    remember(client, jsonf("Neovim %s tail", repeated("é", 1000)));
    assert_contains(found(client, "editor"), "Neovim");
    ck_assert_int_eq(mp_json_int(op(client, "reindex", "{}"), "embedded"), 1);
}
END_TEST

START_TEST(a_write_stands_when_cancelled_or_late)
{
    static const char *const requests[] = {
        "{'op':'write','args':{'content':'Neovim'}}",
        "{'tool':'memory_write','args':{'content':'Neovim'}}",
        "{'op':'capture','args':{'messages':[{'role':'user','text':'Neovim'}]}}",
    };
    mempin_client *client = open_fake();
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, requests[_i]);
    ck_assert(at(next_event(queue), "embed"));
    if (_i < 2)
        mempin_cancel(queue, id);
    json_t *event = next_event(queue);
    ck_assert_msg(at(event, "result") && !at(event, "result.isError"), "%s", dumped(event));
    ck_assert_int_eq(count_memories(client), 1);
    mempin_queue_free(queue);
}
END_TEST

START_TEST(a_silent_embedder_costs_one_call_of_all_clients)
{
    mempin_client *client = open_fake();
    mempin_queue *queue = mempin_queue_new();
    remember(client, "Neovim");
    submit(queue, client, "{'op':'context','args':{'query':'Neovim'}}");
    ck_assert(at(next_event(queue), "embed"));
    assert_contains(text_at(next_event(queue), "result.text"), "Neovim");
    fake.requests = 0;
    ck_assert_str_eq(found(open_fake(), "Neovim"), "(degraded)");
    ck_assert_int_eq(fake.requests, 0);
    mempin_queue_free(queue);
}
END_TEST

static bool store_holds_vector(const char *text)
{
    int8_t bytes[384];
    json_t *vector = vector_of(text);
    mp_buf all = read_store();
    bool holds =
        mp_vector_quantize(vector, bytes) && memmem(all.data, all.size, bytes, sizeof bytes);
    json_decref(vector);
    mp_buf_free(&all);
    return holds;
}

static void remove_latest(mempin_client *client, bool erases)
{
    const char *id = text_at(run(client, "recent", "{}"), "items.0.id");
    op(client, erases ? "erase" : "forget",
       erases ? "{'domain':'general'}" : jsonf("{'id':'%s'}", id));
}

START_TEST(removal_takes_the_vector_out_of_the_files)
{
    mempin_client *client = open_filled();
    ck_assert(store_holds_vector("Switched to Neovim"));
    remove_latest(open_store(), _i);
    ck_assert(!store_holds_vector("Switched to Neovim"));
    ck_assert_str_eq(found(client, "editor"), "");
}
END_TEST

START_TEST(a_memory_removed_meanwhile_gets_no_vector)
{
    mempin_client *client = open_fake();
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, "{'op':'write','args':{'content':'Neovim'}}");
    json_t *asked = next_event(queue);
    remove_latest(client, _i);
    answer(queue, id, at(asked, "embed"));
    ck_assert(at(serve(queue, id), "result.stored"));
    ck_assert(!store_holds_vector("Neovim"));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(an_update_replaces_the_vector_even_one_on_its_way)
{
    mempin_client *client = open_filled();
    mempin_queue *queue = mempin_queue_new();
    const char *update =
        jsonf("{'id':'%s','content':'A beagle'}", text_at(remember(client, "oolong"), "id"));
    op(client, "update", update);
    ck_assert(store_holds_vector("A beagle") && !store_holds_vector("oolong"));

    uint64_t id = submit(queue, client, "{'op':'write','args':{'content':'Porto'}}");
    json_t *asked = next_event(queue);
    run(open_store(), "update", "{'id':'%s','content':'oolong'}",
        text_at(run(client, "recent", "{}"), "items.0.id"));
    answer(queue, id, at(asked, "embed"));
    serve(queue, id);
    ck_assert_str_eq(found(client, "city"), "");
    ck_assert_str_eq(found(client, "drink"), "oolong");
    mempin_queue_free(queue);
}
END_TEST

START_TEST(an_update_keeps_the_vector_unless_its_text_changes)
{
    mempin_client *client = open_fake();
    const char *id = text_at(remember(client, "A beagle"), "id");
    int requests = fake.requests;
    op(client, "update", jsonf("{'id':'%s','content':'A beagle','metadata':{'seen':1}}", id));
    run(open_store(), "update", "{'id':'%s','label':'Rex','concepts':['dogs']}", id);
    ck_assert_int_eq(fake.requests, requests);
    ck_assert(store_holds_vector("A beagle"));

    op(client, "update", jsonf("{'id':'%s','speaker':'ana'}", id));
    ck_assert(store_holds_vector("ana: A beagle") && !store_holds_vector("A beagle"));
}
END_TEST

START_TEST(an_update_reads_no_later_vectors)
{
    mempin_client *client = open_fake();
    const char *id = text_at(remember(client, "oolong"), "id");
    import_filler(client, 40);
    op(client, "reindex", "{}");
    close_client(client);
    /* A hole that the counts do not show, and so only a scan would stop at. */
    run_sql(STORE, "DELETE FROM vector WHERE block = 1");
    client = open_fake();
    op(client, "update", jsonf("{'id':'%s','content':'A beagle'}", id));
    close_client(client);
    run_sql(STORE, "CREATE TEMP TABLE expected (first_gap CHECK (first_gap = 41));"
                   "INSERT INTO expected SELECT first_gap FROM vector_space");
    ck_assert_int_eq(mp_json_int(op(open_fake(), "reindex", "{}"), "embedded"), 9);
}
END_TEST

START_TEST(reindex_rebuilds_associations_with_no_embedder)
{
    mempin_client *client = open_store();
    const char *one = text_at(run(client, "write", "{'content':'one','concepts':['a','b']}"), "id");
    const char *two = text_at(run(client, "write", "{'content':'two','concepts':['b','c']}"), "id");
    run(client, "feedback", "{'ids':['%s','%s'],'outcome':1}", one, two);
    json_t *before = run(client, "graph", "{'seeds':['a']}");
    close_client(client);
    run_sql(STORE, "DELETE FROM edge");
    client = open_store();
    ck_assert_int_eq(mp_json_int(run(client, "reindex", "{}"), "rebuilt"), 1);
    require_intact(client);
    ck_assert_str_eq(dumped(run(client, "graph", "{'seeds':['a']}")), dumped(before));
}
END_TEST

START_TEST(only_the_scope_is_sent)
{
    run(open_store(), "write", "{'content':'secret of ben','domain':'ben'}");
    run(open_client("{'path':'" STORE "','account':'other'}"), "write", "{'content':'foreign'}");
    run(open_store(), "write", "{'content':'a beagle','domain':'ana'}");
    mempin_client *client = open_with("fake", ",'domain':'ana'");
    remember(client, "oolong");
    search(client, "pet");
    ck_assert(at(request(client, "{'op':'reindex','args':{'domain':'ben'}}"), "error"));
    op(client, "reindex", "{}");
    op(client, "check", "{}");
    assert_contains(fake.seen.data, "a beagle");
    assert_lacks(fake.seen.data, "secret");
    op(open_fake(), "reindex", "{}");
    assert_contains(fake.seen.data, "secret");
    assert_lacks(fake.seen.data, "foreign");
}
END_TEST

static const char *const phrasings[][2] = {
    {"What does Ana paint?", "What does paint?"},
    {"Is Ana’s bill for Bill, Zoë or Eve?", "Is bill for , or Eve?"},
    {"Ana喜欢什么", "喜欢什么"},
    {"Can a user paint?", "Can a user paint?"},
    {"Who is Ana?", "Who is Ana?"},
    {"What does Ben paint?", "What does Ben paint?"}, /* He speaks in another domain. */
};

START_TEST(a_query_is_embedded_without_the_speakers_of_its_scope)
{
    static const char *const speakers[] = {"Ana Lima", "Bill", "Zoë", "user"};
    run(open_store(), "write", "{'content':'hello','speaker':'Ben','domain':'other'}");
    mempin_client *client = open_with("fake", ",'domain':'ours'");
    for (size_t i = 0; i < MP_COUNT(speakers); i++)
        op(client, "write", jsonf("{'content':'Eve is %zu','speaker':'%s'}", i, speakers[i]));
    mp_buf_truncate(&fake.seen, 0);
    search(client, phrasings[_i][0]);
    json_t *expected = json_pack("[s,s]", phrasings[_i][1], "memory");
    ck_assert_str_eq(fake.seen.data, dumped(expected));
    json_decref(expected);
}
END_TEST

START_TEST(a_changed_model_is_noticed_and_mended)
{
    mempin_client *client = open_filled();
    if (_i)
        fake.dimensions = 150;
    else
        client = open_with("newer", "");
    assert_contains(text_at(op(client, "check", "{}"), "problems.0"),
                    "\"fake\", with 384 dimensions");
    ck_assert_str_eq(found(client, "editor"), "(degraded)");
    op(client, "reindex", "{}");
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert(mp_json_flag(op(client, "check", "{}"), "ok"));
    pid_t holder = hold_with_sql(STORE, "CREATE TEMP TABLE t (n CHECK (n = 1));"
                                        "INSERT INTO t SELECT count(*) FROM vector_space");
    kill_child(holder);
}
END_TEST

/* As format 1 left them. */
static mempin_client *reopen_without_probes(mempin_client *client)
{
    close_client(client);
    run_sql(STORE, "UPDATE vector_space SET probe = NULL");
    mp_buf_truncate(&fake.seen, 0);
    fake.requests = 0;
    return open_fake();
}

START_TEST(a_model_swapped_behind_its_name_is_noticed_at_once_and_mended)
{
    mempin_client *client = open_filled();
    client = _i ? reopen_without_probes(client) : client;
    fake.weights = 1;
    remember(client, "A beagle");
    ck_assert(!store_holds_vector("A beagle"));
    fake.requests = 0;
    ck_assert_str_eq(found(client, "editor"), "(degraded)");
    ck_assert_int_eq(fake.requests, 1);
    assert_contains(text_at(op(client, "check", "{}"), "problems.0"), "behind the name \"fake\"");

    fake.weights = 0;
    ck_assert_str_eq(found(client, "pet"), "A beagle");
    fake.weights = 1;
    ck_assert_int_eq(mp_json_int(op(client, "reindex", "{}"), "embedded"), 42);
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert(mp_json_flag(op(client, "check", "{}"), "ok"));
}
END_TEST

START_TEST(a_swap_in_the_midst_of_a_call_stores_nothing)
{
    mempin_client *client = open_fake();
    remember(open_store(), "A beagle");
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, "{'op':'reindex'}");
    answer(queue, id, at(next_event(queue), "embed"));
    fake.weights = 1;
    ck_assert_str_eq(text_at(serve(queue, id), "error.code"), "conflict");
    ck_assert(!store_holds_vector("A beagle"));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(noise_is_no_swap)
{
    fake.jitter = 0.01; /* A cosine of about 0.99. */
    mempin_client *client = open_filled();
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert_str_eq(found(reopen_without_probes(client), "editor"), "Switched to Neovim");
}
END_TEST

START_TEST(vectors_with_no_probe_are_verified_once_and_kept)
{
    static const char *const calls[][2] = {{"search", "{'query':'pet'}"},
                                           {"write", "{'content':'oolong'}"},
                                           {"check", "{}"},
                                           {"reindex", "{}"}};
    mempin_client *client = reopen_without_probes(open_filled());
    json_t *result = op(client, calls[_i][0], calls[_i][1]);
    ck_assert(!mp_json_flag(result, "degraded") && !at(result, "problems.0"));
    assert_contains(fake.seen.data, jsonf("['record 0','Switched to Neovim','memory']"));
    assert_lacks(fake.seen.data, "record 1");
    fake.requests = 0;
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    ck_assert_int_eq(fake.requests, 1);
}
END_TEST

START_TEST(vectors_with_no_probe_serve_a_store_that_is_locked)
{
    mempin_client *client = reopen_without_probes(open_filled());
    pid_t holder = hold_with_sql(STORE, "BEGIN IMMEDIATE");
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
    kill_child(holder);
}
END_TEST

START_TEST(vectors_that_two_models_made_before_probes_are_not_adopted)
{
    mempin_client *client = open_filled();
    fake.weights = 1;
    int8_t probe[384];
    json_t *numbers = vector_of("memory");
    mp_buf sql = {0};
    require(mp_vector_quantize(numbers, probe));
    mp_buf_puts(&sql, "UPDATE vector_space SET probe = x'");
    for (size_t i = 0; i < sizeof probe; i++)
        mp_buf_printf(&sql, "%02x", (uint8_t)probe[i]);
    mp_buf_puts(&sql, "'");
    close_client(client);
    run_sql(STORE, sql.data);
    client = open_fake();
    remember(client, "A beagle");
    ck_assert(store_holds_vector("A beagle"));
    client = reopen_without_probes(client);
    for (fake.weights = 0; fake.weights < 2; fake.weights++)
        ck_assert_str_eq(found(client, "pet"), "(degraded)");
    json_decref(numbers);
    mp_buf_free(&sql);
}
END_TEST

START_TEST(a_vector_of_a_short_form_is_verified_by_that)
{
    mempin_client *client = open_fake();
    fake.rejects = "tail";
    remember(client, jsonf("Neovim %s tail", repeated("é", 1000)));
    assert_contains(found(reopen_without_probes(client), "editor"), "Neovim");
}
END_TEST

START_TEST(two_models_keep_their_own_vectors)
{
    mempin_client *clients[] = {open_fake(), open_with("other", "")};
    remember(clients[0], "Neovim");
    remember(clients[1], "A beagle");
    search(clients[0], "pet");
    fake.requests = 0;
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(found(clients[i % 2], "pet"), "A beagle");
    ck_assert_int_eq(fake.requests, 4);
}
END_TEST

START_TEST(only_its_owner_drops_a_rooms_other_models)
{
    mempin_client *owner = open_with("fake", ",'account':'ana'");
    mempin_client *guest = open_with("other", ",'account':'bo'");
    json_t *room = op(owner, "create_room", "{'name':'team'}");
    const char *in_room = jsonf("{'domain':'%s'}", text_at(room, "address"));
    json_t *invite = op(owner, "invite_to_room",
                        jsonf("{'room_id':'%s','scope':'read'}", text_at(room, "room_id")));
    op(guest, "join_room", jsonf("{'code':'%s'}", text_at(invite, "code")));
    op(owner, "write", jsonf("{'content':'A beagle','domain':'%s'}", text_at(room, "address")));

    ck_assert_int_eq(mp_json_int(op(guest, "reindex", in_room), "embedded"), 1);
    ck_assert_int_eq(mp_json_int(op(owner, "reindex", in_room), "embedded"), 0);
    ck_assert_int_eq(mp_json_int(op(guest, "reindex", in_room), "embedded"), 1);

    fake.weights = 1;
    assert_contains(
        text_at(request(guest, jsonf("{'op':'reindex','args':%s}", in_room)), "error.message"),
        "the room's owner");
}
END_TEST

START_TEST(reindex_mends_damage_and_resumes)
{
    mempin_client *client = open_filled();
    close_client(client);
    run_sql(STORE, "DELETE FROM posting; UPDATE vector SET data = x'00'");
    client = open_fake();
    assert_contains(text_at(op(client, "check", "{}"), "problems.0"), "`reindex`");
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, "{'op':'reindex','progress':true}");
    ck_assert_str_eq(text_at(serve(queue, id), "progress.phase"), "indexing");
    ck_assert_str_eq(dumped(at(serve(queue, id), "progress")),
                     jsonf("{'phase':'embedding','done':31,'total':41}"));
    mempin_queue_free(queue);
    ck_assert_str_eq(dumped(op(client, "reindex", "{}")),
                     jsonf("{'rebuilt':0,'embedded':10,'refused':0}"));
    ck_assert(mp_json_flag(op(client, "check", "{}"), "ok"));
    ck_assert_str_eq(found(client, "editor"), "Switched to Neovim");
}
END_TEST

static const char *const bad_vectors[] = {
    "[]",    "[[],[]]",       "[[0,0],[1,1]]", "[[1,'2'],[1,1]]", "[[1,1],[0,null]]",
    "[[1]]", "[[1],[2],[3]]", "[[1],[1,2]]",   "[[NaN],[1]]",     "[[1e999],[1]]",
    "7",
};

START_TEST(a_bad_answer_degrades)
{
    mempin_client *client = open_filled();
    mempin_queue *queue = mempin_queue_new();
    uint64_t id = submit(queue, client, "{'op':'search','args':{'query':'Neovim'}}");
    next_event(queue);
    feed(queue, id, jsonf("{'request':1,'vectors':%s}", bad_vectors[_i]));
    ck_assert(mp_json_flag(at(next_event(queue), "result"), "degraded"));
    mempin_queue_free(queue);
}
END_TEST

START_TEST(every_kernel_gives_the_same_integers)
{
    static int8_t query[MP_MAX_DIMENSIONS + 1];
    static int8_t stored[MP_MAX_DIMENSIONS + 1];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof query; i++) {
        query[i] = (int8_t)(draw(&seed, 255) - 127);
        stored[i] = (int8_t)(draw(&seed, 256) - 128);
    }
    for (size_t size = 0; size < 400; size++)
        require(mp_dot_fastest()(query + 1, stored, size) ==
                mp_dot_portable(query + 1, stored, size));
    memset(query, -127, sizeof query);
    memset(stored, -128, sizeof stored);
    ck_assert_int_eq(mp_dot_fastest()(query, stored, MP_MAX_DIMENSIONS),
                     127 * 128 * MP_MAX_DIMENSIONS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("meaning");
    TCase *tests = add_case(suite, "meaning");
    tcase_add_loop_test(tests, finds_other_words_and_nothing_unrelated_at_any_scale, 0, 2);
    tcase_add_test(tests, finds_the_only_memory);
    tcase_add_test(tests, filters_apply_to_hits_by_meaning);
    tcase_add_test(tests, feedback_and_superseding_apply_to_hits_by_meaning);
    tcase_add_test(tests, an_outage_degrades_search_and_is_made_up_for);
    tcase_add_test(tests, searches_fill_in_an_import_a_batch_at_a_time);
    tcase_add_test(tests, a_rejected_text_blocks_no_other);
    tcase_add_loop_test(tests, a_write_stands_when_cancelled_or_late, 0, 3);
    tcase_add_test(tests, a_silent_embedder_costs_one_call_of_all_clients);
    tcase_add_loop_test(tests, removal_takes_the_vector_out_of_the_files, 0, 2);
    tcase_add_loop_test(tests, a_memory_removed_meanwhile_gets_no_vector, 0, 2);
    tcase_add_test(tests, an_update_replaces_the_vector_even_one_on_its_way);
    tcase_add_test(tests, an_update_keeps_the_vector_unless_its_text_changes);
    tcase_add_test(tests, an_update_reads_no_later_vectors);
    tcase_add_test(tests, reindex_rebuilds_associations_with_no_embedder);
    tcase_add_test(tests, only_the_scope_is_sent);
    tcase_add_loop_test(tests, a_query_is_embedded_without_the_speakers_of_its_scope, 0,
                        MP_COUNT(phrasings));
    tcase_add_loop_test(tests, a_changed_model_is_noticed_and_mended, 0, 2);
    tcase_add_loop_test(tests, a_model_swapped_behind_its_name_is_noticed_at_once_and_mended, 0, 2);
    tcase_add_test(tests, a_swap_in_the_midst_of_a_call_stores_nothing);
    tcase_add_test(tests, noise_is_no_swap);
    tcase_add_test(tests, running_out_of_memory_gives_no_memory_the_vector_of_another);
    tcase_add_loop_test(tests, vectors_with_no_probe_are_verified_once_and_kept, 0, 4);
    tcase_add_test(tests, vectors_with_no_probe_serve_a_store_that_is_locked);
    tcase_add_test(tests, vectors_that_two_models_made_before_probes_are_not_adopted);
    tcase_add_test(tests, a_vector_of_a_short_form_is_verified_by_that);
    tcase_add_test(tests, two_models_keep_their_own_vectors);
    tcase_add_test(tests, only_its_owner_drops_a_rooms_other_models);
    tcase_add_test(tests, reindex_mends_damage_and_resumes);
    tcase_add_loop_test(tests, a_bad_answer_degrades, 0, MP_COUNT(bad_vectors));
    tcase_add_test(tests, every_kernel_gives_the_same_integers);
    return suite;
}
