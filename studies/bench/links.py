"""The rows that include the link: many operations from one client, with the wire at its real rate."""

import random
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, modes

from monpro.device import Device
from monpro.errors import InputError
from monpro.link.transport import Transport
from monpro.link.uart import SocketUart
from monpro.link.udp import Udp
from monpro.sim.simulator import Simulator
from monpro.soc.config import Config
from monpro.spec import wire
from monpro.studies.bench import stored, workloads
from monpro.studies.bench.count import Count, counted
from monpro.studies.bench.rows import Row

SIGNATURES = 256
RSA_SIGNATURES = 32  # They take longer than 256 of the others.
BULK_BYTES = 1 << 20

_Result = TypeVar("_Result")
_DES_BLOCK = 8
_MESSAGE_BYTES = 64
# A simulator is so slow that a host would probe during every request, as it never does with a board.
_RETRY_SECONDS = 20.0
_PATIENCE_SECONDS = 120.0


@dataclass(frozen=True)
class LinkCount(Count):
    """Of the `cycles`, the requests took `serving`, and the engine `engine` of those. For `asleep` the CPU waited."""

    serving: float = 0
    engine: float = 0
    asleep: float | None = None

    @property
    def split(self) -> dict[str, float]:
        """Only a simulator can tell the wire from the link's code."""
        outside = self.cycles - self.serving
        link = {"link": outside} if self.asleep is None else {"wire": self.asleep, "link": outside - self.asleep}
        return link | {"cpu": self.serving - self.engine, "engine": self.engine}


class PinUart(SocketUart):
    """A serial port on the simulated SoC's pins."""

    has_baud_rate = True

    def __init__(self, simulator: Simulator, patience: float) -> None:
        super().__init__(simulator.uart, patience)
        self._simulator = simulator

    def set_baud_rate(self, rate: int) -> None:
        self._simulator.set_baud_rate(rate)


class WiredDevice(Device):
    """A private simulator over `udp` or `uart`, at the wire's real rate, with an empty flash."""

    def __init__(self, config: Config, link: str) -> None:
        key = secrets.token_bytes(wire.LINK_KEY_BYTES)
        self._folder = TemporaryDirectory()
        flash = Path(self._folder.name, "flash")
        self.simulator = (
            Simulator(config, udp_port=0, link_key=key, flash=flash)
            if link == "udp"
            else Simulator(config, flash=flash)
        )
        transport: Transport = (
            Udp(self.simulator.urls[0], key, _PATIENCE_SECONDS)
            if link == "udp"
            else PinUart(self.simulator, _PATIENCE_SECONDS)
        )
        transport.shortest_retry, transport.is_private = _RETRY_SECONDS, True
        self._attach("sim", transport)

    def close(self) -> None:
        super().close()
        self.simulator.close()
        self._folder.cleanup()


def require_link(row: Row, device: Device) -> None:
    if device.url.startswith("udp://") != (row.link == "udp"):
        raise InputError(f"{row.name} needs a device that is reached over {row.link}, or --device sim")
    if device.info()["uptime_cycles"] is None:
        raise InputError(f"{row.name} needs a device that tells its uptime: rebuild its bitstream")


def _timed(device: Device, operations: int, run: Callable[[], _Result]) -> tuple[_Result, LinkCount]:
    """A board's figure comes from its uptime, and so includes the host's own time."""
    times: list[tuple[int, int | None]] = []

    def metered() -> _Result:
        if isinstance(device, WiredDevice):
            device.simulator.read_meter()
            result = run()
            times.append(device.simulator.read_meter())
            return result
        before = device.info()["uptime_cycles"]
        result = run()
        with device._client.counting(counted=False):
            times.append((device.info()["uptime_cycles"] - before, None))
        return result

    result, count = counted(device, metered)
    ((total, asleep),) = times
    each = (count.cycles / operations, count.busy / operations, None if asleep is None else asleep / operations)
    return result, LinkCount(total / operations, 0, 0, *each)


def _signatures(private: stored.SigningKey, device: Device, count: int) -> LinkCount:
    """With a stored key under a login. A board's store is its user's, so there the key is not stored."""
    messages = [number.to_bytes(_MESSAGE_BYTES) for number in range(count)]
    if is_simulated := isinstance(device, WiredDevice):
        stored.log_in_to_new_store(device)
    with stored.key_in_ram(device, private) if is_simulated else device.load_key(private) as key:
        signatures, cycles = _timed(device, count, lambda: key.sign_many(messages))
    for signature, message in zip(signatures, messages, strict=True):
        stored.require_valid(private, signature, message)
    return cycles


def p256_signatures(device: Device, count: int = SIGNATURES) -> LinkCount:
    return _signatures(workloads._ec_key("P-256"), device, count)


def ed25519_signatures(device: Device, count: int = SIGNATURES) -> LinkCount:
    return _signatures(workloads._ED25519_KEY, device, count)


def rsa_signatures(bits: int, device: Device, count: int = RSA_SIGNATURES) -> LinkCount:
    return _signatures(workloads._rsa_key(bits), device, count)


def triple_des(device: Device, size: int = BULK_BYTES) -> LinkCount:
    choices, blocks = random.Random(size), size // _DES_BLOCK
    key, iv, plaintext = choices.randbytes(24), choices.randbytes(_DES_BLOCK), choices.randbytes(size)
    with device.cipher("3des-cbc", key, iv) as cipher:
        ciphertext, count = _timed(device, blocks, lambda: cipher.encrypt(plaintext))
        # That engine has no counter. Its share is what more blocks add to a request.
        lengths = []
        for length in (1, 257):
            cipher.encrypt(bytes(length * _DES_BLOCK))
            lengths.append(device.last_cycles)
    workloads.require_right(ciphertext == Cipher(TripleDES(key), modes.CBC(iv)).encryptor().update(plaintext))
    return LinkCount(count.cycles, 0, 0, count.serving, (lengths[1] - lengths[0]) / 256, count.asleep)


_SIGNING = f"one of {SIGNATURES} signatures with a stored key, with the link"
LINK_ROWS = (
    Row("p256-sign-udp", _SIGNING, p256_signatures, link="udp"),
    Row("ed25519-sign-udp", _SIGNING, ed25519_signatures, link="udp", has_software=False),
    Row("p256-sign-uart", _SIGNING, p256_signatures, link="uart"),
    Row("rsa-2048-sign-udp", f"the same, of {RSA_SIGNATURES}", partial(rsa_signatures, 2048), link="udp"),
    Row("3des-cbc-udp", "per block, over 1 MiB, with the link", triple_des, engine="des", link="udp"),
)
