# The options of a client, in the order in which they are checked.
groups:
  MemoryOptions:
    doc: The options of a client. See docs/options.md.
    table: mp_option_fields
    include: [HostedOptions]
    fields:
      domain:
        type: domain
        if_null: refused
        default: no pin
        doc: "The [pin](security.md#the-pin): whose memory this is."
      all_domains:
        type: boolean
        default: "`false`"
        doc: With no pin, lets the model reach [private domains](security.md#with-no-pin) too.
      also_read:
        type: [domain]
        checked: later
        doc: Up to 16 [further domains](shared.md) that a pinned client's `search` and block cover.
      backend:
        choices: [local, postgres, mnemoverse, past, supermemory]
        default: "`local`"
        doc: "[Where memories live](backends.md). Never inferred from a key."
      toolset:
        choices: [memory, past, supermemory] # In the order of mp_toolset.
        default: "`memory`"
        doc: Which [tools](tools.md) the model sees.
      tools:
        type: tools
        default: "`all`"
        doc: Which of the toolset's tools are offered. In an array, "all" stands for the usual ones.
      descriptions:
        type: text_map
        doc: Tool name to a description of your own, up to 1,024 characters.
      path:
        type: path
        default: "`MEMPIN_PATH`, else `.mempin/memory.db`"
        doc: >-
          The [store's file](store.md), relative to the working folder at creation. `:memory:` gives
          the client a store of its own that ends with it.
      url:
        type: url
        secret: true
        default: "`MEMPIN_URL`"
        doc: The database, for [`postgres`](postgres.md). It may be libpq's `host=... dbname=...` too.
      pool_size:
        type: integer
        min: 1
        max: 32
        default: 8
        doc: The most connections that a process opens to that `url`. Its clients share them.
      account:
        type: name
        max: 255
        if_null: refused
        default: "`default`"
        doc: >-
          The owner of the domains. Accounts in one store see nothing of each other, outside
          [rooms](rooms.md). A hosted service has none, and refuses it.
      vault_key:
        type: key
        secret: true
        if_null: means none
        default: "`MEMPIN_VAULT_KEY`"
        doc: Seals an own store's [secrets](vault.md).
      embedder:
        type: embedder
        secret: true
        default: the local model that the store last used, if it is on this machine
        doc: Lets an own store [search by meaning](meaning.md). `"local"` needs no server.
      extractor:
        type: extractor
        secret: true
        doc: The language model with which an own store [turns chats into facts](extraction.md).
      redact:
        type: boolean
        default: "`true`"
        doc: "[Secrets](redaction.md) become `[secret]` in what people and models say, and in what a model is given."
      profile_chars:
        type: integer
        max: 100000
        default: 1,500
        doc: The most that an own store's [profile](profile.md) takes. 0 turns it off.
      general_profile:
        type: boolean
        only: [core]
        doc: The profile has the facts of `general` too, if `also_read` names it.
      trace_content:
        type: boolean
        default: "`OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT`, else `false`"
        doc: Puts queries and the text of memories in [spans](tracing.md).
      room_approval:
        type: boolean
        checked: first
        default: "`true`"
        doc: Tool calls that write to a room need [approval](security.md#approval).
      approve:
        type: approve
        only: [node, python, ruby]
        doc: >-
          Decides each call that needs [approval](security.md#approval), in place of the framework's
          own step. Only true lets it run.
      author:
        type: string
        max: author_length
        doc: Stored with each write.
      metadata:
        type: object
        doc: Stored with each write, and never shown to the model.
      limit:
        type: integer
        min: 1
        max: 500
        default: the tool's own
        doc: Hits per search, when the call does not say.
      time_zone:
        type: string
        default: UTC
        doc: >-
          The user's [time zone](dates.md#time-zones): an IANA name such as `Europe/Lisbon`, an offset
          such as `+05:30`, or `system`.
      retain_days:
        type: integer
        min: 1
        max: 36500
        default: for ever
        doc: On an own store, turns [expire](expiry.md#keeping-turns-for-a-while) after this long. Facts and documents stay.
      zone_offsets:
        type: offsets
        only: [core]
        doc: The [host's own zone data](c-api.md#the-hosts-own-zone-data), in place of the system's files.
      model_output:
        choices: [text, json]
        default: "`text`"
        doc: "`json` gives the model a tool's [structured result](tools.md#the-structured-form) in place of prose."
      max_memories:
        type: integer
        min: 1
        default: none; 2,000 with the `supermemory` toolset
        doc: Per domain. A backend that cannot count has no default, and refuses it.
      max_bytes:
        type: integer
        min: 1
        default: none
        doc: On an own store, the most [bytes](keys.md#caps) that a domain's memories may take.
      deadline_ms:
        type: integer
        min: 1
        max: 2147483647
        default: 30000
        doc: A whole call, with its waits. `import`, `erase` and `reindex` get it anew for each batch.

  HostedOptions:
    doc: The options of a hosted backend.
    fields:
      api_key:
        type: key
        secret: true
        checked: later
        if_null: refused
        default: the [service's variable](backends.md)
        doc: A hosted service's key. The environment is read at creation, and only if this is absent.
      base_url:
        type: url
        secret: true
        checked: later
        default: the service's variable, else its usual address
        doc: A hosted service's address, read in the same way.
      timeout_ms:
        type: integer
        min: 1
        max: 2147483647
        checked: later
        default: 10,000
        doc: One HTTP request.
      fetch:
        type: fetch
        only: [core, node]
        doc: >-
          The [host's own HTTP client](c-api.md#the-hosts-own-http-client) sends the requests. In
          Node, give the [function](node.md#hosted-backends).
      headers:
        type: headers
        secret: true
        doc: Sent with each request. `Authorization`, `X-Api-Key` and those that frame a message are dropped.
      ca_file:
        type: path
        default: the system's bundle
        doc: The [authorities to trust](http.md#certificates), also for [PostgreSQL](postgres.md#tls).
      dangerously_allow_browser:
        type: boolean
        only: [node]
        doc: Lets a hosted backend run [in a browser](edge.md#browsers), where the visitor can read its key.
      audience:
        type: name
        max: 40
        doc: On past.dev, the slug of an existing audience, which every write names.
      private:
        type: boolean
        default: "`true`"
        doc: On [past.dev](backends.md#pastdev), each domain writes to an audience of its own.
      verbatim_ids:
        type: boolean
        default: "`false`"
        doc: On past.dev, a `ref` is the [id as it is](backends.md#pastdev).
      level:
        choices: [low, medium, high, extra-high]
        default: the service's
        doc: On past.dev, a search's budget.
      max_tokens:
        type: integer
        min: 1
        max: 2147483647
        default: the service's
        doc: That budget as a number. Give this or `level`, not both.

  EmbedderSettings:
    doc: The option `embedder`, with either `url` or a function. See docs/meaning.md.
    table: mp_embedder_fields
    fields:
      url: {type: url, c: string, doc: An OpenAI-compatible endpoint.}
      embed: {type: embed, only: [node, python], doc: "Gives one vector for each text, in order."}
      host: {type: boolean, only: [core], doc: The host answers `embed` events.}
      model: {type: name, required: true, max: 200, doc: "Its name, which is kept with the vectors."}
      api_key: {type: key, checked: later, doc: The endpoint's key.}
      allow_http:
        type: boolean
        doc: Allows plain http to another host, which shows the texts and the key to the network.
      dimensions: {type: integer, min: 1, max: max_dimensions, doc: Asks for shorter vectors.}
      query_prefix: {type: string, checked: later, doc: Goes before each query.}
      document_prefix: {type: string, checked: later, doc: Goes before each memory.}

  LocalEmbedderSettings:
    doc: The option `embedder`, for a model that runs in this process. See docs/local-model.md.
    table: mp_local_embedder_fields
    fields:
      local: {type: path, required: true, doc: "A model on Hugging Face, such as `intfloat/e5-small-v2`, or its folder."}
      query_prefix: {type: string, checked: later, default: the model's own, doc: Goes before each query.}
      document_prefix: {type: string, checked: later, default: the model's own, doc: Goes before each memory.}
      verify: {type: boolean, only: [core], doc: "`catch_up` hashes the files in the cache, and replaces a damaged one."}

  ExtractorSettings:
    doc: The option `extractor`, with either `url` or a function. See docs/extraction.md.
    table: mp_extractor_fields
    fields:
      url: {type: url, c: string, doc: An OpenAI-compatible chat endpoint.}
      extract: {type: extract, only: [node, python], doc: "Or a function that is given `{messages, schema}`."}
      host: {type: boolean, only: [core], doc: The host answers `extract` events.}
      model: {type: name, max: 200, doc: Its name at the endpoint.}
      api_key: {type: key, checked: later, doc: The endpoint's key.}
      allow_http:
        type: boolean
        doc: Allows plain http to another host, which shows the chats and the key to the network.
      instructions: {type: string, max: 4000, doc: "What is worth keeping in your application, added to the prompt."}
      timeout_ms: {type: integer, min: 1, max: 2147483647, default: "the client's if given, else 120,000", doc: One answer.}
