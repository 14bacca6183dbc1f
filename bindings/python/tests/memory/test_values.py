from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from pathlib import Path
from uuid import UUID

import pytest
from mempin import AsyncMemory, InvalidInputError, Memory

cycle = []
cycle.append(cycle)


@pytest.mark.parametrize(
    ("domain", "text"),
    [
        (0, "0"),
        (2**63 - 1, str(2**63 - 1)),
        (2**63, str(2**63)),
        (-(2**128), str(-(2**128))),
        (UUID(int=1), "00000000-0000-0000-0000-000000000001"),
        (IntEnum("Team", {"A": 7}).A, "7"),
        (Enum("Team", {"A": "red"}, type=str).A, "red"),
    ],
)
def test_an_id_means_its_text(domain, text):
    with Memory(domain=domain) as pinned, Memory() as whole:
        pinned.write("one")
        whole.write("two", domain=domain)
        whole.write_many([{"content": "three", "domain": domain}])
        assert [record.domain for record in whole.export()] == [text] * 3


@pytest.mark.parametrize(
    "domain",
    [
        None,
        True,
        False,
        "",
        "a\0b",
        "a\ud83c",
        b"ana",
        1.5,
        float("nan"),
        object(),
        pytest.param(10**5000, id="huge"),
    ],
)
def test_what_is_no_id_is_refused(domain):
    for attempt in (lambda: Memory(domain=domain), lambda: Memory().search("x", domain=domain)):
        with pytest.raises(InvalidInputError) as caught:
            attempt()
        assert caught.value.code == "invalid_domain"


def test_a_key_of_none_does_not_fall_back_to_the_environment(service, monkeypatch):
    monkeypatch.setenv("MNEMOVERSE_API_KEY", service.options.pop("api_key"))
    assert Memory(**service.options).write("x").stored
    with pytest.raises(InvalidInputError) as caught:
        Memory(**service.options, api_key=None)
    assert caught.value.code == "missing_key"


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), 2**63, b"x", {"a"}, {1: "a"}, Decimal(1), object(), cycle],
)
def test_what_json_cannot_carry_is_refused(memory, value):
    with pytest.raises(InvalidInputError, match="`metadata`"):
        memory.write("x", metadata={"value": value})
    assert memory.stats().memories == 0


def test_times_keep_their_instant(memory):
    moment = datetime(2024, 3, 1, 23, 30, 0, 123456, timezone(timedelta(hours=2)))
    assert memory.get(memory.write("aware", timestamp=moment).id).timestamp == moment
    naive = memory.get(UUID(memory.write("naive", timestamp=datetime(2024, 3, 2)).id))
    assert naive.timestamp == datetime(2024, 3, 2, tzinfo=timezone.utc)
    assert [record.content for record in memory.recent(until=date(2024, 3, 1))] == ["aware"]


def test_text_and_metadata_come_back_exactly(memory):
    metadata = {"n": -(2**63), "x": 0.1, "flag": True, "none": None, "list": [1, "二"]}
    record = memory.get(memory.write("🎁 wrap \ud83c", metadata=metadata).id)
    assert (record.content, record.metadata) == ("🎁 wrap \ufffd", metadata)


def test_a_path_is_used_as_it_is_or_refused():
    with Memory(path=Path("é/m.db")) as memory:
        memory.write("x")
    assert Path("é/m.db").exists()
    with pytest.raises(InvalidInputError, match="`path`"):
        Memory(path=Path("\udcff.db"))


@pytest.mark.parametrize("kind", [Memory, AsyncMemory])
def test_a_missing_tenant_is_refused(kind):
    with pytest.raises(InvalidInputError, match="`account`"):
        kind(account=None)


def test_repr_shows_where_the_memories_are_and_no_url_or_key():
    path = str(Path.cwd() / "a.db")
    memory = Memory(path="a.db", domain=7)
    memory.close()
    assert repr(memory) == f"Memory(backend='local', path={path!r}, domain='7')"
    database = AsyncMemory(backend="postgres", url="postgres://a:b@unused.invalid/c", account="x")
    assert repr(database) == "AsyncMemory(backend='postgres', account='x')"
    assert repr(Memory(backend="past", api_key="unused-key")) == "Memory(backend='past')"


def test_repr_works_in_a_folder_whose_name_is_not_text(tmp_path, monkeypatch):
    folder = tmp_path / "caf\udce9"
    folder.mkdir()
    monkeypatch.chdir(folder)
    assert str(tmp_path) in repr(Memory(path="a.db"))
