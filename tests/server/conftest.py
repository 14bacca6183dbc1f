import signal

import pytest
from serving import Site

# A run in the background ignores SIGINT, and so would every server that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as made:
        yield made
