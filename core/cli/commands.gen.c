/* Generated from core/spec by scripts/generate. Do not edit. */
#include "commands.h"

static const cli_option write_operands[] = {
    {"TEXT", "TEXT", AS_STDIN, FOR_OPERATION, "content", "", .is_required = true},
    {0},
};

static const cli_option write_options[] = {
    {"--ref", "ID", AS_TEXT, FOR_OPERATION, "ref",
     "Your own id for it, which makes the write safe to\nrepeat", .is_required = false},
    {"--supersedes", "ID", AS_REPEATED, FOR_OPERATION, "supersedes",
     "The memories that this one replaces; repeat for more", .is_required = false},
    {"--idempotency-key", "KEY", AS_TEXT, FOR_OPERATION, "idempotency_key",
     "For a day, a retry with this key stores nothing, even\nafter a forget", .is_required = false},
    {"--timestamp", "TIME", AS_TEXT, FOR_OPERATION, "timestamp",
     "When it happened, in ISO 8601. A date stays a date.\nWithout it, a write takes the present",
     .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker",
     "Makes it a conversation turn. Without one it is a fact", .is_required = false},
    {"--author", "NAME", AS_TEXT, FOR_OPERATION, "author", "Who wrote it", .is_required = false},
    {"--concept", "WORD", AS_REPEATED, FOR_OPERATION, "concepts",
     "Keywords to find it by; repeat for more", .is_required = false},
    {"--label", "TEXT", AS_TEXT, FOR_OPERATION, "label", "A title, which is searched too",
     .is_required = false},
    {"--metadata", "JSON", AS_JSON, FOR_OPERATION, "metadata",
     "Up to 64 KiB of your own, never shown to a model", .is_required = false},
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Your id of the chat that it came from",
     .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "document for a file, a note or a framework's record.\nOtherwise speaker decides; fact or turn or document",
     .is_required = false},
    {"--expires-at", "TIME", AS_TEXT, FOR_OPERATION, "expires_at",
     "When it expires. A date includes its whole day", .is_required = false},
    {"--standing", NULL, AS_FLAG, FOR_OPERATION, "standing",
     "A fact that matters to every request, and so comes\nfirst in the profile",
     .is_required = false},
    {0},
};

static const cli_option update_operands[] = {
    {"ID", "ID", AS_TEXT, FOR_OPERATION, "id", "", .is_required = false},
    {"TEXT", "TEXT", AS_STDIN, FOR_OPERATION, "content", "", .is_required = false},
    {0},
};

static const cli_option update_options[] = {
    {"--ref", "REF", AS_TEXT, FOR_OPERATION, "ref", "Or its ref", .is_required = false},
    {"--timestamp", "TIME", AS_TEXT, FOR_OPERATION, "timestamp",
     "When it happened, in ISO 8601. A date stays a date.\nWithout it, a write takes the present",
     .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker",
     "Makes it a conversation turn. Without one it is a fact", .is_required = false},
    {"--author", "NAME", AS_TEXT, FOR_OPERATION, "author", "Who wrote it", .is_required = false},
    {"--concept", "WORD", AS_REPEATED, FOR_OPERATION, "concepts",
     "Keywords to find it by; repeat for more", .is_required = false},
    {"--label", "TEXT", AS_TEXT, FOR_OPERATION, "label", "A title, which is searched too",
     .is_required = false},
    {"--metadata", "JSON", AS_JSON, FOR_OPERATION, "metadata",
     "Up to 64 KiB of your own, never shown to a model", .is_required = false},
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Your id of the chat that it came from",
     .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "document for a file, a note or a framework's record.\nOtherwise speaker decides; fact or turn or document",
     .is_required = false},
    {"--expires-at", "TIME", AS_TEXT, FOR_OPERATION, "expires_at",
     "When it expires. A date includes its whole day", .is_required = false},
    {"--standing", NULL, AS_FLAG, FOR_OPERATION, "standing",
     "A fact that matters to every request, and so comes\nfirst in the profile",
     .is_required = false},
    {0},
};

static const cli_option search_operands[] = {
    {"QUERY", "QUERY", AS_TEXT, FOR_OPERATION, "query", "", .is_required = true},
    {0},
};

