/* `mempin copy`: carries parts from one client to another, and counts them. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/commands/copy_prune.h"
#include "cli/output.h"
#include "cli/progress.h"

enum { MAX_PROBLEMS = 10 };

typedef struct {
    long long copied, duplicates, skipped, refused;
} tally;

/* One reading of the whole source. */
typedef struct {
    const char *phase;
    bool is_dry_run;
    long long total; /* The source's own count of its memories, or 0. */
    long long read;
    tally memories;
    tally others;
    long long keys, rooms, secrets, extra, merged;
    json_t *problems;
} pass;

static bool count_outcome(cli_run *run, pass *p, const json_t *part, const json_t *outcome)
{
    const char *kind = text_of(part, "kind");
    const json_t *problems = json_object_get(outcome, "problems");
    long long held = count_of(outcome, "copied") + count_of(outcome, "duplicates");
    tally *t = same_text(kind, "memories") ? &p->memories : &p->others;
    t->copied += count_of(outcome, "copied");
    t->duplicates += count_of(outcome, "duplicates");
    t->skipped += count_of(outcome, "skipped");
    t->refused += count_of(outcome, "refused");
    p->read += t == &p->memories ? (long long)json_array_size(json_object_get(part, "items")) : 0;
    p->keys += same_text(kind, "keys") ? held : 0;
    p->rooms += same_text(kind, "rooms") ? held : 0;
    p->secrets += same_text(kind, "secrets") ? held : 0;
    p->merged += count_of(outcome, "merged");
    p->extra += count_of(outcome, "extra");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        if (json_array_size(p->problems) < MAX_PROBLEMS &&
            json_array_append(p->problems, json_array_get(problems, i)) != 0)
            return fail_no_memory(run);
    }
    return true;
}

static bool copy_part(cli_run *run, const copy_ends *ends, void *context, json_t *part)
{
    pass *p = context;
    json_t *outcome = copy_perform(run, ends, ends->target, "copy_in", "copy_in",
                                   json_pack("{sOsb}", "part", part, "rehearse", p->is_dry_run));
    bool ok = outcome && count_outcome(run, p, part, outcome);
    json_decref(outcome);
    progress_show(p->phase, p->read, p->total);
    return ok;
}

static bool make_pass(cli_run *run, const copy_ends *ends, pass *p)
{
    return ((p->problems = json_array()) != NULL || fail_no_memory(run)) &&
           copy_each_part(run, ends, ends->source, "copy_out", &p->total, copy_part, p);
}

/* What a second reading would copy is missing from the target. */
static bool check_count(cli_run *run, const pass *p, bool is_second)
{
    long long expected = p->total > p->read ? p->total : p->read;
    long long found = p->memories.duplicates + (is_second ? 0 : p->memories.copied);
    long long other = p->others.refused + (is_second ? p->others.copied : 0);
    expected -= p->memories.skipped;
    if (found >= expected && !other)
        return true;
    const char *advice = "the source changed meanwhile, so run the copy again";
    if (json_array_size(p->problems))
        advice = "deal with those that were refused, and run the copy again";
    else if (!is_second)
        advice = "the source listed fewer than it counts, so copy each missing domain by its name";
    for (size_t i = 0; !run->json && i < json_array_size(p->problems); i++) {
        fputs("  - ", stderr);
        print_lines(stderr, json_string_value(json_array_get(p->problems, i)), "    ");
    }
    fail(run, "incomplete", "the target %s %lld of the source's %lld memories%s; %s",
         is_set(run->flags, "dry_run") ? "would have" : "has", found, expected,
         other ? ", and not all of its keys, rooms and secrets" : "", advice);
    json_object_set(run->error, "problems", p->problems);
    return false;
}

static void describe_others(const pass *p, const char *verb)
{
    if (!p->keys && !p->rooms && !p->secrets)
        return;
    printf("The target %s the source's ", verb);
    print_count(p->keys, "key, ", "keys, ");
    print_count(p->rooms, "room and ", "rooms and ");
    print_count(p->secrets, "secret.\n", "secrets.\n");
}

/* What was removed from the target, or else what only the target has. */
typedef struct {
    copy_surplus removed, extra;
} difference;

static bool is_any(const copy_surplus *s)
{
    return s->memories || s->domains || s->keys || s->secrets;
}

static void print_surplus(const copy_surplus *s)
{
    print_count(s->memories, "memory", "memories");
    if (s->domains) {
        fputs(" (with ", stdout);
        print_count(s->domains, "whole domain)", "whole domains)");
    }
    if (s->keys || s->secrets) {
        fputs(", ", stdout);
        print_count(s->keys, "key and ", "keys and ");
        print_count(s->secrets, "secret", "secrets");
    }
}

