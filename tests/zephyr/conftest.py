"""These build with Zephyr, so only `make test-zephyr` runs them."""

from pathlib import Path

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.zephyr)
            item.add_marker(pytest.mark.timeout(900))  # A first build of the kernel is inside.