static const cli_option search_options[] = {
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "The most hits; default 10",
     .is_required = false},
    {"--offset", "N", AS_INTEGER, FOR_OPERATION, "offset", "Skips this many of the best hits",
     .is_required = false},
    {"--order-by", "ORDER", AS_TEXT, FOR_OPERATION, "order_by",
     "The order of the hits; relevance or recency; default\nrelevance", .is_required = false},
    {"--diversity", "N", AS_NUMBER, FOR_OPERATION, "diversity",
     "From 0 to 1, how far to favour hits that differ", .is_required = false},
    {"--include-superseded", NULL, AS_FLAG, FOR_OPERATION, "include_superseded",
     "Also gives memories that were replaced", .is_required = false},
    {"--since", "TIME", AS_TEXT, FOR_OPERATION, "since", "Nothing before this time",
     .is_required = false},
    {"--until", "TIME", AS_TEXT, FOR_OPERATION, "until",
     "Nothing after it. A date includes its whole day", .is_required = false},
    {"--exclude-author", "NAME", AS_TEXT, FOR_OPERATION, "exclude_author",
     "Leaves out what this author or account wrote", .is_required = false},
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Only this chat's", .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "Only of this kind; fact or turn or document", .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker", "Only this speaker's turns",
     .is_required = false},
    {"--ref-prefix", "PREFIX", AS_TEXT, FOR_OPERATION, "ref_prefix",
     "Only those whose ref starts with this", .is_required = false},
    {"--where", "JSON", AS_JSON, FOR_OPERATION, "where",
     "Only those whose metadata meets these conditions", .is_required = false},
    {0},
};

static const cli_option recent_options[] = {
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "The most on a page; default 20",
     .is_required = false},
    {"--cursor", "CURSOR", AS_TEXT, FOR_OPERATION, "cursor",
     "Goes on from an earlier page. Give the same filters", .is_required = false},
    {"--include-superseded", NULL, AS_FLAG, FOR_OPERATION, "include_superseded",
     "Also gives memories that were replaced", .is_required = false},
    {"--offset", "N", AS_INTEGER, FOR_OPERATION, "offset", "With no cursor, skips this many",
     .is_required = false},
    {"--since", "TIME", AS_TEXT, FOR_OPERATION, "since", "Nothing before this time",
     .is_required = false},
    {"--until", "TIME", AS_TEXT, FOR_OPERATION, "until",
     "Nothing after it. A date includes its whole day", .is_required = false},
    {"--exclude-author", "NAME", AS_TEXT, FOR_OPERATION, "exclude_author",
     "Leaves out what this author or account wrote", .is_required = false},
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Only this chat's", .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "Only of this kind; fact or turn or document", .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker", "Only this speaker's turns",
     .is_required = false},
    {"--ref-prefix", "PREFIX", AS_TEXT, FOR_OPERATION, "ref_prefix",
     "Only those whose ref starts with this", .is_required = false},
    {"--where", "JSON", AS_JSON, FOR_OPERATION, "where",
     "Only those whose metadata meets these conditions", .is_required = false},
    {0},
};

static const cli_option get_operands[] = {
    {"ID", "ID", AS_TEXT, FOR_OPERATION, "id", "", .is_required = false},
    {0},
};

static const cli_option get_options[] = {
    {"--ref", "REF", AS_TEXT, FOR_OPERATION, "ref", "Or its ref", .is_required = false},
    {0},
};

static const cli_option history_operands[] = {
    {"ID", "ID", AS_TEXT, FOR_OPERATION, "id", "", .is_required = true},
    {0},
};

static const cli_option history_options[] = {
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "The most versions; default 100",
     .is_required = false},
    {0},
};

static const cli_option forget_operands[] = {
    {"ID", "ID", AS_TEXT, FOR_OPERATION, "id", "", .is_required = false},
    {0},
};

static const cli_option forget_options[] = {
    {"--ref", "REF", AS_TEXT, FOR_OPERATION, "ref", "Or its ref", .is_required = false},
    {"--dry-run", NULL, AS_FLAG, FOR_OPERATION, "dry_run", "Counts, and deletes nothing",
     .is_required = false},
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Only this chat's", .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "Only of this kind; fact or turn or document", .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker", "Only this speaker's turns",
     .is_required = false},
    {"--ref-prefix", "PREFIX", AS_TEXT, FOR_OPERATION, "ref_prefix",
     "Only those whose ref starts with this", .is_required = false},
    {"--where", "JSON", AS_JSON, FOR_OPERATION, "where",
     "Only those whose metadata meets these conditions", .is_required = false},
    {"--since", "TIME", AS_TEXT, FOR_OPERATION, "since", "Nothing before this time",
     .is_required = false},
    {"--until", "TIME", AS_TEXT, FOR_OPERATION, "until",
     "Nothing after it. A date includes its whole day", .is_required = false},
    {0},
};

static const cli_option erase_options[] = {
    YES_OPTION,
    {0},
};

static const cli_option export_options[] = {
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Only this chat's", .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "Only of this kind; fact or turn or document", .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker", "Only this speaker's turns",
     .is_required = false},
    {"--ref-prefix", "PREFIX", AS_TEXT, FOR_OPERATION, "ref_prefix",
     "Only those whose ref starts with this", .is_required = false},
    {"--where", "JSON", AS_JSON, FOR_OPERATION, "where",
     "Only those whose metadata meets these conditions", .is_required = false},
    {0},
};

static const cli_option threads_options[] = {
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "The most threads; default 1,000",
     .is_required = false},
    {"--offset", "N", AS_INTEGER, FOR_OPERATION, "offset", "Skips this many", .is_required = false},
    {0},
};

