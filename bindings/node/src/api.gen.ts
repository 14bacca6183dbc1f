// Generated from core/spec by scripts/generate. Do not edit.
import type { Embed, Embedder } from './embedder-types.js';
import type { Extract, Extractor } from './extractor-types.js';
import type {
  Approve,
  CallOptions,
  Domain,
  Fetch,
  HeadersOption,
  ImportOptions,
  Time,
} from './values.js';

/** The options of a client. See docs/options.md. */
export interface MemoryOptions extends HostedOptions {
  /** Tool calls that write to a room need approval. Default: `true`. */
  roomApproval?: boolean | undefined;
  /** The pin: whose memory this is. Default: no pin. Leave it out rather than give undefined. */
  domain?: Domain;
  /** With no pin, lets the model reach private domains too. Default: `false`. */
  allDomains?: boolean | undefined;
  /** Up to 16 further domains that a pinned client's `search` and block cover. */
  alsoRead?: readonly Domain[] | undefined;
  /** Where memories live. Never inferred from a key. Default: `local`. */
  backend?: 'local' | 'postgres' | 'mnemoverse' | 'past' | 'supermemory' | undefined;
  /** Which tools the model sees. Default: `memory`. */
  toolset?: 'memory' | 'past' | 'supermemory' | undefined;
  /**
   * Which of the toolset's tools are offered. In an array, "all" stands for the usual ones.
   * Default: `all`.
   */
  tools?: 'all' | readonly string[] | undefined;
  /** Tool name to a description of your own, up to 1,024 characters. */
  descriptions?: Readonly<Record<string, string>> | undefined;
  /**
   * The store's file, relative to the working folder at creation. `:memory:` gives the client a
   * store of its own that ends with it. Default: `MEMPIN_PATH`, else `.mempin/memory.db`.
   */
  path?: string | URL | undefined;
  /**
   * The database, for `postgres`. It may be libpq's `host=... dbname=...` too. Default:
   * `MEMPIN_URL`.
   */
  url?: string | URL | undefined;
  /**
   * The most connections that a process opens to that `url`. Its clients share them. Default: 8.
   */
  poolSize?: number | undefined;
  /**
   * The owner of the domains. Accounts in one store see nothing of each other, outside rooms. A
   * hosted service has none, and refuses it. Default: `default`. Leave it out rather than give
   * undefined.
   */
  account?: string;
  /** Seals an own store's secrets. Default: `MEMPIN_VAULT_KEY`. Null means none. */
  vaultKey?: string | undefined;
  /**
   * Lets an own store search by meaning. `"local"` needs no server. Default: the local model that
   * the store last used, if it is on this machine.
   */
  embedder?: Embedder | undefined;
  /** The language model with which an own store turns chats into facts. */
  extractor?: Extractor | undefined;
  /**
   * Secrets become `[secret]` in what people and models say, and in what a model is given. Default:
   * `true`.
   */
  redact?: boolean | undefined;
  /** The most that an own store's profile takes. 0 turns it off. Default: 1,500. */
  profileChars?: number | undefined;
  /**
   * Puts queries and the text of memories in spans. Default:
   * `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT`, else `false`.
   */
  traceContent?: boolean | undefined;
  /**
   * Decides each call that needs approval, in place of the framework's own step. Only true lets it
   * run.
   */
  approve?: Approve | undefined;
  /** Stored with each write. */
  author?: string | undefined;
  /** Stored with each write, and never shown to the model. */
  metadata?: object | undefined;
  /** Hits per search, when the call does not say. Default: the tool's own. */
  limit?: number | undefined;
  /**
   * The user's time zone: an IANA name such as `Europe/Lisbon`, an offset such as `+05:30`, or
   * `system`. Default: UTC.
   */
  timeZone?: string | undefined;
  /** On an own store, turns expire after this long. Facts and documents stay. Default: for ever. */
  retainDays?: number | undefined;
  /** `json` gives the model a tool's structured result in place of prose. Default: `text`. */
  modelOutput?: 'text' | 'json' | undefined;
  /**
   * Per domain. A backend that cannot count has no default, and refuses it. Default: none; 2,000
   * with the `supermemory` toolset.
   */
  maxMemories?: number | undefined;
  /** On an own store, the most bytes that a domain's memories may take. Default: none. */
  maxBytes?: number | undefined;
  /**
   * A whole call, with its waits. `import`, `erase` and `reindex` get it anew for each batch.
   * Default: 30,000.
   */
  deadlineMs?: number | undefined;
}

/** The options of a hosted backend. */
export interface HostedOptions {
  /**
   * A hosted service's key. The environment is read at creation, and only if this is absent.
   * Default: the service's variable. Leave it out rather than give undefined.
   */
  apiKey?: string | undefined;
  /**
   * A hosted service's address, read in the same way. Default: the service's variable, else its
   * usual address.
   */
  baseUrl?: string | URL | undefined;
  /** One HTTP request. Default: 10,000. */
  timeoutMs?: number | undefined;
  /** The host's own HTTP client sends the requests. In Node, give the function. */
  fetch?: Fetch | undefined;
  /**
   * Sent with each request. `Authorization`, `X-Api-Key` and those that frame a message are
   * dropped.
   */
  headers?: HeadersOption | undefined;
  /** The authorities to trust, also for PostgreSQL. Default: the system's bundle. */
  caFile?: string | URL | undefined;
  /** Lets a hosted backend run in a browser, where the visitor can read its key. */
  dangerouslyAllowBrowser?: boolean | undefined;
  /** On past.dev, the slug of an existing audience, which every write names. */
  audience?: string | undefined;
  /** On past.dev, each domain writes to an audience of its own. Default: `true`. */
  private?: boolean | undefined;
  /** On past.dev, a `ref` is the id as it is. Default: `false`. */
  verbatimIds?: boolean | undefined;
  /** On past.dev, a search's budget. Default: the service's. */
  level?: 'low' | 'medium' | 'high' | 'extra-high' | undefined;
  /** That budget as a number. Give this or `level`, not both. Default: the service's. */
  maxTokens?: number | undefined;
}

