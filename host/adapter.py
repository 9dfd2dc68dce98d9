"""What the algorithms share to put keys on the device behind the private-key interfaces of `cryptography`."""

from typing import Any, NoReturn, Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed

from monpro.arguments import digest_of
from monpro.errors import InputError
from monpro.key import Key
from monpro.keyfile.names import find_hash


class Unsupported(InputError, UnsupportedAlgorithm):
    """It is also what `cryptography` raises in that place, so that its callers' handlers work."""


class OnDevice:
    def __init__(self, key: Key) -> None:
        self._key = key

    def private_numbers(self) -> NoReturn:
        raise Unsupported("the device does not hand out a private key")

    def private_bytes(self, *_: Any, **__: Any) -> NoReturn:
        self.private_numbers()

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        return self


def digest_for(data: bytes, algorithm: object) -> tuple[bytes, str]:
    if isinstance(algorithm, Prehashed):
        return data, hash_name_of(algorithm._algorithm)
    name = hash_name_of(algorithm)
    return digest_of(data, name), name


def hash_name_of(algorithm: object) -> str:
    try:
        return find_hash(algorithm.name if isinstance(algorithm, hashes.HashAlgorithm) else type(algorithm).__name__)
    except InputError as error:
        raise Unsupported(*error.args) from None
