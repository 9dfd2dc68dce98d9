"""Makes the inputs of one trace.

Each function draws a secret from `secrets` and what is public from `constants`, which gives the same numbers for every
trace. With `same_result`, the result is what stays the same, and the input is worked out from it and the secret.
"""

import hashlib
import hmac
from collections.abc import Callable
from dataclasses import replace
from functools import cache, reduce
from random import Random

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.hashes import SHA256

from monpro.keyfile.objects import curve_object
from monpro.spec.algorithm import Algorithm
from monpro.spec.algorithms import ALGORITHMS, des3
from monpro.spec.algorithms.ed25519 import BASE as ED25519_BASE
from monpro.spec.algorithms.ed25519 import ORDER as ED25519_ORDER
from monpro.spec.algorithms.ed25519 import D as ED25519_D
from monpro.spec.algorithms.rsa import Scheme
from monpro.spec.domains import X25519_PRIME, Curve, Group
from monpro.spec.wire import CipherMode, Hash
from monpro.studies.leakage.rig import Case, Routine
from monpro.studies.methods import gf2
from monpro.studies.methods.primes import is_prime

Pose = Callable[[Random, Random, bool], Case]

_KINDS = {row.name: row.kind for row in ALGORITHMS.values()}
_PRIME_BITS = 512
_PRIME_BYTES = _PRIME_BITS // 8
_E = 65537
_CIPHER_BLOCKS = 2


class Ones(Random):
    """Draws numbers without a zero bit, so that a secret has the same digit in every round of a loop."""

    def getrandbits(self, bits: int) -> int:
        return (1 << bits) - 1

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        return self.getrandbits((stop or start).bit_length() - 1)


def ecdsa(curve: Curve, secrets: Random, constants: Random, same_result: bool) -> Case:
    """The nonce is hedged, so the signature is random whatever the key is."""
    scalar, digest = _scalar(curve, secrets), constants.randbytes(SHA256.digest_size)

    def accepts(reply: list[bytes]) -> bool:
        halves = reply[0][: curve.order_bytes], reply[0][curve.order_bytes :]
        signature = utils.encode_dss_signature(*map(int.from_bytes, halves))
        public = ec.derive_private_key(scalar, curve_object(curve)).public_key()
        try:
            public.verify(signature, digest, ec.ECDSA(utils.Prehashed(SHA256())))
        except InvalidSignature:
            return False
        return True

    given = _KINDS["ec"], curve.code, _encoded_multiple(curve, 1), Hash.SHA256, digest
    return Case(Routine.SIGN, given, [scalar.to_bytes(curve.order_bytes)], accepts)


def loading(curve: Curve, secrets: Random, constants: Random, same_result: bool) -> Case:
    """A signature after the trace shows that the key is there."""
    return replace(ecdsa(curve, secrets, constants, same_result), routine=Routine.LOAD)


def ed25519(secrets: Random, constants: Random, same_result: bool) -> Case:
    """The nonce is hedged. The image gives every key a public half of zeros, so the check takes the secret scalar."""
    seed, message = secrets.randbytes(32), constants.randbytes(64)
    scalar = int.from_bytes(hashlib.sha512(seed).digest()[:32], "little") % 2**254 & ~7 | 1 << 254

    def accepts(reply: list[bytes]) -> bool:
        commitment, response = reply[0][:32], int.from_bytes(reply[0][32:], "little")
        challenge = int.from_bytes(hashlib.sha512(commitment + bytes(32) + message).digest(), "little")
        return commitment == _edwards_multiple((response - challenge * scalar) % ED25519_ORDER)

    return Case(Routine.SIGN, [_KINDS["ed25519"], 0, b"", message], [seed], accepts)