/** The option `embedder`, with either `url` or a function. See docs/meaning.md. */
export interface EmbedderSettings {
  /** Its name, which is kept with the vectors. */
  model: string;
  /** An OpenAI-compatible endpoint. */
  url?: string | URL | undefined;
  /** Gives one vector for each text, in order. */
  embed?: Embed | undefined;
  /** The endpoint's key. */
  apiKey?: string | undefined;
  /** Allows plain http to another host, which shows the texts and the key to the network. */
  allowHttp?: boolean | undefined;
  /** Asks for shorter vectors. */
  dimensions?: number | undefined;
  /** Goes before each query. */
  queryPrefix?: string | undefined;
  /** Goes before each memory. */
  documentPrefix?: string | undefined;
}

/** The option `embedder`, for a model that runs in this process. See docs/local-model.md. */
export interface LocalEmbedderSettings {
  /** A model on Hugging Face, such as `intfloat/e5-small-v2`, or its folder. */
  local: string | URL;
  /** Goes before each query. Default: the model's own. */
  queryPrefix?: string | undefined;
  /** Goes before each memory. Default: the model's own. */
  documentPrefix?: string | undefined;
}

/** The option `extractor`, with either `url` or a function. See docs/extraction.md. */
export interface ExtractorSettings {
  /** An OpenAI-compatible chat endpoint. */
  url?: string | URL | undefined;
  /** Or a function that is given `{messages, schema}`. */
  extract?: Extract | undefined;
  /** Its name at the endpoint. */
  model?: string | undefined;
  /** The endpoint's key. */
  apiKey?: string | undefined;
  /** Allows plain http to another host, which shows the chats and the key to the network. */
  allowHttp?: boolean | undefined;
  /** What is worth keeping in your application, added to the prompt. */
  instructions?: string | undefined;
  /** One answer. Default: the client's if given, else 120,000. */
  timeoutMs?: number | undefined;
}

export interface Scope {
  /**
   * Whose memory it is. Under a pin, another name is refused. Leave it out rather than give
   * undefined.
   */
  domain?: Domain;
}

export interface Filters extends Scope, Matching {
  /** Nothing before this time. */
  since?: Time | undefined;
  /** Nothing after it. A date includes its whole day. */
  until?: Time | undefined;
  /** Leaves out what this author or account wrote. */
  excludeAuthor?: string | undefined;
}

export interface MemoryFields extends Scope {
  /** When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present. */
  timestamp?: Time | undefined;
  /** Makes it a conversation turn. Without one it is a fact. */
  speaker?: string | undefined;
  /** Who wrote it. */
  author?: string | undefined;
  /** Keywords to find it by. */
  concepts?: readonly string[] | undefined;
  /** A title, which is searched too. */
  label?: string | undefined;
  /** Up to 64 KiB of your own, never shown to a model. */
  metadata?: object | undefined;
  /** Your id of the chat that it came from. */
  thread?: string | undefined;
  /** `document` for a file, a note or a framework's record. Otherwise `speaker` decides. */
  kind?: 'fact' | 'turn' | 'document' | undefined;
  /** When it expires. A date includes its whole day. */
  expiresAt?: Time | undefined;
  /** A fact that matters to every request, and so comes first in the profile. */
  standing?: boolean | undefined;
}

/** A memory to store. */
export interface WriteItem {
  /** Text that is not blank and holds no NUL, up to 1 MiB. */
  content: string;
  /** Your own id for it, which makes the write safe to repeat. */
  ref?: string | undefined;
  /** The memories that this one replaces. */
  supersedes?: readonly string[] | undefined;
  /** For a day, a retry with this key stores nothing, even after a `forget`. */
  idempotency_key?: string | undefined;
  /** When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present. */
  timestamp?: Time | undefined;
  /** Makes it a conversation turn. Without one it is a fact. */
  speaker?: string | undefined;
  /** Who wrote it. */
  author?: string | undefined;
  /** Keywords to find it by. */
  concepts?: readonly string[] | undefined;
  /** A title, which is searched too. */
  label?: string | undefined;
  /** Up to 64 KiB of your own, never shown to a model. */
  metadata?: object | undefined;
  /** Your id of the chat that it came from. */
  thread?: string | undefined;
  /** `document` for a file, a note or a framework's record. Otherwise `speaker` decides. */
  kind?: 'fact' | 'turn' | 'document' | undefined;
  /** When it expires. A date includes its whole day. */
  expires_at?: Time | undefined;
  /** A fact that matters to every request, and so comes first in the profile. */
  standing?: boolean | undefined;
  /**
   * Whose memory it is. Under a pin, another name is refused. Leave it out rather than give
   * undefined.
   */
  domain?: Domain;
}

/** The filters. A memory must pass all that are given. See docs/filters.md. */
export interface Matching {
  /** Only this chat's. */
  thread?: string | undefined;
  /** Only of this kind. */
  kind?: 'fact' | 'turn' | 'document' | undefined;
  /** Only this speaker's turns. */
  speaker?: string | undefined;
  /** Only those whose `ref` starts with this. */
  refPrefix?: string | undefined;
  /** Only those whose `metadata` meets these conditions. */
  where?: object | undefined;
}

/**
 * The filters of `forget`. One that is null or empty is refused, since dropping it would forget
 * more.
 */
export interface StrictMatching {
  /** Only this chat's. Leave it out rather than give undefined. */
  thread?: string;
  /** Only of this kind. Leave it out rather than give undefined. */
  kind?: 'fact' | 'turn' | 'document';
  /** Only this speaker's turns. Leave it out rather than give undefined. */
  speaker?: string;
  /** Only those whose `ref` starts with this. Leave it out rather than give undefined. */
  refPrefix?: string;
  /**
   * Only those whose `metadata` meets these conditions. Leave it out rather than give undefined.
   */
  where?: object;
  /** Nothing before this time. Leave it out rather than give undefined. */
  since?: Time;
  /** Nothing after it. A date includes its whole day. Leave it out rather than give undefined. */
  until?: Time;
}

