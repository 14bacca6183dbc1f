"""The npm package as a user gets it: from the tarball in dist/, and from a git URL."""

import ctypes
import http.client
import json
import os
import platform
import re
import shutil
import signal
import socket
import subprocess
import tarfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from user_folder import SHARED_BUILD, check_quick_start, check_sqlite, quick_start

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TOOLS = HERE / "node_modules"
ARCH = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
PREBUILD = f"prebuilds/linux-{ARCH}"
NODES = {
    20: TOOLS / f"node20-{ARCH}/bin/node",
    22: TOOLS / f"node22-{ARCH}/bin/node",
    24: TOOLS / f"node24-{ARCH}/bin/node",
}
PINS = json.loads((ROOT / "package.json").read_text())["devDependencies"]
AI = [f"{name}@{PINS[name]}" for name in ("ai", "zod")]
GLIBC = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread))\.so\.\d+")
PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n'

each_node = pytest.mark.parametrize("node", NODES.values(), ids=map(str, NODES))


def environment(folder, **extra):
    """The caller's, less all that leads to the build tree."""
    hidden = ("NODE_PATH", "LD_LIBRARY_PATH", "MEMPIN_", "CCACHE_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    path = [entry for entry in os.get_exec_path() if Path(entry) != ROOT / "build"]
    quiet = {"NEXT_TELEMETRY_DISABLED": "1", "npm_config_update_notifier": "false"}
    own = {"PATH": os.pathsep.join(path), "MEMPIN_PATH": str(folder / ".mempin/memory.db")}
    return kept | quiet | own | extra


def attempt(folder, *command, stdin="", **variables):
    options = {"capture_output": True, "text": True, "timeout": 900}
    env = environment(folder, **variables)
    return subprocess.run(command, cwd=folder, env=env, input=stdin, check=False, **options)


def run(folder, *command, **variables):
    done = attempt(folder, *command, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def started(folder, *command, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=folder, env=environment(folder, **variables), **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def npm_install(folder, *packages):
    (folder / "package.json").write_text("{}")
    return [folder, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", *packages]


def check_examples(folder, node):
    """The quick start as it stands, and the README's with a stand-in for the model."""
    shutil.rmtree(folder / ".mempin", ignore_errors=True)
    (folder / "start.mjs").write_text(quick_start("js"))
    check_quick_start(run(folder, node, "start.mjs"))

    example = re.search(r"^```js\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)[1]
    shutil.copy(HERE / "npm/model.mjs", folder)
    (folder / "example.mjs").write_text(
        "import { chats, model } from './model.mjs';\n"
        f"const user = {{ id: 7 }};\n{example}"
        "console.log(JSON.stringify(chats.at(-1)));\n"
    )
    last_prompt = run(folder, node, "example.mjs")
    assert "Lives in Porto." in last_prompt
    assert "Lyon" not in last_prompt


def bindings(folder, logs, *command, **options):
    """Gives the output, and (importer, exporter, symbol) for each that mempin's binaries import."""
    debug = {"LD_DEBUG": "bindings", "LD_BIND_NOW": "1", "LD_DEBUG_OUTPUT": str(logs / "ld")}
    output = run(folder, *command, **debug, **options)
    text = "".join(log.read_text() for log in logs.glob("ld.*"))
    found = re.findall(r"binding file (\S+) \[0\] to (\S+) \[0\]: \w+ symbol `(\w+)'", text)
    # A build that is not self-contained loads the system's libcurl, which then counts as ours.
    ours = {row for row in found if re.match("mempin|libmempin|libcurl", Path(row[0]).name)}
    assert {Path(row[0]).parent for row in ours} == {folder / "node_modules/mempin" / PREBUILD}
    return output, {(Path(one).name, Path(other).name, symbol) for one, other, symbol in ours}


@pytest.fixture(scope="module")
def tarball():
    [found] = (ROOT / "dist").glob("mempin-*.tgz")
    return found


@pytest.fixture(scope="module")
def app(tarball, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    run(*npm_install(folder, tarball, *AI))
    return folder


@pytest.fixture
def copy_of_app(app, tmp_path):
    shutil.copytree(app / "node_modules/mempin", tmp_path / "node_modules/mempin")
    return tmp_path


def program(folder):
    return folder / "node_modules/mempin/bindings/node/dist/bin.js"


def test_the_tarball_is_small_and_whole(tarball):
    with tarfile.open(tarball) as archive:
        names = {name.removeprefix("package/") for name in archive.getnames()}
    platforms = {Path(name).parent for name in names if name.startswith("prebuilds/")}
    assert tarball.stat().st_size <= 10_000_000 * len(platforms)
    assert {Path(name).name for name in names if name.startswith(f"{PREBUILD}/")} == {
        "THIRD-PARTY-LICENSES",
        "libcsv.so.3",
        "libmempin.so.0",
        "mempin",
        "mempin.node",
    }
    assert {name for name in names if "/" not in name} == {"LICENSE", "README.md", "package.json"}


def test_installing_runs_nothing_and_fetches_nothing(tarball, tmp_path):
    run(*npm_install(tmp_path, tarball, "--offline", "--cache", tmp_path / "empty"))
    assert [path.name for path in tmp_path.glob("node_modules/[!.]*")] == ["mempin"]
    assert "scripts" not in json.loads((tmp_path / "node_modules/mempin/package.json").read_text())


def test_publint_passes(tarball, tmp_path):
    run(tmp_path, TOOLS / ".bin/publint", "--strict", tarball)


def test_the_types_are_right(tarball, tmp_path):
    run(tmp_path, TOOLS / ".bin/attw", "--no-definitely-typed", tarball)


@each_node
def test_the_first_examples_remember(app, node):
    check_examples(app, node)


@pytest.fixture
def with_frameworks(copy_of_app):
    """Links to the installed frameworks, which are large."""
    sources = {
        ROOT: ["@ai-sdk", "@types"],
        ROOT / "tests": ["@anthropic-ai", "@langchain", "@mastra", "@openai", "langchain"],
    }
    for home, names in sources.items():
        for name in names:
            (copy_of_app / "node_modules" / name).symlink_to(home / "node_modules" / name)
    return copy_of_app


@pytest.mark.parametrize("way", ["import", "require"])
def test_the_adapters_share_the_applications_own_classes(with_frameworks, way):
    shutil.copy(HERE / "npm/frameworks.cjs", with_frameworks)
    said = run(with_frameworks, NODES[20], "frameworks.cjs", way, LANGSMITH_TRACING="false")
    assert said.startswith("Stored")


def check_types(folder, *files, **options):
    strict = {"module": "nodenext", "target": "es2022", "strict": True, "noEmit": True}
    config = {"files": files, "compilerOptions": strict | options}
    (folder / "tsconfig.json").write_text(json.dumps(config))
    run(folder, NODES[22], ROOT / "node_modules/typescript/bin/tsc")


def test_the_adapters_types_fit_the_frameworks_own(with_frameworks):
    for name in ("app.mts", "app.cts"):
        shutil.copy(HERE / "npm/frameworks.ts", with_frameworks / name)
    check_types(with_frameworks, "app.mts", "app.cts", skipLibCheck=True)


def test_only_the_langchain_adapter_needs_its_framework(copy_of_app):
    entries = ["", "/anthropic", "/langgraph", "/mastra", "/openai-agents"]
    source = "".join(f"import 'mempin{entry}';\n" for entry in entries)
    for name in ("app.mts", "app.mjs"):
        (copy_of_app / name).write_text(source)
    run(copy_of_app, NODES[22], "app.mjs")
    check_types(copy_of_app, "app.mts", types=[])


def test_it_searches_by_meaning_with_no_other_package(app):
    source = """
const memory = require('mempin').createMemory({ path: ':memory:', embedder: 'local' });
memory.write('I switched to Neovim').then(() => memory.search('Which editor do I use?'))
  .then(({ items }) => console.log(items[0].content));"""
    assert run(app, "node", "-e", source).strip() == "I switched to Neovim"


@each_node
def test_https_uses_nothing_of_nodes_but_its_addon_api(app, node, tmp_path):
    request = (
        "req -x509 -newkey ed25519 -nodes -days 1 -subj /CN=test -keyout key.pem -out cert.pem"
    )
    run(app, "openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1")
    shutil.copy(HERE / "npm/https.mjs", app)
    output, bound = bindings(app, tmp_path, node, "https.mjs")
    assert output == "network_error\nBearer test-key\n[]\n"

    from_node = {symbol for _, exporter, symbol in bound if exporter == "node"}
    api = {symbol for symbol in from_node if symbol.startswith("napi_")}
    assert api
    # Node's executable also stands in for some of the C library's own symbols.
    glibc = ctypes.CDLL("libm.so.6")
    assert [symbol for symbol in from_node - api if not hasattr(glibc, symbol)] == []
    others = {exporter for _, exporter, _ in bound if not GLIBC.fullmatch(exporter)}
    assert others <= {"node", "mempin.node", "libmempin.so.0"}


def test_npx_serves_mcp_with_only_glibc(app, tmp_path):
    output, bound = bindings(app, tmp_path, "npx", "--offline", "mempin", "mcp", stdin=PING)
    assert json.loads(output) == {"jsonrpc": "2.0", "id": 1, "result": {}}
    others = {exporter for _, exporter, _ in bound if not GLIBC.fullmatch(exporter)}
    assert others - {"mempin"} == {"libmempin.so.0"}


def test_its_sqlite_has_the_fix_for_the_wal_reset_race(app, tmp_path):
    run(tmp_path, NODES[22], program(app), "write", "Makes the store.")
    check_sqlite(run(tmp_path, NODES[22], program(app), "doctor", "--json"))


def test_serve_names_the_library_that_it_needs(app, tmp_path):
    (tmp_path / "libmicrohttpd.so.12").touch()  # Found ahead of the system's, and does not load.
    command = [NODES[22], program(app), "serve", "--port", "0"]
    done = attempt(tmp_path, *command, LD_LIBRARY_PATH=str(tmp_path))
    assert done.returncode == 1
    assert "apt-get install libmicrohttpd12" in done.stderr


@each_node
@pytest.mark.parametrize("arguments", [["--version"], ["--no such option"]])
def test_the_programs_output_and_status_pass_through(app, node, arguments):
    direct = attempt(app, app / "node_modules/mempin" / PREBUILD / "mempin", *arguments)
    done = attempt(app, node, program(app), *arguments)
    assert vars(done) | {"args": None} == vars(direct) | {"args": None}


@each_node
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_it_as_it_ends_the_program(app, node, number):
    def end(*command):
        with started(app, *command, "mcp") as process:
            print(PING, end="", file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == 1
            process.send_signal(number)
            # The pipe closes only once no process is left that could write to it.
            return process.stdout.read(), process.wait()

    assert end(node, program(app)) == end(app / "node_modules/mempin" / PREBUILD / "mempin")


def test_another_platform_is_told_what_to_do(copy_of_app):
    prebuild = copy_of_app / "node_modules/mempin" / PREBUILD
    prebuild.rename(prebuild.with_name("another"))
    done = attempt(copy_of_app, NODES[22], program(copy_of_app), "mcp")
    assert done.returncode == 1
    assert re.fullmatch(rf".* not prebuilt for linux-{ARCH}\. .* git URL\.\n", done.stderr)


def test_musl_is_not_given_the_glibc_build(copy_of_app):
    loader = copy_of_app / "ld-musl-stand-in.so.1"
    run(copy_of_app, "cc", "-shared", "-x", "c", "-", "-o", loader)
    done = attempt(copy_of_app, NODES[22], program(copy_of_app), "mcp", LD_PRELOAD=str(loader))
    assert f"not prebuilt for linux-{ARCH}-musl." in done.stderr


def test_a_damaged_addon_is_reported(copy_of_app):
    (copy_of_app / "node_modules/mempin" / PREBUILD / "libmempin.so.0").write_text("")
    done = attempt(copy_of_app, NODES[22], "-e", "require('mempin').createMemory()")
    assert re.search("did not load.*addon_unavailable.*file too short", done.stderr, re.S)


def test_a_next_route_builds_and_answers(copy_of_app, tmp_path_factory):
    shutil.copytree(HERE / "npm/next", copy_of_app, dirs_exist_ok=True)
    (copy_of_app / "package.json").write_text("{}")
    # Next.js follows no link out of a project, so it gets copies.
    unused = shutil.ignore_patterns("node2[024]-*", "@arethetypeswrong", "*.js.map")
    modules = copy_of_app / "node_modules"
    copy = os.link if TOOLS.stat().st_dev == modules.stat().st_dev else shutil.copy
    shutil.copytree(TOOLS, modules, True, unused, copy, dirs_exist_ok=True)
    run(copy_of_app, NODES[22], modules / "next/dist/bin/next", "build")

    deployed = tmp_path_factory.mktemp("next") / "deployed"
    (copy_of_app / ".next/standalone").rename(deployed)
    shutil.rmtree(modules)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
    with started(deployed, NODES[22], "server.js", HOSTNAME="127.0.0.1", PORT=port) as server:
        assert any("Ready" in line for line in server.stdout)
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        with closing(connection):
            connection.request("POST", "/memory", "Likes tea.")
            assert connection.getresponse().read() == b'["Likes tea."]'
            connection.request("GET", "/edge")
            assert connection.getresponse().read() == b'["Asked for ana."]'


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository of the files as they stand, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    run(folder, "git", "init")
    run(ROOT, "git", "--git-dir", folder / ".git", "--work-tree", ROOT, "add", "--all")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(folder, "git", *author, "commit", "--no-gpg-sign", "--message", "Test")
    return f"git+{folder.as_uri()}"


def test_a_git_url_builds_from_source(git_url, tmp_path):
    # npm clones into its cache, under a new name each time.
    clones = run(tmp_path, "npm", "config", "get", "cache").strip()
    run(*npm_install(tmp_path, git_url, *AI), CCACHE_BASEDIR=clones, **SHARED_BUILD)
    check_examples(tmp_path, NODES[22])
    assert "I keep bees." in run(
        tmp_path, "npx", "--offline", "mempin", "--domain", "ana", "search", "bees"
    )


def test_a_git_url_names_a_missing_library(git_url, tmp_path):
    toolchain = tmp_path / "no-libraries.cmake"
    toolchain.write_text(
        f'set(CMAKE_FIND_ROOT_PATH "{tmp_path}")\nset(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)\n'
    )
    done = attempt(*npm_install(tmp_path, git_url), CMAKE_TOOLCHAIN_FILE=str(toolchain))
    assert done.returncode != 0
    said = " ".join(done.stderr.replace("npm error", "").split())
    assert re.search(r"apt-get install [\w -]*libcurl4-openssl-dev", said)
