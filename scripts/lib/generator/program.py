"""The program's commands that run one operation each, with their operands, flags and help."""

import json
import re
from collections.abc import Iterator

from .core import header, row, source
from .spec import Command, Field, Operation, load
from .text import default_of, first_sentence, plain, wrapped

spec = load()
PLACEHOLDERS = {"id": "ID", "integer": "N", "number": "N", "object": "JSON", "path": "FILE"}
PLACEHOLDERS |= {"time": "TIME", "end_time": "TIME", "date_or_time": "TIME"}


def commands() -> list[tuple[Operation, Command]]:
    return [(op, op.command) for op in spec.operations.values() if op.command]


def placeholder(field: Field) -> str:
    return field.operand or PLACEHOLDERS.get(field.type, "TEXT")


def operands_of(op: Operation, command: Command) -> list[tuple[Field, bool]]:
    """Each with whether it is required, as one of `one_of` is if the other is no flag."""
    fields = map(op.argument, op.positional if command.operands is None else command.operands)
    has_no_choice = not all(op.argument(name).flag for name in op.one_of)
    return [(f, bool(f.required) or (f.name in op.one_of and has_no_choice)) for f in fields]


def usage(op: Operation, command: Command) -> str:
    def shown(field: Field, *, is_required: bool) -> str:
        word = placeholder(field) + ("..." if field.is_list else "")
        return word if is_required else f"[{word}]"

    return " ".join(shown(f, is_required=needed) for f, needed in operands_of(op, command))


def flag_of(field: Field) -> str:
    return field.flag if isinstance(field.flag, str) else f"--{field.name.replace('_', '-')}"


def flags_of(op: Operation, command: Command) -> list[Field]:
    """The domain is the general --domain, and what only past.dev takes is left out."""
    taken = {"domain", *(field.name for field, _ in operands_of(op, command))}
    fields = op.arguments.all_fields("python" if "python" in op.only else "core")
    return [f for f in fields if f.flag and f.name not in taken and f.needs != "past"]


def reading(field: Field) -> str:
    kind = "repeated" if field.is_list else "stdin" if field.stdin else spec.values[field.type].flag
    return f"AS_{kind.upper()}"


def help_of(field: Field) -> str:
    """The program sets no option that a default could come from."""
    default = re.sub(r"^the option `\w+`(, else )?", "", default_of(field))
    notes = [
        " or ".join(field.choices),
        "required" if field.required else "",
        default and f"default {default}",
        "repeat for more" if field.is_list else "",
    ]
    text = "; ".join(filter(None, [plain(field.doc).removesuffix("."), *notes]))
    return "\n".join(wrapped(text.replace("`", ""), "", width=55))


def literal(text: str) -> str:
    """A C string, with a line of source for each of its own."""
    return "\n            ".join(json.dumps(line) for line in text.splitlines(keepends=True))


def option_row(field: Field, name: str, summary: str, *, is_required: bool) -> list[str]:
    value = "NULL" if field.type == "boolean" else f'"{placeholder(field)}"'
    parts = [f'"{name}"', value, reading(field), "FOR_OPERATION", f'"{field.name}"']
    parts += [json.dumps(summary), f".is_required = {str(is_required).lower()}"]
    return row(parts)


def option_tables(op: Operation, command: Command) -> Iterator[str]:
    operands = [
        option_row(f, placeholder(f), "", is_required=needed)
        for f, needed in operands_of(op, command)
    ]
    flags = [
        option_row(f, flag_of(f), help_of(f), is_required=f.required is True)
        for f in flags_of(op, command)
    ]
    for kind, rows in (
        ("operands", operands),
        ("options", flags + [["    YES_OPTION,"]] * command.confirm),
    ):
        if rows:
            yield f"static const cli_option {op.name}_{kind}[] = {{"
            yield from (line for lines in rows for line in lines)
            yield from ("    {0},", "};", "")


def command_row(op: Operation, command: Command) -> Iterator[str]:
    is_destructive = op.effect == "destroy" and not command.for_server
    is_backup = op.scope == "store" and command.names_store  # It says itself that there is none.
    members = {
        "name": literal(command.name),
        "operation": literal(op.name),
        "perform": f"command_{command.perform or 'operation'}",
        "print": command.print and f"print_{command.print}",
        "usage": literal(usage(op, command)),
        "operands": operands_of(op, command) and f"{op.name}_operands",
        "options": (flags_of(op, command) or command.confirm) and f"{op.name}_options",
        "summary": literal(first_sentence(op.doc)),
        "details": literal(command.details or details_of(op)),
        "excess": literal(command.excess),
        "example": literal(command.example),
        "deadline_ms": command.deadline_ms,
        "shows_progress": op.progress and "true",
        "needs_store": op.effect != "create" and not is_backup and "true",
        "needs_certainty": (is_destructive or command.names_store) and "true",
        "keeps_data_folder": command.for_server and "true",
        "opens_own_client": command.for_server and "true",
    }
    yield "    {"
    yield from (f"        .{key} = {value}," for key, value in members.items() if value)
    yield "    },"


def details_of(op: Operation) -> str:
    rest = plain(op.doc).removeprefix(first_sentence(op.doc)).removeprefix(".")
    return "\n".join(wrapped(rest.replace("`", "").strip(), "", width=80))


def tables() -> Iterator[str]:
    for op, command in commands():
        yield from option_tables(op, command)
    yield "const cli_command operation_commands[] = {"
    for op, command in commands():
        yield from command_row(op, command)
    yield from ("    {0},", "};")


def declarations() -> Iterator[str]:
    yield from ('#include "cli.h"', "")
    for name in dict.fromkeys(c.perform for _, c in commands() if c.perform):
        yield f"bool command_{name}(cli_run *run);"
    yield ""
    for name in dict.fromkeys(c.print for _, c in commands() if c.print):
        yield f"void print_{name}(const json_t *result);"


def files() -> dict[str, str]:
    return {
        "core/cli/commands.gen.h": header("CLI_COMMANDS_GEN_H", declarations()),
        "core/cli/commands.gen.c": source(["commands.h"], tables()),
    }
