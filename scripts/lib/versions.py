"""The two versions, in every file that states them. Paths are relative to the working folder."""

import argparse
import re
import sys
from pathlib import Path

NUMBER = r"(?:0|[1-9][0-9]*)(?:\.(?:0|[1-9][0-9]*)){2}"

# A file, and what comes before the number there. The first of each list is the one that counts.
Place = tuple[str, str]
VERSION = [
    ("CMakeLists.txt", r"^project\(mempin VERSION "),
    ("package.json", r'^  "version": "'),
    ("package-lock.json", r'^  "version": "'),
    ("package-lock.json", r'^    "": \{\n      "name": "mempin",\n      "version": "'),
    ("pyproject.toml", r'^version = "'),
]
SURFACE = [
    ("CMakeLists.txt", r"^set\(MEMPIN_SURFACE_VERSION "),
    ("package.json", r'^  "mnemoverseSurface": "'),
    ("pyproject.toml", r'"mnemoverse-surface-'),
    ("bindings/node/src/mnemoverse/surface.ts", r"SURFACE_VERSION: string = '"),
]


def find(place: Place) -> re.Match[str]:
    file, before = place
    found = re.search(f"{before}({NUMBER})", Path(file).read_text("utf-8"), re.MULTILINE)
    return found or sys.exit(f"mempin: {file} has no version where {__file__} expects one")


def read(places: list[Place]) -> str:
    number = find(places[0])[1]
    for place in places:
        if (other := find(place)[1]) != number:
            sys.exit(
                f"mempin: {place[0]} says {other}, but {places[0][0]} says {number}; "
                "scripts/version --set X.Y.Z makes them agree"
            )
    return number


def write(places: list[Place], number: str) -> None:
    for place in places:
        found = find(place)
        text = found.string[: found.start(1)] + number + found.string[found.end(1) :]
        Path(place[0]).write_text(text, "utf-8")


def parts(number: str) -> list[int]:
    return [int(part) for part in number.split(".")]


def plain_number(text: str) -> str:
    """npm, PyPI, RubyGems and CMake spell a pre-release in four ways, so there is none."""
    if not re.fullmatch(NUMBER, text):
        raise argparse.ArgumentTypeError(f"{text!r} is not X.Y.Z")
    return text


def main() -> None:
    parser = argparse.ArgumentParser("scripts/version")
    parser.add_argument("--tag")
    parser.add_argument("--set", type=plain_number)
    parser.add_argument("--surface", type=plain_number)
    asked = parser.parse_args()

    if asked.set or asked.surface:
        version, surface = find(VERSION[0])[1], find(SURFACE[0])[1]
        if asked.surface not in (None, surface):
            major, minor, _ = parts(version)
            version = f"{major}.{minor + 1}.0"
        write(VERSION, asked.set or version)
        write(SURFACE, asked.surface or surface)

    version, surface = read(VERSION), read(SURFACE)
    if asked.tag not in (None, f"v{version}"):
        sys.exit(f"mempin: the tag is {asked.tag}, but this commit's version needs v{version}")
    print(version, surface)


if __name__ == "__main__":
    main()
