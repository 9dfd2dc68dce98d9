"""Reads PINs, from a file or a terminal."""

import os

from monpro.cli.files import input_name
from monpro.cli.key_input import ask_passphrase, ask_twice, read_new_passphrase, read_passphrases
from monpro.cli.parser import Arguments
from monpro.cli.terminal import naming
from monpro.errors import InputError
from monpro.spec.store import FIRST_USER


def user_of(arguments: Arguments) -> str:
    return str(arguments.user) if arguments.user is not None else os.environ.get("MONPRO_USER") or FIRST_USER


def pin_file_of(arguments: Arguments) -> str | None:
    return arguments.pin_file if arguments.pin_file is not None else os.environ.get("MONPRO_PIN_FILE") or None


def read_pin(arguments: Arguments) -> bytes:
    if (path := pin_file_of(arguments)) is not None:
        return _from_file(path)
    user = user_of(arguments)
    return ask_passphrase(f"PIN of {user}: ", f"this needs the PIN of {user}", "give it with --pin-file")


def read_new_pin(path: str | None, user: str, option: str) -> bytes:
    from monpro.store.pins import new_secret_bytes

    if path is None:
        return ask_twice(f"New PIN of {user}: ", f"this needs a new PIN for {user}", f"give it with {option}")
    with naming(input_name(path), InputError):
        return new_secret_bytes(read_new_passphrase(path, "a PIN file"), "a new PIN")


def _from_file(path: str) -> bytes:
    from monpro.store.pins import pin_bytes

    with naming(input_name(path), InputError):
        return pin_bytes(read_passphrases(path, "a PIN file")[0])
