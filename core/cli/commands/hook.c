/* `mempin hook`: one event of Claude Code or Codex. See docs/coding-agents.md.
 *
 * A session is a thread. Its host keeps what a hook prints, and sends it again with each request.
 * So a hook gives each line once, until a compaction empties the host's prompt. The thread's last
 * item marks where that prompt starts, and lists the ids of the profile that it starts with. */
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/agents/project.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/signals.h"
#include "server/parse.h"

enum { LIFE_SECONDS = 4, TURNS_READ = 30, CHARS_READ = 60000, MARK_DAYS = 30 };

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

static json_t *first_item(const json_t *result)
{
    return json_array_get(json_object_get(result, "items"), 0);
}

/* Takes `text`. */
static bool add_to_prompt(const hook *h, json_t *text)
{
    json_t *reply =
        json_pack("{s{sOso}}", "hookSpecificOutput", "hookEventName",
                  json_object_get(h->event, "hook_event_name"), "additionalContext", text);
    if (reply && json_string_length(text))
        print_json_line(reply);
    json_decref(reply);
    return reply ? flush_output(h->run) : fail_no_memory(h->run);
}

static json_t *find_mark(const hook *h)
{
    return operate(h, "list_items", json_pack("{sssi}", "thread", h->thread, "limit", 1));
}

static bool set_mark(const hook *h, const json_t *ids)
{
    char expiry[sizeof "2026-12-31"];
    time_t then = time(NULL) + (time_t)MARK_DAYS * 24 * 60 * 60;
    strftime(expiry, sizeof expiry, "%Y-%m-%d", gmtime(&then));
    char *text = text_from(ids);
    json_t *done = operate(
        h, "append_items",
        json_pack("{sss[s]ss}", "thread", h->thread, "contents", text, "expires_at", expiry));
    free(text);
    json_decref(done);
    return done != NULL;
}

static bool add_ids(json_t *ids, const json_t *profile)
{
    const json_t *facts = json_object_get(profile, "items");
    for (size_t i = 0; i < json_array_size(facts); i++) {
        if (json_array_append(ids, json_object_get(json_array_get(facts, i), "id")) != 0)
            return false;
    }
    return true;
}

/* A pin keeps a profile to its own domain, so the person's takes a client of its own. */
static json_t *persons_profile(const hook *h)
{
    if (!text_of(h->run->flags, "project"))
        return json_pack("{ss}", "text", "");
    cli_run visit = {0};
    json_t *options = json_deep_copy(h->run->options);
    json_t *profile = set_member(&visit, options, "domain", json_string(PERSONS_DOMAIN)) &&
                              client_open_with(&visit, options)
                          ? client_request(&visit, json_pack("{ss}", "op", "profile"))
                          : NULL;
    if (!profile)
        fail_with(h->run, visit.error);
    client_close(&visit);
    json_decref(options);
    return profile;
}

static bool give_profiles(const hook *h, bool is_first)
{
    json_t *ids = json_array();
    json_t *projects = operate(h, "profile", json_object());
    json_t *persons = projects ? persons_profile(h) : NULL;
    bool ok =
        persons && ((add_ids(ids, persons) && add_ids(ids, projects)) || fail_no_memory(h->run));
    const char *first = text_of(persons, "text");
    const char *second = text_of(projects, "text");
    ok = ok &&
         add_to_prompt(h, json_sprintf("%s%s%s", first, *first && *second ? "\n" : "", second)) &&
         ((is_first && !json_array_size(ids)) || set_mark(h, ids));
    json_decref(ids);
    json_decref(projects);
    json_decref(persons);
    return ok;
}

/* A session that is resumed has its prompt still, and the profile in it. */
static bool start_session(const hook *h)
{
    const char *source = text_of(h->event, "source");
    if (!same_text(source, "resume"))
        return give_profiles(h, !same_text(source, "compact") && !same_text(source, "clear"));
    json_t *marks = find_mark(h);
    bool is_marked = first_item(marks) != NULL;
    json_decref(marks);
    return marks && (is_marked || give_profiles(h, true));
}

/* The session's last turns that the host's prompt has, the newest first. */
static json_t *find_turns(const hook *h, const json_t *mark)
{
    return operate(h, "recent",
                   json_pack("{sssssisisO*}", "thread", h->thread, "kind", "turn", "limit",
                             TURNS_READ, "max_chars", CHARS_READ, "since",
                             json_object_get(mark, "timestamp")));
}

/* As when the user sends a prompt again that they have interrupted. */
static bool is_repeat(const hook *h, const json_t *last_turn)
{
    return same_text(text_of(last_turn, "speaker"), "user") &&
           same_text(text_of(last_turn, "content"), text_of(h->event, "prompt"));
}

static json_t *list_messages(const hook *h, const json_t *turns)
{
    json_t *messages =
        json_pack("[{sssO}]", "role", "user", "text", json_object_get(h->event, "prompt"));
    for (size_t i = is_repeat(h, json_array_get(turns, 0)); i < json_array_size(turns); i++) {
        const json_t *turn = json_array_get(turns, i);
        json_t *message = json_pack("{sOsO}", "role", json_object_get(turn, "speaker"), "text",
                                    json_object_get(turn, "content"));
        if (json_array_insert_new(messages, 0, message) != 0) {
            json_decref(messages);
            return NULL;
        }
    }
    return messages;
}

/* The record of what was given starts anew with each mark, so it is kept under the mark's id. */
static bool recall(const hook *h, const json_t *mark, const json_t *turns)
{
    const char *listed = text_of(mark, "content");
    json_t *ids = listed ? parse_text(listed, strlen(listed)) : json_array();
    json_t *context = operate(h, "context",
                              json_pack("{sosssO*}", "messages", list_messages(h, turns), "thread",
                                        mark ? text_of(mark, "id") : h->thread, "held",
                                        json_array_size(ids) ? ids : NULL));
    bool ok = context && add_to_prompt(h, json_incref(json_object_get(context, "text")));
    json_decref(context);
    json_decref(ids);
    return ok;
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

/* Takes `messages`. They have no history, so nothing is ever taken for an edit. */
static bool capture(const hook *h, json_t *messages, json_t *answer)
{
    json_t *done = operate(
        h, "capture",
        json_pack("{sosO*ss}", "messages", messages, "answer", answer, "thread", h->thread));
    json_decref(done);
    return done != NULL;
}

/* Recall comes first, since only capture may have to wait for another writer. */
static bool take_prompt(const hook *h)
{
    json_t *marks = find_mark(h);
    json_t *turns = marks ? find_turns(h, first_item(marks)) : NULL;
    bool has_recalled = turns && recall(h, first_item(marks), json_object_get(turns, "items"));
    bool ok = turns && (is_repeat(h, first_item(turns)) ||
                        capture(h,
                                json_pack("[{sssOso}]", "role", "user", "text",
                                          json_object_get(h->event, "prompt"), "id",
                                          name_prompt(h, first_item(turns))),
                                NULL));
    json_decref(marks);
    json_decref(turns);
    return ok && has_recalled;
}

/* It prints nothing, which would make the model go on. */
static bool take_answer(const hook *h)
{
    return capture(h, json_array(), json_object_get(h->event, "last_assistant_message"));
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
    /* The profile was for the session's start, whose mark says what it held. */
    return (!is_prompt || set_member(run, run->options, "profile_chars", json_integer(0))) &&
           choose_project(run, event) && client_open(run) &&
           (is_prompt   ? take_prompt(&h)
            : is_answer ? take_answer(&h)
                        : start_session(&h));
}

bool command_hook(cli_run *run)
{
    signals_end_well_within(LIFE_SECONDS);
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
