# Choosing memories by what they are. README.md explains the keys.
groups:
  Matching:
    doc: The filters. A memory must pass all that are given. See docs/filters.md.
    fields:
      thread: &thread {type: thread, needs: own, operand: ID, doc: Only this chat's.}
      kind: &kind {choices: [fact, turn, document], needs: own, operand: KIND, doc: Only of this kind.}
      speaker: &speaker {type: string, max: 200, needs: own, operand: NAME, doc: Only this speaker's turns.}
      ref_prefix: &ref_prefix
        type: name
        max: ref_length
        needs: own
        operand: PREFIX
        doc: Only those whose `ref` starts with this.
      where: &where
        type: object
        needs: own
        doc: Only those whose `metadata` meets these [conditions](filters.md#where).

  StrictMatching:
    doc: The filters of `forget`. One that is null or empty is refused, since dropping it would forget more.
    fields:
      thread: {<<: *thread, if_null: refused}
      kind: {<<: *kind, if_null: refused}
      speaker: {<<: *speaker, if_null: refused}
      ref_prefix: {<<: *ref_prefix, if_null: refused}
      where: {<<: *where, if_null: refused}
      since: {type: time, needs: own, if_null: refused, doc: Nothing before this time.}
      until: {type: end_time, needs: own, if_null: refused, doc: Nothing after it. A date includes its whole day.}
