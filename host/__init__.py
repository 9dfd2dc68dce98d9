"""MonPro's host library: `open` a device, load keys into it, and use them there."""

import os

from monpro.cipher import Cipher
from monpro.device import Device
from monpro.errors import DeviceError, Error, InputError, InvalidCiphertext, InvalidSignature
from monpro.key import Key
from monpro.secret_key import SecretKey

__all__ = [
    "Cipher",
    "Device",
    "DeviceError",
    "Error",
    "InputError",
    "InvalidCiphertext",
    "InvalidSignature",
    "Key",
    "SecretKey",
    "open",
]


def open(url: str | None = None, link_key: str | os.PathLike[str] | None = None, *, board: str | None = None) -> Device:
    """Connects to `url`, else to `MONPRO_DEVICE`, else to a private simulator.

    `url` is `sim`, a serial port, `usb://SERIAL`, `socket://HOST:PORT` or `udp://HOST[:PORT]`. The last needs the path
    of a link key, from `link_key` or `MONPRO_LINK_KEY`. `unix://[PATH]` is `monpro serve`, and `board` picks one of its
    boards. A simulator that was not asked for by name refuses named keys, the store's commands and `wipe`.
    """
    if url is None:
        url = os.environ.get("MONPRO_DEVICE") or None
    return Device(url, link_key or os.environ.get("MONPRO_LINK_KEY"), board)
