"""JSON Web Keys (RFC 7517, 7518 and 8037).

joserfc writes them. It cannot do the reading: it has four of the curves, takes no padded numbers, ignores the public
half of an octet key pair, and may take thousands of exponentiations to find missing primes.
"""

import base64
import re
from typing import Any

from monpro.errors import InputError
from monpro.keyfile import numbers, points, rsa_primes, schema
from monpro.keyfile.der import unsupported
from monpro.keyfile.names import find_curve
from monpro.keyfile.text import decode_base64

_CRT_MEMBERS = ("p", "q", "dp", "dq", "qi")
_RAW_KINDS = {kind.title: kind for kind in schema.RAW_KINDS}
# Nothing but a number's own digits tells its length, so white space passes only where an encoder breaks its lines.
_ENCODER_LINES = re.compile(r"(?:(?:\S{64}\r?\n)*+|(?:\S{76}\r?\n)*+)\S*+(?:\r?\n)?")
_STANDARD_ALPHABET = str.maketrans("-_", "+/")


def read_jwk(keys: list[dict[str, Any]]) -> numbers.ParsedKey:
    if not keys:
        raise InputError("the key file is JSON, but holds no PEM, OpenSSH key or JSON Web Key")
    if len(keys) > 1:
        raise InputError(f"the key file is a set of {len(keys)} keys: keep only the one to use")
    (key,) = keys
    # Azure marks the keys that it keeps in hardware.
    match _member(key, "kty").removesuffix("-HSM"):
        case "RSA":
            return _rsa(key)
        case "EC":
            curve = find_curve(_member(key, "crv"))
            public = points.from_coordinates(curve, _integer(key, "x"), _integer(key, "y"))
            return numbers.EcPrivate(curve, _integer(key, "d"), public.point) if "d" in key else public
        case "OKP":
            if (kind := _RAW_KINDS.get(_member(key, "crv"))) is None:
                raise unsupported(repr(key["crv"]))
            if "d" in key:
                return kind.private(_octets(key, "d"), _octets(key, "x") if "x" in key else b"")
            return kind.public(_octets(key, "x"))
    raise InputError(f'the JSON Web Key\'s "kty" is {key["kty"]!r:.80}: only RSA, EC and OKP are supported')


def _rsa(key: dict[str, Any]) -> numbers.RsaPublic | numbers.RsaPrivate:
    n, e = _integer(key, "n"), _integer(key, "e")
    if "d" not in key:
        return numbers.RsaPublic(n, e)
    if "oth" in key:
        raise InputError("RSA keys with more than two primes are not supported")
    d = _integer(key, "d")
    if all(name in key for name in _CRT_MEMBERS):
        p, q, dp, dq, qinv = (_integer(key, name) for name in _CRT_MEMBERS)
        return numbers.RsaPrivate(n, e, d, p, q, dp, dq, qinv)
    return rsa_primes.complete(n, e, d, (_integer(key, "p"), _integer(key, "q")) if "p" in key else None)


def _member(key: dict[str, Any], name: str) -> str:
    value = key.get(name)
    if not isinstance(value, str):
        raise InputError(f'the JSON Web Key has no string "{name}"')
    return value


def _octets(key: dict[str, Any], name: str) -> bytes:
    """Takes what an encoder would write for the value, in either alphabet, and with all of its padding or none."""
    text = _member(key, name)
    if _ENCODER_LINES.fullmatch(text) and (value := decode_base64(text)):
        written = base64.b64encode(value).decode()
        if "".join(text.split()).translate(_STANDARD_ALPHABET) in (written, written.rstrip("=")):
            return value
    raise InputError(f'the JSON Web Key\'s "{name}" is not base64url')


def _integer(key: dict[str, Any], name: str) -> int:
    return int.from_bytes(_octets(key, name))
