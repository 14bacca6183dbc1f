"""The self-contained build, which every package carries."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "build-package"
FILES = ["libmempin.so.0", "mempin", "mempin.node", "python/_mempin/_swig.abi3.so"]
GLIBC = re.compile(r"lib(c|m|dl|pthread|rt)\.so\.\d|ld-linux.*")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", FILES)
def test_it_needs_only_glibc_2_28(name):
    dynamic = output("readelf", "--dynamic", BUILT / name)
    needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    assert {each for each in needed if not GLIBC.fullmatch(each)} <= {"libmempin.so.0"}
    for folder in ":".join(re.findall(r"R(?:UN)?PATH.*\[(.*)\]", dynamic)).split(":"):
        assert folder.startswith("$ORIGIN") or "PATH" not in dynamic
    versions = re.findall(r"GLIBC_2\.(\d+)", output("readelf", "--version-info", BUILT / name))
    assert max(map(int, versions)) <= 28


def test_the_library_shares_no_symbol_with_its_host():
    listed = output("nm", "--dynamic", "--without-symbol-versions", BUILT / FILES[0]).splitlines()
    exported = {line.split()[-1] for line in listed if not line.startswith(" ")}
    assert exported == set((ROOT / "core/exports.txt").read_text().split())
    imported = output("nm", "--dynamic", "--undefined-only", BUILT / FILES[0]).splitlines()
    assert [line for line in imported if " U " in line and "@GLIBC" not in line] == []


def test_each_library_inside_has_its_licence():
    text = (BUILT / "THIRD-PARTY-LICENSES").read_text()
    for name in (
        "csv",
        "curl",
        "jansson",
        "ssl",
        "zlib",
        "sodium",
        "sqlite",
        "stemmer",
        "utf8proc",
    ):
        assert re.search(rf"^==== \w*{name}.*\n\n.", text, re.MULTILINE)


def test_it_holds_the_openssl_that_was_checked_for_updates():
    record = (ROOT / ".tools/standalone/bundled").read_text()
    (version,) = re.findall(r" libssl-dev ([\d.]+)-", record)
    assert f"OpenSSL {version} ".encode() in (BUILT / FILES[0]).read_bytes()


def test_a_table_is_read_with_the_library_beside_it(tmp_path):
    (table := tmp_path / "notes.csv").write_text("content\nLikes tea\n")
    command = [BUILT / "mempin", "--path", tmp_path / "memory.db", "import", table]
    done = subprocess.run(command, env={"LD_DEBUG": "files"}, capture_output=True, check=True)
    assert f"calling init: {BUILT}/libcsv.so.3".encode() in done.stderr