static const cli_option append_items_operands[] = {
    {"THREAD", "THREAD", AS_TEXT, FOR_OPERATION, "thread", "", .is_required = true},
    {"TEXT", "TEXT", AS_REPEATED, FOR_OPERATION, "contents", "", .is_required = true},
    {0},
};

static const cli_option append_items_options[] = {
    {"--expires-at", "TIME", AS_TEXT, FOR_OPERATION, "expires_at", "When they expire",
     .is_required = false},
    {0},
};

static const cli_option list_items_operands[] = {
    {"THREAD", "THREAD", AS_TEXT, FOR_OPERATION, "thread", "", .is_required = true},
    {0},
};

static const cli_option list_items_options[] = {
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "How many; default all",
     .is_required = false},
    {0},
};

static const cli_option pop_items_operands[] = {
    {"THREAD", "THREAD", AS_TEXT, FOR_OPERATION, "thread", "", .is_required = true},
    {0},
};

static const cli_option pop_items_options[] = {
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "How many; default 1",
     .is_required = false},
    {0},
};

static const cli_option clear_items_operands[] = {
    {"THREAD", "THREAD", AS_TEXT, FOR_OPERATION, "thread", "", .is_required = true},
    {0},
};

static const cli_option put_operands[] = {
    {"TEXT", "TEXT", AS_STDIN, FOR_OPERATION, "content", "", .is_required = true},
    {0},
};

static const cli_option put_options[] = {
    {"--ref", "REF", AS_TEXT, FOR_OPERATION, "ref", "Its key; required", .is_required = true},
    {"--hidden", NULL, AS_FLAG, FOR_OPERATION, "hidden",
     "No search finds it, and no model is shown it", .is_required = false},
    {"--if-absent", NULL, AS_FLAG, FOR_OPERATION, "if_absent",
     "Fails with conflict if the ref is taken", .is_required = false},
    {"--if-match", "ETAG", AS_TEXT, FOR_OPERATION, "if_match",
     "Fails with conflict unless the record still has this\netag", .is_required = false},
    {"--timestamp", "TIME", AS_TEXT, FOR_OPERATION, "timestamp",
     "When it happened, in ISO 8601. A date stays a date.\nWithout it, a write takes the present",
     .is_required = false},
    {"--speaker", "NAME", AS_TEXT, FOR_OPERATION, "speaker",
     "Makes it a conversation turn. Without one it is a fact", .is_required = false},
    {"--author", "NAME", AS_TEXT, FOR_OPERATION, "author", "Who wrote it", .is_required = false},
    {"--concept", "WORD", AS_REPEATED, FOR_OPERATION, "concepts",
     "Keywords to find it by; repeat for more", .is_required = false},
    {"--label", "TEXT", AS_TEXT, FOR_OPERATION, "label", "A title, which is searched too",
     .is_required = false},
    {"--metadata", "JSON", AS_JSON, FOR_OPERATION, "metadata",
     "Up to 64 KiB of your own, never shown to a model", .is_required = false},
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Your id of the chat that it came from",
     .is_required = false},
    {"--kind", "KIND", AS_TEXT, FOR_OPERATION, "kind",
     "document for a file, a note or a framework's record.\nOtherwise speaker decides; fact or turn or document",
     .is_required = false},
    {"--expires-at", "TIME", AS_TEXT, FOR_OPERATION, "expires_at",
     "When it expires. A date includes its whole day", .is_required = false},
    {"--standing", NULL, AS_FLAG, FOR_OPERATION, "standing",
     "A fact that matters to every request, and so comes\nfirst in the profile",
     .is_required = false},
    {0},
};

static const cli_option rename_operands[] = {
    {"REF", "REF", AS_TEXT, FOR_OPERATION, "ref", "", .is_required = false},
    {0},
};

static const cli_option rename_options[] = {
    {"--to", "REF", AS_TEXT, FOR_OPERATION, "to",
     "What takes the place of the ref or the prefix; required", .is_required = true},
    {"--ref-prefix", "PREFIX", AS_TEXT, FOR_OPERATION, "ref_prefix",
     "Or each whose ref starts with this", .is_required = false},
    {0},
};

static const cli_option restore_operands[] = {
    {"ID", "ID", AS_TEXT, FOR_OPERATION, "id", "", .is_required = true},
    {0},
};

static const cli_option sweep_options[] = {
    {"--all-accounts", NULL, AS_FLAG, FOR_OPERATION, "all_accounts", "Covers the whole store",
     .is_required = false},
    {0},
};

static const cli_option feedback_operands[] = {
    {"ID", "ID", AS_REPEATED, FOR_OPERATION, "ids", "", .is_required = true},
    {0},
};

static const cli_option feedback_options[] = {
    {"--outcome", "N", AS_NUMBER, FOR_OPERATION, "outcome",
     "From -1 (misled) to 1 (helped); required", .is_required = true},
    {0},
};

