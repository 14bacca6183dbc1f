import pytest
from mempin import Memory
from python_support import Service


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MEMPIN_PATH", raising=False)


@pytest.fixture
def memory():
    with Memory(domain="ana") as memory:
        yield memory


@pytest.fixture
def service():
    with Service() as service:
        yield service
