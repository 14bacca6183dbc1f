"""The property test of tests/model. MODEL_SEEDS chooses seeds as it does there."""

import os
import subprocess
from contextlib import closing

import pytest
from postgres import program
from test_chats import play
from test_model import Run

FIRST, _, LAST = os.environ.get("MODEL_SEEDS", "1-2").partition("-")


@pytest.mark.parametrize("seed", range(int(FIRST), int(LAST or FIRST) + 1))
def test_every_answer_is_what_the_model_allows(seed, url, tmp_path, monkeypatch):
    monkeypatch.delenv("MEMPIN_VAULT_KEY", raising=False)
    run = Run(seed, {"backend": "postgres", "url": url})
    with closing(run):
        run.play()
        run.audit()
    dump = [program("pg_dump"), "--data-only", "--file", tmp_path / "rows", "--dbname", url]
    subprocess.run(dump, env={"PGOPTIONS": "-c bytea_output=escape"}, check=True)
    run.assert_files_hold_only_what_is_kept(tmp_path)


def test_a_thread_holds_what_its_application_shows(url):
    play({"backend": "postgres", "url": url}, seed=1)
