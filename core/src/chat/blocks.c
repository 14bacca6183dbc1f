/* Blocks in tags that a host or a model adds to a message. People also write about such tags, so a
 * block is one that stands apart from the sentences, and is not inside code. */
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "chat/cuts.h"

enum {
    IS_REASONING = 1, /* Only a model writes it. It may be cut short, or opened by the prompt. */
    LEADS = 2,        /* Ordinary XML has this name too, so it counts only at a message's start. */
    IS_TAG = 4,       /* Its opening goes on to a '>'. */
};

typedef struct {
    const char *opening;
    const char *closing;
    unsigned traits;
} kind;

/* clang-format off */
#define TAG(name, traits) {"<" name, "</" name ">", IS_TAG | (traits)}
static const kind kinds[] = {
    /* Claude Code */
    TAG("system-reminder", 0), TAG("command-name", 0), TAG("command-message", 0),
    TAG("command-contents", 0), TAG("local-command-stdout", 0), TAG("local-command-stderr", 0),
    TAG("local-command-caveat", 0), TAG("bash-input", 0), TAG("bash-stdout", 0),
    TAG("bash-stderr", 0), TAG("user-prompt-submit-hook", 0), TAG("session-start-hook", 0),
    TAG("ide_selection", 0), TAG("ide_opened_file", 0), TAG("ide_diagnostics", 0),
    TAG("new-diagnostics", 0), TAG("task-notification", 0), TAG("teammate-message", 0),
    TAG("available-deferred-tools", 0), {"[Request interrupted by user", "]", LEADS},
    /* Codex */
    TAG("environment_context", 0), TAG("permissions instructions", 0), TAG("turn_aborted", 0),
    TAG("user_shell_command", 0), TAG("subagent_notification", 0), TAG("user_instructions", LEADS),
    {"# AGENTS.md instructions for ", "</INSTRUCTIONS>", LEADS},
    /* Cursor, Cline, Copilot, Gemini CLI, Kiro and Windsurf */
    TAG("system_reminder", 0), TAG("cursor_rules_context", 0),
    TAG("open_and_recently_viewed_files", 0), TAG("attached_files", LEADS),
    TAG("additional_data", LEADS), TAG("environment_details", 0), TAG("reminderInstructions", 0),
    TAG("editorContext", 0), TAG("session_context", LEADS), TAG("hook_context", 0),
    TAG("EnvironmentContext", 0), TAG("ADDITIONAL_METADATA", 0), TAG("EPHEMERAL_MESSAGE", 0),
    /* What other memories recalled */
    TAG("relevant-memories", 0), TAG("memory-context", 0), TAG("supermemory-context", 0),
    TAG("claude-mem-context", 0),
    /* Models */
    TAG("think", IS_REASONING), TAG("thinking", IS_REASONING), TAG("seed:think", IS_REASONING),
    TAG("antThinking", IS_REASONING), TAG("thought", IS_REASONING | LEADS),
    TAG("reasoning", IS_REASONING | LEADS), TAG("scratchpad", IS_REASONING | LEADS),
    {"[THINK]", "[/THINK]", IS_REASONING}, {"◁think▷", "◁/think▷", IS_REASONING},
    {"<|begin_of_thought|>", "<|end_of_thought|>", IS_REASONING},
    {"<|channel|>analysis", "<|channel|>final<|message|>", IS_REASONING},
};
/* clang-format on */

typedef struct {
    mp_cutter *cutter;
    const char *end;
    const char *first_word; /* Of what is kept. The blocks before it lead the message. */
    /* By kind, so that no stretch is searched twice: the next closing, or `end` if there is none.
     */
    const char *closings[MP_COUNT(kinds)];
    bool was_opened[MP_COUNT(kinds)];
} scan;

static const char *past_gaps(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* The end of `word`, if that stands here in any case. */
static const char *past(const char *text, const char *word)
{
    return *text == *word && strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word)
                                                                        : NULL;
}

static const char *past_attributes(const char *text)
{
    enum { LONGEST = 500 };
    const char *at = text;
    while (*text == ' ' && at - text < LONGEST && !strchr("<>\n", *at))
        at++;
    return *at == '>' && at[-1] != '/' ? at + 1 : NULL;
}

static const char *past_opening(const char *text, const kind *block)
{
    const char *after = past(text, block->opening);
    return after && block->traits & IS_TAG ? past_attributes(after) : after;
}

static bool ends_line(const char *text)
{
    return strchr("\r\n", text[strspn(text, " \t")]) != NULL;
}

