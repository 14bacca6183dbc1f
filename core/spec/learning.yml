# Ratings, and the links between concepts. README.md explains the keys.
operations:
  feedback:
    doc: Say how some memories turned out. See [feedback](learning.md#feedback).
    scope: domain
    effect: change
    include: [Scope]
    arguments:
      ids: {type: [id], required: true, max: 1000, doc: The memories.}
      outcome: {type: number, required: true, min: -1, max: 1, doc: From -1 (misled) to 1 (helped).}
    positional: [ids, outcome]
    result: Rating
    command:
      name: feedback
      operands: [ids]
      print: rated
      details: Later searches favour those that helped. An id that is not found is no error.
      example: --domain ana feedback $ID --outcome 1

  graph:
    doc: Show how concepts are linked. See [the graph](learning.md#the-graph).
    scope: domain
    effect: read
    tool: true
    arguments:
      seeds:
        type: [string]
        required: true
        max: 20
        item_max: 200
        operand: CONCEPT
        doc: The concepts to start from.
        for_model: 1 to 20 concepts to start from.
      depth:
        type: integer
        min: 1
        max: 3
        default: 1
        doc: How many links to follow.
        for_model: How many links to follow, 1 to 3. Default 1.
      domain:
        type: domain
        if_null: refused
        doc: Whose memory it is. Under a pin, another name is refused.
        for_model: The room's address, for a room's memories.
      min_weight:
        type: number
        doc: Leaves out lighter links.
        for_model: Skip links weaker than this, 0 or more.
      limit:
        type: integer
        min: 1
        max: 500
        default: 100
        doc: The most links.
        for_model: How many links, 1 to 500. Default 100.
    positional: [seeds]
    result: Graph
    command:
      name: graph
      print: graph
      details: |-
        One edge a line. Concepts are linked when one memory holds both, or when
        memories that hold them are rated together.
      example: --domain ana graph editor --depth 2

results:
  Rating:
    fields:
      updated_count: {type: integer, doc: How many of the memories were found.}
      avg_valence: {type: number, optional: true, doc: Their mean rating afterwards.}
      coactivation_edges: {type: integer, optional: true, doc: How many links changed.}

  Feedback:
    doc: A memory's own ratings, or those that it shared `with` an earlier memory.
    record: true
    plain: [python, ruby]
    table: mp_feedback_entry_fields
    fields:
      valence: {type: number, min: -1, max: 1}
      count: {type: integer, min: 1, max: max_ratings}
      rated_at: {type: time}
      with: {type: id, optional: true}

  Graph:
    fields:
      nodes: {type: [Node]}
      edges: {type: [Edge]}
      truncated: {type: boolean, doc: "`limit` cut the walk short."}
      min_weight_applied: {type: number}

  Node:
    node: GraphNode
    fields:
      concept: {type: string}
      degree: {type: integer, doc: How many of the edges given touch it.}

  Edge:
    record: true
    node: GraphEdge
    fields:
      source: {type: string}
      target: {type: string}
      weight: {type: number}
      valence: {type: number}
      count: {type: integer}
      updated_at: {type: string}
