# What a model is given, and the facts that it is made of. README.md explains the keys.
groups:
  RecallLimits:
    doc: What goes into the recall block. See docs/recall.md.
    include: [Scope]
    fields:
      limit: {type: integer, min: 1, max: 500, default: 5, doc: The most memories.}
      max_tokens: {type: integer, min: 1, max: 2147483647, default: 1000, doc: Of their text.}
      max_chars: {type: integer, min: 1, max: 2147483647, default: 4000, doc: Of the whole block.}
      skip_superseded:
        type: boolean
        default: "`true`"
        doc: False keeps a replaced memory, and marks it.

operations:
  context:
    doc: Make the [profile](profile.md) and the [recall block](recall.md). They are for one of a user's messages.
    scope: domain
    effect: read
    step: search
    own_step: given
    flow: context
    refine: context
    deadline_ms: 3000 # A model call waits for it.
    include: [RecallLimits]
    arguments:
      query: {type: words, operand: MESSAGE, doc: The message. A blank one gives no block.}
      messages:
        type: [Message]
        flag: false
        doc: Or the conversation, which makes the parts [one prompt](prompt.md).
      thread: {type: thread, operand: ID, doc: "Your id of the [chat](threads.md)."}
    positional: [query]
    result: Context
    command:
      name: context
      print: context
      details: |-
        Prints what a model would be given for that message, and then, on standard
        error, why each line is there.
      example: --domain ana context 'Which editor do I use?'

  session_context:
    doc: >-
      Give a host that keeps its own prompt [what that still lacks](c-api.md#a-host-that-keeps-its-prompt).
      With no `messages` that is the profile, and otherwise the last one's block.
    only: [core]
    scope: domain
    effect: read
    step: given
    flow: session_context
    refine: named_domain
    deadline_ms: 3000
    include: [RecallLimits]
    arguments:
      thread: {type: thread, required: true, doc: The session.}
      messages: {type: [Message], doc: Its last few.}
      restart: {type: boolean, doc: "The host's prompt is empty again, as after a compaction."}
    result: SessionContext

  profile:
    doc: Make the [profile](profile.md). It is the standing facts, and then the newest others while there is room.
    scope: domain
    effect: read
    flow: profile
    deadline_ms: 3000
    include: [Scope]
    result: Profile
    command: {name: profile, print: context, details: The standing facts come first., example: --domain ana profile}

  extract:
    doc: Turn the pending turns into [facts](extraction.md). It needs the option `extractor`.
    scope: domain
    effect: change
    refine: extract
    progress: true
    include: [Scope]
    arguments:
      dry_run: {type: boolean, doc: Counts the pending turns and the calls that they need.}
      when_due:
        type: boolean
        doc: Leaves a chat that is under way until it has [enough for a call](extraction.md#when-it-runs).
      all_accounts: {type: boolean, doc: Covers the whole store.}
      host: {type: boolean, only: [core], doc: "With no `extractor`, the host answers `extract` events."}
    result: Extracted
    command:
      name: extract
      perform: extract
      details: |-
        Needs --extractor-url and --extractor-model. The key comes from
        MEMPIN_EXTRACTOR_KEY. Says first how many calls it will make. Without --domain,
        covers every domain. After a stop, the next run goes on from there.
      example: extract --dry-run

results:
  Context:
    list: items
    as_text: text
    fields:
      text: {type: string, doc: 'The recall block, or "" when there is nothing.'}
      profile: {type: string, doc: 'The profile, or "".'}
      earlier: {type: [EarlierBlock], doc: "With `messages`, the blocks that earlier ones were given."}
      message_index: {type: integer, optional: true, doc: "With `messages`, the place of the one that `text` is for."}
      reasoning_from:
        type: integer
        optional: true
        doc: The prompt's start [has had to change](prompt.md#erasure-wins), so drop the reasoning of the messages before this place.
      items: {type: [Hit], doc: The memories in the block.}
      query: {type: string, doc: 'What the block was chosen for, or "".'}
      lines: {type: [Line], doc: "The block's lines, each with the reason that it is there."}
      profile_lines: {type: [Line], doc: The same for the profile.}
      degraded:
        type: boolean
        doc: The search ran with less than it was set up with, such as [by words only](meaning.md#when-the-embedder-fails).
      loading: {type: boolean, optional: true, doc: "It is degraded since a [local model](local-model.md#the-download), or its vectors, are still to come."}

  SessionContext:
    only: [core]
    fields:
      text: {type: string, doc: 'To add to the prompt, or "".'}

  Line:
    fields:
      id: {type: id, optional: true, doc: Its memory's.}
      text: {type: string, doc: As the model reads it.}
      score: {type: number, optional: true, doc: "In a block that was just made, its memory's."}
      why: {type: string, doc: "For people, so the words may change."}

  EarlierBlock:
    fields:
      index: {type: integer, doc: "The place in `messages` of the one that it ends."}
      text: {type: string}

  Profile:
    list: items
    as_text: text
    fields:
      text: {type: string, doc: 'In its frame, or "" when there is no fact.'}
      items: {type: [Record], doc: The facts in it.}

  Extracted:
    fields:
      added: {type: integer, doc: New facts.}
      replaced: {type: integer, doc: Facts that a new one has superseded.}
      retracted: {type: integer, doc: Facts that the user took back.}
      rejected: {type: integer, doc: "Proposals that failed the [checks](extraction.md#the-checks)."}
      pending: {type: integer, doc: The user's turns that still wait.}
      calls: {type: integer, doc: "To the model. In a dry run, how many it would take."}
