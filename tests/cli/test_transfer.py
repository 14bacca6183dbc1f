import contextlib
import fcntl
import json
import os
import pty
import re
import resource
import select
import signal
import sqlite3
import struct
import termios

import pytest


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Terminal:
    """Gives a process a terminal as its stderr."""

    def __init__(self, mempin, *args, columns=80):
        self.screen, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.process = mempin.start(*args, stderr=device)
        os.close(device)
        self.text = ""

    def read(self):
        assert select.select([self.screen], [], [], 120)[0]
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            chunk = os.read(self.screen, 4096)
            self.text += chunk.decode()
            return bool(chunk)
        return False

    def finish(self):
        while self.read():
            pass
        os.close(self.screen)
        return self.process.wait(120)


def test_export_then_import_loses_nothing(mempin):
    mempin("import", mempin.notes(2500), "--domain=bulk")
    options = ["--speaker=Ana", "--label=Tea", "--concept=茶", "--author=crm", "--domain=a/b"]
    options += ["--timestamp=1969-07-20T20:17:40.000001Z"]
    metadata = '{"third": 0.3333333333333333, "tiny": 5e-324, "deep": {"null": null}}'
    mempin("write", " two\r\nlines \x1b\x7f\u2028 😀\n", *options, "--metadata", metadata)
    mempin("write", "Yes.", *options)
    mempin("write", "Yes.", *options)
    mempin("write", "With a ref.", "--ref=r1")

    backup = mempin("export").out
    assert backup.count("\n") == 2504
    assert mempin("export", "--json").out == backup
    restore = ["--path=other.db", "import", "-"]
    assert mempin.json(*restore, input=backup) == {"imported": 2504, "duplicates": 0}
    assert mempin("--path=other.db", "export").out == backup
    assert mempin.json(*restore, input=backup) == {"imported": 0, "duplicates": 2504}
    assert len(mempin.exported("--domain=a/b")) == 3


def test_import_reports_for_people(mempin):
    done = mempin("import", mempin.notes(1))
    assert (done.out, done.err) == ("Imported 1 memory.\n", "")
    done = mempin("import", mempin.notes(3))
    assert done.out == "Imported 2 memories and skipped 1 duplicate.\n"


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_import_from_stdin_leaves_no_file(mempin, name):
    text = mempin.notes(3000).read_text()
    assert mempin.json("import", name, input=text)["imported"] == 3000
    assert list(mempin.env["TMPDIR"].iterdir()) == []


def test_import_from_a_fifo_is_spooled_without_a_name(mempin):
    os.mkfifo(fifo := mempin.folder / "fifo")
    process = mempin.start("--json", "import", fifo)
    with fifo.open("w") as pipe:
        # More than a pipe holds, so the program is already copying when this returns.
        pipe.write(mempin.notes(3000).read_text())
        assert list(mempin.env["TMPDIR"].iterdir()) == []
    assert json.loads(process.communicate(timeout=120)[0])["imported"] == 3000


def test_a_bad_record_names_its_line_and_nothing_is_stored(mempin):
    text = '{"content": "good"}\n{"content": " "}\n'
    assert "line 2" in mempin.error("import", "-", input=text)["message"]
    assert mempin.contents("recent") == []


def test_import_of_what_is_no_file(mempin):
    assert mempin.error("import", "absent.jsonl")["code"] == "not_found"
    assert "file" in mempin.error("import", "/dev/null")["message"]


def test_a_spool_that_does_not_fit_imports_nothing(mempin):
    with mempin.notes(1000).open() as notes:
        error = mempin.error("import", "-", stdin=notes, preexec_fn=limit_files_to(4096))
    assert "TMPDIR" in error["message"]
    mempin.env["TMPDIR"].rmdir()
    assert "TMPDIR" in mempin.error("import", "-")["message"]
    assert mempin.contents("recent") == []


def test_a_store_that_cannot_grow_is_an_error_and_stays_sound(mempin):
    mempin("write", "Kept.")
    error = mempin.error("import", mempin.notes(5000), preexec_fn=limit_files_to(200_000))
    assert error["code"] == "store_full"
    assert mempin.json("doctor")["ok"]
    assert mempin.contents("search", "kept") == ["Kept."]


@pytest.mark.parametrize(
    "args", [["export"], ["recent"], ["doctor"], ["--help"], ["call", "memory_stats"]]
)
def test_output_that_does_not_arrive_is_a_failure(mempin, args):
    mempin("write", "Uses Neovim.")
    with open("/dev/full", "wb") as full:
        assert "No space left" in mempin.error(*args, stdout=full)["message"]
    assert mempin.error(*args, preexec_fn=lambda: os.close(1))["code"] == "output_failed"


def test_an_export_that_is_cut_short_is_a_failure(mempin):
    mempin("import", mempin.notes(2000))
    with (mempin.folder / "backup.jsonl").open("wb") as backup:
        error = mempin.error("export", stdout=backup, preexec_fn=limit_files_to(100_000))
    assert "File too large" in error["message"]


def test_a_reader_that_leaves_ends_the_export_quietly(mempin):
    mempin("import", mempin.notes(2000))
    process = mempin.start("export")
    assert "Parcel 0 " in json.loads(process.stdout.readline())["content"]
    process.stdout.close()
    assert process.wait(120) == -signal.SIGPIPE
    assert process.stderr.read() == b""


@pytest.mark.parametrize("columns", [80, 20])
def test_a_terminal_gets_a_progress_bar_that_is_wiped(mempin, columns):
    terminal = Terminal(mempin, "import", mempin.notes(5000), columns=columns)
    assert terminal.finish() == 0
    assert terminal.process.stdout.read() == b"Imported 5000 memories.\n"
    assert re.search(r"\rstoring +\d+% \[[#-]+", terminal.text)
    assert re.search(r"\r +\r$", terminal.text)
    assert max(map(len, terminal.text.split("\r"))) < columns


def test_json_gets_no_progress_bar(mempin):
    terminal = Terminal(mempin, "import", mempin.notes(5000), "--json")
    assert terminal.finish() == 0
    assert terminal.text == ""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_an_import_that_can_then_be_repeated(mempin, number):
    mempin("write", "Kept.")
    notes = mempin.notes(5000)
    # While the store is locked, the import cannot finish before the signal arrives.
    with contextlib.closing(sqlite3.connect(mempin.store)) as other:
        other.execute("BEGIN IMMEDIATE")
        terminal = Terminal(mempin, "import", notes)
        assert terminal.read()
        terminal.process.send_signal(number)
        assert terminal.finish() == -number
    assert re.search(r"\r +\rmempin: .*cancelled", terminal.text)
    assert mempin.json("import", notes) == {"imported": 5000, "duplicates": 0}


def test_another_programs_kind_and_expiry_stay_in_metadata(mempin):
    theirs = {"kind": "drink", "expires_at": "2001-01-01", "thread": "t"}
    mempin("import", "-", input=json.dumps({"text": "Rum"} | theirs))
    assert [(item["kind"], item["metadata"]) for item in mempin.exported()] == [("fact", theirs)]
