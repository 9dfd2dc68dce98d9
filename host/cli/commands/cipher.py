"""`cipher`."""

import itertools
import os
from collections.abc import Iterator
from typing import BinaryIO

from monpro.algorithms.base import CipherKind
from monpro.cipher import CIPHERS, Cipher
from monpro.cli.connection import open_chosen_device, open_device
from monpro.cli.files import input_name, open_input, open_output
from monpro.cli.parser import DEVICE_PREFIX, Arguments, Commands, bare_name
from monpro.cli.secret_input import add_key_format, key_path, read_secret
from monpro.cli.terminal import named, naming, note
from monpro.cli.text_input import FORMATS, decode_chunks, format_of, may_be_encoded
from monpro.device import Device
from monpro.errors import Error, InputError, InvalidCiphertext
from monpro.keyfile.text import decode_hex
from monpro.secret_key import SecretKey
from monpro.spec.wire import BULK_BYTES

_PIECES_AT_ONCE = 32
_OPENSSL_SALTED = b"Salted__"
_OPENSSL_NAMES = {"des-ede3-cbc": "3des-cbc", "des3": "3des-cbc", "des-ede3-ecb": "3des-ecb", "des-ede3": "3des-ecb"}
_OPENSSL_NAMES |= {f"aes{bits}": f"aes-{bits}-cbc" for bits in (128, 192, 256)}


def register(commands: Commands) -> None:
    parser = commands.add(
        "cipher",
        cipher,
        "encrypt or decrypt a file with AES, or for existing systems with 3DES",
        'monpro cipher --alg aes-256-ctr --key key --iv "$(openssl rand -hex 16 | tee msg.iv)" --in msg --out msg.enc',
    )
    parser.add_argument(
        "--alg", required=True, type=_cipher_name, choices=CIPHERS, metavar="NAME", help=", ".join(CIPHERS)
    )
    parser.add_argument(
        "--key", required=True, type=key_path, help="a file with the key, raw or in hex, or device:NAME"
    )
    add_key_format(parser)
    parser.add_argument("--iv", metavar="HEX", help="one block, for CBC and CTR; a new random one for each message")
    parser.add_argument("--decrypt", action="store_true", help="decrypt, not encrypt")
    parser.add_argument("--no-pad", action="store_true", help="no PKCS#7 padding: the input is whole blocks")
    parser.add_input("the input")
    parser.add_argument("--in-format", choices=FORMATS, help="needed for a CTR or --no-pad ciphertext that is text")
    parser.add_output("the output")


def cipher(arguments: Arguments) -> None:
    kind = CIPHERS[arguments.alg]
    is_padded = not (arguments.no_pad or kind.is_stream)
    is_named = arguments.key.startswith(DEVICE_PREFIX)
    if is_named and arguments.key_format:
        raise InputError("--key-format is for a key file")
    key = None if is_named else read_secret(arguments.key, arguments.key_format, kind.key_sizes, kind.key_rule)
    iv = _parse_iv(arguments, kind)
    with open_input(arguments.input) as file, open_output(arguments.output, private=arguments.decrypt) as write:
        chunks = _read_chunks(file, arguments)
        with (
            (open_chosen_device if is_named else open_device)(arguments) as device,
            _open_context(device, key, iv, arguments) as context,
        ):
            pieces = _as_requests(chunks, arguments)
            if is_padded and not arguments.decrypt:
                pieces = _pad(pieces, kind.block_size)
            if kind.safe_blocks:
                pieces = _warn_of_collisions(pieces, kind)
            pieces = map(context.decrypt if arguments.decrypt else context.encrypt, _in_batches(pieces))
            if is_padded and arguments.decrypt:
                pieces = _unpad(pieces, kind.block_size, input_name(arguments.input))
            for piece in pieces:
                write(piece)


def _cipher_name(text: str) -> str:
    return _OPENSSL_NAMES.get(text.lower(), text.lower())


def _open_context(device: Device, key: bytes | None, iv: bytes | None, arguments: Arguments) -> Cipher:
    if key is not None:
        return device.cipher(arguments.alg, key, iv)
    with naming(arguments.key, InputError):
        stored = device.key(bare_name(arguments.key))
        if not isinstance(stored, SecretKey):
            raise InputError(f"the key is {stored.algorithm}, and cannot do {arguments.alg}")
        try:
            return stored.cipher(arguments.alg, iv, only="decrypt" if arguments.decrypt else "encrypt")
        except InputError as error:
            if error.status == "forbidden" and CIPHERS[arguments.alg].is_stream:
                raise InputError(f"{error}: CTR needs both encrypt and decrypt", error.status) from None
            raise


