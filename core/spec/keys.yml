# What a server needs to know its callers. README.md explains the keys of this file.
operations:
  create_key:
    doc: Make a [key](keys.md) for the server. It is given only once.
    scope: domain
    effect: create
    refine: create_key
    refuses_null_domain: true
    arguments:
      domain: {type: domain, if_null: refused, default: the pin, doc: Confines the key.}
      label: {type: string, max: 200, doc: For your own records.}
      max_memories:
        type: integer
        min: 1
        default: the option `max_memories`
        doc: How many memories a domain may hold.
      max_bytes:
        type: integer
        min: 1
        default: the option `max_bytes`
        doc: How many [bytes](keys.md#caps) they may take.
      exclusive: &exclusive
        type: boolean
        flag: false
        doc: >-
          For a server [in front of a hosted backend](keys.md#in-front-of-a-hosted-backend), where a
          domain must be one account's alone.
    result: NewKey
    command:
      name: keys create
      perform: keys_create
      for_server: true
      details: |-
        The key is shown only this once. It belongs to --account, and is confined to
        --domain if that is given, as it must be with a hosted backend.
      example: --domain ana keys create --label laptop

  check_key:
    doc: Say whose key it is. Fails with `unauthorized` if it is unknown or revoked.
    scope: store
    effect: read
    arguments:
      # Whatever a caller sent in place of a key is an unknown key, not a wrong argument.
      key: {required: in bindings, checked: later, secret: true, doc: As the caller sent it.}
      exclusive: *exclusive
    positional: [key]
    result: CheckedKey

  list_keys:
    doc: List the keys, by their ids. The oldest comes first.
    scope: domain
    effect: read
    refine: reach
    arguments:
      all_accounts: &all_accounts {type: boolean, flag: false, doc: Covers the whole store.}
    result: Keys
    command:
      name: keys list
      perform: keys_list
      for_server: true
      details: With neither --account nor --domain, covers every account.
      example: keys list

  revoke_key:
    doc: Stop a key from working. It takes effect at once, and the memories stay.
    scope: domain
    effect: destroy
    refine: reach
    arguments:
      id: {type: name, required: true, operand: ID, doc: As `list_keys` gives it.}
      all_accounts: *all_accounts
    positional: [id]
    command:
      name: keys revoke
      perform: keys_revoke
      for_server: true
      details: |-
        Takes effect at once, and the memories stay. With neither --account nor
        --domain, covers every account.
      example: keys revoke $KEY_ID

  use_approval:
    doc: Use up an approval. For a day afterwards, the same call fails with `conflict`.
    scope: account
    effect: create
    only: [core]
    arguments:
      token: {type: name, required: true, max: 255, doc: What the approval is known by.}

  try_write:
    doc: Find out whether the store would take a write, and fail as that would. It changes no memory.
    scope: store
    effect: create
    only: [core]

results:
  NewKey:
    fields:
      id: {type: string, doc: What `revoke_key` takes.}
      key: {type: string, secret: true, doc: Given only this once.}
      account: {type: string}
      domain: {type: string, optional: true}

  CheckedKey:
    doc: Apart from `id`, the options of a client for the key's holder.
    fields:
      id: {type: string}
      account: {type: string}
      domain: {type: string, optional: true}
      max_memories: {type: integer, optional: true}
      max_bytes: {type: integer, optional: true}

  Key:
    doc: A key's id, and never the key.
    record: true
    like: CheckedKey
    fields:
      label: {type: string, optional: true}
      created_at: {type: string}
      revoked: {type: boolean}

  Keys:
    list: keys
    fields:
      keys: {type: [Key]}