/** One message of a conversation, with its `text` or its `content`. */
export interface Message {
  /** Only the words of `user` and `assistant` are stored. */
  role: string;
  /** Its text without attachments. */
  text?: string | undefined;
  /** Or a text, or the parts of a provider's or a framework's message. */
  content?: string | readonly object[] | null | undefined;
  /** Your id of it, which decides whether it is new. */
  id?: string | undefined;
}

export interface ThreadScope extends Scope {
  /** Your id of the chat. */
  thread: string;
}

/** A memory to import, with what an export says of its past. */
export interface ImportRecord {
  /** Text that holds no NUL, up to 1 MiB. Only with a `kind` may it be blank. */
  content: string;
  /** Your own id for it, which makes the import safe to repeat. */
  ref?: string | undefined;
  /** Its `timestamp` stands for a date. */
  date_only?: boolean | undefined;
  /** When it was last changed or said again. */
  updated_at?: Time | undefined;
  /** No search finds it. */
  hidden?: boolean | undefined;
  /** What an extracted fact rests on. */
  source?: object | undefined;
  /** A UUID is kept. Any other becomes the `ref`. */
  id?: string | undefined;
  /** In a room's export. The store sets it anew. */
  writer?: string | undefined;
  /** The memory that replaced it. */
  superseded_by?: string | undefined;
  /** Its ratings. */
  feedback?: readonly Feedback[] | undefined;
  /** When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present. */
  timestamp?: Time | undefined;
  /** Makes it a conversation turn. Without one it is a fact. */
  speaker?: string | undefined;
  /** Who wrote it. */
  author?: string | undefined;
  /** Keywords to find it by. */
  concepts?: readonly string[] | undefined;
  /** A title, which is searched too. */
  label?: string | undefined;
  /** Up to 64 KiB of your own, never shown to a model. */
  metadata?: object | undefined;
  /** Your id of the chat that it came from. */
  thread?: string | undefined;
  /** `document` for a file, a note or a framework's record. Otherwise `speaker` decides. */
  kind?: 'fact' | 'turn' | 'document' | undefined;
  /** When it expires. A date includes its whole day. */
  expires_at?: Time | undefined;
  /** A fact that matters to every request, and so comes first in the profile. */
  standing?: boolean | undefined;
  /**
   * Whose memory it is. Under a pin, another name is refused. Leave it out rather than give
   * undefined.
   */
  domain?: Domain;
}

/** What goes into the recall block. See docs/recall.md. */
export interface RecallLimits extends Scope {
  /** The most memories. Default: 5. */
  limit?: number | undefined;
  /** Of their text. Default: 1,000. */
  maxTokens?: number | undefined;
  /** Of the whole block. Default: 4,000. */
  maxChars?: number | undefined;
  /** False keeps a replaced memory, and marks it. Default: `true`. */
  skipSuperseded?: boolean | undefined;
}

export interface WriteArguments {
  /** Text that is not blank and holds no NUL, up to 1 MiB. */
  content: string;
  /** Your own id for it, which makes the write safe to repeat. */
  ref?: string | undefined;
  /** The memories that this one replaces. */
  supersedes?: readonly string[] | undefined;
  /** For a day, a retry with this key stores nothing, even after a `forget`. */
  idempotencyKey?: string | undefined;
  /** When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present. */
  timestamp?: Time | undefined;
  /** Makes it a conversation turn. Without one it is a fact. */
  speaker?: string | undefined;
  /** Who wrote it. */
  author?: string | undefined;
  /** Keywords to find it by. */
  concepts?: readonly string[] | undefined;
  /** A title, which is searched too. */
  label?: string | undefined;
  /** Up to 64 KiB of your own, never shown to a model. */
  metadata?: object | undefined;
  /** Your id of the chat that it came from. */
  thread?: string | undefined;
  /** `document` for a file, a note or a framework's record. Otherwise `speaker` decides. */
  kind?: 'fact' | 'turn' | 'document' | undefined;
  /** When it expires. A date includes its whole day. */
  expiresAt?: Time | undefined;
  /** A fact that matters to every request, and so comes first in the profile. */
  standing?: boolean | undefined;
  /**
   * Whose memory it is. Under a pin, another name is refused. Leave it out rather than give
   * undefined.
   */
  domain?: Domain;
}

export interface WriteManyArguments extends Scope {
  /** Each holds the arguments of `write`. */
  items: readonly WriteItem[];
}

export type UpdateArguments = MemoryFields & {
  /** The memory. */
  id?: string | undefined;
  /** Or its `ref`. */
  ref?: string | undefined;
  /** Its new text. */
  content?: string | undefined;
} & ({ id: string } | { ref: string });

export interface SearchArguments extends Filters {
  /** Plain words, with no syntax. `*` alone lists the newest. */
  query: string;
  /** The most hits. Default: the option `limit`, else 10. */
  limit?: number | undefined;
  /** Skips this many of the best hits. */
  offset?: number | undefined;
  /** The order of the hits. Default: `relevance`. */
  orderBy?: 'relevance' | 'recency' | undefined;
  /** From 0 to 1, how far to favour hits that differ. */
  diversity?: number | undefined;
  /** Also gives memories that were replaced. */
  includeSuperseded?: boolean | undefined;
  /** past.dev's budget. */
  maxTokens?: number | undefined;
  /** The time from which past.dev looks back. */
  asOf?: Time | undefined;
  /** past.dev's own order. */
  sort?: 'relevance' | 'chronological' | undefined;
  /** Also gives the valence that feedback has left. */
  withValence?: boolean | undefined;
}

export interface RecentArguments extends Filters {
  /** The most on a page. Default: 20. */
  limit?: number | undefined;
  /** Goes on from an earlier page. Give the same filters. */
  cursor?: string | null | undefined;
  /** A page ends early once its text passes this. Default: 4,000,000. */
  maxChars?: number | undefined;
  /** Also gives memories that were replaced. */
  includeSuperseded?: boolean | undefined;
  /** With no `cursor`, skips this many. */
  offset?: number | undefined;
  /** Only hidden records, or only the others. */
  hidden?: boolean | undefined;
}

export type GetArguments = Scope & {
  /** The memory. */
  id?: string | undefined;
  /** Or its `ref`. */
  ref?: string | undefined;
  /** Also gives the valence that feedback has left. */
  withValence?: boolean | undefined;
} & ({ id: string } | { ref: string });

