/* The commands that are more than one operation. The others come from core/spec. */
#include "cli/commands.h"

#include <string.h>

enum { WHOLE_STORE_MS = 10 * 60 * 1000 };

/* clang-format off */
const cli_option general_options[] = {
    {"--domain", "NAME", AS_TEXT, FOR_CLIENT, "domain",
        .summary = "Work on this domain alone, usually one user's"},
    {"--project", "FOLDER", AS_FILE, FOR_PROGRAM, "project",
        .summary = "Or on the coding agents' memory of this project"},
    {"--all-domains", NULL, AS_FLAG, FOR_CLIENT, "all_domains",
        .summary = "With no --domain, let a model reach every user's domain"},
    {"--also-read", "NAME", AS_REPEATED, FOR_CLIENT, "also_read",
        .summary = "With --domain, search this one too; repeat for more"},
    {"--path", "FILE", AS_FILE, FOR_CLIENT, "path",
        .summary = "The store; default $MEMPIN_PATH, or the nearest one"},
    {"--backend", "NAME", AS_TEXT, FOR_CLIENT, "backend",
        .summary = "Where memories live; default local"},
    {"--url", "URL", AS_TEXT, FOR_CLIENT, "url",
        .summary = "The database, for postgres; default $MEMPIN_URL"},
    {"--pool-size", "N", AS_INTEGER, FOR_CLIENT, "pool_size",
        .summary = "The most connections to it; default 8"},
    {"--base-url", "URL", AS_TEXT, FOR_CLIENT, "base_url",
        .summary = "The service's address, for a backend that has one"},
    {"--account", "NAME", AS_TEXT, FOR_CLIENT, "account",
        .summary = "Who owns the domains"},
    {"--retain-days", "N", AS_INTEGER, FOR_CLIENT, "retain_days",
        .summary = "Let conversation turns expire after this long"},
    {"--time-zone", "ZONE", AS_TEXT, FOR_CLIENT, "time_zone",
        .summary = "Such as Asia/Tokyo; default the system's, UTC for serve"},
    {"--embedder", "MODEL", AS_TEXT, FOR_EMBEDDER, "local",
        .summary = "Search by meaning: local, local-multilingual or none"},
    {"--embedder-url", "URL", AS_TEXT, FOR_EMBEDDER, "url",
        .summary = "Or by meaning with this embeddings endpoint"},
    {"--embedder-model", "NAME", AS_TEXT, FOR_EMBEDDER, "model",
        .summary = "The model that it is asked for"},
    {"--embedder-allow-http", NULL, AS_FLAG, FOR_EMBEDDER,
        "allow_http", .summary = "Let its URL be plain http to another host"},
    {"--extractor-url", "URL", AS_TEXT, FOR_EXTRACTOR, "url",
        .summary = "For extract and serve: a chat endpoint to find facts"},
    {"--extractor-model", "NAME", AS_TEXT, FOR_EXTRACTOR, "model",
        .summary = "The model that it is asked for"},
    {"--extractor-allow-http", NULL, AS_FLAG, FOR_EXTRACTOR,
        "allow_http", .summary = "Let its URL be plain http to another host"},
    {"--profile-chars", "N", AS_INTEGER, FOR_CLIENT, "profile_chars",
        .summary = "The most that a profile takes; default 1500"},
    {"--no-redact", NULL, AS_NEGATION, FOR_CLIENT, "redact",
        .summary = "Keep passwords and keys in chats as they are"},
    {"--toolset", "NAME", AS_TEXT, FOR_CLIENT, "toolset",
        .summary = "memory (the default), past or supermemory"},
    {"--tools", "A,B", AS_NAMES, FOR_CLIENT, "tools",
        .summary = "Offer only these tools"},
    {"--json", NULL, AS_FLAG, FOR_PROGRAM, "json",
        .summary = "Print results and errors as JSON"},
    {"--help", NULL, AS_FLAG, FOR_PROGRAM, "help",
        .summary = "Explain the program, or a command"},
    {"--version", NULL, AS_FLAG, FOR_PROGRAM, "version",
        .summary = "Print the version"},
    {0},
};

#define NO_ROOM_APPROVAL {"--no-room-approval", NULL, AS_NEGATION, FOR_CLIENT, "room_approval", \
    .summary = "Let a model write to rooms without approval"}

