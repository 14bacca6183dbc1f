# Records under the caller's own key. README.md explains the keys.
operations:
  put:
    doc: Create or replace the [record](records.md) that has this `ref`. Fields that are left out are removed.
    scope: domain
    effect: create
    refine: put
    own: put_and_embed
    include: [MemoryFields]
    arguments:
      content:
        type: any_text
        required: true
        stdin: true
        doc: Text that holds no NUL, up to 1 MiB. It may be empty.
      ref: {type: id, required: true, max: ref_length, operand: REF, doc: Its key.}
      hidden: {type: boolean, doc: "No search finds it, and [no model is shown it](records.md#hidden-records)."}
      if_absent: {type: boolean, doc: Fails with `conflict` if the `ref` is taken.}
      if_match:
        type: name
        if_null: refused
        operand: ETAG
        doc: Fails with `conflict` unless the record still has this `etag`.
    positional: [content, ref]
    result: Record
    command:
      name: put
      operands: [content]
      print: memory
      details: |-
        Needs --domain. A record that is replaced keeps its id, and no history. With -
        as TEXT, reads standard input and drops one final line break.
      example: --domain ana put 'Dark, with large type.' --ref settings/theme

  rename:
    doc: Give a record another `ref`. It can also move all under one prefix to another, and is all or nothing.
    scope: domain
    effect: change
    refine: named_domain
    include: [Scope]
    arguments:
      ref: {type: id, max: ref_length, operand: REF, doc: The record.}
      ref_prefix: {type: name, max: ref_length, operand: PREFIX, doc: Or each whose `ref` starts with this.}
      to:
        type: id
        required: true
        max: ref_length
        operand: REF
        doc: What takes the place of the `ref` or the prefix.
    one_of: [ref, ref_prefix]
    positional: [ref]
    result: Renamed
    command:
      name: rename
      details: Needs --domain. Nothing is renamed if a new ref is taken.
      example: --domain ana rename settings/theme --to settings/look

results:
  Renamed:
    fields:
      renamed: {type: integer}
