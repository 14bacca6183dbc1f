/* context, profile and extract. */
#include <stdio.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/operation.h"
#include "cli/output.h"

static void print_reasons(const json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        const json_t *score = json_object_get(line, "score");
        print_inline(stderr, text_of(line, "text"));
        fputs("\n    ", stderr);
        print_inline(stderr, text_of(line, "why"));
        if (score)
            fprintf(stderr, "; score %.2f", json_number_value(score));
        fputc('\n', stderr);
    }
}

/* Standard output is what the model is given and no more. The library has left no control
 * character in it. */
void print_context(const json_t *result)
{
    const char *parts[] = {text_of(result, "profile"), text_of(result, "text")};
    bool is_empty = true;
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (parts[i] && *parts[i])
            printf("%s%s\n", is_empty ? "" : "\n", parts[i]);
        is_empty &= !parts[i] || !*parts[i];
    }
    if (is_empty)
        fputs("A model would be given nothing.\n", stderr);
    if (is_empty || !json_object_get(result, "lines") || fflush(stdout) != 0)
        return;
    fputs("\nWhy each line is there:\n", stderr);
    print_reasons(json_object_get(result, "profile_lines"));
    print_reasons(json_object_get(result, "lines"));
}

static void print_estimate(FILE *out, const json_t *result)
{
    long long turns = count_of(result, "pending");
    long long calls = count_of(result, "calls");
    fprintf(out, "%lld %s pending, for about %lld %s to the model.\n", turns,
            turns == 1 ? "turn is" : "turns are", calls, calls == 1 ? "call" : "calls");
}

static void describe_dry_run(const json_t *result)
{
    print_estimate(stdout, result);
}

static void describe_extracted(const json_t *result)
{
    fputs("Added ", stdout);
    print_count(count_of(result, "added"), "fact", "facts");
    printf(", replaced %lld and retracted %lld. ", count_of(result, "replaced"),
           count_of(result, "retracted"));
    print_count_line("Rejected ", count_of(result, "rejected"), "proposal", "proposals");
    if (count_of(result, "pending")) {
        print_count(count_of(result, "pending"), "turn is", "turns are");
        puts(" still pending.");
    }
}

static bool announce(cli_run *run)
{
    json_t *args = json_copy(run->args);
    json_t *estimate = set_member(run, args, "dry_run", json_true())
                           ? client_request(run, json_pack("{sssO}", "op", "extract", "args", args))
                           : NULL;
    if (estimate)
        print_estimate(stderr, estimate);
    json_decref(args);
    json_decref(estimate);
    return estimate != NULL;
}

bool command_extract(cli_run *run)
{
    if (is_set(run->args, "dry_run"))
        return report_operation(run, describe_dry_run);
    if (!json_object_get(run->options, "extractor"))
        return fail_usage(run, "extract needs --extractor-url and --extractor-model");
    return (run->json || announce(run)) && report_operation(run, describe_extracted);
}
