"""Cases that the judge must fail or reject, so that none of its checks can rot unseen."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .adapter import Adapter, Catalog
from .cases import Invalid, parse
from .patterns import Failure, Json, Values
from .trial import Trial

FOLDER = Path(__file__).resolve().parents[1] / "selftest"
Check = Callable[[Adapter, Catalog], None]


class _Tampered(Adapter):
    """Commits the faults that no sound binding can be made to: `options`, `stderr`, `answer`."""

    def __init__(self, real: Adapter, faults: Values) -> None:
        self._real, self._faults = real, faults
        self._process = real._process

    def send(self, verb: str, name: str, value: Json = None) -> Values:
        if verb == "open":
            value = value | self._faults.get("options", {})
        answer = self._real.send(verb, name, value)
        if verb != "call":
            return answer
        with open(self._real._stderr.name, "a") as stderr:
            stderr.write(self._faults.get("stderr", ""))
        return dict(self._faults.get("answer", answer))

    def take_output(self) -> str:
        return self._real.take_output()


def _must_raise(kind: type[Exception], because: str, action: Callable[[], object]) -> None:
    try:
        action()
    except kind as problem:
        if because not in str(problem):
            raise Failure(f"the judge objected for another reason: {problem}") from None
    else:
        raise Failure("the judge did not object")


def _must_fail(entry: Values, shared: Values, adapter: Adapter, catalog: Catalog) -> None:
    (case,) = parse(shared | {"cases": [entry["case"]]})
    trial = Trial(case, _Tampered(adapter, entry.get("faults", {})), catalog)
    _must_raise(Failure, entry["because"], trial.run)


def _must_reject(entry: Values, _adapter: Adapter, _catalog: Catalog) -> None:
    file = entry["file"] if "file" in entry else {"format": 1, "cases": [entry["case"]]}
    _must_raise(Invalid, entry["because"], partial(parse, file))


def checks() -> Iterator[tuple[str, Check]]:
    failing = json.loads((FOLDER / "failing.json").read_bytes())
    for entry in failing["entries"]:
        yield f"must fail: {entry['case']['name']}", partial(_must_fail, entry, failing["shared"])
    for entry in json.loads((FOLDER / "invalid.json").read_bytes()):
        yield f"must reject: {entry['because']}", partial(_must_reject, entry)
