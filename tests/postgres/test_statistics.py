"""The planner's samples outlast an erasure, so they hold nobody's text."""

from pathlib import Path

from hosting import EMBEDDER

FORMAT_1 = Path(__file__).resolve().parents[1] / "compat/format-1/postgres.sql"


def samples(postgres, url):
    return postgres.sql(
        url, "SELECT most_common_vals, histogram_bounds FROM pg_stats WHERE schemaname = 'mempin'"
    )


def test_a_new_store_gives_no_samples(postgres, url, host):
    fields = dict.fromkeys(["speaker", "author", "label"], "walnut")
    fields |= {"concepts": ["walnut", "walnuts"], "metadata": {"walnut": 1}}
    items = [{"content": f"walnut {n}", "domain": f"d{n}", **fields} for n in range(3)]
    host(embedder=EMBEDDER)("write_many", items=items)
    postgres.sql(url, "ANALYZE")
    seen = samples(postgres, url)
    assert "d1" in seen
    assert "walnut" not in seen
    assert b"walnut".hex() not in seen


def test_a_migration_drops_those_of_format_1_and_rewrites_nothing(postgres, url, host):
    files = "SELECT relfilenode FROM pg_class WHERE relnamespace = 'mempin'::regnamespace"
    postgres.sql(url, FORMAT_1.read_text() + ";ANALYZE")
    before = set(postgres.sql(url, files).split())
    assert "green tea" in samples(postgres, url)
    assert host()("check")["ok"]
    assert "green tea" not in samples(postgres, url)
    assert before <= set(postgres.sql(url, files).split())
