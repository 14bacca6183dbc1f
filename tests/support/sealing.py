"""Changes a store with SQL, and gives its pages the checksums that mempin would."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

PAGE, COVERED, MASK = 4096, 4080, 2**64 - 1


def mix(state: int, word: int) -> int:
    state = (state ^ word) * 0x9E3779B97F4A7C15 & MASK
    return (state << 29 | state >> 35) & MASK


def checksum(data: bytes, number: int) -> bytes:
    page = bytearray(data[:COVERED])
    if page.startswith(b"SQLite format 3\0"):
        for start, end in ((18, 21), (24, 32), (40, 44), (60, 72), (92, 100)):
            page[start:end] = bytes(end - start)
    elif page[0] in (2, 5, 10, 13):
        cells, end = struct.unpack_from(">HH", page, 3)
        start = (12 if page[0] < 10 else 8) + 2 * cells
        page[start:end] = bytes(end - start)
    sums = [1, 2, 3, 4, 5, 6]
    for at, word in enumerate(struct.unpack("<510Q", page)):
        sums[at % 6] = mix(sums[at % 6], word)
    for other in sums[1:]:
        sums[0] = mix(sums[0], other)
    return (sums[0] ^ number).to_bytes(8, "little")


@contextmanager
def edited(path: Path | str) -> Iterator[sqlite3.Connection]:
    """For a store that nobody has open."""
    with closing(sqlite3.connect(path)) as db, db:
        yield db
    seal(path)


def seal(path: Path | str) -> None:
    data = bytearray(Path(path).read_bytes())
    for number, at in enumerate(range(0, len(data), PAGE), 1):
        data[at + COVERED : at + COVERED + 8] = checksum(bytes(data[at : at + PAGE]), number)
    with Path(path).open("r+b") as file:
        file.write(data)


def lose_table(path: Path | str, table: str) -> None:
    """Makes the statements on one table fail, also in a process that has the store open."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(f"ALTER TABLE {table} RENAME TO lost")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    seal(path)
