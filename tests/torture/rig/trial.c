#include "torture/rig/trial.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "chat/given.h"
#include "policy/operations.h"
#include "support/host.h"
#include "tools/catalog.h"
#include "torture/rig/heap.h"
#include "torture/rig/long.h"

#define CLOSE "{\"op\":\"close\"}"

typedef struct {
    int scene_number;
    const scene *scene;
    const mp_backend *backend;
    const mishap *mishap;
    bool is_pinned;
    const char *options;
    const char *request;
} trial;

typedef struct {
    transcript call;
    transcript again; /* The same call with no mishap, if it failed and changed nothing. */
    transcript store;
    transcript check;
    long chances;
    long blocks_left;
    int descriptors_left;
    int files_left;
    bool holds_lock;
    int status;
} outcome;

static stage filled = {.link = {&mp_sqlite_driver, MP_IN_MEMORY}};
static outcome *untouched, *whole, *struck;

static outcome *shared_with_children(void)
{
    void *memory =
        mmap(NULL, sizeof(outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED);
    return memory;
}

static bool is_failure(const transcript *said)
{
    return strstr(said->reply, "{\"error\":") || strstr(said->reply, "\"isError\":true");
}

/* Meaning is an extra: a call goes on without it, and a later one makes up for that. */
static bool may_do_less(const trial *t)
{
    return strstr(t->options, "embedder");
}

static const char *plain_options(const stage *on)
{
    return on->link.driver ? "{\"path\":\":memory:\"}" : "{\"path\":\"" STORE "\"}";
}

static void copy_everything(stage *on, transcript *out)
{
    static transcript page;
    char request[1000] = "{\"op\":\"copy_out\",\"args\":{\"all_accounts\":true}}";
    size_t size = 0;
    for (const char *cursor = ""; cursor;) {
        stage_play(on, plain_options(on), request, &page);
        size += snprintf(out->reply + size, TRANSCRIPT_SIZE - size, "%s", page.reply);
        require(size < TRANSCRIPT_SIZE);
        cursor = strstr(page.reply, "\"next_cursor\":{");
        json_t *next =
            cursor ? json_loads(strchr(cursor, '{'), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
        char *text = json_dumps(next, 0);
        (void)snprintf(request, sizeof request,
                       "{\"op\":\"copy_out\",\"args\":{\"all_accounts\":true,\"cursor\":%s}}",
                       text ? text : "null");
        free(text);
        json_decref(next);
    }
}

static void inspect(stage *on, bool all_tables, outcome *out)
{
    if (all_tables)
        copy_everything(on, &out->store);
    else
        stage_play(on, plain_options(on), "{\"op\":\"export\"}", &out->store);
    stage_play(on, plain_options(on), "{\"op\":\"check\"}", &out->check);
}

static void lay_out_files(const scene *which)
{
    static const char *const paths[] = {STORE, STORE "-wal", STORE "-shm", STORE "-journal",
                                        "backup.db"};
    for (size_t i = 0; i < MP_COUNT(paths); i++)
        unlink(paths[i]);
    mp_buf original = read_bytes("original.db");
    if (!(which->traits & FIRST_EVER))
        write_bytes(STORE, original.data, original.size);
    mp_buf_free(&original);
}

/* Whether another process would have to wait to write. */
static bool is_locked(void)
{
    sqlite3 *db = NULL;
    require(sqlite3_open(STORE, &db) == SQLITE_OK);
    int rc = sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL);
    require(sqlite3_close(db) == SQLITE_OK);
    return rc != SQLITE_OK;
}

static bool is_safe_to_repeat(const trial *t, const outcome *out)
{
    /* A copy does not show whether an approval has been used. */
    if (!strcmp(t->scene->name, "use_approval"))
        return false;
    return !strcmp(t->scene->name, "erase") ||
           (!exists("backup.db") && !strcmp(out->store.reply, untouched->store.reply));
}

static bool uses_file(const trial *t)
{
    return t->backend->driver && t->scene->traits & ON_DISK;
}

static void play_plainly(stage *on, const char *request)
{
    static transcript ignored;
    stage_play(on, plain_options(on), request, &ignored);
}

static void look_back(const trial *t, stage *on, bool may_repeat, outcome *out)
{
    bool is_first = t->scene->traits & FIRST_EVER;
    out->holds_lock = uses_file(t) && !is_first && t->mishap->effect != KILLS && is_locked();
    inspect(on, !may_do_less(t) && !is_first, out);
    if (may_repeat && (!*out->call.reply || is_failure(&out->call)) && is_safe_to_repeat(t, out))
        stage_play(on, t->options, t->request, &out->again);
    if (uses_file(t) && !on->link.db) /* `recover` leaves the -wal for the next connection. */
        play_plainly(on, "{\"op\":\"stats\"}");
    if (uses_file(t))
        play_plainly(on, CLOSE);
    mp_link_disconnect(&on->link, MP_CLOSE_CLEAN);
}

/* A negative `nth` makes no call, to show the store as it was. */
static void live(const trial *t, long nth, outcome *out)
{
    unsigned traits = t->scene->traits;
    stage *on = uses_file(t) || t->backend->service ? &(stage){0} : &filled;
    on->service_is_empty = traits & FINDS_NOTHING;
    on->service_complains = traits & REFUSED;
    if (uses_file(t))
        lay_out_files(t->scene);
    int descriptors = count_entries("/proc/self/fd");
    int files = count_entries(".");
    long in_use = heap_in_use();
    if (uses_file(t) && !(traits & UNOPENED))
        play_plainly(on, "{\"op\":\"stats\"}");

    t->mishap->start(nth < 0 ? 0 : nth);
    if (nth >= 0)
        stage_play(on, t->options, t->request, &out->call);
    if (t->mishap->effect == KILLS)
        play_plainly(on, CLOSE); /* So that a kill can also follow the answer. */
    out->chances = t->mishap->stop();

    if (t->backend->driver)
        look_back(t, on, nth > 0, out);
    mp_given_cache_drop_under(""); /* The process keeps these on purpose. */
    out->blocks_left = heap_in_use() - in_use;
    out->descriptors_left = count_entries("/proc/self/fd") - descriptors;
    out->files_left = count_entries(".") - files - (uses_file(t) && exists("backup.db"));
}

static void look_after_kill(const trial *t, long nth, outcome *out)
{
    look_back(t, &(stage){0}, nth > 0, out);
}

static int in_child(void (*part)(const trial *, long, outcome *), const trial *t, long nth,
                    outcome *out)
{
    int status = 0;
    pid_t child = fork_child();
    if (child == 0) {
        part(t, nth, out);
        _exit(0);
    }
    require(waitpid(child, &status, 0) == child);
    return status;
}

static void attempt(const trial *t, long nth, outcome *out)
{
    out->call.reply[0] = out->again.reply[0] = '\0';
    out->status = in_child(live, t, nth, out);
    if (t->mishap->effect == KILLS && nth > 0) {
        require(WIFSIGNALED(out->status) && WTERMSIG(out->status) == SIGKILL);
        out->status = in_child(look_after_kill, t, nth, out);
    }
}

static bool gives_away(const trial *t, const transcript *call)
{
    return strstr(call->reply, STAGE_KEY) ||
           (t->is_pinned && (strstr(call->reply, "Bystander") ||
                             strstr(call->requests, "Bystander") || strstr(call->requests, "ben")));
}

static const char *fault_in_store(bool was_acknowledged)
{
    if (struck->holds_lock)
        return "it kept the store locked";
    if (strcmp(struck->store.reply, whole->store.reply) != 0 &&
        (was_acknowledged || strcmp(struck->store.reply, untouched->store.reply) != 0))
        return "it left the store half changed";
    if (!strstr(struck->check.reply, "\"ok\":true") &&
        (was_acknowledged || !strstr(struck->check.reply, "erase has not finished")))
        return "the store fails its check";
    if (*struck->again.reply && is_failure(&struck->again) != is_failure(&whole->call))
        return "the next call failed";
    return NULL;
}

/* A refusal may lose some of its words, but not its code. A result may gain a warning. */
static bool is_as_good(const trial *t, const char *reply)
{
    const char *best = whole->call.reply;
    const char *words = strstr(best, strstr(best, "isError") ? "): " : "\"message\"");
    if (t->scene->traits & REFUSED)
        return strncmp(reply, best, words - best) == 0;
    bool only_warns = strstr(reply, "},\"warning\":") && !strncmp(reply, best, strlen(best) - 1);
    return !strcmp(reply, best) || only_warns ||
           (may_do_less(t) && strstr(reply, "\"degraded\":true"));
}

static void show_difference(const char *what, const char *expected, const char *actual)
{
    enum { BEFORE = 40 };
    size_t same = 0;
    while (expected[same] && expected[same] == actual[same])
        same++;
    size_t from = same > BEFORE ? same - BEFORE : 0;
    if (actual[same])
        (void)fprintf(stderr, "  %s: %.200s\n  and not: %.200s\n", what, actual + from,
                      expected + from);
}

static void show_fault(const trial *t, long nth, const char *fault)
{
    (void)fprintf(stderr, "%s, scene %d, %s%s: %s at %ld, %s\n", t->backend->name, t->scene_number,
                  t->scene->name, t->is_pinned ? ", pinned" : "", t->mishap->name, nth, fault);
    if (struck->status)
        return;
    show_difference("reply", whole->call.reply, struck->call.reply);
    show_difference("requests", whole->call.requests, struck->call.requests);
    if (t->backend->driver && strcmp(untouched->store.reply, struck->store.reply) != 0)
        show_difference("store", whole->store.reply, struck->store.reply);
}

/* NULL if the call did as it should. */
static const char *fault_of(const trial *t)
{
    const transcript *call = &struck->call;
    bool was_killed = t->mishap->effect == KILLS;
    bool is_reported = was_killed ? !*call->reply : strstr(call->reply, t->mishap->error) != NULL;
    if (struck->status)
        return "it crashed";
    if (gives_away(t, call))
        return "it gave away the key or left the pin";
    if (strncmp(call->requests, whole->call.requests, strlen(call->requests)) != 0 &&
        !may_do_less(t))
        return "it made another request";
    if (!is_reported && !is_as_good(t, call->reply))
        return "it gave another answer";
    if (!was_killed && (struck->blocks_left != untouched->blocks_left || struck->descriptors_left ||
                        struck->files_left != untouched->files_left))
        return "it leaked";
    if (is_reported && t->mishap->effect == FAILS_CLEANLY &&
        !strstr(call->reply, "the change is made") &&
        strcmp(struck->store.reply, untouched->store.reply) != 0)
        return "it failed, yet changed the store";
    return t->backend->driver ? fault_in_store(!is_reported) : NULL;
}

static bool is_supported(const scene *which, const mp_backend *backend)
{
    const mp_tool *tool = mp_tool_find(parsed(jsonf("'%s'", which->name)));
    const mp_operation *operation = mp_operation_find(tool ? tool->operation : which->name);
    return backend != &mp_postgres_backend &&
           !(which->traits & (backend->driver ? HOSTED_ONLY : OWN_ONLY)) &&
           (!operation || backend->steps[operation->op]);
}

/* A question with few chances is cheap enough for the short form too. */
static bool is_tried_whole(const trial *t)
{
    enum { FEW = 80 };
    return is_long() || (!strcmp(t->scene->kind, "ask") && whole->chances <= FEW);
}

/* The short form tries an even spread, which starts elsewhere for each scene. */
static int sweep(const trial *t, long *trials)
{
    enum { MOST_SHOWN = 2 };
    uint64_t seed = (uint64_t)t->scene_number;
    long stride = is_tried_whole(t) ? 1 : whole->chances / t->mishap->short_trials + 1;
    int faults = 0;
    for (long nth = 1 + draw(&seed, (int)stride); nth <= whole->chances; nth += stride) {
        attempt(t, nth, struck);
        ++*trials;
        const char *fault = fault_of(t);
        if (fault && faults++ < MOST_SHOWN)
            show_fault(t, nth, fault);
    }
    return faults;
}

/* Under a pin if the scene allows one, and when tried whole without one too. */
static int try_backend(trial t, const mishap *mishaps, size_t count, long *trials)
{
    int faults = 0;
    bool was_swept = false;
    for (int pins = 1; pins >= 0; pins--) {
        t.is_pinned = pins;
        t.options = scene_options(t.scene, t.backend, t.is_pinned);
        t.request = scene_request(t.scene, t.backend);
        t.mishap = mishaps;
        attempt(&t, 0, whole);
        require(whole->status == 0);
        if (is_failure(&whole->call) != !!(t.scene->traits & REFUSED))
            continue;
        if (whole->chances)
            attempt(&t, -1, untouched);
        for (; whole->chances && t.mishap < mishaps + count; t.mishap++) {
            if (t.mishap->effect == KILLS)
                attempt(&t, 0, whole); /* Which has more chances. */
            faults += sweep(&t, trials);
        }
        was_swept = true;
        if (!is_tried_whole(&t) || t.scene->traits & ON_DISK)
            break;
    }
    ck_assert_msg(was_swept, "%s on %s gave %.900s", t.scene->name, t.backend->name,
                  whole->call.reply);
    return faults;
}

void trials_run(int scene_number, unsigned traits, const mishap *mishaps, size_t count)
{
    scene played = scenes[scene_number];
    const scene *which = &played;
    played.traits |= traits;
    int faults = 0;
    long trials = 0;
    stage_set_up();
    untouched = shared_with_children();
    whole = shared_with_children();
    struck = shared_with_children();
    if (!(which->traits & FIRST_EVER)) {
        scenes_fill_store(&filled);
        inspect(&filled, true, untouched); /* So that no trial need prepare these statements. */
    }
    for (const mp_backend *const *backend = mp_backends; *backend; backend++) {
        if (is_supported(which, *backend))
            faults += try_backend((trial){scene_number, which, .backend = *backend}, mishaps, count,
                                  &trials);
    }
    printf("%s: %ld trials\n", which->name, trials);
    (void)fflush(stdout);
    ck_assert_msg(!faults, "%s: %d of %ld trials went wrong", which->name, faults, trials);
}