static const cli_option graph_operands[] = {
    {"CONCEPT", "CONCEPT", AS_REPEATED, FOR_OPERATION, "seeds", "", .is_required = true},
    {0},
};

static const cli_option graph_options[] = {
    {"--depth", "N", AS_INTEGER, FOR_OPERATION, "depth", "How many links to follow; default 1",
     .is_required = false},
    {"--min-weight", "N", AS_NUMBER, FOR_OPERATION, "min_weight", "Leaves out lighter links",
     .is_required = false},
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "The most links; default 100",
     .is_required = false},
    {0},
};

static const cli_option import_operands[] = {
    {"FILE", "FILE", AS_FILE, FOR_OPERATION, "path", "", .is_required = true},
    {0},
};

static const cli_option import_options[] = {
    {"--format", "FORMAT", AS_TEXT, FOR_OPERATION, "format",
     "How to read it. Of a note, facts makes a memory of each\nentry and document one of it all; json or csv or facts\nor document; default by its name and its content",
     .is_required = false},
    {"--encoding", "NAME", AS_TEXT, FOR_OPERATION, "encoding",
     "The file's, such as windows-1252; default UTF-8 or\nUTF-16", .is_required = false},
    {"--column", "NAME", AS_TEXT, FOR_OPERATION, "column", "A table's column that holds the text",
     .is_required = false},
    {"--date-order", "ORDER", AS_TEXT, FOR_OPERATION, "date_order",
     "How to read a date such as 02.04.2024; dmy or mdy or\nymd", .is_required = false},
    {0},
};

static const cli_option backup_operands[] = {
    {"FILE", "FILE", AS_FILE, FOR_OPERATION, "path", "", .is_required = true},
    {0},
};

static const cli_option recover_operands[] = {
    {"FILE", "FILE", AS_FILE, FOR_OPERATION, "path", "", .is_required = true},
    {0},
};

static const cli_option create_room_operands[] = {
    {"NAME", "NAME", AS_TEXT, FOR_OPERATION, "name", "", .is_required = true},
    {0},
};

static const cli_option create_room_options[] = {
    {"--description", "TEXT", AS_TEXT, FOR_OPERATION, "description", "What the room is for",
     .is_required = false},
    {0},
};

static const cli_option invite_to_room_operands[] = {
    {"ROOM", "ROOM", AS_ROOM, FOR_OPERATION, "room_id", "", .is_required = true},
    {0},
};

static const cli_option invite_to_room_options[] = {
    {"--scope", "SCOPE", AS_TEXT, FOR_OPERATION, "scope",
     "What the guest may do; read or read_write; default\nread_write", .is_required = false},
    {"--expires-in-days", "N", AS_INTEGER, FOR_OPERATION, "expires_in_days",
     "How long the code works; default 7", .is_required = false},
    {"--max-uses", "N", AS_INTEGER, FOR_OPERATION, "max_uses",
     "How many may join with it; default 1", .is_required = false},
    {0},
};

static const cli_option join_room_operands[] = {
    {"CODE", "CODE", AS_STDIN, FOR_OPERATION, "code", "", .is_required = true},
    {0},
};

static const cli_option leave_room_operands[] = {
    {"ROOM", "ROOM", AS_ROOM, FOR_OPERATION, "room_id", "", .is_required = true},
    {0},
};

static const cli_option list_members_operands[] = {
    {"ROOM", "ROOM", AS_ROOM, FOR_OPERATION, "room_id", "", .is_required = true},
    {0},
};

static const cli_option remove_member_operands[] = {
    {"ROOM", "ROOM", AS_ROOM, FOR_OPERATION, "room_id", "", .is_required = true},
    {"ACCOUNT", "ACCOUNT", AS_TEXT, FOR_OPERATION, "account", "", .is_required = true},
    {0},
};

static const cli_option list_invites_operands[] = {
    {"ROOM", "ROOM", AS_ROOM, FOR_OPERATION, "room_id", "", .is_required = true},
    {0},
};

static const cli_option revoke_invite_operands[] = {
    {"INVITE_ID", "INVITE_ID", AS_TEXT, FOR_OPERATION, "invite_id", "", .is_required = true},
    {0},
};

static const cli_option archive_room_operands[] = {
    {"ROOM", "ROOM", AS_ROOM, FOR_OPERATION, "room_id", "", .is_required = true},
    {0},
};

static const cli_option archive_room_options[] = {
    YES_OPTION,
    {0},
};

static const cli_option create_key_options[] = {
    {"--label", "TEXT", AS_TEXT, FOR_OPERATION, "label", "For your own records",
     .is_required = false},
    {"--max-memories", "N", AS_INTEGER, FOR_OPERATION, "max_memories",
     "How many memories a domain may hold", .is_required = false},
    {"--max-bytes", "N", AS_INTEGER, FOR_OPERATION, "max_bytes", "How many bytes they may take",
     .is_required = false},
    {0},
};

