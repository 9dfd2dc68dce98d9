"""JSON Web Keys (RFC 7517, 7518 and 8037).

joserfc writes them. It cannot do the reading: it has four of the curves, takes no padded numbers, ignores the public
half of an octet key pair, and may take thousands of exponentiations to find missing primes.
"""

from typing import Any

from monpro.errors import InputError
from monpro.keyfile import numbers
from monpro.keyfile.forms import each_form, listed, unsupported
from monpro.keyfile.web_key import WebKey


def read_jwk(keys: list[dict[str, Any]]) -> numbers.ParsedKey:
    if not keys:
        raise InputError("the key file is JSON, but holds no PEM, OpenSSH key or JSON Web Key")
    if len(keys) > 1:
        raise InputError(f"the key file is a set of {len(keys)} keys: keep only the one to use")
    key = WebKey(keys[0])
    kind = key.text("kty").removesuffix("-HSM")  # Azure marks the keys that it keeps in hardware.
    if not (readers := [files for files in each_form() if files.web_key_type == kind]):
        kinds = listed((files.web_key_type for files in each_form() if files.web_key_type), "and")
        raise InputError(f'the JSON Web Key\'s "kty" is {key.text("kty")!r:.80}: only {kinds} are supported')
    if found := next(filter(None, (files.read_web_key(key) for files in readers)), None):
        return found
    raise unsupported(repr(key.text("crv")))