static bool follows_sentence(const scan *s, const char *at)
{
    static const char *const ends[] = {"\n", ".", "!", "?", "。", "！", "？", "؟", "।"};
    const char *start = s->cutter->rest;
    while (at > start && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    for (size_t i = 0; i < MP_COUNT(ends); i++) {
        if ((size_t)(at - start) >= strlen(ends[i]) &&
            mp_text_starts_with(at - strlen(ends[i]), ends[i]))
            return true;
    }
    return at == start;
}

static const char *find_closing(scan *s, size_t index, const char *from)
{
    const char *closing = kinds[index].closing;
    const char **at = &s->closings[index];
    if (!*at || *at < from) {
        for (*at = from; **at; ++*at) {
            const char *after = past(*at, closing);
            if (after && !(strchr("`\"'", (*at)[-1]) && (*at)[-1] == *after))
                break;
        }
    }
    return *at < s->end ? *at : NULL;
}

static bool opens_again(const kind *block, const char *at, const char *end)
{
    while (at < end && !past_opening(at, block))
        at++;
    return at < end;
}

/* Where the block ends that opens at `at`, or NULL if its tag is only spoken of. */
static const char *block_end(scan *s, size_t index, const char *at, const char *inside)
{
    const kind *block = &kinds[index];
    bool leads = at == s->first_word;
    bool starts_line = leads || at == s->cutter->rest || at[-1] == '\n';
    /* As in "<think> tags are" or "what is <think>?". */
    bool reads_as_word = !ends_line(inside) && strchr(" ,.?:;)\"'", *inside);
    if (block->traits & LEADS && !leads)
        return NULL;
    const char *closing = find_closing(s, index, inside);
    if (!closing) {
        bool is_cut_short = block->traits & IS_REASONING && follows_sentence(s, at) &&
                            (!reads_as_word || (starts_line && *inside == ' ' &&
                                                !(inside[1] >= 'a' && inside[1] <= 'z')));
        return is_cut_short ? s->end : NULL;
    }
    const char *end = closing + strlen(block->closing);
    if (starts_line && !reads_as_word)
        return end;
    if (opens_again(block, inside, closing))
        return NULL;
    if (reads_as_word)
        return follows_sentence(s, at) && (ends_line(end) || follows_sentence(s, closing)) ? end
                                                                                           : NULL;
    bool stands_apart = follows_sentence(s, at) || ends_line(inside) || ends_line(end);
    return stands_apart ? end : NULL;
}

/* Many chat templates open the reasoning themselves, so that the answer has only its closing. */
static const char *unopened_end(const scan *s, size_t index, const char *at)
{
    const char *end = past(at, kinds[index].closing);
    if (!end || (kinds[index].traits & (IS_REASONING | LEADS)) != IS_REASONING ||
        s->was_opened[index])
        return NULL;
    bool stands_apart =
        follows_sentence(s, at) ||
        (at[-1] != ' ' && !(strchr("\"'", at[-1]) && at[-1] == *end) && at[-1] != '(');
    return stands_apart ? end : NULL;
}

/* Past a fenced block or a span of code. One that is never closed is none. */
static const char *past_code(const char *at)
{
    char fence[] = {*at, *at, *at, 0};
    const char *inside = at + strspn(at, fence);
    const char *closing = inside - at >= 3 ? strstr(inside, fence)
                          : *at == '`'     ? strpbrk(inside, "`\n")
                                           : NULL;
    return closing && *closing == *at ? closing + strspn(closing, fence) : inside;
}

/* Returns where to read on. */
static const char *read_mark(scan *s, const char *at, mp_voice voice)
{
    for (size_t i = 0; i < MP_COUNT(kinds); i++) {
        if (kinds[i].traits & IS_REASONING && voice != MP_BY_MODEL)
            continue;
        const char *inside = past_opening(at, &kinds[i]);
        const char *end = inside ? block_end(s, i, at, inside) : unopened_end(s, i, at);
        s->was_opened[i] |= inside != NULL;
        if (!end)
            continue;
        if (!inside) {
            mp_buf_truncate(s->cutter->out, 0);
            s->cutter->rest = s->first_word = at;
        }
        mp_cut(s->cutter, at, end);
        if (at == s->first_word)
            s->first_word = past_gaps(s->cutter->rest);
        return s->cutter->rest;
    }
    return at + 1;
}

void mp_cut_blocks(mp_cutter *cutter, mp_voice voice)
{
    static const char marks[] = "`~<[#\xE2"; /* The last is the first byte of ◁. */
    const char *at = cutter->rest;
    scan s = {cutter, .end = at + strlen(at), .first_word = past_gaps(at)};
    while ((at = strpbrk(at, marks)))
        at = *at == '`' || *at == '~' ? past_code(at) : read_mark(&s, at, voice);
}

/* Of the element that starts here: its end, or NULL. */
static const char *past_element(const char *at, const char **inside, const char **closing)
{
    enum { LONGEST_NAME = 64 };
    size_t size = *at == '<' ? strcspn(at + 1, " \t\r\n<>/") : 0;
    char tag[LONGEST_NAME + sizeof "</>"] = "</";
    if (!size || size > LONGEST_NAME || !(*inside = past_attributes(at + 1 + size)))
        return NULL;
    memcpy(tag + 2, at + 1, size);
    tag[2 + size] = '>';
    *closing = strstr(*inside, tag);
    return *closing ? *closing + strlen(tag) : NULL;
}

/* Some hosts send a row of elements, one of which holds what the user typed. */
void mp_cut_envelope(mp_cutter *cutter, mp_voice voice)
{
    static const char *const wrappers[] = {"<user_query>", "<userRequest>", "<user_request>",
                                           "<command-args>", "<user-memory-input>"};
    const char *words = NULL;
    const char *words_end = NULL;
    const char *at = past_gaps(cutter->rest);
    while (*at && voice == MP_BY_USER) {
        const char *inside = NULL;
        const char *closing = NULL;
        const char *end = past_element(at, &inside, &closing);
        if (!end)
            return;
        for (size_t i = 0; i < MP_COUNT(wrappers); i++) {
            if (!past(at, wrappers[i]))
                continue;
            if (words)
                return; /* A list of them is the user's own data. */
            words = inside;
            words_end = closing;
        }
        at = past_gaps(end);
    }
    if (words) {
        mp_buf_add(cutter->out, words, (size_t)(words_end - words));
        cutter->rest = at;
    }
}
