"""Reads key files and their passphrases."""

import contextlib
import locale
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from monpro.cli.files import input_name, read_input
from monpro.cli.terminal import named, naming
from monpro.errors import InputError
from monpro.keyfile.limits import MAX_FILE_BYTES
from monpro.keyfile.numbers import ParsedKey
from monpro.keyfile.passphrase import Passphrases, first_line_readings, passphrase_bytes

if TYPE_CHECKING:
    from monpro.keyfile.contents import KeyFile

_ADVICE = "give its passphrase with --passphrase-file"


def read_key(path: str, passphrase_file: str | None, curve: str | None = None) -> ParsedKey:
    return open_key_file(path, passphrase_file, curve).key


def open_key_file(path: str, passphrase_file: str | None, curve: str | None = None) -> "KeyFile":
    """Parses a key file, asking for its passphrase if it needs one and there is a terminal."""
    from monpro.keyfile.read import read_key_file

    data = read_input(path, MAX_FILE_BYTES, "a key file")
    with naming(input_name(path), InputError):
        return read_key_file(data, Passphrases(_candidates(path, passphrase_file)), curve)


def read_passphrases(path: str, what: str = "a passphrase file") -> list[bytes]:
    data = read_input(path, MAX_FILE_BYTES, what)
    with naming(input_name(path), InputError):
        return first_line_readings(data)


def read_new_passphrase(path: str, what: str = "a passphrase file") -> bytes:
    """For a secret that is being set. Random bytes are no lines, so a newline among them must not cut them short."""
    data = read_input(path, MAX_FILE_BYTES, what)
    with naming(input_name(path), InputError):
        first_line = first_line_readings(data)[0]
        if data.partition(b"\n")[2] and not _is_text(data):
            raise InputError("is not text, and would count only up to its first newline; write it in hex or base64")
    return first_line


def _is_text(data: bytes) -> bool:
    from monpro.keyfile.text import decode_text

    return all(letter.isprintable() or letter.isspace() for letter in decode_text(data))


def ask_twice(prompt: str, reason: str, advice: str = _ADVICE) -> bytes:
    passphrase = ask_passphrase(prompt, reason, advice)
    if ask_passphrase("The same again: ", reason, advice) != passphrase:
        raise InputError("the two passphrases differ")
    return passphrase


def ask_passphrase(prompt: str, reason: str, advice: str = _ADVICE) -> bytes:
    """Gives UTF-8, or the bytes as typed if they are not in the terminal's encoding."""
    from getpass import getpass

    if any(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        try:
            return passphrase_bytes(getpass(prompt))
        except UnicodeDecodeError as error:
            return error.object.partition(b"\n")[0]
        except EOFError:
            pass
    raise InputError(f"{reason}: {advice}, or on a terminal")


def _candidates(path: str, passphrase_file: str | None) -> Iterator[bytes]:
    """Some files are encrypted under the empty passphrase, and nobody is asked for that."""
    if passphrase_file is not None:
        readings = read_passphrases(passphrase_file)
        yield from (*readings, b"")
        if not readings[0]:
            raise InputError(named(input_name(passphrase_file), "its first line is empty, and the key is encrypted"))
        return
    yield b""
    typed = ask_passphrase(f"Passphrase for {path}: ", "the key is encrypted")
    yield typed
    with contextlib.suppress(UnicodeError):  # OpenSSL takes a terminal's bytes as they come.
        yield typed.decode().encode(locale.getencoding())
