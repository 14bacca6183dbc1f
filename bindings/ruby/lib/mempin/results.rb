# frozen_string_literal: true

# Generated from core/spec by scripts/generate. Do not edit.

require_relative "result"

module Mempin
  # The words behind an extracted fact.
  #   id: The turn.
  #   quote: The user's own words in it.
  class Source < Result
    fields :id, :quote
  end

  #   stored: False when the memory was there already.
  #   id: nil only when Mnemoverse stored nothing, and did not say which memory this repeats.
  #   superseded: The memories that it replaced.
  class Written < Result
    fields :stored?, :id, :superseded
  end

  #   erased: How many were found.
  class Erased < Result
    fields :erased
  end

  #   memories: Mnemoverse does not count each domain.
  class DomainStats < Result
    fields :name, :memories
  end

  #   turns: Without those of a branch that was left.
  #   last_at: The time of its newest memory.
  class ThreadStats < Result
    fields :thread, :domain, :turns
    times :last_at
  end

  class Renamed < Result
    fields :renamed
  end

  #   updated_count: How many of the memories were found.
  #   avg_valence: Their mean rating afterwards.
  #   coactivation_edges: How many links changed.
  class Rating < Result
    fields :updated_count, :avg_valence, :coactivation_edges
  end

  #   degree: How many of the edges given touch it.
  class Node < Result
    fields :concept, :degree
  end

  class Edge < Result
    fields :source, :target, :weight, :valence, :count, :updated_at
  end

  # How far a long call has come. An import counts a file's bytes or a list's records.
  class Progress < Result
    fields :phase, :done, :total
  end

  #   duplicates: Records that were stored already.
  #   updated: Notes that had changed, if any.
  #   removed: Notes that have gone from their file or folder, if any.
  #   skipped: A folder's other files and a table's rows with no text, if any.
  class Imported < Result
    fields :imported, :duplicates, :updated, :removed, :skipped
  end

  #   problems: Each names its fix.
  #   path: The embedded store only.
  #   journal: The embedded store only.
  class CheckResult < Result
    fields :ok?, :problems, :format, :engine, :path, :journal
  end

  #   rebuilt: Domains whose index was wrong.
  #   refused: Memories that the embedder would not take.
  class Reindexed < Result
    fields :rebuilt, :embedded, :refused
  end

  #   address: The room as a `domain`.
  class Room < Result
    fields :room_id, :address, :name, :scope, :already_member?, :description, :role, :archived?
  end

  #   share_message: A sentence to send to the guest.
  #   invite_id: What `revoke_invite` takes.
  #   code: Whoever holds it can join.
  class Invitation < Result
    fields :share_message, :invite_id, :join_url, :code, :scope, :room_address, :expires_at
    secrets :share_message, :join_url, :code
  end

  class Member < Result
    fields :account, :role, :scope, :joined_at
  end

  class Invite < Result
    fields :invite_id, :scope, :max_uses, :uses, :expires_at, :revoked?
  end

  #   id: What `revoke_key` takes.
  #   key: Given only this once.
  class NewKey < Result
    fields :id, :key, :account, :domain
    secrets :key
  end

  # Apart from `id`, the options of a client for the key's holder.
  class CheckedKey < Result
    fields :id, :account, :domain, :max_memories, :max_bytes
  end

  # A key's id, and never the key.
  class Key < Result
    fields :id, :account, :domain, :max_memories, :max_bytes, :label, :created_at, :revoked?
  end

  class StoredSecret < Result
    fields :alias
  end

  class SecretValue < Result
    fields :alias, :value
    secrets :value
  end

  # A secret's alias, and never its value.
  class Secret < Result
    fields :alias, :context, :concepts
  end

  # In past.dev's own spelling.
  class Audience < Result
    fields :slug, :name, :kind, :member_count, :memory_count, :reaches_nobody?, :recomputed_at, :created_at,
           :identities, :rule
  end

  # In past.dev's own spelling.
  class Identity < Result
    fields :identity, :traits, :last_seen_at, :created_at, :updated_at, :origin
  end

  #   text: For the model to read.
  #   is_error: The command was refused and changed nothing.
  class FileResult < Result
    fields :text, :is_error?
  end

  #   id: Its memory's.
  #   text: As the model reads it.
  #   score: In a block that was just made, its memory's.
  #   why: For people, so the words may change.
  class Line < Result
    fields :id, :text, :score, :why
  end

  #   index: The place in `messages` of the one that it ends.
  class EarlierBlock < Result
    fields :index, :text
  end

  #   added: New facts.
  #   replaced: Facts that a new one has superseded.
  #   retracted: Facts that the user took back.
  #   rejected: Proposals that failed the checks.
  #   pending: The user's turns that still wait.
  #   calls: To the model. In a dry run, how many it would take.
  class Extracted < Result
    fields :added, :replaced, :retracted, :rejected, :pending, :calls
  end

  # A stored memory.
  #   id: A UUID.
  #   content: Stored exactly, except that half a surrogate pair becomes U+FFFD.
  #   domain: Whose it is. `general` when there is no pin and the write names none.
  #   timestamp: In UTC, to the microsecond.
  #   date_only: It was given a date with no time, and `timestamp` is that date's start in UTC.
  #   updated_at: When it was last changed or said again.
  #   expires_at: When it expires.
  #   speaker: A conversation turn has one. A fact has none.
  #   author: Who wrote it.
  #   concepts: Its keywords.
  #   label: Its title.
  #   metadata: The write's, laid over the option `metadata`.
  #   ref: The caller's own id, within one domain.
  #   thread: The chat that it came from.
  #   kind: What it is. An own store always says.
  #   standing: It comes first in the profile.
  #   source: What an extracted fact rests on.
  #   hidden: No search finds it, and no model is shown it.
  #   etag: For the `if_match` of `put`. Only from a call by `ref`.
  #   writer: In a room of an own store, the account that wrote it.
  #   superseded_by: The memory that replaced it.
  #   superseded_at: When it was replaced, on a service that says.
  #   feedback: Its ratings. Only in an export.
  #   valence: From -1 to 1, if the call asked for it.
  #   score: Comparable only within one answer. past.dev gives none.
  #   via: The concept that led to it, if it is no match itself.
  #   shared: With the option `also_read`, whether it is from one of those domains.
  #   passage: Of a long memory, the part that matched.
  #   heading: The headings that this passage stands under.
  #   excerpts: The quotations behind it. past.dev only.
  class Record < Result
    fields :id, :content, :domain, :date_only?, :speaker, :author, :concepts, :label, :metadata, :ref, :thread, :kind,
           :standing?, :hidden?, :etag, :writer, :superseded_by, :superseded_at, :feedback, :valence, :score, :via,
           :shared?, :passage, :heading, :excerpts, source: Source
    times :timestamp, :updated_at, :expires_at
  end

  #   items: In the order of the request.
  class Batch < List
    fields items: Written
  end

  #   items: They end early past 4,000,000 characters.
  #   more: Further memories match.
  #   degraded: The search ran with less than it was set up with, such as by words only.
  #   loading: It is degraded since a local model, or its vectors, are still to come.
  #   pending: past.dev is still processing some of the project's writes.
  class SearchResult < List
    fields :more?, :degraded?, :loading?, :pending?, items: Record
  end

  #   next_cursor: nil on the last page.
  class Page < List
    fields :next_cursor, items: Record
  end

  #   items: They end early past 4,000,000 characters.
  #   more: There are earlier ones.
  class Versions < List
    fields :more?, items: Record
  end

  #   superseded: How many of `memories` are history.
  #   hebbian_edges: The links between concepts.
  #   episodes: Mnemoverse only.
  #   prototypes: Mnemoverse only.
  #   avg_valence: The mean over all memories. Mnemoverse always gives it.
  #   avg_importance: Mnemoverse only.
  class Stats < Result
    fields :memories, :superseded, :hebbian_edges, :episodes, :prototypes, :avg_valence, :avg_importance,
           domains: DomainStats
  end

  #   more: There are earlier ones.
  class Threads < List
    fields :more?, items: ThreadStats
  end

  #   items: Earlier ones are left out past 64,000,000 characters.
  #   more: The thread has earlier ones.
  class Items < List
    fields :more?, items: Record
  end

  #   truncated: `limit` cut the walk short.
  class Graph < Result
    fields :truncated?, :min_weight_applied, nodes: Node, edges: Edge
  end

  class Rooms < List
    fields rooms: Room
  end

  class Members < List
    fields members: Member
  end

  class Invites < List
    fields invites: Invite
  end

  class Keys < List
    fields keys: Key
  end

  class Secrets < List
    fields secrets: Secret
  end

  class Audiences < List
    fields audiences: Audience
  end

  #   next_cursor: nil on the last page.
  class Identities < List
    fields :next_cursor, identities: Identity
  end

  #   text: The recall block, or "" when there is nothing.
  #   profile: The profile, or "".
  #   earlier: With `messages`, the blocks that earlier ones were given.
  #   message_index: With `messages`, the place of the one that `text` is for.
  #   reasoning_from: The prompt's start has had to change, so drop the reasoning of the messages before this place.
  #   items: The memories in the block.
  #   query: What the block was chosen for, or "".
  #   lines: The block's lines, each with the reason that it is there.
  #   profile_lines: The same for the profile.
  #   degraded: The search ran with less than it was set up with, such as by words only.
  #   loading: It is degraded since a local model, or its vectors, are still to come.
  class Context < List
    fields :text, :profile, :message_index, :reasoning_from, :query, :degraded?, :loading?,
           earlier: EarlierBlock, items: Record, lines: Line, profile_lines: Line
  end

  #   text: In its frame, or "" when there is no fact.
  #   items: The facts in it.
  class Profile < List
    fields :text, items: Record
  end
end