def _parse_iv(arguments: Arguments, kind: CipherKind) -> bytes | None:
    chained, size = kind.has_iv, kind.block_size
    if arguments.iv is None:
        if chained:
            raise InputError(f"{arguments.alg} needs --iv")
        return None
    iv = decode_hex(arguments.iv)
    if iv is None or len(iv) != size:
        raise InputError(f"--iv must be {size} bytes, as {2 * size} hex digits")
    if not chained:
        note(f"warning: {arguments.alg} does not use --iv")
    return iv if chained else None


def _check_length(size: int, arguments: Arguments) -> None:
    kind = CIPHERS[arguments.alg]
    if size % kind.block_size and (arguments.no_pad or arguments.decrypt) and not kind.is_stream:
        error: type[Error] = InputError if arguments.no_pad else InvalidCiphertext
        cause = f"has {size} bytes, which is not a whole number of {kind.block_size}-byte blocks"
        raise error(named(input_name(arguments.input), cause))


def _read_chunks(file: BinaryIO, arguments: Arguments) -> Iterator[bytes]:
    """Gives the decoded input. What its start or a file's length shows to be wrong is refused at once."""
    head, name = file.read(BULK_BYTES), input_name(arguments.input)
    form = arguments.in_format or (_ciphertext_format(head, arguments) if arguments.decrypt else "binary")
    if form == "binary" and arguments.input not in (None, "-") and os.path.isfile(arguments.input):
        _check_length(os.path.getsize(arguments.input), arguments)
    rest = iter(lambda: file.read(BULK_BYTES), b"") if len(head) == BULK_BYTES else ()
    chunks = decode_chunks(itertools.chain([head], rest), form, name)
    first = next(chunks)
    if arguments.decrypt and first.startswith(_OPENSSL_SALTED):
        raise InputError(named(name, "was made from a passphrase by `openssl enc`, and `cipher` takes only a key"))
    return itertools.chain([first], chunks)


def _ciphertext_format(head: bytes, arguments: Arguments) -> str:
    """Only a padded ciphertext is taken as text unasked: elsewhere nothing would show that the guess was wrong."""
    kind, form = CIPHERS[arguments.alg], format_of(head)
    if form != "binary" and not (arguments.no_pad or kind.is_stream):
        return form
    if form != "binary" or may_be_encoded(head, 1 if kind.is_stream else kind.block_size):
        looks, choice = ("text", "hex or base64") if form == "binary" else (form, form)
        cause = f"looks like {looks}: give --in-format {choice}, or binary if it is the raw ciphertext"
        raise InputError(named(input_name(arguments.input), cause))
    return form


def _as_requests(chunks: Iterator[bytes], arguments: Arguments) -> Iterator[bytes]:
    """Full requests, then a last piece that is shorter and may be empty."""
    size, pending = 0, b""
    for chunk in chunks:
        size, pending = size + len(chunk), pending + chunk
        while len(pending) >= BULK_BYTES:
            yield pending[:BULK_BYTES]
            pending = pending[BULK_BYTES:]
    _check_length(size, arguments)
    yield pending


def _pad(pieces: Iterator[bytes], block_size: int) -> Iterator[bytes]:
    for piece in pieces:
        missing = 0 if len(piece) == BULK_BYTES else block_size - len(piece) % block_size
        yield piece + bytes([missing] * missing)


def _in_batches(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """The library keeps several requests of one call in flight."""
    return iter(lambda: b"".join(itertools.islice(pieces, _PIECES_AT_ONCE)), b"")


def _warn_of_collisions(pieces: Iterator[bytes], kind: CipherKind) -> Iterator[bytes]:
    blocks, most = 0, kind.safe_blocks or 0
    for piece in pieces:
        before, blocks = blocks, blocks + len(piece) // kind.block_size
        if before <= most < blocks:
            note(f"warning: this is more than the {most * kind.block_size >> 20} MiB that NIST allows {kind.title} key")
        yield piece


def _unpad(pieces: Iterator[bytes], block_size: int, name: str) -> Iterator[bytes]:
    from cryptography.hazmat.primitives.padding import PKCS7

    unpadder = PKCS7(8 * block_size).unpadder()
    yield from map(unpadder.update, pieces)
    try:
        yield unpadder.finalize()
    except ValueError:
        raise InvalidCiphertext(named(name, "bad padding: the key or IV is wrong, or the data is damaged")) from None
