"""Writes each file that has changed, or with --check names them and fails."""

import subprocess
import sys

from . import core, manual, node, program, python, ruby
from .spec import ROOT


def through(text: str, *command: str) -> str:
    done = subprocess.run(
        command, input=text, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    )
    return done.stdout


def formatted(path: str, text: str) -> str:
    if path.endswith(".py"):
        fix = ["ruff", "check", "--quiet", "--fix-only", "--select", "F401,I,RUF022"]
        text = through(text, *fix, "--stdin-filename", path)
        return through(text, "ruff", "format", "--stdin-filename", path)
    if path.endswith(".ts"):
        return through(text, "node_modules/.bin/biome", "format", f"--stdin-file-path={path}")
    return text


def main(*, only_checks: bool) -> int:
    stale = []
    for output in (core, program, node, python, ruby, manual):
        for path, draft in output.files().items():
            file, text = ROOT / path, formatted(path, draft)
            if not file.exists() or file.read_text(encoding="utf-8") != text:
                stale.append(path)
                if not only_checks:
                    file.write_text(text, encoding="utf-8")
    for path in stale:
        print(f"{path} is stale; run scripts/generate" if only_checks else f"wrote {path}")
    return int(only_checks and bool(stale))


sys.exit(main(only_checks=sys.argv[1:] == ["--check"]))
