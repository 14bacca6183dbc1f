"""The manual's reference page, and its tables of options, commands and errors."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from . import program
from .spec import ROOT, Field, Operation, Shape, load
from .text import NOTICE, default_of, first_sentence, page

spec = load()
MARKED = re.compile(r"(<!-- generated: (\w+) -->\n\n)(.*?)(\n<!-- end -->)", re.DOTALL)
REACH = {
    "domain": "Works under a pin.",
    "room": "On a room, with no pin.",
    "account": "On the account, with no pin.",
    "store": "On the whole store, with no pin.",
}


def table(heading: Sequence[str], body: Iterable[Sequence[str]]) -> str:
    first, *rest = [f"| {' | '.join(row)} |".replace("  |", " |") for row in [heading, *body]]
    return "\n".join([first, "|---" * len(heading) + "|", *rest, ""])


def cell(doc: str) -> str:
    return doc.removesuffix(".")


def link(name: str) -> str:
    # An operation of the same name has the first heading, and so the plain anchor.
    return f"[{name}](reference.md#{name.lower()}{'-1' * (name.lower() in spec.operations)})"


def bounds(field: Field) -> str:
    most = field.max and f"{spec.bound(field.max):,}"
    if field.type in ("integer", "number"):
        if most:
            return f" from {field.min or 0} to {most}"
        return f" of at least {field.min}" if field.min else ""
    return f", up to {most}{'' if field.is_list else ' characters'}" if most else ""


def takes(field: Field) -> str:
    if field.choices:
        return ", ".join(f"`{choice}`" for choice in field.choices)
    kind = spec.values[field.type].takes if field.type in spec.values else link(field.type)
    if field.is_list:
        kind = "a list of " + re.sub(r"\ban? ([^,]+?)(?= or an? |,|$)", r"\1s", kind)
    return kind + bounds(field)


def meaning(field: Field) -> str:
    return cell(field.doc + " No binding has it." * (field.only == ["core"]))


def inputs(heading: str, fields: Iterable[Field]) -> str:
    def row(f: Field) -> list[str]:
        return [f"`{f.name}`", takes(f), "required" if f.required else default_of(f), meaning(f)]

    return table([heading, "Takes", "Default", "Meaning"], map(row, fields))


def outputs(shape: Shape) -> str:
    def row(f: Field) -> list[str]:
        return [f"`{f.name}`{'?' * f.optional}", takes(f) + " or null" * f.nullable, meaning(f)]

    return table(["Field", "Is", "Meaning"], map(row, shape.fields))


def operation(op: Operation) -> Iterator[str]:
    facts = [op.doc, REACH[op.scope]]
    if op.one_of:
        facts.append("Give either `{}` or `{}`.".format(*op.one_of))
    if op.result:
        facts.append(f"Gives {link(op.result)}.")
    if op.only == ["core"]:
        facts.append("No binding has it.")
    if op.command:
        facts.append(f"In the program it is `mempin {op.command.name}`.")
    yield from (f"### {op.name}", "", " ".join(facts), "")
    if fields := op.arguments.all_fields():
        yield inputs("Argument", fields)


def reference() -> Iterator[str]:
    yield from ("# Reference", "", f"<!-- {NOTICE} -->", "")
    yield "Every operation's arguments and results."
    yield "[operations.md](operations.md) has the rules behind them, and"
    yield "[backends.md](backends.md#what-each-supports) says which backends have each."
    yield from ("", "## Operations", "")
    for op in spec.operations.values():
        yield from operation(op)
    yield from ("## Objects that they take", "")
    taken = {f.type for op in spec.operations.values() for f in op.arguments.all_fields()}
    for shape in spec.groups.values():
        if shape.name in taken:
            yield from (f"### {shape.name}", "", shape.doc, "", inputs("Field", shape.all_fields()))
    yield from ("## Results", "", "`?` marks a field that may be absent.", "")
    for shape in spec.results.values():
        yield from (
            f"### {shape.name}",
            "",
            *([shape.doc, ""] if shape.doc else []),
            outputs(shape),
        )


def operations() -> str:
    rows = (
        [f"[`{op.name}`](reference.md#{op.name})", first_sentence(op.doc), op.scope]
        for op in spec.operations.values()
    )
    return table(["Operation", "Does", "Works on"], rows)


def errors() -> str:
    rows = (
        [f"`{code}`", cell(doc), f"`{group.name}`" if group.only else ""]
        for group in spec.errors.values()
        for code, doc in group.codes.items()
    )
    return table(["Code", "Meaning", "Class"], rows)


def commands() -> str:
    rows = (
        [
            f"`{' '.join(filter(None, [command.name, program.usage(op, command)]))}`",
            f"[{first_sentence(op.doc)}](reference.md#{op.name})",
            ", ".join(
                f"`{flag}`"
                for flag in [*map(program.flag_of, program.flags_of(op, command))]
                + ["--yes"] * command.confirm
            ),
        ]
        for op, command in program.commands()
    )
    return table(["Command", "Does", "Its own options"], rows)


WRITERS: dict[str, Callable[[], str]] = {
    "options": lambda: inputs(
        "Option", sorted(spec.options.all_fields("core"), key=lambda f: f.name != "domain")
    ),
    "memory": lambda: outputs(spec.results["Record"]),
    "operations": operations,
    "errors": errors,
    "commands": commands,
}


def refreshed(path: str, writers: dict[str, Callable[[], str]]) -> str:
    """The page, with each marked table that one of `writers` knows written anew."""

    def part(match: re.Match[str]) -> str:
        return match[1] + writers[match[2]]() + match[4] if match[2] in writers else match[0]

    return MARKED.sub(part, (ROOT / path).read_text(encoding="utf-8"))


def files() -> dict[str, str]:
    pages = ["docs/options.md", "docs/operations.md", "docs/cli.md"]
    return {"docs/reference.md": page(reference())} | {p: refreshed(p, WRITERS) for p in pages}
