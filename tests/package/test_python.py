import os
import re
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from user_folder import (
    LIBRARIES,
    MOST_BYTES,
    NO_HEADERS,
    NO_MICROHTTPD,
    UserFolder,
    apt_packages,
    check_quick_start,
    packaged,
    quick_start,
)

REPORT = """
import importlib.metadata, mempin
assert importlib.metadata.version("mempin") == mempin.__version__
print(mempin._native.loader, open("/proc/self/maps").read())
"""
BY_MEANING = """
import mempin
memory = mempin.Memory(path=":memory:", embedder="local")
memory.write("I switched to Neovim")
print(memory.search("Which editor do I use?")[0].content)
"""


def pythons():
    """This one, and the oldest and newest of the supported versions that pyenv has, if any."""
    versions = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser() / "versions"
    others = sorted(p for p in versions.glob("*") if re.fullmatch(r"3\.1\d\.\d+", p.name))
    ends = {p.name: p / "bin/python" for p in others[:1] + others[-1:]}
    return [pytest.param(p, id=name) for name, p in ({"this": sys.executable} | ends).items()]


@pytest.fixture
def user(tmp_path):
    return UserFolder(tmp_path, dict(os.environ))


def pip_install(user, python=sys.executable):
    user.run(python, "-m", "venv", "--without-pip", "venv")
    pip = (sys.executable, "-m", "pip", "--python", "venv/bin/python")
    return *pip, "install", "--disable-pip-version-check"


def check_installed(user, *, is_prebuilt):
    for loader in ("swig", "cffi"):
        source = quick_start("python") + REPORT
        shown = user.run("venv/bin/python", "-c", source, MEMPIN_LOADER=loader)
        check_quick_start(shown)
        assert f"</memories>\n{loader} " in shown
        user.check_maps(shown, is_prebuilt=is_prebuilt)
    assert list(user.path.glob("venv/lib/*/site-packages/mempin/py.typed"))


def test_the_wheel_is_small_and_holds_one_library_and_the_licences():
    wheel = packaged("mempin-*-cp310-abi3-manylinux_2_28_*.whl")
    assert wheel.stat().st_size <= MOST_BYTES
    with zipfile.ZipFile(wheel) as archive:
        names = [Path(name).name for name in archive.namelist()]
    libraries = ["_swig.abi3.so", "libcsv.so.3", "libmempin.so.0"]
    assert sorted(name for name in names if ".so" in name) == libraries
    assert {"LICENSE", "THIRD-PARTY-LICENSES"} <= set(names)


def test_auditwheel_agrees_with_the_tag(user):
    shown = user.run(sys.executable, "-m", "auditwheel", "show", packaged("*.whl"))
    glibc = re.search(r'following platform tag: "manylinux_2_(\d+)_', " ".join(shown.split()))
    assert glibc, shown
    assert int(glibc[1]) <= 28, shown


@pytest.mark.parametrize("python", pythons())
def test_the_wheel_needs_nothing_else(user, python):
    user.run(*pip_install(user, python), packaged("*.whl"), CC="/bin/false")
    check_installed(user, is_prebuilt=True)
    assert user.run("venv/bin/python", "-c", BY_MEANING) == "I switched to Neovim"
    user.check_mcp("venv/bin/mempin")
    user.check_bundled_sqlite("venv/bin/mempin")
    user.check_serve_names_its_library("venv/bin/mempin")


def test_the_sdist_holds_only_what_builds_it():
    with tarfile.open(packaged("mempin-*.tar.gz")) as archive:
        top = {Path(name).parts[1] for name in archive.getnames()}
    files = {"CMakeLists.txt", "LICENSE", "PKG-INFO", "pyproject.toml"}
    assert top == files | {"bindings", "cmake", "core", "docs", "swig"}


def test_the_sdist_builds_without_the_program_and_its_libmicrohttpd(user):
    settings = f"-DMEMPIN_PROGRAM=OFF {NO_MICROHTTPD}"
    user.run(*pip_install(user), packaged("mempin-*.tar.gz"), CMAKE_ARGS=settings)
    check_installed(user, is_prebuilt=False)
    assert "built without the program" in user.fail("venv/bin/mempin", "mcp")


def test_pip_builds_it_from_git(user):
    user.run(*pip_install(user), f"git+file://{user.make_repository()}")
    check_installed(user, is_prebuilt=False)
    user.check_mcp("venv/bin/mempin")
    user.check_serve_names_its_library("venv/bin/mempin")


def test_every_missing_library_is_named_at_once(user):
    url = f"git+file://{user.make_repository()}"
    output = user.fail(*pip_install(user), url, CMAKE_ARGS=" ".join(NO_HEADERS))
    assert apt_packages(output) >= {"libmicrohttpd-dev", *LIBRARIES}
