#include "cli/commands/copy_prune.h"

#include "cli/progress.h"

typedef struct {
    const copy_surplus *counted; /* NULL while it is being counted. */
    copy_surplus found;
    long long total;
} walk;

static bool compare(cli_run *run, const copy_ends *ends, void *context, json_t *part)
{
    walk *w = context;
    json_t *answer = copy_perform(run, ends, ends->source, "copy_out", "copy_out",
                                  json_pack("{sO}", "compare", part));
    json_t *erasure = json_object_get(answer, "part");
    bool ok = answer != NULL;
    w->found.memories += count_of(answer, "memories");
    w->found.domains += count_of(answer, "domains");
    w->found.keys += count_of(answer, "keys");
    w->found.secrets += count_of(answer, "secrets");
    w->found.spared += count_of(answer, "spared");
    w->found.shared += count_of(answer, "shared");
    if (erasure && w->counted) {
        json_t *outcome =
            copy_perform(run, ends, ends->target, "copy_in", "copy_in",
                         json_pack("{sOsIsb}", "part", erasure, "shared", w->counted->shared,
                                   "rehearse", is_set(run->flags, "dry_run")));
        ok = outcome != NULL;
        json_decref(outcome);
    }
    json_decref(answer);
    progress_show(w->counted ? "pruning" : "comparing",
                  w->found.memories + w->found.spared + w->found.shared, w->total);
    return ok;
}

static bool walk_target(cli_run *run, const copy_ends *ends, walk *w)
{
    return copy_each_part(run, ends, ends->target, "list", &w->total, compare, w);
}

bool copy_count_surplus(cli_run *run, const copy_ends *ends, copy_surplus *found)
{
    walk w = {0};
    bool ok = !json_object_get(ends->plan, "list") || walk_target(run, ends, &w);
    *found = w.found;
    return ok;
}

bool copy_prune(cli_run *run, const copy_ends *ends, const copy_surplus *found)
{
    return walk_target(run, ends, &(walk){.counted = found});
}
