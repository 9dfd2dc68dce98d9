"""Opens the device that the options name, and puts keys on it."""

import contextlib
import os
from collections.abc import Iterator

import monpro
from monpro.cli.key_input import read_key
from monpro.cli.parser import DEVICE_PREFIX, Arguments, all_devices
from monpro.cli.pin_input import read_pin, user_of
from monpro.cli.terminal import named, naming, note
from monpro.errors import DeviceError, InputError
from monpro.keyfile.numbers import PrivateKey
from monpro.store.unchosen import refuse_unchosen


def device_url(arguments: Arguments) -> str:
    if arguments.device is not None:
        return str(arguments.device)
    return os.environ.get("MONPRO_DEVICE") or "sim"


def device_urls(arguments: Arguments) -> list[str]:
    require_device(arguments)
    return all_devices(arguments) or [device_url(arguments)]


def require_device(arguments: Arguments) -> None:
    """For work that would be in vain on a simulator that nobody asked for. Call it before asking for a secret."""
    if not _is_chosen(arguments):
        refuse_unchosen()


def open_chosen_device(arguments: Arguments) -> contextlib.AbstractContextManager[monpro.Device]:
    require_device(arguments)
    return open_device(arguments)


@contextlib.contextmanager
def open_device(arguments: Arguments) -> Iterator[monpro.Device]:
    """Opens the simulator if no device is named. A `DeviceError` inside the block gets the device's name."""
    if not _is_chosen(arguments):
        note("using the simulator; choose a device with --device or MONPRO_DEVICE")
    url = device_urls(arguments)[-1] if _is_chosen(arguments) else None
    with naming(url or "sim", DeviceError), monpro.open(url, arguments.link_key, board=arguments.board) as device:
        device.login_when_needed(user_of(arguments), lambda: read_pin(arguments))
        yield device


@contextlib.contextmanager
def open_key(arguments: Arguments, *, private: bool) -> Iterator[monpro.Key]:
    """Gives the key of `--key`, on the device. A file is read first, so that a bad one is refused at once."""
    name: str = arguments.key
    # With a private key, `--curve` is the peer's.
    curve = None if private else getattr(arguments, "curve", None)
    numbers = None if name.startswith(DEVICE_PREFIX) else read_key(name, arguments.passphrase_file, curve)
    if private and numbers is not None and not isinstance(numbers, PrivateKey):
        raise InputError(named(name, "is a public key, and this needs the private key"))
    with (open_chosen_device if numbers is None else open_device)(arguments) as device:
        with naming(name, InputError):
            key = device.key(name.removeprefix(DEVICE_PREFIX)) if numbers is None else device.load_key(numbers)
        yield key


def note_lone_board(device: monpro.Device) -> None:
    """For what `monpro serve` asks of only the first of its boards that is up."""
    if len(boards := device.boards()) > 1:
        first = next((board for board in boards if board["state"] == "up"), boards[0])
        note(f"this is about {first['device']} alone; --board chooses another")


def _is_chosen(arguments: Arguments) -> bool:
    return arguments.device is not None or bool(os.environ.get("MONPRO_DEVICE"))
