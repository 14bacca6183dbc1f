# How long a memory lasts, and which of its versions is live. README.md explains the keys.
operations:
  restore:
    doc: Make an earlier [version](learning.md#superseding) the live one again. It supersedes the one that was.
    scope: domain
    effect: change
    include: [Scope]
    arguments:
      id: {type: id, required: true, doc: "The version, as `history` lists it."}
    positional: [id]
    result: Record
    command: {name: restore, print: memory, example: --domain ana restore $ID}

  sweep:
    doc: Erase what has [expired](expiry.md). No read gives it any longer.
    scope: domain
    effect: destroy
    refine: reach
    include: [Scope]
    arguments:
      all_accounts: {type: boolean, doc: Covers the whole store.}
      in_background:
        type: boolean
        only: [core]
        doc: If nothing has expired, it takes no lock and leaves the files alone.
    result: Erased
    command:
      name: sweep
      details: |-
        Without --domain, covers the account's domains and the rooms that it writes to.
        With --retain-days, it also erases the turns that are older.
      example: sweep
