"""Each stack against the depth that it reaches in the simulator. `pytest -s` prints the depths."""

from itertools import takewhile

import pytest

import monpro
from monpro.link.link_key import ensure_link_key
from monpro.sim.simulator import Simulator
from monpro.soc.boards.table import SMALL
from monpro.soc.config import REFERENCE, WITHOUT_ENGINES
from tests import openssl
from tests.sim.probe import Probe
from tests.store.native_device import blank_flash

MARGIN = 1536
"""For a heartbeat at the deepest point."""
KERNEL_STACKS = ("z_main_stack", "z_interrupt_stacks", "z_idle_stacks")
KERNEL_MARGIN = 160
"""More than an interrupt's frame."""
UNPAINTED = 1024
"""At the top of the service's stack, where it sleeps."""


def use_keys(device):
    with device.load_key(openssl.private_key("rsa-1024")) as key:
        for pss in False, True:
            key.verify(key.sign(b"data", pss=pss), b"data", pss=pss)
        assert key.decrypt(key.encrypt(b"data")) == b"data"
        key.decrypt(bytes(128), pkcs1=True)
    for algorithm in "P-192", "B-163":
        with device.load_key(openssl.private_key(algorithm)) as key:
            key.verify(key.sign(b"data"), b"data")
            key.exchange(openssl.private_key(algorithm, 1))
    with device.load_key(openssl.private_key("ffdhe2048")) as key:
        key.exchange(openssl.private_key("ffdhe2048", 1))
    assert device.modexp(3, 5, 6 << 64) == 243


def generate_keys(device):
    for algorithm in "rsa-1024", "P-192", "x25519":
        device.generate_key(algorithm).close()


def use_store(device, make=lambda device: device.load_key(openssl.private_key("rsa-1024"), name="key")):
    device.store.init(b"a long enough PIN")
    device.login("admin", b"a long enough PIN")
    make(device).sign(b"data", pss=True)
    backup, _ = device.store.backup(b"a long passphrase")
    device.delete_key("key")
    device.store.restore(backup, b"a long passphrase")
    device.store.audit()


def generate_stored_key(device):
    use_store(device, lambda device: device.generate_key("rsa-1024", name="key"))


def use_lattice_keys(device):
    """The driver's buffers are as large for the smallest sets as for the others."""
    device.store.init(b"a long enough PIN")
    device.login("admin", b"a long enough PIN")
    wrapper = device.generate_key("aes-128")
    for algorithm in "ml-dsa-44", "ml-kem-512":
        key = device.generate_key(algorithm, name=algorithm, exportable=True)
        wrapper.unwrap(wrapper.wrap(key), algorithm, name=f"{algorithm}-copy")
    device.key("ml-dsa-44").sign(b"data")
    key.decapsulate(key.encapsulate()[1])
    backup, _ = device.store.backup(b"a long passphrase")
    device.delete_key("ml-kem-512")
    device.store.restore(backup, b"a long passphrase", only_key=["ml-kem-512"])


def wrap_stored_key(device):
    device.store.init(b"a long enough PIN")
    device.login("admin", b"a long enough PIN")
    key = device.load_key(openssl.private_key("rsa-1024"), name="key", exportable=True)
    key.unwrap(key.wrap(key), "rsa", name="copy")
    secret = device.generate_key("aes-256", name="secret")
    assert secret.decrypt(secret.encrypt(bytes(40))) == bytes(40)


def depth(probe, stack, untouched):
    first = (stack.start - probe.symbols["ram_start"].start) // 4
    words = probe.words("ram")[first : first + len(stack) // 4]
    return len(stack) - 4 * len(list(takewhile(untouched.__eq__, words)))


@pytest.mark.parametrize(
    ("config", "workload"),
    [
        pytest.param(REFERENCE, use_keys, id="requests"),
        pytest.param(REFERENCE, use_store, id="store"),
        pytest.param(REFERENCE, generate_stored_key, id="stored key generation", marks=pytest.mark.full),
        pytest.param(REFERENCE, wrap_stored_key, id="wrapping", marks=pytest.mark.full),
        pytest.param(REFERENCE, generate_keys, id="key generation", marks=pytest.mark.full),
        pytest.param(REFERENCE, use_lattice_keys, id="post-quantum keys", marks=pytest.mark.full),
        pytest.param(SMALL, use_keys, id="small profile", marks=pytest.mark.full),
        pytest.param(SMALL, generate_keys, id="small profile's key generation", marks=pytest.mark.full),
        pytest.param(WITHOUT_ENGINES, generate_keys, id="key generation in software", marks=pytest.mark.full),
    ],
)
def test_stacks_hold(tmp_path, config, workload):
    """Buffers are as large for short keys as for long ones. UDP is the deeper link. The service zeroes what it has
    used, so its stack is painted first."""
    has_store = workload in (use_store, generate_stored_key, use_lattice_keys, wrap_stored_key)
    flash = blank_flash(tmp_path / "flash") if has_store else None
    link_key = ensure_link_key(tmp_path / "link.key")
    with Simulator(config, udp_port=0, link_key=link_key, seed=1, flash=flash) as simulator:
        probe = Probe(simulator)
        service = range(probe.symbols["ram_start"].start, probe.symbols["stack_top"].start)
        probe.settle()
        blank = len(service) - max(UNPAINTED, depth(probe, service, untouched=0))
        for word in range(blank // 4):
            probe.flip("ram", word, 0)
        with monpro.open(simulator.urls[-1], link_key=tmp_path / "link.key") as device:
            workload(device)
        probe.settle()
        stacks = {"service": (service, 1, MARGIN)}
        if simulator.build.firmware.port == "zephyr":
            stacks |= {name: (probe.symbols[name], 0, KERNEL_MARGIN) for name in KERNEL_STACKS}
        for name, (stack, untouched, margin) in stacks.items():
            used = depth(probe, stack, untouched)
            print(f"{name}: {used:,} of {len(stack):,} bytes")
            assert 0 < used <= len(stack) - margin, name
        assert depth(probe, service, 1) > len(service) - blank
