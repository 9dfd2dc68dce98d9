"""`wrap` and `unwrap`."""

import os
from contextlib import suppress
from typing import Any

from monpro.cli.connection import open_chosen_device
from monpro.cli.files import input_name, open_input, open_output, read_input
from monpro.cli.key_input import read_key
from monpro.cli.new_keys import add_policy, policy_of
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, Parser, bare_name, hash_name
from monpro.cli.terminal import named, naming
from monpro.cli.text_input import read_printable
from monpro.device import Device
from monpro.errors import InputError, InvalidCiphertext
from monpro.key import Key
from monpro.key_fields import type_to_unwrap
from monpro.keyfile.limits import MAX_FILE_BYTES
from monpro.wrapping import METHODS


def register(commands: Commands) -> None:
    parser = commands.add(
        "wrap",
        wrap,
        "write an exportable key, encrypted under another",
        "monpro wrap data --with kek --out data.wrapped",
    )
    parser.add_argument("name", metavar="NAME", type=bare_name, help="a key that was made with --exportable")
    _add_wrapping(parser, "the name of an AES or RSA key on the device, or the file of an RSA public key")
    parser.add_output("the wrapped key")

    parser = commands.add(
        "unwrap",
        unwrap,
        "keep a wrapped key on the device under a name",
        "monpro unwrap --with kek --alg aes-256 --name data --in data.wrapped",
    )
    _add_wrapping(parser, "the name of an AES or RSA key on the device")
    parser.add_argument("--alg", required=True, help="what the wrapped key is: as for keygen, or rsa, ec, dh or aes")
    parser.add_argument("--name", required=True, type=bare_name, help="what follows device: in a later --key")
    parser.add_input("the wrapped key: binary, base64 or hex")
    add_policy(parser)


def _add_wrapping(parser: Parser, meaning: str) -> None:
    parser.add_argument("--with", dest="wrapping_key", required=True, metavar="KEY", help=meaning)
    parser.add_argument(
        "--method", type=str.lower, choices=METHODS, help="(default: kwp under an AES key, rsa-aes under an RSA key)"
    )
    parser.add_hash(default=None)
    parser.add_argument("--mgf1-hash", type=hash_name, metavar="HASH", help="the mask's hash (default: --hash)")


def wrap(arguments: Arguments) -> None:
    target = DEVICE_PREFIX + arguments.name
    with open_output(arguments.output) as write, open_chosen_device(arguments) as device:
        with naming(target, InputError):
            key = device.key(arguments.name)
        wrapping_key = _wrapping_key(device, arguments.wrapping_key)
        with naming(f"{target} under {arguments.wrapping_key}", InputError):
            write(wrapping_key.wrap(key, **_scheme(arguments)))


def unwrap(arguments: Arguments) -> None:
    type_to_unwrap(arguments.alg)
    with open_input(arguments.input) as file:
        wrapped = read_printable(file)
    source, name = input_name(arguments.input), bare_name(arguments.wrapping_key)
    with open_chosen_device(arguments) as device:
        with naming(DEVICE_PREFIX + name, InputError):
            key = device.key(name)
        with naming(f"{source} under {DEVICE_PREFIX}{name} as {DEVICE_PREFIX}{arguments.name}", InputError):
            try:
                key.unwrap(wrapped, arguments.alg, name=arguments.name, **_scheme(arguments), **policy_of(arguments))
            except InvalidCiphertext as error:
                cause = f"is cut or altered, or was not wrapped under {DEVICE_PREFIX}{name} in this way"
                raise InvalidCiphertext(named(source, cause), error.status) from None


def _scheme(arguments: Arguments) -> dict[str, Any]:
    return {"method": arguments.method, "hash": arguments.hash, "mgf1_hash": arguments.mgf1_hash}


def _wrapping_key(device: Device, word: str) -> Key:
    """A key must not go to the wrong holder, so a word that could mean two wrapping keys is refused."""
    is_file = not word.startswith(DEVICE_PREFIX) and (os.path.lexists(word) or os.sep in word)
    on_device = device.keys() if is_file else []
    if is_file and all(key.name != word for key in on_device):
        found = read_key(word, None)
        with naming(word, InputError):
            return device.load_key(found)
    with naming(DEVICE_PREFIX + bare_name(word), InputError):
        key = device.key(bare_name(word))
    if is_file and _holds_a_key(word):
        raise InputError(f"{word} is both a key on the device and a key file: write {DEVICE_PREFIX}{word} or ./{word}")
    return key


def _holds_a_key(path: str) -> bool:
    from monpro.keyfile.read import parse_key

    with suppress(InputError):
        return bool(parse_key(read_input(path, MAX_FILE_BYTES, "a key file")))
    return False
