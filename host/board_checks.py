"""The self-test's checks of what differs from board to board. Each failure says what to look at."""

import time

from monpro.device import Device
from monpro.errors import DeviceError
from monpro.link.message import error_named
from monpro.spec import commands, wire

_CLOCK_SECONDS = 1.0
_CLOCK_TOLERANCE = 0.03
_LINK_ROUNDS = 4
_STORE_ADVICE = {
    "no flash": "the flash does not answer: check the board's revision, and that no programmer holds its pins",
    "damaged": "the flash holds no store that mounts: if it is a new board, run `monpro factory-reset --yes --button`",
    "newer": "the store is from a newer release: flash that release",
}


class NotApplicable(Exception):
    """The message says why."""


def clock(device: Device) -> bool:
    """The count of cycles is read at some moment of its request, so each reading's time has two bounds."""
    info = device.info()
    if info["simulated"]:
        raise NotApplicable("the device is simulated")
    early, first, late = _uptime(device)
    time.sleep(_CLOCK_SECONDS)
    later, second, latest = _uptime(device)
    least, most = (second - first) / (latest - early), (second - first) / (later - late)
    if not least * (1 - _CLOCK_TOLERANCE) <= info["clock_hz"] <= most * (1 + _CLOCK_TOLERANCE):
        found = f"{(least + most) / 2e6:.1f} MHz and not {info['clock_hz'] / 1e6:g}"
        raise DeviceError(f"it runs at {found}: check that the bitstream is for this board and its oscillator")
    return True


def link(device: Device) -> bool:
    """Long requests and replies, with the bytes that the UART has to escape."""
    value = int.from_bytes((bytes(range(255, -1, -1)) + b"\xc0\xdb" * 128)[: wire.INTEGER_BYTES]) >> 1
    try:
        return all(device.modmul(value, 1, 2 * value + 1) == value for _ in range(_LINK_ROUNDS))
    except DeviceError as error:
        raise DeviceError(f"{error}; try another cable or port, and for Ethernet a gigabit switch") from None


def flash(device: Device) -> bool:
    """It reads every record, and writes only to repair one."""
    state = device.store.info()["state"]
    if state == "absent":
        raise NotApplicable("the device has no flash for keys")
    if state in _STORE_ADVICE:
        raise DeviceError(_STORE_ADVICE[state])
    if damage := device.store.check():
        raise DeviceError("; ".join(damage))
    return True


def entropy(device: Device) -> bool:
    """Capturing puts new samples through the device's health tests."""
    device._call(commands.CAPTURE_ENTROPY, size=256)
    if device.info()["entropy"] == "failed":
        raise DeviceError(f"{error_named('no_entropy')}: look at `monpro entropy`'s samples, and try another --seed")
    return True


def _uptime(device: Device) -> tuple[float, int, float]:
    before = time.monotonic()
    return before, device.info()["uptime_cycles"], time.monotonic()
