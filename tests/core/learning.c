/* Feedback, associations and diversity, and how they survive an export. */
#include <stdatomic.h>
#include <stdlib.h>

#include "support/memories.h"

static mempin_client *ana;

static void open_anas(void)
{
    ana = open_pinned("ana");
}

static const char *note(const char *text, const char *concepts)
{
    return remember(ana, "{'content':'%s','concepts':[%s]}", text, concepts);
}

/* As "a-b b-c", in the order given. */
static const char *edges_of(const json_t *graph)
{
    const char *text = "";
    for (size_t i = 0; i < json_array_size(at(graph, "edges")); i++) {
        const json_t *edge = json_array_get(at(graph, "edges"), i);
        text = jsonf("%s%s%s-%s", text, i ? " " : "", text_at(edge, "source"),
                     text_at(edge, "target"));
    }
    return text;
}

#define walked(client, ...) edges_of(run(client, "graph", __VA_ARGS__))

START_TEST(valence_moves_toward_the_outcome_and_reorders_close_matches)
{
    const char *green = note("Green tea", "");
    note("Black tea", "");
    const char *white = note("White tea", "");
    ck_assert(number_at(rate(ana, green, 1), "avg_valence") == 0.5);
    ck_assert(number_at(rate(ana, green, 1), "avg_valence") == 0.75);
    ck_assert(number_at(rate(ana, green, 0), "avg_valence") == 0.375);
    rate(ana, white, -1);
    ck_assert_str_eq(listed(ana, "search", "{'query':'tea'}"), "Green tea|Black tea|White tea");
    json_t *best = run(open_store(), "search", "{'query':'tea','limit':1}");
    ck_assert_str_eq(text_at(best, "items.0.id"), green);
    ck_assert(number_at(best, "items.0.score") == 1 && json_is_true(at(best, "more")));
}
END_TEST

START_TEST(no_praise_lifts_an_irrelevant_memory_over_a_clear_match)
{
    const char *clear = note("The staging database port is 5433", "");
    const char *weak = note("Likes port wine", "");
    const char *other = note("Has a cat", "");
    for (int i = 0; i < 40; i++) {
        run(ana, "feedback", "{'ids':['%s','%s'],'outcome':1}", weak, other);
        rate(ana, clear, -1);
    }
    ck_assert_str_eq(listed(ana, "search", "{'query':'staging database port'}"),
                     "The staging database port is 5433|Likes port wine");
}
END_TEST

START_TEST(scores_never_rise_down_a_long_list_of_ties)
{
    json_t *written = run(ana, "write_many", "{'items':[%s{'content':'x'}]}",
                          repeated("{'content':'tea','ref':null,'speaker':'a'},", 400));
    rate(ana, text_at(written, "items.9.id"), 1);
    json_t *hits = at(run(ana, "search", "{'query':'tea','limit':500}"), "items");
    ck_assert_uint_eq(json_array_size(hits), 400);
    for (size_t i = 1; i < 400; i++)
        require(number_at(json_array_get(hits, i), "score") <=
                number_at(json_array_get(hits, i - 1), "score"));
}
END_TEST

START_TEST(a_foreign_id_counts_as_unknown_and_a_repeated_one_once)
{
    const char *id = note("Likes tea", "'tea','drinks'");
    json_t *unknown = rate(ana, UNKNOWN_ID, 1);
    ck_assert(json_equal(unknown, rate(open_pinned("ben"), id, 1)));
    ck_assert(json_equal(unknown, rate(open_client("{'path':'" STORE "','account':'b'}"), id, 1)));
    ck_assert_str_eq(dumped(run(ana, "feedback", "{'ids':['%s','x','%s'],'outcome':1}", id, id)),
                     jsonf("{'updated_count':1,'avg_valence':0.5,'coactivation_edges':1}"));
}
END_TEST

