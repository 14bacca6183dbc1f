# Anthropic's memory tool. README.md explains the keys.
operations:
  file_command:
    doc: Run one command of [Anthropic's memory tool](memory-tool.md). Its files are documents in the domain.
    scope: domain
    effect: change
    step: put
    flow: file_command
    refine: file_command
    include: [Scope]
    arguments:
      input: {type: object, required: true, doc: "What the model gave: `command` and its arguments."}
    positional: [input]
    result: FileResult

results:
  FileResult:
    as_text: text
    fields:
      text: {type: string, doc: For the model to read.}
      is_error: {type: boolean, doc: The command was refused and changed nothing.}