export interface HistoryArguments extends Scope {
  /** Any of them. */
  id: string;
  /** The most versions. Default: 100. */
  limit?: number | undefined;
}

export type ForgetArguments = Scope &
  StrictMatching & {
    /** The memory. Leave it out rather than give undefined. */
    id?: string;
    /** Or several. Leave it out rather than give undefined. */
    ids?: readonly string[];
    /** Or its `ref`. Leave it out rather than give undefined. */
    ref?: string;
    /** Counts, and deletes nothing. */
    dryRun?: boolean | undefined;
  } & (
    | { id: string }
    | { ids: readonly string[] }
    | { ref: string }
    | { thread: string }
    | { kind: 'fact' | 'turn' | 'document' }
    | { speaker: string }
    | { refPrefix: string }
    | { where: object }
    | { since: Time }
    | { until: Time }
  );

export interface StatsArguments extends Scope {
  /** Also gives the valence that feedback has left. */
  withValence?: boolean | undefined;
}

export interface ExportArguments extends Scope, Matching {
  /** Only hidden records, or only the others. */
  hidden?: boolean | undefined;
  /** Goes on from an earlier page. Give the same filters. */
  cursor?: string | null | undefined;
}

export interface CaptureArguments extends Scope {
  /** The conversation so far, or its end. */
  messages: readonly Message[];
  /** The model's final answer. */
  answer?: string | undefined;
  /** Your id of the chat. */
  thread?: string | undefined;
  /** When this was said. Default: the present. */
  timestamp?: Time | undefined;
}

export interface ThreadsArguments extends Scope {
  /** The most threads. Default: 1,000. */
  limit?: number | undefined;
  /** Skips this many. */
  offset?: number | undefined;
}

export interface AppendItemsArguments extends Scope {
  /** Your id of the chat. */
  thread: string;
  /** Texts, such as JSON, of up to 1 MiB each. */
  contents: readonly string[];
  /** When they expire. */
  expiresAt?: Time | undefined;
}

export interface ListItemsArguments extends ThreadScope {
  /** How many. Default: all. */
  limit?: number | undefined;
}

export interface PopItemsArguments extends ThreadScope {
  /** How many. Default: 1. */
  limit?: number | undefined;
}

export interface PutArguments extends MemoryFields {
  /** Text that holds no NUL, up to 1 MiB. It may be empty. */
  content: string;
  /** Its key. */
  ref: string;
  /** No search finds it, and no model is shown it. */
  hidden?: boolean | undefined;
  /** Fails with `conflict` if the `ref` is taken. */
  ifAbsent?: boolean | undefined;
  /**
   * Fails with `conflict` unless the record still has this `etag`. Leave it out rather than give
   * undefined.
   */
  ifMatch?: string;
}

export type RenameArguments = Scope & {
  /** What takes the place of the `ref` or the prefix. */
  to: string;
  /** The record. */
  ref?: string | undefined;
  /** Or each whose `ref` starts with this. */
  refPrefix?: string | undefined;
} & ({ ref: string } | { refPrefix: string });

export interface RestoreArguments extends Scope {
  /** The version, as `history` lists it. */
  id: string;
}

export interface SweepArguments extends Scope {
  /** Covers the whole store. */
  allAccounts?: boolean | undefined;
}

export interface FeedbackArguments extends Scope {
  /** The memories. */
  ids: readonly string[];
  /** From -1 (misled) to 1 (helped). */
  outcome: number;
}

export interface GraphArguments {
  /** The concepts to start from. */
  seeds: readonly string[];
  /** How many links to follow. Default: 1. */
  depth?: number | undefined;
  /**
   * Whose memory it is. Under a pin, another name is refused. Leave it out rather than give
   * undefined.
   */
  domain?: Domain;
  /** Leaves out lighter links. */
  minWeight?: number | undefined;
  /** The most links. Default: 100. */
  limit?: number | undefined;
}

export type ImportArguments = Scope & {
  /** The file, or a folder of notes and chats. */
  path?: string | URL | undefined;
  /** Or the records themselves. */
  items?: readonly ImportRecord[] | undefined;
  /**
   * How to read it. Of a note, `facts` makes a memory of each entry and `document` one of it all.
   * Default: by its name and its content.
   */
  format?: 'json' | 'csv' | 'facts' | 'document' | undefined;
  /** The file's, such as `windows-1252`. Default: UTF-8 or UTF-16. */
  encoding?: string | undefined;
  /** A table's column that holds the text. */
  column?: string | undefined;
  /** How to read a date such as `02.04.2024`. */
  dateOrder?: 'dmy' | 'mdy' | 'ymd' | undefined;
} & ({ path: string | URL } | { items: readonly ImportRecord[] });

export interface CreateRoomArguments {
  /** One that no other of the account's rooms has. */
  name: string;
  /** What the room is for. */
  description?: string | undefined;
}

export interface InviteArguments {
  /** The room. */
  roomId: string;
  /** What the guest may do. Default: `read_write`. */
  scope?: 'read' | 'read_write' | undefined;
  /** How long the code works. Default: 7. */
  expiresInDays?: number | undefined;
  /** How many may join with it. Default: 1. */
  maxUses?: number | undefined;
}

export interface JoinRoomArguments {
  /** The invitation's code. */
  code: string;
}

export interface LeaveRoomArguments {
  /** The room. */
  roomId: string;
}

export interface ListMembersArguments {
  /** The room. */
  roomId: string;
}

export interface RemoveMemberArguments {
  /** The room. */
  roomId: string;
  /** The member. */
  account: string;
}

export interface ListInvitesArguments {
  /** The room. */
  roomId: string;
}

export interface RevokeInviteArguments {
  /** The invitation. */
  inviteId: string;
}

export interface ArchiveRoomArguments {
  /** The room. */
  roomId: string;
}

