"""The Ruby methods, results and errors, and their RBS signatures."""

from collections.abc import Iterable, Iterator

from .spec import Field, Operation, Shape, load
from .text import NOTICE, described, filled, page, plain, snake_case, wrapped

spec = load()
WIDTH = 118
RESERVED = {"alias", "until"}


def in_module(body: Iterable[str], requires: Iterable[str] | None = None) -> str:
    """A Ruby file, or with no `requires` a signature."""
    lines = [f"  {line}".rstrip() for line in body]
    head = [f"# {NOTICE}", ""]
    if requires is not None:
        head = ["# frozen_string_literal: true", "", *head, *requires, ""]
    return page([*head, "module Mempin", page(lines).rstrip("\n"), "end"])


def comment(doc: str, indent: str = "", fields: Iterable[Field] = ()) -> list[str]:
    lines = wrapped(plain(doc), f"{indent}# ", width=WIDTH)
    for field in fields:
        entry = f"{snake_case(field.name)}: {described(field).replace('Null', 'nil')}"
        lines += wrapped(entry, f"{indent}#   ", f"{indent}#     ", WIDTH) if field.doc else []
    return lines


def class_of(name: str) -> str:
    return spec.results[name].named("ruby") if name else "Result"


def is_class(field: Field) -> bool:
    return field.type in spec.results and "ruby" not in spec.results[field.type].plain


def classes() -> list[Shape]:
    """Each after those that it lists."""
    shapes = [shape for shape in spec.classes_in("ruby") if "ruby" not in shape.plain]
    return sorted(shapes, key=lambda shape: any(map(is_class, shape.fields)))


def operations() -> Iterator[str]:
    yield "# Arguments are keywords, which the core checks. Each method also takes `deadline_ms`,"
    yield "# and most take their main argument without its name. See docs/reference.md."
    yield from ("module Operations", "  extend Definitions", "  include Calls")
    for op in spec.operations_in("ruby"):
        iterator = op.iterator.get("ruby")
        doc = (
            op.doc + " Yields each Progress, and leaving the block cancels the call." * op.progress
        )
        yield from ("", *comment(doc, "  ", op.arguments.all_fields("ruby")))
        if iterator != op.name:
            parts = [f":{op.name}", class_of(op.result), *(f":{n}" for n in op.positional[:1])]
            yield f"  {'long_' * op.progress}operation {', '.join(parts)}"
        if iterator:
            yield f"  paged :{iterator}, :{op.name}, {class_of(op.result)}"
    yield "end"


def result(shape: Shape) -> Iterator[str]:
    simple = [f for f in shape.fields if not is_class(f) and f.type != "time"]
    names = [f":{snake_case(f.name)}{'?' * (f.type == 'boolean')}" for f in simple]
    nested = [f"{f.name}: {class_of(f.type)}" for f in shape.fields if is_class(f)]
    names += [", ".join(nested)] if nested else []  # RuboCop wants these to start one line.
    yield from comment(shape.doc, "", shape.fields)
    yield f"class {shape.name} < {'List' if shape.listed else 'Result'}"
    yield from filled(names, "  fields ", " " * 9, WIDTH)
    for keyword, chosen in (
        ("times", [f for f in shape.fields if f.type == "time"]),
        ("secrets", [f for f in shape.fields if f.secret]),
    ):
        yield from filled((f":{f.name}" for f in chosen), f"  {keyword} ", "    ")
    yield from ("end", "")


def errors() -> Iterator[str]:
    groups = [group for group in spec.errors.values() if "ruby" in group.only]
    for group in groups:
        yield from (*comment(group.doc), f"class {group.name} < {group.base or 'Error'}; end")
    rows = [f'  "{code}" => {group.name}' for group in groups for code in group.codes]
    yield from ("", "ERROR_CLASSES = {", *(f"{row}," for row in rows[:-1]), rows[-1], "}.freeze")
    yield "private_constant :ERROR_CLASSES"


