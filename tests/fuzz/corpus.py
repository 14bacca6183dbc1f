"""Each target's first inputs, from seeds/ and the conformance cases, and a dictionary."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "conformance"))

from judge.cases import KEY, Case, load  # noqa: E402

CASES = [
    case for path in sorted(HERE.glob("../../conformance/cases/*.json")) for case in load(path)
]
LONGEST = 4096
TOOLSETS = ["memory", "past", "supermemory"]
SERVICES = ["mnemoverse", "past", "supermemory"]


def _line(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace(KEY, "${key}")


def _request(step: dict[str, Any]) -> str:
    return _line(
        {key: step[key] for key in ("ask", "op", "tool", "args", "approved") if key in step}
    )


def _reply(reply: str | dict[str, Any]) -> str:
    if isinstance(reply, str):
        return _line({"failure": "cut_off", "message": "${key}"})
    head = {key: reply[key] for key in ("status", "headers") if key in reply}
    body = _line(reply["json"]) if "json" in reply else reply.get("text", "").replace("\n", " ")
    return f"{_line({'status': 200} | head) if head else ''}\t{body}".replace(KEY, "${key}")


def _options(case: Case) -> Iterator[str]:
    for options in case.clients.values():
        yield _line(options).replace("${mock}", "http://127.0.0.1")


def _arguments(case: Case) -> Iterator[str]:
    toolset = next(iter(case.clients.values())).get("toolset")
    digit = TOOLSETS.index(toolset) if toolset in TOOLSETS else 0
    for step in case.steps:
        request = re.sub(r"\$\{(?!key)\w+\}", "${mine}", _request(step))
        yield f"{digit}{request}"


def _replies(case: Case) -> Iterator[str]:
    for step in case.steps:
        options = case.clients[step.get("client", next(iter(case.clients)))]
        replies = [_reply(exchange["reply"]) for exchange in step.get("http", [])]
        digit = 2 * len(SERVICES)
        if options.get("backend") in SERVICES:
            digit = 2 * SERVICES.index(options["backend"]) + ("domain" not in options)
        if replies:
            yield "\n".join([f"{digit}{_request(step)}", *replies])


FROM_CASES = {"options": _options, "arguments": _arguments, "replies": _replies}


def seeds_of(target: str) -> list[bytes]:
    written = (HERE / "seeds" / f"{target}.txt").read_bytes().decode()  # Keeps a form's CR LF.
    texts = written.removesuffix("\n").split("\n---\n")
    if target in FROM_CASES:
        texts += [text for case in CASES for text in FROM_CASES[target](case)]
    seeds = {text.encode() for text in texts}
    if target == "import":
        seeds |= {text.encode(codec) for text in texts[:2] for codec in ("utf-16", "utf-16-be")}
    return sorted(seed for seed in seeds if len(seed) <= LONGEST)


def dictionary_of(seeds: list[bytes]) -> str:
    """The seeds' own names and words, and those of words.txt, in libFuzzer's format."""
    words = set((HERE / "words.txt").read_bytes().split())
    for seed in seeds:
        words.update(re.findall(rb'"\w{2,30}":(?:true|false|\d{1,4}|"\w{0,20}")?|\w{3,20}', seed))
    return "".join(
        '"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words)
    )


def lay_out(target: str, folder: Path) -> list[str]:
    """Writes both into `folder`, and returns the arguments that have libFuzzer use them."""
    seeds = seeds_of(target)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    (folder / "dictionary").write_text(dictionary_of(seeds))
    return [f"-dict={folder / 'dictionary'}", f"-max_len={LONGEST}", str(folder / "corpus")]