static const cli_option revoke_key_operands[] = {
    {"ID", "ID", AS_TEXT, FOR_OPERATION, "id", "", .is_required = true},
    {0},
};

static const cli_option put_secret_operands[] = {
    {"ALIAS", "ALIAS", AS_TEXT, FOR_OPERATION, "alias", "", .is_required = true},
    {0},
};

static const cli_option put_secret_options[] = {
    {"--context", "TEXT", AS_TEXT, FOR_OPERATION, "context",
     "What it is for, which a model may read", .is_required = false},
    {"--concept", "WORD", AS_REPEATED, FOR_OPERATION, "concepts",
     "Keywords, which a model may read too; repeat for more", .is_required = false},
    {0},
};

static const cli_option get_secret_operands[] = {
    {"ALIAS", "ALIAS", AS_TEXT, FOR_OPERATION, "alias", "", .is_required = true},
    {0},
};

static const cli_option delete_secret_operands[] = {
    {"ALIAS", "ALIAS", AS_TEXT, FOR_OPERATION, "alias", "", .is_required = true},
    {0},
};

static const cli_option context_operands[] = {
    {"MESSAGE", "MESSAGE", AS_TEXT, FOR_OPERATION, "query", "", .is_required = false},
    {0},
};

static const cli_option context_options[] = {
    {"--thread", "ID", AS_TEXT, FOR_OPERATION, "thread", "Your id of the chat",
     .is_required = false},
    {"--limit", "N", AS_INTEGER, FOR_OPERATION, "limit", "The most memories; default 5",
     .is_required = false},
    {"--max-tokens", "N", AS_INTEGER, FOR_OPERATION, "max_tokens", "Of their text; default 1,000",
     .is_required = false},
    {"--max-chars", "N", AS_INTEGER, FOR_OPERATION, "max_chars",
     "Of the whole block; default 4,000", .is_required = false},
    {"--skip-superseded", NULL, AS_FLAG, FOR_OPERATION, "skip_superseded",
     "False keeps a replaced memory, and marks it; default\ntrue", .is_required = false},
    {0},
};

static const cli_option extract_options[] = {
    {"--dry-run", NULL, AS_FLAG, FOR_OPERATION, "dry_run",
     "Counts the pending turns and the calls that they need", .is_required = false},
    {"--when-due", NULL, AS_FLAG, FOR_OPERATION, "when_due",
     "Leaves a chat that is under way until it has enough for\na call", .is_required = false},
    {"--all-accounts", NULL, AS_FLAG, FOR_OPERATION, "all_accounts", "Covers the whole store",
     .is_required = false},
    {0},
};

