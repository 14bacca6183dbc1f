"""The description is honoured, or refused."""

import shutil

import pytest
from surfaces import ROOT, SERVICE, Core, choices

from generator.spec import SpecError, read  # isort: skip

OPERATION = """
operations:
  ping: {doc: Pings., scope: domain, effect: read, arguments: {x: {doc: An x., %s}}}
"""


def read_with(text, tmp_path):
    folder = shutil.copytree(ROOT / "core/spec", tmp_path / "spec")
    (folder / "new.yml").write_text(text)
    return read(folder)


def test_a_new_file_is_read(tmp_path):
    assert read_with(OPERATION % "max: 5", tmp_path).operations["ping"].argument("x").max == 5


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (OPERATION % "type: strng", "strng"),
        (OPERATION % "maximum: 5", "maximum"),
        (OPERATION % "required: ture", "required"),
        (OPERATION % "only: [pyhton]", "only"),
        (OPERATION % "if_null: means none", "if_null"),
        (OPERATION % "type: number, default: 0.5", "default"),
        (OPERATION % "type: boolean, default: true", "default"),
        (OPERATION % "min: 1", "min"),
        (OPERATION % "type: [Message], max: 5", "max"),
        ("operatons: {}", "operatons"),
    ],
)
def test_what_the_core_would_ignore_is_refused(text, named, tmp_path):
    with pytest.raises(SpecError, match=named):
        read_with(text, tmp_path)


@pytest.mark.parametrize("name", choices("backend"))
def test_each_name_of_a_backend_gives_that_backend(name):
    assert Core(SERVICE | {"backend": name}).ask(ask="client")["result"]["backend"] == name
