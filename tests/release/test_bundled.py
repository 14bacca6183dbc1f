"""The bundled libraries follow their updates, with the real apt on a mirror that is a folder."""

import hashlib
import io
import os
import platform
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RELEASE = platform.freedesktop_os_release()["VERSION_CODENAME"]
SECURITY = f"{RELEASE}-security"
MAINTAINER = "Test <test@example.com>"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def pack(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:xz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return hashlib.sha256(path.read_bytes()).hexdigest()


def changelog(name, entries):
    return "".join(
        f"{name} ({version}) unstable; urgency=medium\n\n  * {text}\n\n"
        f" -- {MAINTAINER}  Thu, 01 Jan 2026 00:00:00 +0000\n\n"
        for version, text in entries
    )


class Site:
    """A copy of the scripts, on a system whose apt knows only the mirror beside them."""

    def __init__(self, path):
        self.path, self.mirror = path, path / "mirror"
        shutil.copytree(ROOT / "scripts", path / "scripts")
        for suite in (RELEASE, SECURITY, "sid"):
            (self.mirror / "pool" / suite).mkdir(parents=True)
            self.index(suite)
        self.use_suites(RELEASE, SECURITY)
        (path / "etc/apt.conf.d").mkdir()
        (path / "etc/preferences.d").mkdir()
        write(
            path / "apt.conf",
            f'Dir::Etc "{path}/etc"; Acquire::AllowInsecureRepositories "true";'
            ' APT::Get::AllowUnauthenticated "true";\n',
        )

    def use_suites(self, *suites):
        lines = (f"deb copy:{self.mirror} {suite} main\n" for suite in suites)
        write(self.path / "etc/sources.list", "".join(lines))

    def tool(self, *command, cwd=None):
        options = {"capture_output": True, "text": True, "check": True}
        return subprocess.run(command, cwd=cwd or self.mirror, **options).stdout

    def index(self, suite):
        folder = self.mirror / "dists" / suite / "main"
        binaries = f"binary-{self.tool('dpkg', '--print-architecture').strip()}"
        write(folder / binaries / "Packages", self.tool("dpkg-scanpackages", f"pool/{suite}"))
        write(folder / "source/Sources", self.tool("dpkg-scansources", f"pool/{suite}"))

    def publish_binary(self, suite, name, version):
        tree = self.path / f"{name}-{version}"
        write(tree / "version", version)
        write(
            tree / "DEBIAN/control",
            f"Package: {name}\nVersion: {version}\nArchitecture: all\n"
            f"Maintainer: {MAINTAINER}\nDescription: A library\n",
        )
        self.tool("dpkg-deb", "--build", tree, f"pool/{suite}")
        self.index(suite)

    def publish_source(self, suite, name, version, text="An update.", earlier=()):
        upstream = version.split("-")[0]
        pool, tree = self.mirror / "pool" / suite, self.path / f"{name}-{version}"
        pack(pool / f"{name}_{upstream}.orig.tar.xz", {f"{name}/version": upstream})
        write(tree / "version", upstream)
        write(tree / "debian/source/format", "3.0 (quilt)\n")
        write(tree / "debian/changelog", changelog(name, [(version, text), *earlier]))
        write(
            tree / "debian/control",
            f"Source: {name}\nMaintainer: {MAINTAINER}\n\n"
            f"Package: {name}\nArchitecture: any\nDescription: A library\n",
        )
        self.tool("dpkg-source", "--build", tree, cwd=pool)
        self.index(suite)

    def publish(self, kind, *details):
        (self.publish_source if kind == "source" else self.publish_binary)(*details)

    def attempt(self, commands):
        """SQLite's other address is a missing file, so that no test leaves the machine."""
        script = (
            "set -euo pipefail; source scripts/lib/common.sh; source scripts/lib/standalone.sh\n"
            f"sqlite_url=file://{self.path}/upstream sqlite_version=3.1 sqlite_reviewed=3.1-2\n"
        )
        return subprocess.run(
            ["bash", "-c", script + commands],
            cwd=self.path,
            env=os.environ | {"APT_CONFIG": str(self.path / "apt.conf")},
            capture_output=True,
            text=True,
            timeout=120,
        )

    def run(self, commands):
        done = self.attempt(commands)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def fail(self, commands):
        done = self.attempt(commands)
        assert done.returncode == 1, done.stderr
        return done.stderr


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize("kind", ["binary", "source"])
def test_a_build_behind_a_security_update_is_refused_and_the_next_takes_it(site, kind):
    build = f"fetch_newest {kind} tls; mkdir -p out; describe_packages tls >out/bundled"
    check = "check_bundled out/bundled"
    site.publish(kind, RELEASE, "tls", "3.0.9-1")
    site.run(f"{build}; {check}")
    assert "fetching" not in site.run(build)

    site.publish(kind, SECURITY, "tls", "3.0.22-1")
    said = site.fail(check)
    assert "tls 3.0.9-1 (Debian has 3.0.22-1)" in said
    assert "run scripts/package again" in said

    site.run(f"{build}; {check}")
    assert (site.path / ".tools/sources/tls/version").read_text().startswith("3.0.22")


def test_a_later_point_release_outranks_an_old_security_update(site):
    site.publish_binary(RELEASE, "tls", "1-1+u15")
    site.publish_binary(SECURITY, "tls", "1-1+u5")
    site.run("fetch_newest binary tls")
    assert (site.path / ".tools/sources/tls/version").read_text() == "1-1+u15"


def test_what_cannot_be_checked_is_refused(site):
    site.publish_binary(RELEASE, "tls", "1-1")
    assert "does not say which libraries" in site.fail("check_bundled out/bundled")
    write(site.path / "out/bundled", "binary gone 1-1\n")
    assert "no binary package gone" in site.fail("check_bundled out/bundled")

    write(site.path / "out/bundled", "binary tls 1-1\n")
    site.run("check_bundled out/bundled")
    shutil.rmtree(site.mirror / "dists" / SECURITY)
    assert "could not read Debian's lists" in site.fail("check_bundled out/bundled")
    site.use_suites(RELEASE)
    assert f"add {SECURITY} to apt's sources" in site.fail("check_bundled out/bundled")


def test_only_a_security_fix_after_the_pinned_sqlite_stops_the_build(site):
    history = [("3.1-2", "Mend CVE-2000-0001.")]
    site.publish_source("sid", "sqlite3", *history[0])
    site.run("check_pinned_sqlite")
    site.publish_source("sid", "sqlite3", "3.2-1", "New upstream release.", history)
    site.run("check_pinned_sqlite")

    history.insert(0, ("3.2-2", "Mend CVE-2000-0002."))
    site.publish_source("sid", "sqlite3", "3.3-1", "New upstream release.", history)
    said = site.fail("build_standalone out")
    assert "SQLite 3.1 is behind a security update in Debian's sqlite3 3.3-1" in said
    assert "scripts/lib/sqlite.sh" in said
    assert "CVE-2000-0002" in said
    assert "CVE-2000-0001" not in said


@pytest.mark.parametrize(
    ("place", "pin"),
    [
        ("mirror/pool/main/s/sqlite3/sqlite3_3.1.orig.tar.xz", "sqlite_debian_sha256"),
        ("upstream", "sqlite_url_sha256"),
    ],
)
def test_sqlite_comes_from_either_place_but_only_with_the_pinned_hash(site, place, pin):
    archive = site.path / ".tools/sqlite/lib/libsqlite3.a"
    digest = pack(site.path / place, {"s/sqlite3.c": "int sqlite3_x;\n", "s/sqlite3.h": ""})
    assert "does not have the pinned hash" in site.fail("install_sqlite")
    assert not archive.exists()

    site.run(f"{pin}={digest}; install_sqlite")
    assert b"sqlite3_x" in archive.read_bytes()
    (site.path / place).unlink()
    assert site.run(f"{pin}={digest}; install_sqlite") == ""
    assert "move the pin" in site.fail("sqlite_version=3.2; install_sqlite")