START_TEST(a_walk_keeps_to_its_depth_floor_and_limit)
{
    note("1", "'a','b'");
    note("2", "' B ','A','a'");
    note("3", "'b','c'");
    const char *weak = note("4", "'c','d'");
    note("5", "'a','e'");
    ck_assert_str_eq(walked(ana, "{'seeds':['A']}"), "a-b a-e");
    ck_assert_str_eq(walked(ana, "{'seeds':['a','b','a']}"), "a-b a-e b-c");
    ck_assert_str_eq(walked(ana, "{'seeds':['a'],'depth':3}"), "a-b a-e b-c c-d");
    ck_assert_str_eq(walked(ana, "{'seeds':['a'],'depth':3,'min_weight':0.3}"), "a-b");
    ck_assert_str_eq(walked(ana, "{'seeds':['nothing']}"), "");
    json_t *cut = run(ana, "graph", "{'seeds':['a'],'depth':2,'limit':2}");
    ck_assert(json_is_true(at(cut, "truncated")) && number_at(cut, "min_weight_applied") == 0.05);
    ck_assert_str_eq(dumped(at(cut, "nodes")),
                     jsonf("[{'concept':'a','degree':2},{'concept':'b','degree':1},"
                           "{'concept':'e','degree':1}]"));
    ck_assert(json_is_false(at(run(ana, "graph", "{'seeds':['a'],'limit':2}"), "truncated")));

    rate(ana, weak, -1);
    rate(ana, weak, -1);
    ck_assert_str_eq(walked(ana, "{'seeds':['d']}"), "c-d");
    ck_assert_str_eq(walked(ana, "{'seeds':['d'],'depth':2}"), "");
    ck_assert_str_eq(walked(ana, "{'seeds':['d'],'depth':2,'min_weight':0}"), "c-d b-c");
}
END_TEST

START_TEST(a_pin_sees_its_own_edges_and_no_pin_the_sum)
{
    note("1", "'a','b'");
    remember(open_pinned("ben"), "{'content':'2','concepts':['a','b','secret']}");
    json_t *pinned = run(ana, "graph", "{'seeds':['a']}");
    json_t *all = run(open_store(), "graph", "{'seeds':['a']}");
    ck_assert_str_eq(edges_of(pinned), "a-b");
    ck_assert_str_eq(edges_of(all), "a-b a-secret");
    ck_assert(number_at(pinned, "edges.0.count") == 1 && number_at(all, "edges.0.count") == 2);
    ck_assert_str_eq(walked(open_client("{'path':'" STORE "','account':'b'}"), "{'seeds':['a']}"),
                     "");
    assert_contains(tool_text(call_tool(open_client("{'path':'" STORE "','all_domains':true}"),
                                        "memory_stats", "{}")),
                    "concepts: 4");
}
END_TEST

START_TEST(the_pairs_of_one_memory_are_bounded)
{
    const char *concepts = "'first'";
    for (int i = 0; i < 255; i++)
        concepts = jsonf("%s,'c%d'", concepts, i);
    const char *hub = note("Everything", concepts);
    ck_assert(number_at(run(ana, "stats", "{}"), "hebbian_edges") == 28);
    for (int i = 0; i < 34; i++)
        run(ana, "feedback", "{'ids':['%s','%s'],'outcome':1}", hub,
            note(jsonf("%d", i), jsonf("'n%d'", i)));
    ck_assert(number_at(run(ana, "stats", "{}"), "hebbian_edges") == 28 + 32 * 3);
}
END_TEST

