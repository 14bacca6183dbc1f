"""Names and sentences, as each output spells them."""

import re
import textwrap
from collections.abc import Iterable

from .spec import Field

NOTICE = "Generated from core/spec by scripts/generate. Do not edit."


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def snake_case(name: str) -> str:
    return re.sub(r"[A-Z]", lambda match: f"_{match[0].lower()}", name)


def plain(doc: str) -> str:
    """Without its links, which only the manual can follow."""
    doc = re.sub(r"See \[[^]]*\]\(([^)#]*)[^)]*\)", r"See docs/\1", doc)
    return re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", doc)


def first_sentence(doc: str) -> str:
    return re.split(r"\.(?: |$)", plain(doc), maxsplit=1)[0]


def default_of(field: Field) -> str:
    return f"{field.default:,}" if isinstance(field.default, int) else field.default or ""


def described(field: Field) -> str:
    """Its sentence for a comment, with its default and what a null means."""
    nulls = {
        "refused": "Leave it out rather than give Null.",
        "means none": "Null means none.",
        "": "",
    }
    default = default_of(field) and f"Default: {default_of(field)}."
    return plain(" ".join(filter(None, [field.doc, default, nulls[field.if_null]])))


def wrapped(text: str, first: str, rest: str | None = None, width: int = 100) -> list[str]:
    return textwrap.wrap(
        text,
        width,
        initial_indent=first,
        subsequent_indent=first if rest is None else rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def filled(parts: Iterable[str], first: str, rest: str, width: int = 100) -> list[str]:
    """A list with commas, broken only between its parts."""
    joined = ", ".join(part.replace(" ", "\0") for part in parts)
    return [line.replace("\0", " ") for line in wrapped(joined, first, rest, width)]


def page(lines: Iterable[str]) -> str:
    return "\n".join(lines).rstrip("\n") + "\n"
