/* A full disk, and kill -9, at each change to a file in turn, through every operation and tool. */
#include "torture/rig/disk.h"

#include "support/host.h"
#include "torture/rig/trial.h"

START_TEST(a_call_changes_the_store_wholly_or_not_at_all)
{
    static const mishap mishaps[] = {
        {"the disk fills", disk_fill, disk_relieve, "store_full", 1, FAILS_CLEANLY},
        {"no write works", disk_fill_utterly, disk_relieve, "store_full", 1, FAILS_CLEANLY},
        {"the process is killed", disk_kill, disk_relieve, NULL, 2, KILLS},
    };
    trials_run(_i, OWN_ONLY | ON_DISK, mishaps, MP_COUNT(mishaps));
}
END_TEST

/* Where SQLite calls the system by other names, every scene would pass without a trial. */
START_TEST(the_rig_reaches_sqlite)
{
    mempin_client *client = open_store();
    run(client, "stats", "{}");
    disk_fill(0);
    run(client, "write", "{'content':'Likes tea'}");
    ck_assert_int_gt(disk_relieve(), 5); /* More than its syncs. */
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("disk");
    tcase_add_test(add_case(suite, "rig"), the_rig_reaches_sqlite);
    for (int i = 0; i < (int)scene_count; i++) {
        if (strcmp(scenes[i].kind, "ask") != 0 && !(scenes[i].traits & (HOSTED_ONLY | REFUSED)))
            tcase_add_loop_test(add_case(suite, scenes[i].name),
                                a_call_changes_the_store_wholly_or_not_at_all, i, i + 1);
    }
    return suite;
}
