# Storing, finding and removing memories. README.md explains the keys.
groups:
  Scope:
    fields:
      domain:
        type: domain
        if_null: refused
        doc: Whose memory it is. Under a pin, another name is refused.

  Filters:
    include: [Scope, Matching]
    fields:
      since: {type: time, needs: period, doc: Nothing before this time.}
      until: {type: end_time, needs: period, doc: Nothing after it. A date includes its whole day.}
      exclude_author:
        type: string
        max: author_length
        needs: author_filter
        operand: NAME
        doc: Leaves out what this author or account wrote.

  MemoryFields:
    include: [Scope]
    fields:
      timestamp:
        type: date_or_time
        doc: When it happened, in ISO 8601. A date [stays a date](dates.md#dates-without-a-time). Without it, a write takes the present.
      speaker:
        type: string
        max: 200
        operand: NAME
        doc: Makes it a conversation turn. Without one it is a fact.
      author: {type: string, max: author_length, operand: NAME, doc: Who wrote it.}
      concepts:
        type: [string]
        max: 256
        item_max: 1000
        flag: --concept
        operand: WORD
        doc: Keywords to find it by.
      label: {type: string, max: 1000, doc: "A title, which is searched too."}
      metadata: {type: object, doc: "Up to 64 KiB of your own, never shown to a model."}
      thread: {type: thread, needs: own, operand: ID, doc: Your id of the chat that it came from.}
      kind:
        choices: [fact, turn, document]
        needs: own
        operand: KIND
        doc: "`document` for a file, a note or a framework's record. Otherwise `speaker` decides."
      expires_at:
        type: end_time
        needs: own
        doc: When it [expires](expiry.md). A date includes its whole day.
      standing:
        type: boolean
        needs: own
        doc: A fact that matters to every request, and so comes first in the [profile](profile.md).

  WriteItem:
    doc: A memory to store.
    record: true
    table: mp_write_item_fields
    include: [MemoryFields]
    fields:
      content:
        type: string
        required: true
        stdin: true
        doc: Text that is not blank and holds no NUL, up to 1 MiB.
      ref: {type: id, max: ref_length, doc: "Your own id for it, which makes the write safe to repeat."}
      supersedes:
        type: [id]
        max: max_superseded
        needs: history
        doc: The memories that this one [replaces](learning.md#superseding).
      idempotency_key:
        type: name
        max: 200
        needs: idempotency
        operand: KEY
        doc: For a day, a retry with this key stores nothing, even after a `forget`.

operations:
  write:
    doc: Store a memory. A repeat stores nothing, and gives the existing id.
    scope: domain
    effect: create
    refine: write
    own: write_and_embed
    include: [WriteItem]
    positional: [content]
    result: Written
    command:
      name: write
      print: written
      details: |-
        A fact that the domain already holds is not stored again. With - as TEXT,
        reads standard input and drops one final line break.
      example: --domain ana write 'Uses Neovim.' --concept editor

  write_many:
    doc: Store several memories. It is all or nothing, except on Mnemoverse and Supermemory.
    scope: domain
    effect: create
    step: write
    refine: write_many
    include: [Scope]
    arguments:
      items: {type: [WriteItem], required: true, doc: Each holds the arguments of `write`.}
    positional: [items]
    result: Batch

  update:
    doc: Change a memory in place. Each field given [replaces the whole field](learning.md#updating).
    scope: domain
    effect: destroy
    refine: update
    own: update_and_embed
    include: [MemoryFields]
    arguments:
      id: {type: id, doc: The memory.}
      ref: &by_ref {type: id, max: ref_length, needs: own, operand: REF, doc: "Or its `ref`."}
      content: {type: string, stdin: true, doc: Its new text.}
      if_match:
        type: name
        if_null: refused
        only: [core]
        doc: Fails with `conflict` unless the memory still has this `etag`.
    one_of: [id, ref]
    positional: [id]
    result: Record
    command:
      name: update
      operands: [id, content]
      perform: update
      details: |-
        Each field given replaces the old one, and no history is kept: for that, use
        write --supersedes. With - as TEXT, reads standard input.
      example: --domain ana update $ID 'Uses Helix.'

  search:
    doc: Find memories, best match first.
    scope: domain
    effect: read
    refine: search
    own: embed_and_search
    include: [Filters]
    arguments:
      query: {type: words, required: true, operand: QUERY, doc: "Plain words, with no syntax. `*` alone lists the newest."}
      limit:
        type: integer
        min: 1
        max: 500
        default: the option `limit`, else 10
        doc: The most hits.
      offset: {type: integer, max: 2147483647, needs: own, doc: Skips this many of the best hits.}
      order_by:
        choices: [relevance, recency]
        default: "`relevance`"
        operand: ORDER
        doc: The order of the hits.
      diversity:
        type: number
        max: 1
        needs: diversity
        doc: From 0 to 1, how far to favour [hits that differ](ranking.md#diversity).
      include_superseded: {type: boolean, doc: Also gives memories that were replaced.}
      max_tokens: {type: integer, min: 1, max: 2147483647, needs: past, doc: past.dev's budget.}
      as_of: {type: end_time, needs: past, doc: The time from which past.dev looks back.}
      sort: {choices: [relevance, chronological], needs: past, doc: past.dev's own order.}
      with_valence: &with_valence
        type: boolean
        needs: own
        flag: false
        doc: Also gives the [valence](learning.md#feedback) that feedback has left.
    positional: [query]
    result: SearchResult
    command:
      name: search
      print: memories
      details: QUERY is plain words. Without --domain, looks in every domain.
      example: --domain ana search 'which editor' --limit 3

  recent:
    doc: List memories, newest first.
    scope: domain
    effect: read
    refine: filters
    own: list
    include: [Filters]
    arguments:
      limit: {type: integer, min: 1, max: 1000, default: 20, doc: The most on a page.}
      cursor: &cursor
        type: cursor
        max: 512
        operand: CURSOR
        doc: Goes on from an earlier page. Give the same filters.
      max_chars: &page_size
        type: integer
        min: 1
        max: 4000000
        default: 4000000
        flag: false
        doc: A page ends early once its text passes this.
      include_superseded: {type: boolean, needs: history, doc: Also gives memories that were replaced.}
      offset: {type: integer, max: 2147483647, needs: own, doc: "With no `cursor`, skips this many."}
      hidden: &hidden
        type: boolean
        needs: own
        flag: false
        doc: Only [hidden records](records.md#hidden-records), or only the others.
    result: Page
    iterator: {python: iter_recent, ruby: each_recent}
    command:
      name: recent
      print: memories
      details: When more follow, prints a cursor. Give it with the same filters to go on.
      example: --domain ana recent --since 2026-03-01

  find:
    doc: >-
      List and count the memories that have some words, newest first. It is for a person who looks through their
      own, so it covers superseded and hidden ones. It reads all of their text.
    scope: domain
    effect: read
    only: [core]
    include: [Scope]
    arguments:
      words:
        type: words
        required: true
        max: 500
        doc: Each of the first 32 must start a word of the `content`, `label` or `concepts`, apart from case and accents.
      limit: {type: integer, min: 1, max: 1000, default: 20, doc: The most on a page.}
      offset: {type: integer, max: 2147483647, doc: Skips this many.}
    result: Found

  get:
    doc: Get one memory by its id or its `ref`. Fails with `not_found` if there is none.
    scope: domain
    effect: read
    refine: by_ref
    include: [Scope]
    arguments:
      id: {type: id, doc: The memory.}
      ref: *by_ref
      with_valence: *with_valence
      with_etag: {type: boolean, needs: own, only: [core], doc: "Also gives the `etag`, as a call by `ref` does."}
    one_of: [id, ref]
    positional: [id]
    result: Record
    command: {name: get, print: memory, example: --domain ana get $ID}

  history:
    doc: List a memory's [versions](learning.md#superseding). The live one comes first, then the newest.
    scope: domain
    effect: read
    include: [Scope]
    arguments:
      id: {type: id, required: true, doc: Any of them.}
      limit: {type: integer, min: 1, max: 1000, default: 100, doc: The most versions.}
    positional: [id]
    result: Versions
    command: {name: history, print: memories, example: --domain ana history $ID}

  forget:
    doc: >-
      Delete a memory, or [all that pass filters](filters.md#forgetting). On an own store their
      [earlier versions](learning.md#superseding) go too.
    scope: domain
    effect: destroy
    refine: forget
    include: [Scope, StrictMatching]
    arguments:
      id: {type: id, if_null: refused, doc: The memory.}
      ids: {type: [id], max: 1000, if_null: refused, flag: false, doc: Or several.}
      ref: {<<: *by_ref, if_null: refused}
      dry_run: {type: boolean, needs: own, doc: "Counts, and deletes nothing."}
    any_of: [id, ids, ref, thread, kind, speaker, ref_prefix, where, since, until]
    positional: [id]
    result: Erased
    command:
      name: forget
      perform: forget
      details: |-
        ID is as search and recent show it. An id that is not found is no error. In
        its place, give --ref or filters, and then --domain too.
      example: --domain ana forget 0194c2f0-5b1e-7c3a-9d42-6f0e8a71b5c9

  erase:
    doc: Delete all of one domain's memories. With no pin, the domain must be named.
    scope: domain
    effect: destroy
    refine: erase
    refuses_null_domain: true
    include: [Scope]
    result: Erased
    command:
      name: erase
      perform: erase
      confirm: true
      details: Needs --domain and --yes. There is no way back but an earlier export.
      example: --domain ana erase --yes

  stats:
    doc: Count the memories, in all and by domain.
    scope: domain
    effect: read
    include: [Scope]
    arguments:
      with_valence: *with_valence
    result: Stats
    command: {name: stats, example: stats}

  export:
    doc: Export an account's memories. They come in order of writing, with all that `import` needs.
    scope: domain
    effect: read
    refine: filters
    own: list
    include: [Scope, Matching]
    arguments:
      hidden: *hidden
      limit: {type: integer, min: 1, max: 1000, default: 1000, only: [core], doc: The most on a page.}
      cursor: {<<: *cursor, flag: false}
      max_chars: {<<: *page_size, only: [core]}
    result: Page
    iterator: {node: export, python: export, ruby: export}
    command:
      name: export
      perform: export
      names_store: true
      details: |-
        Prints one memory a line as JSON, in order of writing, with all that import
        needs to restore it. Without --domain, covers every domain of one account, and
        says on standard error what else the store holds.
      excess: export prints the memories; save them with > FILE
      example: export > backup.jsonl

results:
  Record:
    doc: A stored memory.
    record: true
    node: MemoryRecord
    fields:
      id: {type: id, doc: A UUID.}
      content:
        type: string
        doc: Stored exactly, except that half a surrogate pair becomes U+FFFD.
      domain: {type: string, doc: Whose it is. `general` when there is no pin and the write names none.}
      timestamp: {type: time, doc: "In UTC, to the microsecond."}
      date_only:
        type: boolean
        optional: true
        doc: It was given a date with no time, and `timestamp` is that date's start in UTC.
      updated_at: {type: time, optional: true, doc: When it was last changed or said again.}
      expires_at: {type: time, optional: true, doc: "When it [expires](expiry.md)."}
      speaker: {type: string, optional: true, doc: A conversation turn has one. A fact has none.}
      author: {type: string, optional: true, doc: Who wrote it.}
      concepts: {type: [string], optional: true, doc: Its keywords.}
      label: {type: string, optional: true, doc: Its title.}
      metadata: {type: object, optional: true, doc: "The write's, laid over the option `metadata`."}
      ref: {type: string, optional: true, doc: "The caller's own id, within one domain."}
      thread: {type: string, optional: true, doc: The chat that it came from.}
      kind: {choices: [fact, turn, document], optional: true, doc: What it is. An own store always says.}
      standing: {type: boolean, optional: true, doc: "It comes first in the [profile](profile.md)."}
      source: {type: Source, optional: true, doc: "What an [extracted](extraction.md) fact rests on."}
      hidden:
        type: boolean
        optional: true
        doc: No search finds it, and [no model is shown it](records.md#hidden-records).
      etag:
        type: string
        optional: true
        doc: For the `if_match` of [`put`](records.md#changing-a-record-safely). Only from a call by `ref`.
      writer: {type: string, optional: true, doc: "In a room of an own store, the account that wrote it."}
      superseded_by:
        type: id
        optional: true
        doc: The memory that [replaced it](learning.md#superseding).
      superseded_at: {type: string, optional: true, doc: "When it was replaced, on a service that says."}
      feedback:
        type: [Feedback]
        optional: true
        doc: Its [ratings](import.md#feedback-and-history). Only in an export.
      valence: {type: number, optional: true, doc: "From -1 to 1, if the call asked for it."}

  Source:
    doc: The words behind an extracted fact.
    record: true
    fields:
      id: {type: id, doc: The turn.}
      quote: {type: string, doc: The user's own words in it.}

  Hit:
    doc: A memory that a search found.
    record: true
    ruby: Record
    like: Record
    without: [feedback, hidden, etag]
    fields:
      id:
        type: id
        optional: true
        doc: What `forget` takes. A hosted service can find text that this client cannot forget.
      timestamp: {type: time, optional: true, doc: In UTC. A hosted service may give none.}
      score: {type: number, optional: true, doc: Comparable only within one answer. past.dev gives none.}
      via:
        type: string
        optional: true
        doc: The concept that [led to it](learning.md#in-a-search), if it is no match itself.
      shared:
        type: boolean
        optional: true
        doc: With the option `also_read`, whether it is from one of those domains.
      passage:
        type: string
        optional: true
        doc: Of a long memory, the [part that matched](ranking.md#long-texts).
      heading: {type: string, optional: true, doc: The headings that this passage stands under.}
      excerpts: {type: [string], optional: true, doc: The quotations behind it. past.dev only.}

  Written:
    node_narrowing: "{ stored: true; id: string } | { stored: false }"
    fields:
      stored: {type: boolean, doc: False when the memory was there already.}
      id:
        type: id
        nullable: true
        doc: Null only when Mnemoverse stored nothing, and did not say which memory this repeats.
      superseded: {type: [id], optional: true, doc: The memories that it replaced.}

  Batch:
    list: items
    fields:
      items: {type: [Written], doc: In the order of the request.}

  SearchResult:
    list: items
    fields:
      items: {type: [Hit], doc: "They end early past 4,000,000 characters."}
      more: {type: boolean, doc: Further memories match.}
      degraded:
        type: boolean
        doc: The search ran with less than it was set up with, such as [by words only](meaning.md#when-the-embedder-fails).
      loading: {type: boolean, optional: true, doc: "It is degraded since a [local model](local-model.md#the-download), or its vectors, are still to come."}
      pending: {type: boolean, optional: true, doc: past.dev is still processing some of the project's writes.}

  Page:
    list: items
    fields:
      items: {type: [Record]}
      next_cursor: {type: cursor, nullable: true, doc: Null on the last page.}
      left_out:
        type: object
        optional: true
        only: [core]
        doc: >-
          On the last page of an own store's export with no `domain`, it counts what was not covered:
          `rooms`, `room_memories`, `accounts`, `account_memories` and `secrets`.
      warning:
        type: string
        optional: true
        only: [core]
        doc: Comes with `left_out`. A binding passes it to the language's warnings.

  Found:
    only: [core]
    fields:
      items: {type: [Record], doc: "They end early past 4,000,000 characters."}
      total: {type: integer, doc: "How many have the words, on all pages."}

  Versions:
    list: items
    fields:
      items: {type: [Record], doc: "They end early past 4,000,000 characters."}
      more: {type: boolean, doc: There are earlier ones.}

  Erased:
    fields:
      erased: {type: integer, doc: How many were found.}

  Stats:
    fields:
      memories: {type: integer}
      domains: {type: [DomainStats]}
      superseded: {type: integer, optional: true, doc: How many of `memories` are history.}
      hebbian_edges: {type: integer, optional: true, doc: The links between concepts.}
      episodes: {type: integer, optional: true, doc: Mnemoverse only.}
      prototypes: {type: integer, optional: true, doc: Mnemoverse only.}
      avg_valence: {type: number, optional: true, doc: The mean over all memories. Mnemoverse always gives it.}
      avg_importance: {type: number, optional: true, doc: Mnemoverse only.}

  DomainStats:
    fields:
      name: {type: string}
      memories: {type: integer, optional: true, doc: Mnemoverse does not count each domain.}