export interface CreateKeyArguments {
  /** Confines the key. Default: the pin. Leave it out rather than give undefined. */
  domain?: Domain;
  /** For your own records. */
  label?: string | undefined;
  /** How many memories a domain may hold. Default: the option `maxMemories`. */
  maxMemories?: number | undefined;
  /** How many bytes they may take. Default: the option `maxBytes`. */
  maxBytes?: number | undefined;
  /** For a server in front of a hosted backend, where a domain must be one account's alone. */
  exclusive?: boolean | undefined;
}

export interface CheckKeyArguments {
  /** As the caller sent it. */
  key: string;
  /** For a server in front of a hosted backend, where a domain must be one account's alone. */
  exclusive?: boolean | undefined;
}

export interface ListKeysArguments {
  /** Covers the whole store. */
  allAccounts?: boolean | undefined;
}

export interface RevokeKeyArguments {
  /** As `listKeys` gives it. */
  id: string;
  /** Covers the whole store. */
  allAccounts?: boolean | undefined;
}

export interface NewSecret {
  /** Of ASCII letters, digits, `.`, `_` and `-`. */
  alias: string;
  /** The secret. */
  value: string;
  /** What it is for, which a model may read. */
  context?: string | undefined;
  /** Keywords, which a model may read too. */
  concepts?: readonly string[] | undefined;
}

export interface GetSecretArguments {
  /** Of ASCII letters, digits, `.`, `_` and `-`. */
  alias: string;
}

export interface DeleteSecretArguments {
  /** Of ASCII letters, digits, `.`, `_` and `-`. */
  alias: string;
}

export interface ListIdentitiesArguments {
  /** The most on a page. */
  limit?: number | undefined;
  /** Goes on from an earlier page. */
  cursor?: string | null | undefined;
}

export interface FileCommandArguments extends Scope {
  /** What the model gave: `command` and its arguments. */
  input: object;
}

export interface ContextArguments extends RecallLimits {
  /** The message. A blank one gives no block. */
  query?: string | undefined;
  /** Or the conversation, which makes the parts one prompt. */
  messages?: readonly Message[] | undefined;
  /** Your id of the chat. */
  thread?: string | undefined;
}

export interface ExtractArguments extends Scope {
  /** Counts the pending turns and the calls that they need. */
  dryRun?: boolean | undefined;
  /** Leaves a chat that is under way until it has enough for a call. */
  whenDue?: boolean | undefined;
  /** Covers the whole store. */
  allAccounts?: boolean | undefined;
}

/** A stored memory. */
export interface MemoryRecord {
  /** A UUID. */
  id: string;
  /** Stored exactly, except that half a surrogate pair becomes U+FFFD. */
  content: string;
  /** Whose it is. `general` when there is no pin and the write names none. */
  domain: string;
  /** In UTC, to the microsecond. */
  timestamp: string;
  /** It was given a date with no time, and `timestamp` is that date's start in UTC. */
  date_only?: boolean;
  /** When it was last changed or said again. */
  updated_at?: string;
  /** When it expires. */
  expires_at?: string;
  /** A conversation turn has one. A fact has none. */
  speaker?: string;
  /** Who wrote it. */
  author?: string;
  /** Its keywords. */
  concepts?: string[];
  /** Its title. */
  label?: string;
  /** The write's, laid over the option `metadata`. */
  metadata?: Record<string, unknown>;
  /** The caller's own id, within one domain. */
  ref?: string;
  /** The chat that it came from. */
  thread?: string;
  /** What it is. An own store always says. */
  kind?: 'fact' | 'turn' | 'document';
  /** It comes first in the profile. */
  standing?: boolean;
  /** What an extracted fact rests on. */
  source?: Source;
  /** No search finds it, and no model is shown it. */
  hidden?: boolean;
  /** For the `ifMatch` of `put`. Only from a call by `ref`. */
  etag?: string;
  /** In a room of an own store, the account that wrote it. */
  writer?: string;
  /** The memory that replaced it. */
  superseded_by?: string;
  /** When it was replaced, on a service that says. */
  superseded_at?: string;
  /** Its ratings. Only in an export. */
  feedback?: Feedback[];
  /** From -1 to 1, if the call asked for it. */
  valence?: number;
}

/** The words behind an extracted fact. */
export interface Source {
  /** The turn. */
  id: string;
  /** The user's own words in it. */
  quote: string;
}

/** A memory that a search found. */
export interface Hit {
  /** What `forget` takes. A hosted service can find text that this client cannot forget. */
  id?: string;
  /** Stored exactly, except that half a surrogate pair becomes U+FFFD. */
  content: string;
  /** Whose it is. `general` when there is no pin and the write names none. */
  domain: string;
  /** In UTC. A hosted service may give none. */
  timestamp?: string;
  /** It was given a date with no time, and `timestamp` is that date's start in UTC. */
  date_only?: boolean;
  /** When it was last changed or said again. */
  updated_at?: string;
  /** When it expires. */
  expires_at?: string;
  /** A conversation turn has one. A fact has none. */
  speaker?: string;
  /** Who wrote it. */
  author?: string;
  /** Its keywords. */
  concepts?: string[];
  /** Its title. */
  label?: string;
  /** The write's, laid over the option `metadata`. */
  metadata?: Record<string, unknown>;
  /** The caller's own id, within one domain. */
  ref?: string;
  /** The chat that it came from. */
  thread?: string;
  /** What it is. An own store always says. */
  kind?: 'fact' | 'turn' | 'document';
  /** It comes first in the profile. */
  standing?: boolean;
  /** What an extracted fact rests on. */
  source?: Source;
  /** In a room of an own store, the account that wrote it. */
  writer?: string;
  /** The memory that replaced it. */
  superseded_by?: string;
  /** When it was replaced, on a service that says. */
  superseded_at?: string;
  /** From -1 to 1, if the call asked for it. */
  valence?: number;
  /** Comparable only within one answer. past.dev gives none. */
  score?: number;
  /** The concept that led to it, if it is no match itself. */
  via?: string;
  /** With the option `alsoRead`, whether it is from one of those domains. */
  shared?: boolean;
  /** Of a long memory, the part that matched. */
  passage?: string;
  /** The headings that this passage stands under. */
  heading?: string;
  /** The quotations behind it. past.dev only. */
  excerpts?: string[];
}

