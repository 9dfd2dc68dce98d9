"""`encrypt` and `decrypt`."""

import os

from monpro.algorithms.rsa import with_leading_zeros
from monpro.cli.connection import open_key
from monpro.cli.files import input_name, open_input, open_output, read_input
from monpro.cli.parser import Arguments, Commands, Parser, hash_name
from monpro.cli.terminal import naming
from monpro.cli.text_input import read_printable
from monpro.errors import InputError, InvalidCiphertext
from monpro.spec.wire import INTEGER_BYTES


def register(commands: Commands) -> None:
    parser = commands.add(
        "encrypt",
        encrypt,
        "encrypt a short secret with RSA-OAEP",
        "monpro encrypt --key public.pem --in secret.bin --out secret.enc",
    )
    parser.add_key("a public key, private key or certificate")
    parser.add_curve()
    parser.add_input("the plaintext")
    parser.add_output("the ciphertext")
    _add_hashes(parser)

    parser = commands.add(
        "decrypt",
        decrypt,
        "decrypt with RSA-OAEP or PKCS #1 v1.5",
        "monpro decrypt --key key.pem --in secret.enc --out secret.bin",
    )
    parser.add_key("the private key")
    parser.add_input("the ciphertext: binary, base64 or hex")
    parser.add_output("the plaintext")
    parser.add_argument(
        "--pkcs1", action="store_true", help="PKCS #1 v1.5, where a wrong padding gives random-looking bytes, no error"
    )
    _add_hashes(parser)


def _add_hashes(parser: Parser) -> None:
    parser.add_hash(default=None)
    parser.add_argument(
        "--mgf1-hash", type=hash_name, metavar="HASH", help="the mask's hash (default: --hash); Java's is often sha1"
    )


def encrypt(arguments: Arguments) -> None:
    with open_output(arguments.output) as write:
        plaintext = read_input(arguments.input, INTEGER_BYTES, "RSA, which encrypts only a short secret")
        with open_key(arguments, private=False) as key, naming(arguments.key, InputError):
            write(key.encrypt(plaintext, hash=arguments.hash, mgf1_hash=arguments.mgf1_hash))


def decrypt(arguments: Arguments) -> None:
    if arguments.pkcs1 and (arguments.hash or arguments.mgf1_hash):
        raise InputError("--pkcs1 takes no --hash and no --mgf1-hash")
    with (
        open_input(arguments.input) as file,
        open_output(arguments.output, private=True) as write,
        open_key(arguments, private=True) as key,
        naming(arguments.key, InputError),
        naming(input_name(arguments.input), InvalidCiphertext),
    ):
        if arguments.pkcs1 and _is_same_file(arguments.input, arguments.output):
            raise InputError("--pkcs1 cannot tell a wrong key from the right one, so --out must not be the input")
        bits = int(key.algorithm.removeprefix("rsa-")) if key.algorithm.startswith("rsa-") else 0
        ciphertext = with_leading_zeros(read_printable(file), (bits + 7) // 8)
        write(key.decrypt(ciphertext, hash=arguments.hash, mgf1_hash=arguments.mgf1_hash, pkcs1=arguments.pkcs1))


def _is_same_file(source: str | None, target: str | None) -> bool:
    try:
        return os.path.samefile(0 if source is None or source == "-" else source, target or "")
    except OSError:
        return False