START_TEST(a_search_reaches_related_memories_below_its_matches)
{
    const char *ficus = note("Waters it weekly", "'plants'");
    const char *balcony = note("Faces south", "'balcony'");
    note("Has a cat", "'pets'");
    ck_assert_str_eq(listed(ana, "search", "{'query':'my plant'}"), "Waters it weekly");
    run(ana, "feedback", "{'ids':['%s','%s'],'outcome':1}", ficus, balcony);
    json_t *found = run(ana, "search", "{'query':'my plant'}");
    ck_assert_str_eq(joined(at(found, "items"), "content"), "Waters it weekly|Faces south");
    ck_assert_str_eq(text_at(found, "items.1.via"), "balcony");
    ck_assert(number_at(found, "items.1.score") < number_at(found, "items.0.score"));
    assert_contains(tool_text(call_tool(ana, "memory_read", "{'query':'plants'}")), "not a match");
    ck_assert_str_eq(listed(ana, "search", "{'query':'plants','limit':1}"), "Waters it weekly");
    ck_assert_str_eq(listed(ana, "search", "{'query':'weekly'}"), "Waters it weekly");

    run(ana, "update", "{'id':'%s','timestamp':'2001-01-01','author':'bot'}", balcony);
    ck_assert(at(run(ana, "search", "{'query':'plants'}"), "items.1"));
    ck_assert(!at(run(ana, "search", "{'query':'plants','since':'2002-01-01'}"), "items.1"));
    ck_assert(!at(run(ana, "search", "{'query':'plants','exclude_author':'bot'}"), "items.1"));
    remember(ana, "{'content':'Moved','supersedes':['%s']}", balcony);
    ck_assert(!at(run(ana, "search", "{'query':'plants'}"), "items.1"));
}
END_TEST

START_TEST(forgetting_and_erasing_take_a_memorys_share)
{
    const char *kept = note("Kept", "'numbat','pets'");
    const char *gone = note("Gone", "'quokka','numbat','pets'");
    const char *later = note("Later", "'wombat'");
    json_t *before = run(ana, "get", "{'id':'%s'}", kept);
    run(ana, "feedback", "{'ids':['%s','%s'],'outcome':1}", gone, later);
    run(ana, "forget", "{'id':'%s'}", gone);
    json_t *graph = run(ana, "graph", "{'seeds':['numbat','wombat']}");
    ck_assert_str_eq(edges_of(graph), "numbat-pets");
    ck_assert(number_at(graph, "edges.0.count") == 1 && !store_holds("quokka"));
    ck_assert_str_eq(text_at(graph, "edges.0.updated_at"), text_at(before, "timestamp"));
    require_intact(ana);
    run(ana, "erase", "{}");
    ck_assert(!store_holds("numbat") && !store_holds("wombat"));
}
END_TEST

static const char *const damage[] = {
    "UPDATE edge SET strength = 7",
    "DELETE FROM edge",
    "DELETE FROM edge_moment",
    "INSERT INTO edge VALUES (1, x'78', x'79', 0, 0, 0)",
    "INSERT INTO concept VALUES (1, 9, 0, x'78')",
    "INSERT INTO rating VALUES (1, 0, 9, 1, 0, 0)",
    "DELETE FROM concept; DELETE FROM edge; DELETE FROM edge_moment",
};

START_TEST(check_audits_the_links)
{
    note("1", "'a','b'");
    run_sql(STORE, damage[_i]);
    ck_assert(json_is_false(at(run(ana, "check", "{}"), "ok")));
}
END_TEST

static void live_a_random_life(uint64_t seed)
{
    for (int step = 0; step < 90; step++) {
        json_t *live = at(run(ana, "recent", "{'limit':100}"), "items");
        int count = (int)json_array_size(live);
        const char *one = count ? text_at(live, jsonf("%d.id", draw(&seed, count))) : "";
        const char *two = count ? text_at(live, jsonf("%d.id", draw(&seed, count))) : "";
        const char *concepts = "'all'";
        for (int i = draw(&seed, 4); i > 0; i--)
            concepts = jsonf("'c%d',%s", draw(&seed, 9), concepts);
        int choice = count < 3 ? 0 : draw(&seed, 9);
        if (choice < 3)
            note(jsonf("tea %d", draw(&seed, 30)), concepts);
        else if (choice < 6)
            run(ana, "feedback", "{'ids':['%s','%s'],'outcome':%de-1}", one, two,
                draw(&seed, 21) - 10);
        else if (choice == 6)
            remember(ana, "{'content':'tea %d','supersedes':['%s']}", draw(&seed, 30), one);
        else if (choice == 7)
            run(ana, "update", "{'id':'%s','concepts':[%s]}", one, concepts);
        else
            run(ana, "forget", "{'id':'%s'}", one);
    }
}

