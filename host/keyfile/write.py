"""Writes keys as OpenSSL does, and public ones also for OpenSSH and JOSE."""

import contextlib
import json
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from asn1crypto import core, pem
from cryptography.exceptions import UnsupportedAlgorithm

from monpro.errors import InputError
from monpro.keyfile import ber, numbers
from monpro.keyfile.forms import each_form, forms_of
from monpro.keyfile.passphrase import passphrase_bytes


def write_public(key: numbers.PublicKey, form: str) -> bytes:
    writers = {"pem": public_pem, "der": public_der, "ssh": _public_ssh, "jwk": _public_jwk}
    if not isinstance(form, str) or form.lower() not in writers:
        raise InputError(f"unknown format {form!r}: use one of {', '.join(writers)}")
    return writers[form.lower()](key)


def public_der(key: numbers.PublicKey) -> bytes:
    files = forms_of(key)
    return ber.sequence(files.identifier(key), core.OctetBitString(files.public_content(key)).dump())


def public_pem(key: numbers.PublicKey) -> bytes:
    return bytes(pem.armor("PUBLIC KEY", public_der(key)))


def private_pem(key: numbers.PrivateKey, public: numbers.PublicKey, passphrase: bytes | str | None = None) -> bytes:
    """`public` is the key's public half."""
    files = forms_of(key)
    der = ber.sequence(0, files.identifier(public), core.OctetString(files.private_content(key)).dump())
    if passphrase is None:
        return bytes(pem.armor("PRIVATE KEY", der))
    from monpro.keyfile.encryption import encrypt_pkcs8

    return bytes(pem.armor("ENCRYPTED PRIVATE KEY", encrypt_pkcs8(der, passphrase_bytes(passphrase))))


def _public_ssh(key: numbers.PublicKey) -> bytes:
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    with _refusing("OpenSSH", (kind for files in each_form() for kind in files.ssh_kinds)):
        if forms_of(key).unrestricted(key) != key:
            raise ValueError("the line would not say what the key is limited to")
        return bytes(_as_object(key).public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH) + b"\n")


def _public_jwk(key: numbers.PublicKey) -> bytes:
    from joserfc import jwk

    files = forms_of(key)
    with _refusing("JOSE", (kind for each in each_form() for kind in each.web_kinds)):
        kind = jwk.JWKRegistry.key_types[str(files.web_key_type)]
        members = kind.import_key(_as_object(files.unrestricted(key))).as_dict()
    return json.dumps(members, sort_keys=True, separators=(",", ":")).encode() + b"\n"


@contextlib.contextmanager
def _refusing(standard: str, kinds: Iterable[str]) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of RSA under 2048 bits, and of Diffie-Hellman.
            yield
    except (UnsupportedAlgorithm, ValueError, TypeError, KeyError):
        raise InputError(f"{standard} has no form for this key, only for {', '.join(kinds)}") from None


def _as_object(key: numbers.PublicKey) -> Any:
    from cryptography.hazmat.primitives.serialization import load_der_public_key

    return load_der_public_key(public_der(key))
