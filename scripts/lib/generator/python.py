"""The Python methods, options, results and exceptions."""

import keyword
from collections.abc import Iterable, Iterator

from .spec import Field, Operation, Shape, load
from .text import NOTICE, described, page, plain, wrapped

spec = load()
FOLDER = "bindings/python/src/mempin"
BODY = " " * 8
DEADLINE = "deadline_ms: int | None = None"
# Ruff drops those that a file does not use.
IMPORTS = """
from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from os import PathLike
from typing import Any, ClassVar, Literal, TypedDict
"""


def module(doc: str, imports: Iterable[str], body: Iterable[str]) -> str:
    return page([f"# {NOTICE}", f'"""{doc}"""', IMPORTS, *imports, "", *body])


def respelled(doc: str) -> str:
    return doc.replace("Null", "None").replace("`true`", "`True`").replace("`false`", "`False`")


def docstring(doc: str, indent: str, sections: Iterable[str] = ()) -> list[str]:
    doc = respelled(plain(doc))
    if len(line := f'{indent}"""{doc}"""') <= 100 and not sections:
        return [line] if doc else []
    return [*wrapped(doc, f'{indent}"""', indent), *sections, f'{indent}"""']


def explained(fields: list[Field]) -> list[str]:
    def entry(field: Field) -> list[str]:
        text = respelled(described(field))
        return wrapped(f"{field.name}: {text}", f"{BODY}    ", f"{BODY}        ")

    return ["", f"{BODY}Args:", *(line for f in fields for line in entry(f))] if fields else []


def result_class(name: str) -> str:
    shape = spec.results[name]
    is_untyped = "python" in shape.plain and "ruby" in shape.plain
    return "dict[str, Any]" if is_untyped else shape.named("python")


def type_of(field: Field, *, in_result: bool) -> str:
    if field.choices:
        return f"Literal{field.choices}"
    if field.type in spec.groups:
        takes_records = field.type == "ImportRecord"
        return f"Iterable[{'results.Record | ' * takes_records}Mapping[str, Any]]"
    if field.type in spec.results:
        name = result_class(field.type)
    else:
        name = spec.values[field.type].spelled("python", in_result=in_result)
    container = "list" if in_result and not field.optional else "Sequence"
    return f"{container}[{name}]" if field.is_list else name


def parameter(field: Field) -> str:
    """None means "left out", unless the core gives it a meaning of its own."""
    name = f"{field.name}: {type_of(field, in_result=False)}"
    if field.required:
        return name
    if not field.if_null:
        return f"{name} | None = None"
    absent = "" if field.type == "domain" else " | Absent"
    return f"{name}{absent}{' | None' * (field.if_null != 'refused')} = ABSENT"


def method(op: Operation, name: str, *, iterates: bool) -> Iterator[str]:
    fields = op.arguments.all_fields("python")
    first = [op.argument(each) for each in op.positional]
    parameters = ["self", *map(parameter, first), "*"]
    parameters += [parameter(f) for f in fields if f not in first]
    if op.progress:
        parameters.append("on_progress: Callable[[results.Progress], object] | None = None")
    kind = f"results.{result_class(op.result)}" if op.result else "lambda _: None"
    returns = f"Plan[{kind if op.result else 'None'}]"
    runner = "_reporting" if op.progress else "_client.run"
    doc = op.doc + " If `on_progress` raises, the call is cancelled." * op.progress
    if iterates:
        returns, runner = f"Pages[results.{result_class(op.item_type())}]", "_pages"
        doc += " Each page is fetched when the last has been used."
    decorator = "operation_with_secret" if any(f.secret for f in fields) else "operation"
    yield f"    @{'iteration' if iterates else decorator}"
    yield f"    def {name}({', '.join([*parameters, DEADLINE])}) -> {returns}:"
    yield from docstring(doc, BODY, explained(fields))
    yield from (f'{BODY}return self.{runner}("{op.name}", {kind}, locals())', "")


def operations() -> Iterator[str]:
    yield "class Operations(Calls):"
    for op in spec.operations_in("python"):
        iterator = op.iterator.get("python")
        if iterator != op.name:
            yield from method(op, op.name + "_" * keyword.iskeyword(op.name), iterates=False)
        if iterator:
            yield from method(op, iterator, iterates=True)


def typed_dict(settings: Shape) -> Iterator[str]:
    required = f"_Required{settings.name}"
    classes = [(required, "TypedDict", True), (settings.name, f"{required}, total=False", False)]
    if not any(field.required for field in settings.all_fields("python")):
        classes = [(settings.name, "TypedDict, total=False", False)]
    for name, base, is_required in classes:
        yield f"class {name}({base}):"
        yield from [] if is_required else [*docstring(settings.doc, "    "), ""]
        for field in settings.all_fields("python"):
            if bool(field.required) == is_required:
                yield f"    {parameter(field).removesuffix(' = None')}"
                yield from docstring(field.doc, "    ")