static const cli_option copy_options[] = {
    {"--to-backend", "NAME", AS_TEXT, FOR_PROGRAM, "to_backend",
        .summary = "The target's backend"},
    {"--to-path", "FILE", AS_FILE, FOR_PROGRAM, "to_path",
        .summary = "Copy to this embedded store"},
    {"--to-url", "URL", AS_TEXT, FOR_PROGRAM, "to_url",
        .summary = "Copy to this PostgreSQL; default $MEMPIN_TO_URL"},
    {"--to-base-url", "URL", AS_TEXT, FOR_PROGRAM, "to_base_url",
        .summary = "The target service's address"},
    {"--to-account", "NAME", AS_TEXT, FOR_PROGRAM, "to_account",
        .summary = "The account's name in the target"},
    {"--to-domain", "NAME", AS_TEXT, FOR_PROGRAM, "to_domain",
        .summary = "The name of --domain in the target"},
    {"--all-accounts", NULL, AS_FLAG, FOR_PROGRAM, "all_accounts",
        .summary = "Copy the whole store"},
    {"--prune", NULL, AS_FLAG, FOR_PROGRAM, "prune",
        .summary = "Remove from the target what the source lacks"},
    {"--dry-run", NULL, AS_FLAG, FOR_PROGRAM, "dry_run",
        .summary = "Count what would be copied, and write nothing"},
    {0},
};

static const cli_option call_operands[] = {{"NAME", .is_required = true}, {.name = "ARGS_JSON"}, {0}};

static const cli_option pull_operands[] = {{.name = "MODEL"}, {0}};

static const cli_option client_operands[] = {{"CLIENT", .is_required = true}, {0}};

static const cli_option setup_options[] = {
    {"--remove", NULL, AS_FLAG, FOR_PROGRAM, "remove",
        .summary = "Take mempin out again; the memories stay"},
    {"--dry-run", NULL, AS_FLAG, FOR_PROGRAM, "dry_run",
        .summary = "Show the changes, and write nothing"},
    {0},
};

static const cli_option call_options[] = {
    {"--approve", NULL, AS_FLAG, FOR_PROGRAM, "approve",
        .summary = "Approve a call that needs a person's approval"},
    NO_ROOM_APPROVAL,
    {0},
};

static const cli_option mcp_options[] = {NO_ROOM_APPROVAL, {0}};

static const cli_option serve_options[] = {
    {"--host", "ADDRESS", AS_TEXT, FOR_PROGRAM, "host",
        .summary = "Where to listen; default 127.0.0.1"},
    {"--port", "N", AS_INTEGER, FOR_PROGRAM, "port",
        .summary = "Default 8642; 0 picks a free one"},
    {"--public-url", "URL", AS_TEXT, FOR_PROGRAM, "public_url",
        .summary = "The address that clients use, if it is a name"},
    {"--allow-origin", "URL", AS_REPEATED, FOR_PROGRAM, "origins",
        .summary = "A site whose pages may call it; repeat for more"},
    {"--tls-cert", "FILE", AS_FILE, FOR_PROGRAM, "tls_cert",
        .summary = "Serve HTTPS with this certificate chain, in PEM"},
    {"--tls-key", "FILE", AS_FILE, FOR_PROGRAM, "tls_key",
        .summary = "The certificate's private key, in PEM"},
    {"--behind-proxy", NULL, AS_FLAG, FOR_PROGRAM, "behind_proxy",
        .summary = "A proxy ends TLS and adds X-Forwarded-For"},
    {"--signup", NULL, AS_FLAG, FOR_PROGRAM, "signup",
        .summary = "Let any visitor make a private memory"},
    {"--signups-per-hour", "N", AS_INTEGER, FOR_PROGRAM,
        "signups_per_hour", .summary = "From one address; default 5"},
    {"--max-body", "BYTES", AS_INTEGER, FOR_PROGRAM, "max_body",
        .summary = "Of one request; default 8 MiB"},
    {"--max-connections", "N", AS_INTEGER, FOR_PROGRAM,
        "max_connections", .summary = "Default 4096"},
    {"--max-sessions", "N", AS_INTEGER, FOR_PROGRAM, "max_sessions",
        .summary = "MCP sessions on /sse; default 10000"},
    {"--idle-seconds", "N", AS_INTEGER, FOR_PROGRAM, "idle_seconds",
        .summary = "When an unused stream ends; default 1800"},
    {"--rate-limit", "N", AS_INTEGER, FOR_PROGRAM, "rate_limit",
        .summary = "Requests a minute per key; default 6000, 0 for any"},
    {"--byte-limit", "BYTES", AS_INTEGER, FOR_PROGRAM, "byte_limit",
        .summary = "Sent a minute per key; default 64 MiB, 0 for any"},
    {"--bad-key-limit", "N", AS_INTEGER, FOR_PROGRAM, "bad_key_limit",
        .summary = "401s a minute per address; default 120, 0 for any"},
    NO_ROOM_APPROVAL,
    {0},
};
/* clang-format on */

