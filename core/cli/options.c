#include "cli/options.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/paths.h"
#include "server/parse.h"

#define ROOM_PREFIX "xroom:"

/* An option as it was written. `text` is "" for a flag. */
typedef struct {
    const char *name;
    const char *text;
} mention;

typedef struct {
    cli_run *run;
    char **next; /* The words not yet read, ending in NULL. */
    mention *mentions;
    size_t count;
} parser;

static json_t *split_names(const char *text)
{
    if (strcmp(text, "all") == 0)
        return json_string(text);
    json_t *names = json_array();
    while (names && *(text += strspn(text, ", "))) {
        size_t size = strcspn(text, ", ");
        if (json_array_append_new(names, json_stringn(text, size)) != 0) {
            json_decref(names);
            return NULL;
        }
        text += size;
    }
    return names;
}

static bool store_option(cli_run *run, const cli_option *option, const char *text)
{
    json_t *targets[] = {[FOR_CLIENT] = run->options,
                         [FOR_EMBEDDER] = run->embedder,
                         [FOR_EXTRACTOR] = run->extractor,
                         [FOR_OPERATION] = run->args,
                         [FOR_PROGRAM] = run->flags};
    json_t *target = targets[option->target];
    json_t *value = NULL;
    switch (option->type) {
    case AS_FLAG:
    case AS_NEGATION:
        value = json_boolean(option->type == AS_FLAG);
        break;
    case AS_TEXT:
        value = json_string(text);
        break;
    case AS_STDIN:
        value = read_text(run, text);
        break;
    case AS_ROOM: /* People have the address to hand, since that is what --domain takes. */
        value = json_string(
            text + (strncmp(text, ROOM_PREFIX, strlen(ROOM_PREFIX)) ? 0 : strlen(ROOM_PREFIX)));
        break;
    case AS_FILE:
        value = read_path(run, text, option->name);
        break;
    case AS_NAMES:
        value = split_names(text);
        break;
    case AS_INTEGER: {
        char *end = NULL;
        errno = 0;
        long long number = strtoll(text, &end, 10);
        if (errno || end == text || *end)
            return fail_usage(run, "%s needs a whole number", option->name);
        value = json_integer(number);
        break;
    }
    case AS_NUMBER: {
        char *end = NULL;
        double number = strtod(text, &end);
        if (end == text || *end || !isfinite(number))
            return fail_usage(run, "%s needs a number, such as 0.5", option->name);
        value = json_real(number);
        break;
    }
    case AS_JSON:
        value = parse_text(text, strlen(text));
        if (!json_is_object(value)) {
            json_decref(value);
            return fail_usage(run, "%s needs a JSON object, such as '{\"source\":\"crm\"}'",
                              option->name);
        }
        break;
    case AS_REPEATED:
        value = json_object_get(target, option->key);
        value = value ? json_incref(value) : json_array();
        if (json_array_append_new(value, json_string(text)) != 0) {
            json_decref(value);
            return fail_no_memory(run);
        }
        break;
    }
    return set_member(run, target, option->key, value);
}

bool store_operands(cli_run *run)
{
    const cli_option *operand = run->command->operands;
    for (size_t i = 0; i < run->operand_count; i++) {
        if (!store_option(run, operand, run->operands[i]))
            return false;
        operand += operand->type != AS_REPEATED;
    }
    return true;
}

const cli_option *find_option(const cli_option *options, const char *name)
{
    size_t size = strcspn(name, "=");
    for (; options && options->name; options++) {
        if (strlen(options->name) == size && memcmp(options->name, name, size) == 0)
            return options;
    }
    return NULL;
}

static const cli_option *find_in_any_command(const char *name)
{
    const cli_option *option = find_option(general_options, name);
    for (const cli_command *row = next_command(NULL); row && !option; row = next_command(row))
        option = find_option(row->options, name);
    return option;
}

static bool is_given(const parser *p, const char *name)
{
    for (size_t i = 0; i < p->count; i++) {
        if (strcmp(p->mentions[i].name, name) == 0)
            return true;
    }
    return false;
}