static void describe_difference(const copy_ends *ends, const pass *p, const difference *d)
{
    if (is_any(&d->removed)) {
        fputs(p->is_dry_run ? "Would remove " : "Removed ", stdout);
        print_surplus(&d->removed);
        puts(" that the source lacks.");
    }
    if (is_any(&d->extra)) {
        fputs("The target also holds ", stdout);
        print_surplus(&d->extra);
        puts(" that the source lacks, and may have erased.");
        if (json_object_get(ends->plan, "list"))
            puts("To remove them, add --prune.");
    }
    if (d->extra.spared) {
        fputs("The target keeps ", stdout);
        print_count(d->extra.spared, "memory", "memories");
        puts(" of accounts or rooms that the source never had.");
    }
}

static void describe(const copy_ends *ends, const pass *p, const difference *d)
{
    fputs(p->is_dry_run ? "Would copy " : "Copied ", stdout);
    print_count(p->memories.copied, "memory", "memories");
    if (p->memories.duplicates)
        printf(", and found %lld there already", p->memories.duplicates);
    puts(".");
    if (!p->read)
        puts("The source has none there; check its --account and --domain.");
    if (p->memories.skipped)
        printf("Left out %lld as superseded.\n", p->memories.skipped);
    describe_others(p, p->is_dry_run ? "would have" : "has");
    describe_difference(ends, p, d);
    puts(p->is_dry_run ? "Nothing was written." : "The count agrees with the source's.");
    print_field("Source: ", json_string_value(ends->from), "\n");
    print_field("Target: ", json_string_value(ends->to), "\n");
}

static bool report(cli_run *run, const copy_ends *ends, const pass *p, const difference *d)
{
    if (!run->json) {
        describe(ends, p, d);
        return true;
    }
    json_t *result = json_pack(
        "{sIsIsIsIsIsIsIs{sIsIsIsI}sIsIsIsOsbsOsO}", "copied", p->memories.copied, "duplicates",
        p->memories.duplicates, "skipped", p->memories.skipped, "extra",
        d->extra.memories + d->extra.spared, "extra_domains", d->extra.domains, "extra_keys",
        d->extra.keys, "extra_secrets", d->extra.secrets, "removed", "memories",
        d->removed.memories, "domains", d->removed.domains, "keys", d->removed.keys, "secrets",
        d->removed.secrets, "keys", p->keys, "rooms", p->rooms, "secrets", p->secrets,
        "left_behind", json_object_get(ends->plan, "left_behind"), "dry_run", p->is_dry_run,
        "store", ends->from, "to_store", ends->to);
    if (!result)
        return fail_no_memory(run);
    print_json_line(result);
    json_decref(result);
    return true;
}

/* With a service as the source, only the domains that it lists can be compared. A memory of the
 * target's own that one of the source's was merged into is not extra. */
static difference difference_of(const cli_run *run, const copy_ends *ends, const pass *p,
                                copy_surplus found)
{
    if (is_set(run->flags, "prune"))
        return (difference){.removed = found, .extra.spared = found.spared};
    if (!json_object_get(ends->plan, "list"))
        return (difference){.extra.memories = p->extra};
    found.memories = found.memories > p->merged ? found.memories - p->merged : 0;
    return (difference){.extra = found};
}

static bool announce(cli_run *run, const json_t *losses)
{
    if (run->json || !json_array_size(losses))
        return true;
    puts("This does not carry over:");
    for (size_t i = 0; i < json_array_size(losses); i++)
        printf("  - %s.\n", json_string_value(json_array_get(losses, i)));
    return flush_output(run);
}

static bool copy(cli_run *run, const copy_ends *ends)
{
    bool is_dry = is_set(run->flags, "dry_run");
    bool verifies = !is_dry && is_set(ends->plan, "can_verify");
    pass first = {.phase = is_dry ? "reading" : "copying", .is_dry_run = is_dry};
    pass second = {.phase = "checking", .is_dry_run = true};
    const pass *last = verifies ? &second : &first;
    progress_enable();
    /* Erasures go first, so that what has since taken their place can be stored. */
    copy_surplus found = {0};
    bool ok = announce(run, json_object_get(ends->plan, "left_behind")) &&
              copy_count_surplus(run, ends, &found) &&
              (!is_set(run->flags, "prune") || copy_prune(run, ends, &found)) &&
              make_pass(run, ends, &first) && (!verifies || make_pass(run, ends, &second)) &&
              check_count(run, last, verifies);
    difference d = difference_of(run, ends, &first, found);
    ok = ok && report(run, ends, &first, &d);
    json_decref(first.problems);
    json_decref(second.problems);
    return ok;
}

bool command_copy(cli_run *run)
{
    copy_ends ends = {0};
    bool ok = copy_open(run, &ends) && copy(run, &ends);
    copy_close(run, &ends);
    return ok;
}