static const cli_command own_commands[] = {
    {
        .name = "copy",
        .perform = command_copy,
        .needs_certainty = true,
        .opens_own_client = true,
        .options = copy_options,
        .deadline_ms = WHOLE_STORE_MS,
        .summary = "Copy memories to another store or backend",
        .details = "Copies --domain, or else --account with its keys, rooms and vault. What the\n"
                   "--to options leave out is as in the source. A target service's key comes from\n"
                   "MEMPIN_TO_API_KEY or its usual variable. A second run goes on from the first.",
        .example = "copy --all-accounts --to-path new.db",
    },
    {
        .name = "tools",
        .perform = command_tools,
        .keeps_data_folder = true,
        .options = mcp_options,
        .summary = "List the tools that a model would get",
        .details = "They depend on --toolset, --tools and --domain. With --json, prints their\n"
                   "MCP definitions.",
        .example = "--domain ana tools",
    },
    {
        .name = "call",
        .perform = command_call,
        .opens_own_client = true,
        .usage = "NAME [ARGS_JSON]",
        .operands = call_operands,
        .options = call_options,
        .summary = "Call a tool, as a model would",
        .details = "Prints the text that the model would read, or with --json the MCP result.\n"
                   "With - as ARGS_JSON, reads standard input.",
        .example = "--domain ana call memory_read '{\"query\":\"editor\"}'",
    },
    {
        .name = "mcp",
        .perform = command_mcp,
        .keeps_data_folder = true,
        .options = mcp_options,
        .summary = "Serve MCP on standard input and output",
        .details = "For an MCP client to start. It ends when its input does, once the calls in\n"
                   "flight are answered.",
        .example = "--domain ana mcp",
    },
    {
        .name = "setup",
        .perform = command_setup,
        .keeps_data_folder = true,
        .usage = "CLIENT",
        .operands = client_operands,
        .options = setup_options,
        .summary = "Give a coding agent a memory",
        .details =
            "CLIENT is claude-code, codex, cursor, claude-desktop or vscode. Adds mempin to\n"
            "its settings, shows what changes, and keeps all else. It passes on --path,\n"
            "--embedder, --domain, --account, --retain-days and --time-zone.",
        .example = "setup claude-code --dry-run",
    },
    {
        .name = "hook",
        .perform = command_hook,
        .keeps_data_folder = true,
        .opens_own_client = true,
        .usage = "CLIENT",
        .operands = client_operands,
        .summary = "Recall and capture for a coding agent",
        .details =
            "For claude-code or codex to run, with an event on standard input. Whatever goes\n"
            "wrong, it ends within 4 seconds with status 0.",
        .example = "hook claude-code < event.json",
    },
    {
        .name = "serve",
        .perform = command_serve,
        .keeps_data_folder = true,
        .options = serve_options,
        .opens_own_client = true,
        .summary = "Serve MCP, a REST API and a page over HTTP",
        .details = "Every route to a memory needs a key: see 'mempin keys create'. SIGTERM or\n"
                   "Ctrl-C stops it once the calls in flight are answered.",
        .example = "serve --port 8642 --signup",
    },
    {
        .name = "model pull",
        .perform = command_model_pull,
        .opens_own_client = true,
        .usage = "[MODEL]",
        .operands = pull_operands,
        .deadline_ms = WHOLE_STORE_MS,
        .summary = "Download a local model ahead of time",
        .details =
            "MODEL is local, the default, or local-multilingual, or a name on Hugging Face.\n"
            "It goes into Hugging Face's cache. What is there already is checked, and\n"
            "replaced if it is damaged.",
        .example = "model pull local",
    },
    {
        .name = "doctor",
        .perform = command_doctor,
        .deadline_ms = WHOLE_STORE_MS,
        .summary = "Check the store, and say how to fix it",
        .details =
            "Reads the whole store and repairs nothing. Exits with 1 if it finds a problem.\n"
            "On a hosted backend, tries one search.",
        .example = "--path .mempin/memory.db doctor",
    },
    {0},
};

const cli_command *next_command(const cli_command *command)
{
    if (!command)
        return operation_commands;
    return command[1].name ? command + 1 : command->operation ? own_commands : NULL;
}

const char *name_within(const char *group, const cli_command *command)
{
    if (!group)
        return command->name;
    size_t size = strlen(group);
    bool is_member = strncmp(command->name, group, size) == 0 && command->name[size] == ' ';
    return is_member ? command->name + size + 1 : NULL;
}

bool is_group(const char *word)
{
    for (const cli_command *row = next_command(NULL); row; row = next_command(row)) {
        if (name_within(word, row))
            return true;
    }
    return false;
}

const cli_command *find_command(const char *group, const char *word)
{
    for (const cli_command *row = next_command(NULL); row; row = next_command(row)) {
        const char *name = name_within(group, row);
        if (name && strcmp(name, word) == 0)
            return row;
    }
    return NULL;
}
