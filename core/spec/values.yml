# The types that a field can have, besides the groups and results in the other files.
#
#   c         The core's check: see mp_type.
#   takes     How the manual says it.
#   node, python, ruby
#             Its spelling as an argument. A pair gives that, and then its spelling in a result.
#   flag      How the program reads it, if not as text.
values:
  string: {c: string, takes: a string, node: string, python: str, ruby: [text, String]}
  any_text: {c: any_text, takes: a string, node: string, python: str, ruby: [text, String]}
  words: {c: words, takes: a string, node: string, python: str, ruby: [text, String]}
  name: {c: name, takes: a string or an integer, node: string, python: str, ruby: [text, String]}
  id: {c: name, takes: an id, node: string, python: [Id, str], ruby: [text, String]}
  thread: {c: thread, takes: a string or an integer, node: string, python: str, ruby: [text, String]}
  room: {c: name, takes: a room's id, node: string, python: str, ruby: String, flag: room}
  domain:
    c: domain
    takes: a string or an integer, up to 1,024 bytes
    node: Domain
    python: Domain
    ruby: domain
  time: &time {c: time, takes: a time, node: [Time, string], python: [Time, datetime], ruby: [time, Time]}
  end_time: {<<: *time, c: time_end}
  date_or_time: {<<: *time, c: date_or_time}
  integer: {c: integer, takes: an integer, node: number, python: int, ruby: Integer, flag: integer}
  number: {c: number, takes: a number, node: number, python: float, ruby: Numeric, flag: number}
  boolean: {c: boolean, takes: true or false, node: boolean, python: bool, ruby: bool, flag: flag}
  object:
    c: object
    takes: an object
    node: [object, "Record<string, unknown>"]
    python: ["Mapping[str, Any]", "dict[str, Any]"]
    ruby: [fields, json]
    flag: json
  text_map:
    c: object
    takes: an object of names and texts
    node: ["Readonly<Record<string, string>>", "Record<string, string>"]
    python: ["Mapping[str, str]", "dict[str, str]"]
    ruby: [fields, "Hash[String, String]"]
  message_content: {c: any, takes: a string or an array of parts, node: "string | readonly object[] | null"}
  cursor: {c: string, takes: a string, node: [string | null, string], python: str, ruby: String}
  path: {c: name, takes: a path, node: string | URL, python: "str | PathLike[str]", ruby: path, flag: file}
  url: {c: name, takes: a URL, node: string | URL, python: str, ruby: _ToS}
  # It usually comes from the environment, where its type says that it may be missing.
  key: {c: name, takes: a string, node: string | undefined, python: str, ruby: String}

  # These belong to one option each. The bindings define the types that they name.
  tools:
    c: any
    takes: '"all" or an array of names'
    node: "'all' | readonly string[]"
    python: Literal["all"] | Sequence[str]
    ruby: (text | Array[text])
  headers:
    c: any
    takes: an object of names and texts
    node: HeadersOption
    python: Mapping[str, str]
    ruby: fields
  embedder:
    c: any
    takes: '"local", "local-multilingual", "none" or an object'
    node: Embedder
    python: Literal["local", "local-multilingual", "none"] | LocalEmbedderSettings | EmbedderSettings | Embed
    ruby: (text | fields | _Embed)
  extractor:
    c: any
    takes: an object or a function
    node: Extractor
    python: ExtractorSettings | Extract
    ruby: (fields | _Extract)
  offsets: {c: array, takes: an array of integers}
  fetch: {c: any, takes: true or false, node: Fetch}
  approve: {takes: a function, node: Approve, python: Approve, ruby: _Approve}
  embed: {takes: a function, node: Embed, python: Embed}
  extract: {takes: a function, node: Extract, python: Extract}

# Bounds that the core's own code needs too. A field can name one as its `max`.
limits:
  author_length: 200
  max_content_size: 1048576
  max_dimensions: 16384
  max_ratings: 1000000
  max_superseded: 32
  part_items: 500
  ref_length: 255