export type Written = {
  /** False when the memory was there already. */
  stored: boolean;
  /** Null only when Mnemoverse stored nothing, and did not say which memory this repeats. */
  id: string | null;
  /** The memories that it replaced. */
  superseded?: string[];
} & ({ stored: true; id: string } | { stored: false });

export interface Batch {
  /** In the order of the request. */
  items: Written[];
}

export interface SearchResult {
  /** They end early past 4,000,000 characters. */
  items: Hit[];
  /** Further memories match. */
  more: boolean;
  /** The search ran with less than it was set up with, such as by words only. */
  degraded: boolean;
  /** It is degraded since a local model, or its vectors, are still to come. */
  loading?: boolean;
  /** past.dev is still processing some of the project's writes. */
  pending?: boolean;
}

export interface Page {
  items: MemoryRecord[];
  /** Null on the last page. */
  nextCursor: string | null;
}

export interface Versions {
  /** They end early past 4,000,000 characters. */
  items: MemoryRecord[];
  /** There are earlier ones. */
  more: boolean;
}

export interface Erased {
  /** How many were found. */
  erased: number;
}

export interface Stats {
  memories: number;
  domains: DomainStats[];
  /** How many of `memories` are history. */
  superseded?: number;
  /** The links between concepts. */
  hebbianEdges?: number;
  /** Mnemoverse only. */
  episodes?: number;
  /** Mnemoverse only. */
  prototypes?: number;
  /** The mean over all memories. Mnemoverse always gives it. */
  avgValence?: number;
  /** Mnemoverse only. */
  avgImportance?: number;
}

export interface DomainStats {
  name: string;
  /** Mnemoverse does not count each domain. */
  memories?: number;
}

export interface Threads {
  items: ThreadStats[];
  /** There are earlier ones. */
  more: boolean;
}

export interface ThreadStats {
  thread: string;
  domain: string;
  /** Without those of a branch that was left. */
  turns: number;
  /** The time of its newest memory. */
  lastAt: string;
}

export interface Items {
  /** Earlier ones are left out past 64,000,000 characters. */
  items: MemoryRecord[];
  /** The thread has earlier ones. */
  more: boolean;
}

export interface Renamed {
  renamed: number;
}

export interface Rating {
  /** How many of the memories were found. */
  updatedCount: number;
  /** Their mean rating afterwards. */
  avgValence?: number;
  /** How many links changed. */
  coactivationEdges?: number;
}

/** A memory's own ratings, or those that it shared `with` an earlier memory. */
export interface Feedback {
  valence: number;
  count: number;
  rated_at: string;
  with?: string;
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
  /** `limit` cut the walk short. */
  truncated: boolean;
  minWeightApplied: number;
}

export interface GraphNode {
  concept: string;
  /** How many of the edges given touch it. */
  degree: number;
}

export interface GraphEdge {
  source: string;
  target: string;
  weight: number;
  valence: number;
  count: number;
  updated_at: string;
}

/** How far a long call has come. An import counts a file's bytes or a list's records. */
export interface Progress {
  phase:
    | 'migrating'
    | 'downloading'
    | 'checking'
    | 'storing'
    | 'indexing'
    | 'embedding'
    | 'extracting';
  done: number;
  total: number;
}

export interface Imported {
  imported: number;
  /** Records that were stored already. */
  duplicates: number;
  /** Notes that had changed, if any. */
  updated?: number;
  /** Notes that have gone from their file or folder, if any. */
  removed?: number;
  /** A folder's other files and a table's rows with no text, if any. */
  skipped?: number;
}

export interface CheckResult {
  ok: boolean;
  /** Each names its fix. */
  problems: string[];
  format: number;
  engine: string;
  /** The embedded store only. */
  path?: string;
  /** The embedded store only. */
  journal?: string;
}

export interface Reindexed {
  /** Domains whose index was wrong. */
  rebuilt: number;
  embedded: number;
  /** Memories that the embedder would not take. */
  refused: number;
}

export interface NewRoom {
  roomId: string;
  /** The room as a `domain`. */
  address: string;
  name?: string;
}

export interface JoinedRoom {
  roomId: string;
  /** The room as a `domain`. */
  address: string;
  name?: string;
  scope?: string;
  alreadyMember?: boolean;
}

export interface Room {
  room_id: string;
  /** The room as a `domain`. */
  address: string;
  name?: string;
  description?: string;
  role: string;
  scope?: string;
  archived: boolean;
}

export interface Rooms {
  rooms: Room[];
}

export interface Invitation {
  /** A sentence to send to the guest. `console.log` hides it. */
  shareMessage: string;
  /** What `revokeInvite` takes. */
  inviteId?: string;
  /** `console.log` hides it. */
  joinUrl?: string;
  /** Whoever holds it can join. `console.log` hides it. */
  code?: string;
  scope?: string;
  roomAddress?: string;
  expiresAt?: string | null;
}

export interface Member {
  account: string;
  role: string;
  scope: string;
  joined_at: string;
}

export interface Members {
  members: Member[];
}

export interface Invite {
  invite_id: string;
  scope: string;
  max_uses: number;
  uses: number;
  expires_at: string;
  revoked: boolean;
}

export interface Invites {
  invites: Invite[];
}

export interface NewKey {
  /** What `revokeKey` takes. */
  id: string;
  /** Given only this once. `console.log` hides it. */
  key: string;
  account: string;
  domain?: string;
}

/** Apart from `id`, the options of a client for the key's holder. */
export interface CheckedKey {
  id: string;
  account: string;
  domain?: string;
  maxMemories?: number;
  maxBytes?: number;
}

/** A key's id, and never the key. */
export interface Key {
  id: string;
  account: string;
  domain?: string;
  max_memories?: number;
  max_bytes?: number;
  label?: string;
  created_at: string;
  revoked: boolean;
}

export interface Keys {
  keys: Key[];
}

export interface StoredSecret {
  alias: string;
}

export interface SecretValue {
  alias: string;
  /** `console.log` hides it. */
  value: string;
}

/** A secret's alias, and never its value. */
export interface Secret {
  alias: string;
  context: string;
  concepts: string[];
}

