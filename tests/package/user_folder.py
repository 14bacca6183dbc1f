"""A folder outside the checkout, in which commands run as they would for someone who has none."""

import json
import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 10_000_000
LIBRARIES = ("libcurl4-openssl-dev", "libjansson-dev", "libsodium-dev", "libsqlite3-dev")
# Settings that make CMake find no header at all, and only miss libmicrohttpd's.
NO_HEADERS = ["-DCMAKE_FIND_ROOT_PATH=/nonexistent", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
NO_MICROHTTPD = "-DMEMPIN_microhttpd_INCLUDE=OFF"
# The builds from source share their objects, and do not optimise, which compiles sooner.
SHARED_BUILD = {
    "CC": "/usr/bin/cc",  # By another name, ccache takes it for another compiler.
    "CMAKE_C_COMPILER_LAUNCHER": str(ROOT / "tests/package/compile-once"),
    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
    "CCACHE_DIR": str(ROOT / ".tools/cache/ccache"),
    "CMAKE_BUILD_TYPE": "None",
    "SKBUILD_CMAKE_BUILD_TYPE": "None",
}


def packaged(pattern: str) -> Path:
    (found,) = (ROOT / "dist").glob(pattern)
    return found


def quick_start(language: str) -> str:
    page = (ROOT / "docs/quickstart.md").read_text()
    (example,) = re.findall(rf"```{language}\n(.*?)```", page, re.S)
    return str(example)


def check_quick_start(shown: str) -> None:
    profile, block = re.findall(r"<memories>.*?</memories>", shown, re.S)
    assert "Is allergic to peanuts." in profile
    assert "I keep bees." in block


def check_sqlite(report: str) -> None:
    """Given what `doctor --json` printed, sees that SQLite has its fix for the WAL-reset race."""
    name, version = json.loads(report)["engine"].split()
    assert name == "SQLite"
    assert tuple(map(int, version.split("."))) >= (3, 51, 3)


def apt_packages(output: str) -> set[str]:
    """What the last install command in the output installs, if pasted into a shell."""
    return set(re.findall(r"apt-get install ([\w -]+)", output.replace("\\\n", ""))[-1].split())


class UserFolder:
    def __init__(self, path: Path, inherited: dict[str, str]) -> None:
        self.path = path
        (path / "bin").mkdir()
        own = ("PYTHON", "RUBY", "GEM_", "BUNDLE_", "MEMPIN_", "LD_", "VIRTUAL_ENV")
        self.env = {name: value for name, value in inherited.items() if not name.startswith(own)}
        self.env |= {
            "PATH": f"{path}/bin:/usr/local/bin:/usr/bin:/bin",
            "XDG_DATA_HOME": str(path / "data"),
            "CXX": "/bin/false",
            **SHARED_BUILD,
        }

    def attempt(self, *command: str | Path, stdin: str = "", **env: str) -> tuple[int, str]:
        done = subprocess.run(
            command,
            cwd=self.path,
            env=self.env | env,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        return done.returncode, done.stdout.strip()

    def run(self, *command: str | Path, stdin: str = "", **env: str) -> str:
        status, output = self.attempt(*command, stdin=stdin, **env)
        assert status == 0, output
        return output

    def fail(self, *command: str | Path, **env: str) -> str:
        status, output = self.attempt(*command, **env)
        assert status != 0, output
        return output

    def make_repository(self) -> Path:
        """Commits the checkout's files as they are now, and none that a build made."""
        repository = self.path / "repository"
        for name in self.run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").split(
            "\n"
        ):
            if (ROOT / name).is_file():
                (repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, repository / name)
        git = (
            "git",
            "-C",
            str(repository),
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@invalid",
        )
        self.run(*git, "init")
        self.run(*git, "add", ".")
        self.run(*git, "commit", "--no-gpg-sign", "-m", "All")
        return repository

    def check_maps(self, maps: str, *, is_prebuilt: bool) -> None:
        """Given a process's /proc/self/maps, sees that its mempin is the one installed here."""
        files = {Path(line.split()[-1]) for line in maps.splitlines() if "/" in line}
        ours = {file for file in files if re.search(r"libmempin|mempin/.*\.so", str(file))}
        assert ours
        assert all(file.is_relative_to(self.path) for file in ours), ours
        if is_prebuilt:
            assert not re.findall(r"lib(?:curl|jansson|sodium|stemmer|utf8proc)", maps)

    def check_mcp(self, program: str | Path) -> None:
        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        write = {"name": "memory_write", "arguments": {"content": "Written over MCP."}}
        messages: list[dict[str, object]] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": write},
        ]
        lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
        self.run(program, "--path", "mcp.db", "mcp", stdin=lines)
        assert "Written over MCP." in self.run(program, "--path", "mcp.db", "search", "written")

    def check_bundled_sqlite(self, program: str | Path) -> None:
        self.run(program, "--path", "engine.db", "write", "Makes the store.")
        check_sqlite(self.run(program, "--path", "engine.db", "doctor", "--json"))

    def check_serve_names_its_library(self, program: str | Path) -> None:
        (self.path / "libmicrohttpd.so.12").write_text("Found first, and cannot be loaded.")
        output = self.fail(program, "serve", "--port", "0", LD_LIBRARY_PATH=str(self.path))
        assert "libmicrohttpd12" in apt_packages(output)