static void assert_same_answers(mempin_client *copy)
{
    const char *walk = "{'seeds':['all'],'depth':2,'min_weight':0}";
    ck_assert(json_equal(run(copy, "graph", "%s", walk), run(ana, "graph", "%s", walk)));
    ck_assert_str_eq(listed(copy, "search", "{'query':'tea','limit':99}"),
                     listed(ana, "search", "{'query':'tea','limit':99}"));
    ck_assert_str_eq(listed(copy, "search", "{'query':'c3'}"),
                     listed(ana, "search", "{'query':'c3'}"));
    require_intact(copy);
}

START_TEST(an_export_carries_all_that_was_learned)
{
    live_a_random_life((uint64_t)_i + 1);
    require_intact(ana);
    json_t *exported = run(ana, "export", "{}");
    const char *file = dumped(exported);
    assert_contains(file, "superseded_by");
    assert_contains(file, "\"with\"");
    write_bytes("export.json", file, strlen(file));

    mempin_client *elsewhere = open_client("{'path':'other.db','domain':'ana'}");
    run(elsewhere, "import", "{'path':'export.json'}");
    ck_assert(json_equal(run(elsewhere, "export", "{}"), exported));
    assert_same_answers(elsewhere);

    mempin_client *beside = open_pinned("copy");
    const char *import = "{'path':'export.json','domain':'copy'}";
    run(open_store(), "import", "%s", import);
    ck_assert(number_at(run(beside, "import", "%s", import), "imported") == 0);
    assert_same_answers(beside);
    const char *copied = dumped(run(beside, "export", "{}"));
    for (size_t i = 0; i < json_array_size(at(exported, "items")); i++)
        assert_lacks(copied, text_at(exported, jsonf("items.%zu.id", i)));
}
END_TEST

START_TEST(an_imported_successor_may_be_stored_already)
{
    const char *porto = note("Lives in Porto", "");
    const char *old = "0194c2f0-5b1e-7c3a-9d42-000000000001";
    run(ana, "import",
        "{'items':[{'id':'%s','content':'Lives in Faro','superseded_by':'" UNKNOWN_ID "'},"
        "{'id':'" UNKNOWN_ID "','content':'Lives in Porto'}]}",
        old);
    ck_assert_str_eq(text_at(run(ana, "get", "{'id':'%s'}", old), "superseded_by"), porto);
}
END_TEST

START_TEST(another_programs_feedback_is_metadata_and_a_bad_rating_is_refused)
{
    const char *file =
        jsonf("{'id':'" UNKNOWN_ID "','content':'x','feedback':'GOOD','superseded_by':7}");
    write_bytes("other.json", file, strlen(file));
    run(ana, "import", "{'path':'other.json'}");
    ck_assert_str_eq(dumped(at(run(ana, "export", "{}"), "items.0.metadata")),
                     jsonf("{'feedback':'GOOD','superseded_by':7}"));
    assert_contains(text_at(run_failing(ana, "import",
                                        "{'items':[{'content':'y','feedback':[{'valence':2}]}]}"),
                            "message"),
                    "items[0]: feedback[0]: `valence`");
}
END_TEST

START_TEST(diversity_changes_the_picks_and_not_the_scores)
{
    note("Tea gives him a headache after lunch", "");
    note("Drinks green tea daily", "");
    note("Daily drinks green tea", "");
    json_t *all = run(ana, "search", "{'query':'tea'}");
    json_t *varied = run(ana, "search", "{'query':'tea','limit':2,'diversity':0.5}");
    ck_assert_str_eq(listed(ana, "search", "{'query':'tea','limit':2,'diversity':0}"),
                     "Daily drinks green tea|Drinks green tea daily");
    ck_assert(json_equal(at(varied, "items.0"), at(all, "items.0")));
    ck_assert(json_equal(at(varied, "items.1"), at(all, "items.2")));
    ck_assert(json_is_true(at(varied, "more")) && !at(varied, "items.2"));
    ck_assert(json_equal(run(ana, "search", "{'query':'tea','diversity':1}"), all));
}
END_TEST

