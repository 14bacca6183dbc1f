# Secrets that no model sees. README.md explains the keys.
operations:
  put_secret:
    doc: Seal a secret in [the vault](vault.md). It replaces any with that alias.
    scope: account
    effect: create
    refine: alias
    node: NewSecret
    arguments:
      alias: &alias
        type: name
        required: true
        max: 200
        operand: ALIAS
        doc: Of ASCII letters, digits, `.`, `_` and `-`.
      value: {type: name, required: true, max: 65536, secret: true, flag: false, doc: The secret.}
      context: {type: string, max: 10000, doc: "What it is for, which a model may read."}
      concepts:
        type: [string]
        max: 256
        item_max: 200
        flag: --concept
        operand: WORD
        doc: Keywords, which a model may read too.
    positional: [alias, value]
    result: StoredSecret
    command:
      name: vault put
      operands: [alias]
      perform: vault_put
      details: |-
        The value comes from standard input. A terminal asks for one line, without echo.
        A single line loses its final line break. The key comes from MEMPIN_VAULT_KEY.
      excess: give the value on standard input, since other users can see arguments
      example: vault put stripe --context 'Refunds for the shop'

  get_secret:
    doc: Get a secret's value. Fails with `not_found` if there is none.
    scope: account
    effect: read
    arguments: {alias: *alias}
    positional: [alias]
    result: SecretValue
    command:
      name: vault get
      print: secret_value
      details: |-
        A file or a pipe gets the exact value, with no line break added. The key
        comes from MEMPIN_VAULT_KEY.
      example: vault get stripe > key.txt

  delete_secret:
    doc: Delete a secret. It needs no key.
    scope: account
    effect: destroy
    arguments: {alias: *alias}
    positional: [alias]
    result: Erased
    command:
      name: vault delete
      print: deleted_secret
      details: Needs no key. An alias that is not found is no error.
      example: vault delete stripe

  list_secrets:
    doc: List the secrets, without their values. It needs no key.
    scope: account
    effect: read
    result: Secrets
    command: {name: vault list, print: secrets, example: vault list}

results:
  StoredSecret:
    fields:
      alias: {type: string}

  SecretValue:
    fields:
      alias: {type: string}
      value: {type: string, secret: true}

  Secret:
    doc: A secret's alias, and never its value.
    fields:
      alias: {type: string}
      context: {type: string}
      concepts: {type: [string]}

  Secrets:
    list: secrets
    fields:
      secrets: {type: [Secret]}
