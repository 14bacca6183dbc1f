/* Calls on one file that run at once: their order, their turns, and their group commits. */
#include <stdlib.h>
#include <sys/stat.h>

#include "support/host.h"

enum { MOST_CALLS = 600 };

typedef struct {
    mempin_queue *queue;
    size_t count;
    uint64_t first_id;
    json_t *events[MOST_CALLS];
    size_t places[MOST_CALLS]; /* In the order of the answers. */
} burst;

static size_t add(burst *b, mempin_client *client, const char *request)
{
    b->queue = b->queue ? b->queue : mempin_queue_new();
    uint64_t id = submit(b->queue, client, request);
    b->first_id = b->count ? b->first_id : id;
    return b->count++;
}

static void collect(burst *b)
{
    for (size_t i = 0; i < b->count; i++) {
        mempin_event *event = mempin_wait(b->queue, 60000);
        require(event);
        size_t number = mempin_event_id(event) - b->first_id;
        b->places[number] = i;
        b->events[number] = consume(event);
    }
    mempin_queue_free(b->queue);
}

static mempin_client *open_as(const char *domain)
{
    return open_client("{'path':'" STORE "','domain':'%s'}", domain);
}

/* Through one client with no pin, or through two clients of each domain. A long request is read on
 * another thread, and still keeps its place. */
START_TEST(a_read_sees_the_writes_before_it_and_no_others)
{
    mempin_client *shared = open_store();
    mempin_client *pinned[] = {open_as("d0"), open_as("d1"), open_as("d0"), open_as("d1")};
    json_int_t written[2] = {0};
    json_int_t expected[MOST_CALLS];
    uint64_t seed = (uint64_t)_i + 1;
    burst b = {0};
    while (b.count < MOST_CALLS) {
        int which = draw(&seed, 4);
        int kind = draw(&seed, 10);
        mempin_client *client = _i % 2 ? pinned[which] : shared;
        const char *padding = repeated(" ", _i % 2 || draw(&seed, 10) ? 0 : 20000);
        bool is_whole = kind == 9 && client == shared;
        expected[b.count] = kind < 6 ? -1 : is_whole ? written[0] + written[1] : written[which % 2];
        written[which % 2] += kind < 6;
        if (kind < 6)
            add(&b, client,
                jsonf("{'op':'write','args':{'domain':'d%d','content':'Note %zu'}}%s", which % 2,
                      b.count, padding));
        else
            add(&b, client,
                is_whole ? jsonf("{'op':'stats'}")
                         : jsonf("{'op':'stats','args':{'domain':'d%d'}}%s", which % 2, padding));
    }
    collect(&b);
    for (size_t i = 0; i < MOST_CALLS; i++) {
        ck_assert_msg(at(b.events[i], "result"), "%s", dumped(b.events[i]));
        if (expected[i] >= 0)
            ck_assert_int_eq(mp_json_int(at(b.events[i], "result"), "memories"), expected[i]);
    }
    require_intact(shared);
}
END_TEST

/* The lock is held while they queue, so that all of them meet in groups. */
static pid_t lock_store(void)
{
    mempin_client *client = open_store();
    write_numbered(client, "first", 0);
    close_client(client);
    return hold_with_sql(STORE, "BEGIN IMMEDIATE");
}

START_TEST(a_failure_in_a_group_takes_only_itself)
{
    pid_t holder = lock_store();
    mempin_client *client = open_client("{'path':'" STORE "','domain':'ana','max_memories':40}");
    burst b = {0};
    for (int i = 0; i < 60; i++)
        add(&b, client,
            i % 7 == 6 ? jsonf("{'op':'write_many','args':{'items':[{'content':'Half %d'},"
                               "{'content':'Other','ref':'r0'}]}}",
                               i)
            : i == 11  ? jsonf("{'op':'write','args':{'content':7}}")
                       : jsonf("{'op':'write','args':{'content':'Note %d','ref':'r%d'}}", i, i));
    kill_child(holder);
    collect(&b);
    mp_buf stored = {0};
    for (int i = 0, count = 0; i < 60; i++) {
        const char *code = text_at(b.events[i], "error.code");
        ck_assert_str_eq(code, i == 11       ? "invalid_argument"
                               : count == 40 ? "limit_reached"
                               : i % 7 == 6  ? "conflict"
                                             : "(none)");
        if (at(b.events[i], "result"))
            mp_buf_printf(&stored, "%sNote %d", count++ ? "|" : "", i);
    }
    ck_assert_str_eq(joined(at(run(client, "export", "{}"), "items"), "content"), stored.data);
    mp_buf_free(&stored);
    require_intact(client);
}
END_TEST

