/* A memory's vector follows it through updates, removal and `reindex`. */
#include <pthread.h>
#include <stdatomic.h>

#include "support/embedder.h"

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

Suite *test_suite(void)
{
    Suite *suite = suite_create("vector_upkeep");
    TCase *tests = add_case(suite, "vector_upkeep");
    tcase_add_test(tests, running_out_of_memory_gives_no_memory_the_vector_of_another);
    tcase_add_loop_test(tests, removal_takes_the_vector_out_of_the_files, 0, 2);
    tcase_add_loop_test(tests, a_memory_removed_meanwhile_gets_no_vector, 0, 2);
    tcase_add_test(tests, an_update_replaces_the_vector_even_one_on_its_way);
    tcase_add_test(tests, an_update_keeps_the_vector_unless_its_text_changes);
    tcase_add_test(tests, an_update_reads_no_later_vectors);
    tcase_add_test(tests, reindex_rebuilds_associations_with_no_embedder);
    tcase_add_test(tests, reindex_mends_damage_and_resumes);
    return suite;
}
