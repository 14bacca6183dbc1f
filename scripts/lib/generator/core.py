"""The core's tables: codes, steps, the checks of options and arguments, and the dispatch table."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .spec import Field, Operation, Shape, load
from .text import NOTICE, filled, page

spec = load()
OPTIONS = spec.options.all_fields()  # Each has words of its own for a null.


def header(guard: str, body: Iterable[str]) -> str:
    return page(
        [f"/* {NOTICE} */", f"#ifndef {guard}", f"#define {guard}", "", *body, "", "#endif"]
    )


def source(includes: Iterable[str], body: Iterable[str]) -> str:
    return page([f"/* {NOTICE} */", *(f'#include "{name}"' for name in includes), "", *body])


def macro(name: str, lines: list[str]) -> list[str]:
    return [f"{line} \\" for line in [f"#define {name}", *lines[:-1]]] + lines[-1:]


def row(parts: Iterable[str]) -> list[str]:
    *lines, last = filled(parts, "    {", "     ", 98)
    return [*lines, f"{last}}},"]


def check_type(field: Field) -> str:
    if field.checked == "later":
        return "any"
    if field.is_list:
        return "strings" if field.type in spec.values else "array"
    return field.c or spec.values[field.type].c


def members(field: Field, *, for_model: bool) -> Iterator[str]:
    yield f'"{field.name}"'
    yield f".type = MP_{check_type(field).upper()}"
    if field.required is True:
        yield ".required = true"
    if field.needs:
        yield f".needs = MP_FEATURE_{field.needs.upper()}"
    if field.if_null == "refused" and field.type != "domain" and field not in OPTIONS:
        yield ".refuses_null = true"
    if field.checked == "later":
        return
    for key in ("min", "max", "item_max"):
        if (bound := getattr(field, key)) is not None:
            yield f".{key} = {f'MP_{bound.upper()}' if isinstance(bound, str) else bound}"
    if isinstance(field.default, int):
        yield f".fallback = {field.default}"
    if field.choices:
        yield f".choices = (const char *const[]){{{json.dumps(field.choices)[1:-1]}, NULL}}"
    if for_model:
        yield f".description = {json.dumps(field.for_model)}"


def table(declaration: str, fields: Iterable[Field], *, for_model: bool = False) -> list[str]:
    rows = [line for field in fields for line in row(members(field, for_model=for_model))]
    return [f"{declaration}[] = {{", *rows, "    {0},", "};", ""]


def checked_fields(shape: Shape) -> list[Field]:
    if shape.name not in spec.results:
        return shape.all_fields("core")
    return [replace(f, required=not f.optional) for f in shape.fields]


def shapes_with_tables() -> list[Shape]:
    return [shape for shape in [*spec.groups.values(), *spec.results.values()] if shape.table]


def step_of(name: str) -> str:
    return f"MP_OP_{name.upper()}"


def steps() -> dict[str, Operation]:
    """Each that a backend can have, with the operation that defines it."""
    named = {op.name: op for op in spec.operations.values() if op.step == op.name}
    return named | {op.own_step: op for op in spec.operations.values() if op.own_step}


def constants() -> str:
    codes = ["ok", *(code for group in spec.errors.values() for code in group.codes)]
    limits = [f"    MP_{name.upper()} = {value}," for name, value in spec.limits.items()]
    listed = macro("MP_CODES(X)", [f'    X(MP_{code.upper()}, "{code}")' for code in codes])
    return header("MP_CONSTANTS_GEN_H", [*listed, "", "enum {", *limits, "};"])


def step_names() -> str:
    names = [f"    {step_of(name)}," for name in [*steps(), "count"]]
    return header("MP_STEPS_GEN_H", ["typedef enum {", *names, "} mp_op;"])


def own_steps() -> str:
    functions = {
        name: f"mp_own_{name if op.own is True else op.own}"
        for name, op in steps().items()
        if op.own
    }
    declared = [f"mp_step {name}(mp_task *task);" for name in dict.fromkeys(functions.values())]
    rows = [f"    [{step_of(name)}] = {function}," for name, function in functions.items()]
    return header(
        "MP_OWN_STEPS_GEN_H",
        ['#include "backends/backend.h"', "", *declared, "", *macro("MP_OWN_STEPS", rows)],
    )


def dispatch_row(op: Operation) -> Iterator[str]:
    yield from (f'"{op.name}"', step_of(op.step), f"MP_SCOPE_{op.scope.upper()}")
    yield from (f"MP_EFFECT_{op.effect.upper()}", f".fields = {op.name}_fields")
    if op.one_of:
        yield f".one_of = {{{json.dumps(op.one_of)[1:-1]}}}"
    if op.refuses_null_domain:
        yield ".refuses_null_domain = true"
    if op.refine:
        yield f".refine = mp_refine_{op.refine}"
    if op.flow:
        yield f".flow = mp_{op.flow}_start"
    if op.deadline_ms:
        yield f".deadline_ms = {op.deadline_ms}"


def policy_header() -> str:
    operations = spec.operations.values()
    refinements = dict.fromkeys(op.refine for op in operations if op.refine)
    return header(
        "MP_POLICY_TABLES_GEN_H",
        [
            '#include "policy/operations.h"',
            "",
            *(f"extern const mp_field {shape.table}[];" for shape in shapes_with_tables()),
            "",
            *(f"bool mp_refine_{name}(mp_admission *a);" for name in refinements),
            "",
            *(f"mp_step mp_{op.flow}_start(mp_call *call);" for op in operations if op.flow),
        ],
    )


def policy_tables() -> Iterator[str]:
    for shape in shapes_with_tables():
        yield from table(f"const mp_field {shape.table}", checked_fields(shape))
    for op in spec.operations.values():
        yield from table(f"static const mp_field {op.name}_fields", op.arguments.all_fields("core"))
    yield "const mp_operation mp_operations[] = {"
    for op in spec.operations.values():
        yield from row(dispatch_row(op))
    yield "};"
    yield "const size_t mp_operation_count = MP_COUNT(mp_operations);"


def tool_inputs() -> Iterator[str]:
    for op in spec.operations.values():
        if op.tool:
            fields = op.arguments.all_fields("core")
            yield from table(f"const mp_field mp_{op.name}_input", fields, for_model=True)


def files() -> dict[str, str]:
    return {
        "core/src/base/constants.gen.h": constants(),
        "core/src/backends/steps.gen.h": step_names(),
        "core/src/backends/own/steps.gen.h": own_steps(),
        "core/src/policy/tables.gen.h": policy_header(),
        "core/src/policy/tables.gen.c": source(["policy/tables.gen.h"], policy_tables()),
        "core/src/tools/inputs.gen.c": source(["tools/shapes.h"], tool_inputs()),
    }
