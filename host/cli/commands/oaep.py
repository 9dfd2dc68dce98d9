"""`encrypt` and `decrypt`."""

import contextlib
import os
from typing import BinaryIO

from monpro.algorithms.rsa import with_leading_zeros
from monpro.arguments import Data
from monpro.cli.connection import open_key
from monpro.cli.files import input_name, open_input, open_output
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, Parser, hash_name
from monpro.cli.terminal import named, naming
from monpro.cli.text_input import read_printable
from monpro.errors import InputError, InvalidCiphertext
from monpro.secret_key import SecretKey
from monpro.spec.wire import INTEGER_BYTES


def register(commands: Commands) -> None:
    parser = commands.add(
        "encrypt",
        encrypt,
        "encrypt a file with AES-GCM, or a short secret with RSA-OAEP",
        "monpro encrypt --key public.pem --in secret.bin --out secret.enc",
    )
    parser.add_key("an AES key on the device, or an RSA key or certificate")
    parser.add_curve()
    parser.add_input("the plaintext")
    parser.add_output("the ciphertext")
    _add_scheme(parser)

    parser = commands.add(
        "decrypt",
        decrypt,
        "decrypt with AES-GCM, RSA-OAEP or PKCS #1 v1.5",
        "monpro decrypt --key key.pem --in secret.enc --out secret.bin",
    )
    parser.add_key("an AES key on the device, or an RSA private key")
    parser.add_input("the ciphertext: binary, or for RSA also base64 or hex")
    parser.add_output("the plaintext")
    parser.add_argument(
        "--pkcs1", action="store_true", help="PKCS #1 v1.5, where a wrong padding gives random-looking bytes, no error"
    )
    _add_scheme(parser)


def _add_scheme(parser: Parser) -> None:
    parser.add_argument("--aad", metavar="FILE", help="for AES-GCM: data that is authenticated and not encrypted")
    parser.add_hash(default=None)
    parser.add_argument(
        "--mgf1-hash", type=hash_name, metavar="HASH", help="the mask's hash (default: --hash); Java's is often sha1"
    )


def encrypt(arguments: Arguments) -> None:
    with open_output(arguments.output) as write, open_input(arguments.input) as file, _open_aad(arguments) as aad:
        # A key file is an RSA key, so too much input is refused before the device is opened.
        plaintext = None if arguments.key.startswith(DEVICE_PREFIX) else _read_short(file)
        with open_key(arguments, private=False) as key:
            if isinstance(key, SecretKey):
                with naming(arguments.key, InputError):
                    _refuse_rsas_options(arguments)
                    key.encrypt_stream(file, write, aad=aad)
                return
            plaintext = _read_short(file) if plaintext is None else plaintext
            with naming(arguments.key, InputError):
                _refuse_aad(arguments)
                write(key.encrypt(plaintext, hash=arguments.hash, mgf1_hash=arguments.mgf1_hash))


def decrypt(arguments: Arguments) -> None:
    if arguments.pkcs1 and (arguments.hash or arguments.mgf1_hash):
        raise InputError("--pkcs1 takes no --hash and no --mgf1-hash")
    with (
        open_input(arguments.input) as file,
        _open_aad(arguments) as aad,
        open_output(arguments.output, private=True) as write,
        open_key(arguments, private=True) as key,
        naming(arguments.key, InputError),
        naming(input_name(arguments.input), InvalidCiphertext),
    ):
        if isinstance(key, SecretKey):
            _refuse_rsas_options(arguments)
            key.decrypt_stream(file, write, aad=aad)
            return
        _refuse_aad(arguments)
        if arguments.pkcs1 and _is_same_file(arguments.input, arguments.output):
            raise InputError("--pkcs1 cannot tell a wrong key from the right one, so --out must not be the input")
        bits = int(key.algorithm.removeprefix("rsa-")) if key.algorithm.startswith("rsa-") else 0
        ciphertext = with_leading_zeros(read_printable(file), (bits + 7) // 8)
        write(key.decrypt(ciphertext, hash=arguments.hash, mgf1_hash=arguments.mgf1_hash, pkcs1=arguments.pkcs1))


def _read_short(file: BinaryIO) -> bytes:
    if len(plaintext := file.read(INTEGER_BYTES + 1)) > INTEGER_BYTES:
        cause = f"is too large for RSA, which encrypts only a short secret: the limit is {INTEGER_BYTES} bytes"
        raise InputError(named(file.name, cause))
    return plaintext


def _open_aad(arguments: Arguments) -> contextlib.AbstractContextManager[Data]:
    return contextlib.nullcontext(b"") if arguments.aad is None else open_input(arguments.aad)


def _refuse_aad(arguments: Arguments) -> None:
    if arguments.aad is not None:
        raise InputError("--aad is for an AES key on the device")


def _refuse_rsas_options(arguments: Arguments) -> None:
    if arguments.hash or arguments.mgf1_hash or getattr(arguments, "pkcs1", False):
        raise InputError("--hash, --mgf1-hash and --pkcs1 are for RSA keys, and this one is secret")


def _is_same_file(source: str | None, target: str | None) -> bool:
    try:
        return os.path.samefile(0 if source is None or source == "-" else source, target or "")
    except OSError:
        return False
