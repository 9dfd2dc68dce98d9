import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.serve.rig import NativeBoard, serving, simulated
from tests.store.native_device import NativeDevice, blank_flash
from tests.store.people import PINS


@pytest.fixture(scope="session")
def keys():
    """Alice's, by name."""
    return {"p256": ec.generate_private_key(ec.SECP256R1()), "rsa": rsa.generate_private_key(65537, 1024)}


@pytest.fixture(scope="session")
def flashes(tmp_path_factory, keys):
    """Of two boards. The second has joined by `init` and `restore`."""
    first, second = (blank_flash(tmp_path_factory.mktemp("flash") / "flash") for _ in range(2))
    with NativeDevice(first) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        for name, key in keys.items():
            device.load_key(key, name=name)
        for user in ("alice", "bob"):
            device.store.add_user(user, PINS[user])
        for name in keys:
            device.store.set_policy(name, owner="alice")
        backup, _ = device.store.backup("a backup's passphrase")
    with NativeDevice(second) as device:
        device.store.init(PINS["admin"])
        device.login("admin", PINS["admin"])
        device.store.restore(backup, "a backup's passphrase")
    return first, second


@pytest.fixture
def folder():
    """Short enough for a socket's path."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """Ports come round again, so each test's `serve` starts without a memory."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return tmp_path / "monpro" / "serve"


@pytest.fixture
def boards(folder, flashes):
    both = [NativeBoard(Path(shutil.copy(flash, folder / f"flash{index}"))) for index, flash in enumerate(flashes)]
    yield both
    for each in both:
        each.unplug()


@pytest.fixture
def board(request, folder, flashes):
    """Native, unless the test's parameter says `simulated`."""
    if getattr(request, "param", None) == "simulated":
        with simulated(flashes[0], folder, uart_port=0) as simulator:
            yield SimpleNamespace(url=simulator.urls[0])
    else:
        yield request.getfixturevalue("boards")[0]


@pytest.fixture
def serve(folder, board):
    with serving(folder / "serve", board.url) as process:
        yield process


@pytest.fixture
def pin_file(folder):
    def write(user):
        (path := folder / f"{user}.pin").write_bytes(PINS[user])
        return path

    return write
