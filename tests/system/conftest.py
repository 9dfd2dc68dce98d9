import pytest

from tests.system.probed import probed_device


@pytest.fixture(scope="module")
def probed(profile):
    with probed_device(profile=profile) as opened:
        yield opened
