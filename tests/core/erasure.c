/* What is forgotten is in none of the store's files. */
#include <stdlib.h>
#include <unistd.h>

#include "support/host.h"

START_TEST(no_field_is_left_in_the_files)
{
    static const char *const words[] = {"zqtext",  "zqtail",    "zqspeaker", "zqref",   "zqmeta",
                                        "zqlabel", "zqconcept", "zqauthor",  "zqdomain"};
    bool erases = _i & 1;
    mempin_client *client = open_store();
    write_numbered(client, "bystander", 0);
    pid_t other = _i & 2 ? hold_with_sql(STORE, "SELECT * FROM memory") : 0;
    json_t *written = run(client, "write",
                          "{'content':'zqtext %s zqtail','speaker':'zqspeaker','ref':'zqref',"
                          "'metadata':{'key':'zqmeta'},'label':'zqlabel','concepts':['zqconcept'],"
                          "'author':'zqauthor','domain':'zqdomain'}",
                          repeated("filler ", 3000));
    for (size_t i = 0; i < MP_COUNT(words); i++)
        ck_assert(store_holds(words[i]));
    if (erases)
        run(client, "erase", "{'domain':'zqdomain'}");
    else
        run(client, "forget", "{'id':'%s'}", text_at(written, "id"));
    /* A domain keeps its name until it is erased. */
    for (size_t i = 0; i < MP_COUNT(words) - !erases; i++)
        ck_assert_msg(!store_holds(words[i]), "%s is left", words[i]);
    ck_assert(store_holds("bystander"));
    if (other)
        kill_child(other);
}
END_TEST

enum { ROUNDS = 40, BATCH = 100, MEMORIES = ROUNDS * BATCH, DOMAINS = 5, MARKS = 1000003 };

/* Marks are scattered, so that they go into the middle of the indexes. */
static int mark_of(int number)
{
    return (int)((int64_t)number * 611953 % MARKS);
}

static void require_only_live_marks(const char *const *ids, int count)
{
    bool *seen = calloc(10000000, sizeof *seen);
    mp_buf all = read_store();
    const char *end = all.data + all.size;
    for (const char *at = all.data; (at = memchr(at, 'z', end - at)); at++) {
        if (at[1] == 'q' && strspn(at + 2, "0123456789") == 7 && at[9] == 'x')
            seen[strtol(at + 2, NULL, 10)] = true;
    }
    for (int i = 0; i < count; i++) {
        if (seen[mark_of(i)] != (ids[i] != NULL))
            ck_abort_msg("memory %d of %d is %s", i, count, ids[i] ? "missing" : "left behind");
    }
    mp_buf_free(&all);
    free(seen);
}

static void write_batch(mempin_client *client, const char **ids, int first, uint64_t *seed)
{
    mp_buf items = {0};
    for (int i = first; i < first + BATCH; i++) {
        int padding = draw(seed, 20) ? draw(seed, 200) : draw(seed, 6000);
        mp_buf_printf(&items, "%s{'content':'zq%07dx%*s.','ref':'zq%07dx','domain':'%d'}",
                      i > first ? "," : "", mark_of(i), padding, "", mark_of(i), i % DOMAINS);
    }
    json_t *written = at(run(client, "write_many", "{'items':[%s]}", items.data), "items");
    for (int i = 0; i < BATCH; i++)
        ids[first + i] = text_at(json_array_get(written, i), "id");
    mp_buf_free(&items);
}

static void forget_some(mempin_client *client, const char **ids, int count, uint64_t *seed)
{
    mp_buf list = {0};
    for (int tries = 0; tries < BATCH; tries++) {
        int i = draw(seed, count);
        if (ids[i])
            mp_buf_printf(&list, "%s'%s'", list.size ? "," : "", ids[i]);
        ids[i] = NULL;
    }
    run(client, "forget", "{'ids':[%s]}", list.data);
    mp_buf_free(&list);
}

START_TEST(rebalanced_pages_keep_no_copies)
{
    static const char *ids[MEMORIES];
    uint64_t seed = 5;
    mempin_client *client = open_store();
    for (int count = BATCH; count <= MEMORIES; count += BATCH) {
        write_batch(client, ids, count - BATCH, &seed);
        forget_some(client, ids, count, &seed);
        require_only_live_marks(ids, count);
    }
    for (int domain = 0; domain < DOMAINS; domain++) {
        run(client, "erase", "{'domain':'%d'}", domain);
        for (int i = domain; i < MEMORIES; i += DOMAINS)
            ids[i] = NULL;
        require_only_live_marks(ids, MEMORIES);
        require_intact(client);
    }
}
END_TEST

/* Several writes are always in flight, so the lock is free only between two transactions. */
static pid_t fork_busy_writer(mempin_client *client, const char *text)
{
    pid_t child = fork_child();
    if (child)
        return child;
    mempin_queue *queue = mempin_queue_new();
    for (int i = 0;; i++) {
        submit_write(queue, client, text, i);
        if (i >= 8)
            require(!strcmp(next_outcome(queue, NULL), "result"));
    }
}

START_TEST(forget_completes_while_other_processes_write)
{
    mempin_client *client = open_store();
    pid_t writers[] = {fork_busy_writer(client, "left"), fork_busy_writer(client, "right")};
    while (count_memories(client) < 20)
        usleep(1000);
    for (int i = 0; i < 5; i++) {
        json_t *written = run(client, "write", "{'content':'zqsecret'}");
        run(client, "forget", "{'id':'%s'}", text_at(written, "id"));
        ck_assert(!store_holds("zqsecret"));
    }
    kill_child(writers[0]);
    kill_child(writers[1]);
    require_intact(client);
}
END_TEST

START_TEST(forget_does_not_claim_success_while_a_reader_pins_the_text)
{
    mempin_client *client = open_store();
    const char *id = text_at(run(client, "write", "{'content':'zqsecret'}"), "id");
    pid_t reader = hold_with_sql(STORE, "BEGIN; SELECT * FROM memory");
    mempin_client *hasty = open_client("{'path':'" STORE "','deadline_ms':300}");
    ck_assert_str_eq(text_at(run_failing(hasty, "forget", "{'id':'%s'}", id), "code"), "timeout");
    kill_child(reader);
    run(client, "forget", "{'id':'%s'}", id);
    ck_assert(!store_holds("zqsecret"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("erasure");
    TCase *tests = add_case(suite, "erasure");
    tcase_add_loop_test(tests, no_field_is_left_in_the_files, 0, 4);
    tcase_add_test(tests, rebalanced_pages_keep_no_copies);
    tcase_add_test(tests, forget_completes_while_other_processes_write);
    tcase_add_test(tests, forget_does_not_claim_success_while_a_reader_pins_the_text);
    return suite;
}