def type_of(field: Field, *, in_result: bool) -> str:
    if field.type in spec.groups:
        name = "fields | Record" if field.type == "ImportRecord" else "fields"
    elif field.type in spec.results:
        name = class_of(field.type) if is_class(field) else "json"
    else:
        name = spec.values[field.type].spelled("ruby", in_result=in_result)
    return f"Array[{name}]" if field.is_list else name


def argument_type(field: Field) -> str:
    takes_nil = field.required is not True and field.if_null != "refused"
    return type_of(field, in_result=False) + "?" * takes_nil


def keywords(fields: Iterable[Field], main: str = "") -> Iterator[str]:
    for field in fields:
        is_needed = field.required and field.name != main
        yield f"{'?' * (not is_needed)}{field.name}: {argument_type(field)}"


def definition(start: str, parameters: list[str], end: str) -> list[str]:
    if len(line := f"{start}({', '.join(parameters)}){end}") <= WIDTH:
        return [line]
    return [f"{start}(", *filled(parameters, "    ", "    ", WIDTH), f"  ){end}"]


def method_signatures(op: Operation) -> Iterator[str]:
    main = op.argument(op.positional[0]) if op.positional else None
    fields = op.arguments.all_fields("ruby")
    parameters = [*keywords(fields, main.name if main else ""), "?deadline_ms: Integer?"]
    iterator = op.iterator.get("ruby")
    yield from comment(op.doc, "  ")
    if iterator != op.name:
        name = main and ("name" if main.name in RESERVED else main.name)
        first = [f"?{argument_type(main)} {name}"] if main else []
        end = f"{' ?{ (Progress) -> void }' * op.progress} -> {class_of(op.result)}"
        yield from definition(f"  def {op.name}: ", first + parameters, end)
    if iterator:
        item = class_of(op.item_type())
        yield from definition(f"  def {iterator}: ", parameters, f" -> Enumerator[{item}, untyped]")
        yield from definition("  | ", parameters, f" {{ ({item}) -> void }} -> void")


def result_signature(shape: Shape) -> Iterator[str]:
    items = [class_of(f.type) for f in shape.fields if f.name == shape.listed]
    yield f"class {shape.name} < {f'List[{items[0]}]' if items else 'Result'}"
    for field in shape.fields:
        name, may_be_nil = snake_case(field.name), field.optional or field.nullable
        yield from comment(field.doc.replace("Null", "nil"), "  ")
        yield f"  attr_reader {name}: {type_of(field, in_result=True)}{'?' * may_be_nil}"
        if field.type == "boolean":
            yield f"  def {name}?: () -> bool"
    yield from ("end", "")


def signatures() -> Iterator[str]:
    yield from ("# The main argument comes first, or by its name.", "module Operations")
    for op in spec.operations_in("ruby"):
        yield from method_signatures(op)
    fields = spec.options.all_fields("ruby")
    yield from (
        "end",
        "",
        "class Memory",
        *comment("Checks the options, and opens nothing.", "  ", fields),
    )
    yield from (*definition("  def initialize: ", [*keywords(fields)], " -> void"), "end", "")
    for shape in classes():
        yield from result_signature(shape)
    for group in spec.errors.values():
        if "ruby" in group.only:
            yield from (f"class {group.name} < {group.base or 'Error'}", "end", "")


def files() -> dict[str, str]:
    lib = "bindings/ruby/lib/mempin"
    results = (line for shape in classes() for line in result(shape))
    return {
        f"{lib}/operations.rb": in_module(
            operations(), ['require_relative "calls"', 'require_relative "results"']
        ),
        f"{lib}/results.rb": in_module(results, ['require_relative "result"']),
        f"{lib}/errors.rb": in_module(errors(), ['require_relative "error"']),
        "bindings/ruby/sig/api.rbs": in_module(signatures()),
    }
