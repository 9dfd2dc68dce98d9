"""Each workload runs one operation, checks its result against something independent, and gives its cycles."""

import functools
import hashlib
import random

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from monpro.algorithms.dh import DhPrivate, DhPublic
from monpro.algorithms.ec import EcPrivate, EcPublic
from monpro.algorithms.x25519 import X25519Private, X25519Public
from monpro.device import Device
from monpro.errors import DeviceError
from monpro.keyfile import numbers
from monpro.keyfile.names import find_curve, find_group
from monpro.keyfile.objects import curve_object
from monpro.keyfile.read import parse_key
from monpro.known_answers import MESSAGE, known_answers
from monpro.spec import commands
from monpro.spec.algorithms.des3 import BLOCK_BYTES
from monpro.studies.bench.count import Count, counted

_HASHES = {"sha256": hashes.SHA256(), "sha384": hashes.SHA384(), "sha512": hashes.SHA512()}
_ED25519_KEY = ed25519.Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
_ED25519_MESSAGE = bytes(range(64))


def montgomery_product(bits: int, device: Device) -> Count:
    """The modulus is odd and of no special form."""
    choices = random.Random(bits)
    n = choices.getrandbits(bits) | 1 << bits - 1 | 1
    a, b = choices.randrange(n), choices.randrange(n)
    size = bits // 8
    reply = device._call(commands.TIME_PRODUCT, a=a.to_bytes(size), b=b.to_bytes(size), n=n.to_bytes(size))
    require_right(int.from_bytes(reply.result) == a * b % n)
    return Count(reply.engine_cycles)


def rsa_sign(bits: int, device: Device) -> Count:
    with device.load_key(_rsa_key(bits)) as key:
        signature, count = counted(device, lambda: key.sign(MESSAGE))
    require_right(signature == _rsa_signature(bits))
    return count


def rsa_verify(bits: int, device: Device) -> Count:
    with device.load_key(_rsa_key(bits).public_key()) as key:
        return counted(device, lambda: key.verify(_rsa_signature(bits), MESSAGE))[1]


def rsa_load(bits: int, device: Device) -> Count:
    return _load(_rsa_key(bits), device)


def ecdsa_sign(curve: str, hash: str, device: Device) -> Count:
    with device.load_key(_ec_key(curve)) as key:
        signature, count = counted(device, lambda: key.sign(MESSAGE, hash))
    try:
        _ec_key(curve).public_key().verify(signature, MESSAGE, ec.ECDSA(_HASHES[hash]))
    except InvalidSignature:
        require_right(False)
    return count


def ecdsa_verify(curve: str, hash: str, device: Device) -> Count:
    signature = _ec_key(curve).sign(MESSAGE, ec.ECDSA(_HASHES[hash], deterministic_signing=True))
    with device.load_key(_ec_key(curve).public_key()) as key:
        return counted(device, lambda: key.verify(signature, MESSAGE, hash))[1]


def ec_load(curve: str, device: Device) -> Count:
    return _load(_ec_key(curve), device)


def ecdh(curve: str, device: Device) -> Count:
    row = next(row for row in known_answers("ecdh") if row.curve == curve)
    private = EcPrivate(find_curve(curve), int.from_bytes(row.scalar))
    return _derive(private, EcPublic(private.curve, row.peer), row.secret, device)


def binary_ladder(curve: str, device: Device) -> Count:
    """From an affine point to an affine point, with the inversion and y."""
    row = next(row for row in known_answers("ecdh") if row.curve == curve)
    reply = device._call(commands.TIME_LADDER, curve=find_curve(curve).code, scalar=row.scalar, point=row.peer)
    require_right(reply.x == row.secret)
    return Count(reply.engine_cycles)


def x25519(device: Device) -> Count:
    row = known_answers("x25519")[0]
    return _derive(X25519Private(row.scalar), X25519Public(row.peer), row.secret, device)


def ed25519_sign(device: Device) -> Count:
    with device.load_key(_ED25519_KEY) as key:
        signature, count = counted(device, lambda: key.sign(_ED25519_MESSAGE))
    require_right(signature == _ED25519_KEY.sign(_ED25519_MESSAGE))
    return count


def ed25519_verify(device: Device) -> Count:
    with device.load_key(_ED25519_KEY.public_key()) as key:
        return counted(device, lambda: key.verify(_ED25519_KEY.sign(_ED25519_MESSAGE), _ED25519_MESSAGE))[1]


def diffie_hellman(name: str, exponent_bits: int, device: Device) -> Count:
    group, choices = find_group(name), random.Random(name)
    exponent = choices.getrandbits(exponent_bits) | 1 << exponent_bits - 1
    peer = pow(choices.randrange(group.prime), 2, group.prime)
    secret = pow(peer, exponent, group.prime).to_bytes(group.prime_bytes)
    return _derive(DhPrivate(group, exponent), DhPublic(group, peer), secret, device)


def triple_des(size: int, device: Device) -> Count:
    choices = random.Random(size)
    key, iv, plaintext = choices.randbytes(24), choices.randbytes(BLOCK_BYTES), choices.randbytes(size)
    with device.cipher("3des-cbc", key, iv) as cipher:
        require_right(cipher.encrypt(plaintext) == Cipher(TripleDES(key), modes.CBC(iv)).encryptor().update(plaintext))
        return Count(device.last_cycles / (size // BLOCK_BYTES))


def aes(size: int, device: Device) -> Count:
    choices = random.Random(size)
    key, iv, plaintext = choices.randbytes(16), choices.randbytes(16), choices.randbytes(size)
    with device.cipher("aes-128-cbc", key, iv) as cipher:
        expected = Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor().update(plaintext)
        require_right(cipher.encrypt(plaintext) == expected)
        return Count(device.last_cycles / (size // len(iv)))


def _derive(private: numbers.PrivateKey, peer: numbers.PublicKey, secret: bytes, device: Device) -> Count:
    with device.load_key(private) as key:
        derived, count = counted(device, lambda: key.exchange(peer))
    require_right(derived == secret)
    return count


def _load(private: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey, device: Device) -> Count:
    key, count = counted(device, lambda: device.load_key(private))
    with key:
        require_right(key.public_numbers() == parse_key(private.public_key()))
    return count


@functools.cache
def _rsa_key(bits: int) -> rsa.RSAPrivateKey:
    """A fresh key will do: the cycles depend only on its size."""
    return rsa.generate_private_key(65537, bits)


def _rsa_signature(bits: int) -> bytes:
    return _rsa_key(bits).sign(MESSAGE, padding.PKCS1v15(), hashes.SHA256())


@functools.cache
def _ec_key(name: str) -> ec.EllipticCurvePrivateKey:
    """Always the same key, because verification may take a time that depends on it."""
    curve = find_curve(name)
    scalar = int.from_bytes(hashlib.shake_256(name.encode()).digest(2 * curve.order_bytes)) % curve.order
    return ec.derive_private_key(scalar, curve_object(curve))


def require_right(is_right: bool) -> None:
    if not is_right:
        raise DeviceError("a timed operation gave a wrong result")
