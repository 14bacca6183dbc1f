import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from python_support import ROOT, finish, start

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("number", range(max(len(EXAMPLES), 1)))
def test_the_guide(number):
    finish(start(EXAMPLES[number]))


def test_importing_is_light():
    source = """
        import sys, mempin
        mempin.Memory().write("x")
        heavy = {"asyncio", "cffi", "dataclasses", "inspect", "uuid", "mempin.openai_agents"}
        print(sorted(heavy & sys.modules.keys()))
    """
    assert finish(start(source, MEMPIN_LOADER="")) == "[]"


def test_cffi_steps_in_when_the_extension_cannot_load():
    source = """
        import sys
        sys.modules["_mempin._swig"] = None
        import mempin
        print(mempin._native.loader, mempin.Memory().write("x").stored)
    """
    assert finish(start(source, MEMPIN_LOADER="")) == "cffi True"


def test_a_type_checker_tells_the_classes_apart():
    Path("use.py").write_text("""
from mempin import AsyncMemory, Memory
async def use(blocking: Memory, awaiting: AsyncMemory) -> list[str]:
    blocking.search("x", limt=1)  # type: ignore[call-arg]
    Memory(domain=None)  # type: ignore[arg-type]
    awaiting.stats().memories  # type: ignore[attr-defined]
    blocking.search("x")[0].contnet  # type: ignore[attr-defined]
    blocking.history(blocking.search("x")[0].id)  # type: ignore[arg-type]
    found = [blocking.search("x")[0].content, (await awaiting.search("x"))[0].content]
    return found + [r.id for r in blocking.export()] + [r.id async for r in awaiting.export()]
""")
    run(sys.executable, "-m", "mypy", Path("use.py").resolve(), cwd=ROOT)


def test_a_store_reads_the_same_from_node_and_the_program(memory):
    memory.write(
        "Python: crème 发票", metadata={"n": [1, 2.5]}, timestamp="2024-03-01T10:00:00.123456"
    )
    run("mempin", "--path", ".mempin/memory.db", "--domain", "ana", "write", "Program: Доставка")
    script = """
        const memory = require('mempin').createMemory({ domain: 'ana' });
        memory.write('Node: 🎁').then(async () => {
          for await (const record of memory.export()) console.log(JSON.stringify(record));
        });
    """
    from_node = run("node", "-e", script)
    from_program = run("mempin", "--path", ".mempin/memory.db", "--domain", "ana", "export")
    records = [record.to_dict() for record in memory.export()]
    assert [record["content"].split(":")[0] for record in records] == ["Python", "Program", "Node"]
    for lines in (from_node, from_program):
        assert [json.loads(line) for line in lines.splitlines()] == records