START_TEST(a_failure_in_a_group_leaves_no_text_in_free_pages)
{
    mempin_client *client = open_as("ana");
    mp_buf items = {0};
    for (int i = 0; i < 200; i++)
        run(client, "write", "{'content':'Filler %d %s'}", i, repeated("lorem ", 200));
    run(client, "erase", "{}");
    run(client, "write", "{'content':'Taken','ref':'r'}");
    close_client(client);
    for (int i = 0; i < 40; i++)
        mp_buf_printf(&items, "{'content':'Refused %d %s'},", i, repeated("word ", 60));

    pid_t holder = hold_with_sql(STORE, "BEGIN IMMEDIATE");
    burst b = {0};
    client = open_as("ana");
    for (int i = 0; i < 3; i++)
        add(&b, client, jsonf("{'op':'write','args':{'content':'Note %d'}}", i));
    size_t refused =
        add(&b, client,
            jsonf("{'op':'write_many','args':{'items':[%s{'content':'Other','ref':'r'}]}}",
                  items.data));
    kill_child(holder);
    collect(&b);
    ck_assert_str_eq(text_at(b.events[refused], "error.code"), "conflict");
    ck_assert_int_eq(count_memories(client), 4);
    close_client(client);
    ck_assert(!store_holds("Refused"));
    mp_buf_free(&items);
}
END_TEST

/* The first of each two waits for a read of its domain, and the second has no such reason. */
START_TEST(a_clients_writes_keep_their_order_across_domains)
{
    mempin_client *client = open_store();
    burst b = {0};
    for (int i = 0; i < MOST_CALLS / 3; i++) {
        add(&b, client, jsonf("{'op':'search','args':{'domain':'ana','query':'note'}}"));
        add(&b, client, jsonf("{'op':'write','args':{'domain':'ana','content':'Note %d'}}", i));
        add(&b, client, jsonf("{'op':'write','args':{'domain':'ben','content':'Note %d'}}", i));
    }
    collect(&b);
    for (size_t i = 0; i < MOST_CALLS; i += 3)
        ck_assert_int_lt(b.places[i + 1], b.places[i + 2]);
}
END_TEST

START_TEST(writers_share_their_commits)
{
    enum { WRITES = 64, FRAME = 4120 };
    pid_t holder = lock_store();
    mempin_client *client = open_as("ana");
    burst b = {0};
    struct stat wal;
    for (int i = 0; i < WRITES; i++)
        add(&b, client, jsonf("{'op':'write','args':{'content':'Note %d'}}", i));
    kill_child(holder);
    collect(&b);
    ck_assert_int_eq(count_memories(client), WRITES);
    /* Alone, each would write about ten pages. */
    require(stat(STORE "-wal", &wal) == 0);
    ck_assert_int_lt(wal.st_size / FRAME, 5 * WRITES);
}
END_TEST

START_TEST(a_domain_with_many_writes_keeps_no_other_waiting)
{
    pid_t holder = lock_store();
    mempin_client *busy = open_as("ana");
    burst b = {0};
    for (int i = 0; i < 300; i++)
        add(&b, busy, jsonf("{'op':'write','args':{'content':'Note %d'}}", i));
    size_t late = add(&b, open_as("ben"), jsonf("{'op':'write','args':{'content':'Sails'}}"));
    kill_child(holder);
    collect(&b);
    ck_assert_int_le(b.places[late], 3);
}
END_TEST

START_TEST(a_write_that_is_cancelled_in_a_group_is_stored_or_says_that_it_is_not)
{
    mempin_client *client = open_as("ana");
    burst b = {0};
    int stored = 0;
    for (int i = 0; i < 500; i++)
        add(&b, client, jsonf("{'op':'write','args':{'content':'Note %d'}}", i));
    for (uint64_t i = 0; i < 500; i += 3)
        mempin_cancel(b.queue, b.first_id + i);
    collect(&b);
    for (size_t i = 0; i < b.count; i++) {
        ck_assert(at(b.events[i], "result") || i % 3 == 0);
        stored += at(b.events[i], "result") != NULL;
    }
    ck_assert_int_eq(count_memories(client), stored);
    close_client(client);
    ck_assert(!exists(STORE "-wal"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("concurrency");
    TCase *tests = add_case(suite, "concurrency");
    tcase_add_loop_test(tests, a_read_sees_the_writes_before_it_and_no_others, 0, 6);
    tcase_add_test(tests, a_failure_in_a_group_takes_only_itself);
    tcase_add_test(tests, a_failure_in_a_group_leaves_no_text_in_free_pages);
    tcase_add_test(tests, a_clients_writes_keep_their_order_across_domains);
    tcase_add_test(tests, writers_share_their_commits);
    tcase_add_test(tests, a_domain_with_many_writes_keeps_no_other_waiting);
    tcase_add_test(tests, a_write_that_is_cancelled_in_a_group_is_stored_or_says_that_it_is_not);
    return suite;
}
