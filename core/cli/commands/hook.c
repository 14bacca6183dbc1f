/* `mempin hook`: one event of Claude Code or Codex, whose sessions are threads. */
#include <sodium.h>
#include <stdio.h>

#include "cli/client.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/signals.h"
#include "server/parse.h"

enum { LIFE_SECONDS = 4, TURNS_READ = 6 };

typedef struct {
    cli_run *run;
    const json_t *event;
    const char *thread;
} hook;

/* Takes `args`. */
static json_t *operate(const hook *h, const char *operation, json_t *args)
{
    return client_request(h->run, json_pack("{ssso}", "op", operation, "args", args));
}

/* Takes `args`. */
static bool add_context(const hook *h, json_t *args)
{
    json_t *context = operate(h, "session_context", args);
    json_t *text = json_object_get(context, "text");
    json_t *reply =
        json_pack("{s{sOsO}}", "hookSpecificOutput", "hookEventName",
                  json_object_get(h->event, "hook_event_name"), "additionalContext", text);
    if (reply && json_string_length(text))
        print_json_line(reply);
    json_decref(reply);
    json_decref(context);
    return reply ? flush_output(h->run) : fail_no_memory(h->run);
}

static bool start_session(const hook *h)
{
    return add_context(h, json_pack("{sssb}", "thread", h->thread, "restart",
                                    !same_text(text_of(h->event, "source"), "resume")));
}

/* The session's last turns, as messages with their ids. */
static json_t *find_turns(const hook *h)
{
    json_t *page =
        operate(h, "recent",
                json_pack("{sssssi}", "thread", h->thread, "kind", "turn", "limit", TURNS_READ));
    const json_t *items = json_object_get(page, "items");
    json_t *turns = page ? json_array() : NULL;
    for (size_t i = json_array_size(items); turns && i-- > 0;) {
        const json_t *turn = json_array_get(items, i);
        json_t *message =
            json_pack("{sOsOsO}", "role", json_object_get(turn, "speaker"), "text",
                      json_object_get(turn, "content"), "id", json_object_get(turn, "id"));
        if (json_array_append_new(turns, message) != 0) {
            json_decref(turns);
            turns = NULL;
        }
    }
    json_decref(page);
    if (!turns)
        fail_no_memory(h->run);
    return turns;
}

/* With an id, a second "yes" is a turn of its own, and an event that comes twice is one. Codex
 * gives one id to all the prompts of a turn, so their words count too. */
static json_t *name_prompt(const hook *h, const json_t *last_turn)
{
    const char *places[] = {text_of(h->event, "prompt_id"), text_of(h->event, "turn_id"),
                            text_of(last_turn, "id"), ""};
    const char *const *place = places;
    const json_t *prompt = json_object_get(h->event, "prompt");
    unsigned char hash[crypto_hash_sha256_BYTES];
    char digits[2 * sizeof hash + 1];
    while (!*place)
        place++;
    crypto_hash_sha256(hash, (const unsigned char *)json_string_value(prompt),
                       json_string_length(prompt));
    return json_sprintf("%.100s/%s", *place,
                        sodium_bin2hex(digits, sizeof digits, hash, sizeof hash));
}

/* `message` and `answer` may be NULL. With no history, nothing is ever taken for an edit. */
static bool capture(const hook *h, json_t *turns, json_t *message, json_t *answer)
{
    json_t *done = operate(h, "capture",
                           json_pack("{s[O*]sO*sOss}", "messages", message, "answer", answer,
                                     "stored", turns, "thread", h->thread));
    json_decref(done);
    return done != NULL;
}

/* Recall comes first, since only capture may have to wait for another writer. A prompt is a repeat
 * when the user sends again what they have interrupted. */
static bool take_prompt(const hook *h, json_t *turns)
{
    json_t *prompt = json_object_get(h->event, "prompt");
    const json_t *last = json_array_get(turns, json_array_size(turns) - 1);
    bool is_repeat = same_text(text_of(last, "role"), "user") &&
                     json_equal(json_object_get(last, "text"), prompt);
    json_t *message =
        json_pack("{sssOso}", "role", "user", "text", prompt, "id", name_prompt(h, last));
    json_t *messages = json_copy(turns);
    bool ok = (message && (is_repeat || json_array_append(messages, message) == 0)) ||
              fail_no_memory(h->run);
    bool has_recalled =
        ok && add_context(h, json_pack("{sssO}", "thread", h->thread, "messages", messages));
    ok = ok && (is_repeat || capture(h, turns, message, NULL));
    json_decref(messages);
    json_decref(message);
    return ok && has_recalled;
}

static bool is_event(const json_t *event, const char *name)
{
    return same_text(text_of(event, "hook_event_name"), name);
}

/* A timer, another agent or the host itself may submit a prompt too. */
static bool is_from_person(const json_t *event)
{
    const char *source = text_of(event, "source");
    return !source || same_text(source, "user") || same_text(source, "sdk");
}

/* The event's folder follows the agent's `cd`, and Claude Code's variable does not. */
static bool choose_project(cli_run *run, const json_t *event)
{
    const char *folder =
        same_text(run->operands[0], "claude-code") ? variable("CLAUDE_PROJECT_DIR") : NULL;
    folder = folder ? folder : text_of(event, "cwd");
    return text_of(run->options, "domain") || text_of(run->flags, "project") ||
           set_member(run, run->flags, "project", json_string_nocheck(folder ? folder : "."));
}

static bool handle(cli_run *run, const json_t *event)
{
    hook h = {run, event, text_of(event, "session_id")};
    if (!h.thread || !text_of(event, "hook_event_name"))
        return fail(run, "invalid_argument",
                    "standard input must be a hook's event: JSON with a session_id and a "
                    "hook_event_name");
    bool is_prompt =
        is_event(event, "UserPromptSubmit") && text_of(event, "prompt") && is_from_person(event);
    bool is_answer = is_event(event, "Stop") && text_of(event, "last_assistant_message");
    if (text_of(event, "agent_id") || !(is_prompt || is_answer || is_event(event, "SessionStart")))
        return true;
    if (!choose_project(run, event) || !client_open(run))
        return false;
    if (!is_prompt && !is_answer)
        return start_session(&h);
    /* Nothing is printed for an answer, since that would make the model go on. */
    json_t *turns = find_turns(&h);
    bool ok = turns && (is_prompt ? take_prompt(&h, turns)
                                  : capture(&h, turns, NULL,
                                            json_object_get(event, "last_assistant_message")));
    json_decref(turns);
    return ok;
}

bool command_hook(cli_run *run)
{
    signals_exit_zero_within(LIFE_SECONDS);
    if (!same_text(run->operands[0], "claude-code") && !same_text(run->operands[0], "codex"))
        return fail_usage(run, "CLIENT is claude-code or codex");
    /* So that a reply leaves in one piece, or not at all. */
    static char unsent[1 << 16];
    setvbuf(stdout, unsent, _IOFBF, sizeof unsent);
    json_t *text = read_text(run, "-");
    json_t *event = text ? parse_text(json_string_value(text), json_string_length(text)) : NULL;
    bool ok = text && handle(run, event);
    json_decref(event);
    json_decref(text);
    return ok;
}
