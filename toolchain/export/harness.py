"""The numbers of each exported core's C++ harness. The answers are Python's integers', hashlib's and OpenSSL's."""

import hashlib
import random
import struct
import textwrap
from collections.abc import Callable

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from monpro.gateware.binary.geometry import FIELDS
from monpro.toolchain.export.script import field_product

_Values = dict[str, bytes]


def values_for(name: str) -> str:
    """Defines arrays of words, which hold the bytes in little-endian order."""
    lines = []
    for array, data in _VALUES[name](random.Random(name)).items():
        words = ", ".join(f"0x{word:08x}" for (word,) in struct.iter_unpack("<I", data))
        lines += textwrap.wrap(f"const uint32_t {array}[] = {{{words}}};", 120, subsequent_indent="    ")
    return "\n".join(lines)


def _numbers(size: int, **numbers: int) -> _Values:
    return {name: number.to_bytes(size, "little") for name, number in numbers.items()}


def _prime(draw: random.Random) -> _Values:
    odd, left, right = draw.getrandbits(256) | 1 << 255 | 1, draw.getrandbits(256), draw.getrandbits(256)
    return _numbers(32, odd=odd, left=left, right=right, expected=left * right % odd)


def _binary(draw: random.Random) -> _Values:
    field = FIELDS[0]
    left, right = draw.getrandbits(field.degree), draw.getrandbits(field.degree)
    product = field_product(left, right, field.polynomial)
    return _numbers(24, polynomial=field.polynomial, left=left, right=right, expected=product)


def _lattice(draw: random.Random) -> _Values:
    seed = draw.randbytes(64)
    return {"seed": seed, "expected": MLKEM768PrivateKey.from_seed_bytes(seed).public_key().public_bytes_raw()}


def _cipher(draw: random.Random, kind: type[TripleDES | algorithms.AES], key_size: int) -> _Values:
    key, iv, plaintext = map(draw.randbytes, (key_size, kind.block_size // 8, 64))
    expected = Cipher(kind(key), modes.CBC(iv)).encryptor().update(plaintext)
    return {"key": key, "first_iv": iv, "plaintext": plaintext, "expected": expected}


def _sha(draw: random.Random) -> _Values:
    message = draw.randbytes(100)
    return {"message": message, "expected": hashlib.sha256(message).digest()}


_VALUES: dict[str, Callable[[random.Random], _Values]] = {
    "prime": _prime,
    "binary": _binary,
    "lattice": _lattice,
    "des": lambda draw: _cipher(draw, TripleDES, 24),
    "aes": lambda draw: _cipher(draw, algorithms.AES, 16),
    "sha": _sha,
}