export interface Secrets {
  secrets: Secret[];
}

/** In past.dev's own spelling. */
export interface Audience {
  slug: string;
  name: string;
  kind: string;
  memberCount: number;
  memoryCount: number;
  reachesNobody: boolean;
  recomputedAt: string | null;
  createdAt: string;
  identities: string[] | null;
  rule: Record<string, unknown> | null;
}

export interface Audiences {
  audiences: Audience[];
}

/** In past.dev's own spelling. */
export interface Identity {
  identity: string;
  traits: Record<string, string>;
  lastSeenAt: string | null;
  createdAt: string;
  updatedAt: string;
  origin: string;
}

export interface Identities {
  identities: Identity[];
  /** Null on the last page. */
  nextCursor: string | null;
}

export interface FileResult {
  /** For the model to read. */
  text: string;
  /** The command was refused and changed nothing. */
  isError: boolean;
}

export interface Context {
  /** The recall block, or "" when there is nothing. */
  text: string;
  /** The profile, or "". */
  profile: string;
  /** With `messages`, the blocks that earlier ones were given. */
  earlier: EarlierBlock[];
  /** With `messages`, the place of the one that `text` is for. */
  messageIndex?: number;
  /**
   * The prompt's start has had to change, so drop the reasoning of the messages before this place.
   */
  reasoningFrom?: number;
  /** The memories in the block. */
  items: Hit[];
  /** What the block was chosen for, or "". */
  query: string;
  /** The block's lines, each with the reason that it is there. */
  lines: Line[];
  /** The same for the profile. */
  profileLines: Line[];
  /** The search ran with less than it was set up with, such as by words only. */
  degraded: boolean;
  /** It is degraded since a local model, or its vectors, are still to come. */
  loading?: boolean;
}

export interface Line {
  /** Its memory's. */
  id?: string;
  /** As the model reads it. */
  text: string;
  /** In a block that was just made, its memory's. */
  score?: number;
  /** For people, so the words may change. */
  why: string;
}

export interface EarlierBlock {
  /** The place in `messages` of the one that it ends. */
  index: number;
  text: string;
}

export interface Profile {
  /** In its frame, or "" when there is no fact. */
  text: string;
  /** The facts in it. */
  items: MemoryRecord[];
}

export interface Extracted {
  /** New facts. */
  added: number;
  /** Facts that a new one has superseded. */
  replaced: number;
  /** Facts that the user took back. */
  retracted: number;
  /** Proposals that failed the checks. */
  rejected: number;
  /** The user's turns that still wait. */
  pending: number;
  /** To the model. In a dry run, how many it would take. */
  calls: number;
}

/** See docs/operations.md. */
export type ErrorCode =
  | 'invalid_option'
  | 'invalid_domain'
  | 'empty_tools'
  | 'unknown_tool'
  | 'tool_not_allowed_with_domain'
  | 'invalid_request'
  | 'invalid_argument'
  | 'too_large'
  | 'missing_key'
  | 'placeholder_key'
  | 'unsendable_key'
  | 'insecure_base_url'
  | 'wrong_vault_key'
  | 'not_found'
  | 'conflict'
  | 'limit_reached'
  | 'unsupported'
  | 'cancelled'
  | 'timeout'
  | 'closed'
  | 'store_full'
  | 'store_read_only'
  | 'store_foreign'
  | 'store_too_new'
  | 'store_corrupt'
  | 'store_unavailable'
  | 'service_error'
  | 'network_error'
  | 'unreadable_answer'
  | 'unauthorized'
  | 'forbidden'
  | 'rate_limited'
  | 'quota_exceeded'
  | 'approval_required'
  | 'out_of_memory'
  | 'store_busy';