START_TEST(a_relative_date_counts_from_the_time_of_the_search)
{
    remember(ana, "{'content':'Ate soup','timestamp':'%s'}",
             mp_time_format(mp_time_now() - MP_HOUR).text);
    remember(ana, "{'content':'Ate rice','timestamp':'2020-01-01'}");
    ck_assert_str_eq(listed(ana, "search", "{'query':'ate in the past week'}"),
                     "Ate soup|Ate rice");
}
END_TEST

static atomic_int allocations_left;

static void *allocate_or_fail_once(size_t size)
{
    return atomic_fetch_sub(&allocations_left, 1) == 0 ? NULL : malloc(size);
}

static const char *const requests[] = {
    "{'op':'feedback','args':{'ids':['%s','unknown'],'outcome':1}}",
    "{'op':'update','args':{'id':'%s','concepts':['tea','leaves'],'label':''}}",
    "{'op':'write','args':{'content':'Rum','concepts':['a','b'],'supersedes':['%s']}}",
    "{'op':'graph','args':{'seeds':['tea','%s'],'depth':2}}",
    "{'op':'search','args':{'query':'tea %s'}}",
    "{'op':'search','args':{'query':'drinks %s','limit':1,'diversity':1}}",
    "{'op':'export','args':{}}",
};

START_TEST(running_out_of_memory_is_a_clean_error)
{
    const char *id = note("Green", "'tea','drinks'");
    run(ana, "feedback", "{'ids':['%s','%s'],'outcome':1}", id, note("Cola", "'drinks','cold'"));
    const char *request = jsonf(requests[_i], id);
    mempin_queue *queue = mempin_queue_new();
    bool ran_out = true;
    json_set_alloc_funcs(allocate_or_fail_once, free);
    for (int allowed = 0; ran_out; allowed++) {
        allocations_left = allowed;
        mempin_event *event =
            mempin_submit(queue, ana, request, strlen(request)) ? mempin_wait(queue, -1) : NULL;
        ran_out = atomic_exchange(&allocations_left, -1) < 0;
        require(ran_out || at(parsed(mempin_event_json(event)), "result"));
        mempin_event_free(event);
    }
    mempin_queue_free(queue);
    require_intact(ana);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("learning");
    TCase *tests = add_case(suite, "learning");
    tcase_add_checked_fixture(tests, open_anas, NULL);
    tcase_add_test(tests, valence_moves_toward_the_outcome_and_reorders_close_matches);
    tcase_add_test(tests, no_praise_lifts_an_irrelevant_memory_over_a_clear_match);
    tcase_add_test(tests, scores_never_rise_down_a_long_list_of_ties);
    tcase_add_test(tests, a_foreign_id_counts_as_unknown_and_a_repeated_one_once);
    tcase_add_test(tests, a_walk_keeps_to_its_depth_floor_and_limit);
    tcase_add_test(tests, a_pin_sees_its_own_edges_and_no_pin_the_sum);
    tcase_add_test(tests, the_pairs_of_one_memory_are_bounded);
    tcase_add_test(tests, a_search_reaches_related_memories_below_its_matches);
    tcase_add_test(tests, forgetting_and_erasing_take_a_memorys_share);
    tcase_add_loop_test(tests, check_audits_the_links, 0, MP_COUNT(damage));
    tcase_add_loop_test(tests, an_export_carries_all_that_was_learned, 0, 4);
    tcase_add_test(tests, an_imported_successor_may_be_stored_already);
    tcase_add_test(tests, another_programs_feedback_is_metadata_and_a_bad_rating_is_refused);
    tcase_add_test(tests, diversity_changes_the_picks_and_not_the_scores);
    tcase_add_test(tests, a_relative_date_counts_from_the_time_of_the_search);
    tcase_add_loop_test(tests, running_out_of_memory_is_a_clean_error, 0, MP_COUNT(requests));
    return suite;
}
