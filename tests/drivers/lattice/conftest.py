import pytest

from tests.drivers.lattice.driven import Driven


@pytest.fixture(scope="package")
def lattice(tmp_path_factory):
    return Driven(tmp_path_factory.mktemp("lattice"))
