# What only past.dev has. README.md explains the keys.
operations:
  list_audiences:
    doc: List a past.dev project's audiences.
    scope: account
    effect: read
    own: false
    result: Audiences

  list_identities:
    doc: List a past.dev project's identities.
    scope: account
    effect: read
    own: false
    arguments:
      limit: {type: integer, min: 1, max: 1000, doc: The most on a page.}
      cursor: {type: cursor, doc: Goes on from an earlier page.}
    result: Identities
    iterator: {python: iter_identities, ruby: each_identity}

results:
  Audience:
    doc: In past.dev's own spelling.
    record: true
    plain: [python]
    fields:
      slug: {type: string}
      name: {type: string}
      kind: {type: string}
      memberCount: {type: integer}
      memoryCount: {type: integer}
      reachesNobody: {type: boolean}
      recomputedAt: {type: string, nullable: true}
      createdAt: {type: string}
      identities: {type: [string], nullable: true}
      rule: {type: object, nullable: true}

  Audiences:
    list: audiences
    fields:
      audiences: {type: [Audience]}

  Identity:
    doc: In past.dev's own spelling.
    record: true
    plain: [python]
    fields:
      identity: {type: string}
      traits: {type: text_map}
      lastSeenAt: {type: string, nullable: true}
      createdAt: {type: string}
      updatedAt: {type: string}
      origin: {type: string}

  Identities:
    list: identities
    fields:
      identities: {type: [Identity]}
      next_cursor: {type: cursor, nullable: true, doc: Null on the last page.}