def _edwards_multiple(scalar: int) -> bytes:
    """Of the base point, encoded."""
    x, y = 0, 1
    for bit in f"{scalar:b}":
        for other_x, other_y in [(x, y), *[ED25519_BASE] * int(bit)]:
            cross = ED25519_D * x * other_x * y * other_y
            inverse = pow(1 - cross * cross, -1, X25519_PRIME)
            x, y = (
                (x * other_y + other_x * y) * (1 - cross) * inverse % X25519_PRIME,
                (y * other_y + x * other_x) * (1 + cross) * inverse % X25519_PRIME,
            )
    return (y | x % 2 << 255).to_bytes(32, "little")


def diffie_hellman(group: Group, secrets: Random, constants: Random, same_result: bool) -> Case:
    exponent, logarithm = (draw.randrange(1 << 255, 1 << 256) for draw in (secrets, constants))
    if same_result:
        logarithm *= pow(exponent, -1, group.prime // 2)
    peer = pow(group.generator, logarithm, group.prime)
    return Case(
        Routine.DERIVE,
        [_KINDS["dh"], group.code, b"", peer.to_bytes(group.prime_bytes)],
        [exponent.to_bytes(32)],
        lambda reply: reply == [pow(peer, exponent, group.prime).to_bytes(group.prime_bytes)],
    )


def ecdh(curve: Curve, secrets: Random, constants: Random, same_result: bool) -> Case:
    scalar, logarithm = _scalar(curve, secrets), _scalar(curve, constants)
    if same_result:
        logarithm = logarithm * pow(scalar, -1, curve.order) % curve.order
    peer, shared = _encoded_multiple(curve, logarithm), _multiple(curve, logarithm * scalar % curve.order)
    return Case(
        Routine.DERIVE,
        [_KINDS["ec"], curve.code, _encoded_multiple(curve, 1), 0, peer],
        [scalar.to_bytes(curve.order_bytes)],
        lambda reply: reply == [shared[0].to_bytes(curve.field_bytes)],
    )


def x25519(secrets: Random, constants: Random, same_result: bool) -> Case:
    scalar, logarithm = (8 * draw.randrange(1 << 251, 1 << 252) for draw in (secrets, constants))
    if same_result:
        # Of a logarithm and its negative, which give the same u, one can be clamped.
        eighth = logarithm * pow(8 * scalar, -1, ED25519_ORDER) % ED25519_ORDER
        logarithm = 8 * max(eighth, ED25519_ORDER - eighth)
    own, other = (X25519PrivateKey.from_private_bytes(each.to_bytes(32, "little")) for each in (scalar, logarithm))
    return Case(
        Routine.DERIVE,
        [_KINDS["x25519"], 0, constants.randbytes(32), other.public_key().public_bytes_raw()],
        [own.private_bytes_raw()],
        lambda reply: reply == [own.exchange(other.public_key())],
    )


def rsa(secrets: Random, constants: Random, same_result: bool) -> Case:
    """The primes stay, so the exponents do not fit e. The device's last step finds that, and releases nothing."""
    p, q = _prime("p"), _prime("q")
    halves = [p, q, *(secrets.randrange(0, prime - 1, 2) for prime in (p, q))]
    secret = [*(half.to_bytes(_PRIME_BYTES) for half in halves), (q * pow(q, -1, p)).to_bytes(2 * _PRIME_BYTES)]
    public = (p * q).to_bytes(2 * _PRIME_BYTES), _E.to_bytes(3)
    digest = constants.randbytes(SHA256.digest_size)
    return Case(
        Routine.SIGN,
        [_KINDS["rsa"], 0, *public, Scheme.PKCS1, Hash.SHA256, Hash.SHA256, 0, b"", digest],
        secret,
        lambda reply: not any(reply[0]),
        "fault",
    )


def cipher(row: Algorithm, secrets: Random, constants: Random, same_result: bool) -> Case:
    key = secrets.randbytes(24 if row is des3.ALGORITHM else 16)
    algorithm = TripleDES(key) if row is des3.ALGORITHM else algorithms.AES(key)
    iv, text = (constants.randbytes(blocks * algorithm.block_size // 8) for blocks in (1, _CIPHER_BLOCKS))
    reference = Cipher(algorithm, modes.CBC(iv))
    if same_result:
        text = reference.decryptor().update(text)
    return Case(
        Routine.CIPHER,
        [row.kind, CipherMode.CBC, iv, 0, text],
        [key],
        lambda reply: reply == [reference.encryptor().update(text)],
    )


def authentication(secrets: Random, constants: Random, same_result: bool) -> Case:
    """The result is a secret too, as a nonce is."""
    key, message = secrets.randbytes(32), constants.randbytes(32)
    return Case(Routine.HMAC, [message], [key], lambda reply: reply == [hmac.digest(key, message, "sha256")])


def point_steps(curve: Curve, secrets: Random, constants: Random, same_result: bool) -> Case:
    return Case(
        Routine.PRIME_POINT if curve.field == "prime" else Routine.BINARY_POINT,
        [curve.code],
        [_scalar(curve, secrets).to_bytes(curve.order_bytes)],
        lambda reply: _multiple(curve, reply[0][0])[0] == int.from_bytes(reply[1]),
    )


def comb(curve: Curve, secrets: Random, constants: Random, same_result: bool) -> Case:
    scalar = _scalar(curve, secrets)
    x = _multiple(curve, scalar)[0].to_bytes(curve.field_bytes)
    return Case(Routine.COMB, [curve.code], [scalar.to_bytes(curve.order_bytes)], lambda reply: reply == [x])


def power_windows(secrets: Random, constants: Random, same_result: bool) -> Case:
    return replace(_power(_prime("p"), secrets), routine=Routine.WINDOWS)


def power_steps(secrets: Random, constants: Random, same_result: bool) -> Case:
    return _power(_prime("p"), secrets)


def power_modulus(secrets: Random, constants: Random, same_result: bool) -> Case:
    """An odd number does for a prime here."""
    return _power(secrets.getrandbits(_PRIME_BITS) | 1 << _PRIME_BITS - 1 | 1, constants)


def _power(modulus: int, draw: Random) -> Case:
    def accepts(reply: list[bytes]) -> bool:
        exponent, base, power = map(int.from_bytes, reply)
        return power == pow(base, exponent, modulus) != 0

    numbers = modulus, draw.getrandbits(_PRIME_BITS - 1), draw.getrandbits(_PRIME_BITS - 1)
    return Case(Routine.POWER, [], [number.to_bytes(_PRIME_BYTES) for number in numbers], accepts)


def _scalar(curve: Curve, draw: Random) -> int:
    return draw.randrange(1, curve.order)


@cache
def _prime(name: str) -> int:
    """It is 3 modulo 4. Otherwise blinding would leave more low bits of an exponent, which in a true key e decides."""
    draw = Random(name)
    candidates = iter(lambda: draw.getrandbits(_PRIME_BITS) | 3 << _PRIME_BITS - 2 | 3, None)
    return next(filter(is_prime, candidates))


def _encoded_multiple(curve: Curve, scalar: int) -> bytes:
    return b"\4" + b"".join(axis.to_bytes(curve.field_bytes) for axis in _multiple(curve, scalar))


def _multiple(curve: Curve, scalar: int) -> tuple[int, int]:
    """Of the base point."""
    if curve.field == "prime":
        public = ec.derive_private_key(scalar, curve_object(curve)).public_key().public_numbers()
        return public.x, public.y
    terms = (_binary_multiple(curve, scalar & 0xFF << shift) for shift in range(0, scalar.bit_length(), 8))
    point = reduce(lambda total, term: gf2.add_points(curve, total, term), terms)
    assert point is not None
    return point


@cache
def _binary_multiple(curve: Curve, scalar: int) -> gf2.Point:
    if scalar < 2:
        return (curve.x, curve.y) if scalar else None
    part = scalar & scalar - 1 or scalar // 2
    return gf2.add_points(curve, _binary_multiple(curve, part), _binary_multiple(curve, scalar - part))