/** What your own code can call. See docs/reference.md. */
export interface Operations {
  /**
   * Store a memory. A repeat stores nothing, and gives the existing id. A string is the `content`.
   */
  write(args: string | WriteArguments, options?: CallOptions): Promise<Written>;
  /** Store several memories. It is all or nothing, except on Mnemoverse and Supermemory. */
  writeMany(args: WriteManyArguments, options?: CallOptions): Promise<Batch>;
  /** Change a memory in place. Each field given replaces the whole field. */
  update(args: UpdateArguments, options?: CallOptions): Promise<MemoryRecord>;
  /** Find memories, best match first. A string is the `query`. */
  search(args: string | SearchArguments, options?: CallOptions): Promise<SearchResult>;
  /** List memories, newest first. */
  recent(args?: RecentArguments, options?: CallOptions): Promise<Page>;
  /**
   * Get one memory by its id or its `ref`. Fails with `not_found` if there is none. A string is the
   * `id`.
   */
  get(args: string | GetArguments, options?: CallOptions): Promise<MemoryRecord>;
  /** List a memory's versions. The live one comes first, then the newest. A string is the `id`. */
  history(args: string | HistoryArguments, options?: CallOptions): Promise<Versions>;
  /**
   * Delete a memory, or all that pass filters. On an own store their earlier versions go too. A
   * string is the `id`.
   */
  forget(args: string | ForgetArguments, options?: CallOptions): Promise<Erased>;
  /** Delete all of one domain's memories. With no pin, the domain must be named. */
  erase(args?: Scope, options?: CallOptions): Promise<Erased>;
  /** Count the memories, in all and by domain. */
  stats(args?: StatsArguments, options?: CallOptions): Promise<Stats>;
  /** Export an account's memories. They come in order of writing, with all that `import` needs. */
  export(args?: ExportArguments, options?: CallOptions): AsyncIterable<MemoryRecord>;
  /** Store the end of a conversation: the user's newest messages and the answer, once each. */
  capture(args: CaptureArguments, options?: CallOptions): Promise<Batch>;
  /** List the threads, the latest first. */
  threads(args?: ThreadsArguments, options?: CallOptions): Promise<Threads>;
  /** Add opaque items to a thread. It is all or nothing. */
  appendItems(args: AppendItemsArguments, options?: CallOptions): Promise<Batch>;
  /** List a thread's last items. They come in order of appending. A string is the `thread`. */
  listItems(args: string | ListItemsArguments, options?: CallOptions): Promise<Items>;
  /**
   * Remove a thread's last items. It gives them in order of appending. A string is the `thread`.
   */
  popItems(args: string | PopItemsArguments, options?: CallOptions): Promise<Items>;
  /** Delete all of a thread's items. Its turns stay. A string is the `thread`. */
  clearItems(args: string | ThreadScope, options?: CallOptions): Promise<Erased>;
  /** Create or replace the record that has this `ref`. Fields that are left out are removed. */
  put(args: PutArguments, options?: CallOptions): Promise<MemoryRecord>;
  /**
   * Give a record another `ref`. It can also move all under one prefix to another, and is all or
   * nothing.
   */
  rename(args: RenameArguments, options?: CallOptions): Promise<Renamed>;
  /**
   * Make an earlier version the live one again. It supersedes the one that was. A string is the
   * `id`.
   */
  restore(args: string | RestoreArguments, options?: CallOptions): Promise<MemoryRecord>;
  /** Erase what has expired. No read gives it any longer. */
  sweep(args?: SweepArguments, options?: CallOptions): Promise<Erased>;
  /** Say how some memories turned out. See docs/learning.md. */
  feedback(args: FeedbackArguments, options?: CallOptions): Promise<Rating>;
  /** Show how concepts are linked. See docs/learning.md. */
  graph(args: GraphArguments, options?: CallOptions): Promise<Graph>;
  /**
   * Store the memories in a file or a folder. All are checked first, and then stored in batches
   * that are safe to repeat. A string is the `path`.
   */
  import(args: string | ImportArguments, options?: ImportOptions): Promise<Imported>;
  /** Read the whole store to test it. Other calls on that file wait meanwhile. */
  check(args?: Record<string, never>, options?: CallOptions): Promise<CheckResult>;
  /** Mend the index, and embed what lacks a vector. It is safe to repeat. */
  reindex(args?: Scope, options?: ImportOptions): Promise<Reindexed>;
  /** Make a room that accounts can share. A string is the `name`. */
  createRoom(args: string | CreateRoomArguments, options?: CallOptions): Promise<NewRoom>;
  /** List this account's rooms. */
  listRooms(args?: Record<string, never>, options?: CallOptions): Promise<Rooms>;
  /** Make a code to join a room with. A string is the `roomId`. */
  inviteToRoom(args: string | InviteArguments, options?: CallOptions): Promise<Invitation>;
  /** Join a room. A string is the `code`. */
  joinRoom(args: string | JoinRoomArguments, options?: CallOptions): Promise<JoinedRoom>;
  /** Leave a room. What the account wrote there stays. A string is the `roomId`. */
  leaveRoom(
    args: string | LeaveRoomArguments,
    options?: CallOptions,
  ): Promise<Record<string, never>>;
  /** List a room's members. It is for the owner. A string is the `roomId`. */
  listMembers(args: string | ListMembersArguments, options?: CallOptions): Promise<Members>;
  /** Remove a member from a room. They can return only by a later invitation. */
  removeMember(args: RemoveMemberArguments, options?: CallOptions): Promise<Record<string, never>>;
  /** List a room's invitations. Their codes are never given. A string is the `roomId`. */
  listInvites(args: string | ListInvitesArguments, options?: CallOptions): Promise<Invites>;
  /**
   * Stop an invitation's code from working. Those who have joined with it stay. A string is the
   * `inviteId`.
   */
  revokeInvite(
    args: string | RevokeInviteArguments,
    options?: CallOptions,
  ): Promise<Record<string, never>>;
  /** Close a room for good. A string is the `roomId`. */
  archiveRoom(
    args: string | ArchiveRoomArguments,
    options?: CallOptions,
  ): Promise<Record<string, never>>;
  /** Make a key for the server. It is given only once. */
  createKey(args?: CreateKeyArguments, options?: CallOptions): Promise<NewKey>;
  /**
   * Say whose key it is. Fails with `unauthorized` if it is unknown or revoked. A string is the
   * `key`.
   */
  checkKey(args: string | CheckKeyArguments, options?: CallOptions): Promise<CheckedKey>;
  /** List the keys, by their ids. The oldest comes first. */
  listKeys(args?: ListKeysArguments, options?: CallOptions): Promise<Keys>;
  /**
   * Stop a key from working. It takes effect at once, and the memories stay. A string is the `id`.
   */
  revokeKey(
    args: string | RevokeKeyArguments,
    options?: CallOptions,
  ): Promise<Record<string, never>>;
  /** Seal a secret in the vault. It replaces any with that alias. */
  putSecret(args: NewSecret, options?: CallOptions): Promise<StoredSecret>;
  /** Get a secret's value. Fails with `not_found` if there is none. A string is the `alias`. */
  getSecret(args: string | GetSecretArguments, options?: CallOptions): Promise<SecretValue>;
  /** Delete a secret. It needs no key. A string is the `alias`. */
  deleteSecret(args: string | DeleteSecretArguments, options?: CallOptions): Promise<Erased>;
  /** List the secrets, without their values. It needs no key. */
  listSecrets(args?: Record<string, never>, options?: CallOptions): Promise<Secrets>;
  /** List a past.dev project's audiences. */
  listAudiences(args?: Record<string, never>, options?: CallOptions): Promise<Audiences>;
  /** List a past.dev project's identities. */
  listIdentities(args?: ListIdentitiesArguments, options?: CallOptions): Promise<Identities>;
  /** Run one command of Anthropic's memory tool. Its files are documents in the domain. */
  fileCommand(args: FileCommandArguments, options?: CallOptions): Promise<FileResult>;
  /**
   * Make the profile and the recall block. They are for one of a user's messages. A string is the
   * `query`.
   */
  context(args?: string | ContextArguments, options?: CallOptions): Promise<Context>;
  /** Make the profile. It is the standing facts, and then the newest others while there is room. */
  profile(args?: Scope, options?: CallOptions): Promise<Profile>;
  /** Turn the pending turns into facts. It needs the option `extractor`. */
  extract(args?: ExtractArguments, options?: ImportOptions): Promise<Extracted>;
}
