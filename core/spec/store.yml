# Work on a whole store: moving memories in and out, and upkeep. README.md explains the keys.
groups:
  ImportRecord:
    doc: A memory to import, with what an export says of its past.
    record: true
    table: mp_import_record_fields
    include: [MemoryFields]
    fields:
      content: {type: any_text, required: true, doc: "Text that holds no NUL, up to 1 MiB. Only with a `kind` may it be blank."}
      ref: {type: id, max: ref_length, doc: "Your own id for it, which makes the import safe to repeat."}
      date_only: {type: boolean, doc: Its `timestamp` stands for a date.}
      updated_at: {type: time, doc: When it was last changed or said again.}
      hidden: {type: boolean, doc: No search finds it.}
      source: {type: object, doc: What an extracted fact rests on.}
      id: {type: id, max: 255, doc: A UUID is kept. Any other becomes the `ref`.}
      writer: {type: string, checked: later, doc: In a room's export. The store sets it anew.}
      superseded_by: {type: id, doc: The memory that replaced it.}
      feedback: {type: [Feedback], doc: Its ratings.}

operations:
  import:
    doc: >-
      Store the memories in a file or a folder. All are [checked first](import.md), and then stored in batches
      that are safe to repeat.
    scope: domain
    effect: create
    flow: import
    progress: true
    include: [Scope]
    arguments:
      path: {type: path, doc: "The file, or a folder of notes and chats."}
      items: {type: [ImportRecord], flag: false, doc: Or the records themselves.}
      format: &format
        choices: [json, csv, facts, document]
        default: by its name and its content
        operand: FORMAT
        doc: "How to read it. Of a note, `facts` makes a memory of each entry and `document` one of it all."
      encoding: &encoding {type: string, max: 40, default: UTF-8 or UTF-16, operand: NAME, doc: "The file's, such as `windows-1252`."}
      column: &column {type: string, max: 200, operand: NAME, doc: A table's column that holds the text.}
      date_order: &date_order {choices: [dmy, mdy, ymd], operand: ORDER, doc: "How to read a date such as `02.04.2024`."}
    one_of: [path, items]
    positional: [path]
    result: Imported
    command:
      name: import
      perform: import
      details: |-
        Reads JSON, CSV, Markdown and text, the exports of ChatGPT, Claude, Letta and
        mem0, and Claude Code's transcripts. FILE may be a folder of notes, or - for
        standard input. All is checked before anything is stored, and an import is
        safe to repeat.
      example: import backup.jsonl

  upload:
    doc: >-
      Import a file that is given as bytes. It opens nothing, so a server can take one from a stranger. A note is
      known by its text, and replaces none that had the same name.
    scope: domain
    effect: create
    step: import
    flow: upload
    only: [core]
    include: [Scope]
    arguments:
      data: {type: string, required: true, doc: "The file's bytes, in Base64."}
      name: {type: string, max: 255, doc: "The file's name, which suggests its format and a note's title."}
      format: *format
      encoding: *encoding
      column: *column
      date_order: *date_order
    result: Imported

  check:
    doc: Read the whole store to test it. Other calls on that file wait meanwhile.
    scope: domain
    effect: read
    own: probe_and_check
    result: CheckResult

  reindex:
    doc: Mend the index, and embed what lacks a vector. It is [safe to repeat](meaning.md#changing-the-model).
    scope: domain
    effect: change
    progress: true
    include: [Scope]
    result: Reindexed
    command:
      name: reindex
      print: reindexed
      deadline_ms: 600000
      details: |-
        Run it after an import or a change of model. If it is interrupted, a second
        run goes on from there. The embedder's key comes from MEMPIN_EMBEDDER_KEY.
      example: reindex

  catch_up:
    doc: >-
      Download the [local model](local-model.md) if it is missing, and embed what lacks a vector. `close`
      neither waits for it nor refuses it.
    scope: domain
    effect: change
    only: [core]
    progress: true
    include: [Scope]
    result: CaughtUp

  backup:
    doc: Save the embedded store while it is in use. See [backups](store.md#backup-and-restore).
    scope: store
    effect: read
    own: false # Only one engine has it.
    only: [core]
    arguments:
      path: {type: path, required: true, doc: A file that does not exist yet.}
    positional: [path]
    result: Backup
    command:
      name: backup
      perform: backup
      names_store: true
      deadline_ms: 86400000
      details: |-
        Writes every account, as it is at one instant, to a new private file that is
        a store itself. FILE must not exist.
      example: backup monday.db

  recover:
    doc: Save what is left of a damaged store. See [damage](damage.md).
    scope: store
    effect: read
    own: false # Only one engine has it.
    only: [core]
    arguments:
      path: {type: path, required: true, doc: "A file that does not exist yet. It needs `reindex` afterwards."}
    positional: [path]
    result: Recovered
    command:
      name: recover
      perform: recover
      names_store: true
      deadline_ms: 86400000
      details: |-
        Writes all that can be read to a new store, FILE, and says what is lost. The
        damaged store is left as it is, and must not be in use.
      example: recover saved.db

  copy_out:
    doc: Read the next parts of a [copy](c-api.md#copying).
    scope: store
    effect: read
    step: recent
    own_step: copy_out
    flow: copy_out
    refine: copy
    only: [core]
    include: [Scope]
    arguments:
      all_accounts: {type: boolean, doc: Covers the whole store.}
      memories_only: {type: boolean, doc: "Leaves out keys, rooms and the vault."}
      cursor: {type: object, doc: Goes on from an earlier page.}
      ids_only: {type: boolean, doc: "Lists what the store holds, for `compare`."}
      compare: {type: object, doc: A part of the target's listing.}
      rehearse: {type: boolean, doc: "Refuses a store of an earlier format, and leaves it so."}
      limit: {type: integer, min: 1, max: part_items, default: 500, doc: The most items in a part.}

  copy_in:
    doc: Store one part of a [copy](c-api.md#copying).
    scope: store
    effect: create
    step: write
    own_step: copy_in
    flow: copy_in
    refine: copy
    only: [core]
    include: [Scope]
    arguments:
      part: {type: object, required: true, doc: As `copy_out` gave it.}
      all_accounts: {type: boolean, doc: Keeps each account's name.}
      rehearse: {type: boolean, doc: "Counts, and stores nothing."}
      shared: {type: integer, doc: "For a part that removes, how many memories the two ends share."}

results:
  Progress:
    doc: How far a long call has come. An import counts a file's bytes or a list's records.
    fields:
      phase: {choices: [migrating, downloading, checking, storing, indexing, embedding, extracting]}
      done: {type: integer}
      total: {type: integer}

  Imported:
    fields:
      imported: {type: integer}
      duplicates: {type: integer, doc: Records that were stored already.}
      updated: {type: integer, optional: true, doc: "Notes that had changed, if any."}
      removed: {type: integer, optional: true, doc: "Notes that have gone from their file or folder, if any."}
      skipped: {type: integer, optional: true, doc: "A folder's other files and a table's rows with no text, if any."}

  CheckResult:
    fields:
      ok: {type: boolean}
      problems: {type: [string], doc: Each names its fix.}
      format: {type: integer}
      engine: {type: string}
      path: {type: string, optional: true, doc: The embedded store only.}
      journal: {type: string, optional: true, doc: The embedded store only.}

  Reindexed:
    fields:
      rebuilt: {type: integer, doc: Domains whose index was wrong.}
      embedded: {type: integer}
      refused: {type: integer, doc: Memories that the embedder would not take.}

  CaughtUp:
    only: [core]
    fields:
      model: {type: string, optional: true, doc: "Its name, if the client has a local model."}
      folder: {type: string, optional: true, doc: Where its files are.}
      embedded: {type: integer}

  Recovered:
    only: [core]
    fields:
      path: {type: string}
      saved: {type: integer, doc: Memories.}
      lost: {type: integer, doc: Memories that their domains had counted.}
      damaged_pages: {type: integer}
      domains: {type: [DomainLoss], doc: "Those that have lost memories, or may have."}
      tables: {type: [string], doc: Those that may lack rows.}

  DomainLoss:
    only: [core]
    fields:
      account: {type: string, nullable: true, doc: Null for a room.}
      domain: {type: string}
      saved: {type: integer}
      lost: {type: integer, nullable: true, doc: Null if its count is lost too.}

  Backup:
    only: [core]
    fields:
      path: {type: string}
      bytes: {type: integer}
