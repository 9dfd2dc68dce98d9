"""Writes keys as OpenSSL does, and public ones also for OpenSSH and JOSE."""

import contextlib
import dataclasses
import json
import warnings
from collections.abc import Iterator
from typing import Any

from asn1crypto import algos, core, keys, pem
from cryptography.exceptions import UnsupportedAlgorithm

from monpro.errors import InputError
from monpro.keyfile import ber, numbers, schema
from monpro.keyfile.passphrase import passphrase_bytes


def write_public(key: numbers.PublicKey, form: str) -> bytes:
    writers = {"pem": public_pem, "der": public_der, "ssh": _public_ssh, "jwk": _public_jwk}
    if not isinstance(form, str) or form.lower() not in writers:
        raise InputError(f"unknown format {form!r}: use one of {', '.join(writers)}")
    return writers[form.lower()](key)


def public_der(key: numbers.PublicKey) -> bytes:
    match key:
        case numbers.RsaPublic():
            content = ber.sequence(key.n, key.e)
        case numbers.EcPublic():
            content = key.point
        case numbers.DhPublic():
            content = core.Integer(key.value).dump()
        case _:
            (content,) = dataclasses.astuple(key)
    return ber.sequence(_algorithm(key), core.OctetBitString(content).dump())


def public_pem(key: numbers.PublicKey) -> bytes:
    return bytes(pem.armor("PUBLIC KEY", public_der(key)))


def private_pem(key: numbers.PrivateKey, public: numbers.PublicKey, passphrase: bytes | str | None = None) -> bytes:
    """`public` is the key's public half, which the file repeats."""
    match key:
        case numbers.RsaPrivate():
            content = ber.sequence(0, key.n, key.e, key.d, key.p, key.q, key.dp, key.dq, key.qinv)
        case numbers.EcPrivate():
            assert isinstance(public, numbers.EcPublic)
            fields = keys.ECPrivateKey({"version": 1, "private_key": key.scalar, "public_key": public.point})
            fields.set_key_size(key.curve.order_bytes)
            content = fields.dump(force=True)
        case numbers.DhPrivate():
            content = core.Integer(key.exponent).dump()
        case _:
            content = core.OctetString(dataclasses.astuple(key)[0]).dump()
    der = ber.sequence(0, _algorithm(public), core.OctetString(content).dump())
    if passphrase is None:
        return bytes(pem.armor("PRIVATE KEY", der))
    from monpro.keyfile.encryption import encrypt_pkcs8

    return bytes(pem.armor("ENCRYPTED PRIVATE KEY", encrypt_pkcs8(der, passphrase_bytes(passphrase))))


def _public_ssh(key: numbers.PublicKey) -> bytes:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    with _refusing("OpenSSH", "plain RSA, Ed25519, P-256, P-384, P-521"):
        if isinstance(key, numbers.RsaPublic) and key.pss:
            raise ValueError("the line would not say that the key is only for PSS")
        return bytes(_as_object(key).public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH) + b"\n")


def _public_jwk(key: numbers.PublicKey) -> bytes:
    from joserfc import jwk

    kind: type[jwk.Key] = jwk.ECKey if isinstance(key, numbers.EcPublic) else jwk.OKPKey
    if isinstance(key, numbers.RsaPublic):
        kind, key = jwk.RSAKey, numbers.RsaPublic(key.n, key.e)
    with _refusing("JOSE", f"RSA, {schema.RAW_TITLES}, P-256, P-384, P-521, secp256k1"):
        members = kind.import_key(_as_object(key)).as_dict()
    return json.dumps(members, sort_keys=True, separators=(",", ":")).encode() + b"\n"


@contextlib.contextmanager
def _refusing(standard: str, kinds: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of RSA under 2048 bits, and of Diffie-Hellman.
            yield
    except (UnsupportedAlgorithm, ValueError, TypeError, KeyError):
        raise InputError(f"{standard} has no form for this key, only for {kinds}") from None


def _as_object(key: numbers.PublicKey) -> Any:
    from cryptography.hazmat.primitives.serialization import load_der_public_key

    return load_der_public_key(public_der(key))


def _algorithm(key: numbers.PublicKey) -> bytes:
    match key:
        case numbers.RsaPublic():
            return _pss(key.pss) if key.pss else ber.sequence(schema.RSA, ber.NULL)
        case numbers.EcPublic():
            return ber.sequence(schema.EC, key.curve.oid)
        case numbers.DhPublic():
            return key.identifier or ber.sequence(schema.DH, ber.sequence(key.group.prime, key.group.generator))
    kind = schema.raw_kind_of(key)
    assert kind
    return ber.sequence(kind.oid)


def _pss(limits: numbers.PssOnly) -> bytes:
    if limits.hash is None:
        return ber.sequence(schema.RSA_PSS)
    parameters = {
        "hash_algorithm": {"algorithm": limits.hash},
        "mask_gen_algorithm": {"algorithm": "mgf1", "parameters": {"algorithm": limits.mask_hash}},
        "salt_length": limits.salt_size,
    }
    return ber.sequence(schema.RSA_PSS, algos.RSASSAPSSParams(parameters).dump())