/* No message repeats a value, which may be a key or a connection string. */
static bool read_option(parser *p, const char *word)
{
    if (strcmp(word, "-h") == 0)
        word = "--help";
    size_t size = strcspn(word, "=");
    const cli_option *option = find_in_any_command(word);
    if (!option && strspn(word, "-abcdefghijklmnopqrstuvwxyz_") == size)
        return fail_usage(p->run, "unknown option %.*s", (int)size, word);
    if (!option)
        return fail_usage(p->run, "unknown option; put -- before text that starts with a dash");

    if (is_given(p, option->name) && option->type != AS_REPEATED && option->placeholder)
        return fail_usage(p->run, "%s is given twice", option->name);
    if (!option->placeholder && word[size])
        return fail_usage(p->run, "%s takes no value", option->name);
    /* With an unset $USER_ID, `--domain $USER_ID --json` must not pin the domain "--json". */
    if (option->placeholder && !word[size] && (!*p->next || strncmp(*p->next, "--", 2) == 0))
        return fail_usage(p->run, "%s needs a value: %s=%s", option->name, option->name,
                          option->placeholder);
    const char *text = word[size] ? word + size + 1 : option->placeholder ? *p->next++ : "";
    p->mentions[p->count++] = (mention){option->name, text};
    bool is_general = find_option(general_options, word) != NULL;
    return !is_general || store_option(p->run, option, text);
}

static bool read_operand(parser *p, const char *word)
{
    cli_run *run = p->run;
    if (run->command) {
        if (run->operand_count < MAX_OPERANDS)
            run->operands[run->operand_count] = word;
        run->operand_count++;
        return true;
    }
    if (strcmp(word, "help") == 0)
        return read_option(p, "--help");
    if (!run->group && is_group(word)) {
        run->group = word;
        return true;
    }
    run->command = find_command(run->group, word);
    run->needs_store = run->command && run->command->needs_store;
    run->needs_certainty = run->command && run->command->needs_certainty;
    if (!run->command && run->group) /* The word may be a secret or a code. */
        return fail_usage(run, "%s has no such command", run->group);
    return run->command || fail_usage(run, "unknown command '%s'", word);
}

/* Once the command is known, since it says what each means. */
static bool store_own_options(const parser *p)
{
    cli_run *run = p->run;
    for (const mention *given = p->mentions; given < p->mentions + p->count; given++) {
        const cli_option *option = find_option(run->command->options, given->name);
        if (!option && !find_option(general_options, given->name))
            return fail_usage(run, "%s does not take %s", run->command->name, given->name);
        if (option && !store_option(run, option, given->text))
            return false;
    }
    return true;
}

static bool check_operands(cli_run *run)
{
    const cli_command *command = run->command;
    size_t least = 0;
    size_t most = 0;
    for (const cli_option *operand = command->operands; operand && operand->name; operand++) {
        least += operand->is_required;
        most = operand->type == AS_REPEATED ? MAX_OPERANDS : most + 1;
    }
    if (run->operand_count < least)
        return fail_usage(run, "%s needs %s", command->name, command->usage);
    if (run->operand_count <= most)
        return true;
    if (command->excess)
        return fail_usage(run, "%s", command->excess);
    if (!most)
        return fail_usage(run, "%s takes options only", command->name);
    if (run->operand_count > MAX_OPERANDS)
        return fail_usage(run, "give at most %d arguments", MAX_OPERANDS);
    return fail_usage(run, "%s takes only %s; put quotes around text with spaces", command->name,
                      command->usage);
}

static bool check_required(const parser *p)
{
    const cli_command *command = p->run->command;
    for (const cli_option *option = command->options; option && option->name; option++) {
        if (!option->is_required || is_given(p, option->name))
            continue;
        if (!option->placeholder)
            return fail_usage(p->run, "%s cannot be undone; add %s to confirm", command->name,
                              option->name);
        return fail_usage(p->run, "%s needs %s. %.*s", command->name, option->name,
                          (int)strcspn(option->summary, ";\n"), option->summary);
    }
    return true;
}

static bool read_words(parser *p)
{
    cli_run *run = p->run;
    bool options_ended = false;
    while (*p->next) {
        const char *word = *p->next++;
        bool is_option = !options_ended && word[0] == '-' && word[1];
        if (is_option && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!(is_option ? read_option(p, word) : read_operand(p, word)))
            return false;
    }
    if (is_given(p, "--help") || is_given(p, "--version"))
        return true;
    if (!run->command && run->group)
        return fail_usage(run, "%s needs a command, such as list", run->group);
    if (!run->command)
        return fail_usage(run, "name a command, such as write or search");
    return store_own_options(p) && check_operands(run) && check_required(p);
}

bool parse_command_line(cli_run *run, int argc, char **argv)
{
    /* Look ahead, since --json also governs an error in the words before it. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        run->json |= strcmp(argv[i], "--json") == 0;
    for (int i = 1; i < argc; i++) {
        if (!is_utf8(argv[i], strlen(argv[i])))
            return fail_usage(run, "argument %d is not UTF-8; convert it, as with iconv", i);
    }

    parser p = {run, argv + (argc > 0), .mentions = calloc((size_t)argc + 1, sizeof(mention))};
    bool ok = p.mentions ? read_words(&p) : fail_no_memory(run);
    free(p.mentions);
    return ok;
}
