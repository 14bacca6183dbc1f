/* One store lives through many kills and full disks, in the midst of writes, imports and erases.
 * After each, it must hold what a record of the acknowledged calls says. */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/host.h"
#include "torture/rig/disk.h"
#include "torture/rig/long.h"

enum { VICTIM, NEIGHBOUR, DOMAINS };
/* LARGE takes an import two batches, and an erase more. */
enum { FEW = 3, SMALL = 60, LARGE = 4100 };
typedef enum { WRITING, IMPORTING, ERASING, ACTIVITIES } activity;

/* It holds the memories from 0 up to `count`, and each names its `life`, which an erase ends. */
typedef struct {
    int life;
    int count;
} domain;

typedef struct {
    activity what;
    int adding;
} job;

/* Shared by the processes. A kill can come at any moment, so the victim writes only one number. */
static struct {
    domain domains[DOMAINS];
    _Atomic int jobs_acknowledged;
    bool erase_is_unfinished;
    int cut_short[ACTIVITIES];
} * record;

static const char *mark(int d, int life)
{
    return jsonf("dom%dlife%dx", d, life);
}

static void add_content(mp_buf *out, const char *marked, int number)
{
    mp_buf_printf(out, "%s note %d of kind%d", marked, number, number % 97);
}

static mempin_client *open_domain(int d)
{
    return open_client("{'path':'" STORE "','domain':'d%d'}", d);
}

static domain after(domain before, job next)
{
    return next.what == ERASING ? (domain){before.life + 1, 0}
                                : (domain){before.life, before.count + next.adding};
}

static const char *request_for(int d, domain now, job next)
{
    const char *marked = mark(d, now.life);
    mp_buf records = {0};
    for (int i = 0; i < next.adding; i++) {
        mp_buf_printf(&records, "%s{\"content\":\"", i ? "," : "[");
        add_content(&records, marked, now.count + i);
        mp_buf_puts(&records, "\"}");
    }
    mp_buf_puts(&records, "]");
    const char *request = jsonf("{'op':'erase'}");
    if (next.what == WRITING)
        request = jsonf("{'op':'write_many','args':{'items':%s}}", records.data);
    if (next.what == IMPORTING) {
        write_bytes("records.json", records.data, records.size);
        request = jsonf("{'op':'import','args':{'path':'records.json'}}");
    }
    mp_buf_free(&records);
    return request;
}

/* Gives the error, or NULL. */
static json_t *perform(mempin_client *client, int d, domain now, job next)
{
    const char *request = request_for(d, now, next);
    return at(send_raw(client, request, strlen(request)), "error");
}

static void require_done(mempin_client *client, int d, job next)
{
    json_t *error = perform(client, d, record->domains[d], next);
    ck_assert_msg(!error, "%s", dumped(error));
    record->domains[d] = after(record->domains[d], next);
}

/* Requires that they are the first of that life, in order, and that search finds the last. */
static int count_held(mempin_client *client, int d, int life)
{
    const char *marked = mark(d, life);
    mp_buf expected = {0};
    int count = 0;
    for (const char *args = "{}"; args;) {
        json_t *page = run(client, "export", "%s", args);
        for (size_t i = 0; i < json_array_size(at(page, "items")); i++) {
            mp_buf_truncate(&expected, 0);
            add_content(&expected, marked, count++);
            const char *content = text_at(json_array_get(at(page, "items"), i), "content");
            require(strcmp(content, expected.data) == 0);
        }
        const json_t *cursor = at(page, "next_cursor");
        args = json_is_null(cursor) ? NULL : jsonf("{'cursor':%s}", dumped(cursor));
    }
    json_t *hits = run(client, "search", "{'query':'%s'}", count ? expected.data : marked);
    if (count)
        assert_contains(joined(at(hits, "items"), "content"), expected.data);
    else
        require(!at(hits, "items.0"));
    mp_buf_free(&expected);
    return count;
}

/* `cut` is the victim's job that was not acknowledged, or NULL. The record learns its outcome. */
static void audit(const job *cut)
{
    domain *victim = &record->domains[VICTIM];
    const domain *neighbour = &record->domains[NEIGHBOUR];
    ck_assert_int_eq(count_held(open_domain(NEIGHBOUR), NEIGHBOUR, 0), neighbour->count);
    int held = count_held(open_domain(VICTIM), VICTIM, victim->life);
    if (cut && held == after(*victim, *cut).count) {
        *victim = after(*victim, *cut);
        record->erase_is_unfinished |= cut->what == ERASING;
    } else if (cut && cut->what == IMPORTING) {
        require(held >= victim->count && held < victim->count + cut->adding);
        victim->count = held;
    }
    ck_assert_int_eq(held, victim->count);

    json_t *problems = at(run(open_store(), "check", "{}"), "problems");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        assert_contains(json_string_value(json_array_get(problems, i)), "erase has not finished");
        require(record->erase_is_unfinished);
    }
    for (int ago = 1; ago <= 4 && !record->erase_is_unfinished; ago++)
        require(!store_holds(mark(VICTIM, victim->life - ago)));
}