def options() -> Iterator[str]:
    for name in ("EmbedderSettings", "LocalEmbedderSettings", "ExtractorSettings"):
        yield from typed_dict(spec.groups[name])

    fields = spec.options.all_fields("python")
    yield "class Options:"
    yield f"    def __init__(self, *, {', '.join(map(parameter, fields))}) -> None:"
    doc = "Checks the options. Nothing is opened until the first call."
    yield from docstring(doc, BODY, explained(fields))
    yield f"""\
        options = arguments(locals())
        # Error trackers record each frame's variables, so no frame that is raised holds a secret.
        del {", ".join(f.name for f in fields if f.secret)}
        try:
            self._client = Client(options)
        except MempinError as error:
            raise error.with_traceback(None) from None
        finally:
            del options"""


def attribute(field: Field) -> Iterator[str]:
    kind = type_of(field, in_result=True)
    is_empty = field.optional and (field.is_list or field.type == "boolean")
    kind += " | None" * (field.nullable or (field.optional and not is_empty))
    if field.type == "time":
        text = f'vars(self)["{field.name}"]'
        otherwise = f' if "{field.name}" in vars(self) else None' * field.optional
        yield from ("", "    @property", f"    def {field.name}(self) -> {kind}:")
        yield from (*docstring(field.doc, BODY), f"{BODY}return time_of({text}){otherwise}", "")
        return
    default = "()" if field.is_list else "False" if is_empty else "None"
    yield f"    {field.name}: {kind}{f' = {default}' * field.optional}"
    yield from docstring(field.doc, "    ")


def result(shape: Shape) -> Iterator[str]:
    classes = {
        f.name: result_class(f.type)
        for f in shape.fields
        if f.type in spec.results and "python" not in spec.results[f.type].plain
    }
    base = "TypedDict" if "python" in shape.plain else "Result"
    if shape.like and result_class(shape.like) == shape.like:
        base = shape.like
    if shape.listed:
        item = result_class(next(f.type for f in shape.fields if f.name == shape.listed))
        is_paged = any(f.name == "next_cursor" for f in shape.fields)
        base = f"{'Paged' if is_paged else '_Listing'}[{item}]"
    yield f"class {shape.name}({base}):"
    yield from docstring(shape.doc, "    ")
    if shape.listed:
        yield f'    _field = "{shape.listed}"'
    if classes:
        yield f"    _nested: ClassVar = {{{', '.join(f'{k!r}: {v}' for k, v in classes.items())}}}"
    if hidden := tuple(f.name for f in shape.fields if f.secret):
        yield f"    _hidden = {hidden}"
    for field in sorted(shape.fields, key=lambda f: f.type == "time"):
        yield from attribute(field)
    if shape.as_text:
        yield from ("", "    def __str__(self) -> str:", f"{BODY}return self.{shape.as_text}")


def depth_of(shape: Shape) -> int:
    held = (spec.results[field.type] for field in shape.fields if field.type in spec.results)
    return 1 + max(map(depth_of, held), default=0)


def results() -> Iterator[str]:
    shapes = [s for s in spec.classes_in("python") if result_class(s.name) == s.name]
    yield f"__all__ = {sorted(shape.name for shape in shapes)}"
    # A class names those that it holds, which must exist by then.
    for shape in sorted(shapes, key=depth_of):
        yield from result(shape)


def errors() -> Iterator[str]:
    groups = [group for group in spec.errors.values() if "python" in group.only]
    yield f"__all__ = {sorted(['MempinError', *(group.name for group in groups)])}"
    for group in groups:
        bases = filter(None, [group.base or "MempinError", group.python_base])
        yield from (f"class {group.name}({', '.join(bases)}):", *docstring(group.doc, "    "))
    yield "CLASSES: dict[str, type[MempinError]] = {"
    yield from (f'    "{code}": {group.name},' for group in groups for code in group.codes)
    yield "}"


def files() -> dict[str, str]:
    values = "from ._values import ABSENT, Absent, Domain, Id, Time, arguments"
    return {
        f"{FOLDER}/_operations.py": module(
            "The operations, each written once for Memory and AsyncMemory. See docs/reference.md.",
            [
                "from . import _results as results",
                "from ._calls import Calls",
                "from ._client import Plan",
                "from ._methods import Pages, iteration, operation, operation_with_secret",
                values,
            ],
            operations(),
        ),
        f"{FOLDER}/_options.py": module(
            "The options of a memory. See docs/options.md.",
            [
                "from ._client import Approve, Client",
                "from ._error import MempinError",
                "from ._models import Embed, Extract",
                values,
            ],
            options(),
        ),
        f"{FOLDER}/_results.py": module(
            "What operations give. A field that the core adds later is an attribute too.",
            ["from ._result import Paged, Result, _Listing, time_of"],
            results(),
        ),
        f"{FOLDER}/_errors.py": module(
            "The exception for each code. docs/operations.md lists the codes.",
            ["from ._error import MempinError"],
            errors(),
        ),
    }
