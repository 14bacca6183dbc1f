"""The library as a C programmer gets it: installed, then moved to another folder."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "core/examples"
EXPORTS = (ROOT / "core/exports.txt").read_text().split()
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run(*command, cwd=None, **variables):
    env = {k: v for k, v in os.environ.items() if not k.startswith(("MEMPIN_", "LD_LIBRARY"))}
    done = subprocess.run(
        command, cwd=cwd, env=env | variables, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    (found,) = prefix.rglob("libmempin.so")
    return found


def pkg_config(library, *options):
    path = library.parent / "pkgconfig"
    return shlex.split(run("pkg-config", *options, "mempin", PKG_CONFIG_PATH=path))


def assert_remembers(output):
    written, recalled = (json.loads(line)["result"] for line in output.splitlines())
    assert written["stored"] is True
    assert "Uses Neovim." in recalled["content"][0]["text"]


def test_the_library_exports_the_listed_symbols_and_no_others(library):
    symbols = run("nm", "--dynamic", "--defined-only", "--format=posix", library)
    assert sorted(line.split()[0] for line in symbols.splitlines()) == EXPORTS
    assert all(name.startswith("mempin_") for name in EXPORTS)


def test_the_header_declares_the_listed_symbols(prefix):
    code = run("cc", "-E", "-P", prefix / "include/mempin.h")
    assert sorted(re.findall(r"\b(mempin_\w+)\s*\(", code)) == EXPORTS


def test_sqlite_is_private_and_the_library_is_never_unloaded(library):
    dynamic = run("readelf", "--dynamic", library)
    assert "[libmempin.so.0]" in dynamic
    assert "NODELETE" in dynamic
    assert "sqlite" not in dynamic
    assert "sqlite3_" not in run("nm", "--dynamic", library)


def test_the_library_neither_prints_nor_ends_its_host(library):
    symbols = run("nm", "--dynamic", "--undefined-only", "--format=posix", library)
    imported = {re.split("[@ ]", line)[0] for line in symbols.splitlines()}
    assert "malloc" in imported
    assert not imported & {"abort", "exit", "_exit", "printf", "puts", "stdout", "stderr", "perror"}


@pytest.mark.parametrize(
    ("compiler", "source", "standard"),
    [
        ("cc", "main.c", "c99"),
        ("cc", "main.c", "c17"),
        ("c++", "main.cc", "c++11"),
        ("c++", "main.cc", "c++20"),
    ],
)
def test_the_header_stands_alone(library, tmp_path, compiler, source, standard):
    (tmp_path / source).write_text(
        "#include <mempin.h>\n#include <mempin.h>\n#include <stdio.h>\n"
        "int main(void) { return puts(mempin_version()) < 0; }\n"
    )
    flags = pkg_config(library, "--cflags", "--libs")
    run(compiler, f"-std={standard}", *STRICT, source, *flags, "-o", "main", cwd=tmp_path)
    version = run(tmp_path / "main", LD_LIBRARY_PATH=library.parent)
    assert version.split() == pkg_config(library, "--modversion")


def test_the_example_builds_with_pkg_config(library, tmp_path):
    flags = pkg_config(library, "--cflags", "--libs")
    run("cc", "-std=c99", *STRICT, EXAMPLES / "remember.c", *flags, "-o", tmp_path / "remember")
    assert_remembers(run(tmp_path / "remember", cwd=tmp_path, LD_LIBRARY_PATH=library.parent))


def test_the_example_builds_with_cmake(prefix, tmp_path):
    run("cmake", "-G", "Ninja", "-S", EXAMPLES, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"mempin_DIR:PATH={prefix}/" in (tmp_path / "CMakeCache.txt").read_text()
    run("cmake", "--build", tmp_path)
    assert_remembers(run(tmp_path / "remember", cwd=tmp_path))


def test_the_installed_program_uses_the_installed_library(prefix, library):
    program = prefix / "bin/mempin"
    loaded = re.search(r"libmempin\S+ => (\S+)", run("ldd", program))[1]
    assert Path(loaded).resolve() == library.resolve()
    assert run(program, "--version").split() == ["mempin", *pkg_config(library, "--modversion")]


def test_the_program_loads_nothing_from_the_working_folder():
    dynamic = run("readelf", "--dynamic", ROOT / "build/mempin")
    folders = re.search(r"Library r(?:un)?path: \[(.*)\]", dynamic)[1].split(":")
    assert all(folder.startswith("$ORIGIN") for folder in folders)
