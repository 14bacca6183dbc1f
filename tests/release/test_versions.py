"""One version and one surface version everywhere, and the steps of a release that need no host."""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
import tomllib

ROOT = Path(__file__).resolve().parents[2]
FILES = [
    "CMakeLists.txt",
    "package.json",
    "package-lock.json",
    "pyproject.toml",
    "mempin.gemspec",
    "bindings/node/src/mnemoverse/surface.ts",
]


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def stated(root):
    """Every (version, surface) pair, as each file's own reader sees it."""
    npm = json.loads((root / "package.json").read_text())
    lock = json.loads((root / "package-lock.json").read_text())
    python = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    (keyword,) = (word for word in python["keywords"] if word.startswith("mnemoverse-surface-"))
    gem = 's = Gem::Specification.load(ARGV[0]); puts s.version, s.metadata["mnemoverse_surface"]'
    assert lock["version"] == lock["packages"][""]["version"] == npm["version"]
    return {
        (npm["version"], npm["mnemoverseSurface"]),
        (python["version"], keyword.rpartition("-")[2]),
        tuple(run("ruby", "-e", gem, root / "mempin.gemspec").stdout.split()),
        tuple(run(root / "scripts/version").stdout.split()),
    }


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for file in FILES:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, tmp_path / file)
    run(tmp_path / "scripts/version", "--set", "3.9.4", "--surface", "7.1.0", check=True)
    return tmp_path


def test_the_program_and_every_package_agree():
    program = json.loads(run(ROOT / "build/mempin", "--version", "--json").stdout)
    assert stated(ROOT) == {(program["version"], program["surface_version"])}


def test_a_new_surface_takes_the_next_minor_version_once(copy):
    for _ in range(2):
        assert run(copy / "scripts/version", "--surface", "7.2.0").stdout == "3.10.0 7.2.0\n"
    assert stated(copy) == {("3.10.0", "7.2.0")}


@pytest.mark.parametrize(("file", "number"), [(FILES[3], "3.9.4"), (FILES[5], "7.1.0")])
def test_a_file_that_disagrees_is_named_and_can_be_mended(copy, file, number):
    (copy / file).write_text((copy / file).read_text().replace(number, "9.9.9"))
    done = run(copy / "scripts/version")
    assert done.returncode == 1
    assert f"{file} says 9.9.9" in done.stderr
    assert run(copy / "scripts/version", "--set", "3.9.4").stdout == "3.9.4 7.1.0\n"


@pytest.mark.parametrize("number", ["1.2", "1.2.3-rc1", "01.2.3", "1.2.3\n", ""])
def test_only_a_plain_number_is_taken(copy, number):
    assert "is not X.Y.Z" in run(copy / "scripts/version", "--surface", number).stderr
    assert run(copy / "scripts/version").stdout == "3.9.4 7.1.0\n"


@pytest.mark.parametrize(("tag", "status"), [("v3.9.4", 0), ("v3.9.5", 1), ("3.9.4", 1), ("", 1)])
def test_a_tag_must_be_the_versions_own(copy, tag, status):
    assert run(copy / "scripts/version", "--tag", tag).returncode == status


def test_the_note_names_the_surface(copy):
    note = run(copy / "scripts/release", "notes").stdout
    assert note.startswith("mempin 3.9.4 matches the Mnemoverse tool surface 7.1.0.\n")


def test_gathering_puts_every_platform_in_one_tarball(tmp_path):
    platforms = ["darwin-arm64", "linux-x64"]
    for platform in platforms:
        package, built = tmp_path / platform, tmp_path / "from" / platform
        built.mkdir(parents=True)
        (package / "prebuilds" / platform).mkdir(parents=True)
        (package / "prebuilds" / platform / "mempin").touch(0o755)
        (package / "package.json").write_text('{"name": "mempin", "version": "1.0.0"}')
        with tarfile.open(built / "mempin-1.0.0.tgz", "w:gz") as tarball:
            tarball.add(package, "package")
        for ending in ".tar.gz", ".gem", f"-{platform}.whl", f"-{platform}.gem":
            (built / f"mempin-1.0.0{ending}").touch()

    env = os.environ | {"GITHUB_SERVER_URL": "https://git.example", "GITHUB_REPOSITORY": "a/b"}
    run(ROOT / "scripts/release", "gather", "from", "to", cwd=tmp_path, env=env, check=True)

    assert [len(os.listdir(tmp_path / "to" / kind)) for kind in ("python", "ruby")] == [3, 3]
    with tarfile.open(tmp_path / "to/npm/mempin-1.0.0.tgz") as tarball:
        assert all(
            tarball.getmember(f"package/prebuilds/{p}/mempin").mode & 0o100 for p in platforms
        )
        manifest = json.load(tarball.extractfile("package/package.json"))
    assert manifest["repository"]["url"] == "git+https://git.example/a/b.git"
