import pytest

pytest.register_assert_rewrite("accounts", "memories", "records")
