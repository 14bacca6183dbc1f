"""CSV and TSV, as spreadsheets save them."""

import pytest

CLEAN = 'content,tags,created_at\n"Likes café, black","a, b",2024-03-15\n"Two\nlines",,2024-04-02\n'
SEMICOLONS = 'Text;Tags;Created\nLikes café, black;a, b;15.03.2024\n"Two\nlines";;02.04.2024\n'
SAVED = {
    "clean": CLEAN.encode(),
    "with a BOM and CRLF": b"\xef\xbb\xbf"
    + CLEAN.replace("2024-03-15\n", "2024-03-15\r\n").encode(),
    "with semicolons": SEMICOLONS.encode(),
    "with a named separator": f"sep=;\n{SEMICOLONS}".encode(),
    "as Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "under a title": f"My notes;;\n;;\n{SEMICOLONS}".encode(),
    "with empty rows": f"{CLEAN},,\n\n,,\n".encode(),
    "with the month first": CLEAN.replace("2024-03-15", "3/15/2024")
    .replace("2024-04-02", "4/2/2024")
    .encode(),
}
WANTED = [
    ("Likes café, black", ["a", "b"], "2024-03-15T00:00:00Z"),
    ("Two\nlines", None, "2024-04-02T00:00:00Z"),
]


def imported(mempin, data, *flags):
    (mempin.folder / "notes.csv").write_bytes(data)
    mempin("import", "notes.csv", *flags)
    return [(m["content"], m.get("concepts"), m["timestamp"]) for m in mempin.exported()]


def refusal(mempin, data):
    (mempin.folder / "notes.csv").write_bytes(data)
    message = mempin.error("import", "notes.csv")["message"]
    assert not mempin.store.exists()
    return message


@pytest.mark.parametrize("how", SAVED)
def test_it_gives_what_a_clean_file_does(mempin, how):
    assert imported(mempin, SAVED[how]) == WANTED


def test_an_ambiguous_date_names_its_flag(mempin):
    data = b"text,date\nTea,02.04.2024\n"
    assert "line 2" in (message := refusal(mempin, data))
    assert "--date-order" in message
    assert imported(mempin, data, "--date-order=mdy") == [("Tea", None, "2024-02-04T00:00:00Z")]


def test_an_old_encoding_names_its_flag(mempin):
    data = CLEAN.encode("cp1252")
    assert "--encoding" in refusal(mempin, data)
    assert imported(mempin, data, "--encoding=windows-1252") == WANTED


def test_an_unknown_header_names_its_flag(mempin):
    data = b"Notiz,date\nTea,2024-03-15\n"
    assert "--column" in refusal(mempin, data)
    assert imported(mempin, data, "--column=notiz") == [("Tea", None, "2024-03-15T00:00:00Z")]


@pytest.mark.parametrize("owner", [b"", b"1.23457E+17"])
def test_a_lost_user_id_is_refused(mempin, owner):
    assert "user_id" in refusal(mempin, b"text,user_id\nTea,7\nRum,%s\n" % owner)


def test_metadata_is_read_from_its_text(mempin):
    imported(mempin, b'content,metadata\nTea,"{""cups"": 2}"\nRum,null\nGin,[]\n')
    assert [item.get("metadata") for item in mempin.exported()] == [{"cups": 2}, None, None]
