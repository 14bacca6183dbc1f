#include "commands.h"

#include <string.h>

#define FILTERS                                                                                    \
    OPTION(LIMIT), OPTION(SINCE), OPTION(UNTIL), OPTION(EXCLUDE_AUTHOR), OPTION(INCLUDE_SUPERSEDED)

enum { WHOLE_STORE_MS = 10 * 60 * 1000, BACKUP_MS = 24 * 60 * 60 * 1000 };

const cli_command cli_commands[] = {
    {
        .name = "write",
        .perform = command_write,
        .operands = "TEXT",
        .min_operands = 1,
        .max_operands = 1,
        .options = {OPTION(SPEAKER), OPTION(REF), OPTION(LABEL), OPTION(CONCEPT), OPTION(TIMESTAMP),
                    OPTION(AUTHOR), OPTION(METADATA), OPTION(SUPERSEDES)},
        .summary = "Store a memory",
        .details = "A fact that the domain already holds is not stored again. With - as TEXT,\n"
                   "reads standard input and drops one final line break.",
        .example = "--domain ana write 'Uses Neovim.' --concept editor",
    },
    {
        .name = "update",
        .perform = command_update,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "ID [TEXT]",
        .min_operands = 1,
        .max_operands = 2,
        .options = {OPTION(SPEAKER), OPTION(LABEL), OPTION(CONCEPT), OPTION(TIMESTAMP),
                    OPTION(AUTHOR), OPTION(METADATA)},
        .summary = "Change a memory in place",
        .details = "Each field given replaces the old one, and no history is kept: for that, use\n"
                   "write --supersedes. With - as TEXT, reads standard input.",
        .example = "--domain ana update $ID 'Uses Helix.'",
    },
    {
        .name = "search",
        .perform = command_search,
        .needs_store = true,
        .operands = "QUERY",
        .min_operands = 1,
        .max_operands = 1,
        .options = {FILTERS, OPTION(ORDER_BY), OPTION(DIVERSITY)},
        .summary = "Find memories, best match first",
        .details = "QUERY is plain words. Without --domain, looks in every domain.",
        .example = "--domain ana search 'which editor' --limit 3",
    },
    {
        .name = "recent",
        .perform = command_recent,
        .needs_store = true,
        .options = {FILTERS, OPTION(CURSOR)},
        .summary = "List memories, newest first",
        .details = "When more follow, prints a cursor. Give it with the same filters to go on.",
        .example = "--domain ana recent --since 2026-03-01",
    },
    {
        .name = "feedback",
        .perform = command_feedback,
        .needs_store = true,
        .operands = "ID...",
        .min_operands = 1,
        .max_operands = MAX_OPERANDS,
        .options = {OPTION(OUTCOME)},
        .summary = "Say how some memories turned out",
        .details = "Later searches favour those that helped. An id that is not found is no error.",
        .example = "--domain ana feedback $ID --outcome 1",
    },
    {
        .name = "graph",
        .perform = command_graph,
        .needs_store = true,
        .operands = "CONCEPT...",
        .min_operands = 1,
        .max_operands = MAX_OPERANDS,
        .options = {OPTION(DEPTH), OPTION(MIN_WEIGHT), OPTION(LIMIT)},
        .summary = "Show how concepts are linked",
        .details = "One edge a line. Concepts are linked when one memory holds both, or when\n"
                   "memories that hold them are rated together.",
        .example = "--domain ana graph editor --depth 2",
    },
    {
        .name = "forget",
        .perform = command_forget,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "ID",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Delete one memory",
        .details = "ID is as search and recent show it. An id that is not found is no error.",
        .example = "--domain ana forget 0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9",
    },
    {
        .name = "erase",
        .perform = command_erase,
        .needs_certainty = true,
        .needs_store = true,
        .options = {OPTION(YES)},
        .summary = "Delete all of one domain's memories",
        .details = "Needs --domain and --yes. There is no way back but an earlier export.",
        .example = "--domain ana erase --yes",
    },
    {
        .name = "import",
        .perform = command_import,
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Store the memories in a file",
        .details = "Reads JSON Lines, a JSON array, a mem0 export or a server-memory file; - is\n"
                   "standard input. The whole file is checked before anything is stored, and an\n"
                   "import that was interrupted is safe to repeat.",
        .example = "import backup.jsonl",
    },
    {
        .name = "export",
        .perform = command_export,
        .needs_certainty = true,
        .needs_store = true,
        .summary = "Print an account's memories as JSON Lines",
        .details = "One memory a line, in order of writing, with all that import needs to\n"
                   "restore it. Without --domain, covers every domain of one account, and says\n"
                   "on standard error what else the store holds.",
        .example = "export > backup.jsonl",
    },
    {
        .name = "copy",
        .perform = command_copy,
        .needs_certainty = true,
        .opens_own_client = true,
        .options = {OPTION(TO_BACKEND), OPTION(TO_PATH), OPTION(TO_URL), OPTION(TO_BASE_URL),
                    OPTION(TO_ACCOUNT), OPTION(TO_DOMAIN), OPTION(ALL_ACCOUNTS), OPTION(PRUNE),
                    OPTION(DRY_RUN)},
        .deadline_ms = WHOLE_STORE_MS,
        .summary = "Copy memories to another store or backend",
        .details = "Copies --domain, or else --account with its keys, rooms and vault. What the\n"
                   "--to options leave out is as in the source. A target service's key comes from\n"
                   "MEMPIN_TO_API_KEY or its usual variable. A second run goes on from the first.",
        .example = "copy --all-accounts --to-path new.db",
    },
    {
        .name = "backup",
        .perform = command_backup,
        .needs_certainty = true,
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .deadline_ms = BACKUP_MS,
        .summary = "Save the embedded store while it is in use",
        .details = "Writes every account, as it is at one instant, to a new private file that is\n"
                   "a store itself. FILE must not exist.",
        .example = "backup monday.db",
    },
    {
        .name = "tools",
        .perform = command_tools,
        .keeps_data_folder = true,
        .options = {OPTION(NO_ROOM_APPROVAL)},
        .summary = "List the tools that a model would get",
        .details = "They depend on --toolset, --tools and --domain. With --json, prints their\n"
                   "MCP definitions.",
        .example = "--domain ana tools",
    },
    {
        .name = "call",
        .perform = command_call,
        .opens_own_client = true,
        .operands = "NAME [ARGS_JSON]",
        .min_operands = 1,
        .max_operands = 2,
        .options = {OPTION(APPROVE), OPTION(NO_ROOM_APPROVAL)},
        .summary = "Call a tool, as a model would",
        .details = "Prints the text that the model would read, or with --json the MCP result.\n"
                   "With - as ARGS_JSON, reads standard input.",
        .example = "--domain ana call memory_read '{\"query\":\"editor\"}'",
    },
    {
        .name = "mcp",
        .perform = command_mcp,
        .keeps_data_folder = true,
        .options = {OPTION(NO_ROOM_APPROVAL)},
        .summary = "Serve MCP on standard input and output",
        .details = "For an MCP client to start. It ends when its input does, once the calls in\n"
                   "flight are answered.",
        .example = "--domain ana mcp",
    },
    {
        .name = "serve",
        .perform = command_serve,
        .keeps_data_folder = true,
        .options = {OPTION(HOST), OPTION(PORT), OPTION(PUBLIC_URL), OPTION(ALLOW_ORIGIN),
                    OPTION(TLS_CERT), OPTION(TLS_KEY), OPTION(BEHIND_PROXY), OPTION(SIGNUP),
                    OPTION(SIGNUPS_PER_HOUR), OPTION(MAX_BODY), OPTION(MAX_CONNECTIONS),
                    OPTION(MAX_SESSIONS), OPTION(IDLE_SECONDS), OPTION(RATE_LIMIT),
                    OPTION(NO_ROOM_APPROVAL)},
        .opens_own_client = true,
        .summary = "Serve MCP, a REST API and a page over HTTP",
        .details = "Every route to a memory needs a key: see 'mempin keys create'. SIGTERM or\n"
                   "Ctrl-C stops it once the calls in flight are answered.",
        .example = "serve --port 8642 --signup",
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
    {
        .name = "reindex",
        .perform = command_reindex,
        .needs_store = true,
        .deadline_ms = WHOLE_STORE_MS,
        .summary = "Mend the index, and embed what lacks a vector",
        .details = "Run it after an import or a change of model. If it is interrupted, a second\n"
                   "run goes on from there. The embedder's key comes from MEMPIN_EMBEDDER_KEY.",
        .example = "reindex",
    },
    {
        .name = "rooms create",
        .perform = command_rooms_create,
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {OPTION(DESCRIPTION)},
        .summary = "Make a room that accounts can share",
        .details = "Prints the room's address. Give that as --domain to read and write there.",
        .example = "--account ana rooms create Launch",
    },
    {
        .name = "rooms list",
        .perform = command_rooms_list,
        .needs_store = true,
        .summary = "List this account's rooms",
        .details = "Each with its address, and this account's role and scope.",
        .example = "--account ana rooms list",
    },
    {
        .name = "rooms invite",
        .perform = command_rooms_invite,
        .needs_store = true,
        .operands = "ROOM",
        .min_operands = 1,
        .max_operands = 1,
        .options = {OPTION(SCOPE), OPTION(EXPIRES_IN_DAYS), OPTION(MAX_USES)},
        .summary = "Make a code to join a room with",
        .details = "The code is shown only this once. ROOM is its id or its address.",
        .example = "--account ana rooms invite $ROOM --scope read",
    },
    {
        .name = "rooms join",
        .perform = command_rooms_join,
        .needs_store = true,
        .operands = "CODE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Join a room",
        .details = "With - as CODE, reads standard input, which keeps it from other users.",
        .example = "--account cy rooms join $CODE",
    },
    {
        .name = "rooms leave",
        .perform = command_rooms_leave,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "ROOM",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Leave a room",
        .details = "What this account wrote there stays. ROOM is its id or its address.",
        .example = "--account ben rooms leave $ROOM",
    },
    {
        .name = "rooms members",
        .perform = command_rooms_members,
        .needs_store = true,
        .operands = "ROOM",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "List a room's members",
        .details = "For its owner. ROOM is its id or its address.",
        .example = "--account ana rooms members $ROOM",
    },
    {
        .name = "rooms remove",
        .perform = command_rooms_remove,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "ROOM ACCOUNT",
        .min_operands = 2,
        .max_operands = 2,
        .summary = "Remove a member from a room",
        .details = "They can return only by a later invitation. ROOM is its id or its address.",
        .example = "--account ana rooms remove $ROOM ben",
    },
    {
        .name = "rooms invites",
        .perform = command_rooms_invites,
        .needs_store = true,
        .operands = "ROOM",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "List a room's invitations",
        .details = "For its owner. ROOM is its id or its address.",
        .example = "--account ana rooms invites $ROOM",
    },
    {
        .name = "rooms revoke",
        .perform = command_rooms_revoke,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "INVITE_ID",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Stop an invitation's code from working",
        .details = "Those who have joined with it stay.",
        .example = "--account ana rooms revoke $INVITE_ID",
    },
    {
        .name = "rooms archive",
        .perform = command_rooms_archive,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "ROOM",
        .min_operands = 1,
        .max_operands = 1,
        .options = {OPTION(YES)},
        .summary = "Close a room for good",
        .details = "Needs --yes. Nobody can then read it, and its owner can still erase it.",
        .example = "--account ana rooms archive $ROOM --yes",
    },
    {
        .name = "keys create",
        .perform = command_keys_create,
        .keeps_data_folder = true,
        .opens_own_client = true,
        .options = {OPTION(LABEL), OPTION(MAX_MEMORIES)},
        .summary = "Make a key for the server",
        .details = "The key is shown only this once. It belongs to --account, and is confined to\n"
                   "--domain if that is given, as it must be with a hosted backend.",
        .example = "--domain ana keys create --label laptop",
    },
    {
        .name = "keys list",
        .perform = command_keys_list,
        .keeps_data_folder = true,
        .needs_store = true,
        .opens_own_client = true,
        .summary = "List the keys, by their ids",
        .details = "With neither --account nor --domain, covers every account.",
        .example = "keys list",
    },
    {
        .name = "keys revoke",
        .perform = command_keys_revoke,
        .keeps_data_folder = true,
        .needs_store = true,
        .opens_own_client = true,
        .operands = "ID",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Stop a key from working",
        .details = "Takes effect at once, and the memories stay. With neither --account nor\n"
                   "--domain, covers every account.",
        .example = "keys revoke $KEY_ID",
    },
    {
        .name = "vault put",
        .perform = command_vault_put,
        .operands = "ALIAS",
        .min_operands = 1,
        .max_operands = 1,
        .options = {OPTION(CONTEXT), OPTION(CONCEPT)},
        .summary = "Seal a secret from standard input",
        .details = "A terminal asks for one line, without echo. A single line loses its final\n"
                   "line break. The key comes from MEMPIN_VAULT_KEY.",
        .example = "vault put stripe --context 'Refunds for the shop'",
    },
    {
        .name = "vault get",
        .perform = command_vault_get,
        .needs_store = true,
        .operands = "ALIAS",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Print a secret's value",
        .details = "A file or a pipe gets the exact value, with no line break added. The key\n"
                   "comes from MEMPIN_VAULT_KEY.",
        .example = "vault get stripe > key.txt",
    },
    {
        .name = "vault delete",
        .perform = command_vault_delete,
        .needs_certainty = true,
        .needs_store = true,
        .operands = "ALIAS",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Delete a secret",
        .details = "Needs no key. An alias that is not found is no error.",
        .example = "vault delete stripe",
    },
    {
        .name = "vault list",
        .perform = command_vault_list,
        .needs_store = true,
        .summary = "List the secrets, without their values",
        .details = "Needs no key.",
        .example = "vault list",
    },
};
const size_t cli_command_count = COUNT(cli_commands);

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
    for (size_t i = 0; i < cli_command_count; i++) {
        if (name_within(word, &cli_commands[i]))
            return true;
    }
    return false;
}

const cli_command *find_command(const char *group, const char *word)
{
    for (size_t i = 0; i < cli_command_count; i++) {
        const char *name = name_within(group, &cli_commands[i]);
        if (name && strcmp(name, word) == 0)
            return &cli_commands[i];
    }
    return NULL;
}