static job draw_job(uint64_t *seed, domain now)
{
    int kind = draw(seed, 10);
    if (now.count >= LARGE || kind < 2)
        return (job){ERASING, 0};
    if (kind < 5)
        return (job){IMPORTING, kind == 2 ? LARGE : SMALL};
    return (job){WRITING, 1 + draw(seed, FEW)};
}

/* Mostly early, since a write changes the files a few dozen times, and a large import thousands. */
static long draw_moment(uint64_t *seed)
{
    return 1 + draw(seed, 8 << draw(seed, 9));
}

static void work_for_ever(uint64_t seed)
{
    mempin_client *client = open_domain(VICTIM);
    for (domain now = record->domains[VICTIM];; record->jobs_acknowledged++) {
        job next = draw_job(&seed, now);
        require(!perform(client, VICTIM, now, next));
        now = after(now, next);
    }
}

static void note(job done)
{
    record->domains[VICTIM] = after(record->domains[VICTIM], done);
    record->erase_is_unfinished &= done.what != ERASING;
}

/* Enters what that seed's victim had acknowledged, and gives the job that came next. */
static job catch_up(uint64_t seed)
{
    for (; record->jobs_acknowledged; record->jobs_acknowledged--)
        note(draw_job(&seed, record->domains[VICTIM]));
    return draw_job(&seed, record->domains[VICTIM]);
}

static void await_kill(pid_t child)
{
    int status = 0;
    require(waitpid(child, &status, 0) == child);
    require(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

/* One in three comes from outside at no set point, while this process shares the store. */
static void kill_once(uint64_t seed)
{
    bool from_outside = draw(&seed, 3) == 0;
    long moment = draw_moment(&seed);
    uint64_t jobs = seed + 1;
    pid_t victim = fork_child();
    if (victim == 0) {
        disk_kill(from_outside ? 0 : moment);
        work_for_ever(jobs);
    }
    if (from_outside) {
        for (int writes = 1 + draw(&seed, 4); writes; writes--) {
            usleep(draw(&seed, 20000));
            require_done(open_domain(NEIGHBOUR), NEIGHBOUR, (job){WRITING, 1});
        }
        kill(victim, SIGKILL);
    }
    await_kill(victim);
    job cut = catch_up(jobs);
    record->cut_short[cut.what]++;
    audit(&cut);
    /* Otherwise the next victim starts by recovering the WAL, and may be killed in that. */
    if (draw(&seed, 2))
        run(open_store(), "close", "{}");
}

/* The store can be read while the disk is full, and the same client goes on afterwards. */
static void fill_once(uint64_t seed)
{
    mempin_client *client = open_domain(VICTIM);
    domain *victim = &record->domains[VICTIM];
    json_t *error = NULL;
    job cut;
    run(client, "stats", "{}");
    (draw(&seed, 2) ? disk_fill : disk_fill_utterly)(draw_moment(&seed));
    while (!(error = perform(client, VICTIM, *victim, cut = draw_job(&seed, *victim)))) {
        note(cut);
        ck_assert_int_eq(count_memories(client), victim->count);
    }
    ck_assert_str_eq(text_at(error, "code"), "store_full");
    assert_contains(text_at(error, "message"), "the disk or quota is full");
    record->cut_short[cut.what]++;
    domain before = *victim;
    audit(cut.what == WRITING ? NULL : &cut);

    disk_relieve();
    require(!perform(client, VICTIM, before, cut));
    *victim = before;
    note(cut);
    /* Closing on a full disk must leave the commits in the WAL. */
    disk_fill(draw(&seed, 2));
    run(open_store(), "close", "{}");
    disk_relieve();
    audit(NULL);
}

/* Each round is a process of its own, since the test's helpers free nothing. */
static void live_through(void (*round)(uint64_t seed), int rounds)
{
    uint64_t seed = 9;
    record = mmap(NULL, sizeof *record, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(record != MAP_FAILED);
    for (int i = 0; i < rounds; i++) {
        uint64_t own_seed = (uint64_t)draw(&seed, INT32_MAX);
        pid_t child = fork_child();
        if (child == 0) {
            round(own_seed);
            _exit(0);
        }
        int status = 0;
        require(waitpid(child, &status, 0) == child);
        if (status)
            _exit(1); /* The child has told Check why. */
    }
    const int *cut = record->cut_short;
    printf("cut short: %d writes, %d imports, %d erases\n", cut[WRITING], cut[IMPORTING],
           cut[ERASING]);
    (void)fflush(stdout);
    ck_assert(cut[WRITING] && cut[IMPORTING] && cut[ERASING]);
}

START_TEST(a_kill_loses_nothing_acknowledged)
{
    live_through(kill_once, is_long() ? 500 : 48);
}
END_TEST

START_TEST(a_full_disk_loses_nothing_acknowledged)
{
    live_through(fill_once, is_long() ? 200 : 16);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("crashes");
    TCase *tests = add_case(suite, "crashes");
    tcase_set_timeout(tests, 1200);
    tcase_add_test(tests, a_kill_loses_nothing_acknowledged);
    tcase_add_test(tests, a_full_disk_loses_nothing_acknowledged);
    return suite;
}
