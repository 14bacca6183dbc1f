# Chats: their turns, and a framework's opaque items. README.md explains the keys.
groups:
  Message:
    doc: One message of a conversation, with its `text` or its `content`.
    record: true
    fields:
      role: {type: string, required: true, doc: Only the words of `user` and `assistant` are stored.}
      text: {type: string, doc: Its text without attachments.}
      content: {type: message_content, doc: "Or a text, or the parts of a provider's or a framework's message."}
      id: {type: id, doc: "Your id of it, which [decides whether it is new](threads.md#what-counts-as-new)."}

  ThreadScope:
    include: [Scope]
    fields:
      thread: {type: thread, required: true, operand: THREAD, doc: Your id of the chat.}

operations:
  capture:
    doc: "[Store the end of a conversation](threads.md): the user's newest messages and the answer, once each."
    scope: domain
    effect: create
    step: write
    own_step: capture
    flow: capture
    deadline_ms: 3000 # A model call waits for it.
    include: [Scope]
    arguments:
      messages: {type: [Message], required: true, doc: "The conversation so far, or its end."}
      answer: {type: words, doc: The model's final answer.}
      thread: {type: thread, doc: Your id of the chat.}
      timestamp: {type: time, default: the present, doc: When this was said.}
      stored:
        type: [Message]
        only: [core]
        doc: For a host with no history, the thread's last turns. They serve only to find secrets.
    positional: [messages, answer]
    result: Batch

  threads:
    doc: List the [threads](threads.md), the latest first.
    scope: domain
    effect: read
    include: [Scope]
    arguments:
      limit: {type: integer, min: 1, max: 10000, default: 1000, doc: The most threads.}
      offset: {type: integer, max: 2147483647, doc: Skips this many.}
    result: Threads
    command: {name: threads, print: threads, example: --domain ana threads}

  append_items:
    doc: Add [opaque items](records.md#a-threads-items) to a thread. It is all or nothing.
    scope: domain
    effect: create
    own: write
    refine: append_items
    include: [Scope]
    arguments:
      thread: {type: thread, required: true, needs: own, operand: THREAD, doc: Your id of the chat.}
      contents: {type: [string], required: true, checked: later, doc: "Texts, such as JSON, of up to 1 MiB each."}
      expires_at: {type: end_time, doc: "When they [expire](expiry.md)."}
    positional: [thread, contents]
    result: Batch
    command:
      name: items append
      details: Needs --domain. An item is never searched, nor shown to a model.
      example: --domain ana items append chat-1 '{"role":"user","content":"Hi"}'

  list_items:
    doc: List a thread's last items. They come in order of appending.
    scope: domain
    effect: read
    refine: named_domain
    include: [ThreadScope]
    arguments:
      limit: {type: integer, max: 2147483647, default: all, doc: How many.}
    positional: [thread]
    result: Items
    command: {name: items list, print: memories, example: --domain ana items list chat-1 --limit 20}

  pop_items:
    doc: Remove a thread's last items. It gives them in order of appending.
    scope: domain
    effect: destroy
    refine: named_domain
    include: [ThreadScope]
    arguments:
      limit: {type: integer, min: 1, max: 1000, default: 1, doc: How many.}
    positional: [thread]
    result: Items
    command: {name: items pop, print: memories, example: --domain ana items pop chat-1}

  clear_items:
    doc: Delete all of a thread's items. Its turns stay.
    scope: domain
    effect: destroy
    refine: named_domain
    include: [ThreadScope]
    positional: [thread]
    result: Erased
    command: {name: items clear, example: --domain ana items clear chat-1}

results:
  Threads:
    list: items
    fields:
      items: {type: [ThreadStats]}
      more: {type: boolean, doc: There are earlier ones.}

  ThreadStats:
    fields:
      thread: {type: string}
      domain: {type: string}
      turns: {type: integer, doc: Without those of a branch that was left.}
      last_at: {type: time, doc: The time of its newest memory.}

  Items:
    list: items
    fields:
      items: {type: [Record], doc: "Earlier ones are left out past 64,000,000 characters."}
      more: {type: boolean, doc: The thread has earlier ones.}
