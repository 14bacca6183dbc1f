# frozen_string_literal: true

# Generated from core/spec by scripts/generate. Do not edit.

require_relative "calls"
require_relative "results"

module Mempin
  # Arguments are keywords, which the core checks. Each method also takes `deadline_ms`,
  # and most take their main argument without its name. See docs/reference.md.
  module Operations
    extend Definitions
    include Calls

    # Store a memory. A repeat stores nothing, and gives the existing id.
    #   content: Text that is not blank and holds no NUL, up to 1 MiB.
    #   ref: Your own id for it, which makes the write safe to repeat.
    #   supersedes: The memories that this one replaces.
    #   idempotency_key: For a day, a retry with this key stores nothing, even after a `forget`.
    #   timestamp: When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present.
    #   speaker: Makes it a conversation turn. Without one it is a fact.
    #   author: Who wrote it.
    #   concepts: Keywords to find it by.
    #   label: A title, which is searched too.
    #   metadata: Up to 64 KiB of your own, never shown to a model.
    #   thread: Your id of the chat that it came from.
    #   kind: `document` for a file, a note or a framework's record. Otherwise `speaker` decides.
    #   expires_at: When it expires. A date includes its whole day.
    #   standing: A fact that matters to every request, and so comes first in the profile.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :write, Written, :content

    # Store several memories. It is all or nothing, except on Mnemoverse and Supermemory.
    #   items: Each holds the arguments of `write`.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :write_many, Batch, :items

    # Change a memory in place. Each field given replaces the whole field.
    #   id: The memory.
    #   ref: Or its `ref`.
    #   content: Its new text.
    #   timestamp: When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present.
    #   speaker: Makes it a conversation turn. Without one it is a fact.
    #   author: Who wrote it.
    #   concepts: Keywords to find it by.
    #   label: A title, which is searched too.
    #   metadata: Up to 64 KiB of your own, never shown to a model.
    #   thread: Your id of the chat that it came from.
    #   kind: `document` for a file, a note or a framework's record. Otherwise `speaker` decides.
    #   expires_at: When it expires. A date includes its whole day.
    #   standing: A fact that matters to every request, and so comes first in the profile.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :update, Record, :id

    # Find memories, best match first.
    #   query: Plain words, with no syntax. `*` alone lists the newest.
    #   limit: The most hits. Default: the option `limit`, else 10.
    #   offset: Skips this many of the best hits.
    #   order_by: The order of the hits. Default: `relevance`.
    #   diversity: From 0 to 1, how far to favour hits that differ.
    #   include_superseded: Also gives memories that were replaced.
    #   max_tokens: past.dev's budget.
    #   as_of: The time from which past.dev looks back.
    #   sort: past.dev's own order.
    #   with_valence: Also gives the valence that feedback has left.
    #   since: Nothing before this time.
    #   until: Nothing after it. A date includes its whole day.
    #   exclude_author: Leaves out what this author or account wrote.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    #   thread: Only this chat's.
    #   kind: Only of this kind.
    #   speaker: Only this speaker's turns.
    #   ref_prefix: Only those whose `ref` starts with this.
    #   where: Only those whose `metadata` meets these conditions.
    operation :search, SearchResult, :query

    # List memories, newest first.
    #   limit: The most on a page. Default: 20.
    #   cursor: Goes on from an earlier page. Give the same filters.
    #   max_chars: A page ends early once its text passes this. Default: 4,000,000.
    #   include_superseded: Also gives memories that were replaced.
    #   offset: With no `cursor`, skips this many.
    #   hidden: Only hidden records, or only the others.
    #   since: Nothing before this time.
    #   until: Nothing after it. A date includes its whole day.
    #   exclude_author: Leaves out what this author or account wrote.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    #   thread: Only this chat's.
    #   kind: Only of this kind.
    #   speaker: Only this speaker's turns.
    #   ref_prefix: Only those whose `ref` starts with this.
    #   where: Only those whose `metadata` meets these conditions.
    operation :recent, Page
    paged :each_recent, :recent, Page

    # Get one memory by its id or its `ref`. Fails with `not_found` if there is none.
    #   id: The memory.
    #   ref: Or its `ref`.
    #   with_valence: Also gives the valence that feedback has left.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :get, Record, :id

    # List a memory's versions. The live one comes first, then the newest.
    #   id: Any of them.
    #   limit: The most versions. Default: 100.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :history, Versions, :id

    # Delete a memory, or all that pass filters. On an own store their earlier versions go too.
    #   id: The memory. Leave it out rather than give nil.
    #   ids: Or several. Leave it out rather than give nil.
    #   ref: Or its `ref`. Leave it out rather than give nil.
    #   dry_run: Counts, and deletes nothing.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    #   thread: Only this chat's. Leave it out rather than give nil.
    #   kind: Only of this kind. Leave it out rather than give nil.
    #   speaker: Only this speaker's turns. Leave it out rather than give nil.
    #   ref_prefix: Only those whose `ref` starts with this. Leave it out rather than give nil.
    #   where: Only those whose `metadata` meets these conditions. Leave it out rather than give nil.
    #   since: Nothing before this time. Leave it out rather than give nil.
    #   until: Nothing after it. A date includes its whole day. Leave it out rather than give nil.
    operation :forget, Erased, :id

    # Delete all of one domain's memories. With no pin, the domain must be named.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :erase, Erased

    # Count the memories, in all and by domain.
    #   with_valence: Also gives the valence that feedback has left.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :stats, Stats

    # Export an account's memories. They come in order of writing, with all that `import` needs.
    #   hidden: Only hidden records, or only the others.
    #   cursor: Goes on from an earlier page. Give the same filters.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    #   thread: Only this chat's.
    #   kind: Only of this kind.
    #   speaker: Only this speaker's turns.
    #   ref_prefix: Only those whose `ref` starts with this.
    #   where: Only those whose `metadata` meets these conditions.
    paged :export, :export, Page

    # Store the end of a conversation: the user's newest messages and the answer, once each.
    #   messages: The conversation so far, or its end.
    #   answer: The model's final answer.
    #   thread: Your id of the chat.
    #   timestamp: When this was said. Default: the present.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :capture, Batch, :messages

    # List the threads, the latest first.
    #   limit: The most threads. Default: 1,000.
    #   offset: Skips this many.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :threads, Threads

    # Add opaque items to a thread. It is all or nothing.
    #   thread: Your id of the chat.
    #   contents: Texts, such as JSON, of up to 1 MiB each.
    #   expires_at: When they expire.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :append_items, Batch, :thread

    # List a thread's last items. They come in order of appending.
    #   thread: Your id of the chat.
    #   limit: How many. Default: all.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :list_items, Items, :thread

    # Remove a thread's last items. It gives them in order of appending.
    #   thread: Your id of the chat.
    #   limit: How many. Default: 1.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :pop_items, Items, :thread

    # Delete all of a thread's items. Its turns stay.
    #   thread: Your id of the chat.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :clear_items, Erased, :thread

    # Create or replace the record that has this `ref`. Fields that are left out are removed.
    #   content: Text that holds no NUL, up to 1 MiB. It may be empty.
    #   ref: Its key.
    #   hidden: No search finds it, and no model is shown it.
    #   if_absent: Fails with `conflict` if the `ref` is taken.
    #   if_match: Fails with `conflict` unless the record still has this `etag`. Leave it out rather than give nil.
    #   timestamp: When it happened, in ISO 8601. A date stays a date. Without it, a write takes the present.
    #   speaker: Makes it a conversation turn. Without one it is a fact.
    #   author: Who wrote it.
    #   concepts: Keywords to find it by.
    #   label: A title, which is searched too.
    #   metadata: Up to 64 KiB of your own, never shown to a model.
    #   thread: Your id of the chat that it came from.
    #   kind: `document` for a file, a note or a framework's record. Otherwise `speaker` decides.
    #   expires_at: When it expires. A date includes its whole day.
    #   standing: A fact that matters to every request, and so comes first in the profile.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :put, Record, :content

    # Give a record another `ref`. It can also move all under one prefix to another, and is all or nothing.
    #   to: What takes the place of the `ref` or the prefix.
    #   ref: The record.
    #   ref_prefix: Or each whose `ref` starts with this.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :rename, Renamed, :ref

    # Make an earlier version the live one again. It supersedes the one that was.
    #   id: The version, as `history` lists it.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :restore, Record, :id

    # Erase what has expired. No read gives it any longer.
    #   all_accounts: Covers the whole store.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :sweep, Erased

    # Say how some memories turned out. See docs/learning.md.
    #   ids: The memories.
    #   outcome: From -1 (misled) to 1 (helped).
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :feedback, Rating, :ids

    # Show how concepts are linked. See docs/learning.md.
    #   seeds: The concepts to start from.
    #   depth: How many links to follow. Default: 1.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    #   min_weight: Leaves out lighter links.
    #   limit: The most links. Default: 100.
    operation :graph, Graph, :seeds

    # Store the memories in a file or a folder. All are checked first, and then stored in batches that are safe to
    # repeat. Yields each Progress, and leaving the block cancels the call.
    #   path: The file, or a folder of notes and chats.
    #   items: Or the records themselves.
    #   format: How to read it. Of a note, `facts` makes a memory of each entry and `document` one of it all. Default:
    #     by its name and its content.
    #   encoding: The file's, such as `windows-1252`. Default: UTF-8 or UTF-16.
    #   column: A table's column that holds the text.
    #   date_order: How to read a date such as `02.04.2024`.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    long_operation :import, Imported, :path

    # Read the whole store to test it. Other calls on that file wait meanwhile.
    operation :check, CheckResult

    # Mend the index, and embed what lacks a vector. It is safe to repeat. Yields each Progress, and leaving the block
    # cancels the call.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    long_operation :reindex, Reindexed

    # Make a room that accounts can share.
    #   name: One that no other of the account's rooms has.
    #   description: What the room is for.
    operation :create_room, Room, :name

    # List this account's rooms.
    operation :list_rooms, Rooms

    # Make a code to join a room with.
    #   room_id: The room.
    #   scope: What the guest may do. Default: `read_write`.
    #   expires_in_days: How long the code works. Default: 7.
    #   max_uses: How many may join with it. Default: 1.
    operation :invite_to_room, Invitation, :room_id

    # Join a room.
    #   code: The invitation's code.
    operation :join_room, Room, :code

    # Leave a room. What the account wrote there stays.
    #   room_id: The room.
    operation :leave_room, Result, :room_id

    # List a room's members. It is for the owner.
    #   room_id: The room.
    operation :list_members, Members, :room_id

    # Remove a member from a room. They can return only by a later invitation.
    #   room_id: The room.
    #   account: The member.
    operation :remove_member, Result, :room_id

    # List a room's invitations. Their codes are never given.
    #   room_id: The room.
    operation :list_invites, Invites, :room_id

    # Stop an invitation's code from working. Those who have joined with it stay.
    #   invite_id: The invitation.
    operation :revoke_invite, Result, :invite_id

    # Close a room for good.
    #   room_id: The room.
    operation :archive_room, Result, :room_id

    # Make a key for the server. It is given only once.
    #   domain: Confines the key. Default: the pin. Leave it out rather than give nil.
    #   label: For your own records.
    #   max_memories: How many memories a domain may hold. Default: the option `max_memories`.
    #   max_bytes: How many bytes they may take. Default: the option `max_bytes`.
    #   exclusive: For a server in front of a hosted backend, where a domain must be one account's alone.
    operation :create_key, NewKey

    # Say whose key it is. Fails with `unauthorized` if it is unknown or revoked.
    #   key: As the caller sent it.
    #   exclusive: For a server in front of a hosted backend, where a domain must be one account's alone.
    operation :check_key, CheckedKey, :key

    # List the keys, by their ids. The oldest comes first.
    #   all_accounts: Covers the whole store.
    operation :list_keys, Keys

    # Stop a key from working. It takes effect at once, and the memories stay.
    #   id: As `list_keys` gives it.
    #   all_accounts: Covers the whole store.
    operation :revoke_key, Result, :id

    # Seal a secret in the vault. It replaces any with that alias.
    #   alias: Of ASCII letters, digits, `.`, `_` and `-`.
    #   value: The secret.
    #   context: What it is for, which a model may read.
    #   concepts: Keywords, which a model may read too.
    operation :put_secret, StoredSecret, :alias

    # Get a secret's value. Fails with `not_found` if there is none.
    #   alias: Of ASCII letters, digits, `.`, `_` and `-`.
    operation :get_secret, SecretValue, :alias

    # Delete a secret. It needs no key.
    #   alias: Of ASCII letters, digits, `.`, `_` and `-`.
    operation :delete_secret, Erased, :alias

    # List the secrets, without their values. It needs no key.
    operation :list_secrets, Secrets

    # List a past.dev project's audiences.
    operation :list_audiences, Audiences

    # List a past.dev project's identities.
    #   limit: The most on a page.
    #   cursor: Goes on from an earlier page.
    operation :list_identities, Identities
    paged :each_identity, :list_identities, Identities

    # Run one command of Anthropic's memory tool. Its files are documents in the domain.
    #   input: What the model gave: `command` and its arguments.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :file_command, FileResult, :input

    # Make the profile and the recall block. They are for one of a user's messages.
    #   query: The message. A blank one gives no block.
    #   messages: Or the conversation, which makes the parts one prompt.
    #   thread: Your id of the chat.
    #   limit: The most memories. Default: 5.
    #   max_tokens: Of their text. Default: 1,000.
    #   max_chars: Of the whole block. Default: 4,000.
    #   skip_superseded: False keeps a replaced memory, and marks it. Default: `true`.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :context, Context, :query

    # Make the profile. It is the standing facts, and then the newest others while there is room.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    operation :profile, Profile

    # Turn the pending turns into facts. It needs the option `extractor`. Yields each Progress, and leaving the block
    # cancels the call.
    #   dry_run: Counts the pending turns and the calls that they need.
    #   when_due: Leaves a chat that is under way until it has enough for a call.
    #   all_accounts: Covers the whole store.
    #   domain: Whose memory it is. Under a pin, another name is refused. Leave it out rather than give nil.
    long_operation :extract, Extracted
  end
end
