/* Fails each allocation in turn, through every operation and tool on every backend but PostgreSQL.
 */
#include "policy/operations.h"
#include "support/client.h"
#include "support/host.h"
#include "tools/catalog.h"
#include "torture/rig/heap.h"
#include "torture/rig/trial.h"

#define NO_MEMORY "{\"error\":{\"code\":\"out_of_memory\""

START_TEST(a_failed_allocation_gives_an_error_or_the_whole_result)
{
    static const mishap mishaps[] = {
        {"one allocation fails", heap_fail_once, heap_relieve, NO_MEMORY, 16, MAY_FAIL_LATE},
        {"memory runs out", heap_run_out, heap_relieve, NO_MEMORY, 4, MAY_FAIL_LATE},
    };
    trials_run(_i, 0, mishaps, MP_COUNT(mishaps));
}
END_TEST

/* The scenes' store is too small for a connection to keep anything of it. */
START_TEST(a_failed_allocation_spoils_no_slot_cache)
{
    static stage on = {.link = {&mp_sqlite_driver, MP_IN_MEMORY}};
    static transcript whole, said;
    const char *options = "{\"path\":\":memory:\",\"domain\":\"ana\"}";
    const char *search = "{\"op\":\"search\",\"args\":{\"query\":\"tea 7\",\"limit\":3}}";
    mp_buf items = {0};
    for (int i = 0; i < 2100; i++)
        mp_buf_printf(&items, "%s{'content':'Tea %d','speaker':'Ana'}", i ? "," : "", i % 300);
    stage_play(&on, options, jsonf("{'op':'import','args':{'items':[%s]}}", items.data), &said);
    mp_buf_free(&items);
    stage_play(&on, options, search, &whole);
    assert_contains(whole.reply, "Tea 7");

    for (long nth = 1, reached = 1; nth <= reached + 1; nth++) {
        mp_buf_free(&on.link.db->slot_cache.data);
        heap_fail_once(nth);
        stage_play(&on, options, search, &said);
        reached = heap_relieve();
        if (!strstr(said.reply, NO_MEMORY))
            ck_assert_str_eq(said.reply, whole.reply);
        for (int again = 0; again < 2; again++) {
            stage_play(&on, options, search, &said);
            ck_assert_str_eq(said.reply, whole.reply);
        }
        require(on.link.db->slot_cache.data.size);
    }
    mp_link_disconnect(&on.link, MP_CLOSE_CLEAN);
}
END_TEST

static void require_scene(const char *kind, const char *name)
{
    for (size_t i = 0; i < scene_count; i++) {
        if (!strcmp(scenes[i].kind, kind) && !strcmp(scenes[i].name, name) &&
            !(scenes[i].traits & (REFUSED | OWN_ONLY | HOSTED_ONLY)))
            return;
    }
    ck_abort_msg("add the %s %s to rig/scenes.c", kind, name);
}

START_TEST(every_operation_and_tool_is_tried)
{
    for (size_t i = 0; i < mp_operation_count; i++)
        require_scene("op", mp_operations[i].name);
    for (size_t i = 0; i < mp_tool_count; i++)
        require_scene("tool", mp_tools[i].name);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("allocations");
    tcase_add_test(add_case(suite, "scenes"), every_operation_and_tool_is_tried);
    tcase_add_test(add_case(suite, "cache"), a_failed_allocation_spoils_no_slot_cache);
    for (int i = 0; i < (int)scene_count; i++) {
        TCase *tests = add_case(suite, scenes[i].name);
        tcase_set_timeout(tests, 1200);
        tcase_add_loop_test(tests, a_failed_allocation_gives_an_error_or_the_whole_result, i,
                            i + 1);
    }
    return suite;
}