const cli_command operation_commands[] = {
    {
        .name = "write",
        .operation = "write",
        .perform = command_operation,
        .print = print_written,
        .usage = "TEXT",
        .operands = write_operands,
        .options = write_options,
        .summary = "Store a memory",
        .details = "A fact that the domain already holds is not stored again. With - as TEXT,\n"
            "reads standard input and drops one final line break.",
        .example = "--domain ana write 'Uses Neovim.' --concept editor",
    },
    {
        .name = "update",
        .operation = "update",
        .perform = command_update,
        .usage = "[ID] [TEXT]",
        .operands = update_operands,
        .options = update_options,
        .summary = "Change a memory in place",
        .details = "Each field given replaces the old one, and no history is kept: for that, use\n"
            "write --supersedes. With - as TEXT, reads standard input.",
        .example = "--domain ana update $ID 'Uses Helix.'",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "search",
        .operation = "search",
        .perform = command_operation,
        .print = print_memories,
        .usage = "QUERY",
        .operands = search_operands,
        .options = search_options,
        .summary = "Find memories, best match first",
        .details = "QUERY is plain words. Without --domain, looks in every domain.",
        .example = "--domain ana search 'which editor' --limit 3",
        .needs_store = true,
    },
    {
        .name = "recent",
        .operation = "recent",
        .perform = command_operation,
        .print = print_memories,
        .options = recent_options,
        .summary = "List memories, newest first",
        .details = "When more follow, prints a cursor. Give it with the same filters to go on.",
        .example = "--domain ana recent --since 2026-03-01",
        .needs_store = true,
    },
    {
        .name = "get",
        .operation = "get",
        .perform = command_operation,
        .print = print_memory,
        .usage = "[ID]",
        .operands = get_operands,
        .options = get_options,
        .summary = "Get one memory by its id or its `ref`",
        .details = "Fails with not_found if there is none.",
        .example = "--domain ana get $ID",
        .needs_store = true,
    },
    {
        .name = "history",
        .operation = "history",
        .perform = command_operation,
        .print = print_memories,
        .usage = "ID",
        .operands = history_operands,
        .options = history_options,
        .summary = "List a memory's versions",
        .details = "The live one comes first, then the newest.",
        .example = "--domain ana history $ID",
        .needs_store = true,
    },
    {
        .name = "forget",
        .operation = "forget",
        .perform = command_forget,
        .usage = "[ID]",
        .operands = forget_operands,
        .options = forget_options,
        .summary = "Delete a memory, or all that pass filters",
        .details = "ID is as search and recent show it. An id that is not found is no error. In\n"
            "its place, give --ref or filters, and then --domain too.",
        .example = "--domain ana forget 0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "erase",
        .operation = "erase",
        .perform = command_erase,
        .options = erase_options,
        .summary = "Delete all of one domain's memories",
        .details = "Needs --domain and --yes. There is no way back but an earlier export.",
        .example = "--domain ana erase --yes",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "stats",
        .operation = "stats",
        .perform = command_operation,
        .summary = "Count the memories, in all and by domain",
        .example = "stats",
        .needs_store = true,
    },
    {
        .name = "export",
        .operation = "export",
        .perform = command_export,
        .options = export_options,
        .summary = "Export an account's memories",
        .details = "Prints one memory a line as JSON, in order of writing, with all that import\n"
            "needs to restore it. Without --domain, covers every domain of one account, and\n"
            "says on standard error what else the store holds.",
        .excess = "export prints the memories; save them with > FILE",
        .example = "export > backup.jsonl",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "threads",
        .operation = "threads",
        .perform = command_operation,
        .print = print_threads,
        .options = threads_options,
        .summary = "List the threads, the latest first",
        .example = "--domain ana threads",
        .needs_store = true,
    },
    {
        .name = "items append",
        .operation = "append_items",
        .perform = command_operation,
        .usage = "THREAD TEXT...",
        .operands = append_items_operands,
        .options = append_items_options,
        .summary = "Add opaque items to a thread",
        .details = "Needs --domain. An item is never searched, nor shown to a model.",
        .example = "--domain ana items append chat-1 '{\"role\":\"user\",\"content\":\"Hi\"}'",
    },
    {
        .name = "items list",
        .operation = "list_items",
        .perform = command_operation,
        .print = print_memories,
        .usage = "THREAD",
        .operands = list_items_operands,
        .options = list_items_options,
        .summary = "List a thread's last items",
        .details = "They come in order of appending.",
        .example = "--domain ana items list chat-1 --limit 20",
        .needs_store = true,
    },
    {
        .name = "items pop",
        .operation = "pop_items",
        .perform = command_operation,
        .print = print_memories,
        .usage = "THREAD",
        .operands = pop_items_operands,
        .options = pop_items_options,
        .summary = "Remove a thread's last items",
        .details = "It gives them in order of appending.",
        .example = "--domain ana items pop chat-1",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "items clear",
        .operation = "clear_items",
        .perform = command_operation,
        .usage = "THREAD",
        .operands = clear_items_operands,
        .summary = "Delete all of a thread's items",
        .details = "Its turns stay.",
        .example = "--domain ana items clear chat-1",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "put",
        .operation = "put",
        .perform = command_operation,
        .print = print_memory,
        .usage = "TEXT",
        .operands = put_operands,
        .options = put_options,
        .summary = "Create or replace the record that has this `ref`",
        .details = "Needs --domain. A record that is replaced keeps its id, and no history. With -\n"
            "as TEXT, reads standard input and drops one final line break.",
        .example = "--domain ana put 'Dark, with large type.' --ref settings/theme",
    },
    {
        .name = "rename",
        .operation = "rename",
        .perform = command_operation,
        .usage = "[REF]",
        .operands = rename_operands,
        .options = rename_options,
        .summary = "Give a record another `ref`",
        .details = "Needs --domain. Nothing is renamed if a new ref is taken.",
        .example = "--domain ana rename settings/theme --to settings/look",
        .needs_store = true,
    },
    {
        .name = "restore",
        .operation = "restore",
        .perform = command_operation,
        .print = print_memory,
        .usage = "ID",
        .operands = restore_operands,
        .summary = "Make an earlier version the live one again",
        .details = "It supersedes the one that was.",
        .example = "--domain ana restore $ID",
        .needs_store = true,
    },
    {
        .name = "sweep",
        .operation = "sweep",
        .perform = command_operation,
        .options = sweep_options,
        .summary = "Erase what has expired",
        .details = "Without --domain, covers the account's domains and the rooms that it writes to.\n"
            "With --retain-days, it also erases the turns that are older.",
        .example = "sweep",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "feedback",
        .operation = "feedback",
        .perform = command_operation,
        .print = print_rated,
        .usage = "ID...",
        .operands = feedback_operands,
        .options = feedback_options,
        .summary = "Say how some memories turned out",
        .details = "Later searches favour those that helped. An id that is not found is no error.",
        .example = "--domain ana feedback $ID --outcome 1",
        .needs_store = true,
    },
    {
        .name = "graph",
        .operation = "graph",
        .perform = command_operation,
        .print = print_graph,
        .usage = "CONCEPT...",
        .operands = graph_operands,
        .options = graph_options,
        .summary = "Show how concepts are linked",
        .details = "One edge a line. Concepts are linked when one memory holds both, or when\n"
            "memories that hold them are rated together.",
        .example = "--domain ana graph editor --depth 2",
        .needs_store = true,
    },
    {
        .name = "import",
        .operation = "import",
        .perform = command_import,
        .usage = "FILE",
        .operands = import_operands,
        .options = import_options,
        .summary = "Store the memories in a file or a folder",
        .details = "Reads JSON, CSV, Markdown and text, the exports of ChatGPT, Claude, Letta and\n"
            "mem0, and Claude Code's transcripts. FILE may be a folder of notes, or - for\n"
            "standard input. All is checked before anything is stored, and an import is\n"
            "safe to repeat.",
        .example = "import backup.jsonl",
        .shows_progress = true,
    },
    {
        .name = "reindex",
        .operation = "reindex",
        .perform = command_operation,
        .print = print_reindexed,
        .summary = "Mend the index, and embed what lacks a vector",
        .details = "Run it after an import or a change of model. If it is interrupted, a second\n"
            "run goes on from there. The embedder's key comes from MEMPIN_EMBEDDER_KEY.",
        .example = "reindex",
        .deadline_ms = 600000,
        .shows_progress = true,
        .needs_store = true,
    },
    {
        .name = "backup",
        .operation = "backup",
        .perform = command_backup,
        .usage = "FILE",
        .operands = backup_operands,
        .summary = "Save the embedded store while it is in use",
        .details = "Writes every account, as it is at one instant, to a new private file that is\n"
            "a store itself. FILE must not exist.",
        .example = "backup monday.db",
        .deadline_ms = 86400000,
        .needs_certainty = true,
    },
    {
        .name = "recover",
        .operation = "recover",
        .perform = command_recover,
        .usage = "FILE",
        .operands = recover_operands,
        .summary = "Save what is left of a damaged store",
        .details = "Writes all that can be read to a new store, FILE, and says what is lost. The\n"
            "damaged store is left as it is, and must not be in use.",
        .example = "recover saved.db",
        .deadline_ms = 86400000,
        .needs_certainty = true,
    },
    {
        .name = "rooms create",
        .operation = "create_room",
        .perform = command_operation,
        .print = print_new_room,
        .usage = "NAME",
        .operands = create_room_operands,
        .options = create_room_options,
        .summary = "Make a room that accounts can share",
        .details = "Prints the room's address. Give that as --domain to read and write there.",
        .example = "--account ana rooms create Launch",
    },
    {
        .name = "rooms list",
        .operation = "list_rooms",
        .perform = command_operation,
        .print = print_rooms,
        .summary = "List this account's rooms",
        .details = "Each with its address, and this account's role and scope.",
        .example = "--account ana rooms list",
        .needs_store = true,
    },
    {
        .name = "rooms invite",
        .operation = "invite_to_room",
        .perform = command_operation,
        .print = print_invitation,
        .usage = "ROOM",
        .operands = invite_to_room_operands,
        .options = invite_to_room_options,
        .summary = "Make a code to join a room with",
        .details = "The code is shown only this once. ROOM is its id or its address.",
        .example = "--account ana rooms invite $ROOM --scope read",
        .needs_store = true,
    },
    {
        .name = "rooms join",
        .operation = "join_room",
        .perform = command_operation,
        .print = print_joined,
        .usage = "CODE",
        .operands = join_room_operands,
        .summary = "Join a room",
        .details = "With - as CODE, reads standard input, which keeps it from other users.",
        .example = "--account cy rooms join $CODE",
        .needs_store = true,
    },
    {
        .name = "rooms leave",
        .operation = "leave_room",
        .perform = command_operation,
        .usage = "ROOM",
        .operands = leave_room_operands,
        .summary = "Leave a room",
        .details = "What this account wrote there stays. ROOM is its id or its address.",
        .example = "--account ben rooms leave $ROOM",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "rooms members",
        .operation = "list_members",
        .perform = command_operation,
        .print = print_members,
        .usage = "ROOM",
        .operands = list_members_operands,
        .summary = "List a room's members",
        .details = "For its owner. ROOM is its id or its address.",
        .example = "--account ana rooms members $ROOM",
        .needs_store = true,
    },
    {
        .name = "rooms remove",
        .operation = "remove_member",
        .perform = command_operation,
        .usage = "ROOM ACCOUNT",
        .operands = remove_member_operands,
        .summary = "Remove a member from a room",
        .details = "They can return only by a later invitation. ROOM is its id or its address.",
        .example = "--account ana rooms remove $ROOM ben",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "rooms invites",
        .operation = "list_invites",
        .perform = command_operation,
        .print = print_invitations,
        .usage = "ROOM",
        .operands = list_invites_operands,
        .summary = "List a room's invitations",
        .details = "For its owner. ROOM is its id or its address.",
        .example = "--account ana rooms invites $ROOM",
        .needs_store = true,
    },
    {
        .name = "rooms revoke",
        .operation = "revoke_invite",
        .perform = command_operation,
        .usage = "INVITE_ID",
        .operands = revoke_invite_operands,
        .summary = "Stop an invitation's code from working",
        .details = "Those who have joined with it stay.",
        .example = "--account ana rooms revoke $INVITE_ID",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "rooms archive",
        .operation = "archive_room",
        .perform = command_operation,
        .usage = "ROOM",
        .operands = archive_room_operands,
        .options = archive_room_options,
        .summary = "Close a room for good",
        .details = "Needs --yes. Nobody can then read it, and its owner can still erase it.",
        .example = "--account ana rooms archive $ROOM --yes",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "keys create",
        .operation = "create_key",
        .perform = command_keys_create,
        .options = create_key_options,
        .summary = "Make a key for the server",
        .details = "The key is shown only this once. It belongs to --account, and is confined to\n"
            "--domain if that is given, as it must be with a hosted backend.",
        .example = "--domain ana keys create --label laptop",
        .keeps_data_folder = true,
        .opens_own_client = true,
    },
    {
        .name = "keys list",
        .operation = "list_keys",
        .perform = command_keys_list,
        .summary = "List the keys, by their ids",
        .details = "With neither --account nor --domain, covers every account.",
        .example = "keys list",
        .needs_store = true,
        .keeps_data_folder = true,
        .opens_own_client = true,
    },
    {
        .name = "keys revoke",
        .operation = "revoke_key",
        .perform = command_keys_revoke,
        .usage = "ID",
        .operands = revoke_key_operands,
        .summary = "Stop a key from working",
        .details = "Takes effect at once, and the memories stay. With neither --account nor\n"
            "--domain, covers every account.",
        .example = "keys revoke $KEY_ID",
        .needs_store = true,
        .keeps_data_folder = true,
        .opens_own_client = true,
    },
    {
        .name = "vault put",
        .operation = "put_secret",
        .perform = command_vault_put,
        .usage = "ALIAS",
        .operands = put_secret_operands,
        .options = put_secret_options,
        .summary = "Seal a secret in the vault",
        .details = "The value comes from standard input. A terminal asks for one line, without echo.\n"
            "A single line loses its final line break. The key comes from MEMPIN_VAULT_KEY.",
        .excess = "give the value on standard input, since other users can see arguments",
        .example = "vault put stripe --context 'Refunds for the shop'",
    },
    {
        .name = "vault get",
        .operation = "get_secret",
        .perform = command_operation,
        .print = print_secret_value,
        .usage = "ALIAS",
        .operands = get_secret_operands,
        .summary = "Get a secret's value",
        .details = "A file or a pipe gets the exact value, with no line break added. The key\n"
            "comes from MEMPIN_VAULT_KEY.",
        .example = "vault get stripe > key.txt",
        .needs_store = true,
    },
    {
        .name = "vault delete",
        .operation = "delete_secret",
        .perform = command_operation,
        .print = print_deleted_secret,
        .usage = "ALIAS",
        .operands = delete_secret_operands,
        .summary = "Delete a secret",
        .details = "Needs no key. An alias that is not found is no error.",
        .example = "vault delete stripe",
        .needs_store = true,
        .needs_certainty = true,
    },
    {
        .name = "vault list",
        .operation = "list_secrets",
        .perform = command_operation,
        .print = print_secrets,
        .summary = "List the secrets, without their values",
        .details = "It needs no key.",
        .example = "vault list",
        .needs_store = true,
    },
    {
        .name = "context",
        .operation = "context",
        .perform = command_operation,
        .print = print_context,
        .usage = "[MESSAGE]",
        .operands = context_operands,
        .options = context_options,
        .summary = "Make the profile and the recall block",
        .details = "Prints what a model would be given for that message, and then, on standard\n"
            "error, why each line is there.",
        .example = "--domain ana context 'Which editor do I use?'",
        .needs_store = true,
    },
    {
        .name = "profile",
        .operation = "profile",
        .perform = command_operation,
        .print = print_context,
        .summary = "Make the profile",
        .details = "The standing facts come first.",
        .example = "--domain ana profile",
        .needs_store = true,
    },
    {
        .name = "extract",
        .operation = "extract",
        .perform = command_extract,
        .options = extract_options,
        .summary = "Turn the pending turns into facts",
        .details = "Needs --extractor-url and --extractor-model. The key comes from\n"
            "MEMPIN_EXTRACTOR_KEY. Says first how many calls it will make. Without --domain,\n"
            "covers every domain. After a stop, the next run goes on from there.",
        .example = "extract --dry-run",
        .shows_progress = true,
        .needs_store = true,
    },
    {0},
};
