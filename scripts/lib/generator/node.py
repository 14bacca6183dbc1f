"""The TypeScript types and methods. Names are in camelCase, except inside a record."""

import re
from collections.abc import Iterable, Iterator

from .spec import Field, Operation, Shape, load
from .text import NOTICE, camel_case, described, page, plain, wrapped

spec = load()
TEXT_TYPES = {"string", "words", "name", "id", "thread", "room", "path"}
RESPELLED = {
    *spec.operations,
    *(f.name for f in spec.options.all_fields()),
    *(f.name for op in spec.operations.values() for f in op.arguments.all_fields()),
}


def comment(doc: str, indent: str = "") -> list[str]:
    doc = re.sub(r"`(\w+)`", lambda m: camel_case(m[0]) if m[1] in RESPELLED else m[0], plain(doc))
    if len(line := f"{indent}/** {doc} */") <= 100:
        return [line] if doc else []
    return [f"{indent}/**", *wrapped(doc, f"{indent} * "), f"{indent} */"]


def type_of(field: Field, *, in_result: bool) -> str:
    if field.choices:
        return " | ".join(f"'{choice}'" for choice in field.choices)
    if field.type in spec.values:
        name = spec.values[field.type].spelled("node", in_result=in_result)
    else:
        name = (spec.results | spec.groups)[field.type].named("node")
    return f"{'' if in_result else 'readonly '}{name}[]" if field.is_list else name


def member(field: Field, shape: Shape) -> Iterator[str]:
    in_result = shape.name in spec.results
    is_optional = field.optional if in_result else not field.required
    union = type_of(field, in_result=in_result).split(" | ")
    union += ["null"] * field.nullable
    union += ["undefined"] * (is_optional and not in_result and field.if_null != "refused")
    name = field.name if shape.record else camel_case(field.name)
    hidden = " `console.log` hides it." * (field.secret and in_result)
    yield from comment(
        (described(field).replace("give Null", "give undefined") + hidden).strip(), "  "
    )
    yield f"  {name}{'?' * is_optional}: {' | '.join(dict.fromkeys(union))};"


def interface(shape: Shape, choice: str = "") -> Iterator[str]:
    """A record spells its own fields, and so extends nothing."""
    bases = [name for name in shape.include if not (shape.record or spec.groups[name].record)]
    inherited = {f.name for name in bases for f in spec.groups[name].all_fields()}
    fields = [f for f in shape.all_fields("node") if f.name not in inherited]
    body = [line for field in fields for line in member(field, shape)]
    yield from comment(shape.doc)
    if narrowing := shape.node_narrowing or choice:
        parts = " & ".join([*bases, "{"])
        yield from (f"export type {shape.named('node')} = {parts}", *body, f"}} & ({narrowing});")
    else:
        extends = f" extends {', '.join(bases)}" if bases else ""
        yield from (f"export interface {shape.named('node')}{extends} {{", *body, "}")
    yield ""


def has_own_type(op: Operation) -> bool:
    own = [f for f in op.arguments.fields if "node" in f.only]
    return bool(own) or any(spec.groups[name].record for name in op.arguments.include)


def argument_type(op: Operation) -> str:
    if has_own_type(op):
        return op.arguments.name
    return " & ".join(op.arguments.include) or "Record<string, never>"


def choice_of(op: Operation) -> str:
    fields = map(op.argument, op.one_of or op.any_of)
    return " | ".join(f"{{ {camel_case(f.name)}: {type_of(f, in_result=False)} }}" for f in fields)


def bare_of(op: Operation) -> str:
    """The argument that a string by itself stands for, if it can be the only one."""
    first = op.argument(op.positional[0]) if op.positional else None
    others = [f for f in op.arguments.all_fields("node") if f.required and f != first]
    can_stand_alone = first and first.type in TEXT_TYPES and not first.is_list and not others
    return camel_case(first.name) if first and can_stand_alone and op.refine != "update" else ""


def signature(op: Operation) -> Iterator[str]:
    is_needed = choice_of(op) or any(f.required for f in op.arguments.all_fields("node"))
    args = f"args{'' if is_needed else '?'}: {'string | ' * bool(bare_of(op))}{argument_type(op)}"
    options = "ImportOptions" if op.progress else "CallOptions"
    if "node" in op.iterator:
        result = f"AsyncIterable<{spec.results[op.item_type()].named('node')}>"
    else:
        name = spec.results[op.result].named("node") if op.result else "Record<string, never>"
        result = f"Promise<{name}>"
    yield from comment(op.doc + (f" A string is the `{bare_of(op)}`." if bare_of(op) else ""), "  ")
    yield f"  {camel_case(op.name)}({args}, options?: {options}): {result};"


def types() -> Iterator[str]:
    yield f"// {NOTICE}"
    yield "import type { Embed, Embedder } from './embedder-types.js';"
    yield "import type { Extract, Extractor } from './extractor-types.js';"
    yield "import type { Approve, CallOptions, Domain, Fetch, HeadersOption, ImportOptions, Time }"
    yield from ("  from './values.js';", "")
    for shape in spec.groups.values():
        yield from interface(shape)
    for op in spec.operations_in("node"):
        if has_own_type(op):
            yield from interface(op.arguments, choice_of(op))
    for shape in spec.results.values():
        if "node" in shape.only:
            yield from interface(shape)
    yield from comment("See docs/operations.md.")
    codes = (f"'{code}'" for group in spec.errors.values() for code in group.codes)
    yield from (f"export type ErrorCode = {' | '.join(codes)};", "")
    yield from comment("What your own code can call. See docs/reference.md.")
    yield "export interface Operations {"
    for op in spec.operations_in("node"):
        yield from signature(op)
    yield "}"


def listed(key: str, fields: Iterable[Field]) -> str:
    names = [f"'{camel_case(field.name)}'" for field in fields]
    return f"{key}: [{', '.join(names)}]" if names else ""


def traits(op: Operation) -> str:
    result = spec.results.get(op.result, Shape("", []))
    nested = (
        f for f in result.fields if f.type in spec.results and not spec.results[f.type].record
    )
    parts = [
        f"op: '{op.name}'",
        bare_of(op) and f"bare: '{bare_of(op)}'",
        "hasProgress: true" * op.progress,
        "givesRecord: true" * result.record,
        listed("nested", nested),
        listed("hidden", (f for f in result.fields if f.secret)),
    ]
    return f"{{ {', '.join(filter(None, parts))} }}"


def methods() -> Iterator[str]:
    operations = spec.operations_in("node")
    yield f"// {NOTICE}"
    yield "import type { Operations } from './api.gen.js';"
    yield "import type { Client } from './client.js';"
    yield from ("import { iterate, perform } from './perform.js';", "")
    yield "/** Closures, so that each survives destructuring. */"
    yield "export const operationsOf = (client: Client): Operations => ({"
    for op in operations:
        runner = "iterate" if "node" in op.iterator else "perform"
        yield f"  {camel_case(op.name)}: (args, options) =>"
        yield f"    {runner}(client, {traits(op)}, args, options),"
    yield "});"


def files() -> dict[str, str]:
    return {
        "bindings/node/src/api.gen.ts": page(types()),
        "bindings/node/src/operations.gen.ts": page(methods()),
    }
