"""Each public API is what its snapshot in api/ says."""

import re
from functools import cache

import pytest
from surfaces import SPEC, SURFACES, broken, snapshot_of


@cache
def found_in(name):
    return frozenset(SURFACES[name]())


def promised_by(name):
    return set(snapshot_of(name).read_text().splitlines())


def judge(promised, found):
    if gone := broken(promised, found):
        pytest.fail("\n".join(["Users rely on these, which are gone or now required:", *gone]))
    if added := sorted(found - promised):
        pytest.fail("\n".join(["To promise these for good, run scripts/generate:", *added]))


@pytest.mark.parametrize("name", SURFACES)
def test_the_api_is_its_snapshot(name):
    judge(promised_by(name), found_in(name))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("core", "void mempin_cancel(mempin_queue *, uint64_t)"),
        ("core", "operation get on local"),
        ("core", "operation search(as_of)"),
        ("core", "ask tools"),
        ("core", "option pool_size"),
        ("core", "option backend = past"),
        ("core", "option embedder.model"),
        ("core", "error store_too_new"),
        ("core", "tool memory/memory_forget"),
        ("core", "tool past/recall(query)"),
        ("core", "tool memory/memory_read().items[].content"),
        ("results", "search on local: items[].score"),
        ("results", "search on past: items[].excerpts"),
        ("events", "ask tools: may_need_approval"),
        ("events", "error: outcome_unknown"),
        ("events", "error: request_id"),
        ("events", "http: max_bytes"),
        ("program", "command keys revoke"),
        ("program", "command erase --yes"),
        ("program", "flag --json"),
        ("program", "route DELETE /mcp"),
        ("node", "mempin value MempinError"),
        ("node", "mempin Memory.search"),
        ("node", "mempin MemoryOptions.vaultKey?"),
        ("python", "mempin.NotFoundError < MempinError"),
        ("python", "mempin.AsyncMemory.search(0: query)"),
        ("python", "mempin.langchain.tools"),
        ("ruby", "Mempin::Memory#search"),
        ("ruby", "Mempin::Memory#call(approved:?)"),
        ("ruby", "Mempin::RubyLLM.tools(0)"),
    ],
)
def test_each_kind_of_promise_is_seen_to_go_and_to_come(name, line):
    found = found_in(name)
    with pytest.raises(pytest.fail.Exception, match=f"gone.*\n{re.escape(line)}$"):
        judge(found, found - {line})
    with pytest.raises(pytest.fail.Exception, match=f"generate:\n{re.escape(line)}$"):
        judge(found - {line}, found)


def test_every_operation_has_a_result_to_promise():
    operations = {
        line.split()[1] for line in found_in("core") if re.match(r"operation .* on", line)
    }
    assert operations <= {line.split()[0] for line in found_in("results")}


def test_every_question_has_an_answer_to_promise():
    assert {line for line in found_in("core") if line.startswith("ask ")} <= found_in("events")


def described(shape, within=""):
    for field in SPEC.results[shape].fields:
        yield within + field.name
        if field.type in SPEC.results:
            yield from described(field.type, f"{within}{field.name}{'[]' * field.is_list}.")


def test_every_field_of_a_real_result_is_described():
    """Only a part's `kind` is an interface, so the two ends of a copy have no result."""
    undescribed = []
    for line in found_in("results"):
        name, _, path = re.sub(r" on \w+|(?<=left_out)\..*", "", line).partition(": ")
        if path and not name.startswith("copy_"):
            undescribed += [line] * (path not in described(SPEC.operations[name].result))
    assert undescribed == []


@pytest.mark.parametrize("package", ["node", "python", "ruby"])
def test_each_package_has_a_member_named_for_each_field_of_an_error(package):
    def names(lines):
        return {re.findall(r"\w+", line)[-1].replace("_", "").lower() for line in lines}

    fields = [line for line in found_in("events") if line.startswith("error: ")]
    if package == "ruby":  # Its errors inherit their message.
        fields.remove("error: message")
    assert names(fields) - names(found_in(package)) == set()


def test_an_argument_may_become_optional_but_not_required():
    assert broken({"f(a)", "f(b?)"}, {"f(a?)", "f(b)"}) == ["f(b?)"]
